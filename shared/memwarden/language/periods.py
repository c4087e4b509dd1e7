"""A small grammar of English dates: "last May", "two weeks ago", "on the 3rd of June"."""

import calendar
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum, auto
from typing import Literal

from memwarden.language.numbers import NUMBER_WORDS
from memwarden.language.words import word_list
from memwarden.model.base import Span

Precision = Literal["day", "week", "month", "season", "year"]


class Tense(Enum):
    PAST = auto()
    FUTURE = auto()


@dataclass(frozen=True)
class Period:
    start: date
    end: date
    precision: Precision
    ongoing: bool = False
    """It began then and has not ended."""
    span: Span = (0, 0)


class _NeedsToday(Exception):
    """The words are relative, and nobody knows when they were said."""


@dataclass(frozen=True)
class _Clock:
    known_today: date | None
    tense: Tense

    @property
    def today(self) -> date:
        if self.known_today is None:
            raise _NeedsToday
        return self.known_today

    def choose(self, word: str | None, candidates: list[Period]) -> Period:
        """Among the recurrences of a month or a weekday, the one that the speaker means."""
        today = self.today
        match (word or "").lower(), self.tense:
            case "last" | "past", _:
                return [period for period in candidates if period.end < today][-1]
            case "next" | "coming", _:
                return next(period for period in candidates if period.start > today)
            case _, Tense.PAST:
                return [period for period in candidates if period.start <= today][-1]
            case _:
                return next(period for period in candidates if period.end >= today)

    def years(self) -> range:
        return range(self.today.year - 2, self.today.year + 2)


MONTHS = word_list("jan feb mar apr may jun jul aug sep oct nov dec")
WEEKDAYS = word_list("monday tuesday wednesday thursday friday saturday sunday")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = NUMBER_WORDS | {"a": 1, "an": 1, "a couple": 2, "a couple of": 2, "a few": 3, "few": 3}
_DAYS_AWAY = {
    "day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "day after tomorrow": 2,
}
_DAYS_AWAY |= {"tomorrow": 1, "tmrw": 1}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WHICH = r"(?:(?P<which>last|past|next|coming|this) )"
_UNIT_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30.5, "year": 365.25}
AMOUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?:more )?(?P<unit>{'|'.join(_UNIT_DAYS)})s?"
_PREPOSITIONS = word_list("in since until till through from to by before of early mid late")
_AFTER_PREPOSITION = "(?:{})".format("|".join(rf"(?<=\b{word}[ -])" for word in _PREPOSITIONS))


def find_periods(text: str, today: date | None, tense: Tense) -> list[Period]:
    """Every period that the text names and that can be placed, in the order of the text."""
    clock, periods = _Clock(today, tense), []
    taken: list[Span] = []
    for pattern, resolve in _GRAMMAR:
        for match in pattern.finditer(text):
            if any(start < match.end() and match.start() < end for start, end in taken):
                continue
            taken.append(match.span())
            try:
                periods.append(replace(resolve(match, clock), span=match.span()))
            except (_NeedsToday, ValueError, OverflowError):
                continue
    return sorted(periods, key=lambda period: period.span)


def _day(day: date) -> Period:
    return Period(day, day, "day")


def _months(year: int, month: int, count: int, precision: Precision) -> Period:
    """`count` months from the given one, which may lie outside 1 to 12."""
    first_year, first = divmod(year * 12 + month - 1, 12)
    last_year, last = divmod(year * 12 + month + count - 2, 12)
    end = date(last_year, last + 1, calendar.monthrange(last_year, last + 1)[1])
    return Period(date(first_year, first + 1, 1), end, precision)


def _shifted(today: date, unit: str, count: int) -> Period:
    monday = today - timedelta(days=today.weekday())
    match unit.lower():
        case "day":
            return _day(today + timedelta(days=count))
        case "week":
            start = monday + timedelta(weeks=count)
            return Period(start, start + timedelta(days=6), "week")
        case "fortnight":
            return _shifted(today, "week", 2 * count)
        case "month":
            return _months(today.year, today.month + count, 1, "month")
        case _:
            return _months(today.year + count, 1, 12, "year")


def _month_number(match: re.Match[str]) -> int:
    month = match["month"].lower()
    return int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1


def _count(match: re.Match[str]) -> int:
    count = match["count"].lower()
    return int(count) if count.isdigit() else _COUNTS[count]


def length_of(match: re.Match[str]) -> timedelta:
    """Of a match of AMOUNT. Months and years are rounded up."""
    return timedelta(days=math.ceil(_UNIT_DAYS[match["unit"].lower()] * _count(match)))


def _calendar_day(match: re.Match[str], clock: _Clock) -> Period:
    month, day = _month_number(match), int(match["day"])
    if match["year"]:
        return _day(date(int(match["year"]), month, day))
    years = list(clock.years())
    if (month, day) == (2, 29):
        years = list(filter(calendar.isleap, range(years[0] - 8, years[-1] + 8)))
    return clock.choose(None, [_day(date(year, month, day)) for year in years])


def _calendar_month(match: re.Match[str], clock: _Clock) -> Period:
    month, groups = _month_number(match), match.groupdict()
    if groups.get("year"):
        return _months(int(match["year"]), month, 1, "month")
    months = [_months(year, month, 1, "month") for year in clock.years()]
    return clock.choose(groups.get("which"), months)


def _season(match: re.Match[str], clock: _Clock) -> Period:
    """The meteorological seasons of the northern hemisphere."""
    month, groups = _SEASONS[match["season"].lower()], match.groupdict()
    if groups.get("year"):
        return _months(int(match["year"]), month, 3, "season")
    seasons = [_months(year, month, 3, "season") for year in clock.years()]
    return clock.choose(groups.get("which"), seasons)


def _weekday(match: re.Match[str], clock: _Clock) -> Period:
    name = match["weekday"].lower()
    first = _shifted(clock.today, "week", -2).start
    first += timedelta(days=5 if name == "weekend" else WEEKDAYS.index(name))
    starts = [first + timedelta(weeks=week) for week in range(5)]
    length = timedelta(days=1 if name == "weekend" else 0)
    return clock.choose(match["which"], [Period(start, start + length, "day") for start in starts])


def _near_day(match: re.Match[str], clock: _Clock) -> Period:
    return _shifted(clock.today, "day", _DAYS_AWAY.get(match[0].lower(), 0))


def _near_unit(match: re.Match[str], clock: _Clock) -> Period:
    steps = {"last": -1, "past": -1, "this": 0, "the": 0}.get(match["which"].lower(), 1)
    return _shifted(clock.today, match["unit"], steps)


def _ago(match: re.Match[str], clock: _Clock) -> Period:
    return _shifted(clock.today, match["unit"], -_count(match))


def _ahead(match: re.Match[str], clock: _Clock) -> Period:
    if clock.tense is Tense.PAST:
        raise ValueError("says how long something took")
    return _shifted(clock.today, match["unit"], _count(match))


def _so_far(match: re.Match[str], clock: _Clock) -> Period:
    perfect = r"(?:\bha(?:ve|s)|['’]ve|\bive) (?!an? |to )\w+|\bbeen\b"
    if not re.search(perfect, match.string[: match.start()]):
        raise ValueError("says how long, but not up to now")
    return replace(_ago(match, clock), ongoing=True)


def _year(match: re.Match[str], _: _Clock) -> Period:
    return _months(int(match["year"]), 1, 12, "year")


_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"
# Only where the day is above 12: 3/4 is March in one country and April in the next.
_SLASH_YEAR = rf"(?:/{_YEAR})?"
_NOT_A_HABIT = r"(?<!every )(?<!\beach )(?<!every other )"
_RULES: tuple[tuple[str, Callable[[re.Match[str], _Clock], Period]], ...] = (
    (rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar_day),
    (r"(?<=on )(?P<month>1[0-2]|0?[1-9])/(?P<day>1[3-9]|2\d|3[01])" + _SLASH_YEAR, _calendar_day),
    (r"(?<=on )(?P<day>1[3-9]|2\d|3[01])/(?P<month>1[0-2]|0?[1-9])" + _SLASH_YEAR, _calendar_day),
    (rf"{_DAY} (?:of )?{_MONTH}(?! (?:be|have|not)\b)(?:,? {_YEAR})?", _calendar_day),
    (rf"{_MONTH}\.? (?:the )?{_DAY}(?:,? {_YEAR})?", _calendar_day),
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar_month),
    (rf"{_SEASON} (?:of )?{_YEAR}", _season),
    (rf"{_WHICH}{_MONTH}(?<!this may)", _calendar_month),
    (rf"{_AFTER_PREPOSITION}{_MONTH}(?<!to march)(?!['’]s)", _calendar_month),
    (rf"{_MONTH}(?= (?:through|until|till) )", _calendar_month),
    (rf"{_WHICH}{_SEASON}", _season),
    (rf"(?:(?<=since )|(?<=until )|(?<=since the )|(?<=until the )){_SEASON}", _season),
    (rf"(?<=\bfor the ){_SEASON}(?! (?!and |but |to |with )\w)", _season),
    (rf"{_NOT_A_HABIT}{_WHICH}?(?P<weekday>{'|'.join(WEEKDAYS)}|weekend)", _weekday),
    (rf"{'|'.join(_DAYS_AWAY)}|today|tonight|this (?:morning|afternoon|evening)", _near_day),
    (rf"{_WHICH}(?P<unit>week|month|year)", _near_unit),
    (r"(?:(?<=end of )|(?<=rest of ))(?P<which>the) (?P<unit>week|month|year)", _near_unit),
    (rf"{AMOUNT} (?:ago|back)", _ago),
    (rf"in {AMOUNT}", _ahead),
    (rf"for (?:about |over |almost |nearly |the (?:last|past) )?{AMOUNT}", _so_far),
    (rf"{_AFTER_PREPOSITION}{_YEAR}(?![ .,]?\d| (?:ms|mb|px|rows|words|euros|dollars)\b)", _year),
)
_GRAMMAR = [(re.compile(rf"\b(?:{words})\b", re.IGNORECASE), rule) for words, rule in _RULES]
