"""Line plots, saved without a display."""

from collections.abc import Sequence
from pathlib import Path

from widearea.files import atomic


def save_line_plot(
    path: Path, curves: Sequence[tuple[str, Sequence[float]]], title: str, x_label: str, y_label: str
) -> None:
    """Draw each named curve over 1, 2, 3 and so on."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with rc_context({"text.parse_math": False}):  # a name with dollar signs stays text
        figure = Figure(figsize=(7, 4.5), dpi=130, layout="constrained")
        axes = figure.subplots()
        lines = [axes.plot(range(1, len(values) + 1), values)[0] for _, values in curves]
        axes.set(title=title, xlabel=x_label, ylabel=y_label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
        axes.legend(lines, [name for name, _ in curves])
        with atomic(path) as partial:
            figure.savefig(partial)
