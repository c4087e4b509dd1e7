"""Where two statements on one thing differ, and a wording that keeps what the older one adds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memwarden.model.base import Span
from memwarden.rules import corrections
from memwarden.rules.words import WORD, stems

_MONTH = r"(?:Jan|Febr)uary|March|April|(?-i:May)|June|July|August|(?:Septem|Octo|Novem|Decem)ber"
_NUMBER = r"\d+(?:[.,:]\d+)*|one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty"
_PERIOD = r"(?:hour|day|week|fortnight|month|year)"
_UNIT = rf"mc?g|[km]?g|[kcm]?m|ml|[kmgt]b|miles?|lbs?|euros?|dollars?|pounds?|{_PERIOD}s?"
_TIME_OF_DAY = (
    r"(?:at|in the|every|each) (?:morning|afternoon|evening|night|noon|bedtime)s?"
    r"|at \d\d?(?::\d\d)?(?: ?[ap]m)?|(?:with|before|after) (?:breakfast|lunch|dinner)"
)
_KINDS_OF_VALUE = [
    re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
    for pattern in (
        _TIME_OF_DAY,
        r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?",
        rf"(?:once |twice |\w+ times )?(?:an?|per|every(?: other)?) {_PERIOD}|daily|{_PERIOD}ly",
        r"\d+(?:st|nd|rd|th)",
        _MONTH,
        rf"(?:{_NUMBER})(?: ?(?:{_UNIT}|seconds?|minutes?))?",
        r"(?<=\w )(?-i:[A-Z][\w+#-]+(?: [A-Z][\w+#-]+)*)",
    )
]
# These tell that something changed, and are no part of either value.
_OF_CHANGE = stems("""
    instead anymore longer rather make these days scrap scratch forget ditch moved switched
    switching changed pushed slipped gone went going doing getting use using back isn't aren't
""")
_DENIES = re.compile(
    r"(?:\b(?:never|cannot|dont|no longer|(?:am|is|are|do|will) not)|n['’]t|['’](?:m|re) not)\b",
    re.IGNORECASE,
)
_MOST_WORDS_IN_A_VALUE = 4
_MOST_CHARS = 400


@dataclass(frozen=True)
class Contrast:
    about: str
    """The older statement, with a gap where its value stood."""
    was: str
    now: str
    merged: str | None
    """The older statement with the newer value, if that drops nothing of the newer statement."""


def contrast(old: str, new: str) -> Contrast | None:
    """None unless the two plainly differ in one value."""
    if max(len(old), len(new)) > _MOST_CHARS:
        return None
    added = stems(new) - stems(old) - _OF_CHANGE - corrections.ASIDES - corrections.denied(new)
    if (spans := next(_candidates(old, new, added), None)) is None:
        return None
    (start, end), now = spans[0], new[slice(*spans[1])].removesuffix("'s")
    fitted = re.sub(r"(?<=day)s$", "", now) if old[:end].endswith("day") else now
    unit = re.fullmatch(rf"(?:{_NUMBER})(\D+)", old[start:end])
    if unit and re.fullmatch(_NUMBER, now):
        fitted += unit[1]
    signs = [_signs(text, span) for text, span in zip((old, new), spans, strict=True)]
    same_sense = signs[1] <= signs[0] and bool(_DENIES.search(old)) == bool(_DENIES.search(new))
    is_whole = same_sense and "-" not in signs[0] and added <= stems(now)
    merged = f"{old[:start]}{fitted}{old[end:]}" if is_whole else None
    return Contrast(f"{old[:start]}…{old[end:]}".rstrip("."), old[start:end], now, merged)


def _signs(text: str, span: Span) -> set[str]:
    """The marks beside a value that are part of it: a currency, a minus, a per cent."""
    return set(re.findall(r"[^\w\s,.;:!?'’()\"]", text[max(span[0] - 1, 0) : span[1] + 1]))


def only_measure_differs(old: str, new: str) -> bool:
    """As in "5 mg" and "5 g", or "40 a week" and "40 a month", with all else the same."""
    measure = re.compile(rf"(?<=\d) ?(?:{_UNIT})\b|\b(?:an?|per) {_PERIOD}\b", re.IGNORECASE)
    rests, units = (
        [tuple(each.casefold().strip(" .") for each in part(text)) for text in (old, new)]
        for part in (measure.split, measure.findall)
    )
    return rests[0] == rests[1] and stems(" ".join(units[0])) != stems(" ".join(units[1]))


def _candidates(old: str, new: str, added: set[str]) -> Iterator[tuple[Span, Span]]:
    """The value that is denied, else the one value of a kind that differs, else the odd words."""
    fresh, is_denied = _run(new, added), corrections.corrects(new, old)
    stale = _run(
        old, corrections.denied(new) if is_denied else stems(old) - stems(new) - _OF_CHANGE
    )
    alike = [(stale, fresh)] if stale and fresh and _are_alike(old, stale, new, fresh) else []
    if is_denied:
        yield from alike
    for kind in _KINDS_OF_VALUE:
        stale_values, fresh_values = (
            [found.span() for found in kind.finditer(one) if not stems(found[0]) <= stems(other)]
            for one, other in ((old, new), (new, old))
        )
        if len(stale_values) == len(fresh_values) == 1:
            yield stale_values[0], fresh_values[0]
    yield from alike


def _are_alike(old: str, stale: Span, new: str, fresh: Span) -> bool:
    """Whether one can stand for the other: they are of one kind, or follow the same word."""
    was, now = old[slice(*stale)], new[slice(*fresh)]
    if any(kind.fullmatch(was) and kind.fullmatch(now) for kind in _KINDS_OF_VALUE):
        return True
    leads = [text[: span[0]].casefold().split()[-1:] for text, span in ((old, stale), (new, fresh))]
    is_opposed = re.match(r"(?: actually)?,? (?:not|instead of) ", new[fresh[1] :])
    are_names = all(each[0].isupper() for each in (was, now))
    is_as_long = len(was.split()) == len(now.split())
    return are_names or (is_as_long and (bool(is_opposed) or leads[0] == leads[1] != []))


def _run(text: str, wanted: set[str]) -> Span | None:
    """Where the words with these stems stand, if they stand together."""
    words = list(WORD.finditer(text))
    places = [at for at, word in enumerate(words) if stems(word[0]) & wanted]
    if not places or places[-1] - places[0] >= _MOST_WORDS_IN_A_VALUE:
        return None
    between = " ".join(word[0] for word in words[places[0] : places[-1]])
    return (words[places[0]].start(), words[places[-1]].end()) if stems(between) <= wanted else None
