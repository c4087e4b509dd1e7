"""Make a new ledger from schema.sql, or bring an older one up to it with the migrations."""

import sqlite3
from importlib.resources import files
from pathlib import Path

from memwarden.db import copies, vectors
from memwarden.errors import StartupError
from memwarden.runtime.folder import DataFolder

_FOLDER = files("memwarden.db")
SCHEMA = (_FOLDER / "schema.sql").read_text(encoding="utf-8")
MIGRATIONS = {
    int(script.name.removesuffix(".sql")): script.read_text(encoding="utf-8")
    for script in (_FOLDER / "migrations").iterdir()
    if script.name.endswith(".sql")
}
"""By the format that each leads to."""

OLDEST = min(MIGRATIONS) - 1
CURRENT = max(MIGRATIONS)


def refuse_if_cut(path: Path) -> None:
    """SQLite takes an emptied file for a new one, and opens a cut one until it needs the rest."""
    if not path.exists():
        return
    if size := path.stat().st_size:
        damage = _cut(path, size)
    else:
        # The token is written once a ledger has opened, so this is no first start that was killed.
        damage = "it is empty" if DataFolder(path.parent).reviewer_token.exists() else None
    if damage:
        raise StartupError(
            f"The ledger {path} is damaged: {damage}. It was left untouched. Put a backup back "
            "with `memwarden restore FILE`, or move it away to start afresh."
        )


def _cut(path: Path, size: int) -> str | None:
    log = path.with_name(f"{path.name}-wal")
    logged = log.exists() and log.stat().st_size > 0
    try:
        with copies.reading(path) as connection:
            (whole,) = connection.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()
            if size >= whole > 0:
                return None
            # After a crash, the missing pages may well be in the write-ahead log.
            if (
                logged
                and whole
                and connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
            ):
                return None
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        return str(error)
    return "its end is cut off"


def version_of(path: Path) -> int:
    """The format, or 0 for an empty file. Refuses, without writing, what we could only damage."""
    if sqlite3.sqlite_version_info < (3, 37):
        raise StartupError(
            f"memwarden needs SQLite 3.37 or later, and this Python has {sqlite3.sqlite_version}. "
            "Use a newer build, such as the one from `uv python install`."
        )
    with copies.reading(path) as connection:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if version > CURRENT:
        raise StartupError(
            f"{path} has format {version}, but this memwarden knows only up to {CURRENT}. "
            "It was left untouched; upgrade memwarden."
        )
    if (tables or version) and not (version > 0 and {"proposals", "events"} <= tables):
        raise StartupError(f"{path} is a database of some other program. It was left untouched.")
    if 0 < version < OLDEST:
        raise StartupError(
            f"{path} has format {version}, from before the first release, and cannot be upgraded. "
            "It was left untouched. Export it with the build that wrote it, and import that file."
        )
    return version


def migrate(connection: sqlite3.Connection, path: Path, version: int) -> None:
    """Apply all that is missing in one transaction, so a failure leaves the old format whole."""
    if version == CURRENT:
        return
    steps = SCHEMA
    if version:
        copies.copy(path, copies.automatic(path, f"format-{version}"))
        connection.create_function("packed", 1, vectors.packed, deterministic=True)
        steps = "\n".join(MIGRATIONS[number] for number in range(version + 1, CURRENT + 1))
    try:
        connection.executescript(f"BEGIN;\n{steps}\nPRAGMA user_version = {CURRENT}; COMMIT;")
    except sqlite3.Error:
        connection.rollback()
        raise
