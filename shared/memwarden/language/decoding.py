"""Cuts a sentence into claims, where the tagger wants to and where English allows."""

import math
from dataclasses import dataclass

from memwarden.language.words import word_set
from memwarden.model.base import Span

_JOINTS = word_set("and but so because cos n yet though tho while although lol btw tbh haha")
_LEAD_INS = _JOINTS | word_set("that since as for given with who which where when being now fyi")
_OPENERS = word_set("i im i'm ive i've we we're my our what whats how why any can is please pls")
_NEVER_LAST = word_set("the a an my our your their of and but or very i if when unless than")

# Costs are in nats. The tagger is often unsure of a clause's last words, and a claim cut short
# is garbled, so it may stop away from a joint only in text that is typed without stops.
_COST_OF_CUTTING_A_CLAUSE = 5.0
_COST_OF_CUTTING_BEFORE_OPENER = 1.5
_COST_OF_A_CLAIM = 0.7


@dataclass(frozen=True, order=True)
class _Path:
    cost: float
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Word:
    text: str
    span: Span
    in_claim: float
    """How likely the word is to lie in a claim."""
    begins: float
    """How likely it is, if so, to be the claim's first."""

    @property
    def is_mark(self) -> bool:
        return not any(character.isalnum() for character in self.text)


def claim_spans(words: list[Word]) -> list[Span]:
    """The cheapest labelling, by the Viterbi algorithm."""
    tidy = bool(words) and words[0].text[:1].isupper() and words[-1].is_mark
    outside, inside = _Path(0.0), _Path(math.inf)
    for index, word in enumerate(words):
        before = words[index - 1] if index else None
        ending = _cost_of_ending(before, word, tidy=tidy)
        closed = min(outside, _Path(inside.cost + ending, inside.spans))
        opening = _cost_of_starting(before, word) + _surprise(word.in_claim * word.begins)
        going_on = _surprise(word.in_claim * (1 - word.begins))
        longer = (*inside.spans[:-1], *((start, word.span[1]) for start, _ in inside.spans[-1:]))
        outside = _Path(closed.cost + _surprise(1 - word.in_claim), closed.spans)
        inside = min(
            _Path(closed.cost + opening, (*closed.spans, word.span)),
            _Path(inside.cost + going_on, longer),
        )
    return list(min(outside, inside).spans)


def _surprise(share: float) -> float:
    return -math.log(max(share, 1e-4))


def _cost_of_ending(last: Word | None, following: Word, *, tidy: bool) -> float:
    if last is None or last.text.lower() in _NEVER_LAST:
        return math.inf
    if last.is_mark or following.is_mark or following.text.lower() in _JOINTS:
        return 0.0
    return math.inf if tidy else _cost_of_cutting(following)


def _cost_of_starting(before: Word | None, first: Word) -> float:
    at_joint = before is None or before.is_mark or before.text.lower() in _LEAD_INS
    return _COST_OF_A_CLAIM + (0.0 if at_joint else _cost_of_cutting(first))


def _cost_of_cutting(following: Word) -> float:
    opens = following.text.lower().replace("’", "'") in _OPENERS
    return _COST_OF_CUTTING_BEFORE_OPENER if opens else _COST_OF_CUTTING_A_CLAUSE
