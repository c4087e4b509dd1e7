"""Back up a data folder into one SQLite file, and put such a file back."""

import asyncio
import shutil
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from memwarden.db import copies, schema
from memwarden.db.database import Ledger
from memwarden.errors import Conflict, InvalidInput, NotFound, Unavailable
from memwarden.ledger.graph.schema import FILE_NAME as GRAPH_SCHEMA
from memwarden.runtime.folder import DataFolder, hold_lock, write_private
from memwarden_services.backups import integrity, safeguards
from memwarden_services.backups.safeguards import Safeguards
from memwarden_services.erasure import purging

_OWNERS_FILES = (GRAPH_SCHEMA, DataFolder(Path()).projects.name)
"""The owner's schema, and each project's workspaces. The rest is secret, or can be rebuilt."""


@dataclass(frozen=True)
class Contents:
    path: Path
    format: int
    memories: int
    waiting: int


@dataclass(frozen=True)
class Restored:
    contents: Contents
    replaced: Path | None
    """Where the ledger that was there has gone."""
    erasures_kept: int
    """How many erases, made since the backup, were made in it too."""


def back_up(folder: DataFolder, target: Path) -> Contents:
    """Safe while a core is writing: the file holds one moment, and no writer waits for it."""
    if not folder.database.exists():
        raise NotFound(f"There is no ledger in {folder.root} yet.")
    if target.resolve().is_relative_to(folder.root.resolve()):
        raise InvalidInput("A backup belongs outside the data folder.")
    present = (folder.root / name for name in _OWNERS_FILES)
    files = {path.name: path.read_text(encoding="utf-8") for path in present if path.exists()}
    try:
        with copies.copying(folder.database, target) as draft:
            draft.execute("CREATE TABLE backed_up_files (name TEXT PRIMARY KEY, text TEXT)")
            draft.executemany("INSERT INTO backed_up_files VALUES (?, ?)", files.items())
    except sqlite3.Error as error:
        raise Unavailable(f"Could not write the backup {target}: {error}.") from error
    return _contents(target)


def restore(folder: DataFolder, source: Path) -> Restored:
    """Nothing is touched until the backup has proved sound, and the present ledger is copied."""
    _check(source)
    database, staging = folder.database, folder.root / "restoring"
    if database.exists() and source.samefile(database):
        raise Conflict(f"{source} is the ledger itself.")
    folder.create()
    with hold_lock(database.with_suffix(".lock"), f"The ledger {database}"):
        # Before it is read: SQLite drops the write-ahead log of a file that was emptied.
        replaced = _set_aside(database)
        try:
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir(mode=0o700)
            staged = staging / database.name
            with copies.copying(source, staged) as draft:
                files = _take_files(draft)
            erasures = asyncio.run(_make_safe(staged, *safeguards.for_backup(database, staged)))
            # A copy is one plain file, whatever closing the staged ledger left in its log.
            copies.copy(staged, ready := staging / "ready.db")
            for log in _logs_of(database):
                log.unlink(missing_ok=True)
            ready.replace(database)
        except (sqlite3.Error, OSError) as error:
            raise Unavailable(f"Could not restore {source}: {error}.") from error
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        for name, text in files.items():
            write_private(folder.root / name, text)
        return Restored(_contents(database), replaced, erasures)


async def _make_safe(staged: Path, kept: Safeguards | None, last_event_id: int | None) -> int:
    async with Ledger.open(staged) as ledger:
        if erasures := await ledger.write(safeguards.apply, kept, last_event_id):
            await purging.clear(ledger)
        return erasures


def _check(source: Path) -> None:
    if not source.is_file():
        raise NotFound(f"There is no file {source}.")
    if damage := integrity.damage_in(source):
        raise InvalidInput(f"{source} is not a sound backup: {damage[0]}. Nothing was changed.")
    if schema.version_of(source) == 0:
        raise InvalidInput(f"{source} is empty. Nothing was changed.")


def _take_files(draft: sqlite3.Connection) -> dict[str, str]:
    """A plain copy of a ledger, such as an automatic backup, has none."""
    draft.execute("CREATE TABLE IF NOT EXISTS backed_up_files (name, text)")
    stored = draft.execute("SELECT name, text FROM backed_up_files").fetchall()
    draft.execute("DROP TABLE backed_up_files")
    return {name: text for name, text in stored if name in _OWNERS_FILES}


def _set_aside(database: Path) -> Path | None:
    """Byte for byte, since a ledger that is being replaced may well be damaged."""
    log = _logs_of(database)[0]
    if not (database.exists() and (_has_content(database) or _has_content(log))):
        return None
    kept = copies.automatic(database, f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    shutil.copy(database, kept)
    if _has_content(log):
        shutil.copy(log, _logs_of(kept)[0])
    return kept


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _logs_of(database: Path) -> list[Path]:
    return [database.with_name(f"{database.name}-{kind}") for kind in ("wal", "shm")]


def _contents(path: Path) -> Contents:
    with copies.reading(path) as connection:
        counts = connection.execute(
            """
            SELECT user_version, (SELECT count(*) FROM memories WHERE state = 'live'),
                (SELECT count(*) FROM proposals WHERE queued)
            FROM pragma_user_version
            """
        )
        return Contents(path, *counts.fetchone())
