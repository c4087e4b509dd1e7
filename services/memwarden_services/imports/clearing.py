"""Cancel what an import has not done yet, or discard what it has not committed.

Each step returns the number to go on from, or None when its pass is over.
"""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import claims, work
from memwarden.ledger.graph import entities
from memwarden.model.access import Caller
from memwarden.model.events import EventType
from memwarden.model.imports import Phase
from memwarden.model.lifecycle import ClaimState
from memwarden_services.erasure import removal
from memwarden_services.erasure.removal import AMONG
from memwarden_services.imports import parts, phases

_STEP = 20


def cancel(tx: Transaction, workspace: str, import_id: str, caller: Caller) -> None:
    """What was extracted so far stays as a preview, and what was committed stays committed."""
    row = phases.visible(tx, workspace, import_id, caller)
    if row["phase"] in (Phase.READING, Phase.EXTRACTING):
        _stop_reading(tx, import_id, also_read=True)
        tx.execute(
            """
            INSERT INTO import_failures (import_id, input_id, origin, cause)
            SELECT import_id, id, :name, 'it was cancelled before all of it had been extracted'
            FROM import_inputs WHERE import_id = :id ORDER BY number LIMIT 1
            """,
            id=import_id,
            name=row["name"],
        )
        phases.enter(tx, import_id, Phase.CANCELLING, actor=caller.actor)
        tx.emit(workspace, EventType.IMPORT_CANCELLED, caller.actor, import_id=import_id)
    elif row["phase"] in (Phase.COMMITTING, Phase.UNDOING):
        phases.rest(tx, row | {"actor": caller.actor}, EventType.IMPORT_CANCELLED)


def cancel_jobs(tx: Transaction, import_id: str, after: int) -> int | None:
    """Their turns go too, so that importing them again finds them new."""
    found = _submissions(tx, import_id, Phase.CANCELLING, after)
    for submission in found:
        for job_id in tx.column(
            "SELECT id FROM work WHERE submission_id = :id AND stage = 'extract'",
            id=submission["id"],
        ):
            tx.execute("DELETE FROM turns WHERE job_id = :id", id=job_id)
            work.complete(tx, job_id)
    if not found and phases.during(tx, import_id, Phase.CANCELLING):
        parts.await_extraction(tx, import_id)
    return found[-1]["number"] if found else None


def discard(tx: Transaction, workspace: str, import_id: str, caller: Caller) -> None:
    phases.visible(tx, workspace, import_id, caller)
    _stop_reading(tx, import_id, also_read=False)
    phases.enter(tx, import_id, Phase.DISCARDING, actor=caller.actor, request=None)


def discard_work(tx: Transaction, import_id: str, after: int) -> int | None:
    """The first pass: nothing more comes out of the pipeline."""
    found = _submissions(tx, import_id, Phase.DISCARDING, after)
    for submission in found:
        pending = tx.column(
            "DELETE FROM work WHERE submission_id = :id RETURNING id", id=submission["id"]
        )
        for job_id in pending:
            tx.execute("DELETE FROM turns WHERE job_id = :id", id=job_id)
        if pending:
            work.finish(tx, submission["id"], error=None)
    return found[-1]["number"] if found else None


def discard_items(tx: Transaction, import_id: str, after: int) -> int | None:
    """The second pass. Rejections stay, so that they are still not asked again."""
    if not phases.during(tx, import_id, Phase.DISCARDING):
        return None
    found = tx.select(
        ClaimRow,
        "SELECT * FROM claims WHERE import_id = :id AND number > :after ORDER BY number LIMIT :n",
        id=import_id,
        after=after,
        n=_STEP,
    )
    previews = (claim["id"] for claim in found if claim["state"] == ClaimState.PREVIEW)
    said = [supporter["id"] for each in previews for supporter in claims.supporters(tx, each)]
    turn_ids = tx.column(f"SELECT DISTINCT turn_id FROM proposals WHERE id {AMONG}", ids=said)
    drop(tx, said)
    for turn_id in turn_ids:
        _reopen(tx, turn_id)
    return found[-1]["number"] if found else None


def discard_text(tx: Transaction, import_id: str, after: int) -> int | None:
    """The last pass: conversations that nothing is left of, and then perhaps the import itself."""
    found = _submissions(tx, import_id, Phase.DISCARDING, after)
    for submission_id in (submission["id"] for submission in found):
        if not tx.value("SELECT 1 FROM proposals WHERE submission_id = :id", id=submission_id):
            tx.execute("DELETE FROM turns WHERE submission_id = :id", id=submission_id)
            tx.execute("DELETE FROM submissions WHERE id = :id", id=submission_id)
    if not found and (row := phases.during(tx, import_id, Phase.DISCARDING)):
        entities.forget(tx, row["workspace"])
        phases.rest(tx, row, EventType.IMPORT_DISCARDED)
        if not tx.value("SELECT 1 FROM submissions WHERE import_id = :id LIMIT 1", id=import_id):
            tx.execute("DELETE FROM imports WHERE id = :id", id=import_id)
    return found[-1]["number"] if found else None


def drop(tx: Transaction, proposal_ids: list[str]) -> None:
    """Delete previews as if they had never been proposed. Nothing outside them rests on them."""
    numbers = tx.column(f"SELECT number FROM proposals WHERE id {AMONG}", ids=proposal_ids)
    for table, own, other, ids in (
        ("neighbours", "number", "other", numbers),
        ("conflicts", "proposal_id", "other_id", proposal_ids),
    ):
        others = f"SELECT {other} FROM {table} WHERE {own} {AMONG}"
        tx.execute(f"DELETE FROM {table} WHERE {own} IN ({others}) AND +{other} {AMONG}", ids=ids)
        tx.execute(f"DELETE FROM {table} WHERE {own} {AMONG}", ids=ids)
    tx.execute(f"DELETE FROM work WHERE id {AMONG}", ids=proposal_ids)
    removal.delete(tx, "proposals", f"id {AMONG}", ids=proposal_ids)


def _reopen(tx: Transaction, turn_id: int) -> None:
    """Importing the message again is to offer what is discarded now."""
    if tx.value("SELECT 1 FROM proposals WHERE turn_id = :id LIMIT 1", id=turn_id):
        tx.execute("UPDATE turns SET reopened = TRUE WHERE id = :id", id=turn_id)
    else:
        tx.execute("DELETE FROM turns WHERE id = :id", id=turn_id)


def _stop_reading(tx: Transaction, import_id: str, *, also_read: bool) -> None:
    tx.execute(
        """
        UPDATE import_inputs SET state = 'cancelled'
        WHERE import_id = :id AND (state = 'due' OR :also_read)
        """,
        id=import_id,
        also_read=also_read,
    )


def _submissions(db: Snapshot, import_id: str, phase: Phase, after: int) -> list[Row]:
    if not phases.during(db, import_id, phase):
        return []
    return db.rows(
        """
        SELECT number, id FROM submissions WHERE import_id = :id AND number > :after
        ORDER BY number LIMIT :limit
        """,
        id=import_id,
        after=after,
        limit=_STEP,
    )
