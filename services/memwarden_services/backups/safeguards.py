"""What a restore must not take back: revocations, erasures, stricter gates and event ids.

They are also kept in a small file, since a restore is most needed when the ledger is unreadable.
"""

import asyncio
import json
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from memwarden.db import copies
from memwarden.db.database import Ledger
from memwarden.db.transaction import Row, Transaction, rows_of
from memwarden.hosting.core import Core
from memwarden.ledger import aliases, workspaces
from memwarden.model.access import DEFAULT_WORKSPACE, Policy
from memwarden.model.erasure import Erasable, Erasure
from memwarden.model.events import EventType
from memwarden.model.ids import digest
from memwarden.model.names import alias
from memwarden.runtime.folder import DataFolder, write_private
from memwarden_services.erasure import erase, forgotten

_QUERIES = {
    "tokens": "SELECT id, revoked_at FROM tokens WHERE revoked_at NOT NULL",
    "rules": "SELECT id FROM rules WHERE status = 'revoked'",
    "hold_rules": "SELECT * FROM hold_rules ORDER BY number",
    "workspaces": "SELECT name, policy FROM workspaces",
    "retention": "SELECT name, keep_turns_days FROM workspaces WHERE keep_turns_days NOT NULL",
    "erased_workspaces": "SELECT * FROM erased_workspaces",
    "erasures": "SELECT * FROM erasures ORDER BY number",
    "forgotten": "SELECT digest, workspace FROM forgotten",
    "mirrors": "SELECT path, mirrored, git, active FROM mirrors",
}
_SUMMARY = """
    SELECT (SELECT count(*) FROM tokens WHERE revoked_at NOT NULL),
        (SELECT max(number) FROM erasures), (SELECT max(rowid) FROM workspaces),
        (SELECT group_concat(id) FROM rules WHERE status = 'revoked'),
        (SELECT value FROM counters WHERE name = 'policy_changes'),
        (SELECT group_concat(path || git || active) FROM mirrors)
"""
"""Changes whenever any of those does, and costs much less to read."""
_EVENT_IDS = "sqlite_sequence WHERE name = 'events'"
_BY_STRICTNESS = (Policy.FLOW, Policy.CAREFUL, Policy.STRICT)

Safeguards = dict[str, list[Row]]


def attach(core: Core) -> None:
    keeper = _Keeper(core.ledger)
    core.loops.append(keeper.follow)
    core.erasers.append(lambda _erasure: keeper.update())  # The file names every workspace.


def for_backup(database: Path, backup: Path) -> tuple[Safeguards | None, int | None]:
    """Those of the ledger that the backup was taken from, and its last event id, where known."""
    with copies.reading(backup) as connection:
        file = _file(database, connection)
    with suppress(sqlite3.Error), copies.reading(database) as connection:
        if _file(database, connection) == file:
            (last,) = connection.execute(f"SELECT max(seq) FROM {_EVENT_IDS}").fetchone()
            return _read(connection), last
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else None, None


def apply(tx: Transaction, kept: Safeguards | None, last_event_id: int | None) -> int:
    """Returns how many erases were made again."""
    # No ledger has had an event each millisecond, so the time is past every id that was used.
    used = int(tx.now.timestamp() * 1000) if last_event_id is None else last_event_id
    used = max([used, *tx.column(f"DELETE FROM {_EVENT_IDS} RETURNING seq")])
    tx.insert("sqlite_sequence", name="events", seq=used)
    names = {DEFAULT_WORKSPACE, *tx.column("SELECT name FROM workspaces")}
    names.update(row["name"] for row in (kept["workspaces"] if kept else ()))
    for name in sorted(names):
        tx.emit(name, EventType.LEDGER_RESTORED)
    return _carry_over(tx, kept) if kept else 0


def _carry_over(tx: Transaction, kept: Safeguards) -> int:
    known = set(tx.column("SELECT id FROM erasures"))
    later = [row for row in kept["erasures"] if row["id"] not in known]
    names = {alias(name): name for name in tx.column("SELECT name FROM workspaces")}
    for row in later:
        # Once it is hidden here too, the name must not come back with a further record.
        name = names.get(row["workspace"])
        is_hidden = name is None or aliases.find(tx, name)
        erase.repeat(tx, Erasure(**row if is_hidden else {**row, "workspace": name}))
        if row["kind"] == Erasable.WORKSPACE:  # which takes its events along
            tx.emit(row["workspace"], EventType.LEDGER_RESTORED)
    for row in kept.get("erased_workspaces", ()):
        tx.execute("DELETE FROM erased_workspaces WHERE alias = :alias", **row)
        tx.insert("erased_workspaces", **row)
    for token in kept["tokens"]:
        tx.execute("UPDATE tokens SET revoked_at = :revoked_at WHERE id = :id", **token)
    for rule in kept["rules"]:
        tx.update("rules", rule["id"], status="revoked")
    _tighten(tx, kept)
    # A later erase must reach every folder that was mirrored into, and no other.
    tx.execute("DELETE FROM mirrors")
    for row in kept["mirrors"]:
        tx.insert("mirrors", **row)
    for row in kept["forgotten"]:
        forgotten.add(tx, **row)
    return len(later)


def _tighten(tx: Transaction, kept: Safeguards) -> None:
    for row in kept["workspaces"]:
        name, policy = row["name"], row["policy"]
        if _BY_STRICTNESS.index(policy) > _BY_STRICTNESS.index(workspaces.policy_of(tx, name)):
            workspaces.ensure(tx, name)
            tx.execute("UPDATE workspaces SET policy = :policy WHERE name = :name", **row)
    for row in kept.get("retention", ()):
        tx.execute(
            """
            UPDATE workspaces SET keep_turns_days = :keep_turns_days
            WHERE name = :name AND (keep_turns_days IS NULL OR keep_turns_days > :keep_turns_days)
            """,
            **row,
        )
    for rule in kept.get("hold_rules", ()):
        workspaces.ensure(tx, rule["workspace"])
        if not tx.value("SELECT 1 FROM hold_rules WHERE id = :id", id=rule["id"]):
            tx.insert("hold_rules", **rule | {"number": None})


class _Keeper:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._turn = ledger, asyncio.Lock()
        self._written: object = None

    async def follow(self) -> None:
        async for _ in self._ledger.changes(at_least_every=60, pause=0.1):
            began = time.monotonic()
            # On a full disk it is tried again after the next change.
            with suppress(OSError):
                await self.update()
            # It names every workspace, so while users sign up it must not take much of the time.
            await asyncio.sleep(min(20 * (time.monotonic() - began), 1))

    async def update(self) -> None:
        ledger = self._ledger
        async with self._turn:
            summary = await ledger.read(lambda db: db.execute(_SUMMARY).fetchone())
            if summary != self._written:
                file = await ledger.read(lambda db: _file(ledger.path, db.connection))
                text = await ledger.read(lambda db: json.dumps(_read(db.connection)))
                file.parent.mkdir(mode=0o700, exist_ok=True)
                await asyncio.to_thread(write_private, file, text)
                self._written = summary


def _file(database: Path, connection: sqlite3.Connection) -> Path:
    """Named for the ledger's own key, which each of its backups has and no other ledger."""
    (key,) = connection.execute(
        "SELECT hex(secret) FROM keys WHERE name = 'fingerprints'"
    ).fetchone()
    return DataFolder(database.parent).backups / f"safeguards-{digest(key)[:16]}.json"


def _read(connection: sqlite3.Connection) -> Safeguards:
    return {table: rows_of(connection.execute(query)) for table, query in _QUERIES.items()}
