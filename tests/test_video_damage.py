"""Damaged footage gives what can be read, at the right times, and the run says what it lost."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recorders import counting, grainy, packets_of, record, scheduled, shown
from tests.walkers import film, same_people, track
from widearea.errors import InputError
from widearea.pipeline.summary import print_summary
from widearea.video.recording import Damage

FILES = ["h264.mp4", "h264.mkv", "h264.avi", "h264.mts", "h265-open.mkv", "h265-open.mts", "mpeg4.avi", "mjpeg.mov"]
COUNT = 400


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    index_first = {name: {"movflags": "faststart"} if name[-3:] in ("mp4", "mov") else {} for name in FILES}
    return {name: record(folder / name, grainy(counting(COUNT)), 5, name[:-4], **index_first[name]) for name in FILES}


def read(path, content):
    path.write_bytes(content)
    schedule, damage = scheduled(path), Damage()
    seen = shown(schedule, damage=damage)
    return seen, len(damage.lost) + sum(count for _, count in schedule.footage.missing)


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_gives_what_is_left(tmp_path, originals, name):
    position, size, _ = packets_of(originals[name])[330]
    seen, lost = read(tmp_path / name, originals[name].read_bytes()[: position + size // 2 | 1])
    assert [seen[number] for number in range(1, 325)] == list(range(1, 325))
    assert lost > 0 if name.endswith("mts") else len(seen) + lost == COUNT  # a transport stream states no length


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("filling", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "noise"])
def test_decoding_goes_on_after_a_hole_and_later_pictures_keep_their_numbers(tmp_path, originals, name, filling):
    packets, content = packets_of(originals[name]), bytearray(originals[name].read_bytes())
    start, end = packets[270][0] + 40, packets[300][0] + 40
    content[start:end] = filling(end - start)
    seen, lost = read(tmp_path / name, content)
    assert all(seen[number] == number for number in [*range(1, 264), *range(345, COUNT + 1)])
    assert len(seen) + lost == COUNT
    assert lost >= 25


@pytest.mark.parametrize("suffix", ["mts", "mkv", "mpg", "h264"])
def test_decoding_goes_on_after_megabytes_of_zeros(tmp_path, suffix):
    path = record(tmp_path / f"a.{suffix}", grainy(counting(COUNT)), 5, "h264-plain")
    content, middle = path.read_bytes(), path.stat().st_size // 376 * 188
    path.write_bytes(content[:middle] + bytes(188 << 16) + content[middle:])
    assert list(shown(scheduled(path, fps=5)).values())[-100:] == list(range(301, 401))


@pytest.mark.parametrize("suffix", ["mts", "mkv", "mpg", "flv"])
def test_a_file_of_unstated_length_whose_end_is_blank_counts_as_cut_short(tmp_path, suffix):
    muxing = {"live": "1"} if suffix == "mkv" else {}
    path = record(tmp_path / f"a.{suffix}", grainy(counting(COUNT)), 5, **muxing)
    assert scheduled(path).footage.cuts == []
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    assert [file for _, file in scheduled(path).footage.cuts] == [path]


def test_a_matroska_file_with_sound_and_no_tags_shows_its_cut(tmp_path):
    path = record(tmp_path / "a.mkv", grainy(counting(COUNT)), 5, before="audio")
    content = path.read_bytes().replace(b"DURATION", b"WHATEVER")
    assert read(path, content)[1] == 0
    seen, lost = read(path, content[: len(content) // 2])
    assert len(seen) + lost == pytest.approx(COUNT, abs=3)


@given(st.sampled_from(FILES), st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=400)), max_size=20))
def test_any_damage_gives_ordered_pictures_or_a_clear_error(tmp_path_factory, originals, name, wounds):
    content = bytearray(originals[name].read_bytes()[:60_000])
    for share, noise in wounds:
        start = int(share**2 * len(content))
        content[start : start + len(noise)] = noise
    path = tmp_path_factory.getbasetemp() / f"wounded-{name}"
    try:
        seen, _ = read(path, content)
    except InputError as error:
        assert path.name in str(error)
    else:
        assert list(seen) == sorted(seen)


def test_an_mp4_cut_off_before_its_index_says_so(tmp_path):
    path = record(tmp_path / "a.mp4", grainy(counting(30)))
    with pytest.raises(InputError, match="cut off before its index"):
        read(path, path.read_bytes()[:9000])


def test_the_summary_and_the_manifest_say_which_camera_lost_how_much(tmp_path, walkers, capsys):
    gate = film(tmp_path / "gate.mkv", seconds=20, codec="mjpeg")
    gate.write_bytes(gate.read_bytes()[: packets_of(gate)[120][0]])
    run = track([gate, walkers[1]], tmp_path / "run")
    assert same_people(run)
    counts = {name: (about["frames_read"], about["frames_lost"]) for name, about in run.manifest["cameras"].items()}
    assert counts == {"gate": (120, 80), "yard": (120, 0)}
    print_summary(run, observed=True)
    warnings = [line for line in capsys.readouterr().out.splitlines() if line.startswith("WARNING")]
    assert warnings == ["WARNING  gate: 80 of 200 frames lost (8.0 s); gate.mkv is cut short"]
    assert track([gate], tmp_path / "early", end=10).camera("gate")["frames_lost"] == 0


def test_broken_packets_are_counted_even_where_nobody_needed_the_picture(tmp_path):
    gate = film(tmp_path / "gate.mp4")
    content = bytearray(gate.read_bytes())
    for position, size, _ in packets_of(gate)[84:96]:
        content[position : position + size] = b"\xff" * size
    gate.write_bytes(content)
    run = track([gate], tmp_path / "run")
    assert same_people(run, [[("gate", 1, 5)], [("gate", 3, 7)]])
    assert (run.camera("gate")["frames_read"], run.camera("gate")["frames_lost"]) == (108, 12)
