"""Finish each erase: once its rows are gone, remove the copies that files still hold."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import structlog

from memwarden.db.database import Ledger
from memwarden.db.rows import ErasureRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Unavailable
from memwarden.hosting.core import Core
from memwarden.ledger import aliases
from memwarden.model.erasure import Erasure
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.logs import describe_failure
from memwarden_services.erasure.removal import AMONG

Eraser = Callable[[Erasure], Awaitable[None]]

_RETRY_SECONDS = 15
"""Long, since on a full disk each try fills what little room is left."""

_NEEDS_REBUILDING = """
    SELECT substr(block, 5, 1) >= x'88' OR substr(block, -2) = x'0000' FROM {}_data WHERE id = 10
"""
"""Reads FTS5's structure record for 1,024 levels or more, or an empty last one.

SQLite 3.40 adds a level with each `optimize`, and at 2,000 takes the index for corrupt. And a merge
drops deleted terms only if it is into the last level. Rebuilding costs twenty times as much.
"""

log = structlog.get_logger()


def pending_erasures(db: Snapshot) -> list[Erasure]:
    rows = db.select(ErasureRow, "SELECT * FROM erasures WHERE purged_at IS NULL ORDER BY number")
    return [Erasure(**row) for row in rows]


def mark_done(tx: Transaction, erasure_ids: list[str]) -> None:
    tx.execute(f"UPDATE erasures SET purged_at = :now WHERE id {AMONG}", ids=erasure_ids)


async def clear(ledger: Ledger) -> None:
    """Remove what the ledger's files still hold of deleted rows."""
    try:
        await ledger.write_low_priority(merge_word_indexes)
    except Unavailable:
        # A full disk. The wipe needs no room, and takes all that is readable.
        await ledger.wipe()
        raise
    await ledger.wipe()


def merge_word_indexes(tx: Transaction) -> None:
    """A full-text index only marks terms as deleted until its segments are merged."""
    for name in tx.column(
        "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5%'"
    ):
        tx.execute(f"INSERT INTO {name} ({name}) VALUES ('optimize')")
        if tx.value(_NEEDS_REBUILDING.format(name)):
            tx.execute(f"INSERT INTO {name} ({name}) VALUES ('rebuild')")


class Purger:
    def __init__(self, ledger: Ledger, erasers: Sequence[Eraser] = ()) -> None:
        self._ledger = ledger
        self._erasers = erasers
        self._cleared_after: str | None = None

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
        await asyncio.to_thread(_delete_backups, self._ledger.path, pending)
        try:
            for erasure in pending:
                for eraser in self._erasers:
                    await eraser(erasure)
            await self._ledger.write(aliases.hide_in_events, [each.workspace for each in pending])
        except Exception:
            # The ledger need not keep the words while some other service has trouble.
            if self._cleared_after != pending[-1].id:
                await clear(self._ledger)
                self._cleared_after = pending[-1].id
            raise
        await clear(self._ledger)
        await self._ledger.write(mark_done, [erasure.id for erasure in pending])
        log.info("erased", erasure_ids=[erasure.id for erasure in pending])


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
