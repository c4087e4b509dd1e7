"""Vectors for search: a query's, and new ones for claims that lack them."""

import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.db.vectors import Vector, packed
from memwarden.language.bridge import CROWDING, BridgedEmbedder
from memwarden.language.languages import Language, language_of
from memwarden.language.protocols import Embedder
from memwarden.model.lifecycle import ClaimState

_UNRELATED = (
    "The invoice was paid late.",
    "Where do penguins nest?",
    "I tuned the old piano.",
    "Compile it without warnings.",
    "Her uncle climbs glaciers.",
    "Soup needs more pepper.",
)
_LIKE_NOISE = 0.45
_MOST_CHARS = 600


@dataclass(frozen=True)
class Meaning:
    model: str
    vector: NDArray[np.float32]
    baseline: float
    """The cosine of unrelated texts: near 0 for some models, and 0.7 for others."""

    def closeness(self, cosine: float) -> float:
        """0 for unrelated texts and 1 for the same, whichever the model."""
        return max(cosine - self.baseline, 0) / (1 - self.baseline)


def meaning_of(text: str, model: Embedder) -> Meaning | None:
    """None if the model cannot read the text's script, and would find all such texts alike."""
    text = text[:_MOST_CHARS]
    meaning = Meaning(model.name, model.embed(text), _baseline(model))
    letters = [character for character in text if character.isalpha()]
    if not letters:
        return None
    if isinstance(model, BridgedEmbedder) and (language := language_of(text)) != Language.ENGLISH:
        meaning = replace(meaning, baseline=meaning.baseline + CROWDING)
        if language is not Language.OTHER:
            return meaning
    if 2 * sum(map(_is_latin, letters)) > len(letters):
        return meaning
    noise = "".join(chr(ord(c) ^ 1) if c.isalpha() else c for c in reversed(text))
    alike = meaning.closeness(float(meaning.vector @ model.embed(noise)))
    return meaning if alike < _LIKE_NOISE else None


def _is_latin(letter: str) -> bool:
    return letter.isascii() or "LATIN" in unicodedata.name(letter, "")


@lru_cache(maxsize=1)
def _baseline(model: Embedder) -> float:
    vectors = [model.embed(text) for text in _UNRELATED]
    return min(fmean(float(one @ other) for one, other in combinations(vectors, 2)), 0.99)


def are_incomplete(db: Snapshot, workspace: str, model: str) -> bool:
    """Whether some memory cannot be searched by meaning. One that was just edited soon can."""
    return db.index.has_other_models(workspace, model, (ClaimState.LIVE, ClaimState.PAST)) or bool(
        db.value(
            """
            SELECT 1 FROM unembedded AS u CROSS JOIN claims AS c ON c.number = u.number
            WHERE c.workspace = :workspace AND c.state = 'live'
                AND c.id NOT IN (SELECT id FROM work) LIMIT 1
            """,
            workspace=workspace,
        )
    )


def pending(db: Snapshot, model: str, limit: int) -> list[Row]:
    return db.rows(
        """
        SELECT c.number, c.text FROM (
            SELECT number FROM unembedded
            UNION ALL SELECT number FROM vectors WHERE model < :model
            UNION ALL SELECT number FROM vectors WHERE model > :model
            LIMIT :limit
        ) AS due CROSS JOIN claims AS c ON c.number = due.number
        """,
        model=model,
        limit=limit,
    )


def store(tx: Transaction, model: str, embedded: list[tuple[Row, Vector]]) -> None:
    """A claim keeps its place in line. One that was reworded or erased meanwhile is skipped."""
    for claim, vector in embedded:
        tx.execute(
            """
            INSERT INTO vectors
            SELECT number, 0, :model, :vector FROM claims WHERE number = :number AND text = :text
            ON CONFLICT DO UPDATE SET model = :model, vector = :vector
            """,
            model=model,
            vector=packed(vector.tobytes()),
            **claim,
        )
