import pytest

import widearea
from tests.walkers import EXPECTED, film, same_people, track


def test_no_track_reaches_across_a_pause_between_files(tmp_path):
    (folder := tmp_path / "door").mkdir()
    film(folder / "080000.mp4", [("red", 3, 6)], seconds=5, fps=25)
    film(folder / "090000.mp4", [("blue", -1, 50)], seconds=5, fps=25)
    run = track([folder], tmp_path / "run", settings={"clock": {"name_pattern": "%H%M%S"}})
    assert same_people(run, [[("door", 3, 5)], [("door", 3600, 3603)]])


def test_without_sort_people_are_still_linked(walkers, tmp_path):
    run = track(walkers, tmp_path / "run", settings={"sort": {"enabled": False}})
    assert run.detections("gate")["tube"].is_unique().all()
    assert same_people(run)


def test_lone_detections_in_a_quiet_camera_are_nobody(tmp_path):
    (tmp_path / "det.txt").write_text("".join(f"{frame},-1,10,10,20,50,0.45\n" for frame in (5, 600, 1200, 1900)))
    assert widearea.run(detections=tmp_path / "det.txt", fps=10, out=tmp_path / "run").tracks.is_empty()


def test_one_preset_undoes_another(walkers, tmp_path):
    run = track(walkers, tmp_path / "run", tmax=50)
    assert widearea.link(run, preset="paper").settings.link.costs == "paper"
    assert widearea.link(run, preset="balanced").settings.link == run.settings.link


def test_a_run_of_some_of_a_sites_cameras_links_again(walkers, tmp_path):
    site = tmp_path / "site.yaml"
    routes = "routes: [{from: gate, to: yard}, {from: yard, to: shed}]"
    site.write_text(f"cameras: {{gate: gate.mp4, yard: yard.mp4, shed: shed.mp4}}\n{routes}")
    run = track(walkers, tmp_path / "run", config=site)
    assert same_people(widearea.link(run), EXPECTED)
    assert same_people(widearea.link(run, config=site), EXPECTED)


def test_a_route_longer_than_the_default_tmax_is_refused(walkers, tmp_path):
    with pytest.raises(widearea.InputError, match=r"raise link\.tmax"):
        track(walkers, tmp_path / "run", settings={"routes": [{"from": "gate", "to": "yard", "seconds": [140, 200]}]})
