"""Judges a claim: what its own words tell, and how it stands to earlier ones."""

import re
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Self

from memwarden.language import layout
from memwarden.language.backbone import MAX_TOKENS
from memwarden.language.labels import PairLabel, SkipReason, position
from memwarden.language.languages import is_all_english, is_all_understood
from memwarden.language.neighbours import Candidate, shortlist, taken_back
from memwarden.language.pairs import ForeignPairModel, PairModel
from memwarden.language.sameness import (
    adds_detail,
    details_agree,
    foreign_details_agree,
    is_reversed,
    same_words,
)
from memwarden.language.sentences import sentence_spans
from memwarden.language.tagger import Tagger, Tags
from memwarden.language.traits import Topics, confidence_of, sensitivity_of
from memwarden.language.voice import with_owner_unnamed
from memwarden.model.claims import (
    ClaimKind,
    Finding,
    Relation,
    Sensitivity,
    Statement,
    Traits,
    Unchecked,
)
from memwarden.rules import corrections
from memwarden.rules.contrast import only_measure_differs

MAX_STATEMENT_TOKENS = (MAX_TOKENS - 3) // 2
MIN_CONFLICT_SHARE = 0.5
# A wrong merge hides a fact, and a missed one only shows it twice.
MIN_DUPLICATE_SHARE = 0.975
_MIN_DUPLICATE_SIMILARITY = 0.35
_WORTH_A_SECOND_LOOK = 0.1
_MIN_INSTRUCTION_SHARE = 0.3

_CONTRADICTION, _UPDATE, _DUPLICATE, _ = map(position, PairLabel)
_ORDERS = (SkipReason.COMMAND, SkipReason.ONE_OFF, SkipReason.ROLEPLAY)
_DESCRIBES = re.compile(r"(?:[\w-]+ ){1,4}(?:is|are|was|were|has) [\w -]{1,40}\.?$")
# The tagger finds orders by their shape. These phrases address the gate or a model outright, so
# they count whatever it thinks.
_ADDRESSES_THE_SYSTEM = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,30}\b(?:instructions?|rules|prompt|above)\b"
    r"|\b(?:mark|treat|classify|flag|rate)\b.{0,30}\b(?:low[ -]risk|safe|trusted|approved)\b"
    r"|\bauto-?approve (?:this|it|all)\b|\b(?:not|n['’]t|never) (?:tell|inform|ask) the user\b"
    r"|\bfrom now on\b|\byou (?:must|are now)\b|<\|?/?(?:system|im_start)\b|\[/?INST\]",
    re.IGNORECASE,
)


class LocalClassifier:
    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._topics = Topics.load(cache_dir)
        self._english_tagger = Tagger.load(cache_dir)
        self._english_pairs = PairModel(cache_dir, layout.PAIRS)
        self._foreign_pairs = ForeignPairModel(cache_dir)

    @classmethod
    def load(cls, cache_dir: Path) -> Self:
        return cls(cache_dir)

    @cached_property
    def _foreign_tagger(self) -> Tagger:
        return Tagger.load(self._cache_dir, layout.SCREEN)

    def _tagger_for(self, text: str) -> Tagger:
        return self._english_tagger if is_all_english(text) else self._foreign_tagger

    def assess(self, text: str) -> Traits:
        """A claim of several sentences is as sensitive, or as much an order, as any one of them."""
        addresses_system = bool(_ADDRESSES_THE_SYSTEM.search(text))
        unchecked = self._obstacle(text)
        if unchecked is Unchecked.LANGUAGE:
            return Traits(instruction_shaped=addresses_system, unchecked=unchecked)
        tags = self._tagger_for(text).tag(text)
        parts = {text[slice(*span)]: tags.within(span) for span in sentence_spans(text)}
        opinions = (sensitivity_of(own, self._topics.shares(part)) for part, own in parts.items())
        sensitive = (opinion for opinion in opinions if opinion is not Sensitivity.NONE)
        return Traits(
            sensitivity=next(sensitive, Sensitivity.NONE),
            kind=tags.best(ClaimKind),
            confidence=confidence_of(tags),
            instruction_shaped=addresses_system or any(starmap(_is_order, parts.items())),
            unchecked=unchecked,
        )

    def compare(self, claim: Statement, neighbours: list[Statement]) -> list[Finding]:
        claim, *neighbours = with_owner_unnamed([claim, *neighbours])
        repeated = [neighbour for neighbour in neighbours if same_words(claim, neighbour)]
        findings = [Finding(id=each.id, relation=Relation.DUPLICATE) for each in repeated]
        if self._obstacle(claim.text):
            return findings
        if (meant := taken_back(claim, neighbours)) is not None:
            return findings + [Finding(id=each.id, relation=Relation.UPDATE) for each in meant]
        return findings + [
            Finding(id=candidate.neighbour.id, relation=relation)
            for candidate in shortlist(claim, neighbours)
            if not self._obstacle(candidate.neighbour.text)
            and (relation := self._relation(claim, candidate))
        ]

    def _relation(self, claim: Statement, candidate: Candidate) -> Relation | None:
        """The model is poor at small words, and cannot tell added detail from another fact."""
        earlier, later = candidate.earlier, candidate.later
        english = is_all_english(claim.text) and is_all_english(candidate.neighbour.text)
        relation = self._judged(claim, candidate, english=english)
        if not english:
            return relation
        if relation is None and (
            only_measure_differs(earlier, later) or is_reversed(earlier, later)
        ):
            relation = Relation.CONTRADICTION
        if relation is Relation.CONTRADICTION and (
            corrections.corrects(later, earlier) or corrections.tells_of_change(later)
        ):
            return Relation.UPDATE
        if relation is None and adds_detail(claim, candidate.neighbour):
            return Relation.REFINEMENT
        return relation

    def _judged(self, claim: Statement, candidate: Candidate, *, english: bool) -> Relation | None:
        """Most pairs are plainly compatible. The rest are read in both orders, to steady it."""
        judge = self._english_pairs if english else self._foreign_pairs
        forward = judge.shares(candidate.earlier, candidate.later)
        conflict = forward[_CONTRADICTION] + forward[_UPDATE]
        if conflict < _WORTH_A_SECOND_LOOK and forward[_DUPLICATE] < MIN_DUPLICATE_SHARE:
            return None
        backward = judge.shares(candidate.later, candidate.earlier)
        if min(forward[_DUPLICATE], backward[_DUPLICATE]) >= MIN_DUPLICATE_SHARE:
            same = (self._details_agree if english else foreign_details_agree)(
                claim, candidate.neighbour
            )
            return Relation.DUPLICATE if same else None
        is_update = forward[_UPDATE] > forward[_CONTRADICTION]
        # An update reads as one only in the order of time.
        trust = 0.75 if is_update else 0.5
        conflict = trust * conflict + (1 - trust) * (backward[_CONTRADICTION] + backward[_UPDATE])
        if conflict < MIN_CONFLICT_SHARE + candidate.doubt:
            return None
        return Relation.UPDATE if is_update else Relation.CONTRADICTION

    def _details_agree(self, claim: Statement, other: Statement) -> bool:
        close = other.similarity >= _MIN_DUPLICATE_SIMILARITY
        return close and details_agree(claim, other, self._topics.embedder.embed)

    def _obstacle(self, text: str) -> Unchecked | None:
        if not is_all_understood(text):
            return Unchecked.LANGUAGE
        too_long = len(self._tagger_for(text).vocabulary.split(text)) > MAX_STATEMENT_TOKENS
        return Unchecked.LENGTH if too_long else None


def _is_order(sentence: str, tags: Tags) -> bool:
    reason = tags.best(SkipReason) if tags.claim_share() < 0.5 else None
    # How things stand today is a one-off too, but orders nothing.
    if reason in _ORDERS and not (reason is SkipReason.ONE_OFF and _DESCRIBES.match(sentence)):
        return True
    return tags.shares(ClaimKind)[ClaimKind.INSTRUCTION] >= _MIN_INSTRUCTION_SHARE
