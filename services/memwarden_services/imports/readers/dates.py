"""Dates and times as programs, spreadsheets and people write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)?"
DAY = (
    r"(?i:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
    r"(?:\d{4}[./年-] ?\d\d?[./月-] ?\d\d?日?|\d\d?[./-] ?\d\d?[./-] ?(?:\d{4}|\d\d)"
    rf"|{_ORDINAL}(?:\.? |-| of ){_MONTH}(?:,? |-)(?:\d{{4}}|\d\d)|{_MONTH} {_ORDINAL},? \d{{4}})"
    r"(?!:?\d))"
)
CLOCK = r"(?:[上下]午 ?|오[전후] )?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?(?i:[ap]\.?\s?m\b\.?))?"
MOMENT = rf"(?P<day>{DAY})(?:\.?,? (?:[^\W\d]{{1,3}}\.? |- )?(?P<clock>{CLOCK}))?"

_MOMENT = re.compile(MOMENT)
_NAMED_MONTH = re.compile("|".join(_MONTHS))
_NUMBER = re.compile(r"\d+")
_EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
_LAST_SHORT_YEAR = 68


def readings_of(value: object, zone: tzinfo | None) -> dict[bool | None, datetime]:
    """Each time that a value may mean, by whether the day comes first; None where that is moot.

    A clock time that names no zone is in `zone`, or without one in the machine's.
    """
    try:
        # Year 1 and the epoch itself are what programs write for "unknown".
        stated = _parse(value).items()
        return {order: _placed(each, zone) for order, each in stated if 1970 < each.year < 9999}
    except (ValueError, OverflowError, OSError):
        return {}


def _placed(moment: datetime, zone: tzinfo | None) -> datetime:
    if moment.tzinfo:
        return moment
    if moment.time() == time():
        return moment.replace(tzinfo=UTC)  # The ledger keeps a bare date so, in every zone.
    return moment.replace(tzinfo=zone) if zone else moment.astimezone()


def _parse(value: object) -> dict[bool | None, datetime]:
    if isinstance(value, int | float):
        in_milliseconds = value > 1e11
        return {None: datetime.fromtimestamp(value / 1000 if in_milliseconds else value, UTC)}
    text = " ".join(value[:80].split()) if isinstance(value, str) else ""
    if _EPOCH.fullmatch(text):
        return _parse(float(text))
    if written := _MOMENT.fullmatch(text):
        clock, days = _clock(written["clock"] or "0:00"), _days(written["day"].lower())
        return {order: datetime.combine(day, clock) for order, day in days.items()}
    return {None: datetime.fromisoformat(text.upper().replace(" UTC", "Z"))}


def _days(text: str) -> dict[bool | None, date]:
    first, *others = numbers = [int(each) for each in _NUMBER.findall(text)]
    year = numbers[-1] + (2000 if numbers[-1] <= _LAST_SHORT_YEAR else 1900) * (numbers[-1] < 100)
    if month := _NAMED_MONTH.search(text):
        return {None: date(year, _MONTHS.index(month[0]) + 1, first)}
    if first > 31:
        return {None: date(first, *others)}
    if first == others[0] or ("." in text and others[0] <= 12):
        return {None: date(year, others[0], first)}
    days: dict[bool | None, date] = {}
    for day_first, month_and_day in ((True, (others[0], first)), (False, (first, others[0]))):
        with suppress(ValueError):
            days[day_first] = date(year, *month_and_day)
    return days


def _clock(text: str) -> time:
    hour, minute, *second = map(int, _NUMBER.findall(text))
    if half := re.search("([pP下후])|[aA上전]", text):
        hour = hour % 12 + (12 if half[1] else 0)
    return time(hour, minute, sum(second))
