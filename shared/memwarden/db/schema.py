"""Bring a database up to date with the numbered migrations."""

import sqlite3
from importlib.resources import files
from pathlib import Path

from memwarden.db import copies
from memwarden.errors import StartupError


def migrations() -> dict[int, str]:
    folder = files("memwarden.db") / "migrations"
    scripts = {
        int(script.name.partition("_")[0]): script.read_text(encoding="utf-8")
        for script in folder.iterdir()
        if script.name.endswith(".sql")
    }
    return dict(sorted(scripts.items()))


def version_of(path: Path) -> int:
    """The format, or 0 for an empty file. Refuses, without writing, what we could only damage."""
    with copies.reading(path) as connection:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if version > (known := max(migrations())):
        raise StartupError(
            f"{path} has format {version}, but this memwarden knows only up to {known}. "
            "It was left untouched; upgrade memwarden."
        )
    if (tables or version) and not (version > 0 and {"proposals", "events"} <= tables):
        raise StartupError(f"{path} is a database of some other program. It was left untouched.")
    return version


def migrate(connection: sqlite3.Connection, path: Path, version: int) -> None:
    """Apply all that is missing in one transaction, so a failure leaves the old format whole."""
    missing = {number: script for number, script in migrations().items() if number > version}
    if not missing:
        return
    if version:
        copies.copy(path, copies.automatic(path, f"format-{version}"))
    steps = "\n".join(missing.values())
    try:
        connection.executescript(f"BEGIN;\n{steps}\nPRAGMA user_version = {max(missing)}; COMMIT;")
    except sqlite3.Error:
        connection.rollback()
        raise
