"""Which claims bear on a prompt. Nobody asked for them, so the bar is far above a search's."""

from functools import cached_property
from typing import NamedTuple

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot
from memwarden.language.protocols import Embedder
from memwarden.model.lifecycle import ClaimState
from memwarden_services.recall import terms, word_index
from memwarden_services.recall.embeddings import Meaning, meaning_of
from memwarden_services.recall.query import parts_of

_DEPTH = 20
_MOST_TERMS = 32
_WORDS_WEIGHT = 0.4
_ENOUGH, _MORE_FOR_EACH_TERM, _LONG = 0.46, 0.015, 14
"""A longer prompt shares more with a project's memories by chance, so it needs more."""
_ENOUGH_WORDS = 0.3
"""Where meaning cannot be compared."""


class Match(NamedTuple):
    score: float
    claim: ClaimRow


class Topic:
    def __init__(self, prompt: str, model: Embedder | None) -> None:
        self._prompt, self._model = prompt, model
        self._terms = terms.sought(prompt).keys()

    def matches(self, db: Snapshot, workspace: str, states: list[ClaimState]) -> list[Match]:
        if not self._terms or not db.value(
            "SELECT 1 FROM proposals WHERE workspace = :name LIMIT 1", name=workspace
        ):
            return []
        numbers, cosines = set[int](), dict[int, float]()
        for term in list(self._terms)[:_MOST_TERMS]:
            token = word_index.token(workspace, term)
            having = word_index.postings(db, "memory_words", token, _DEPTH).tolist()
            numbers.update(having if len(having) < _DEPTH else ())
        if meaning := self._meaning:
            scan = db.index.scan(workspace, meaning.model, meaning.vector)
            cosines = scan.nearest(states, _DEPTH) | scan.cosines(numbers)
        found = self._enough(db, numbers.union(cosines), cosines)
        return [each for each in found if each.claim["state"] in states]

    def among(self, db: Snapshot, workspace: str, numbers: list[int]) -> list[Match]:
        meaning = self._meaning if self._terms else None
        scan = db.index.scan(workspace, meaning.model, meaning.vector) if meaning else None
        return self._enough(db, set(numbers), scan.cosines(numbers) if scan else {})

    def _enough(self, db: Snapshot, numbers: set[int], cosines: dict[int, float]) -> list[Match]:
        found = db.select(
            ClaimRow,
            "SELECT c.* FROM json_each(:numbers) AS n CROSS JOIN claims AS c ON c.number = n.value",
            numbers=[*numbers],
        )
        scored = (Match(self._score(c["text"], cosines.get(c["number"])), c) for c in found)
        return [each for each in scored if each.score >= 1]

    @cached_property
    def _meaning(self) -> Meaning | None:
        return meaning_of(self._prompt, self._model) if self._model else None

    def _score(self, text: str, cosine: float | None) -> float:
        """From 1 on, it is enough."""
        own = terms.sought(text).keys()
        shared = len(own & self._terms) / max(min(len(own), len(self._terms)), 3)
        if cosine is None or self._meaning is None:
            return shared / _ENOUGH_WORDS
        enough = _ENOUGH + _MORE_FOR_EACH_TERM * min(len(self._terms), _LONG)
        return (self._meaning.closeness(cosine) + _WORDS_WEIGHT * shared) / enough


def topics_of(prompt: str, model: Embedder | None) -> list[Topic]:
    """The whole prompt, and the question that it ends with, which a pasted text would drown."""
    questions = [part for part in parts_of(prompt)[:1] if part.endswith(("?", "？"))]
    return [Topic(text, model) for text in dict.fromkeys([prompt, *questions])]
