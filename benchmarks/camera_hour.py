"""Processor time and disk space per camera-hour: python benchmarks/camera_hour.py SCENE_FOLDER..."""

import sys
import tempfile
import time
from pathlib import Path

import widearea

print("| scene | pictures | core-minutes per camera-hour | MB per camera-hour | cores for 100 cameras | for 1,000 |")
print("|---|---|---:|---:|---:|---:|")
for scene in map(Path, sys.argv[1:]):
    videos = sorted(scene.glob("*.mp4"))
    with tempfile.TemporaryDirectory() as folder:
        widearea.run(videos[:1], Path(folder, "warm-up"), end=2, device="cpu")
        began = time.process_time()
        run = widearea.run(videos, Path(folder, "run"), device="cpu")
        core_seconds = time.process_time() - began
        megabytes = sum(file.stat().st_size for file in run.folder.rglob("*") if file.is_file()) / 1e6
    cameras = list(run.manifest["cameras"].values())
    seconds = sum(camera["seconds"] for camera in cameras)
    cores, pictures = core_seconds / seconds, "{}x{}, {:.0f} fps".format(*cameras[0]["size"], cameras[0]["fps"])
    figures = 60 * cores, megabytes * 3600 / seconds, 100 * cores, 1000 * cores
    print(f"| {scene.name} | {pictures} |", *(f"{figure:.0f} |" for figure in figures))
