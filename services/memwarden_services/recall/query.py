"""What a question asks for: words, a speaker, a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from memwarden.language.periods import Period, Tense, find_periods
from memwarden_services.recall import terms

MAX_TERMS = 32
"""The rarest so many of a long query's terms are used."""

_MOST_READ = 4 * MAX_TERMS
_MOST_DAYS = 14
_PLACES_A_MONTH = re.compile(r"\d|\b(?:last|past|this|next|coming|ago|back)\b", re.IGNORECASE)
_FRAMING = {
    *terms.indexed("know remember recall tell say mention happen new anything everything fact user")
}
_MYSELF = re.compile(r"\b(?:i|me|myself)\b", re.IGNORECASE)
_THE_USER = re.compile(r"\bthe user(?P<owns>['’]s)?\b", re.IGNORECASE)
_NAME = re.compile(r"(?P<name>\w+)(?P<owns>['’]s\b)?")


@dataclass(frozen=True)
class Query:
    words: dict[str, str]
    """Terms, each with the word that gave it."""
    speakers: dict[str, str]
    """Those that name someone who has spoken. They are not among the `words`."""
    times: list[set[str]]
    """The date terms of the times that it names: exactly, and then roughly."""
    only_who_or_when: bool
    """As in "What do you know about Noor?" or "What happened yesterday?"."""
    reworded: str
    """As the speaker would ask it, since memories keep the speaker's "I"."""


def parse(text: str, today: date, has_spoken: Callable[[str], bool]) -> Query:
    sought = dict(list(terms.sought(text).items())[:_MOST_READ])
    speakers = {term: word for term, word in sought.items() if has_spoken(term)}
    periods = [(p, text[p.span[0] : p.span[1]]) for p in find_periods(text, today, Tense.PAST)[:4]]
    words = {term: word for term, word in sought.items() if term not in speakers}
    topics = words.keys() - _FRAMING - {t for _, said in periods for t in terms.sought(said)}
    own_voice = _THE_USER.sub(_first_person, text)
    if not (topics or speakers or periods) and (myself := _MYSELF.search(own_voice)):
        speakers = {terms.OWNER: myself[0]}
    return Query(
        words=words,
        speakers=speakers,
        times=[
            {term for period, said in periods for term in _exactly(period, said)},
            {term for period, _ in periods for term in _roughly(period)},
        ],
        only_who_or_when=bool(speakers or periods) and not topics,
        reworded=_NAME.sub(lambda found: _pronoun(found, speakers), own_voice),
    )


def _exactly(period: Period, said: str) -> set[str]:
    if period.precision == "year":
        return {terms.of_day(period.start).year}
    if period.precision == "month" and not _PLACES_A_MONTH.search(said):
        return {terms.of_day(period.start).month_of_any_year}
    days = [terms.of_day(day) for day in _days(period.start, period.end)]
    return {each.day if len(days) <= _MOST_DAYS else each.month for each in days}


def _roughly(period: Period) -> set[str]:
    """What happened on a day is often told of a little before, or in the week after."""
    if period.precision not in ("day", "week") or not 1 < period.start.year < date.max.year:
        return set()
    days = _days(period.start - timedelta(days=3), period.end + timedelta(days=7))
    return {terms.of_day(day).day for day in days}


def _days(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]


def _pronoun(found: re.Match[str], speakers: dict[str, str]) -> str:
    if speakers.keys().isdisjoint(terms.sought(found["name"])):
        return found[0]
    return _first_person(found)


def _first_person(found: re.Match[str]) -> str:
    return "my" if found["owns"] else "I"
