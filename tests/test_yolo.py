import os
from importlib.resources import files

import cv2
import numpy as np
import pytest
import torch

from widearea.boxes import iou
from widearea.detection.checkpoint import PersonNetwork
from widearea.detection.detector import load_detector
from widearea.detection.yolo import detect
from widearea.errors import InputError
from widearea.reid.encoder import unit
from widearea.reid.loading import load_encoder
from widearea.settings import Detect
from widearea.weights.torch_runtime import TorchRuntime


@pytest.fixture(scope="module")
def photograph():
    return cv2.resize(
        cv2.imread(str(files("ultralytics") / "assets/bus.jpg")), (360, 470), interpolation=cv2.INTER_AREA
    )


def test_openvino_in_int8_finds_the_people_that_torch_does(weights, photograph):
    quick = load_detector(Detect(), "cpu").start()(photograph, 0.0)
    exact = detect(TorchRuntime(PersonNetwork(weights / "yolo11n.pt"), "cpu"), photograph, Detect())
    exact = exact[exact[:, 4] > 0.7]
    assert len(exact) == 3
    assert iou(exact[:, None], quick).max(axis=1).min() > 0.9


@pytest.mark.parametrize("architecture", ["yolov8n", "yolov10n", "yolo26n", "yolo11n-pose"])
def test_other_families_give_boxes_and_one_score(tmp_path, architecture):
    from ultralytics import YOLO

    network = YOLO(f"{architecture}.yaml").model
    network.names = {index: "Person" if index == len(network.names) - 1 else "cat" for index in network.names}
    torch.save({"model": network}, tmp_path / "own.pt")
    output = PersonNetwork(tmp_path / "own.pt")(torch.full((1, 3, 64, 96), 100.0))
    assert output.shape == (1, 5, 8 * 12 + 4 * 6 + 2 * 3)
    assert 0 <= output[:, 4].min() <= output[:, 4].max() <= 1


def test_a_checkpoints_code_is_never_run(tmp_path, monkeypatch):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    monkeypatch.setenv("WIDEAREA_CACHE", str(tmp_path / "cache"))
    torch.save({"model": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(InputError, match=r"trap\.pt is damaged, or not an Ultralytics checkpoint"):
        load_detector(Detect(model=str(tmp_path / "trap.pt")), "cpu")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["histogram", "retail-0277", "osnet_x0_25"])
def test_each_kind_of_encoder_tells_two_people_apart(weights, photograph, name):
    left, right = photograph[172:395, 20:110], photograph[175:375, 97:155]
    first, again, other = unit(load_encoder(name, "cpu").embed([[left], [left[4:, ::-1], left[:-6]], [right]]))
    assert first @ again > first @ other + 0.15
    assert np.linalg.norm(first - again) < load_encoder(name, "cpu").emax


def test_int8_finds_people_in_the_brightest_parts_of_a_picture(weights, photograph):
    glaring = cv2.convertScaleAbs(photograph, alpha=0.15, beta=217)
    assert (load_detector(Detect(), "cpu").start()(glaring, 0.0)[:, 4] > 0.4).any()


def test_a_persons_box_is_the_mean_of_the_anchors_that_agree():
    anchors = np.array([[50, 50, 20, 60, 0.9], [52, 50, 20, 60, 0.3], [150, 50, 20, 60, 0.5]]).T
    found = detect(lambda *_: anchors[None], np.zeros((100, 200, 3), np.uint8), Detect(widening=0))
    assert found == pytest.approx(np.array([[40.5, 20, 20, 60, 0.9], [140, 20, 20, 60, 0.5]]))
