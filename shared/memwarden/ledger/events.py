"""Read the continuity log, as an audit trail or as an outbox."""

from memwarden.db.paging import LAST, Window
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Gone
from memwarden.ledger import aliases
from memwarden.model.base import Page
from memwarden.model.events import Event

_BATCH = 200


def audit(
    db: Snapshot,
    workspaces: str | list[str] | None,
    window: Window,
    *,
    after: int = 0,
    event_type: str | None = None,
    newest_first: bool = False,
) -> Page[Event]:
    """Of one workspace, of several, or with None of all."""
    if isinstance(name := workspaces, str) and (erased := aliases.find(db, name)):
        page = audit(
            db,
            [name, erased["alias"]],
            window,
            after=after,
            event_type=event_type,
            newest_first=newest_first,
        )
        named = [event.model_copy(update={"workspace": name}) for event in page.items]
        return Page(items=named, next_cursor=page.next_cursor)
    if isinstance(workspaces, list):
        where = "workspace IN (SELECT value FROM json_each(:workspace))"
    else:
        where = "workspace = :workspace" if workspaces else "1"
    beyond, order = ("<", "DESC") if newest_first else (">", "ASC")
    rows = db.rows(
        f"""
        SELECT * FROM events
        WHERE {where} AND id > :after AND id {beyond} :cursor AND (:type IS NULL OR type = :type)
        ORDER BY id {order} LIMIT :limit
        """,
        workspace=workspaces,
        type=event_type,
        after=after if newest_first else max(after, window.after(0)[0]),
        cursor=window.after(LAST if newest_first else 0)[0],
        limit=window.fetch,
    )
    return window.page(rows, as_event, "id")


def latest_id(db: Snapshot) -> int:
    return db.value("SELECT max(id) FROM events") or 0


def require_known(db: Snapshot, event_id: int) -> None:
    """Waiting at an id that the log has not reached would miss all events up to it in silence."""
    issued = db.value("SELECT seq FROM sqlite_sequence WHERE name = 'events'") or 0
    if event_id > issued:
        raise Gone(
            f"The cursor {event_id} is unknown: no event here has had that id, so it is from "
            "another ledger. Read the present state, and follow from now or with after=0."
        )


def previous_ids(db: Snapshot, batch: list[Event]) -> list[int]:
    """For each in a run, the one before in its workspace. It lets a reader tell a gap."""
    query = "SELECT coalesce(max(id), 0) FROM events WHERE workspace = :workspace AND id < :id"
    latest, found = dict[str, int](), []
    for event in batch:
        name = event.workspace
        found.append(latest.get(name) or db.value(query, workspace=name, id=event.id))
        latest[name] = event.id
    return found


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


def is_seen(db: Snapshot, reader: str, event_id: int) -> bool:
    query = "SELECT 1 FROM counters WHERE name = :name AND value >= :id"
    return bool(db.value(query, name=f"cursor:{reader}", id=event_id))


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
