"""Read and copy a ledger's file from outside, whether or not a core is writing to it."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memwarden.model.ids import digest
from memwarden.runtime.folder import DataFolder


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    uri = f"{path.absolute().as_uri()}?mode=ro"
    typed = sqlite3.PARSE_DECLTYPES
    with closing(
        sqlite3.connect(uri, uri=True, isolation_level=None, detect_types=typed)
    ) as connection:
        yield connection


def role_of(database: Path, secret: str) -> str | None:
    """A token's role, for what cannot wait until the core runs. It grants nothing."""
    with suppress(sqlite3.Error), reading(database) as ledger:
        query = "SELECT max(role) FROM tokens WHERE secret_hash = ?"
        role: str | None = ledger.execute(query, [digest(secret)]).fetchone()[0]
        return role
    return None


@contextmanager
def copying(source: Path, target: Path) -> Iterator[sqlite3.Connection]:
    """Yield a copy of one moment of `source`. It then becomes `target`, whole or not at all."""
    descriptor, name = tempfile.mkstemp(".partial", f"{target.name}.", target.parent)
    draft = Path(name)
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as duplicate:
            # Not VACUUM INTO: on a read-only connection, SQLite 3.40 trips over generated columns.
            with reading(source) as original:
                original.backup(duplicate)
            # Leaves one plain file, which can be read without making a WAL beside it.
            duplicate.execute("SELECT 1 FROM sqlite_master").fetchall()
            duplicate.execute("PRAGMA journal_mode = DELETE")
            yield duplicate
        os.fsync(descriptor)
        draft.replace(target)
        _sync_folder(target.parent)
    finally:
        os.close(descriptor)
        draft.unlink(missing_ok=True)


def copy(source: Path, target: Path) -> None:
    with copying(source, target):
        pass


def automatic(database: Path, label: str) -> Path:
    """Where to keep a backup that nobody asked for."""
    folder = DataFolder(database.parent).backups
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"{database.stem}-{label}.db"


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
