"""The ledger's connections: one that writes, with group commit, and a few that read."""

import asyncio
import json
import math
import os
import sqlite3
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar
from weakref import WeakValueDictionary

import aiosqlite
import structlog

from memwarden.db import schema
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.db.unused_space import UnusedSpace
from memwarden.db.vectors import VectorIndex
from memwarden.errors import StartupError, Unavailable
from memwarden.model.access import Policy
from memwarden.model.events import EventType
from memwarden.rules import decay, matching
from memwarden.runtime.folder import hold_lock
from memwarden.runtime.logs import describe_failure

P = ParamSpec("P")
T = TypeVar("T")
Clock = Callable[[], datetime]

_READERS = 3
_READER_PRAGMAS = "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -12000"
_GROUP_SECONDS, _GROUP_SECONDS_ALONE = 0.002, 0.05
"""Processor time for a group of low-priority writes: while people are about, and while not."""
_ABOUT_SECONDS = 0.5
_LARGEST_GROUP = 64
_LAST_EVENT = "SELECT coalesce(max(id), 0) FROM events"
_EVENTS_AFTER = "SELECT DISTINCT +workspace, type FROM events WHERE id > ?"

_JSON = json.JSONDecoder()
_STORAGE_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY)

log = structlog.get_logger()

# `json.loads` would first work out the encoding, which takes longer than the parsing.
sqlite3.register_converter("JSON", lambda stored: _JSON.raw_decode(stored.decode())[0])


def system_clock() -> datetime:
    return datetime.now(UTC)


def _create_private(path: Path) -> None:
    """SQLite would go by the umask. It does give the WAL the database's permissions."""
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)


def _explained(error: Exception) -> Exception:
    """Tell trouble with the disk, which passes, from a fault in the change."""
    if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _STORAGE_FAULTS:
        return error
    return Unavailable(
        f"The ledger cannot be written ({error}); is its disk full? Nothing was changed, "
        "and it is safe to try again."
    )


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path,
        isolation_level=None,
        detect_types=sqlite3.PARSE_DECLTYPES,
        cached_statements=512,
        check_same_thread=False,
    )
    connection.create_function("relevance", 3, decay.relevance, deterministic=True)
    connection.create_function("answers", 2, matching.answers, deterministic=True)
    connection.create_function(
        "folded", 1, lambda text: text and matching.folded(text), deterministic=True
    )
    return connection


class _Connection(aiosqlite.Connection):
    """Runs a whole operation on the connection's thread, so no other can interleave with it."""

    def __init__(self, path: Path) -> None:
        super().__init__(partial(_connect, path), iter_chunk_size=64)

    async def run(self, operation: Callable[[sqlite3.Connection], T]) -> T:
        result: T = await self._execute(operation, self._conn)  # type: ignore[no-untyped-call]
        return result


@dataclass(frozen=True)
class BeforeCommit:
    """A notice: a group of changes has been made, and is about to commit."""

    tx: Transaction


@dataclass
class _Write:
    operation: Callable[[Transaction], Any]
    future: asyncio.Future[Any]
    urgent: bool
    leads: bool
    """It joins no group, but may begin one."""
    result: Any = None
    error: Exception | None = None


class Ledger:
    def __init__(self, path: Path, clock: Clock, policy: Policy | None) -> None:
        self.path = path
        self.clock = clock
        self.fault: str | None = None
        """Why the last change could not be stored, until one is."""
        self._policy = policy
        self._listeners: dict[type, list[Callable[[Any], None]]] = {}
        self._index = VectorIndex()
        self._writer = _Connection(path)
        self._unused: UnusedSpace
        self._readers: asyncio.LifoQueue[_Connection] = asyncio.LifoQueue()
        self._urgent: deque[_Write] = deque()
        self._low_priority: deque[_Write] = deque()
        self._last_urgent = -math.inf
        self._submitted = asyncio.Event()
        self._committed = asyncio.Event()
        self._news = WeakValueDictionary[str | None, asyncio.Event]()
        """By workspace, or None for any, while someone waits for an event there."""

    @classmethod
    @asynccontextmanager
    async def open(
        cls, path: Path, *, clock: Clock = system_clock, policy: Policy | None = None
    ) -> AsyncIterator[Self]:
        ledger = cls(path, clock, policy)
        async with AsyncExitStack() as stack:
            stack.enter_context(hold_lock(path.with_suffix(".lock"), f"The ledger {path}"))
            try:
                await asyncio.to_thread(schema.refuse_if_cut, path)
                await asyncio.to_thread(_create_private, path)
                version = await asyncio.to_thread(schema.version_of, path)
                # It outlasts the connections: closing it drops this process's locks on the file.
                descriptor = os.open(path, os.O_RDWR)
                stack.callback(os.close, descriptor)
                ledger._unused = UnusedSpace(path, descriptor)
                await stack.enter_async_context(ledger._writer)
                await ledger._writer.run(partial(ledger._prepare, version=version))
            except (sqlite3.Error, OSError) as error:
                raise StartupError(f"Cannot open the ledger {path}: {error}.") from error
            for _ in range(_READERS):
                reader = _Connection(path)
                await stack.enter_async_context(reader)
                await reader.executescript(_READER_PRAGMAS)
                ledger._readers.put_nowait(reader)
            stack.callback(asyncio.create_task(ledger._write_forever()).cancel)
            yield ledger

    def listen(self, notice: type[T], listener: Callable[[T], None]) -> None:
        """Have `listener` called with each such notice, inside the transaction that gives it."""
        self._listeners.setdefault(notice, []).append(listener)

    async def read(
        self, query: Callable[Concatenate[Snapshot, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run(connection: sqlite3.Connection) -> T:
            connection.execute("BEGIN")
            try:
                snapshot = Snapshot(connection, self.clock(), self._index, self._policy)
                return query(snapshot, *args, **kwargs)
            finally:
                connection.rollback()

        reader = await self._readers.get()
        try:
            return await reader.run(run)
        finally:
            self._readers.put_nowait(reader)

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """One instant on a connection of its own, for a long read. Use it off the event loop."""
        with closing(_connect(self.path)) as connection:
            connection.executescript(f"{_READER_PRAGMAS}; BEGIN")
            yield Snapshot(connection, self.clock(), self._index, self._policy)

    async def write(
        self, change: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return once the change is on disk. For what a person is waiting on."""
        self._last_urgent = time.monotonic()
        return await self._submit(self._urgent, lambda tx: change(tx, *args, **kwargs))

    async def write_large(
        self, change: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """As `write`, for thousands of rows. It begins a transaction, and so needs no savepoint."""
        self._last_urgent = time.monotonic()
        return await self._submit(self._urgent, lambda tx: change(tx, *args, **kwargs), leads=True)

    async def write_low_priority(
        self, change: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """As `write`, but after every urgent change. For the pipeline and upkeep."""
        return await self._submit(self._low_priority, lambda tx: change(tx, *args, **kwargs))

    async def maintain(self, task: Callable[[sqlite3.Connection], T]) -> T:
        """Use the writing connection between transactions, as a checkpoint or VACUUM must."""

        def untracked(connection: sqlite3.Connection) -> T:
            self._unused.lose_track()
            return task(connection)

        return await self._writer.run(untracked)

    async def wipe(self) -> None:
        """Leave no byte of any deleted row in the ledger's files. Other writes go on meanwhile."""
        await self._unused.wipe(self._writer.run)

    async def changes(
        self,
        *,
        at_least_every: float,
        pause: float = 0,
        workspace: str | None = None,
        events: bool = False,
    ) -> AsyncIterator[None]:
        """Yield at once, then after each commit. One made during the loop's body is not missed.

        With `events`, only commits count that have one. With a `workspace`, only those that have
        one there, or revoke a token. So a thousand users' open pages cost a commit nothing.
        """
        while True:
            committed = self._committed
            if workspace or events:
                committed = self._news.setdefault(workspace, asyncio.Event())
            yield
            await asyncio.sleep(pause)
            with suppress(TimeoutError):
                async with asyncio.timeout(at_least_every):
                    await committed.wait()

    async def _submit(
        self, lane: deque[_Write], operation: Callable[[Transaction], T], *, leads: bool = False
    ) -> T:
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        lane.append(_Write(operation, future, urgent=lane is self._urgent, leads=leads))
        self._submitted.set()
        return await future

    async def _write_forever(self) -> None:
        while True:
            await self._submitted.wait()
            self._submitted.clear()
            while self._urgent or self._low_priority:
                group, changed, events = await self._writer.run(self._commit_group)
                self._tell_of(events)
                for write in group:
                    if write.future.cancelled():
                        continue
                    if write.error:
                        write.future.set_exception(_explained(write.error))
                    else:
                        write.future.set_result(write.result)
                self._note_outcome(group[-1].error, changed=changed)

    def _tell_of(self, events: list[tuple[str, str]]) -> None:
        is_for_all = any(kind == EventType.TOKEN_REVOKED for _, kind in events)
        names = [None, *(name for name, _ in events)] if events else []
        for name in list(self._news) if is_for_all else names:
            if waiting := self._news.pop(name, None):
                waiting.set()

    def _note_outcome(self, error: Exception | None, *, changed: bool) -> None:
        if changed:
            self.fault = None
            self._committed.set()
            self._committed = asyncio.Event()
        elif error and (fault := _explained(error)) is not error:
            if self.fault is None:
                log.error("the ledger cannot be written", failure=describe_failure(error))
            self.fault = str(fault)

    def _commit_group(
        self, connection: sqlite3.Connection
    ) -> tuple[list[_Write], bool, list[tuple[str, str]]]:
        """Share one sync to disk among many changes, each of which still fails alone."""
        group = [(self._urgent or self._low_priority).popleft()]
        before = connection.total_changes
        is_alone = time.monotonic() > self._last_urgent + _ABOUT_SECONDS
        deadline = time.thread_time() + (_GROUP_SECONDS_ALONE if is_alone else _GROUP_SECONDS)
        try:
            connection.execute("BEGIN IMMEDIATE")
            last_event = connection.execute(_LAST_EVENT).fetchone()
            self._apply_first(connection, group[0])
            while write := self._next_write(group, deadline):
                group.append(write)
                self._apply(connection, write)
            transaction = self._transaction(connection)
            transaction.notify(BeforeCommit(transaction))
            touched = self._index.changes(connection)
            events = connection.execute(_EVENTS_AFTER, last_event).fetchall()
            connection.commit()
        except Exception as error:  # noqa: BLE001 - handed to every caller in the group
            with suppress(sqlite3.Error):
                connection.rollback()
            self._unused.lose_track()
            for each in group:
                each.error = error
            return group, False, []
        self._unused.note_commit()
        try:
            self._index.apply(*touched)
        except Exception as error:  # noqa: BLE001 - it is committed, and the writer must live on
            log.error("the vector index fell behind", failure=describe_failure(error))
        return group, connection.total_changes != before, events

    def _next_write(self, group: list[_Write], deadline: float) -> _Write | None:
        """An urgent write is never kept waiting by a low-priority one that joins its group."""
        if self._urgent:
            is_closed = self._urgent[0].leads or len(group) >= _LARGEST_GROUP
            return None if is_closed else self._urgent.popleft()
        if self._low_priority and not group[-1].urgent and time.thread_time() < deadline:
            return self._low_priority.popleft()
        return None

    def _transaction(self, connection: sqlite3.Connection) -> Transaction:
        return Transaction(connection, self.clock(), self._index, self._policy, self._listeners)

    def _apply_first(self, connection: sqlite3.Connection, write: _Write) -> None:
        """Under a savepoint, each statement with a trigger would cost more than the one before."""
        try:
            write.result = write.operation(self._transaction(connection))
        except Exception as error:
            if not connection.in_transaction:
                raise
            write.error = error
            connection.rollback()
            connection.execute("BEGIN IMMEDIATE")

    def _apply(self, connection: sqlite3.Connection, write: _Write) -> None:
        transaction = self._transaction(connection)
        try:
            with transaction.savepoint():
                write.result = write.operation(transaction)
        except Exception as error:
            if not connection.in_transaction:
                raise
            write.error = error

    def _prepare(self, connection: sqlite3.Connection, version: int) -> None:
        connection.executescript(
            """
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            PRAGMA fullfsync = ON;  -- on macOS, a plain fsync stops at the drive's cache
            PRAGMA foreign_keys = ON;
            PRAGMA secure_delete = ON;
            PRAGMA cache_size = -12000;
            PRAGMA temp_store = MEMORY;
            """
        )
        schema.migrate(connection, self.path, version)
        self._index.attach(connection)
