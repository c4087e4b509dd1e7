"""Open an import, keep track of its files, and remember them as known sources."""

from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import PurePath
from typing import Self

from memwarden.db.paging import Window
from memwarden.db.rows import ImportInputRow, ImportRow, SubmissionRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, Forbidden, NotFound
from memwarden.ledger import work, workspaces
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.events import EventType
from memwarden.model.ids import derived_id, random_id
from memwarden.model.imports import KnownSource, Phase, ReadOptions
from memwarden.rules.privacy import scrub
from memwarden_services.imports import phases

_SOURCES = """
    SELECT * FROM import_inputs AS n
    WHERE import_id IN (SELECT id FROM imports WHERE workspace = :workspace) AND NOT removed
        AND number = (SELECT max(number) FROM import_inputs WHERE source_id = n.source_id)
"""


@dataclass
class Input:
    """A file or folder to read. Without a `path` it is an upload, stored under its id."""

    id: str
    name: str
    path: str | None = None
    hint: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    source_name: str | None = None

    def __post_init__(self) -> None:
        self.name, self.hint, self.options = scrub(self.name), scrub(self.hint), scrub(self.options)

    @classmethod
    def of(cls, row: ImportInputRow, input_id: str) -> Self:
        options = ReadOptions(**row["options"])
        return cls(input_id, row["name"], row["path"], row["hint"], options, row["source_name"])


def open_import(
    tx: Transaction, workspace: str, sender: Caller, given: list[Input], *, synced: bool = False
) -> str:
    import_id, more = random_id("imp"), len(given) - 1
    workspaces.ensure(tx, workspace)
    tx.insert(
        "imports",
        id=import_id,
        workspace=workspace,
        name=(given[0].source_name or given[0].name) + (f" and {more} more" if more else ""),
        sender=sender,
        actor=sender.actor,
        phase=Phase.READING,
        created_at=tx.now,
    )
    for each in given:
        add(tx, workspace, import_id, each, synced=synced)
    phases.enter(tx, import_id, Phase.READING)
    tx.emit(workspace, EventType.IMPORT_STARTED, sender.actor, import_id=import_id)
    return import_id


def retry(
    tx: Transaction, workspace: str, import_id: str, caller: Caller, mended: list[Input]
) -> None:
    """Try again what failed. A mended file takes a failed one's place once it has been read."""
    row = phases.idle(tx, workspace, import_id, caller)
    if not mended and not is_retryable(tx, import_id):
        raise Conflict(
            "Nothing here can be tried again. Uploads are not kept: to mend one, send it to "
            "/api/harvest/preview?retry=IMPORT_ID."
        )
    names = {each.name for each in mended}
    for failed in _failed(tx, import_id):
        if failed["path"] and failed["name"] not in names:
            if not caller.reviews_everything:
                raise Forbidden("Only a reviewer of every workspace may have a path read again.")
            tx.update("import_inputs", failed["id"], state="due")
    for each in mended:
        add(tx, workspace, import_id, each, synced=False)
    for submission in tx.select(
        SubmissionRow,
        "SELECT * FROM submissions WHERE import_id = :id AND status = 'failed'",
        id=import_id,
    ):
        work.retry(tx, submission, caller.actor)
    phases.clear_failures(tx, import_id)
    first = mended[0].id if mended else None
    phases.enter(tx, row["id"], Phase.READING, actor=caller.actor, request=first)
    tx.emit(workspace, EventType.IMPORT_RETRIED, caller.actor, import_id=import_id)


def drop_mended(tx: Transaction, row: ImportRow) -> None:
    """After a retry was read, drop the failed files that its own files stand for."""
    files = of(tx, row["id"])
    sent = list(dropwhile(lambda each: each["id"] != row["request"], files))
    failed = [each for each in _failed(tx, row["id"]) if each not in sent]
    for old in failed:
        if new := next((n for n in sent if _mends(tx, n, old, alone=len(failed) == 1)), None):
            tx.execute("DELETE FROM import_inputs WHERE id = :id", id=old["id"])
            if row["name"] == old["name"] and not old["conversations"]:
                tx.update("imports", row["id"], name=new["name"])


def _mends(db: Snapshot, new: ImportInputRow, old: ImportInputRow, *, alone: bool) -> bool:
    if not new["conversations"] + new["messages"]:
        return new["name"] == old["name"] and not old["conversations"]
    missing = db.column(
        """
        SELECT conversation FROM import_failures WHERE input_id = :id AND NOT EXISTS (
            SELECT 1 FROM submissions JOIN import_parts ON submission_id = submissions.id
            WHERE import_id = :import_id AND title = conversation
        )
        """,
        id=old["id"],
        import_id=old["import_id"],
    )
    alike = PurePath(new["name"]).stem == PurePath(old["name"]).stem
    return alike or not missing or (alone and not (old["conversations"] and any(missing)))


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
    return [Input.of(row, row["id"]) for row in of(db, import_id) if row["state"] == "due"]


def of(db: Snapshot, import_id: str) -> list[ImportInputRow]:
    query = "SELECT * FROM import_inputs WHERE import_id = :id ORDER BY number"
    return db.select(ImportInputRow, query, id=import_id)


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
    rows = window.newest(db, ImportInputRow, _SOURCES, workspace=workspace)
    return window.page(rows, lambda row: _known_source(db, row, viewer))


def rename(
    tx: Transaction, workspace: str, source_id: str, caller: Caller, name: str
) -> KnownSource:
    _last_read(tx, workspace, source_id)
    change = "UPDATE import_inputs SET source_name = :name WHERE source_id = :id"
    tx.execute(change, name=scrub(name), id=source_id)
    return _known_source(tx, _last_read(tx, workspace, source_id), caller)


def remove(tx: Transaction, workspace: str, source_id: str) -> None:
    """Its imports and their memories stay, and importing it again makes it known again."""
    _last_read(tx, workspace, source_id)
    change = "UPDATE import_inputs SET removed = TRUE, source_name = NULL WHERE source_id = :id"
    tx.execute(change, id=source_id)


def sync(tx: Transaction, workspace: str, source_id: str, caller: Caller) -> str:
    """Read a known source again, as a new import. One that is being read is not read twice."""
    last = _last_read(tx, workspace, source_id)
    if not last["path"]:
        raise Conflict(
            "That source was uploaded, and uploads are not kept. Upload it again: only what is "
            "new will be proposed."
        )
    if phases.during(tx, last["import_id"], Phase.READING):
        return last["import_id"]
    return open_import(tx, workspace, caller, [Input.of(last, random_id("inp"))], synced=True)


def _last_read(db: Snapshot, workspace: str, source_id: str) -> ImportInputRow:
    query = f"{_SOURCES} AND source_id = :id"
    if last := db.first(ImportInputRow, query, workspace=workspace, id=source_id):
        return last
    raise NotFound(f"The workspace {workspace} has no known source with that id.")


def add(tx: Transaction, workspace: str, import_id: str, given: Input, *, synced: bool) -> None:
    source_id = derived_id("src", workspace, given.path or f"upload:{given.name}")
    earlier = tx.find(ImportInputRow, source_id=source_id, removed=False)
    tx.insert(
        "import_inputs",
        id=given.id,
        import_id=import_id,
        source_id=source_id,
        source_name=earlier and earlier["source_name"],
        name=given.name,
        path=given.path,
        hint=given.hint,
        options=given.options,
        synced=synced,
        state="due",
    )


def _failed(db: Snapshot, import_id: str) -> list[ImportInputRow]:
    return db.select(
        ImportInputRow,
        """
        SELECT * FROM import_inputs AS n
        WHERE import_id = :id AND (
            state = 'cancelled' OR EXISTS (SELECT 1 FROM import_failures WHERE input_id = n.id)
        )
        """,
        id=import_id,
    )


def _known_source(db: Snapshot, row: ImportInputRow, viewer: Caller) -> KnownSource:
    path = row["path"] if viewer.reviews_everything else None
    last = db.get(ImportRow, id=row["import_id"])
    return KnownSource(
        id=row["source_id"],
        name=row["source_name"] or row["name"],
        path=path,
        syncable=path is not None,
        source=max(row["formats"], key=row["formats"].__getitem__, default=None),
        last_import_id=last["id"],
        last_status=phases.status_of(db, last),
        last_read_at=last["created_at"],
    )
