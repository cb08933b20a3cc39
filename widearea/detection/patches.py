"""Showing the detector only the parts of a picture where someone is or something changed, packed side by side."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from widearea.boxes import centres
from widearea.video.frame import Size
from widearea.weights.runtime import PADDING_GREY

SHEETS = (256, 256), (352, 352)  # few, since each is compiled separately and costs every worker 25 MB
CALL_PIXELS = 12_000  # what a call of the network costs beyond its pixels
SURROUND = np.array([0.2, 0.1])  # body heights beside, and above and below, a known person
MARGIN = 10  # pixels around that, and around a change
GUTTER = 4
EDGE = 2  # a box that comes this near to a patch's edge may be of someone who goes on beyond it
WORTH_A_LOOK = 0.3  # the score of such a box at which the whole picture is looked at; weaker ones are dropped


@dataclass(frozen=True)
class Layout:
    size: Size  # of each sheet
    sheet: np.ndarray  # by patch: its sheet, from 0
    corner: np.ndarray  # by patch: its left and top there

    @property
    def count(self) -> int:
        return int(self.sheet.max(initial=-1)) + 1


def active_patches(changed: np.ndarray, people: np.ndarray, size: Size) -> np.ndarray:
    """Disjoint boxes of whole pixels, in a picture of `size`, around the people and a smaller mask's changes."""
    cell = np.divide(size, changed.shape[::-1])
    active = changed.astype(np.uint8)
    reach = people[:, 3:4] * SURROUND
    corners = np.c_[people[:, :2] - reach, people[:, :2] + people[:, 2:4] + reach] / np.tile(cell, 2)
    for left, top, right, bottom in np.maximum(np.c_[corners[:, :2], np.ceil(corners[:, 2:])], 0).astype(int).tolist():
        active[top:bottom, left:right] = 1
    grown = cv2.dilate(active, np.ones(2 * np.ceil(MARGIN / cell[::-1]).astype(int) + 1, np.uint8))
    while True:  # the boxes around two shapes may overlap, though the shapes do not
        outlines, _ = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        boxes = np.array([cv2.boundingRect(outline) for outline in outlines], int).reshape(-1, 4)
        covered = cv2.countNonZero(grown)
        for left, top, width, height in boxes.tolist():
            grown[top : top + height, left : left + width] = 1
        if cv2.countNonZero(grown) == covered:
            break
    low, high = np.round(boxes[:, :2] * cell), np.round((boxes[:, :2] + boxes[:, 2:]) * cell)
    return np.c_[low, high - low].astype(int)


def cheapest_layout(sizes: np.ndarray, whole: Size) -> Layout | None:
    """Where patches of these sizes go; None if the whole picture costs no more."""
    best, budget = None, _cost(whole)
    for sheet in SHEETS:
        if layout := _packed(sizes, sheet, most_sheets=(budget - 1) // _cost(sheet)):
            best, budget = layout, layout.count * _cost(sheet)
    return best


def _cost(size: Size) -> int:
    return size[0] * size[1] + CALL_PIXELS


def _packed(sizes: np.ndarray, size: Size, most_sheets: int) -> Layout | None:
    """The tallest patches go first, each into the tightest space that is left on the earliest sheet."""
    spaces = [(sheet, 0, 0, size[0] + GUTTER, size[1] + GUTTER) for sheet in range(most_sheets)]
    places = np.zeros((len(sizes), 3), int)
    for index in np.argsort(-sizes[:, 1], kind="stable"):
        width, height = (sizes[index] + GUTTER).tolist()
        fitting = [space for space in spaces if space[3] >= width and space[4] >= height]
        if not fitting:
            return None
        sheet, left, top, room_x, room_y = space = min(fitting, key=lambda own: (own[0], own[3] * own[4]))
        spaces.remove(space)
        spaces.append((sheet, left + width, top, room_x - width, height))
        spaces.append((sheet, left, top + height, room_x, room_y - height))
        places[index] = sheet, left, top
    return Layout(size, places[:, 0], places[:, 1:])


def detect_in_patches(
    detect: Callable[[np.ndarray], np.ndarray], picture: np.ndarray, patches: np.ndarray
) -> np.ndarray:
    """The people in the patches. The whole picture is taken if that is as cheap, or if a patch cuts someone."""
    size = picture.shape[1], picture.shape[0]
    layout = cheapest_layout(patches[:, 2:], size)
    if layout is None:
        return detect(picture)
    found = [np.empty((0, 5))]
    for number in range(layout.count):
        own, corners = patches[layout.sheet == number], layout.corner[layout.sheet == number]
        sheet = np.full((*layout.size[::-1], 3), PADDING_GREY, np.uint8)
        for (left, top, width, height), (x, y) in zip(own.tolist(), corners.tolist(), strict=True):
            sheet[y : y + height, x : x + width] = picture[top : top + height, left : left + width]
        boxes, is_cut = _back_in_picture(detect(sheet), own, corners, size)
        if (boxes[is_cut, 4] >= WORTH_A_LOOK).any():
            return detect(picture)
        found.append(boxes[~is_cut])
    return np.concatenate(found)


def _back_in_picture(
    boxes: np.ndarray, patches: np.ndarray, corners: np.ndarray, size: Size
) -> tuple[np.ndarray, np.ndarray]:
    """A sheet's detections as the picture's, and which reach an edge of their patch that is not the picture's."""
    offsets = centres(boxes)[:, None] - corners
    rows, holders = np.nonzero(((offsets >= 0) & (offsets < patches[:, 2:])).all(axis=2))
    first, last = patches[holders, :2], patches[holders, :2] + patches[holders, 2:]
    low = boxes[rows, :2] - corners[holders] + first
    low, high = np.maximum(low, first), np.minimum(low + boxes[rows, 2:4], last)
    is_cut = ((low < first + EDGE) & (first > 0)) | ((high > last - EDGE) & (last < size))
    return np.c_[low, high - low, boxes[rows, 4]], is_cut.any(axis=1)
