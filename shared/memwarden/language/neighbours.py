"""Chooses the few neighbours that are worth a model call, and words each pair for it."""

import re
from dataclasses import dataclass
from datetime import timedelta

from memwarden.language.languages import is_english
from memwarden.language.sameness import plain_words, same_speaker, separate_occasions
from memwarden.language.voice import FIRST_PERSON, NAMES_OWNER, OWNER, in_third_person
from memwarden.language.words import FUNCTION_WORDS, NEGATION, is_past
from memwarden.model.claims import Statement
from memwarden.rules import corrections
from memwarden.rules.words import stems

ALWAYS_READ = 3
MOST_READ = 8
_CLOSE = 0.62
_DISTANT = 0.3
_REMOTE = 0.2
_DENIALS_READ = 2
_MOST_DOUBT = 0.6
_JUST_NOW = timedelta(minutes=10)
_CEASES = re.compile(r"\b(?:quit|stopped|g[ai]ven? up|rid of|nothing|none|nobody)\b", re.IGNORECASE)
_NUMBERED = re.compile(
    r"(\w+) #?(\d+) (?:is|was|has) (?!the |our |my |required|needed)[^\n]+", re.IGNORECASE
)
_NO_SUBJECT = re.compile(
    r"(?:just|been|gonna|going|finally|recently|still|currently)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Candidate:
    neighbour: Statement
    earlier: str
    later: str
    doubt: float
    """How much surer than usual the model must be. Remote pairs are many, and seldom conflict."""


def shortlist(claim: Statement, neighbours: list[Statement]) -> list[Candidate]:
    """Go by rank and shared words: real conflicts can have a cosine as low as 0.14."""
    own = _stems(claim.text)
    ranked = sorted(
        ((_closeness(claim, own, each), each) for each in neighbours if _comparable(claim, each)),
        key=lambda entry: -entry[0],
    )
    near = [
        _candidate(claim, neighbour, _doubt(rank, closeness))
        for rank, (closeness, neighbour) in enumerate(ranked[:MOST_READ])
        if rank == 0 or closeness >= (_DISTANT if rank < ALWAYS_READ else _CLOSE)
    ]
    # To deny a whole kind of thing conflicts with any one of them, in quite other words.
    denials = [
        neighbour
        for closeness, neighbour in ranked[len(near) :]
        if closeness >= _REMOTE and _denies(claim.text) != _denies(neighbour.text)
    ]
    return near + [_candidate(claim, each, _MOST_DOUBT) for each in denials[:_DENIALS_READ]]


def taken_back(claim: Statement, neighbours: list[Statement]) -> list[Statement] | None:
    """What a retraction or a bare correction means. None for any other claim."""
    topic = corrections.retracted(claim.text)
    if topic is None and not corrections.is_bare(claim.text):
        return None
    own = [
        each
        for each in neighbours
        if same_speaker(claim, each)
        and _precedes(each, claim)
        and corrections.retracted(each.text) is None
    ]
    if topic:
        shared = [len(topic & stems(each.text)) for each in own]
        most = max([(len(topic) + 1) // 2, *shared])
        return [each for each, count in zip(own, shared, strict=True) if count == most][:MOST_READ]
    own.sort(key=lambda each: (_age(each, claim), -each.number))
    if topic is None:
        return [each for each in own if corrections.corrects(claim.text, each.text)][:1] or None
    return [each for each in own[:1] if _age(each, claim) <= _JUST_NOW]


def _precedes(one: Statement, other: Statement) -> bool:
    return (_age(one, other), other.number) >= (timedelta(), one.number)


def _age(earlier: Statement, claim: Statement) -> timedelta:
    return claim.said_at - earlier.said_at if claim.said_at and earlier.said_at else timedelta()


def _denies(text: str) -> bool:
    return bool(NEGATION.search(text) or _CEASES.search(text))


def _closeness(claim: Statement, ours: set[str], neighbour: Statement) -> float:
    theirs = _stems(neighbour.text)
    shared = len(ours & theirs) / max(min(len(ours), len(theirs)), 1)
    same_entity = claim.entity_id is not None and claim.entity_id == neighbour.entity_id
    is_named = corrections.corrects(claim.text, neighbour.text)
    return neighbour.similarity + 0.15 * shared + 0.05 * same_entity + 0.2 * is_named


def _doubt(rank: int, closeness: float) -> float:
    return min(0.2 * rank + max(0.55 - closeness, 0), _MOST_DOUBT)


def _stems(text: str) -> set[str]:
    return {word[:5] for word in plain_words(text) if len(word) > 2 and word not in FUNCTION_WORDS}


def _comparable(claim: Statement, neighbour: Statement) -> bool:
    identical = plain_words(claim.text) == plain_words(neighbour.text)
    if identical or separate_occasions(claim, neighbour) or _are_numbered(claim, neighbour):
        return False
    if same_speaker(claim, neighbour):
        return True
    # What one speaker says of themselves concerns another's words only if those name them.
    return all(
        _names(other.text, one.speaker)
        for one, other in ((claim, neighbour), (neighbour, claim))
        if _is_personal(one.text) and not _names(one.text, other.speaker)
    )


def _are_numbered(one: Statement, other: Statement) -> bool:
    """As "Invoice 12 is paid" and "Invoice 13 is paid", where the number tells which is meant."""
    ours, theirs = (_NUMBERED.fullmatch(each.text) for each in (one, other))
    return bool(ours and theirs and ours[1] == theirs[1] and ours[2] != theirs[2])


def _is_personal(text: str) -> bool:
    """Said of oneself, be it with the "I" left off, as in "Just started rowing"."""
    if not is_english(text):
        return True
    first_word = text.partition(" ")[0]
    return bool(FIRST_PERSON.search(text) or _NO_SUBJECT.match(text)) or is_past(first_word)


def _names(text: str, speaker: str | None) -> bool:
    if speaker is None:
        return bool(NAMES_OWNER.search(text))
    return bool(re.search(rf"\b{re.escape(speaker)}\b", text, re.IGNORECASE))


def _candidate(claim: Statement, neighbour: Statement, doubt: float) -> Candidate:
    pair = [neighbour, claim] if _precedes(neighbour, claim) else [claim, neighbour]
    texts = [each.text for each in pair]
    if not same_speaker(*pair) or any(_names(text, claim.speaker) for text in texts):
        texts = [
            in_third_person(NAMES_OWNER.sub(OWNER, each.text), each.speaker or OWNER)
            if is_english(each.text)
            else each.text
            for each in pair
        ]
    return Candidate(neighbour, texts[0], texts[1], doubt)
