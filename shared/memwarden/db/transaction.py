"""`Snapshot` and `Transaction`: what a function that reads or writes the ledger is given."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from memwarden.db.rows import TABLES, ProposalRow
from memwarden.db.vectors import VectorIndex
from memwarden.model.access import Policy
from memwarden.model.events import SYSTEM_ACTOR, EventType

Row = dict[str, Any]
"""What a one-off query gives. Rows that are passed around have a type in rows.py."""
R = TypeVar("R", bound=Mapping[str, object])
Listeners = Mapping[type, Sequence[Callable[[Any], None]]]
"""By the type of notice that they take."""

_TRACE = """
    SELECT traceparent FROM submissions WHERE id = coalesce(
        :id, (SELECT coalesce(dropped_by, submission_id) FROM proposals WHERE id = :claim)
    )
"""
"""Of the submission that last said something of a claim, if only by leaving it out."""

_PLAIN = frozenset({str, int, float, bool, bytes, type(None)})

DatabaseError = sqlite3.Error
StorageError = sqlite3.OperationalError
"""The database could not do its part, as when the disk is full."""


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def storable(value: object) -> object:
    """Times become sortable text; models, lists and mappings become JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, (list, dict)):
        return _JSON.encode(value)
    if isinstance(value, datetime):
        return stamp(value)
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return value


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return stamp(value)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    raise TypeError(f"cannot store a {type(value).__name__}")


_JSON = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, separators=(",", ":"), default=_plain
)


def rows_of(cursor: sqlite3.Cursor) -> list[Row]:
    if not (found := cursor.fetchall()):
        return []
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in found]


@cache
def _inserting(table: str, *names: str) -> str:
    return f"INSERT INTO {table} ({', '.join(names)}) VALUES (:{', :'.join(names)})"


@cache
def _updating(table: str, *names: str) -> str:
    return f"UPDATE {table} SET {', '.join(f'{n} = :{n}' for n in names)} WHERE id = :row_id"


@dataclass
class Snapshot:
    """A consistent view of the ledger. Queries take named parameters; `:now` is always bound."""

    connection: sqlite3.Connection
    now: datetime
    index: VectorIndex
    default_policy: Policy | None

    def __post_init__(self) -> None:
        self.stamp = stamp(self.now)

    def execute(self, sql: str, /, **parameters: object) -> sqlite3.Cursor:
        for name, value in parameters.items():
            if type(value) not in _PLAIN:
                parameters[name] = storable(value)
        parameters.setdefault("now", self.stamp)
        return self.connection.execute(sql, parameters)

    def rows(self, sql: str, /, **parameters: object) -> list[Row]:
        return rows_of(self.execute(sql, **parameters))

    def row(self, sql: str, /, **parameters: object) -> Row | None:
        rows = self.rows(sql, **parameters)
        return rows[0] if rows else None

    def select(self, _row_type: type[R], sql: str, /, **parameters: object) -> list[R]:
        return cast("list[R]", self.rows(sql, **parameters))

    def first(self, row_type: type[R], sql: str, /, **parameters: object) -> R | None:
        return next(iter(self.select(row_type, sql, **parameters)), None)

    def find(self, row_type: type[R], /, **columns: object) -> R | None:
        """The row of that type's table whose columns have these values."""
        tests = " AND ".join(f"{name} = :{name}" for name in columns)
        return self.first(row_type, f"SELECT * FROM {TABLES[row_type]} WHERE {tests}", **columns)

    def get(self, row_type: type[R], /, **columns: object) -> R:
        """As `find`, for a row that must be there."""
        if (row := self.find(row_type, **columns)) is None:
            raise LookupError(f"no such row in {TABLES[row_type]}")
        return row

    def column(self, sql: str, /, **parameters: object) -> list[Any]:
        return [values[0] for values in self.execute(sql, **parameters)]

    def value(self, sql: str, /, **parameters: object) -> Any:
        """The first column of the first row, or None."""
        found = self.execute(sql, **parameters).fetchall()
        return found[0][0] if found else None


@dataclass
class Transaction(Snapshot):
    """Table and column names come from our own code; only values come from outside."""

    listeners: Listeners

    def notify(self, notice: object) -> None:
        """Call the features that listen for this. What they write commits with the rest."""
        for listener in self.listeners.get(type(notice), ()):
            listener(notice)

    def insert(self, table: str, /, **values: object) -> int:
        return self.execute(_inserting(table, *values), **values).lastrowid or 0

    def update(self, table: str, row_id: str, /, **values: object) -> None:
        self.execute(_updating(table, *values), row_id=row_id, **values)

    def emit(
        self,
        workspace: str,
        event_type: EventType,
        actor: str = SYSTEM_ACTOR,
        *,
        proposal_id: str | None = None,
        **ids: object,
    ) -> None:
        """Add a continuity event, which commits with the change that it tells of."""
        if proposal_id or "ingest_id" in ids:
            ids["traceparent"] = self.value(_TRACE, id=ids.get("ingest_id"), claim=proposal_id)
        self.insert(
            "events",
            workspace=workspace,
            type=event_type,
            actor=actor,
            timestamp=self.now,
            proposal_id=proposal_id,
            data={name: value for name, value in ids.items() if value is not None},
        )

    def emit_for(
        self, claim: ProposalRow, event_type: EventType, actor: str = SYSTEM_ACTOR, **ids: object
    ) -> None:
        self.emit(claim["workspace"], event_type, actor, proposal_id=claim["id"], **ids)

    def count_up(self, name: str) -> int:
        value: int = self.value(
            "INSERT INTO counters VALUES (:name, 1) "
            "ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value",
            name=name,
        )
        return value

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self.connection.execute("SAVEPOINT operation")
        try:
            yield
        except BaseException:
            # After a full disk or an I/O error, SQLite has already rolled everything back.
            if self.connection.in_transaction:
                self.connection.execute("ROLLBACK TO operation")
            raise
        finally:
            if self.connection.in_transaction:
                self.connection.execute("RELEASE operation")
