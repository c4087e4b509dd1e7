"""Finish each erase: once its rows are gone, remove the copies that files still hold."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import structlog

from memwarden.db.database import Ledger
from memwarden.db.rows import ErasureRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.hosting.core import Core
from memwarden.model.erasure import Erasure
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.logs import describe_failure
from memwarden_services.erasure.removal import AMONG

_READER_PATIENCE_MS = 250

Eraser = Callable[[Erasure], Awaitable[None]]

_RETRY_SECONDS = 15
"""Long, since each try holds the writer, and on a full disk fills what little room is left."""

log = structlog.get_logger()


def pending_erasures(db: Snapshot) -> list[Erasure]:
    rows = db.select(ErasureRow, "SELECT * FROM erasures WHERE purged_at IS NULL ORDER BY number")
    return [Erasure(**row) for row in rows]


def mark_done(tx: Transaction, erasure_ids: list[str]) -> None:
    tx.execute(f"UPDATE erasures SET purged_at = :now WHERE id {AMONG}", ids=erasure_ids)


def rewrite(connection: sqlite3.Connection) -> None:
    """Write the database anew from its live rows.

    A full-text index only marks terms as deleted until its segments are merged. And secure_delete
    zeroes a deleted row, but not the stale copies that rebalancing left in pages' unused space.
    """
    indexes = connection.execute(
        "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5%'"
    )
    for (name,) in indexes.fetchall():
        connection.execute(f"INSERT INTO {name} ({name}) VALUES ('optimize')")
    connection.execute("VACUUM")


def empty_log(connection: sqlite3.Connection) -> bool:
    """Truncate the WAL, which holds old pages. False while a reader still needs them."""
    (usual,) = connection.execute("PRAGMA busy_timeout").fetchone()
    connection.execute(f"PRAGMA busy_timeout = {_READER_PATIENCE_MS}")
    try:
        blocked, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        connection.execute(f"PRAGMA busy_timeout = {usual}")
    return not blocked


class Purger:
    def __init__(self, ledger: Ledger, erasers: Sequence[Eraser] = ()) -> None:
        self._ledger = ledger
        self._erasers = erasers
        self._rewritten_after: str | None = None

    async def keep_purging(self) -> None:
        async for _ in self._ledger.changes(at_least_every=5, pause=0.1):
            try:
                await self.purge()
            except Exception as error:  # noqa: BLE001 - it stays pending, and is tried again
                log.error("could not finish an erase", failure=describe_failure(error))
                await asyncio.sleep(_RETRY_SECONDS)

    async def purge(self) -> None:
        if not (pending := await self._ledger.read(pending_erasures)):
            return
        if self._rewritten_after != pending[-1].id:
            await asyncio.to_thread(_delete_backups, self._ledger.path, pending)
            await self._clear_the_ledger()
            self._rewritten_after = pending[-1].id
        for erasure in pending:
            for eraser in self._erasers:
                await eraser(erasure)
        await self._ledger.write(mark_done, [erasure.id for erasure in pending])
        log.info("erased", erasure_ids=[erasure.id for erasure in pending])

    async def _clear_the_ledger(self) -> None:
        # Even if the rewrite then finds no room, this removes all but stray fragments.
        await self._ledger.maintain(empty_log)
        await self._ledger.maintain(rewrite)
        # The reader may be another process, such as a backup, so there is no event to wait for.
        while not await self._ledger.maintain(empty_log):  # noqa: ASYNC110
            await asyncio.sleep(0.25)


def replaced_ledgers(database: Path) -> list[str]:
    """Those that a restore has set aside. Each is the only copy of what it holds."""
    folder = DataFolder(database.parent.absolute()).backups
    return sorted(map(str, folder.glob(f"{database.stem}-replaced-*.db")))


def _delete_backups(database: Path, erasures: list[Erasure]) -> None:
    """Those from before a migration, and the replaced ledgers that these erases have named."""
    folder = DataFolder(database.parent).backups
    named = [Path(path).name for erasure in erasures for path in erasure.replaced_ledgers]
    for name in (f"{database.stem}-format-*.db", *named):
        for path in folder.glob(f"{name}*"):
            path.unlink()


def attach(core: Core) -> None:
    core.loops.append(Purger(core.ledger, core.erasers).keep_purging)
