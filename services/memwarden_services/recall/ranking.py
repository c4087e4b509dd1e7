"""Score candidates by their words, their meaning, who spoke and when, and the talk around them.

Only what a memory itself holds makes it match. Its surroundings can then move it up.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from memwarden_services.recall.when import THEN

Place = tuple[str, int]
"""A turn: its submission, and its position there."""

_K1, _B, _USUAL_LENGTH = 1.2, 0.2, 6
_WEIGHTS = {"words": 1.0, "meaning": 1.3, "entity": 0.9, "time": 1.0, "context": 1.6, "topic": 0.8}
_LABEL_SHARE = 0.3
_MENTION_SHARE = 0.5
_TURN_SHARES = {1: 0.3, -1: 0.6, 0: 0.8}
"""What a word is worth in the turn after, the turn before, and the same turn; the least first."""
_SAME_TURN = 0.3
_FADED = 0.7

_RELATED, _RIVAL = 0.2, 0.5
"""From this closeness on, and this share of the best, a memory matches by meaning alone."""
_LOOSELY_RELATED = 0.12
_TELLING = 0.6
"""This share of the query's words needs no support from meaning."""
_FITTING, _WORDS_IN_FIT = 0.44, 0.2
"""From this fit on, a memory looks enough like an answer for any to be given."""
_TAIL = 0.25
"""What scores less than this share of the best is dropped."""


@dataclass(frozen=True)
class Sought:
    """A query in the index's tokens."""

    rarity: dict[str, float]
    """Each word's inverse document frequency."""
    speakers: set[str]
    dates: set[str]
    only_who_or_when: bool


@dataclass(frozen=True, slots=True)
class Candidate:
    number: int
    place: Place | None
    """None for a claim that was stated alone, outside any conversation."""
    text: list[str]
    names: list[str]
    labels: list[str]
    time: float
    """How well it fits the days that were asked about."""
    relevance: float
    closeness: float | None


@dataclass(slots=True)
class Scored:
    candidate: Candidate
    matched: dict[str, float]
    parts: dict[str, float]
    factors: dict[str, float] = field(default_factory=dict)

    @property
    def aboutness(self) -> float:
        return self.parts["words"] + self.parts["meaning"]

    @property
    def score(self) -> float:
        return sum(self.parts.values()) * math.prod(self.factors.values())


def rarity(frequency: int, size: int) -> float:
    """BM25's inverse document frequency, in the form that stays above zero."""
    return math.log(1 + (max(size - frequency, 0) + 0.5) / (frequency + 0.5))


def rank(
    sought: Sought,
    candidates: Iterable[Candidate],
    asides: dict[Place, list[str]],
    fit: float | None,
) -> list[Scored]:
    """Best first. `asides` has, for each turn, the words that gave no claim."""
    scored = [_by_itself(sought, candidate) for candidate in candidates]
    words = max((each.parts["words"] for each in scored), default=0)
    is_fitting = (fit or 0) + _WORDS_IN_FIT * words >= _FITTING
    is_answered = is_fitting or any(_has_the_words(sought, each) for each in scored)
    if not (is_answered or sought.only_who_or_when):
        return []
    talk = _Talk(sought, scored, asides)
    closest = max((each.candidate.closeness or 0 for each in scored), default=0)
    matching = [each for each in scored if _matches(each, closest)]
    if sought.only_who_or_when and sought.dates:
        matching = [each for each in matching if each.candidate.time >= THEN]
    for each in matching:
        each.parts |= talk.around(each)
        each.factors["relevance"] = _FADED + (1 - _FADED) * each.candidate.relevance
    ranked = _best_first([e for e in matching if sought.only_who_or_when or not _is_padding(e)])
    least = _TAIL * ranked[0].score if ranked else 0
    ranked = [each for each in ranked if each.score >= least]
    _make_room_for_other_turns(ranked)
    return _best_first(ranked)


def _by_itself(sought: Sought, candidate: Candidate) -> Scored:
    damping = _K1 * (1 - _B + _B * len(candidate.text) / _USUAL_LENGTH)
    wanted = sought.rarity.keys()
    matched = dict.fromkeys(wanted & candidate.labels, _LABEL_SHARE)
    for token in wanted & [*candidate.text, *candidate.names]:
        count = candidate.text.count(token) or 1
        matched[token] = count * (_K1 + 1) / (count + damping)
    about, mentions = (not sought.speakers.isdisjoint(t) for t in (candidate.names, candidate.text))
    parts = {
        "words": _coverage(sought, matched),
        "meaning": candidate.closeness or 0,
        "entity": max(about, mentions * _MENTION_SHARE),
        "time": candidate.time,
    }
    return Scored(candidate, matched, {name: _WEIGHTS[name] * part for name, part in parts.items()})


def _coverage(sought: Sought, matched: dict[str, float]) -> float:
    """BM25, as a share of what a memory with each of the query's words would get."""
    if not matched:
        return 0
    found = sum(sought.rarity[token] * share for token, share in matched.items())
    return found / sum(sought.rarity.values())


def _matches(scored: Scored, closest: float) -> bool:
    named = scored.matched or scored.parts["entity"] or scored.parts["time"]
    return bool(named) or (scored.candidate.closeness or 0) >= max(_RELATED, _RIVAL * closest)


def _has_the_words(sought: Sought, scored: Scored) -> bool:
    """A name, a date or one stray word in common is no reason to answer, unless words are all."""
    words = _coverage(sought, dict.fromkeys(scored.matched, 1))
    return words > 0 if scored.candidate.closeness is None else words >= _TELLING


def _is_padding(scored: Scored) -> bool:
    """The right speaker or the right day, but nothing of what was asked."""
    closeness = scored.candidate.closeness or 0
    return not (scored.matched or scored.parts.get("context") or closeness >= _LOOSELY_RELATED)


class _Talk:
    """What each turn, and each conversation, has of the query."""

    def __init__(
        self, sought: Sought, scored: list[Scored], asides: dict[Place, list[str]]
    ) -> None:
        self._sought = sought
        self._words = defaultdict(set, {at: sought.rarity.keys() & ws for at, ws in asides.items()})
        self._topics: dict[str, float] = defaultdict(float)
        for each in scored:
            if place := each.candidate.place:
                self._words[place].update(sought.rarity.keys() & each.candidate.text)
                self._topics[place[0]] = max(self._topics[place[0]], each.aboutness)

    def around(self, scored: Scored) -> dict[str, float]:
        """A claim that was stated alone is its own topic, so it is at no disadvantage."""
        if scored.candidate.place is None:
            return {"topic": _WEIGHTS["topic"] * scored.aboutness}
        submission, position = scored.candidate.place
        gained = {
            token: share
            for step, share in _TURN_SHARES.items()
            for token in self._words[submission, position + step]
            if token not in scored.matched
        }
        return {
            "context": _WEIGHTS["context"] * _coverage(self._sought, gained),
            "topic": _WEIGHTS["topic"] * self._topics[submission],
        }


def _make_room_for_other_turns(ranked: list[Scored]) -> None:
    seen = Counter[Place]()
    for each in ranked:
        if place := each.candidate.place:
            each.factors["variety"] = _SAME_TURN if seen[place] else 1.0
            seen[place] += 1


def _best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda each: (-each.score, -each.candidate.number))
