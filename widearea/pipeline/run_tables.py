"""All three stages over a run's observations, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from widearea.boxes import BOX
from widearea.linking.corrections import Correction, constraints
from widearea.linking.network import NetworkTracks
from widearea.linking.people import People, link_people
from widearea.pipeline.camera_tracks import camera_tracks
from widearea.settings import Settings
from widearea.store import Run

LEADING = "camera", "frame", "time", "person", "track", *BOX, "score"


@dataclass(frozen=True)
class Linked:
    tables: dict[str, pl.DataFrame]  # by the stem of their file in the run folder
    people: People
    unplaced: list[Correction]  # those that point where no track is


def linked(run: Run, settings: Settings, corrections: Sequence[Correction] = ()) -> Linked:
    default_emax = run.manifest["models"].get("encoder", {}).get("emax", 1.0)
    cameras = {name: camera_tracks(run, name, settings, default_emax, corrections) for name in run.cameras}
    summary = _gathered({name: own.summary for name, own in cameras.items()}).sort("start", maintain_order=True)
    network = _network(summary, run.cameras)
    place = {key: index for index, key in enumerate(summary.select("camera", "track").rows())} if corrections else {}
    anchored = {anchor: place[name, track] for name, own in cameras.items() for anchor, track in own.anchored.items()}
    unplaced = [own for own in corrections if not {own.first, own.second} <= anchored.keys()]
    pairs = [(own, (anchored[own.first], anchored[own.second])) for own in corrections if own not in unplaced]
    people = link_people(network, settings.link, settings.routes, default_emax, *constraints(pairs, network))
    ids = summary.select("camera", local="track", track=pl.int_range(pl.len()) + 1, person=people.person + 1)

    def identified(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
        return _gathered(tables).rename({"track": "local"}).join(ids, on=["camera", "local"], maintain_order="left")

    boxes = identified({name: own.boxes.sort("frame", "track") for name, own in cameras.items()})
    crops = identified({name: own.crops for name, own in cameras.items()})
    spans = summary.select("start", "end", "first_frame", "last_frame", embedding=pl.Series(people.tracks.vectors))
    tables = {
        "tracks": boxes.select(*LEADING, "detected"),
        "crops": crops.select(*LEADING, "visible", "chunk", "tube"),
        "appearances": ids.select("track", "person", "camera").hstack(spans).with_columns(summary["weight"]),
        "centres": _centres(people.tracks),
        "links": people.links.with_columns(pl.col("from_track", "to_track") + 1),
    }
    return Linked(tables, people, unplaced)


def _gathered(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """The cameras' tables as one. A camera without crops gets embeddings of zeros, as wide as the others'."""
    named = [table.with_columns(camera=pl.lit(name)) for name, table in tables.items()]
    if "embedding" in named[0].columns:
        width = max(table["embedding"].to_numpy().shape[1] for table in named)
        padded = [
            np.pad(rows := table["embedding"].to_numpy(), [(0, 0), (0, width - rows.shape[1])]) for table in named
        ]
        named = [table.with_columns(embedding=pl.Series(rows)) for table, rows in zip(named, padded, strict=True)]
    return pl.concat(named, how="vertical_relaxed")


def _network(summary: pl.DataFrame, cameras: list[str]) -> NetworkTracks:
    return NetworkTracks(
        cameras=cameras,
        camera=summary["camera"].cast(pl.Enum(cameras)).to_physical().to_numpy().astype(int),
        vectors=summary["embedding"].to_numpy(),
        weights=summary["weight"].to_numpy(),
        **{name: summary[name].to_numpy() for name in ("start", "end", "entry", "exit")},
    )


def _centres(tracks: NetworkTracks) -> pl.DataFrame:
    """What was subtracted from each camera's embeddings, which search subtracts from single crops and photos."""
    nothing = np.zeros((len(tracks.cameras), tracks.vectors.shape[1]), np.float32)
    return pl.DataFrame({"camera": tracks.cameras, "centre": nothing if tracks.centres is None else tracks.centres})
