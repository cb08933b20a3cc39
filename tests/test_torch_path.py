"""The path that a GPU takes, run on the CPU."""

import copy
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import openvino as ov
import pytest
import torch
from openvino import opset13

from widearea.detection.checkpoint import PersonNetwork
from widearea.errors import InputError
from widearea.reid.encoder import unit
from widearea.reid.osnet import OSNet, load_osnet
from widearea.weights.openvino_runtime import OpenVinoRuntime
from widearea.weights.runtime import PADDING_GREY, Canvas
from widearea.weights.torch_runtime import TorchRuntime
from widearea.weights.translate import translate

CROP = Canvas((128, 256), (128, 256))


def cosines(a, b):
    return (unit(np.asarray(a)) * unit(np.asarray(b))).sum(axis=1)


def viper(shared, count):
    """The first people of VIPeR, as each of its two cameras saw them."""
    cameras = sorted((shared / "data/reid/viper").iterdir())
    return [[cv2.imread(str(path)) for path in sorted(camera.glob("*/*"))[:count]] for camera in cameras]


def plain(value, width=16, height=8):
    return np.full((height, width, 3), value, np.uint8)


@pytest.mark.parametrize("number", ["0277", "0286", "0287", "0288"])
def test_a_translated_encoder_agrees_with_openvino(shared, weights, number, tmp_path, monkeypatch):
    monkeypatch.setenv("WIDEAREA_CACHE", str(tmp_path))
    graph, crops = weights / f"person-reidentification-retail-{number}.xml", viper(shared, 3)[0]
    expected = OpenVinoRuntime(graph, number, exact=True)(crops, CROP)
    assert cosines(TorchRuntime(translate(graph), "cpu")(crops, CROP), expected).min() >= 0.999
    pictures = torch.tensor(cv2.resize(crops[0], CROP.size)).permute(2, 0, 1)[None]
    assert cosines(translate(graph).half()(pictures.half()).float(), expected[:1]).min() >= 0.999


def test_an_untranslatable_or_damaged_graph_is_refused(tmp_path, capfd):
    pictures = opset13.parameter([1, 3, 8, 8], np.float32)
    ov.save_model(ov.Model([opset13.cosh(pictures)], [pictures]), tmp_path / "net.xml")
    with pytest.raises(InputError, match=r"Cosh.*--device cpu"):
        translate(tmp_path / "net.xml")
    (tmp_path / "net.xml").write_text("<net")
    with pytest.raises(InputError, match=r"net\.xml"):
        translate(tmp_path / "net.xml")
    assert capfd.readouterr().err == ""


def test_osnet_recognises_people(shared, weights):
    runtime = TorchRuntime(load_osnet(weights / "osnet_x0_25_msmt17.pth"), "cpu")
    first, second = (unit(runtime(crops, CROP)) for crops in viper(shared, 20))
    assert ((first @ second.T).argmax(axis=1) == np.arange(20)).mean() >= 0.5  # chance is 0.05


def test_osnet_loads_another_width_from_a_training_checkpoint(tmp_path):
    network = OSNet([32, 128, 192, 256]).eval()
    state = {f"module.{key}": value for key, value in network.state_dict().items()}
    state["module.classifier.weight"] = torch.zeros(7, 512)
    torch.save({"state_dict": state, "epoch": 3, "rank1": np.float32(0.5)}, tmp_path / "net.pth")
    pictures = torch.linspace(0, 255, 3 * 256 * 128).view(1, 3, 256, 128)
    assert torch.equal(load_osnet(tmp_path / "net.pth")(pictures), network(pictures))


def test_a_checkpoint_never_runs_code(tmp_path):
    class Creates:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"state_dict": Creates()}, tmp_path / "net.pth")
    with pytest.raises(InputError, match="more than weights"):
        load_osnet(tmp_path / "net.pth")
    assert not (tmp_path / "ran").exists()


def test_other_or_damaged_weights_are_not_taken_for_osnet(tmp_path):
    path, state = tmp_path / "net.pth", OSNet([16, 64, 96, 128]).state_dict()
    torch.save(state | {"conv2.0.IN.weight": torch.ones(64)}, path)
    with pytest.raises(InputError, match="plain OSNet"):
        load_osnet(path)
    for content in [path.read_bytes()[:5000], b"<html>", b"hello"]:
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            load_osnet(path)


def test_pictures_are_resized_as_opencv_does_and_padded():
    picture = np.random.default_rng(0).integers(0, 256, (50, 70, 3), np.uint8)[:, ::-1]
    (inputs,) = TorchRuntime(torch.nn.Identity(), "cpu")([picture], Canvas((40, 30), (64, 32))).transpose(0, 2, 3, 1)
    assert np.abs(inputs[:30, :40] - cv2.resize(picture, (40, 30))).max() <= 1
    assert (inputs[30:] == PADDING_GREY).all() and (inputs[:, 40:] == PADDING_GREY).all()


def test_boxes_keep_their_accuracy_in_half_precision(weights, tmp_path, monkeypatch):
    monkeypatch.setenv("WIDEAREA_CACHE", str(tmp_path))
    network = PersonNetwork(weights / "yolo11n.pt")
    monkeypatch.setattr("widearea.weights.torch_runtime.BATCH_PIXELS", 1)
    strip = Canvas((2560, 32), (2560, 32))
    single, half = (TorchRuntime(copy.deepcopy(network), "cpu", half)([plain(90)], strip) for half in (False, True))
    far = single[0, 0] > 2048  # where half precision counts in twos, a mean error of 0.5
    assert far.any()
    assert np.abs(single[0, 0, far] - half[0, 0, far]).mean() < 0.15


class Gated(torch.nn.Module):
    """Averages each picture once it is allowed to, and notes the batch sizes."""

    def __init__(self):
        super().__init__()
        self.sizes, self.allowed = [], threading.Event()

    def forward(self, inputs):
        self.sizes.append(len(inputs))
        self.allowed.wait()
        if (inputs == 13).any():
            raise MemoryError
        return inputs.mean((2, 3))


def call_while_busy(calls):
    """Make the calls from their own threads while a first one holds the network."""
    network = Gated()
    runtime = TorchRuntime(network, "cpu")
    with ThreadPoolExecutor(len(calls) + 1) as pool:
        pool.submit(runtime, [plain(0)], CROP)
        while not network.sizes:
            time.sleep(0.001)
        results = [pool.submit(runtime, *call) for call in calls]
        while len(runtime._waiting) < len(calls):
            time.sleep(0.001)
        network.allowed.set()
    return results, sorted(network.sizes[1:])


def test_concurrent_calls_share_batches_and_get_their_own_rows():
    calls = [([plain(value), plain(value + 1)], CROP) for value in (20, 30, 40)]
    results, sizes = call_while_busy([*calls, ([plain(50)], Canvas((8, 8), (8, 8)))])
    assert sizes == [1, 6]
    assert [result.result()[:, 0].round().tolist() for result in results] == [[20, 21], [30, 31], [40, 41], [50]]


def test_a_failure_reaches_everyone_in_the_batch():
    results, _ = call_while_busy([([plain(13)], CROP), ([plain(20)], CROP)])
    assert [type(result.exception()) for result in results] == [MemoryError, MemoryError]


def test_half_precision_batches_have_one_size():
    network = Gated()
    network.allowed.set()
    outputs = TorchRuntime(network, "cpu", half=True)([plain(value) for value in range(100, 170)], CROP)
    assert network.sizes == [64, 64]
    assert outputs.dtype == np.float32
    assert outputs[:, 0].tolist() == list(range(100, 170))
