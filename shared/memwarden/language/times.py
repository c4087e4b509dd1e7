"""The days that a claim speaks of, resolved against the day when it was said."""

import re
from datetime import UTC, date, datetime, time, timedelta

from memwarden.language.periods import AMOUNT, Period, Tense, find_periods, length_of
from memwarden.language.time_words import in_english
from memwarden.language.words import NEGATION, is_past
from memwarden.model.claims import TemporalContext

_FUTURE = re.compile(
    r"\b(?:will|won['’]t|going to|gonna|due|plan(?:s|ning)?"
    r"|(?:am|is|are|['’]m|['’]re) \w+ing)\b|['’]ll\b",
    re.IGNORECASE,
)
_OPENS = re.compile(r"\b(?:since|starting|as of|from)(?: (?:in|on|the))? $", re.IGNORECASE)
_CLOSES = re.compile(
    r"\b(?:(?:until|till|til|through)(?: the)?(?: end of)?|for the rest of) $", re.IGNORECASE
)
_DEADLINE = re.compile(r"\b(?:by|before)(?: the)?(?: end of)? $", re.IGNORECASE)
_JOINS = re.compile(r" ?(?:to|until|till|through|and|[-–]) ?(?:the )?", re.IGNORECASE)

# What comes round again, such as "Friday" or "June" with no year, may name a habit and not a date.
_ONE_TIME = re.compile(
    r"\d{4}|\b(?:last|past|this|next|coming|ago|to(?:day|night|morrow)|yesterday)\b", re.IGNORECASE
)
_EACH = r"(?:every|each|most|per|(?:once|twice|times|days) a)(?: other)?"
_HABIT = re.compile(
    r"\b(?:always|usually|normally|typically|generally|often|sometimes|whenever|tends? to|waits?"
    r"|(?:after|before|during|following) (?:each|every)"
    rf"|annually|yearly|{_EACH} (?:year|spring|summer|autumn|fall|winter)s?)\b",
    re.IGNORECASE,
)
_WEEKLY = re.compile(rf"\b(?:weekly|monthly|{_EACH} (?:week|month)s?)\b", re.IGNORECASE)
_AWAY = re.compile(
    r"\b(?:away|abroad|out of|off (?:work|sick)|on (?:holiday|vacation|leave))\b", re.IGNORECASE
)

_LENGTH = re.compile(
    rf"\bfor (?:about |around |at least )?(?P<from_now>another |the next |(?=\w+ more ))?{AMOUNT}\b"
    r"(?! (?:now|already|so far|olds?|a|per|each|every|after|before|at a time)\b)",
    re.IGNORECASE,
)
# "Backups are kept for six weeks" is a rule. Someone's being somewhere, or doing something, passes.
_PASSING_STATE = re.compile(
    r"\b(?:I['’]?m|I am|I (?:can['’]?t|cannot|have (?:to|an?)|need to|must))\b"
    r"|\b(?:(?:[Ww]e|[Tt]hey)(?:['’]re| are)|(?:s?he|[Mm]y \w+|[A-Z]\w+)(?:['’]s| is))"
    r" (?:on|in|at|off|out|with|without|here|home|\w+ing)\b"
    r"|(?:\bis|\bare|['’]s|['’]re) (?:away|abroad|closed|shut|sick|ill|being|staying)\b"
)
_STAY = re.compile(
    r"(?:['’](?:m|re|s)|\b(?:am|is|are)) (?:in|at|away|abroad|closed|home|off|staying)\b"
    r"[^,;]{0,40}? for the $"
)
# Beyond this, "I am married for 12 years" nearly always means "have been".
_LONGEST_PASSING_DAYS = 366
_NOT_YET = re.compile(
    r"\b(?:going|gonna|will|planning|hoping|thinking|if|when)\b|['’]ll\b", re.IGNORECASE
)


def temporal_context(text: str, said_at: datetime | None, *, past: bool = False) -> TemporalContext:
    """Without `said_at`, only dates that name their year are known.

    `past` is for text that is not in English, whose tense the grammar cannot tell.
    """
    text = in_english(text, past=past)
    periods = _periods(text, said_at)
    if not periods:
        return TemporalContext()
    first, before = periods[0], text[: periods[0].span[0]]
    for last in periods[1:2]:
        if first.start <= last.end and _JOINS.fullmatch(text[first.span[1] : last.span[0]]):
            return TemporalContext(start=first.start, end=last.end, precision=last.precision)
    if first.ongoing or _OPENS.search(before):
        return TemporalContext(start=first.start, precision=first.precision)
    if _CLOSES.search(before) or _DEADLINE.search(before):
        return TemporalContext(end=first.end, precision=first.precision)
    return TemporalContext(start=first.start, end=first.end, precision=first.precision)


def valid_until(text: str, said_at: datetime | None) -> datetime | None:
    """The end of the last day of "away until June", or of "on crutches for six weeks"."""
    if said_at is None:
        return None
    text = in_english(text)
    periods = _periods(text, said_at)
    try:
        last = _stated_end(text, periods) or _end_of_length(text, periods, said_at.date())
        if last is None or last < said_at.date():
            return None
        return datetime.combine(last + timedelta(days=1), time(), said_at.tzinfo).astimezone(UTC)
    except OverflowError:
        return None


def _stated_end(text: str, periods: list[Period]) -> date | None:
    """What is not so until June, as in "not back until June", does not end then."""
    closing = (period.end for period in periods if _CLOSES.search(text[: period.span[0]]))
    return None if NEGATION.search(text) else next(closing, None)


def _end_of_length(text: str, periods: list[Period], today: date) -> date | None:
    length = _LENGTH.search(text)
    if _HABIT.search(text):
        return None
    if length is None:
        # As in "I'm in Lisbon for the weekend".
        stays = (period.end for period in periods if _STAY.search(text[: period.span[0]]))
        return next(stays, None)
    if length["from_now"] is not None:
        return today + length_of(length)
    if length_of(length).days > _LONGEST_PASSING_DAYS:
        return None
    clause = re.split(r"[,;]| (?:and|but|so) (?=I\b|we\b)", text[: length.start()])[-1]
    if not _PASSING_STATE.search(clause) or _WEEKLY.search(text[length.end() :]):
        return None
    if periods:
        return periods[0].end + length_of(length)
    return None if _NOT_YET.search(text) else today + length_of(length)


def _periods(text: str, said_at: datetime | None) -> list[Period]:
    tense = _tense(text)
    periods = find_periods(text, said_at.date() if said_at else None, tense)
    recurs = periods and tense is not Tense.PAST and _is_habit(text, periods)
    return [] if recurs else periods


def _is_habit(text: str, periods: list[Period]) -> bool:
    """What is done "every morning until Friday" ends; "until Friday every week" does not."""
    names = [text[slice(*period.span)].lower() for period in periods]
    if any(map(_ONE_TIME.search, names)):
        return False
    if _HABIT.search(text) or (names[0].endswith(("day", "weekend")) and _WEEKLY.search(text)):
        return True
    is_stretch = len(periods) > 1 and _JOINS.fullmatch(
        text[periods[0].span[1] : periods[1].span[0]]
    )
    passing = _FUTURE.search(text) or _AWAY.search(text)
    return bool(is_stretch and names[1].isalpha() and not passing)


def _tense(text: str) -> Tense:
    words = re.findall(r"[\w'’]+", text.lower())
    if "since" in words:
        return Tense.PAST
    if _FUTURE.search(text):
        return Tense.FUTURE
    has_past_verb = any(
        is_past(word) and before not in ("is", "are", "am", "i'm", "be")
        for before, word in zip(["", *words], words, strict=False)
    )
    moves_a_date = re.search(
        r"\b(?:moved|pushed|postponed|booked \w+) (?:to|for)\b", text
    ) and not ({"in", "on", "last"} & set(words))
    return Tense.PAST if has_past_verb and not moves_a_date else Tense.FUTURE
