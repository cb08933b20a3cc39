"""From photos to embeddings of the person in them."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import polars as pl

from widearea.boxes import area, centres
from widearea.detection.detector import Detecting, load_detector
from widearea.errors import InputError
from widearea.reid.encoder import Encoder
from widearea.reid.loading import EncoderChoice, OwnEncoder, load_encoder
from widearea.searching.gallery import Gallery, describe
from widearea.settings import Detect
from widearea.video.frame import fitted, jpeg
from widearea.weights.devices import resolve_device

Photo = str | os.PathLike[str] | np.ndarray
DETECTED_LONG_SIDE = 896
MIN_SCORE = 0.4
SMALL = 256  # pixels: an upright picture no taller than this is a crop
SLENDER = 2.3  # height over width, beyond any camera's or phone's format
UPRIGHT = 1.5
FILLS = 0.5  # the share of an upright picture that its subject covers, when others only stand at its edges


def photo_crops(
    photos: Sequence[Photo],
    gallery: Gallery,
    choose: Sequence[int],
    cropped: bool,
    encoder: EncoderChoice | None,
    detector: str | None,
    device: str,
) -> pl.DataFrame:
    """One row per photo: embedding (raw), visible and picture."""
    if choose and len(choose) != len(photos):
        raise InputError(f"--choose has {len(choose)} numbers for {len(photos)} photos: give one for each photo")
    crops, detect = [], None
    for place, photo in enumerate(photos):
        name = f"photo {place + 1}" if isinstance(photo, np.ndarray) else os.fspath(photo)
        picture = _read(photo, name)
        if not cropped and not _is_crop(picture):
            detect = detect or _detecting(gallery, detector, device)
            picture = _person(picture, people_in(picture, detect), choose[place] if choose else None, name)
        crops.append(picture)
    embeddings = _encoder(gallery, encoder, device).embed([[crop] for crop in crops])
    if gallery.weights.any() and embeddings.shape[1] != gallery.vectors.shape[1]:
        raise InputError(f"the encoder gives {embeddings.shape[1]} numbers, unlike the run's: give the run's encoder")
    return pl.DataFrame({"embedding": embeddings, "visible": 1.0, "picture": list(map(jpeg, crops))})


def people_in(picture: np.ndarray, detect: Detecting) -> np.ndarray:
    """Their boxes, from left to right."""
    height, width = picture.shape[:2]
    size = fitted((width, height), DETECTED_LONG_SIDE)
    found = detect(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), 0.0)
    boxes = found[found[:, 4] >= MIN_SCORE, :4] * np.tile(np.divide((width, height), size), 2)
    if height >= UPRIGHT * width:
        subjects = boxes[area(boxes) >= FILLS * width * height]
        boxes = subjects if len(subjects) == 1 else boxes if len(boxes) else np.array([[0, 0, width, height]])
    return boxes[np.argsort(centres(boxes)[:, 0])]


def _decoded(content: np.ndarray) -> np.ndarray | None:
    """A BGR picture, turned upright as its EXIF data says."""
    try:
        return cv2.imdecode(content, cv2.IMREAD_COLOR)
    except cv2.error:
        return None


def _read(photo: Photo, name: str) -> np.ndarray:
    if isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.shape[2:] != (3,) or not photo.size:
            raise InputError(f"{name} is {photo.dtype} of shape {photo.shape}: give BGR bytes, height x width x 3")
        return photo
    path = Path(photo).expanduser()
    if not path.is_file():
        raise InputError(f"{name}: no such file; give the path of a photo")
    if not path.stat().st_size or (picture := _decoded(np.memmap(path, np.uint8, "r"))) is None:
        raise InputError(f"{name} is damaged or not a photo: save it as JPEG or PNG")
    return picture


def _is_crop(picture: np.ndarray) -> bool:
    height, width = picture.shape[:2]
    return width < height <= SMALL or height >= SLENDER * width


def _person(picture: np.ndarray, boxes: np.ndarray, number: int | None, name: str) -> np.ndarray:
    if not len(boxes):
        raise InputError(f"nobody was found in {name}: cut the person out, and add --cropped")
    if number not in range(1, len(boxes) + 1) and (number is not None or len(boxes) > 1):
        places = ", ".join(f"{index} at x={x:.0f} y={y:.0f}" for index, (x, y) in enumerate(centres(boxes), 1))
        count = f"{len(boxes)} people" if len(boxes) > 1 else "1 person"
        raise InputError(f"{name} shows {count}: choose by number with --choose N; from left to right, {places}")
    left, top, width, height = np.round(boxes[(number or 1) - 1]).astype(int)
    return picture[top : top + height, left : left + width]


def _detecting(gallery: Gallery, model: str | None, device: str) -> Detecting:
    """Background subtraction needs footage, so a run that used it gets the default detector."""
    settings = gallery.run.settings.detect
    model = model or settings.model
    chosen = Detect(model=Detect().model if model.lower() == "background" else model, precision=settings.precision)
    return load_detector(chosen, resolve_device(device)).start()


def _encoder(gallery: Gallery, choice: EncoderChoice | None, device: str) -> Encoder:
    if choice is None:
        encoder = _kept_encoder(gallery.run.settings.reid.encoder, gallery.encoder["sha256"], device)
    else:
        encoder = load_encoder(choice, device)
    same_function = isinstance(encoder, OwnEncoder) and encoder.name == gallery.encoder["name"]
    if encoder.fingerprint != gallery.encoder["sha256"] and not same_function:
        given = describe({"name": encoder.name, "sha256": encoder.fingerprint})
        raise InputError(
            f"{gallery.run.folder} was made with {describe(gallery.encoder)}, not {given}: give that one as --encoder"
        )
    return encoder


@lru_cache(1)
def _kept_encoder(name: str, sha256: str, device: str) -> Encoder:
    """The hash tells apart the files that one name has stood for."""
    return load_encoder(name, device)
