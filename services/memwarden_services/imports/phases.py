"""Which phase an import is in, how far that has come, and what its status is."""

from datetime import datetime

from memwarden.db.rows import ImportRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict, NotFound
from memwarden.model.access import Caller
from memwarden.model.events import EventType
from memwarden.model.imports import ImportStatus, Phase, Progress

_SHARES_AT_ONCE = 32
_PACE_SECONDS = 1.0
"""A pace that was measured for less than this says nothing about the time left."""


def find(db: Snapshot, import_id: str) -> ImportRow | None:
    return db.find(ImportRow, id=import_id)


def visible(db: Snapshot, workspace: str, import_id: str, viewer: Caller) -> ImportRow:
    row = find(db, import_id)
    if row is None or row["workspace"] != workspace or not may_see(row, viewer):
        raise NotFound(f"The workspace {workspace} has no import with that id.")
    return row


def may_see(row: ImportRow, viewer: Caller) -> bool:
    return viewer.is_reviewer or row["sender"]["id"] == viewer.id


def idle(db: Snapshot, workspace: str, import_id: str, viewer: Caller) -> ImportRow:
    row = visible(db, workspace, import_id, viewer)
    if row["phase"] != Phase.IDLE:
        raise Conflict(f"The import is still {row['phase']}. Wait for that, or cancel it.")
    return row


def during(db: Snapshot, import_id: str, phase: Phase) -> ImportRow | None:
    """None if the import was cancelled, discarded or erased since the step was decided on."""
    row = find(db, import_id)
    return row if row and row["phase"] == phase else None


def under_way(db: Snapshot) -> list[str]:
    """The users' shares of a dump wait until it has been read, and then go a few at a time."""
    reading = "phase = 'reading'"
    return db.column(
        f"""
        SELECT id FROM imports INDEXED BY imports_under_way
        WHERE phase != 'idle' AND (parent_id IS NULL OR NOT {reading})
        UNION ALL SELECT * FROM (
            SELECT id FROM imports AS own INDEXED BY imports_under_way
            WHERE phase != 'idle' AND parent_id NOT NULL
                AND NOT EXISTS (SELECT 1 FROM imports WHERE id = own.parent_id AND {reading})
            ORDER BY number LIMIT :most
        )
        """,
        most=_SHARES_AT_ONCE,
    )


def enter(tx: Transaction, import_id: str, phase: Phase, **values: object) -> None:
    fresh: Row = {"done": 0, "total": None, "share": 0.0, "paced_at": None}
    _move(tx, import_id, phase=phase, **fresh | values)


def rest(tx: Transaction, row: ImportRow, event_type: EventType) -> None:
    """End the phase, and tell subscribers how it ended."""
    _move(tx, row["id"], phase=Phase.IDLE, request=None, share=1.0)
    status = status_of(tx, row | {"phase": Phase.IDLE})
    tx.emit(row["workspace"], event_type, row["actor"], import_id=row["id"], status=status)


def advance(tx: Transaction, row: ImportRow, done: int, share: float | None = None) -> None:
    if share is None:
        share = min(done / max(row["total"] or 0, 1), 1.0)
    pace = {} if row["paced_at"] else {"paced_at": tx.now, "paced_from": share}
    _move(tx, row["id"], done=done, share=share, **pace)


def forget_pace(tx: Transaction) -> None:
    """Time in which the service was down is no part of any pace."""
    tx.execute("UPDATE imports SET paced_at = NULL WHERE phase != 'idle'")


def note_failure(tx: Transaction, row: ImportRow, cause: str) -> None:
    """For what went wrong with the import as a whole. The next request to it clears this."""
    tx.insert("import_failures", import_id=row["id"], origin=row["name"], cause=cause)


def clear_failures(tx: Transaction, import_id: str) -> None:
    tx.execute(
        "DELETE FROM import_failures WHERE import_id = :id AND input_id IS NULL", id=import_id
    )


def give_up(tx: Transaction, import_id: str, cause: str) -> None:
    if row := find(tx, import_id):
        note_failure(tx, row, f"it stopped while {row['phase']}: {cause}")
        rest(tx, row, EventType.IMPORT_FAILED)


def progress_of(db: Snapshot, row: ImportRow) -> Progress:
    return Progress(
        **row, import_id=row["id"], status=status_of(db, row), seconds_left=_seconds_left(db, row)
    )


def news(db: Snapshot, since: int | None) -> tuple[int, list[tuple[ImportRow, Progress]]]:
    """The latest revision, and the imports that moved after `since`; at first, those under way."""
    condition = "phase != 'idle'" if since is None else "revision > :since"
    rows = db.select(ImportRow, f"SELECT * FROM imports WHERE {condition}", since=since)
    latest = db.value("SELECT value FROM counters WHERE name = 'import_revisions'") or 0
    return latest, [(row, progress_of(db, row)) for row in rows]


def status_of(db: Snapshot, row: ImportRow) -> ImportStatus:
    """Worked out afresh, because an item can also be undone or erased by itself."""
    if row["phase"] != Phase.IDLE:
        return ImportStatus.PROCESSING
    if is_committed(db, row["id"]):
        return ImportStatus.COMMITTED
    (facts,) = db.rows(
        """
        SELECT
            EXISTS (SELECT 1 FROM import_failures WHERE import_id = :id)
                OR EXISTS (SELECT 1 FROM submissions WHERE import_id = :id AND status = 'failed')
                AS failed,
            EXISTS (SELECT 1 FROM import_inputs WHERE import_id = :id AND conversations) AS read,
            EXISTS (SELECT 1 FROM proposals WHERE import_id = :id) AS found
        """,
        id=row["id"],
    )
    if facts["failed"]:
        return ImportStatus.PARTIAL if facts["read"] or facts["found"] else ImportStatus.ERROR
    return ImportStatus.PREVIEW if facts["found"] else ImportStatus.EMPTY


def is_committed(db: Snapshot, import_id: str) -> bool:
    return bool(
        db.value(
            "SELECT 1 FROM proposals WHERE import_id = :id AND NOT preview LIMIT 1", id=import_id
        )
    )


def _move(tx: Transaction, import_id: str, **values: object) -> None:
    tx.update("imports", import_id, revision=tx.count_up("import_revisions"), **values)


def _seconds_left(db: Snapshot, row: ImportRow) -> float | None:
    if row["phase"] == Phase.IDLE:
        return 0.0
    if not row["paced_at"]:
        return None
    spent = (db.now - datetime.fromisoformat(row["paced_at"])).total_seconds()
    gained = row["share"] - (row["paced_from"] or 0)
    if spent < _PACE_SECONDS or gained <= 0:
        return None
    return round(spent * (1 - row["share"]) / gained, 1)
