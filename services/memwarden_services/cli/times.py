"""Times as people type and read them, in the local time zone."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal

from memwarden.errors import InvalidInput

_UNITS = ("minutes", "hours", "days", "weeks")
_DURATION = re.compile(r"(\d+(?:\.\d+)?) ?([a-z]+)")
_DAYS_AWAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
_AGES = ((86_400, "day"), (3_600, "hour"), (60, "minute"))


def ahead(text: str) -> datetime:
    """A time to come. "3d" is three days from now."""
    moment = _read(text, 1)
    if moment <= datetime.now(UTC):
        raise InvalidInput(f"{local(moment)} has already passed.")
    return moment


def end(text: str) -> datetime | Literal["never"]:
    return "never" if text.strip().lower() == "never" else ahead(text)


def behind(text: str) -> datetime:
    """A time gone by. "3d" is three days ago."""
    return _read(text, -1)


def local(moment: datetime) -> str:
    try:
        return f"{moment.astimezone():%Y-%m-%d %H:%M}"
    except (OverflowError, ValueError):
        return moment.isoformat()


def ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    if not -60 < seconds < 30 * 86_400:
        return f"on {moment.date()}"
    for length, unit in _AGES:
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def _read(text: str, direction: int) -> datetime:
    now, typed = datetime.now().astimezone(), text.strip().lower()
    try:
        if typed in _DAYS_AWAY:
            day = now.date() + timedelta(days=_DAYS_AWAY[typed])
            return datetime.combine(day, datetime.min.time()).astimezone()
        duration = _DURATION.fullmatch(typed)
        for unit in _UNITS:
            if duration and unit.startswith(duration[2].removesuffix("s") or "seconds"):
                return now + direction * timedelta(**{unit: float(duration[1])})
        moment = datetime.fromisoformat(typed.upper())
        return moment if moment.tzinfo else moment.astimezone()
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"{text!r} is not a time. Write 30m, 4h, 3d, 2w, tomorrow, 2031-05-17 or "
            "2031-05-17T09:00."
        ) from None
