"""Times as people type them, and the clock that the cameras share."""

from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

from tests.walkers import PASSAGES, film, same_people, track
from widearea.errors import InputError
from widearea.pipeline.summary import print_summary
from widearea.settings import Clock
from widearea.times import parse_moment
from widearea.video.clock import shared_clock, time_in_name

MORNING = datetime(2026, 3, 14, 8, 15)


@pytest.mark.parametrize("typed", [90, "90", "90.0", " 1:30", "0:01:30", "1m30s", "1 min 30 sec", "+90", "90S"])
def test_seconds_as_typed(typed):
    assert parse_moment(typed) == 90


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-03-14 08:15:00", "2026-03-14T08:15", "2026/3/14 8:15", "2026.03.14 08.15.00", "2026:03:14 08:15:00"),
        *(
            "2026-03-14_08-15-00",
            "20260314_081500",
            20260314081500,
            "20260314T0815",
            "2026-03-14 8:15 am",
            "14 Mar 2026 08:15",
            "March 14, 2026 8:15 AM",
            MORNING,
        ),
    ],
)
def test_dates_as_typed(typed):
    assert parse_moment(typed) == MORNING


def test_zones_fractions_and_afternoons():
    assert parse_moment("2026-03-14 08:15:00 UTC") == parse_moment("2026-03-14t08:15z") == MORNING.replace(tzinfo=UTC)
    assert parse_moment("2026-03-14 08:15 -05:00") == MORNING.replace(tzinfo=timezone(timedelta(hours=-5)))
    assert parse_moment("2026-03-14 08:15-05:00") == MORNING.replace(tzinfo=timezone(timedelta(hours=-5)))
    assert parse_moment("2026-03-14 08:15:00.25") == MORNING + timedelta(seconds=0.25)
    assert parse_moment("2026-03-14 8:15:00 PM") == MORNING + timedelta(hours=12)


@pytest.mark.parametrize("typed", ["01/02/2026 08:15", "1,5", "nan", "inf", "", "soon", "2026-13-01 08:15", "1_000"])
def test_ambiguous_times_are_refused(typed):
    with pytest.raises(ValueError, match="year first"):
        parse_moment(typed)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("ch01_20260314_081500.mp4", "ch*_%Y%m%d_%H%M%S"),
        ("ch01_20260314_081500.mp4", "ch01_%Y%m%d_%H%M%S.mp4"),
        ("CH01_20260314_081500_20260314_091500.mp4", "%Y%m%d_%H%M%S"),
        ("gate (14 Mar 26) 08.15.mkv", "(%d %b %y) %H.%M"),
        ("gate/2026-03-14/081500.mp4", "%Y-%m-%d/%H%M%S"),
    ],
)
def test_times_in_file_names(name, pattern):
    assert time_in_name(Path(name), pattern) == MORNING


def clock_of(starts, **settings):
    parts = {name: [(Path(f"{name}.mp4"), None)] for name in starts}
    return shared_clock(
        {name: start and parse_moment(start) for name, start in starts.items()}, parts, Clock(**settings)
    )


def test_starts_in_other_zones_and_across_a_change_to_summer_time():
    assert clock_of({"a": "2026-03-14 09:15:30+01:00", "b": "2026-03-14 08:15Z"}).offsets == {"a": 30, "b": 0}
    clock = clock_of({"a": "2026-03-29 00:59", "b": "2026-03-29 02:01"}, zone="europe/dublin")
    assert clock.offsets == {"a": 0, "b": 120}
    assert clock.seconds(datetime(2026, 3, 29, 2)) == 60


@pytest.mark.parametrize(
    ("starts", "settings", "message"),
    [
        ({"a": "2026-03-14 08:15", "b": None}, {}, "camera b has no start"),
        ({"a": "2026-03-14 08:15", "b": "2026-03-14 08:15Z"}, {}, "clock.zone"),
        ({"a": None}, {"name_pattern": "%Y%m%d_%H%M%S"}, "a.mp4 has no time like"),
        ({"a": None}, {"container_times": True}, "a.mp4 has no recording time"),
    ],
)
def test_a_clock_that_would_be_a_guess_is_refused(starts, settings, message):
    with pytest.raises(InputError, match=message):
        clock_of(starts, **settings)


def late_yard(folder, name="yard.mp4", **options):
    """The yard, at another rate, from three quarters of a second on."""
    return film(folder / name, PASSAGES["yard"], seconds=15, fps=15, start=0.75, **options)


@pytest.mark.parametrize("offsets", [[0, 0.75], {"yard": "0.75s"}, ["2026-03-14 08:15", "2026-03-14 08:15:00.75"]])
def test_offsets_put_cameras_of_different_rates_and_lengths_on_one_clock(tmp_path, walkers, offsets):
    run = track([walkers[0], late_yard(tmp_path)], tmp_path / "run", offsets=offsets)
    assert same_people(run)
    assert run.timeline("yard")["time"][15] == pytest.approx(1.75)
    assert run.manifest["clock"]["source"] == "the given start times"


def test_file_names_set_the_clock_and_the_gaps_between_parts(tmp_path, capsys):
    film(tmp_path / "gate_31032026_235958.mp4", PASSAGES["gate"])
    film(tmp_path / "yard_31032026_235958.mp4", PASSAGES["yard"], seconds=5.2)
    film(tmp_path / "yard_01042026_000005.mp4", PASSAGES["yard"], seconds=5, start=7)
    settings = {"clock": {"name_pattern": "_%d%m%Y_%H%M%S"}}
    run = track([tmp_path / "gate_*.mp4", tmp_path / "yard_*.mp4"], tmp_path / "run", settings=settings)
    assert same_people(run)
    assert run.timeline("yard").row(52) == (53, 7, str(tmp_path / "yard_01042026_000005.mp4"), 0)
    print_summary(run, observed=True)
    summary = capsys.readouterr().out
    assert "the times in the file names; 0:00 is 2026-03-31 23:59:58" in summary
    assert "in 3 files, with 0:02 unrecorded" in summary


def test_recording_times_in_containers_are_used_only_on_request(tmp_path):
    def stamped(time):
        return lambda stream: stream.container.metadata.update(creation_time=time)

    gate = film(tmp_path / "gate.mp4", prepare=stamped("2026-03-14T08:15:00Z"))
    yard = film(tmp_path / "yard.mkv", prepare=stamped("2026-03-14T08:15:40Z"))
    plain = track([gate, yard], tmp_path / "run")
    assert (plain.camera("yard")["offset"], plain.origin) == (0, None)
    assert plain.manifest["clock"]["source"] == "all cameras taken to start together"
    asked = track([gate, yard], tmp_path / "run", settings={"clock": {"container_times": True}})
    assert (asked.camera("yard")["offset"], asked.origin) == (40, MORNING.replace(tzinfo=UTC))
    assert asked.manifest["clock"]["source"] == "the containers' recording times"
