import widearea
from widearea.cli import main


def test_the_demo_follows_people_across_cameras_without_any_model(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WIDEAREA_MODELS", str(tmp_path / "absent"))  # looking for any model would fail
    assert main(["demo", "--out", str(tmp_path / "demo")]) == 0
    scores, printed = widearea.evaluate(tmp_path / "demo/run", tmp_path / "demo/scene"), capsys.readouterr().out
    assert scores["handovers"] == 8
    assert min(scores["IDF1"], scores["link_recall"], scores["link_precision"]) >= 85
    assert "no-models" in printed and f"{scores['IDF1']:.1f}" in printed


def test_the_demo_keeps_out_of_a_folder_that_is_in_use(tmp_path, capsys):
    (tmp_path / "scene").mkdir()
    (tmp_path / "scene/cam1.mp4").write_bytes(b"my footage")
    assert main(["demo", "--out", str(tmp_path)]) == 2
    assert "new folder" in capsys.readouterr().err
    assert (tmp_path / "scene/cam1.mp4").read_bytes() == b"my footage"
