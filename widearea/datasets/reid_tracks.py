"""What every re-id data set comes down to: labelled tracks of crops, and splits of them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from widearea.errors import InputError

LAYOUTS = {
    "iLIDS-VID": "i-LIDS-VID/sequences/cam1/person009/<frame>.png",
    "PRID-2011": "multi_shot/cam_a/person_0001/<frame>.png",
    "MARS": "bbox_train/0001/0001C1T0001F001.jpg, with bbox_test/ and info/",
    "plain folders": "<camera>/<person>/<frame>.jpg",
}


@dataclass(frozen=True, eq=False)
class LabelledTrack:
    """Consecutive crops of one known person in one camera."""

    person: str
    camera: str
    frames: tuple[Path | bytes, ...]  # image files, or their content
    layout: str = "plain folders"

    def read(self, positions: slice = slice(None)) -> list[np.ndarray]:
        """The BGR crops at these positions."""
        return [self._decode(frame) for frame in self.frames[positions]]

    def fingerprint(self) -> str:
        """Recognises the track after its data set has been moved or renamed."""
        return hashlib.sha256(self._content(self.frames[0])).hexdigest()[:16]

    def _content(self, frame: Path | bytes) -> bytes:
        try:
            return frame if isinstance(frame, bytes) else frame.read_bytes()
        except OSError as error:
            raise InputError(f"{frame!s}: {error.strerror}; expected an image, as in {LAYOUTS[self.layout]}") from None

    def _decode(self, frame: Path | bytes) -> np.ndarray:
        content = self._content(frame)
        crop = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR) if content else None
        if crop is None:
            raise InputError(
                f"{frame!s} is damaged or not an image: replace it; the layout expected is {LAYOUTS[self.layout]}"
            )
        return crop


@dataclass(frozen=True)
class Trial:
    """Each probe track is looked for among the gallery's."""

    probe: list[LabelledTrack]
    gallery: list[LabelledTrack]


@dataclass(frozen=True)
class Split:
    """People to train on, and trials on all the others."""

    number: int  # from 1
    train: list[LabelledTrack]
    trials: list[Trial]

    @property
    def test(self) -> list[LabelledTrack]:
        return list(dict.fromkeys(track for trial in self.trials for track in (*trial.probe, *trial.gallery)))


@dataclass(frozen=True)
class ReidSet:
    folder: Path
    layout: str
    tracks: list[LabelledTrack]  # all that may be trained on when no split is named
    splits: list[Split]
    official: bool  # whether the splits are the data set's own, rather than seeded random halves

    def split(self, number: int) -> Split:
        if not 1 <= number <= len(self.splits):
            raise InputError(f"{self.folder} has no split {number}: choose from 1 to {len(self.splits)}")
        return self.splits[number - 1]
