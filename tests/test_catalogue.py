import dataclasses
import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import widearea
from widearea.cli import main
from widearea.errors import InputError
from widearea.files import sha256
from widearea.weights import download
from widearea.weights.catalogue import download_folder, locate
from widearea.weights.named import NAMED_MODELS

WEIGHTS = b"some weights"
CHECKSUM = hashlib.sha256(WEIGHTS).hexdigest()
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{CHECKSUM}\nsize 12\n".encode()
YOLO = "/Ultralytics/YOLO11/resolve/main/yolo11n.pt"
RELEASE = "/repos/ultralytics/assets/releases/tags/v8.4.0"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path not in self.server.files:
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.files[self.path])

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """A loopback server that stands in for every maker, and an empty cache."""
    server = HTTPServer(("127.0.0.1", 0), Hub)
    server.asked, server.files = [], {YOLO: WEIGHTS, YOLO.replace("resolve", "raw"): POINTER}
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("HF_ENDPOINT", address)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "GITHUB", address)
    monkeypatch.setattr(download, "GITHUB_API", address)
    retail = NAMED_MODELS["retail-0288"]
    files = {file: download.Pinned(f"{address}/{file}", CHECKSUM) for file in retail.files}
    monkeypatch.setitem(NAMED_MODELS, retail.name, dataclasses.replace(retail, files=files))
    monkeypatch.setenv("WIDEAREA_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("WIDEAREA_MODELS", raising=False)
    monkeypatch.chdir(tmp_path)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def own(tmp_path, monkeypatch):
    folder = tmp_path / "own"
    folder.mkdir()
    monkeypatch.setenv("WIDEAREA_MODELS", str(folder))
    return folder


def test_a_model_downloads_once_under_any_spelling(hub):
    model = locate("yolo11n")
    assert (model.name, model.path.read_bytes(), model.sha256) == ("yolo11n", WEIGHTS, CHECKSUM)
    hub.asked.clear()
    assert locate("yolo11n.pt") == locate("YOLO11n") == model
    assert hub.asked == []


def test_a_download_that_fails_its_checksum_is_not_kept(hub):
    hub.files[YOLO] = b"other weights"
    with pytest.raises(InputError, match="did not match its checksum"):
        locate("yolo11n")
    assert list(download_folder().iterdir()) == []


def test_a_release_asset_needs_its_published_digest(hub):
    hub.files["/ultralytics/assets/releases/download/v8.4.0/yolov8s.pt"] = WEIGHTS
    hub.files[RELEASE] = json.dumps({"assets": [{"name": "yolov8s.pt", "digest": None}]}).encode()
    with pytest.raises(InputError, match="no checksum"):
        locate("yolov8s")
    hub.files[RELEASE] = json.dumps({"assets": [{"name": "yolov8s.pt", "digest": f"sha256:{CHECKSUM}"}]}).encode()
    assert locate("yolov8s").sha256 == CHECKSUM


def test_a_graph_needs_both_of_its_files(hub):
    hub.files["/person-reidentification-retail-0288.xml"] = WEIGHTS
    with pytest.raises(InputError, match="404"):
        locate("retail-0288")
    hub.files["/person-reidentification-retail-0288.bin"] = WEIGHTS
    model = locate("person-reidentification-retail-0288")
    assert (model.name, model.path.with_suffix(".bin").read_bytes()) == ("retail-0288", WEIGHTS)


def test_a_damaged_download_is_fetched_again_and_never_used(hub):
    path = locate("yolo11n").path
    path.write_bytes(b"cut sh")
    assert locate("yolo11n").path.read_bytes() == WEIGHTS
    path.write_bytes(b"cut sh")
    hub.files.clear()
    with pytest.raises(InputError, match="damaged"):
        locate("yolo11n")


def test_offline_the_error_is_one_line_with_the_cure(hub, capsys):
    hub.shutdown()
    hub.server_close()
    assert main(["models", "yolo11n"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert all(part in line for part in ["no connection", YOLO, "WIDEAREA_MODELS"])


def test_the_users_folder_wins_unchecked_and_is_never_written(hub, own):
    locate("yolo11n")
    assert list(own.iterdir()) == []
    (own / "yolo11n.pt").write_bytes(b"fine-tuned")
    (own / "mine.safetensors").write_bytes(b"trained")
    (own / NAMED_MODELS["osnet_x1_0"].files["osnet_x1_0_msmt17.pth"].file).write_bytes(b"saved by a browser")
    assert locate("yolo11n").sha256 == sha256(own / "yolo11n.pt")
    assert locate("mine").path == own / "mine.safetensors"
    assert locate("osnet_x1_0").name == "osnet_x1_0"


def test_a_graphs_hash_covers_its_weights(own):
    (own / "net.xml").write_text("<net/>")
    with pytest.raises(InputError, match=r"net\.bin is missing"):
        locate("net")
    (own / "net.bin").write_bytes(b"1")
    before = locate("net").sha256
    (own / "net.bin").write_bytes(b"2")
    assert locate("net").sha256 != before


@pytest.mark.parametrize(
    ("word", "message"),
    [("weights/yolo11n.pt", "no such"), ("./yolo11n.pt", "no such"), ("yolo11nn", "'yolo11n'"), (".", "not a model")],
)
def test_a_mistyped_model_never_becomes_another(hub, word, message):
    with pytest.raises(InputError, match=message):
        locate(word)
    assert hub.asked == []


def test_a_mistyped_models_folder_is_an_error(own):
    own.rmdir()
    with pytest.raises(InputError, match="WIDEAREA_MODELS"):
        locate("yolo11n")


def test_models_lists_without_the_network_and_fetches_on_request(hub, capsys):
    assert main(["models"]) == 0
    assert "retail-0277" in capsys.readouterr().out
    assert hub.asked == []
    assert [status.name for status in widearea.models(fetch="yolo11n") if status.path] == ["yolo11n"]


def test_finding_a_present_model_imports_nothing_heavy(own):
    (own / "yolo11n.pt").write_bytes(WEIGHTS)
    code = "import sys; from widearea.weights.catalogue import locate; locate('yolo11n'); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "torch", "requests", "pooch"} & set(imported)


@pytest.mark.parametrize("name", ["retail-0277", "retail-0286", "retail-0287"])
def test_the_pins_are_those_of_the_published_files(weights, name):
    for file, source in NAMED_MODELS[name].files.items():
        assert source.checksum() == sha256(weights / file)
