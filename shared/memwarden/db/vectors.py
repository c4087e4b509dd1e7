"""The claims' vectors in memory: a copy of the `vectors` table that follows every commit.

A vector is stored as a scale and one byte a dimension, which moves a cosine by about 0.0005. In a
large workspace a search first compares one bit a dimension, and measures only the closest.
"""

import sqlite3
import struct
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from memwarden.model.lifecycle import CURRENT, ClaimState

Vector = NDArray[np.float32]
Numbers = NDArray[np.int64]
T = TypeVar("T", bound=np.generic)

_BITS = {state.value: 1 << place for place, state in enumerate(ClaimState)}
_SHORTLIST, _SHORTLIST_SHARE = 1_500, 1 / 250
"""So many of the closest by sign bits are measured, or that share of all if it is more."""
_SCALE_BYTES = 4
_AT_ONCE = 1 << 12
"""Rows that are loaded or signed together, so that what is in between stays in the CPU's cache."""
_COMPARED_AT_ONCE = 1 << 16
_SELECT = """
    SELECT c.workspace, v.model, v.number, v.sequence, c.state, v.vector
    FROM claims AS c CROSS JOIN vectors AS v ON v.number = c.number
"""
_WATCHED = {
    "vectors": ("INSERT", "UPDATE", "DELETE"),
    "memories": ("INSERT", "UPDATE OF state, stale", "DELETE"),
    "proposals": ("UPDATE OF status, processed, preview",),
}

Stored = tuple[str, str, int, int, str, bytes]


class _Columns(NamedTuple):
    """Of some claims of one workspace, with vectors from one model."""

    numbers: Numbers
    sequences: Sequence[int] | Numbers
    states: Sequence[str]
    vectors: Sequence[bytes]


def packed(floats: bytes) -> bytes:
    """A vector of 32-bit floats, as the ledger stores it."""
    vector = np.nan_to_num(np.frombuffer(floats, np.float32))
    scale = np.abs(vector).max(initial=0) / np.float32(127)
    code = np.rint(vector / (scale or 1)).astype(np.int8)
    return struct.pack("<f", scale) + bytes(code)


def unpacked(stored: bytes) -> Vector:
    vector: Vector = _floats(np.frombuffer(stored, _record(dimensions_of(len(stored)))))[0]
    return vector


def dimensions_of(stored_length: int) -> int:
    return stored_length - _SCALE_BYTES


class _Table:
    """The vectors of one workspace from one model.

    A place is never used twice, and growing makes new arrays, so a scan needs no lock.
    """

    def __init__(self, workspace: str, model: str, dimensions: int, capacity: int = 0) -> None:
        self.workspace, self.model = workspace, model
        self.size = self.dropped = self._signed = 0
        self.numbers = np.zeros(capacity, np.int64)
        self.sequences = np.zeros(capacity, np.int64)
        self.states = np.zeros(capacity, np.uint8)
        self.records = np.zeros(capacity, _record(dimensions))
        self.centre = np.zeros(dimensions, np.float32)
        self.signs = np.zeros((0, 0), np.uint64)

    def make_room(self, count: int) -> Numbers:
        if self.size + count > len(self.numbers):
            capacity = (self.size + count) * 3 // 2
            self.numbers, self.sequences, self.states, self.records = (
                _grown(self.numbers, capacity),
                _grown(self.sequences, capacity),
                _grown(self.states, capacity),
                _grown(self.records, capacity),
            )
            self._signed = 0
        self.size += count
        return np.arange(self.size - count, self.size)

    def put(self, places: Numbers, columns: _Columns) -> None:
        numbers, sequences, states, vectors = columns
        self.numbers[places], self.sequences[places] = numbers, sequences
        self.states[places] = list(map(_BITS.__getitem__, states))
        whole = f"V{self.records.itemsize}"  # Copied as plain bytes, which is several times faster.
        self.records.view(whole)[places] = np.frombuffer(b"".join(vectors), whole)
        if len(signed := places[places < self._signed]):
            self.signs[:, signed] = _signs(_floats(self.records[signed]), self.centre)

    def sign_what_is_new(self) -> None:
        if self.size <= 2 * _SHORTLIST:
            return
        if not self._signed:
            # Some models put all vectors on one side of the origin, where signs would tell nothing.
            self.centre = _floats(self.records[: self.size : self.size // 1_000]).mean(axis=0)
            self.signs = np.zeros((-(-len(self.centre) // 64), len(self.numbers)), np.uint64)
        for start in range(self._signed, self.size, _AT_ONCE):
            some = slice(start, min(start + _AT_ONCE, self.size))
            self.signs[:, some] = _signs(_floats(self.records[some]), self.centre)
        self._signed = self.size

    def drop(self, place: int) -> None:
        self.states[place] = self.records[place] = self.signs[:, place : place + 1] = 0
        self.dropped += 1

    def holds(self, states: Collection[ClaimState]) -> bool:
        return bool((self.states & _mask(states)).any())


class Scan:
    """One vector against the claims of a workspace, as they stood when the scan began."""

    def __init__(self, table: _Table, places: NDArray[np.int32], vector: Vector) -> None:
        self._vector, self._places, size = vector, places, table.size
        self._states = table.states[:size].copy()
        self._numbers, self._sequences = table.numbers[:size], table.sequences[:size]
        self._records, self._signs = table.records[:size], table.signs[:, :size]
        self._centre = table.centre

    def nearest(
        self,
        states: Collection[ClaimState],
        count: int,
        *,
        before: int | None = None,
        among: Numbers | None = None,
    ) -> dict[int, float]:
        """Claim numbers with their cosines, best first. None is missed among a few thousand."""
        wanted = (self._states & _mask(states)) != 0
        if before is not None:
            wanted &= self._sequences < before
        if among is not None:
            allowed = np.zeros_like(wanted)
            allowed[self._places_of(among)] = True
            wanted &= allowed
        total = np.count_nonzero(wanted)
        shortlist = max(_SHORTLIST, int(total * _SHORTLIST_SHARE), 4 * count)
        places = self._closest(wanted, shortlist) if total > 2 * shortlist else wanted.nonzero()[0]
        scores = self._cosines(places)
        best = np.argsort(-scores, kind="stable")[:count]
        return dict(zip(self._numbers[places[best]].tolist(), scores[best].tolist(), strict=True))

    def cosines(self, numbers: Iterable[int]) -> dict[int, float]:
        """Of those among the claims that have a vector."""
        places = self._places_of(np.fromiter(numbers, np.int64))
        return dict(
            zip(self._numbers[places].tolist(), self._cosines(places).tolist(), strict=True)
        )

    def _places_of(self, numbers: Numbers) -> Numbers:
        """The index gives a claim's place in whichever table holds it, so each is checked."""
        numbers = numbers[numbers < len(self._places)]
        inside = (places := self._places[numbers].astype(np.int64)) < len(self._numbers)
        places = places[inside]
        is_there = (self._numbers[places] == numbers[inside]) & (self._states[places] != 0)
        return np.compress(is_there, places)

    def _closest(self, wanted: NDArray[np.bool], count: int) -> Numbers:
        far = np.iinfo(np.int16).max
        distances = self._distances | (~wanted * np.int16(far))
        places: Numbers = np.flatnonzero(distances <= np.partition(distances, count)[count])
        if len(places) > 2 * count:  # So many are equally far only if they are much the same.
            return np.sort(places[np.argsort(distances[places], kind="stable")[:count]])
        return places

    def _cosines(self, places: Numbers) -> Vector:
        records = self._records.take(places)
        # Not a matrix product, which would wake a pool of threads for so little work.
        products = np.einsum("ij,j->i", records["code"], self._vector, dtype=np.float32)
        most = np.linalg.norm(self._vector)  # Rounding must not make a cosine of 1.0003.
        return np.asarray(np.minimum(products * records["scale"], most), np.float32)

    @cached_property
    def _distances(self) -> NDArray[np.int16]:
        """How many signs differ from the vector's."""
        own, total = _signs(self._vector[None], self._centre), np.empty(len(self._numbers), "i2")
        for start in range(0, len(total), _COMPARED_AT_ONCE):
            some = slice(start, start + _COMPARED_AT_ONCE)
            np.bitwise_count(self._signs[:, some] ^ own).sum(0, np.int16, out=total[some])
        return total


class VectorIndex:
    def __init__(self) -> None:
        self._tables: dict[str, dict[str, _Table]] = {}
        # By claim number. Dictionaries would take a third as much memory as the vectors do.
        self._homes = np.empty(0, object)
        self._places = np.zeros(0, np.int32)
        self._lock = threading.Lock()

    def scan(self, workspace: str, model: str, vector: Vector) -> Scan:
        with self._lock:
            table = self._tables.get(workspace, {}).get(model)
            return Scan(table or _Table(workspace, model, len(vector)), self._places, vector)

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
        models = writer.execute("SELECT DISTINCT model FROM vectors").fetchall()
        sizes = writer.execute("SELECT workspace, count(*) FROM proposals GROUP BY 1").fetchall()
        for (workspace, size), (model,) in product(sizes, models):
            table = None
            for columns in _stored(writer, workspace, model):
                table = self._put(workspace, model, columns, capacity=size * 5 // 4)
            if table:
                table.sign_what_is_new()

    @staticmethod
    def changes(writer: sqlite3.Connection) -> tuple[list[int], list[Stored]]:
        """What the open transaction touched. Pass it to `apply` once that has committed."""
        stored = writer.execute(f"{_SELECT} WHERE c.number IN (SELECT number FROM touched)")
        rows = stored.fetchall()
        touched = writer.execute("DELETE FROM touched RETURNING number").fetchall()
        return list({number for (number,) in touched} - {row[2] for row in rows}), rows

    def apply(self, gone: Iterable[int], stored: Sequence[Stored]) -> None:
        with self._lock:
            for number in gone:
                self._drop(number)
            groups = defaultdict(list)
            for row in stored:
                groups[row[:2]].append(row[2:])
            for (workspace, model), rows in groups.items():
                numbers, *others = zip(*rows, strict=True)
                self._put(workspace, model, _Columns(np.array(numbers), *others)).sign_what_is_new()

    def _put(self, workspace: str, model: str, columns: _Columns, capacity: int = 0) -> _Table:
        numbers, tables = columns.numbers, self._tables.setdefault(workspace, {})
        if model not in tables:
            dimensions = dimensions_of(len(columns.vectors[0]))
            tables[model] = _Table(workspace, model, dimensions, capacity)
        table = tables[model]
        if (needed := numbers.max() + 1) > len(self._places):
            homes, self._homes = self._homes, np.empty(needed * 5 // 4, object)
            self._homes[: len(homes)] = homes
            self._places = _grown(self._places, len(self._homes))
        new = numbers[self._homes[numbers] != table]
        for number in new[self._homes[new].astype(bool)]:
            self._drop(number)
        self._homes[new], self._places[new] = table, table.make_room(len(new))
        table.put(self._places[numbers].astype(np.int64), columns)
        return table

    def _drop(self, number: int) -> None:
        if number >= len(self._homes) or (table := self._homes[number]) is None:
            return
        self._homes[number] = None
        table.drop(self._places[number])
        if table.dropped == table.size:
            del self._tables[table.workspace][table.model]
            if not self._tables[table.workspace]:
                del self._tables[table.workspace]


def _stored(ledger: sqlite3.Connection, workspace: str, model: str) -> Iterator[_Columns]:
    """SQLite joins each short column into one text, which is far quicker than making rows."""
    query = f"""
        SELECT group_concat(number), group_concat(sequence), group_concat(state) FROM (
            {_SELECT} WHERE c.workspace = ? AND +v.model = ? AND c.number > ?
            ORDER BY c.number LIMIT {_AT_ONCE}
        )
    """
    last = 0
    while (found := ledger.execute(query, (workspace, model, last)).fetchone())[0]:
        numbers, sequences = (np.fromstring(each, np.int64, sep=",") for each in found[:2])
        blobs = ledger.execute(
            "SELECT vector FROM json_each(?) CROSS JOIN vectors ON number = value",
            [f"[{found[0]}]"],
        )
        yield _Columns(numbers, sequences, found[2].split(","), [blob for (blob,) in blobs])
        last = int(numbers.max())


def _record(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([("scale", "<f4"), ("code", np.int8, (dimensions,))])


def _floats(records: NDArray[np.void]) -> NDArray[Any]:
    floats: Vector = records["code"].astype(np.float32)
    floats *= records["scale"][:, None]
    return floats


def _mask(states: Collection[ClaimState]) -> int:
    return sum(_BITS[state] for state in set(states))


def _signs(vectors: Vector, centre: Vector) -> NDArray[np.uint64]:
    """A column for each vector, so that comparing runs along whole rows."""
    above = np.zeros((len(vectors), -(-len(centre) // 64) * 64), bool)
    np.greater(vectors, centre, out=above[:, : len(centre)])
    return np.packbits(above, axis=1).view(np.uint64).T


def _grown(array: NDArray[T], capacity: int) -> NDArray[T]:
    """Spare rows that were never written to take up no memory."""
    larger = np.zeros(capacity, array.dtype)
    larger[: len(array)] = array
    return larger
