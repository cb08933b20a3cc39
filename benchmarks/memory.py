"""Time and peak memory when a video is ten times as long: python -m benchmarks.memory VIDEO"""

import argparse
import sys
import tempfile
from pathlib import Path

import av

from benchmarks.scenes import measured


def repeated(source: Path, target: Path, times: int) -> None:
    """Copy the packets over and over, without encoding them again."""
    with av.open(target, "w") as output, av.open(source) as recording:
        stream = recording.streams.video[0]
        copy = output.add_stream_from_template(stream)
        for turn in range(times):
            recording.seek(0)
            for packet in recording.demux(stream):
                if packet.size:
                    packet.pts, packet.dts = (stamp + turn * stream.duration for stamp in (packet.pts, packet.dts))
                    packet.stream = copy
                    output.mux(packet)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("video", type=Path)
video = parser.parse_args().video
with tempfile.TemporaryDirectory() as scratch:
    repeated(video, longer := Path(scratch, "longer.mp4"), 10)
    for name, path in (("once", video), ("ten times", longer)):
        command = [sys.executable, "-m", "widearea", "run", "--cameras", path, "--out", Path(scratch, name)]
        print("{}: {:.1f} s, {:.0f} MB".format(name, *measured(command)))
