from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import cv2
import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reid_miniatures import crop
from widearea.errors import InputError
from widearea.reid.loading import load_encoder
from widearea.reid.recurrent import inputs, weights_file
from widearea.reid.recurrent.architecture import Architecture, Cell
from widearea.reid.recurrent.network import FrameCNN, RecurrentLayer, RecurrentNetwork

TEXTURE = cv2.normalize(
    cv2.GaussianBlur(np.random.default_rng(0).random((64, 48, 3)), (0, 0), 2), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U
)


def randomised(network):
    torch.manual_seed(0)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.05)
    return network.eval().requires_grad_(False)


@pytest.fixture
def saved(tmp_path):
    architecture, path = Architecture(cell="gru-r", clip_length=5), tmp_path / "own.safetensors"
    described = weights_file.WeightsSettings(architecture=architecture, emax=0.5)
    weights_file.save_weights(path, randomised(RecurrentNetwork(architecture)), described)
    return path


@pytest.mark.parametrize("motion", [(1, 0), (-1, 0), (0, 1), (1, -1)])
def test_flow_measures_a_known_motion(motion):
    frames = inputs.network_input([TEXTURE, np.roll(TEXTURE, motion, (1, 0))], flow=True)
    measured = np.median(frames[:, 8:-8, 8:-8, 3:], (1, 2)) * inputs.FASTEST_FLOW
    assert measured == pytest.approx(np.array([motion, motion]), abs=0.35)
    assert np.abs(frames[..., 3:]).max() <= 1


def test_colour_is_standardised_and_a_lone_or_blank_frame_is_harmless():
    (frame,) = inputs.network_input([TEXTURE], flow=True)
    assert frame.mean((0, 1)) == pytest.approx(0, abs=1e-3)
    assert frame.std((0, 1)) == pytest.approx([1, 1, 1, 0, 0], abs=1e-3)
    assert not inputs.network_input([np.zeros((1, 1, 3), np.uint8)] * 2, flow=True).any()


def test_a_mirrored_window_equals_the_window_of_a_mirrored_clip():
    clip = [TEXTURE, np.roll(TEXTURE, 1, 1)]
    mirrored = inputs.network_input([cv2.flip(frame, 1) for frame in clip], flow=True)
    expected = inputs.window(mirrored, 2, 5, mirror=False)
    assert expected.shape == (2, 56, 40, 5)
    assert np.allclose(inputs.window(inputs.network_input(clip, flow=True), 2, 3, mirror=True), expected, atol=1e-4)


def test_the_cnn_and_the_residual_layer_are_the_papers():
    assert FrameCNN(5)(torch.zeros(1, 56, 40, 5)).shape == (1, 2560)
    layer = RecurrentLayer("rnn", 1)
    torch.nn.init.constant_(layer.feedback.weight, 2)
    second = 3 + 2 * np.tanh(1)
    assert layer(torch.tensor([[[1.0], [3.0], [0.0]]])).ravel().tolist() == pytest.approx(
        [1, second, 2 * np.tanh(second)]
    )


@pytest.mark.parametrize("cell", get_args(Cell))
@pytest.mark.parametrize("pooling", ["mean", "max"])
@settings(max_examples=3)
@given(lengths=st.lists(st.integers(1, 6), min_size=2, max_size=3, unique=True))
def test_padding_changes_no_embedding(cell, pooling, lengths):
    network = randomised(RecurrentNetwork(Architecture(cell=cell, pooling=pooling, flow=False, width=16)))
    clips = [np.random.default_rng(length).standard_normal((length, 56, 40, 3), np.float32) for length in lengths]
    assert torch.allclose(network(clips), torch.cat([network([clip]) for clip in clips]), atol=1e-3)


@pytest.mark.parametrize("cell", ["rnn", "none", "lstm-r", "gru-r"])
def test_on_a_backbone_the_head_starts_as_plain_pooling(cell):
    network = RecurrentNetwork(Architecture(cell=cell, backbone="histogram", flow=False, width=6))
    clip = np.random.default_rng(0).standard_normal((4, 6), np.float32)
    assert network([clip])[0].tolist() == pytest.approx(clip.mean(axis=0), abs=1e-6)


def test_a_saved_network_is_an_encoder_for_several_threads(saved):
    encoder = load_encoder(saved, "cpu")
    assert (encoder.name, encoder.clip_length, encoder.emax) == ("own", 5, 0.5)
    clips = [[crop(length, 1, frame)[frame:] for frame in range(length)] for length in (1, 2, 5)]
    together = encoder.embed(clips)
    assert together.shape == (3, 128) and together.dtype == np.float32
    with ThreadPoolExecutor(3) as pool:
        assert np.allclose(np.concatenate(list(pool.map(encoder.embed, [[c] for c in clips]))), together, atol=1e-3)
    assert not np.allclose(encoder.embed([clips[2][::-1]]), together[2], atol=1e-3)


def test_files_that_are_not_usable_weights_are_named(saved):
    whole = saved.read_bytes()
    for content, message in [
        (whole[:-100], "damaged"),
        (b"not weights", "damaged"),
        (whole.replace(b"gru-r", b"other"), "damaged"),
        (whole[:-4] + np.float32("nan").tobytes(), "damaged"),
        (whole.replace(b'format_version":"1"', b'format_version":"2"'), "upgrade"),
        (safetensors.torch.save({"weight": torch.ones(1)}), "another program"),
    ]:
        saved.write_bytes(content)
        with pytest.raises(InputError, match=f"own.safetensors.*{message}"):
            load_encoder(saved, "cpu")
