"""Durations, dates and zones as people type them."""

import contextlib
import math
import re
from datetime import date, datetime, time, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

NUMBER = r"\d+(?:\.\d*)?|\.\d+"
CLOCK = re.compile(rf"(?:(\d+):)?(?:(\d+):)({NUMBER})")
UNITS = re.compile(rf"(?:({NUMBER}) ?h ?)?(?:({NUMBER}) ?m(?:in)? ?)?(?:({NUMBER}) ?s(?:ec)?)?")
YEAR_FIRST = re.compile(r"^(\d{4})[-/.:](\d\d?)[-/.:](\d\d?)[ T_,]+(\d\d?)([-:.])(\d\d)(?:\5(\d\d))?")
COMPACT = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)[ T_-]?(\d\d)()(\d\d)(\d\d)?(?!\d)")  # as in recorders' file names
MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
MONTH_NAMED = re.compile(rf"^(\d\d?)?[ .-]*({'|'.join(MONTHS)})[A-Z]*[ .-]+(?(1)|(\d\d?),? )(\d{{4}})")
HALF_DAY = re.compile(r"T(\d\d)(:[\d:.]+) ?([AP])M")


def parse_seconds(value: Any) -> float:
    """Seconds from 90, "90", "1:30", "0:01:30" or "1m30s"."""
    text = str(value).strip().lower()
    unsigned = text.lstrip("+-")
    if unsigned and (match := CLOCK.fullmatch(unsigned) or UNITS.fullmatch(unsigned)):
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        return (-1 if text.startswith("-") else 1) * (3600 * hours + 60 * minutes + seconds)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or "_" in text:
        raise ValueError("write seconds as 90, 1:30 or 1m30s")
    return number


def parse_moment(value: Any) -> float | datetime:
    """Seconds on the shared clock, or a date and time with the year first or the month in letters."""
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    text = str(value).strip().upper()
    text = MONTH_NAMED.sub(lambda match: f"{match[4]}-{MONTHS.index(match[2]) + 1}-{match[1] or match[3]}", text)
    for spelling in (YEAR_FIRST, COMPACT):
        text = spelling.sub(lambda match: "{0}-{1:0>2}-{2:0>2}T{3:0>2}:{5}:{6}".format(*match.groups("00")), text)
    text = HALF_DAY.sub(lambda match: f"T{int(match[1]) % 12 + 12 * (match[3] == 'P'):02}{match[2]}", text)
    with contextlib.suppress(ValueError):
        return parse_seconds(text)
    try:
        return datetime.fromisoformat(re.sub(r" ?(UTC|GMT)$", "Z", text))
    except ValueError:
        raise ValueError("write seconds as 90 or 1:30, or a time with the year first, as 2026-03-14 08:15:00") from None


def zone_named(name: str) -> tzinfo:
    return ZoneInfo(name) if name[:1].isalpha() else datetime.strptime(name, "%z").tzinfo or ZoneInfo("UTC")


def parse_zone(value: Any) -> str:
    """A zone's name as the zone database spells it, or an offset."""
    typed = str(value).strip()
    name = next((name for name in available_timezones() if name.lower() == typed.lower().replace(" ", "_")), typed)
    try:
        zone_named(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("write a zone as Europe/Dublin, UTC or +01:00") from None
    return name


def format_seconds(seconds: float) -> str:
    """75.2 as 1:15, and 3675 as 1:01:15."""
    minutes, second = divmod(round(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return ("-" if seconds <= -0.5 else "") + (f"{hours}:{minute:02}" if hours else str(minute)) + f":{second:02}"
