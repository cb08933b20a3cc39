"""What a person has decided about links. Ids change when a run is linked again, so each end is a box in a frame."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, ValidationError

from widearea.boxes import iou
from widearea.errors import InputError
from widearea.linking.fragments import Fragments
from widearea.linking.identities import Identities
from widearea.linking.network import NetworkTracks
from widearea.settings import Section

MAX_BYTES = 16 << 20
NEARBY = 0.6  # seconds within which an anchor finds its detection, after observing with other settings
MIN_IOU = 0.3
Pair = tuple[int, int]


class Anchor(Section):
    camera: str
    frame: Annotated[int, Field(ge=1)]
    box: tuple[float, float, float, float]

    def __str__(self) -> str:
        return f"{self.camera} frame {self.frame}"


class Correction(Section):
    same: bool
    first: Anchor
    second: Anchor

    def __str__(self) -> str:
        return f'"{self.first} is {"" if self.same else "not "}{self.second}"'


class Corrections(Section):
    corrections: list[Correction]


def read_corrections(path: Path) -> list[Correction]:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is missing or over {MAX_BYTES >> 20} MB: give the file that the report saved")
    try:
        return Corrections.model_validate_json(path.read_text("utf-8-sig", errors="replace")).corrections
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"{part + 1 if isinstance(part, int) else part}: " for part in problem["loc"])
        raise InputError(f"{path}: {place}{problem['msg']}; give the JSON file that the report saved") from None


def combined(earlier: Sequence[Correction], later: Sequence[Correction]) -> list[Correction]:
    """A later decision about the same two boxes replaces the earlier one."""
    decided = {frozenset((own.first, own.second)) for own in later}
    return [*(own for own in earlier if frozenset((own.first, own.second)) not in decided), *dict.fromkeys(later)]


def anchored_row(tracks: Fragments, anchor: Anchor, fps: float) -> int | None:
    """The detection in a track that the anchor points at."""
    seen = tracks.sightings
    rows = np.arange(*np.searchsorted(seen.frame, anchor.frame + np.array([-1, 1]) * (NEARBY * fps + 0.5)))
    rows = rows[tracks.labels[rows] >= 0]
    overlap = iou(seen.boxes[rows] + np.c_[seen.pan[rows], np.zeros((len(rows), 2))], np.array(anchor.box))
    merit = np.where(overlap >= MIN_IOU, overlap - np.abs(seen.frame[rows] - anchor.frame) / fps, -np.inf)
    return int(rows[merit.argmax()]) if np.isfinite(merit).any() else None


def cut_between(tracks: Fragments, first: int, second: int) -> Fragments:
    """If one track holds both detections, cut it at its longest gap between them."""
    first, second = sorted((first, second))
    if first == second or tracks.labels[first] != tracks.labels[second]:
        return tracks
    labels, rows = tracks.labels.copy(), np.flatnonzero(tracks.labels == tracks.labels[first])
    between = rows[(rows >= first) & (rows <= second)]
    labels[rows[rows > between[np.diff(tracks.sightings.time[between]).argmax()]]] = tracks.count
    return Fragments(tracks.sightings, labels)


def constraints(pairs: Sequence[tuple[Correction, Pair]], tracks: NetworkTracks) -> tuple[list[Pair], list[Pair]]:
    """The pairs of tracks that must be one person, and those that must not. Contradictions are refused by name."""
    together, apart = ([(own, pair) for own, pair in pairs if own.same == same] for same in (True, False))
    identities = Identities(tracks, np.ones((len(tracks.cameras),) * 2, bool))
    for count, (_, (first, second)) in enumerate(together, 1):
        labels = identities.labels[[first, second]]
        if labels[0] != labels[1] and (clash := identities.conflict(*labels)):
            camera = tracks.cameras[tracks.camera[clash[0]]]
            raise InputError(
                f"corrections put one person in two places at once in {camera}: {_chain(together[:count], clash)}"
            )
        identities.merge(first, second)
    for correction, pair in apart:
        if identities.labels[pair[0]] == identities.labels[pair[1]]:
            raise InputError(f"correction {correction} contradicts {_chain(together, pair)}")
    return [pair for _, pair in together], [pair for _, pair in apart]


def _chain(together: Sequence[tuple[Correction, Pair]], ends: Pair) -> str:
    import networkx as nx

    graph = nx.Graph([(*pair, {"correction": str(correction)}) for correction, pair in together])
    graph.add_nodes_from(ends)
    path = nx.shortest_path(graph, *ends)
    named = [graph.edges[edge]["correction"] for edge in nx.utils.pairwise(path)]
    return f"{' and '.join(named) or 'itself'}; remove or reverse one of them"
