"""int8 graphs, calibrated on pictures that every install has, so that no result depends on footage seen earlier."""

from collections.abc import Iterator
from importlib.resources import files

import cv2
import nncf
import numpy as np
import openvino as ov

MOSAIC = 384, 512  # height, width
PEOPLE_AT_THE_BUS = [(50, 398, 195, 505), (222, 405, 122, 455), (668, 392, 142, 488)]


def quantised_detector(model: ov.Model) -> ov.Model:
    """Decoding boxes and scores, which is everything after the head's last convolutions, stays in floating point."""
    tail, decoding = [model.get_results()[0]], set()
    while tail:
        node = tail.pop()
        name = node.get_friendly_name()
        if name not in decoding and (node.get_type_name() != "Convolution" or "dfl" in name):
            decoding.add(name)
            tail += [value.get_node() for value in node.input_values()]
    return _quantised(model, _mosaics(), nncf.IgnoredScope(names=sorted(decoding), validate=False))


def quantised_encoder(model: ov.Model) -> ov.Model:
    return _quantised(model, _crops(), nncf.IgnoredScope(types=["MVN", "Sigmoid", "Softmax"], validate=False))


def _quantised(model: ov.Model, pictures: Iterator[np.ndarray], ignored: nncf.IgnoredScope) -> ov.Model:
    inputs = [np.clip(picture, 0, 255).transpose(2, 0, 1)[None].astype(np.float32) for picture in pictures]
    for values in inputs:  # a range is the mean of the pictures' extremes, and anything brighter would be clipped
        values[..., :8, :8] = 255
    mixed = nncf.QuantizationPreset.MIXED
    return nncf.quantize(model, nncf.Dataset(inputs), preset=mixed, subset_size=len(inputs), ignored_scope=ignored)


def _photograph(name: str) -> np.ndarray:
    """One of the two that Ultralytics ships."""
    encoded = (files("ultralytics") / "assets" / name).read_bytes()
    return np.asarray(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR))


def _mosaics() -> Iterator[np.ndarray]:
    random, photographs = np.random.default_rng(0), [_photograph("bus.jpg"), _photograph("zidane.jpg")]
    height, width = MOSAIC
    for index in range(48):
        scale = np.exp(random.uniform(np.log(0.08), np.log(0.6)))
        tile = cv2.resize(photographs[index % 3 // 2], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        tile = tile[:, :: random.choice([-1, 1])][..., random.permutation(3) if index % 4 == 0 else slice(None)]
        mosaic = np.pad(tile, [(0, height), (0, width), (0, 0)], mode="wrap")[:height, :width]
        yield mosaic * random.uniform(0.5, 1.3) + random.normal(0, random.uniform(0, 4), mosaic.shape)


def _crops() -> Iterator[np.ndarray]:
    """Three people in other colours, lights and resolutions."""
    random, photograph = np.random.default_rng(0), _photograph("bus.jpg")
    for index in range(96):
        left, top, width, height = (PEOPLE_AT_THE_BUS[index % 3] + random.normal(0, 10, 4)).astype(int)
        crop = photograph[top : top + height, left : left + width][:, :: random.choice([-1, 1]), random.permutation(3)]
        scale = random.uniform(0.12, 0.6)
        crop = cv2.resize(cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), (128, 256))
        yield 255 * (crop / 255) ** random.uniform(0.4, 1.3) * random.uniform(0.7, 1.2, 3)
