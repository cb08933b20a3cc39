"""Crops become the network's input: standardised YUV and dense Lucas-Kanade flow."""

from collections.abc import Sequence

import cv2
import numpy as np

HEIGHT, WIDTH = 64, 48
MARGIN = 8  # the network sees a window this much smaller each way: 56 x 40
FLOW_X = 3  # channels are Y, U, V, flow to the right, flow downwards
FLOW_NEIGHBOURHOOD = (5, 5)
FASTEST_FLOW = 3.0  # pixels a frame that map to 1; a single Lucas-Kanade step cannot measure more
FLOW_DAMPING = 4.0  # squared grey levels per pixel; keeps flat regions, where flow is undefined, at zero


def shrink(crop: np.ndarray) -> np.ndarray:
    return cv2.resize(crop, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def network_input(clip: Sequence[np.ndarray], flow: bool) -> np.ndarray:
    """A float32 array of frames x 64 x 48 x channels from consecutive BGR crops of any size.

    A frame's flow leads to the next frame. The last frame repeats the flow before it, and a lone frame has none.
    """
    frames = np.zeros((len(clip), HEIGHT, WIDTH, 5 if flow else 3), np.float32)
    greys = []
    for frame, crop in zip(frames, clip, strict=True):
        yuv = cv2.cvtColor(shrink(crop), cv2.COLOR_BGR2YUV)
        mean, deviation = (values.ravel() for values in cv2.meanStdDev(yuv))
        gain = 1 / np.maximum(deviation, 1)  # a monochrome camera's U and V hold only rounding noise
        frame[..., :3] = cv2.transform(yuv.astype(np.float32), np.c_[np.diag(gain), -mean * gain])
        greys.append(yuv[..., 0].astype(np.float32))
    if flow and len(clip) > 1:
        for frame, before, after in zip(frames, greys, greys[1:], strict=False):
            frame[..., FLOW_X:] = np.clip(lucas_kanade(before, after) / FASTEST_FLOW, -1, 1)
        frames[-1, ..., FLOW_X:] = frames[-2, ..., FLOW_X:]
    return frames


def lucas_kanade(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Each pixel's motion (x, y) between two float32 grey pictures, by least squares over its neighbourhood.

    OpenCV's own Lucas-Kanade follows single points, and is far slower when given every pixel.
    """
    between = (before + after) / 2
    dx = cv2.Sobel(between, cv2.CV_32F, 1, 0, scale=1 / 8)
    dy = cv2.Sobel(between, cv2.CV_32F, 0, 1, scale=1 / 8)
    dt = cv2.GaussianBlur(after - before, (3, 3), 0)
    xx, xy, yy, xt, yt = (
        cv2.blur(product, FLOW_NEIGHBOURHOOD) for product in (dx * dx, dx * dy, dy * dy, dx * dt, dy * dt)
    )
    xx, yy = xx + FLOW_DAMPING, yy + FLOW_DAMPING
    determinant = xx * yy - xy * xy
    return np.dstack([(xy * yt - yy * xt) / determinant, (xy * xt - xx * yt) / determinant])


def window(frames: np.ndarray, top: int, left: int, mirror: bool) -> np.ndarray:
    """A copy of the same 56 x 40 window of every frame. Mirroring also reverses the horizontal flow."""
    part = frames[:, top : top + HEIGHT - MARGIN, left : left + WIDTH - MARGIN]
    if not mirror:
        return part.copy()
    part = np.stack([cv2.flip(frame, 1) for frame in part])
    part[..., FLOW_X : FLOW_X + 1] *= -1
    return part


def testing_views(frames: np.ndarray, windows: int) -> list[np.ndarray]:
    """Windows spread along the diagonal (the central one if there is one), each as it is and mirrored."""
    offsets = np.linspace(0, MARGIN, windows).round().astype(int) if windows > 1 else [MARGIN // 2]
    return [window(frames, offset, offset, mirror) for offset in offsets for mirror in (False, True)]
