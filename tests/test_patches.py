import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.walkers import BlockDetector
from widearea.boxes import area, intersection
from widearea.detection.patches import active_patches, cheapest_layout, detect_in_patches

SIZE = 1280, 720
BOXES = st.lists(
    st.tuples(st.integers(0, 1250), st.integers(0, 690), st.integers(12, 90), st.integers(20, 200)), max_size=8
).map(lambda rows: np.array(rows, int).reshape(-1, 4))


def blocks(picture):
    return np.array(BlockDetector()(picture), float).reshape(-1, 5)


def painted(boxes):
    picture = np.full((*SIZE[::-1], 3), 120, np.uint8)
    for left, top, width, height in boxes:
        picture[top : top + height, left : left + width] = 20, 20, 230
    return picture


def shared_area(boxes):
    return intersection(boxes[:, None], boxes).sum() - area(boxes).sum()


@given(known=BOXES, new=BOXES)
def test_patches_give_what_the_whole_picture_gives(known, new):
    picture = painted([*known, *new])
    patches = active_patches(painted(new)[::4, ::4, 0] != 120, known.astype(float), SIZE)
    assert shared_area(patches) == 0
    assert sorted(detect_in_patches(blocks, picture, patches).tolist()) == sorted(blocks(picture).tolist())


@given(BOXES)
def test_a_layout_keeps_patches_apart_and_on_their_sheets_and_saves_pixels(boxes):
    layout = cheapest_layout(boxes[:, 2:], SIZE)
    placed = np.c_[layout.corner, boxes[:, 2:]]
    assert (layout.corner + boxes[:, 2:] <= layout.size).all()
    assert not any(shared_area(placed[layout.sheet == number]) for number in range(layout.count))
    assert layout.count * np.prod(layout.size) < np.prod(SIZE)


def test_a_picture_that_changes_all_over_is_taken_whole():
    patches = active_patches(np.ones((135, 240), bool), np.empty((0, 4)), SIZE)
    assert patches.tolist() == [[0, 0, *SIZE]]
    assert cheapest_layout(patches[:, 2:], SIZE) is None


def test_someone_whom_a_patch_cuts_is_found_whole():
    found = detect_in_patches(blocks, painted([(100, 100, 40, 120)]), np.array([[80, 160, 90, 90]]))
    assert found.tolist() == [[100, 100, 40, 120, 0.9]]
