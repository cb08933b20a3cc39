"""The Ray executor, on a real local Ray that listens on loopback only."""

import os
import signal
import socket
from ipaddress import ip_address

import numpy as np
import polars as pl
import psutil
import pytest
import requests

import widearea
from widearea.pipeline.inputs import CHUNK_SECONDS
from widearea.pipeline.ray_executor import NO_WEB_REQUESTS
from widearea.video.writer import write_video

ray = pytest.importorskip("ray")
FPS = 4


@pytest.fixture
def private_ray():
    """Ends the Ray that the test starts, and puts back the environment."""
    before = dict(os.environ)
    yield
    ray.shutdown()
    os.environ.clear()
    os.environ.update(before)


def film_walker(path, colour):
    """Someone who walks across the picture while the first chunk ends and the second begins."""
    with write_video(path, (160, 96), FPS) as video:
        for time in np.arange(0, CHUNK_SECONDS + 10, 1 / FPS):
            picture = np.zeros((96, 160, 3), np.uint8)
            if 0 <= (left := round(70 + 10 * (time - CHUNK_SECONDS))) <= 140:
                picture[30:80, left : left + 20] = colour
            video.write(picture)
    return path


def test_ray_gives_the_local_table_though_a_worker_is_killed(tmp_path, private_ray):
    driver, killed = os.getpid(), tmp_path / "killed"

    def detector(picture):
        rows, columns = np.nonzero(picture.max(axis=2) > 100)
        if len(rows) and os.getpid() != driver and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [(columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1, 0.9)] if len(rows) else []

    cameras = [film_walker(tmp_path / "a.mp4", (0, 0, 255)), film_walker(tmp_path / "b.mp4", (0, 255, 0))]
    options = {"detector": detector, "encoder": "histogram", "device": "cpu"}
    spread = widearea.run(cameras, tmp_path / "ray", executor="ray", **options)
    assert killed.exists()
    assert spread.manifest["chunks"]["observed"] == 4
    assert spread.tracks.equals(widearea.run(cameras, tmp_path / "local", **options).tracks)
    walks = spread.tracks.group_by("track").agg(start=pl.min("time"), end=pl.max("time"))
    assert len(walks) == 2
    assert walks["start"].max() < CHUNK_SECONDS < walks["end"].min()

    raylet = next(child for child in psutil.Process().children() if child.name() == "raylet")
    listening = [ip_address(own.laddr.ip) for own in raylet.net_connections() if own.status == psutil.CONN_LISTEN]
    assert {str(getattr(address, "ipv4_mapped", address)) for address in listening} == {"127.0.0.1"}
    assert raylet.environ().items() >= (NO_WEB_REQUESTS | {"RAY_USAGE_STATS_ENABLED": "0"}).items()

    with pytest.raises(widearea.InputError, match="return rows of left, top"):
        widearea.run(cameras, tmp_path / "bad", executor="ray", **options | {"detector": lambda picture: [1]})


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_rays_web_requests_fail_before_any_lookup(monkeypatch, scheme):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments: pytest.fail("a host was looked up"))
    for name, value in NO_WEB_REQUESTS.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(requests.exceptions.InvalidProxyURL):
        requests.get(f"{scheme}://example.invalid", timeout=1)


def test_an_address_that_does_not_answer_is_refused_at_once(tmp_path):
    (tmp_path / "det.txt").write_text("1,-1,5,5,20,50,1\n")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(widearea.InputError, match="does not answer"):
            widearea.run(out=tmp_path / "run", detections=tmp_path / "det.txt", fps=5, executor="ray", address=address)
