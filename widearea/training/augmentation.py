"""Random changes to a training clip. Every frame of the clip gets the same ones."""

import cv2
import numpy as np

from widearea.reid.recurrent.inputs import HEIGHT, MARGIN, WIDTH, network_input, window

FRAMING_DEVIATIONS = np.array([[0.06, 0.025], [0.015, 0.025]])  # of width and lean; of tilt and height


def random_view(clip: np.ndarray, flow: bool, random: np.random.Generator) -> np.ndarray:
    """The paper's augmentation: the network's input in a random window, mirrored half of the time."""
    top, left = random.integers(0, MARGIN + 1, 2)
    return window(network_input(list(clip), flow), top, left, mirror=random.random() < 0.5)


def joined_at_the_waist(upper: np.ndarray, lower: np.ndarray, waist: int) -> np.ndarray:
    length = min(len(upper), len(lower))
    return np.concatenate([upper[:length, :waist], lower[:length, waist:]], axis=1)


def reframed(clip: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Stretch and lean the clip a little, as another detector's boxes would."""
    change = np.eye(2) + random.normal(0, FRAMING_DEVIATIONS)
    centre = np.array([WIDTH, HEIGHT]) / 2
    matrix = np.c_[change, centre - change @ centre]
    return np.stack([cv2.warpAffine(crop, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE) for crop in clip])
