"""Placing the cameras on one shared clock."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from widearea.errors import InputError
from widearea.settings import Clock
from widearea.times import zone_named

FIELDS = {"Y": r"\d{4}", "j": r"\d{3}", "b": "[a-z]{3}", "p": "[ap]m", "f": r"\d{1,6}", "z": r"(?:Z|[+-]\d\d:?\d\d)"}


@dataclass(frozen=True)
class SharedClock:
    offsets: dict[str, float]  # each camera's first picture, in seconds
    part_starts: dict[str, list[float] | None]  # each file's start in seconds from its camera's earliest, where known
    origin: datetime | None  # the date and time of second 0
    source: str  # what set the clock, in words
    zone: str | None

    def seconds(self, moment: float | datetime) -> float:
        if not isinstance(moment, datetime):
            return moment
        if self.origin is None:
            raise InputError(f"{moment} is a date, but no camera starts at one: give seconds, or the cameras' starts")
        if moment.tzinfo is None and self.zone is None:
            moment = moment.replace(tzinfo=self.origin.tzinfo)
        moment, origin = _comparable([moment, self.origin], self.zone)
        return _between(origin, moment)


def time_in_name(path: Path, pattern: str) -> datetime | None:
    """The time that a strftime pattern, in which * is any text, finds in a file's name and, with a /, its folders."""
    pieces = re.findall(r"%.|.", pattern)
    codes = [piece for piece in pieces if piece.startswith("%")]
    expression = "".join(
        "(" + FIELDS.get(piece[1:], r"\d\d") + ")" if piece in codes else ".*?" if piece == "*" else re.escape(piece)
        for piece in pieces
    )
    name = "/".join(path.parts[-1 - pattern.count("/") :])
    with contextlib.suppress(ValueError, re.error):
        if codes and (match := re.search(rf"(?<!\d){expression}", name, re.IGNORECASE)):
            return datetime.strptime(" ".join(match.groups()), " ".join(codes))
    return None


def shared_clock(
    starts: Mapping[str, float | datetime | None],
    parts: Mapping[str, Sequence[tuple[Path, datetime | None]]],
    clock: Clock,
) -> SharedClock:
    """`parts` has each camera's files, with the recording times in their headers. A camera's own start wins."""
    part_times = {name: _part_times(parts[name], clock, start is None) for name, start in starts.items()}
    firsts = {name: min(part_times[name], default=None) if start is None else start for name, start in starts.items()}
    dated = {name: first for name, first in firsts.items() if isinstance(first, datetime)}
    if dated and (undated := [name for name, first in firsts.items() if first is None]):
        raise InputError(f"camera {undated[0]} has no start, while {next(iter(dated))} starts at a date: give it one")
    dated = dict(zip(dated, _comparable(list(dated.values()), clock.zone), strict=True))
    origin = min(dated.values(), default=None)
    offsets = {name: first if isinstance(first, float) else 0.0 for name, first in firsts.items()}
    offsets |= {name: _between(origin, first) for name, first in dated.items() if origin}
    sources = {
        "the given start times": any(start is not None for start in starts.values()),
        "the times in the file names" if clock.name_pattern else "the containers' recording times": any(
            part_times.values()
        ),
    }
    source = " and ".join(words for words, used in sources.items() if used) or "all cameras taken to start together"
    relative = {name: _from_earliest(times) if len(times) > 1 else None for name, times in part_times.items()}
    return SharedClock(offsets, relative, origin, source, clock.zone)


def _from_earliest(times: list[datetime]) -> list[float]:
    earliest = min(times)
    return [_between(earliest, time) for time in times]


def _part_times(parts: Sequence[tuple[Path, datetime | None]], clock: Clock, needed: bool) -> list[datetime]:
    """Each file's start. A camera with a start of its own needs none, unless some of its several files have one."""
    if clock.name_pattern:
        times = [time_in_name(path, clock.name_pattern) for path, _ in parts]
        lack = f"no time like {clock.name_pattern!r} in its name: correct clock.name_pattern (--name-pattern)"
    elif clock.container_times:
        times, lack = [recorded for _, recorded in parts], "no recording time in its header: give its camera a `start`"
    else:
        return []
    if not needed and (len(parts) < 2 or not any(times)):
        return []
    if None in times:
        raise InputError(f"{parts[times.index(None)][0]} has {lack}")
    return _comparable(list(filter(None, times)), clock.zone)


def _comparable(times: list[datetime], zone: str | None) -> list[datetime]:
    if zone:
        local = zone_named(zone)
        return [time.astimezone(local) if time.tzinfo else time.replace(tzinfo=local) for time in times]
    if len({time.tzinfo is None for time in times}) > 1:
        naive = next(time for time in times if time.tzinfo is None)
        raise InputError(f"{naive} has no zone while other times have one: set clock.zone (--zone)")
    return times


def _between(earlier: datetime, later: datetime) -> float:
    if earlier.tzinfo:  # within one zone, Python would subtract wall-clock times across a change to summer time
        earlier, later = earlier.astimezone(UTC), later.astimezone(UTC)
    return (later - earlier).total_seconds()
