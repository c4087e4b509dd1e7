"""What a question asks for: words, a speaker, a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from memwarden.language.sentences import sentence_spans
from memwarden.language.time_words import in_english
from memwarden_services.recall import terms, when

MAX_TERMS = 32
"""The rarest so many of a long query's terms are used."""

_MOST_READ = 4 * MAX_TERMS
_LONG = 200
_TAIL_WORDS = 6
_FRAMING = {
    *terms.indexed("know remember recall tell say mention happen new anything everything fact user")
}
_FRAMING_A_TIME = {*terms.indexed("go get plan schedule come thing")}
_MYSELF = re.compile(r"\b(?:i|me|myself)\b", re.IGNORECASE)
_THE_USER = re.compile(r"\bthe user(?P<owns>['’]s)?\b", re.IGNORECASE)
_NAME = re.compile(r"(?P<name>\w+)(?P<owns>['’]s\b)?")


@dataclass(frozen=True)
class Query:
    words: dict[str, str]
    """Terms, each with the word that gave it."""
    speakers: dict[str, str]
    """Those that name someone who has spoken. They are not among the `words`."""
    keywords: list[str]
    """Its words as they were written, less the names that memory holds."""
    days: list[when.Days]
    only_who_or_when: bool
    """As in "What do you know about Noor?" or "What happened yesterday?"."""
    reworded: str
    """As the speaker would ask it, since memories keep the speaker's "I"."""


def parts_of(text: str) -> list[str]:
    """A long prompt drowns its question, which people put last or first. So each is asked alone."""
    if len(text) <= _LONG or not (spans := sentence_spans(text)):
        return [text]
    sentences = [text[start:end] for start, end in spans]
    last = next((s for s in reversed(sentences[-3:]) if s.endswith(("?", "？"))), sentences[-1])
    parts = [last[-_LONG:], sentences[0][:_LONG], text]
    # What was pasted may break off in the middle of a sentence.
    if len(words := last.split()) > _TAIL_WORDS:
        parts.insert(1, " ".join(words[-_TAIL_WORDS:])[-_LONG:])
    return list(dict.fromkeys(parts))


def parse(
    text: str,
    today: date,
    has_spoken: Callable[[str], bool],
    is_known: Callable[[str], bool] = lambda _: False,
) -> Query:
    days, rest = _days_and_rest(text, today) if len(text) <= _LONG else ([], text)
    sought = dict(list(terms.sought(rest, is_known).items())[:_MOST_READ])
    speakers = {term: word for term, word in sought.items() if has_spoken(term)}
    words = {term: word for term, word in sought.items() if term not in speakers}
    topics = words.keys() - _FRAMING - (_FRAMING_A_TIME if days else set())
    names = {w for t, w in words.items() if w.istitle() and not rest.startswith(w) and is_known(t)}
    own_voice = _THE_USER.sub(_first_person, rest)
    if not (topics or speakers or days) and (myself := _MYSELF.search(own_voice)):
        speakers = {terms.OWNER: myself[0]}
    return Query(
        words=words,
        speakers=speakers,
        keywords=list(dict.fromkeys(word for word in words.values() if word not in names)),
        days=days,
        only_who_or_when=bool(speakers or days) and not topics,
        reworded=_NAME.sub(lambda found: _pronoun(found, speakers), own_voice),
    )


def _days_and_rest(text: str, today: date) -> tuple[list[when.Days], str]:
    english = in_english(text)
    days, rest = when.asked_in(english, today)
    return days, rest if english == text else text


def _pronoun(found: re.Match[str], speakers: dict[str, str]) -> str:
    if speakers.keys().isdisjoint(terms.sought(found["name"])):
        return found[0]
    return _first_person(found)


def _first_person(found: re.Match[str]) -> str:
    return "my" if found["owns"] else "I"
