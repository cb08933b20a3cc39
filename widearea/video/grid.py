"""A labelled pixel grid over a picture, for reading coordinates off it."""

import cv2
import numpy as np

SPACINGS = (20, 50, 100, 200, 500, 1000)
MOST_LINES = 20


def with_grid(picture: np.ndarray) -> np.ndarray:
    """The picture keeps its size, so an image viewer's own coordinates hold too."""
    height, width = picture.shape[:2]
    spacing = next((step for step in SPACINGS if max(width, height) <= step * MOST_LINES), SPACINGS[-1])
    scale, lined = max(0.33, spacing / 160), picture.copy()
    weight = max(1, round(scale))
    for value, thickness in [(0, weight + 2), (255, weight)]:  # white on black shows on any picture
        for x in range(spacing, width, spacing):
            cv2.line(lined, (x, 0), (x, height), (value,) * 3, thickness)
        for y in range(spacing, height, spacing):
            cv2.line(lined, (0, y), (width, y), (value,) * 3, thickness)
    result = cv2.addWeighted(picture, 0.7, lined, 0.3, 0)
    labelled = spacing * (2 if spacing < 50 else 1)
    for x in range(labelled, width, labelled):
        _label(result, str(x), x, 0, scale)
    for y in range(labelled, height, labelled):
        _label(result, str(y), 0, y, scale)
    return result


def _label(picture: np.ndarray, text: str, left: int, top: int, scale: float) -> None:
    font, weight = cv2.FONT_HERSHEY_SIMPLEX, max(1, round(1.5 * scale))
    (width, height), _ = cv2.getTextSize(text, font, scale, weight)
    cv2.rectangle(picture, (left, top, width + 4, height + 6), (0, 0, 0), cv2.FILLED)
    cv2.putText(picture, text, (left + 2, top + height + 2), font, scale, (255, 255, 255), weight, cv2.LINE_AA)
