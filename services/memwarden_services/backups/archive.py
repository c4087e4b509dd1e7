"""Back up a data folder into one SQLite file, and put such a file back."""

import shutil
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from memwarden.db import copies, schema
from memwarden.errors import Conflict, InvalidInput, NotFound, Unavailable
from memwarden.ledger.graph.schema import FILE_NAME as GRAPH_SCHEMA
from memwarden.runtime.folder import DataFolder, hold_lock, write_private
from memwarden_services.backups import integrity

_OWNERS_FILES = (GRAPH_SCHEMA,)
"""What the owner wrote by hand. The rest of the folder is secret, or can be rebuilt."""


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
    erasures_undone: int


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
    database, staged = folder.database, folder.database.with_suffix(".restoring")
    if database.exists() and source.samefile(database):
        raise Conflict(f"{source} is the ledger itself.")
    folder.create()
    with hold_lock(database.with_suffix(".lock"), f"The ledger {database}"):
        try:
            with copies.copying(source, staged) as draft:
                files = _take_files(draft)
            undone = _erasure_ids(database) - _erasure_ids(staged)
            replaced = _set_aside(database) if database.exists() else None
            for log in _logs_of(database):
                log.unlink(missing_ok=True)
            staged.replace(database)
        except sqlite3.Error as error:
            raise Unavailable(f"Could not restore {source}: {error}.") from error
        finally:
            staged.unlink(missing_ok=True)
        for name, text in files.items():
            write_private(folder.root / name, text)
        return Restored(_contents(database), replaced, len(undone))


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


def _set_aside(database: Path) -> Path:
    """Byte for byte, since a ledger that is being replaced may well be damaged."""
    kept = copies.automatic(database, f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    shutil.copy(database, kept)
    if (log := _logs_of(database)[0]).exists() and log.stat().st_size:
        shutil.copy(log, _logs_of(kept)[0])
    return kept


def _logs_of(database: Path) -> list[Path]:
    return [database.with_name(f"{database.name}-{kind}") for kind in ("wal", "shm")]


def _erasure_ids(path: Path) -> set[str]:
    with suppress(sqlite3.Error), copies.reading(path) as connection:
        return {erasure_id for (erasure_id,) in connection.execute("SELECT id FROM erasures")}
    return set()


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
