"""The layout of a video's pictures, and the boxes and captions on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from widearea.reporting.colours import person_colour
from widearea.video.frame import Size

LARGEST_GRID, LONGEST_CELL_SIDE = (1920, 1080), 1280  # pixels; two cores encode that much faster than real time
SMALLEST_WIDTH = 640  # small footage is scaled up, so that its labels can be read
GUTTER, CAPTION_HEIGHT = 4, 28
BACKGROUND, EMPTY, WHITE, BLACK = (26, 19, 16), (51, 40, 35), (255, 255, 255), (0, 0, 0)  # BGR
FONT = cv2.FONT_HERSHEY_SIMPLEX


@dataclass(frozen=True)
class Layout:
    """A grid of equal cells above a caption."""

    columns: int
    rows: int
    cell: Size

    @classmethod
    def of(cls, sizes: Sequence[Size], cells: int) -> "Layout":
        """Cells that hold a picture of any of these sizes."""
        columns = cells if cells <= 3 else math.ceil(math.sqrt(cells))
        rows = math.ceil(cells / columns)
        largest = np.max(sizes, axis=0)
        room = np.minimum(np.array(LARGEST_GRID) // (columns, rows), LONGEST_CELL_SIDE)
        scale = min(*(room / largest), max(1, SMALLEST_WIDTH / (columns * largest[0])))
        return cls(columns, rows, _scaled(largest, scale))

    @property
    def size(self) -> Size:
        width, height = self.cell
        return self.columns * (width + GUTTER) - GUTTER, self.rows * (height + GUTTER) - GUTTER + CAPTION_HEIGHT

    def fit(self, size: Size) -> Size:
        return _scaled(size, min(np.divide(self.cell, size)))

    def compose(self, tiles: Sequence[np.ndarray], clock: str, title: str) -> np.ndarray:
        canvas = filled(self.size, BACKGROUND)
        for place, tile in enumerate(tiles):
            (row, column), (height, width) = divmod(place, self.columns), tile.shape[:2]
            left = column * (self.cell[0] + GUTTER) + (self.cell[0] - width) // 2
            top = row * (self.cell[1] + GUTTER) + (self.cell[1] - height) // 2
            canvas[top : top + height, left : left + width] = tile
        cv2.putText(canvas, f"{title}   {clock}".strip(), (8, self.size[1] - 9), FONT, 0.55, WHITE, 1, cv2.LINE_AA)
        return canvas


def _scaled(size: Size, scale: float) -> Size:
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def filled(size: Size, colour: Sequence[int] = EMPTY) -> np.ndarray:
    return np.tile(np.array(colour, np.uint8), (1, size[0], 1)).repeat(size[1], axis=0)


def draw_person(picture: np.ndarray, box: np.ndarray, person: int) -> None:
    left, top, width, height = np.round(box).astype(int).tolist()
    colour, scale = person_colour(person)[::-1], max(0.45, picture.shape[0] / 1400)
    cv2.rectangle(picture, (left, top, width, height), colour, max(2, round(4 * scale)))
    draw_label(picture, str(person), (left - 1, top), colour, scale)


def draw_label(
    picture: np.ndarray, text: str, corner: Size, colour: Sequence[int] = BACKGROUND, scale: float = 0.5
) -> None:
    """Text on a plate whose lower left is at `corner`, or as near as the picture allows."""
    (width, height), _ = cv2.getTextSize(text, FONT, scale, 1)
    left, bottom = max(corner[0], 0), max(corner[1], height + 8)
    cv2.rectangle(picture, (left, bottom - height - 8, width + 8, height + 8), colour, cv2.FILLED)
    is_light = np.dot(colour, (0.114, 0.587, 0.299)) > 140
    cv2.putText(picture, text, (left + 4, bottom - 5), FONT, scale, BLACK if is_light else WHITE, 1, cv2.LINE_AA)
