"""The run folder: its layout, and reading it."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from filelock import FileLock, Timeout

from widearea.boxes import BOX
from widearea.errors import InputError, suggestion
from widearea.files import PARTIAL_PREFIX, write_atomically
from widearea.settings import Settings

FORMAT = 1
MANIFEST = "run.json"
CORRECTIONS = "corrections.json"
FORGOTTEN = "forgotten.json"
VIDEOS = "rendered-videos"
LOCK = ".lock"
OBSERVED = "observed"
DETECTION_KEY = ["frame", "tube"]  # names a detection within its chunk
DETECTIONS = pl.Schema(
    {"frame": pl.Int64, "time": pl.Float64, "tube": pl.Int64}
    | dict.fromkeys([*BOX, "score", "margin", "visible", "pan_x", "pan_y"], pl.Float32)
    | {"cropped": pl.Boolean}
)


@dataclass(frozen=True)
class Chunk:
    """The files of one stretch of one camera. Each appears whole or not at all, and the embeddings last."""

    folder: Path
    name: str

    @property
    def detections(self) -> Path:
        return self.folder / f"{self.name}.detections.parquet"

    @property
    def crops(self) -> Path:
        return self.folder / f"{self.name}.crops.parquet"

    @property
    def notes(self) -> Path:
        return self.folder / f"{self.name}.json"

    def embeddings(self, encoder_key: str) -> Path:
        return self.folder / f"{self.name}.embeddings-{encoder_key}.parquet"


class Run:
    """A finished run. Its tables are polars data frames, read on first use."""

    def __init__(self, folder: "str | os.PathLike[str] | Run", *, unfinished: bool = False) -> None:
        self.folder = Path(folder).expanduser()
        self.manifest = read_manifest(self.folder)
        if self.manifest["status"] != "complete" and not unfinished:
            raise unfinished_error(self.folder, self.manifest)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def cameras(self) -> list[str]:
        return list(self.manifest["cameras"])

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate(self.manifest["settings"])

    @property
    def origin(self) -> datetime | None:
        """The date and time of second 0 on the shared clock, if the cameras' starts were dates."""
        origin = self.manifest["clock"]["origin"]
        return datetime.fromisoformat(origin) if origin else None

    @cached_property
    def tracks(self) -> pl.DataFrame:
        """One row per box: camera, frame, time, person, track, left, top, width, height, score, detected."""
        return read_table(self.folder / "tracks.parquet")

    @cached_property
    def links(self) -> pl.DataFrame:
        """Stage 3's links and near misses, with their cost terms and confidence."""
        return read_table(self.folder / "links.parquet")

    @cached_property
    def appearances(self) -> pl.DataFrame:
        """One row per track: its person, camera, first and last time and frame, and its embedding as linked."""
        return read_table(self.folder / "appearances.parquet")

    @cached_property
    def crop_index(self) -> pl.DataFrame:
        """The rows of `crops`, with the chunk and tube where each is stored instead of its embedding and picture."""
        return read_table(self.folder / "crops.parquet")

    def camera(self, name: str) -> dict[str, Any]:
        """What run.json says about one camera."""
        if name not in self.manifest["cameras"]:
            raise InputError(f"{self.folder} has no camera {name!r}; {suggestion(name, self.cameras)}")
        return self.manifest["cameras"][name]

    def camera_folder(self, name: str) -> Path:
        return self.folder / OBSERVED / Path(self.camera(name)["folder"]).name

    def chunk(self, camera: str, place: int) -> Chunk:
        return Chunk(self.camera_folder(camera), Path(self.camera(camera)["chunks"][place]).name)

    def chunks(self, camera: str) -> list[Chunk]:
        return [self.chunk(camera, place) for place in range(len(self.camera(camera)["chunks"]))]

    def timeline(self, camera: str) -> pl.DataFrame:
        """One row per picture: frame, time on the shared clock, source file, and position (seconds into it)."""
        about = self.camera(camera)
        files = pl.Series(about["sources"] or [None], dtype=pl.String)
        return read_table(self.camera_folder(camera) / "timeline.parquet").select(
            "frame", time=pl.col("time") + about["offset"], source=pl.lit(files).gather("file"), position="position"
        )

    def still(self, camera: str) -> Path | None:
        """A JPEG of the camera's first picture, unless the run stores no pictures."""
        path = self.camera_folder(camera) / "still.jpg"
        return path if path.exists() else None

    def detections(self, camera: str) -> pl.DataFrame:
        """What was observed, with `chunk`, the place of each row's chunk. Times are from the camera's first picture."""
        return _by_chunk([chunk.detections for chunk in self.chunks(camera)], DETECTIONS)

    def embeddings(self, camera: str) -> pl.DataFrame:
        """frame, tube and the raw embedding of each crop, for the run's encoder."""
        key = self.manifest["models"].get("encoder", {}).get("key")
        files = [chunk.embeddings(key) for chunk in self.chunks(camera)] if self.camera(camera)["sources"] else []
        return _by_chunk(files, embedding_table([], np.empty((0, 1))).schema).drop("chunk")

    def crops(self, tracks: "list[int] | None" = None, pictures: bool = True) -> pl.DataFrame:
        """One row per crop of these tracks, or of all.

        Columns: camera, frame, time, person, track, the box, score, visible, embedding (raw), and with `pictures`,
        picture (JPEG bytes, or null where the run stores none).
        """
        index = self.crop_index if tracks is None else self.crop_index.filter(pl.col("track").is_in(tracks))
        tables = []
        for (camera, place), rows in index.group_by("camera", "chunk", maintain_order=True):
            chunk = self.chunk(camera, place)
            embedded = read_table(chunk.embeddings(self.manifest["models"]["encoder"]["key"]))
            rows = rows.join(embedded, on=DETECTION_KEY, maintain_order="left")
            if pictures:
                stored = read_table(chunk.crops) if chunk.crops.exists() else crop_table([], [])
                rows = rows.join(stored, on=DETECTION_KEY, how="left", maintain_order="left")
            tables.append(rows)
        blank = {"embedding": pl.lit(None, pl.Array(pl.Float32, 1))}
        blank |= {"picture": pl.lit(None, pl.Binary)} if pictures else {}
        return (pl.concat(tables) if tables else index.with_columns(**blank)).drop("chunk", "tube")


def unfinished_error(folder: Path, manifest: dict[str, Any]) -> InputError:
    command = {"linking": "link", "forgetting": "forget"}.get(manifest["status"], "run")
    return InputError(f"{folder} is unfinished: repeat `widearea {command}`, and it resumes")


def embedding_table(keys: list[tuple[int, int]], embeddings: np.ndarray) -> pl.DataFrame:
    return _keyed(keys).with_columns(pl.Series("embedding", embeddings.astype(np.float32)))


def crop_table(keys: list[tuple[int, int]], pictures: list[bytes]) -> pl.DataFrame:
    return _keyed(keys).with_columns(pl.Series("picture", pictures, pl.Binary))


def _keyed(keys: list[tuple[int, int]]) -> pl.DataFrame:
    return pl.DataFrame(keys, schema=dict.fromkeys(DETECTION_KEY, pl.Int64), orient="row")


def _by_chunk(files: list[Path], schema: pl.Schema) -> pl.DataFrame:
    tables = [read_table(file).with_columns(chunk=pl.lit(place, pl.Int32)) for place, file in enumerate(files)]
    empty = pl.DataFrame(schema={**schema, "chunk": pl.Int32})
    return pl.concat([table for table in tables if table.height] or [empty])


def read_table(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path.read_bytes())  # polars would take some paths for patterns or URLs
    except (FileNotFoundError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path} is missing or damaged: delete it, and repeat `widearea run`") from error


def write_table(path: Path, table: pl.DataFrame) -> None:
    content = io.BytesIO()  # polars would report a full disk as a fault of the table
    table.write_parquet(content)
    write_atomically(path, content.getbuffer())


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(f"{folder} is not a run folder: give the --out of `widearea run`") from error
    except ValueError as error:
        raise InputError(f"{path} is damaged: run again with --overwrite") from error
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{folder} has format version {version}, and this widearea reads up to {FORMAT}: upgrade it")
    if version != FORMAT or not {"status", "cameras", "settings"} <= manifest.keys():
        raise InputError(f"{folder} is not a run folder: its {MANIFEST} is another program's")
    return manifest


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only process that writes to a run folder. The lock ends with the process, however that ends."""
    lock = FileLock(folder / LOCK, mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder} is in use by another widearea process: wait for it, or choose another") from None
    try:
        for pattern in (f"{PARTIAL_PREFIX}*", f"{OBSERVED}/*/{PARTIAL_PREFIX}*"):
            for leftover in folder.glob(pattern):
                leftover.unlink()
        yield
    finally:
        lock.release()
