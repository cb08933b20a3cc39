"""Tables of boxes, as people and programs save them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from widearea import InputError
from widearea.datasets import text_tables
from widearea.datasets.mot import SequenceInfo, read_mot, read_seqinfo

HEADER = ["frame", "id", "bb_left", "bb_top", "bb_width", "bb_height", "conf", "x", "y", "z"]
ROW = st.tuples(st.integers(1, 10**6), st.integers(-1, 99), *[st.integers(1, 8000).map(lambda n: n / 4)] * 5)


def saved(folder, content):
    (folder / "boxes.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / "boxes.txt"


@given(
    rows=st.lists(ROW, max_size=6),
    separator=st.sampled_from([",", ", ", ";", "\t", " ", "   "]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n"]),
    start=st.sampled_from(["", "\ufeff", "\n", "# made by a tracker\n", "Camera 2, north door\n\n"]),
    has_header=st.booleans(),
    spelling=st.sampled_from(["{}", "{:.2f}", "{:.8e}", '"{}"']),
    block=st.sampled_from([1, 1000]),
)
def test_every_way_of_saving_reads_the_same(
    tmp_path_factory, rows, separator, line_end, start, has_header, spelling, block
):
    lines = [HEADER] if has_header or not rows else []
    lines += [[spelling.format(value) for value in (*row, -1, -1, -1)] for row in rows]
    file = saved(tmp_path_factory.getbasetemp(), start + "".join(separator.join(line) + line_end for line in lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_tables, "BLOCK_CHARACTERS", block)
        assert read_mot(file).rows() == [(frame, id, x - 1, y - 1, *rest) for frame, id, x, y, *rest in rows]


@pytest.mark.parametrize(
    "content",
    [
        "2;7;11,5;21;30;40;1",
        "2,7,11.5,21,30,40",
        "2,7,11.5,21,30,40,1,,\n,,,,,,,,",
        "ID,x,y,W,H,Frame\n7,11.5,21,30,40,2",
    ],
)
def test_decimal_commas_short_rows_padding_and_named_columns(tmp_path, content):
    assert read_mot(saved(tmp_path, content)).rows() == [(2, 7, 10.5, 20, 30, 40, 1)]


def test_an_empty_file_is_an_empty_table(tmp_path):
    assert read_mot(saved(tmp_path, "")).shape == (0, 7)


@pytest.mark.parametrize(("ending", "has_class"), [("7,0.5", True), ("-1,-1", False), ("7,3,0", False)])
def test_world_coordinates_and_padding_are_not_classes(tmp_path, ending, has_class):
    assert ("class" in read_mot(saved(tmp_path, f"1,1,1,1,9,9,1,{ending}")).columns) == has_class


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,1,1,1,9,9\n\n2,1,one,1,9,9", "line 3: left is 'one'"),
        ("l,1,1,1,9,9\n2,1,1,1,9,9", "line 1: frame is 'l'"),
        ("1,1,1,,9,9", "line 1: top is ''"),
        ("1,1,nan,1,9,9", "line 1: left is 'nan'"),
        ("1.5,1,1,1,9,9", "line 1: frame is '1.5'; write a whole number"),
        ("1,1,1,1,9,9,1\n2,1,1,1,9,9", "line 2: has 6 values where the first row has 7"),
        ("1,1,1,9", "line 1: has 4 values"),
        ("1,1,1,1,9,9\n0,1,1,1,9,9", "line 2: has frame 0, but frames count from 1"),
        ("1;1;1,5;1;9;9\n2;1;1.200;1;9;9", "line 2: has a point where other numbers have a decimal comma"),
        ("frame,id,x1,y1,x2,y2\n1,1,1,1,9,9", "the header has corner in place of width"),
        ("<html>Not found</html>", "has no rows of numbers"),
        ("1,1,1,1,9,9".encode("utf-16"), "save the table as UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, content, message):
    with pytest.raises(InputError, match=f"boxes.txt.*{message}"):
        read_mot(saved(tmp_path, content))


def test_seqinfo_is_found_from_every_part_of_a_sequence(tmp_path):
    for part in ("img1", "det"):
        (tmp_path / part).mkdir()
    (tmp_path / "det/det.txt").touch()
    assert read_seqinfo(tmp_path) is None
    text = "\ufeff[Sequence]\r\nname=a\r\nFrameRate = 7.5\r\nseqLength=9.0\r\nimWidth=64\r\nimHeight=48\r\n"
    (tmp_path / "seqinfo.ini").write_bytes(text.encode())
    for path in (tmp_path, tmp_path / "img1", tmp_path / "det/det.txt"):
        assert read_seqinfo(path) == SequenceInfo("a", 7.5, 9, 64, 48)
    (tmp_path / "seqinfo.ini").write_bytes(text.replace("7.5", "0").encode())
    with pytest.raises(InputError, match="frameRate is 0"):
        read_seqinfo(tmp_path)
