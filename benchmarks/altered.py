"""Copies of the scenes with other pixels and sampling: python -m benchmarks.altered DATA OUT

Each is mirrored, a quarter larger, encoded again, and starts a little later. `benchmarks.scenes OUT` scores them.
"""

import argparse
import itertools
from pathlib import Path

import av
import cv2
import numpy as np

from widearea.video.writer import write_video

ENLARGEMENT = 1.25
SKIPPED_FRAMES = 3


def alter(video: Path, scene: Path) -> None:
    with av.open(video) as original:
        stream = original.streams.video[0]
        size = round(stream.codec_context.width * ENLARGEMENT), round(stream.codec_context.height * ENLARGEMENT)
        with write_video(scene / video.name, size, float(stream.average_rate), crf=20) as writer:
            for frame in itertools.islice(original.decode(stream), SKIPPED_FRAMES, None):
                writer.write(cv2.flip(cv2.resize(frame.to_ndarray(format="bgr24"), size), 1))
    truth = np.loadtxt(video.parent / "gt" / f"{video.stem}.txt", delimiter=",")
    truth[:, 0] -= SKIPPED_FRAMES
    left, top, width, height = (truth[:, 2:6] - [1, 1, 0, 0]).T * ENLARGEMENT  # MOTChallenge counts pixels from 1
    truth[:, 2:6] = np.c_[size[0] - left - width + 1, top + 1, width, height]
    np.savetxt(scene / "gt" / f"{video.stem}.txt", truth[truth[:, 0] > 0], fmt="%.10g", delimiter=",")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds scenes/NAME/*.mp4 and scenes/NAME/gt/*.txt")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    for video in sorted(arguments.data.glob("scenes/*/*.mp4")):
        scene = arguments.out / "scenes" / video.parent.name
        (scene / "gt").mkdir(parents=True, exist_ok=True)
        alter(video, scene)
