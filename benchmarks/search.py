"""Search's accuracy on a scene, and its speed over 100,000 tracks: python benchmarks/search.py DATA [--runs FOLDER]

DATA holds scenes/viper-walk, scenes/ward-walk and reid/{viper,ward}.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import widearea
from widearea.boxes import BOX, iou
from widearea.evaluation.truth import load_truth
from widearea.reid.encoder import unit
from widearea.store import write_manifest, write_table

METHODS = {
    "default": {},
    "--no-links": {"links": False},
    "--steps all": {"steps": "all"},
    "--steps all --no-links": {"steps": "all", "links": False},
}


def identified(run: widearea.Run, scene: Path) -> pl.DataFrame:
    """The tracks that show a true person, with that `id`, the number of its boxes, and whether that person crosses."""
    cameras = load_truth(scene).cameras
    truth = pl.concat(own.boxes.select("frame", "id", *BOX, camera=pl.lit(name)) for name, own in cameras.items())
    truth = truth.with_columns(pl.col("frame").cast(pl.Int64), crosses=pl.col("camera").n_unique().over("id") > 1)
    pairs = run.tracks.join(truth, on=["camera", "frame"])
    pairs = pairs.filter(
        iou(pairs.select(BOX).to_numpy(), pairs.select(f"{side}_right" for side in BOX).to_numpy()) >= 0.5
    )
    counts = pairs.group_by("track", "camera", "id", "crosses").len("boxes").sort("boxes", "id")
    return counts.unique("track", keep="last").sort("boxes", "track")


def track_accuracy(run: widearea.Run, scene: Path) -> None:
    """Each person's longest track in each camera is a query, which looks in the other cameras."""
    tracks = identified(run, scene)
    ids = dict(tracks.select("track", "id").rows())
    queries = tracks.unique(["id", "camera"], keep="last").select("track", "camera", "id", "crosses").rows()
    for name, options in METHODS.items():
        crossing, staying = [], []
        for track, camera, person, crosses in queries:
            try:
                found = widearea.search(run, track=track, cameras=set(run.cameras) - {camera}, **options)
            except widearea.InputError:  # a track without a crop finds nobody
                found = []
            if crosses:
                right = bool(found) and ids.get(found[0].track) == person
                crossing.append((right, right and found[0].confident))
            else:
                staying.append(not any(match.confident for match in found))
        first, sure = np.mean(crossing, axis=0)
        print(
            f"{scene.name}, {name}: of {len(crossing)} who cross, right {first:.1%}, and confident {sure:.1%};", end=""
        )
        print(f" of {len(staying)} who do not, no confident match {np.mean(staying):.1%}")


def photo_accuracy(run: widearea.Run, strangers: Path, known: Path) -> None:
    """One crop of each person, from a set whose people are in the scene and from one whose people are not."""
    for name, folder in (("absent", strangers), ("present", known)):
        photos = [min(person.iterdir()) for person in sorted(min(folder.iterdir()).iterdir())][:35]
        found = [any(match.confident for match in widearea.search(run, image=photo)) for photo in photos]
        print(f"{run.folder.name}, photos of {len(photos)} {name} people: {sum(found)} get a confident match")


def enlarged(run: widearea.Run, folder: Path, tracks: int) -> Path:
    """The run, repeated in time until it has this many tracks. Each copy's embeddings are shuffled into strangers'."""
    shutil.copytree(run.folder, folder)
    size, people = run.appearances.height, run.manifest["linked"]["people"]
    copies, random = range(-(-tracks // size)), np.random.default_rng(0)
    shifts = dict.fromkeys(["track", "from_track", "to_track"], size) | {"person": people}
    shifts |= dict.fromkeys(["start", "end", "time"], run.appearances["end"].max() + 1)
    vectors = run.appearances["embedding"].to_numpy()
    for name in ("appearances", "crops", "links", "tracks"):
        table = pl.read_parquet(run.folder / f"{name}.parquet")
        moved = [key for key in shifts if key in table.columns]
        table = pl.concat(table.with_columns(pl.col(key) + copy * shifts[key] for key in moved) for copy in copies)
        if name == "appearances":
            looks = np.concatenate([vectors, *(random.permuted(vectors, axis=1) for _ in copies[1:])])
            table = table.with_columns(embedding=unit(looks + random.normal(0, 1e-4, looks.shape)).astype(np.float32))
        write_table(folder / f"{name}.parquet", table)
    write_manifest(folder, run.manifest | {"linked": run.manifest["linked"] | {"people": people * len(copies)}})
    return folder


def speed(folder: Path, photo: Path) -> None:
    run = widearea.Run(folder)
    crop = run.crop_index.row(100, named=True)
    point = [crop["camera"], crop["time"], crop["left"] + crop["width"] / 2, crop["top"] + crop["height"] / 2]
    print(f"{run.appearances.height:,} tracks, {run.crop_index.height:,} crops")
    queries = {
        "track": ({"track": 7}, ["--track", 7]),
        "person": ({"person": 7}, ["--person", 7]),
        "point": ({"at": point}, ["--at", *point]),
        "cropped photo": ({"image": photo}, ["--image", photo]),
        "track, all steps": ({"track": 7, "steps": "all"}, ["--track", 7, "--steps", "all"]),
    }
    for name, (options, flags) in queries.items():
        command = [sys.executable, "-m", "widearea", "search", folder, *map(str, flags)]
        calls = timed(21, widearea.search, folder, **options)
        commands = timed(5, subprocess.run, command, check=True, capture_output=True)
        print(f"{name}: Python {1000 * np.median(calls[1:]):.0f} ms (first call {1000 * calls[0]:.0f} ms),", end="")
        print(f" command {np.median(commands):.2f} s")


def timed(repeats, function, *arguments, **options) -> list[float]:
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        function(*arguments, **options)
        seconds.append(time.perf_counter() - began)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where each scene's run is, or will be made")
    parser.add_argument("--only", choices=["accuracy", "speed"])
    arguments = parser.parse_args()
    sets = {name: arguments.data / "reid" / name for name in ("viper", "ward")}
    for name, other in (("ward", "viper"), ("viper", "ward")):
        scene, folder = arguments.data / "scenes" / f"{name}-walk", arguments.runs / f"{name}-walk"
        run = widearea.Run(folder) if folder.exists() else widearea.run(sorted(scene.glob("*.mp4")), out=folder)
        if arguments.only != "speed":
            track_accuracy(run, scene)
            photo_accuracy(run, sets[other], sets[name])
    if arguments.only != "accuracy":
        with tempfile.TemporaryDirectory() as scratch:
            speed(enlarged(run, Path(scratch, "large"), 100_000), min(sets["viper"].glob("*/*/*")))


if __name__ == "__main__":
    main()
