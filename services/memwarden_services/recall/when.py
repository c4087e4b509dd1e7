"""The days that a question asks about: "yesterday", "in the past 3 days", "from 14 to 17 May"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from memwarden.language.periods import AMOUNT, Tense, find_periods, length_of
from memwarden.model.base import Span
from memwarden_services.recall import terms

THEN = 0.7
"""From this fit on, a memory is of the days that were asked about."""

_SAID_THEN, _ANOTHER_YEAR, _NEAR = 0.9, 0.8, 0.5
_MOST_NAMED = 4
_LATELY = timedelta(days=14)
_BEFORE_TOLD, _AFTER_TOLD = timedelta(days=3), timedelta(days=7)
"""What happened on a day is often told of a little before, or in the week after."""
_YEARS = range(1900, 2200)
_DISTANT = timedelta(days=30 * 365)

_MONTH = r"(?P<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
_TO = r"\s*(?:to|and|until|till|through|[-–])\s*(?:the )?"
_DAYS = rf"(?<![\d-])(?P<a>\d\d?)(?:st|nd|rd|th)?{_TO}(?P<b>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>,? \d{4})?"
_BOTH_IN_FULL = r"\g<a> \g<month>\g<year> to \g<b> \g<month>\g<year>"
_SHORTHANDS = [
    (re.compile(rf"\b{words}\b", re.IGNORECASE), spelt_out)
    for words, spelt_out in (
        (r"between (\S+(?: \S+){0,3}?) and", r"from \1 to"),
        (rf"{_DAYS} (?:of )?{_MONTH}{_YEAR}", _BOTH_IN_FULL),
        (rf"{_MONTH} {_DAYS}{_YEAR}", _BOTH_IN_FULL),
        (r"(?:the last|(?:the )?past) (day|week|fortnight|month|year)(?! of)", r"the past 1 \1"),
        (r"during(?= \w)", "in"),
    )
]
_ROLLING = re.compile(
    rf"\b(?:(?:the )?(?:(?P<back>past|last|previous)|next|coming) "
    rf"(?:{AMOUNT}|(?P<hours>\d\d?) hours)|recently|lately)\b",
    re.IGNORECASE,
)
_ORDINALS = ("first", "second", "third", "fourth")
_QUARTER = re.compile(
    rf"\b(?:Q(?P<number>[1-4])|(?P<which>{'|'.join(_ORDINALS)}|last|this|next) quarter)"
    r"(?:(?: of)? (?P<year>\d{4}))?\b",
    re.IGNORECASE,
)
_JOINS = re.compile(_TO, re.IGNORECASE)
_LEADS = re.compile(
    r"\b(?:(?<!day )(?<!week )(?<!weekend )(?P<open>since|after|before)"
    r"|in|on|from|over|within|for|at)(?: the)? $",
    re.IGNORECASE,
)
_HAS_NO_YEAR = re.compile(rf"(?:\d\d?\w* (?:of )?)?{_MONTH}\.?(?: \d\d?[a-z]*)?|Q\d", re.IGNORECASE)
_LOOKS_AHEAD = re.compile(
    r"\b(?:will|am|is|are|do|does|got|upcoming)\b|['’](?:s|ll)\b", re.IGNORECASE
)
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|had|happened|been|done|since)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Days:
    """Both ends are included."""

    first: date
    last: date
    any_year: bool = False
    """No year was named, so the same days of an earlier one may be meant."""

    @classmethod
    def of(cls, first: str | None, last: str | None = None) -> "Days | None":
        """From times as they are stored. An open side closes on the other."""
        known = [date.fromisoformat(each[:10]) for each in (first, last) if each]
        return cls(known[0], known[-1]) if known else None

    def meets(self, other: "Days") -> bool:
        return self.first <= other.last and other.first <= self.last

    def fit(self, said: "Days | None", happened: "Days | None") -> float:
        """From 0 to 1. When it happened counts for more than when it was told of."""
        if (own := happened or said) is None:
            return 0
        if self.meets(own):
            is_vague = own.last - own.first > 4 * (self.last - self.first + timedelta(days=1))
            return _NEAR if is_vague else 1 if happened else _SAID_THEN
        if self.any_year and _YEARS.start < own.first.year < self.first.year:
            return _ANOTHER_YEAR * self._in_year(own.first.year).fit(said, happened)
        roughly = self._roughly if self.last - self.first < _AFTER_TOLD else self
        return _NEAR * any(each and roughly.meets(each) for each in (said, happened))

    def _in_year(self, year: int) -> "Days":
        shift = timedelta(days=round(365.25 * (year - self.last.year)))
        return Days(self.first + shift, self.last + shift)

    @property
    def _roughly(self) -> "Days":
        return Days(self.first - _BEFORE_TOLD, self.last + _AFTER_TOLD)

    def terms(self) -> set[str]:
        """The fewest date terms that cover it: years, then months, then days."""
        found, day = set(), self.first
        while day <= self.last:
            own, ends = terms.of_day(day), (date(day.year, 12, 31), _end_of_month(day), day)
            starts = (day.replace(month=1, day=1), day.replace(day=1), day)
            units = zip((own.year, own.month, own.day), starts, ends, strict=True)
            term, end = next((t, e) for t, s, e in units if s == day and e <= self.last)
            found |= {term, own.month_of_any_year} if self.any_year else {term}
            day = end + timedelta(days=1)
        return found


def asked_in(text: str, today: date) -> tuple[list[Days], str]:
    """The days, and the text without the words for them, which are not to be looked for."""
    rest = text
    for shorthand, spelt_out in _SHORTHANDS:
        rest = shorthand.sub(spelt_out, rest)
    found: list[tuple[Span, Days]] = []
    for (start, end), days in sorted(_named(rest, today), key=lambda each: each[0]):
        (opens, closes), before = found[-1] if found else ((0, 0), days)
        if start < closes or not (days.first.year in _YEARS and days.last.year in _YEARS):
            continue
        if found and _JOINS.fullmatch(rest, closes, start):
            found[-1] = (opens, end), _from_to(before, days)
        elif lead := _LEADS.search(rest, max(closes, start - 20), start):
            found.append(((lead.start(), end), _opened(days, (lead["open"] or "").lower(), today)))
        else:
            found.append(((start, end), days))
    for (start, end), _ in reversed(found):
        rest = rest[:start].rstrip() + rest[end:]
    return [days for _, days in found[:_MOST_NAMED]], rest if found else text


def _named(text: str, today: date) -> Iterator[tuple[Span, Days]]:
    ahead = bool(_LOOKS_AHEAD.search(text) and not _LOOKS_BACK.search(text))
    for match in _ROLLING.finditer(text):
        hours = timedelta(hours=int(match["hours"] or 0)) or _LATELY
        length = length_of(match) if match["unit"] else hours
        forward = (match["unit"] or match["hours"]) and not match["back"]
        yield match.span(), Days(today, today + length) if forward else Days(today - length, today)
    for match in _QUARTER.finditer(text):
        with suppress(ValueError):
            yield match.span(), _quarter(match, today, ahead=ahead)
    for period in find_periods(text, today, Tense.FUTURE if ahead else Tense.PAST):
        any_year = bool(_HAS_NO_YEAR.fullmatch(text, *period.span))
        yield period.span, Days(period.start, today if period.ongoing else period.end, any_year)


def _quarter(match: re.Match[str], today: date, *, ahead: bool) -> Days:
    """Quarters are counted from the year 0."""
    which, present = (match["which"] or "").lower(), today.year * 4 + (today.month - 1) // 3
    named = _ORDINALS.index(which) if which in _ORDINALS else int(match["number"] or 4) - 1
    if match["year"]:
        quarter = int(match["year"]) * 4 + named
    elif which in (steps := {"last": -1, "this": 0, "next": 1}):
        quarter = present + steps[which]
    else:
        quarter = present + (named - present) % 4 if ahead else present - (present - named) % 4
    first = date(quarter // 4, quarter % 4 * 3 + 1, 1)
    any_year = bool(_HAS_NO_YEAR.fullmatch(match[0]))
    return Days(first, _end_of_month(first.replace(month=first.month + 2)), any_year)


def _from_to(start: Days, end: Days) -> Days:
    """In "from March to May 2024", the year holds for both."""
    first = start.first
    if start.any_year:
        year = end.first.year - ((first.month, first.day) > (end.last.month, end.last.day))
        first = date(year, first.month, min(first.day, 28) if first.month == 2 else first.day)
    return Days(min(first, end.first), max(first, end.last), start.any_year and end.any_year)


def _opened(days: Days, word: str, today: date) -> Days:
    if word == "before":
        return Days(days.first - _DISTANT, days.first - timedelta(days=1))
    first = days.last + timedelta(days=1) if word == "after" else days.first
    return replace(days, first=first, last=max(today, first), any_year=False) if word else days


def _end_of_month(day: date) -> date:
    return (day.replace(day=28) + timedelta(days=4)).replace(day=1) - timedelta(days=1)
