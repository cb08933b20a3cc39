"""Nothing opens a network connection: no library, no subprocess, and no playlist that poses as a video."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from tests.walkers import track
from widearea.errors import InputError

SENDING = "connect,sendto,sendmsg,sendmmsg"


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def attempts(folder, *arguments):
    """Run Python, and list the system calls with which it or any child addressed a network. All are made to fail."""
    if not shutil.which("strace"):
        pytest.skip("needs strace, to see what native libraries and subprocesses do")
    # As on a user's machine: nothing cached, and no variable that quietens a library but those that widearea sets.
    environment = {name: os.environ[name] for name in ("PATH", "WIDEAREA_MODELS") if name in os.environ}
    tracing = ["strace", "-f", "--seccomp-bpf", f"--trace={SENDING}", f"--inject={SENDING}:error=ENETUNREACH"]
    command = [*tracing, "-o", folder / "calls", sys.executable, *arguments]
    result = subprocess.run(command, env=environment | {"HOME": str(folder)}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return [line for line in (folder / "calls").read_text().splitlines() if "AF_INET" in line or "resolve" in line]


def test_the_watch_sees_a_native_library_in_a_subprocess(tmp_path, listener):
    child = f"import av; av.open('tcp://127.0.0.1:{listener.getsockname()[1]}')"
    assert attempts(tmp_path, "-c", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])")


def test_a_first_run_converts_and_runs_its_models_without_the_network(tmp_path, weights, walkers):
    assert attempts(tmp_path, "-m", "widearea", "run", "--cameras", *walkers, "--out", tmp_path / "run") == []
    assert list(tmp_path.glob(".cache/widearea/converted/*/model.xml"))
    assert (tmp_path / "run/tracks.parquet").exists()


PLAYLISTS = {
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:12,\n{target}\n#EXT-X-ENDLIST\n",
    "hls variants": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1000\n{target}\n",
    "concat": "ffconcat version 1.0\nfile {target}\n",
    "dash": (
        '<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period>'
        '<AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>{target}</BaseURL></Representation>'
        "</AdaptationSet></Period></MPD>"
    ),
}


@pytest.mark.parametrize("playlist", PLAYLISTS)
@pytest.mark.parametrize("name", ["camera.mp4", "camera.m3u8"])
def test_a_playlist_opens_neither_a_connection_nor_another_file(tmp_path, walkers, listener, playlist, name):
    for target in (f"http://127.0.0.1:{listener.getsockname()[1]}/gate.mp4", walkers[0].name):
        (tmp_path / name).write_text(PLAYLISTS[playlist].format(target=target))
        with pytest.raises(InputError, match=f"{name} cannot be read as a video"):
            track(tmp_path / name, tmp_path / "run")
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_an_address_is_not_a_camera(tmp_path, listener):
    with pytest.raises(InputError, match="does not exist"):
        track(f"http://127.0.0.1:{listener.getsockname()[1]}/gate.mp4", tmp_path / "run")
    with pytest.raises(BlockingIOError):
        listener.accept()
