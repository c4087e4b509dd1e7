"""Open an import, keep track of its files, and remember them as known sources."""

from dataclasses import dataclass

from memwarden.db.paging import LAST, Window
from memwarden.db.rows import SubmissionRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict, Forbidden, NotFound
from memwarden.ledger import work, workspaces
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.events import EventType
from memwarden.model.ids import derived_id, random_id
from memwarden.model.imports import KnownSource, Phase
from memwarden.rules.privacy import scrub
from memwarden.rules.redaction import redact
from memwarden_services.imports import phases


@dataclass
class Input:
    """A file or folder to read. Without a `path` it is an upload, stored under its id."""

    id: str
    name: str
    path: str | None = None
    hint: str | None = None
    user: str | None = None

    def __post_init__(self) -> None:
        self.name, self.hint = scrub(self.name), scrub(self.hint)


def open_import(
    tx: Transaction, workspace: str, sender: Caller, given: list[Input], *, synced: bool = False
) -> str:
    import_id, more = random_id("imp"), len(given) - 1
    workspaces.ensure(tx, workspace)
    tx.insert(
        "imports",
        id=import_id,
        workspace=workspace,
        name=given[0].name + (f" and {more} more" if more else ""),
        sender=sender,
        actor=sender.actor,
        phase=Phase.READING,
        created_at=tx.now,
    )
    for each in given:
        _add(tx, workspace, import_id, each, synced=synced)
    phases.enter(tx, import_id, Phase.READING)
    tx.emit(workspace, EventType.IMPORT_STARTED, sender.actor, import_id=import_id)
    return import_id


def retry(
    tx: Transaction, workspace: str, import_id: str, caller: Caller, mended: list[Input]
) -> None:
    """Try again what failed. A mended file takes the place of a failed one of the same name."""
    row = phases.idle(tx, workspace, import_id, caller)
    if not mended and not is_retryable(tx, import_id):
        raise Conflict(
            "Nothing here can be tried again. Uploads are not kept: to mend one, send it to "
            "/api/harvest/preview?retry=IMPORT_ID."
        )
    names = {each.name for each in mended}
    for failed in _failed(tx, import_id):
        if failed["name"] in names:
            tx.execute("DELETE FROM import_inputs WHERE id = :id", id=failed["id"])
        elif failed["path"]:
            if not caller.reviews_everything:
                raise Forbidden("Only a reviewer of every workspace may have a path read again.")
            tx.update("import_inputs", failed["id"], state="due")
    for each in mended:
        _add(tx, workspace, import_id, each, synced=False)
    for submission in tx.select(
        SubmissionRow,
        "SELECT * FROM submissions WHERE import_id = :id AND status = 'failed'",
        id=import_id,
    ):
        work.retry(tx, submission, caller.actor)
    phases.clear_failures(tx, import_id)
    phases.enter(tx, row["id"], Phase.READING, actor=caller.actor)
    tx.emit(workspace, EventType.IMPORT_RETRIED, caller.actor, import_id=import_id)


def is_retryable(db: Snapshot, import_id: str) -> bool:
    return any(failed["path"] for failed in _failed(db, import_id)) or bool(
        db.value(
            """
            SELECT 1 FROM submissions WHERE import_id = :id AND status = 'failed'
            UNION ALL SELECT 1 FROM import_failures WHERE import_id = :id AND input_id IS NULL
            LIMIT 1
            """,
            id=import_id,
        )
    )


def due(db: Snapshot, import_id: str) -> list[Input]:
    rows = db.rows(
        """
        SELECT id, name, path, hint, user FROM import_inputs
        WHERE import_id = :id AND state = 'due' ORDER BY number
        """,
        id=import_id,
    )
    return [Input(**row) for row in rows]


def still_due(db: Snapshot, input_ids: list[str]) -> set[str]:
    return set(
        db.column(
            """
            SELECT id FROM import_inputs
            WHERE id IN (SELECT value FROM json_each(:ids)) AND state = 'due'
            """,
            ids=input_ids,
        )
    )


def known_sources(
    db: Snapshot, workspace: str, window: Window, viewer: Caller
) -> Page[KnownSource]:
    """Each as it was last read, the latest first."""
    rows = db.rows(
        """
        SELECT n.* FROM imports AS i JOIN import_inputs AS n ON n.import_id = i.id
        WHERE i.workspace = :workspace AND n.number < :after
            AND n.number = (SELECT max(number) FROM import_inputs WHERE source_id = n.source_id)
        ORDER BY n.number DESC LIMIT :limit
        """,
        workspace=workspace,
        after=window.after(LAST)[0],
        limit=window.fetch,
    )
    return window.page(rows, lambda row: _known_source(db, row, viewer))


def sync(tx: Transaction, workspace: str, source_id: str, caller: Caller) -> str:
    """Read a known source again, as a new import. One that is being read is not read twice."""
    last = tx.row(
        """
        SELECT n.*, i.phase FROM import_inputs AS n JOIN imports AS i ON i.id = n.import_id
        WHERE n.source_id = :id AND i.workspace = :workspace ORDER BY n.number DESC LIMIT 1
        """,
        id=source_id,
        workspace=workspace,
    )
    if last is None:
        raise NotFound(f"The workspace {workspace} has no known source with that id.")
    if not last["path"]:
        raise Conflict(
            "That source was uploaded, and uploads are not kept. Upload it again: only what is "
            "new will be proposed."
        )
    if last["phase"] == Phase.READING:
        return str(last["import_id"])
    again = Input(random_id("inp"), last["name"], last["path"], last["hint"], last["user"])
    return open_import(tx, workspace, caller, [again], synced=True)


def _add(tx: Transaction, workspace: str, import_id: str, given: Input, *, synced: bool) -> None:
    tx.insert(
        "import_inputs",
        id=given.id,
        import_id=import_id,
        source_id=derived_id("src", workspace, given.path or f"upload:{given.name}"),
        name=given.name,
        path=given.path,
        hint=given.hint,
        user=given.user and redact(given.user),
        synced=synced,
        state="due",
    )


def _failed(db: Snapshot, import_id: str) -> list[Row]:
    return db.rows(
        """
        SELECT * FROM import_inputs AS n
        WHERE import_id = :id AND (
            state = 'cancelled' OR EXISTS (SELECT 1 FROM import_failures WHERE input_id = n.id)
        )
        """,
        id=import_id,
    )


def _known_source(db: Snapshot, row: Row, viewer: Caller) -> KnownSource:
    path = row["path"] if viewer.reviews_everything else None
    (last,) = db.rows("SELECT * FROM imports WHERE id = :id", id=row["import_id"])
    return KnownSource(
        id=row["source_id"],
        name=row["name"],
        path=path,
        syncable=path is not None,
        source=max(row["formats"], key=row["formats"].get, default=None),
        last_import_id=last["id"],
        last_status=phases.status_of(db, last),
        last_read_at=last["created_at"],
    )
