"""Check a ledger's file: its pages, its references, and what must be true of its rows."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from memwarden.db import copies

_SHOWN = 5

_INVARIANTS = {
    "submissions are unfinished, but no work is pending for them": """
        SELECT count(*) FROM submissions AS s WHERE status IN ('accepted', 'processing')
        AND NOT EXISTS (SELECT 1 FROM work WHERE submission_id = s.id AND state != 'failed')
    """,
    "claims are in flight, but no work is pending for them": """
        SELECT count(*) FROM proposals WHERE NOT processed AND id NOT IN (SELECT id FROM work)
    """,
    "claims point outside their source": """
        SELECT count(*) FROM proposals AS p JOIN turns AS t ON t.id = p.turn_id
        WHERE p.span_start < 0 OR p.span_start >= p.span_end
            OR p.span_end > length(CAST(t.content AS BLOB))
    """,
    "HIGH claims became memories without a person": """
        SELECT count(*) FROM memories AS m JOIN proposals AS p ON p.number = m.number
        WHERE m.state = 'live' AND p.risk_level = 'HIGH' AND m.review_status = 'unreviewed'
    """,
    "counts of the queue are wrong": """
        SELECT count(*) FROM (
            SELECT 1 FROM (
                SELECT workspace, risk_level, status, size FROM queue_sizes
                UNION ALL SELECT workspace, risk_level, status, -1 FROM proposals WHERE queued
            )
            GROUP BY workspace, risk_level, status HAVING sum(size) != 0
        )
    """,
}


def faults_in(path: Path) -> list[str]:
    """What is wrong, in words. It only reads, so a core may be running."""
    return damage_in(path) or _findings(path, _inconsistencies)


def damage_in(path: Path) -> list[str]:
    return _findings(path, _damage)


def unpurged_in(path: Path) -> int:
    """How many erases have not yet cleared the files."""
    with copies.reading(path) as connection:
        query = "SELECT id FROM erasures WHERE purged_at IS NULL"
        return len(connection.execute(query).fetchall())


def _findings(path: Path, check: Callable[[sqlite3.Connection], list[str]]) -> list[str]:
    try:
        with copies.reading(path) as connection:
            connection.execute("BEGIN")
            return check(connection)
    except sqlite3.Error as error:
        return [str(error)]


def _damage(connection: sqlite3.Connection) -> list[str]:
    findings = connection.execute(f"PRAGMA integrity_check({_SHOWN})").fetchall()
    return [" ".join(finding.split()) for (finding,) in findings if finding != "ok"]


def _inconsistencies(connection: sqlite3.Connection) -> list[str]:
    orphans = {(row[0], row[2]) for row in connection.execute("PRAGMA foreign_key_check")}
    counts = {what: connection.execute(query).fetchone()[0] for what, query in _INVARIANTS.items()}
    return [
        *(f"rows of {table} refer to missing {parent}" for table, parent in sorted(orphans)),
        *(f"{count} {what}" for what, count in counts.items() if count),
    ]
