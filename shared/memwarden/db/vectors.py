"""The claims' vectors in memory: a copy of the `vectors` table that follows every commit."""

import sqlite3
import threading
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from memwarden.model.lifecycle import CURRENT, ClaimState

Vector = NDArray[np.float32]
Numbers = NDArray[np.int64]
T = TypeVar("T", bound=np.generic)

_BITS = {state: 1 << place for place, state in enumerate(ClaimState)}
_SHORTLIST = 1_500
"""So many of the closest by sign bits are then measured exactly."""
_SELECT = """
    SELECT v.number, c.workspace, v.model, v.sequence, c.state, v.vector
    FROM vectors AS v JOIN claims AS c ON c.number = v.number
"""
_WATCHED = {
    "vectors": ("INSERT", "UPDATE", "DELETE"),
    "memories": ("INSERT", "UPDATE OF state, stale", "DELETE"),
    "proposals": ("UPDATE OF status, processed, preview",),
}

Stored = tuple[int, str, str, int, str, bytes]


class _Table:
    """The vectors of one workspace from one model, each also reduced to one bit a dimension.

    A place is never used twice, and growing makes new arrays, so a scan needs no lock.
    """

    def __init__(self, dimensions: int) -> None:
        self.size = 0
        self.places: dict[int, int] = {}
        self.numbers = np.zeros(16, np.int64)
        self.sequences = np.zeros(16, np.int64)
        self.states = np.zeros(16, np.uint8)
        self.matrix = np.zeros((16, dimensions), np.float32)
        self.centre = np.zeros(dimensions, np.float32)
        self.signs = _signs(self.matrix, self.centre)
        self._signed = 0

    def put(self, number: int, sequence: int, state: ClaimState, vector: Vector) -> None:
        if number not in self.places:
            if self.size == len(self.numbers):
                self._grow()
            self.places[number] = self.size
            self.size += 1
        place = self.places[number]
        self.numbers[place], self.sequences[place] = number, sequence
        self.states[place], self.matrix[place] = _BITS[state], vector
        if place < self._signed:
            self._sign(place, place + 1)

    def sign_what_is_new(self) -> None:
        self._sign(self._signed, self.size)
        self._signed = self.size

    def drop(self, number: int) -> None:
        place = self.places.pop(number)
        self.states[place] = self.matrix[place] = self.signs[:, place] = 0

    def holds(self, states: Collection[ClaimState]) -> bool:
        return bool((self.states & _mask(states)).any())

    def _sign(self, start: int, end: int) -> None:
        self.signs[:, start:end] = _signs(self.matrix[start:end], self.centre)

    def _grow(self) -> None:
        # Some models put every vector on one side of the origin, where signs would tell nothing.
        self.centre = self.matrix[:: 1 + self.size // 1_000].mean(axis=0)
        capacity = self.size * 3 // 2
        self.numbers, self.sequences = (_grown(a, capacity) for a in (self.numbers, self.sequences))
        self.states = _grown(self.states, capacity)
        self.matrix = _grown(self.matrix, capacity)
        self.signs, self._signed = np.zeros((len(self.signs), capacity), np.uint64), 0


class Scan:
    """One vector against the claims of a workspace, as they stood when the scan began."""

    def __init__(self, table: _Table, vector: Vector) -> None:
        self._vector, self._places, size = vector, table.places, table.size
        self._states = table.states[:size].copy()
        self._numbers, self._sequences = table.numbers[:size], table.sequences[:size]
        self._matrix, self._signs = table.matrix[:size], table.signs[:, :size]
        self._centre = table.centre

    def nearest(
        self,
        states: Collection[ClaimState],
        count: int,
        *,
        before: int | None = None,
        among: Numbers | None = None,
    ) -> dict[int, float]:
        """Claim numbers with their cosines, best first. Exact up to a few thousand claims."""
        wanted = (self._states & _mask(states)) != 0
        if before is not None:
            wanted &= self._sequences < before
        if among is not None:
            wanted &= np.isin(self._numbers, among)
        places, shortlist = np.flatnonzero(wanted), max(_SHORTLIST, 4 * count)
        if len(places) > 2 * shortlist:
            places = np.sort(
                places[np.argpartition(self._distances[places], shortlist)[:shortlist]]
            )
        scores = self._cosines(places)
        best = np.argsort(-scores, kind="stable")[:count]
        return dict(zip(self._numbers[places[best]].tolist(), scores[best].tolist(), strict=True))

    def cosines(self, numbers: Iterable[int]) -> dict[int, float]:
        """Of those among the claims that have a vector."""
        size = len(self._numbers)
        known = {n: place for n in numbers if (place := self._places.get(n, size)) < size}
        scores = self._cosines(np.fromiter(known.values(), np.int64))
        return dict(zip(known, scores.tolist(), strict=True))

    def _cosines(self, places: Numbers) -> Vector:
        # Row by row, since a matrix product would wake a pool of threads for so little work.
        return np.asarray(np.vecdot(self._matrix[places], self._vector), np.float32)

    @cached_property
    def _distances(self) -> NDArray[np.int32]:
        """How many signs differ from the vector's."""
        total = np.zeros(len(self._numbers), np.int32)
        for theirs, own in zip(self._signs, _signs(self._vector[None], self._centre), strict=True):
            total += np.bitwise_count(theirs ^ own)
        return total


class VectorIndex:
    def __init__(self) -> None:
        self._tables: dict[str, dict[str, _Table]] = {}
        self._homes: dict[int, _Table] = {}
        self._lock = threading.Lock()

    def scan(self, workspace: str, model: str, vector: Vector) -> Scan:
        with self._lock:
            table = self._tables.get(workspace, {}).get(model) or _Table(len(vector))
            return Scan(table, vector)

    def has_other_models(
        self, workspace: str, model: str, states: Collection[ClaimState] = CURRENT
    ) -> bool:
        with self._lock:
            return any(
                table.holds(states)
                for name, table in self._tables.get(workspace, {}).items()
                if name != model
            )

    def attach(self, writer: sqlite3.Connection) -> None:
        """Load every vector, and have SQLite note each change so that no operation can forget."""
        writer.execute("CREATE TEMP TABLE touched (number INTEGER NOT NULL)")
        for watched, changes in _WATCHED.items():
            for change in changes:
                row = "old" if change == "DELETE" else "new"
                writer.execute(
                    f"CREATE TEMP TRIGGER {watched}_{change[:6]} AFTER {change} ON main.{watched} "
                    f"BEGIN INSERT INTO touched VALUES ({row}.number); END"
                )
        self.apply([], writer.execute(_SELECT))

    @staticmethod
    def changes(writer: sqlite3.Connection) -> tuple[list[int], list[Stored]]:
        """What the open transaction touched. Pass it to `apply` once that has committed."""
        stored = writer.execute(f"{_SELECT} WHERE v.number IN (SELECT number FROM touched)")
        rows = stored.fetchall()
        touched = writer.execute("DELETE FROM touched RETURNING number").fetchall()
        return list({number for (number,) in touched} - {row[0] for row in rows}), rows

    def apply(self, gone: Iterable[int], stored: Iterable[Stored]) -> None:
        with self._lock:
            changed = set()
            for number in gone:
                self._drop(number)
            for number, workspace, model, sequence, state, blob in stored:
                vector = np.frombuffer(blob, np.float32)
                tables = self._tables.setdefault(workspace, {})
                if model not in tables:
                    tables[model] = _Table(len(vector))
                table = tables[model]
                if self._homes.get(number) is not table:
                    self._drop(number)
                    self._homes[number] = table
                table.put(number, sequence, ClaimState(state), vector)
                changed.add(table)
            for table in changed:
                table.sign_what_is_new()

    def _drop(self, number: int) -> None:
        if table := self._homes.pop(number, None):
            table.drop(number)
            if not table.places:
                self._tables = {
                    workspace: kept
                    for workspace, tables in self._tables.items()
                    if (kept := {name: s for name, s in tables.items() if s is not table})
                }


def _mask(states: Collection[ClaimState]) -> int:
    return sum(_BITS[state] for state in set(states))


def _signs(vectors: Vector, centre: Vector) -> NDArray[np.uint64]:
    """A column for each vector, so that comparing runs along whole rows."""
    packed = np.packbits(vectors > centre, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T.copy()


def _grown(array: NDArray[T], capacity: int) -> NDArray[T]:
    """Spare rows that were never written to take up no memory."""
    larger = np.zeros((capacity, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
