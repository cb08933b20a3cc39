import itertools

import av
import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from widearea.boxes import BOX, iou
from widearea.datasets.mot import read_mot
from widearea.detection.background import BackgroundDetector
from widearea.detection.silhouettes import Silhouettes
from widearea.synthetic import Scene

SCENE = Scene(size=(320, 180), seconds=20, people=4, fps=5, cameras=1)


def recall_and_precision(frames):
    """Of the confident boxes at IoU 0.5, from (picture, time, true boxes)."""
    detect, counts = BackgroundDetector().start(), np.zeros(3)
    for picture, time, truth in frames:
        rows = detect(picture, time)
        overlap = iou(rows[rows[:, 4] > 0.5, None], np.reshape(truth, (-1, 4)))
        counts += (overlap[linear_sum_assignment(-overlap)] >= 0.5).sum(), *overlap.shape
    matched, found, true = counts
    return matched / true, matched / found


def drawn(change=lambda picture, frame: picture, scale=1, first=1):
    for frame in range(first, SCENE.frame_count + 1):
        boxes = [box * scale for box in SCENE.boxes("cam1", frame).values()]
        yield change(SCENE.picture("cam1", frame), frame), frame / SCENE.fps, boxes


def test_boxes_are_in_the_pixels_of_a_large_picture():
    assert min(recall_and_precision(drawn(lambda picture, _: cv2.resize(picture, None, fx=3, fy=3), scale=3))) > 0.88


def test_a_sudden_change_of_exposure_is_not_a_crowd():
    def flickering(picture, frame):
        return cv2.convertScaleAbs(picture, alpha=0.6 if frame // 20 % 2 else 1)

    assert min(recall_and_precision(drawn(flickering))) > 0.88


def test_someone_in_the_first_picture_leaves_no_lasting_ghost():
    detect, empty = BackgroundDetector().start(), Scene(SCENE.size, people=0, cameras=1)
    assert SCENE.boxes("cam1", 20)
    detect(SCENE.picture("cam1", 20), 0)
    counts = [len(detect(empty.picture("cam1", frame), frame / 5)) for frame in range(1, 21)]
    assert counts[0] > 0 and counts[-1] == 0


def test_a_turned_camera_starts_afresh():
    detect = BackgroundDetector().start()
    views = [np.random.default_rng(seed).integers(0, 256, (9, 16, 3), np.uint8) for seed in (0, 0, 0, 1, 1, 1)]
    found = [detect(view.repeat(10, 0).repeat(10, 1), index / 5) for index, view in enumerate(views)]
    assert [rows.shape for rows in found] == [(0, 5)] * 6


def test_people_who_touch_are_parted():
    mask = np.zeros((120, 160), np.uint8)
    mask[20:100, 30:55] = mask[30:105, 65:90] = mask[55:62, 55:65] = 255
    assert iou(Silhouettes().find(mask), np.array([[30, 20, 25, 80], [65, 30, 25, 75]])).min() > 0.7


def test_real_footage(shared):
    truth = read_mot(shared / "data/scenes/pets/gt/cam1.txt")
    with av.open(shared / "data/scenes/pets/cam1.mp4") as video:
        frames = (
            (frame.to_ndarray(format="bgr24"), frame.time, truth.filter(frame=number).select(BOX).to_numpy())
            for number, frame in enumerate(itertools.islice(video.decode(video=0), 200), 1)
        )
        assert min(recall_and_precision(frames)) > 0.7
