"""Vectors for the passages of every stored turn and long memory, and the terms of each turn.

One vector cannot stand for a long text: a detail is lost in it. These stay in the ledger, at a
byte for each dimension, and are read when they are needed.
"""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.db.vectors import Vector
from memwarden.language.protocols import Embedder
from memwarden.language.sentences import sentence_spans
from memwarden.model.base import Span
from memwarden_services.recall import terms
from memwarden_services.recall.embeddings import Meaning

NO_MODEL = ""
"""In place of a model's name, where only the terms could be indexed."""

_PASSAGE_CHARS = 200
_SCALE = 127
_BATCH_ROWS, _BATCH_CHARS = 200, 20_000
_MOST_ON_DEMAND = 3
_TEXT = """coalesce(
    (SELECT content FROM turns WHERE id = x.turn_id),
    (SELECT text FROM memories WHERE number = x.memory)
)"""


class Indexed(NamedTuple):
    id: int
    text: str
    words: bytes
    vectors: bytes


def spans(text: str) -> list[Span]:
    """Whole sentences, put together while they are short. A very long one is cut at spaces."""
    found: list[Span] = []
    for own, end in sentence_spans(text):
        start = found.pop()[0] if found and end - found[-1][0] <= _PASSAGE_CHARS else own
        while end - start > 2 * _PASSAGE_CHARS:
            cut = max(text.rfind(" ", start, start + _PASSAGE_CHARS), start + _PASSAGE_CHARS // 2)
            found.append((start, cut))
            start = cut
        found.append((start, end))
    return found or [(0, len(text))]


def hashed(found: Iterable[str]) -> NDArray[np.uint32]:
    return np.fromiter((zlib.crc32(term.encode(errors="replace")) for term in found), np.uint32)


def pending(db: Snapshot, model: str, workspace: str | None = None) -> list[Row]:
    """A batch that is new, has changed or is from another model. The latest come first."""
    due = ["model IS NULL", *(["model < :model", "model > :model"] if model else [])]
    here = "AND +workspace = :workspace" if workspace else ""
    batch, size = list[Row](), 0
    for condition in due:
        order = "ORDER BY id DESC" if condition == due[0] else ""
        query = f"SELECT id, {_TEXT} FROM passages AS x WHERE {condition} {here} {order}"
        for row_id, text in db.execute(query, model=model, workspace=workspace):
            batch.append({"id": row_id, "text": text})
            if len(batch) == _BATCH_ROWS or (size := size + len(text)) > _BATCH_CHARS:
                return batch
    return batch


def indexed(batch: list[Row], model: Embedder | None) -> list[Indexed]:
    return [
        Indexed(
            **row,
            words=hashed(terms.indexed(row["text"])).tobytes(),
            vectors=_vectors(row["text"], model) if model else b"",
        )
        for row in batch
    ]


def store(tx: Transaction, model: str, batch: list[Indexed]) -> None:
    """A text that was reworded or erased meanwhile is skipped."""
    for each in batch:
        tx.execute(
            f"""
            UPDATE passages AS x SET model = :model, words = :words, vectors = :vectors
            WHERE id = :id AND {_TEXT} = :text
            """,
            model=model,
            **each._asdict(),
        )


def closeness(meaning: Meaning, blobs: Sequence[bytes]) -> Vector:
    """For each text, that of its closest passage."""
    if not blobs:
        return np.zeros(0, np.float32)
    counts = np.fromiter(map(len, blobs), np.int64) // len(meaning.vector)
    best = np.maximum.reduceat(cosines(meaning, b"".join(blobs)), np.cumsum(counts) - counts)
    return np.asarray(np.maximum(best - meaning.baseline, 0) / (1 - meaning.baseline), np.float32)


def cosines(meaning: Meaning, blob: bytes) -> Vector:
    matrix = np.frombuffer(blob, np.int8).reshape(-1, len(meaning.vector))
    # Unlike a matrix product, this makes no copy of all the rows as floats.
    return np.asarray(np.einsum("ij,j->i", matrix, meaning.vector / _SCALE), np.float32)


def rows(blob: bytes, size: int) -> Vector:
    return np.asarray(np.frombuffer(blob, np.int8).reshape(-1, size) / _SCALE, np.float32)


def of_long_memories(db: Snapshot, workspace: str, model: Embedder) -> dict[int, bytes]:
    """Their passages' vectors, by number. One committed a moment ago is embedded here."""
    found = db.execute(
        f"""
        SELECT memory, iif(model = :model, vectors, NULL), iif(model = :model, NULL, {_TEXT})
        FROM passages AS x WHERE workspace = :workspace AND memory NOT NULL ORDER BY memory DESC
        """,
        workspace=workspace,
        model=model.name,
    ).fetchall()
    fresh = [(number, text) for number, _, text in found if text][:_MOST_ON_DEMAND]
    blobs = {number: blob for number, blob, _ in found if blob}
    return blobs | {number: _vectors(text, model) for number, text in fresh}


def _vectors(text: str, model: Embedder) -> bytes:
    matrix = np.stack([model.embed(text[start:end]) for start, end in spans(text)])
    return np.round(matrix * _SCALE).astype(np.int8).tobytes()
