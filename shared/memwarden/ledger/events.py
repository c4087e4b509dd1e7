"""Read the continuity log, as an audit trail or as an outbox."""

from memwarden.db.paging import LAST, Window
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.model.base import Page
from memwarden.model.events import Event

_BATCH = 200


def audit(
    db: Snapshot,
    workspace: str,
    window: Window,
    *,
    event_type: str | None = None,
    newest_first: bool = False,
) -> Page[Event]:
    beyond, order = ("<", "DESC") if newest_first else (">", "ASC")
    rows = db.rows(
        f"""
        SELECT * FROM events
        WHERE workspace = :workspace AND id {beyond} :after AND (:type IS NULL OR type = :type)
        ORDER BY id {order} LIMIT :limit
        """,
        workspace=workspace,
        type=event_type,
        after=window.after(LAST if newest_first else 0)[0],
        limit=window.fetch,
    )
    return window.page(rows, as_event, "id")


def latest_id(db: Snapshot) -> int:
    return db.value("SELECT max(id) FROM events") or 0


def workspaces_active_since(db: Snapshot, event_id: int) -> tuple[int, list[str]]:
    """The latest id, and the workspaces in which something happened after `event_id`."""
    names = db.column("SELECT DISTINCT +workspace FROM events WHERE id > :id", id=event_id)
    return latest_id(db), names


def unseen_by(db: Snapshot, reader: str) -> list[Event]:
    """The next events for a named reader, which calls `mark_seen` once they are safely out."""
    rows = db.rows(
        """
        SELECT * FROM events
        WHERE id > coalesce((SELECT value FROM counters WHERE name = :name), 0)
        ORDER BY id LIMIT :limit
        """,
        name=f"cursor:{reader}",
        limit=_BATCH,
    )
    return [as_event(row) for row in rows]


def mark_seen(tx: Transaction, reader: str, event_id: int) -> None:
    tx.execute("REPLACE INTO counters VALUES (:name, :id)", name=f"cursor:{reader}", id=event_id)


def start_reading(tx: Transaction, reader: str) -> None:
    """Let a new reader skip all that happened before it existed."""
    tx.execute(
        "INSERT OR IGNORE INTO counters VALUES (:name, :id)",
        name=f"cursor:{reader}",
        id=latest_id(tx),
    )


def as_event(row: Row) -> Event:
    fields = {name: value for name, value in row.items() if name != "data" and value is not None}
    return Event(**fields, **row["data"])
