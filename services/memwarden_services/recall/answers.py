"""What an answer to a question would look like, and whether a memory looks so.

An embedding model finds texts alike, and a question is not like its answer: "What do I do for a
living?" is closer to "My husband works nights" than to "I teach chemistry". So a question is also
sought by its keywords alone, and by the statements that answer like questions in `facets.txt`.
All of this works on vectors, and so in any language that the model reads.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib.resources import files

import numpy as np

from memwarden.db.vectors import Vector
from memwarden.language.languages import is_english
from memwarden.language.protocols import Embedder
from memwarden_services.recall.embeddings import Meaning, meaning_of
from memwarden_services.recall.query import Query

_EXPECTED, _OTHER_FACET = 2.0, 1.5
_UNFAMILIAR, _FAMILIAR = 0.3, 0.8
"""Between these likenesses to a listed question, its facet counts more and more."""
_TEMPERATURE = 0.07
_NAME_BONUS = 0.15
"""A shared name makes any two texts alike, so it may lift a memory only this far over keywords."""
_SMALL_TALK = 0.5
_MOST_KEYWORDS = 3
"""With more, the words that only frame a question no longer outweigh them."""

_beside = ThreadPoolExecutor(4, "embedding")


class _Examples:
    """Groups of sentences, less what all of them share, such as being about "me"."""

    def __init__(self, groups: list[list[str]], model: Embedder) -> None:
        vectors = np.stack([model.embed(text) for group in groups for text in group])
        self._centre = vectors.mean(axis=0)
        self._vectors = _unit(vectors - self._centre)
        self._starts = np.cumsum([0, *map(len, groups)])[:-1]
        self.means = _unit(np.add.reduceat(self._vectors, self._starts))

    def likeness(self, vectors: Vector) -> Vector:
        """For each row and each group, that of the group's closest sentence."""
        each = np.einsum("id,jd->ij", _unit(vectors - self._centre), self._vectors)
        return np.asarray(np.maximum.reduceat(each, self._starts, axis=1), np.float32)


class Facets:
    def __init__(self, model: Embedder) -> None:
        lines = (files(__package__) / "facets.txt").read_text("utf-8").splitlines()
        rows = [line.split("|") for line in lines if not line.startswith("#")]
        asked = [[f"{each.strip()}?" for each in row[0].split("?")[:-1]] for row in rows]
        told = [[each.strip() for each in row[1].split(";") if each.strip()] for row in rows]
        self.questions = _Examples([q for q, s in zip(asked, told, strict=True) if s], model)
        self.statements = _Examples(list(filter(None, told)), model)
        self.small_talk = np.stack(
            [model.embed(text) for q, s in zip(asked, told, strict=True) if not s for text in q]
        )


facets_of = lru_cache(maxsize=1)(Facets)


@dataclass(frozen=True)
class Expectation:
    whole: Meaning
    keywords: Vector
    facets: Facets
    shares: Vector
    """How far the question is of each facet. They add up to 0 for one that is like none."""

    @property
    def meaning(self) -> Meaning:
        """What to search by."""
        expected = np.einsum("i,id->d", self.shares, self.facets.statements.means)
        scale = 1 - self.whole.baseline
        blend = self.whole.vector + self.keywords + scale * _EXPECTED * expected
        return replace(self.whole, vector=np.asarray(blend / 2, np.float32))

    @property
    def is_small_talk(self) -> bool:
        likeness = float(np.vecdot(self.facets.small_talk, self.whole.vector).max())
        return self.whole.closeness(likeness) >= _SMALL_TALK and self.shares.sum() < _SMALL_TALK

    def fit(self, vectors: Vector) -> float:
        """How much the best row looks like an answer. One of another facet loses by that."""
        whole, keywords = (
            (np.vecdot(vectors, own) - self.whole.baseline) / (1 - self.whole.baseline)
            for own in (self.whole.vector, self.keywords)
        )
        likeness = self.facets.statements.likeness(vectors)
        facet = _EXPECTED * np.vecdot(likeness, self.shares)
        other = _OTHER_FACET * self.shares.sum() * likeness.max(axis=1)
        fits = np.minimum(whole, keywords + _NAME_BONUS) + keywords + facet - other
        return float(fits.max())


def expected_by(query: Query, model: Embedder | None) -> Expectation | None:
    return begin_expecting(query, model)()


def begin_expecting(query: Query, model: Embedder | None) -> Callable[[], Expectation | None]:
    """Starts to embed the question on another core. Call the result once other work is done."""
    if model is None:
        return lambda: None
    return partial(_expectation, query, model, _beside.submit(meaning_of, query.reworded, model))


def _expectation(
    query: Query, model: Embedder, begun: Future[Meaning | None]
) -> Expectation | None:
    keywords = model.embed(phrase) if (phrase := _keywords(query)) else None
    if (whole := begun.result()) is None:
        return None
    facets = facets_of(model)
    (likeness,) = facets.questions.likeness(whole.vector[None])
    shares = np.exp((likeness - likeness.max()) / _TEMPERATURE)
    familiarity = np.clip((likeness.max() - _UNFAMILIAR) / (_FAMILIAR - _UNFAMILIAR), 0, 1)
    return Expectation(
        whole,
        whole.vector if keywords is None else keywords,
        facets,
        np.asarray(familiarity * shares / shares.sum(), np.float32),
    )


def _keywords(query: Query) -> str | None:
    """Bare words do not show their language, and are taken for English. So only English has any."""
    phrase = " ".join(query.keywords)
    if not 0 < len(query.keywords) <= _MOST_KEYWORDS or not is_english(query.reworded):
        return None
    return phrase if is_english(phrase) else f"the {phrase}"


def _unit(vectors: Vector) -> Vector:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
