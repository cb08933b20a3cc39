import av
import cv2
import numpy as np
import pytest

from tests.walkers import BlockDetector
from widearea.detection.attention import Watcher, next_interval
from widearea.detection.changes import scene_shift
from widearea.settings import Detect
from widearea.video.frame import Frame


class ScalableBlocks:
    adaptive = True

    def __init__(self, takes_patches=False, blind=lambda time: False, gain=1):
        self.widths, self.takes_patches, self.blind, self.gain = [], takes_patches, blind, gain

    def start(self):
        def detect(picture, time):
            self.widths.append(picture.shape[1])
            found = [] if self.blind(time) else BlockDetector()(cv2.convertScaleAbs(picture, alpha=self.gain))
            return np.array(found, float).reshape(-1, 5)

        return detect


def watch(size, height_at, seconds=12, crowded=False, **detector):
    """Show a noisy scene with one standing block. Returns the detector's picture widths, and the heights found."""
    detector, found, random = ScalableBlocks(**detector), [], np.random.default_rng(0)
    watcher, noise = Watcher(detector, Detect(), size), random.integers(110, 130, (2, *size[::-1], 3), np.uint8)
    for index, time in enumerate(np.arange(0, seconds, 0.5)):
        picture = noise[index % 2].copy()
        picture[40 : 40 + height_at(time), 60 : 60 + height_at(time) // 2] = 20, 20, 230
        picture //= detector.gain
        frame = Frame(index + 1, time, size, av.VideoFrame.from_ndarray(picture, format="bgr24"))
        boxes = watcher.look(frame, anyone_in_view=crowded or bool(found and found[-1]))
        found.append(boxes[0, 3] if boxes is not None and len(boxes) else 0)
    return detector.widths, found


def test_an_empty_scene_is_only_surveyed():
    assert len(watch((640, 360), lambda time: 0)[0]) == 3


@pytest.mark.parametrize("takes_patches", [False, True])
@pytest.mark.parametrize("gain", [1, 8], ids=["daylight", "dusk"])
def test_someone_who_arrives_and_stands_still_is_seen_throughout(takes_patches, gain):
    _, heights = watch((640, 360), lambda time: 90 * (time >= 2), takes_patches=takes_patches, gain=gain)
    assert heights == pytest.approx([0] * 4 + [90] * 20, abs=4)


def test_between_surveys_only_a_sheet_around_a_distant_person_is_looked_at():
    widths, heights = watch((1920, 1080), lambda time: 50, seconds=6, takes_patches=True)
    assert widths == [1280, *[256] * 9, 1280, 256]
    assert heights == pytest.approx([50] * 12, abs=2)


def test_someone_who_stands_still_is_found_again_as_soon_as_the_detector_can():
    options = {"takes_patches": True, "blind": lambda time: 0.5 <= time < 3.5}
    _, heights = watch((640, 360), lambda time: 60, seconds=4, crowded=True, **options)
    assert heights == pytest.approx([60, *[0] * 6, 60], abs=3)


@pytest.mark.parametrize(
    ("size", "height", "width"),
    [((300, 200), 30, 300), ((1920, 1080), 500, 320), ((1920, 1080), 130, 640), ((1920, 1080), 50, 1280)],
)
def test_the_scale_follows_the_people_and_never_enlarges(size, height, width):
    widths, heights = watch(size, lambda time: height, seconds=2)
    assert widths[1:] == [width] * 3
    assert heights == pytest.approx([height] * 4, rel=0.05)


def test_the_rate_follows_the_fastest_person():
    intervals = [next_interval(np.array(speeds), Detect()) for speeds in ([0.0], [0.1, 1.2], [np.inf])]
    assert intervals == pytest.approx([1 / Detect().min_rate, Detect().step / 1.2, 1 / Detect().max_rate])


def test_a_pan_is_measured_and_a_passer_by_is_not():
    scene = cv2.resize(np.random.default_rng(0).integers(0, 255, (30, 50), np.uint8), (300, 180))
    before, passed = scene[20:155, 20:260], scene[20:155, 20:260].copy()
    passed[20:120, 100:150] = 0
    assert scene_shift(before, scene[18:153, 25:265], np.empty((0, 4))) == pytest.approx([-5, 2], abs=0.2)
    assert not scene_shift(before, passed, np.empty((0, 4))).any()
