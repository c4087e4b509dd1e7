"""A dump of several users is read once, and feeds an import in each user's own workspace."""

from memwarden.db.paging import Window
from memwarden.db.rows import ImportInputRow, ImportRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.ids import derived_id
from memwarden.model.imports import Import, Phase, ReadOptions
from memwarden.model.names import checked_name
from memwarden_services.imports import inputs, phases, summaries


def objection(dump: ImportRow, user: str) -> str | None:
    """Why this user's items are passed over, if they are."""
    try:
        may_enter = Caller(**dump["sender"]).may_enter(checked_name(user))
    except ValueError:
        return "items of users whose id cannot name a workspace"
    return None if may_enter else "items of users whose workspace this token may not enter"


def share_of(
    tx: Transaction, dump: ImportRow, file: ImportInputRow, user: str
) -> tuple[ImportRow, ImportInputRow]:
    """The user's import, and in it the file, which is read for it and never by it."""
    options = ReadOptions(**file["options"] | {"per_user": False, "user": user[:200]})
    given = inputs.Input(derived_id("inp", file["id"], user), file["name"], options=options)
    row = tx.find(ImportRow, workspace=user, parent_id=dump["id"])
    import_id = (
        row["id"] if row else inputs.open_import(tx, user, Caller(**dump["sender"]), [given])
    )
    if tx.find(ImportInputRow, id=given.id) is None:
        inputs.add(tx, user, import_id, given, synced=False)
    if row is None:
        tx.update("imports", import_id, parent_id=dump["id"])
    elif row["phase"] == Phase.IDLE:
        phases.enter(tx, import_id, Phase.READING)
    tx.update("import_inputs", given.id, state="read", parent_id=file["id"], synced=file["synced"])
    return tx.get(ImportRow, id=import_id), tx.get(ImportInputRow, id=given.id)


def listed(
    db: Snapshot, workspace: str, import_id: str, window: Window, viewer: Caller
) -> Page[Import]:
    phases.visible(db, workspace, import_id, viewer)
    query = """
        SELECT * FROM imports WHERE parent_id = :id
            AND (:reach IS NULL OR workspace IN (SELECT value FROM json_each(:reach)))
    """
    rows = window.newest(db, ImportRow, query, id=import_id, reach=viewer.workspaces)
    return window.page(rows, lambda row: summaries.get(db, row["workspace"], row["id"], viewer))
