"""From what a user typed to the files of one camera, and the cameras' names."""

import glob
import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from widearea.errors import InputError
from widearea.files import digest, sha256

IMAGE_CODECS = {".jpg": "mjpeg", ".jpeg": "mjpeg", ".png": "png", ".bmp": "bmp", ".webp": "webp"}
IMAGE_CODECS |= {".tif": "tiff", ".tiff": "tiff"}
BARE_SUFFIXES = {".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".wmv", ".asf"),
    *(".flv", ".mxf", ".dav", ".3gp", *BARE_SUFFIXES),
}
OPENING_BYTES = 1 << 20
SAMPLE_BYTES = 1 << 16
SAMPLES = 64
WHOLE_BYTES = 64 << 20


def natural_key(path: Path) -> list[int | str]:
    """Sorts part2 before part10."""
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"(\d+)", str(path).lower()))]


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_CODECS


def expand(sources: Sequence[Path]) -> list[Path]:
    """The files that these files, folders and patterns stand for, in natural order.

    A list keeps its own order where its names differ by more than numbers, as in [morning.mp4, afternoon.mp4].
    """
    files = [file for source in sources for file in sorted(_expand(source.absolute()), key=natural_key)]
    files = list(dict.fromkeys(files))
    if len({tuple(natural_key(file)[::2]) for file in files}) == 1:
        files.sort(key=natural_key)
    if len({is_image(file) for file in files}) > 1:
        raise InputError(f"{sources[0]} mixes videos and images: give one camera's videos, or its images")
    return files


def lacks_timestamps(sources: Sequence[Path]) -> bool:
    """Whether these are images or, by their suffix, bare streams."""
    return any(is_image(file) or file.suffix.lower() in BARE_SUFFIXES for file in expand(sources))


def _expand(source: Path) -> list[Path]:
    if source.is_file():
        if is_image(source):
            raise InputError(f"{source} is a single image: give a video, or a folder of images")
        return [source]
    if source.is_dir():
        folder = source / "img1" if (source / "img1").is_dir() else source  # a MOTChallenge sequence
        found = list(folder.iterdir())
    elif source.exists():
        raise InputError(f"{source} is not a regular file: give a recording on disk")
    elif glob.has_magic(str(source)):
        root = next(parent for parent in source.parents if parent.is_dir())  # its own name may have [brackets]
        found = [root / name for name in glob.glob(str(source.relative_to(root)), root_dir=root, recursive=True)]  # noqa: PTH207
    else:
        raise InputError(f"{source} does not exist: check the path")
    found = [file for file in found if file.is_file() and not file.name.startswith(".")]
    files = [file for file in found if file.suffix.lower() in VIDEO_SUFFIXES] or list(filter(is_image, found))
    if not files:
        raise InputError(f"{source} holds no videos or images: check the path")
    return files


def camera_names(sources: Sequence[Path]) -> list[str]:
    """Each source's stem; where stems clash, with as many of its folders in front as tell them apart."""
    absolute = [Path(os.path.normpath(source.absolute())) for source in sources]
    for source, count in Counter(absolute).items():
        if count > 1:
            raise InputError(f"{source} is given twice: name each camera once")
    pieces = [_name_pieces(source) for source in absolute]
    names = [own[-1] for own in pieces]
    for depth in range(2, max(map(len, pieces), default=0) + 1):
        uses = Counter(names)
        names = [
            "-".join(own[-depth:]) if uses[name] > 1 and pieces.count(own) == 1 else name
            for name, own in zip(names, pieces, strict=True)
        ]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name}-{number}" for number, name in enumerate(names, 1)]


def _name_pieces(source: Path) -> list[str]:
    # Unlike Path's, these checks do not raise: a path that cannot be looked at is refused later, with the reason.
    if os.path.isdir(source):  # noqa: PTH112
        return list(source.parts[1:]) or ["camera"]
    is_pattern = glob.has_magic(source.stem) and not os.path.exists(source)  # noqa: PTH110
    stem = re.split(r"[*?\[]", source.stem)[0].rstrip("_-. ") if is_pattern else source.stem
    return [*(part for part in source.parent.parts[1:] if part.strip("*")), *filter(None, [stem])] or ["camera"]


def fingerprint(files: Sequence[Path], boxes: Path | None = None) -> str:
    """A hash of the content, whatever the files are called. Past 64 MB in all, it samples every file evenly."""
    hashed = hashlib.sha256()
    sizes = [file.stat().st_size for file in files]
    whole = sum(sizes) <= WHOLE_BYTES
    for file, size in zip(files, sizes, strict=True):
        hashed.update(str(size).encode())
        step = SAMPLE_BYTES if whole else max(size // SAMPLES, SAMPLE_BYTES * (8 if is_image(file) else 1))
        with file.open("rb") as content:
            for offset in range(0, size, step):
                content.seek(offset)
                hashed.update(content.read(SAMPLE_BYTES))
    return digest(hashed.hexdigest(), boxes and sha256(boxes))


def opening_hash(file: Path) -> str:
    """Recognises one recording wherever it is, among whichever others, and also after it has grown."""
    with file.open("rb") as content:
        return hashlib.sha256(content.read(OPENING_BYTES)).hexdigest()[:32]
