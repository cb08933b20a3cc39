"""A run as training data: tracks that were linked with confidence are taken to show one person."""

from collections import defaultdict
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl

from widearea.boxes import BOX
from widearea.datasets.reid_tracks import LabelledTrack
from widearea.errors import InputError
from widearea.pipeline.inputs import Schedule, check_camera
from widearea.store import Run
from widearea.terminal import progress
from widearea.video.frame import jpeg
from widearea.video.recording import Damage

MIN_CONFIDENCE = 0.9
CLIPS_PER_TRACK = 4


def confident_tracks(folder: Path, clip_length: int) -> list[LabelledTrack]:
    """Clips of the confidently linked tracks, cut anew from the footage, since a run stores no consecutive crops."""
    run = Run(folder)
    links = run.links.filter("linked", pl.col("confidence") >= MIN_CONFIDENCE).select("from_track", "to_track")
    groups = list(nx.connected_components(nx.Graph(links.rows())))
    person_of = {track: str(min(group)) for group in groups for track in group}
    if len(groups) < 2:
        raise InputError(
            f"{folder} has {len(groups)} people with a link of confidence {MIN_CONFIDENCE} or more, and training needs"
            " two: run on more footage, or confirm links with `widearea link --corrections`"
        )
    boxes = _clip_boxes(run, list(person_of), clip_length)
    return [
        LabelledTrack(person_of[track], camera, tuple(frames))
        for (camera,), own in boxes.group_by("camera", maintain_order=True)
        for (track, _), frames in _cut(run, camera, own).items()
    ]


def _clip_boxes(run: Run, tracks: list[int], clip_length: int) -> pl.DataFrame:
    """The boxes that lead up to a few crops of each track: spread over it, and unoccluded where any are."""
    clear = pl.col("visible") >= pl.col("visible").max().over("track").clip(upper_bound=run.settings.reid.min_visible)
    stretch = pl.int_range(pl.len()).over("track") * CLIPS_PER_TRACK // pl.len().over("track")
    crops = run.crops(tracks, pictures=False).filter(clear).sort("track", "frame").with_columns(stretch=stretch)
    ends = crops.group_by("track", "stretch", maintain_order=True).agg(end=pl.col("frame").get(pl.len() // 2))
    frames = ends.join(pl.DataFrame({"back": range(clip_length)}), how="cross")
    frames = frames.select("track", "end", frame=pl.col("end") - pl.col("back"))
    return frames.join(run.tracks, on=["track", "frame"]).sort("camera", "frame", "track", "end")


def _cut(run: Run, camera: str, boxes: pl.DataFrame) -> dict[tuple[int, int], list[bytes]]:
    """The JPEG crops of each clip, by its track and last frame."""
    about = run.camera(camera)
    cure = f"training on {run.folder} cuts clips from its footage, so put that back"
    if missing := [source for source in about["sources"] if not Path(source).is_file()]:
        raise InputError(f"{missing[0]} is missing: {cure}")
    footage = check_camera(camera, run.settings.cameras[camera])
    if footage.fingerprint != about["fingerprint"]:
        raise InputError(f"the files of camera {camera} have changed since the run: {cure}")
    schedule = Schedule(footage, about["part_starts"])
    by_frame, numbers = boxes.partition_by("frame", as_dict=True), boxes["frame"].to_numpy()
    clips = defaultdict(list)
    with progress(f"Cutting clips from {camera}", len(by_frame)) as advance:
        for pictures in schedule.chunks(-np.inf, np.inf):
            passage = schedule.passage(pictures, 0)
            wanted = np.isin(passage.pictures["frame"], numbers[np.isin(numbers, pictures["frame"])])
            for frame in passage.frames(wanted, Damage()):
                for track, end, *box in by_frame[(frame.number,)].select("track", "end", *BOX).rows():
                    clips[track, end].append(jpeg(frame.crop(np.array(box))))
                advance(1)
    return clips
