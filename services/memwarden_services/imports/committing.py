"""Commit the items that a reviewer chose, and take such a commit back.

Each item is a decision of its own. All of an import's share its id as their batch.
"""

from memwarden.db.rows import ClaimRow, DecisionRow, ImportItemRow, ImportRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, MemwardenError
from memwarden.ledger import claims, conflicts, undo
from memwarden.ledger.journal import Author, dependant_of
from memwarden.model.access import Caller
from memwarden.model.decision import DecidedBy, DecisionOptions
from memwarden.model.events import EventType
from memwarden.model.imports import Phase
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import MetadataEdit
from memwarden_services.decider.decisions import RejectItem, apply
from memwarden_services.decider.previews import CommitItem
from memwarden_services.imports import items, phases, restoring

_STEP = 4
_JOINABLE = (ClaimState.LIVE, ClaimState.WAITING)
_STANDING = """
    SELECT * FROM decisions WHERE batch_id = :id AND undone_at IS NULL AND erased_at IS NULL
"""


def begin(
    tx: Transaction, workspace: str, import_id: str, reviewer: Caller, request: str, size: int
) -> None:
    """Commit the items that have been marked with `request`."""
    phases.idle(tx, workspace, import_id, reviewer)
    phases.clear_failures(tx, import_id)
    phases.enter(tx, import_id, Phase.COMMITTING, actor=reviewer.actor, request=request, total=size)


def step(tx: Transaction, import_id: str) -> None:
    if (row := phases.during(tx, import_id, Phase.COMMITTING)) is None:
        return
    marked = tx.select(
        ImportItemRow,
        "SELECT * FROM import_items WHERE request = :request ORDER BY number LIMIT :limit",
        request=row["request"],
        limit=_STEP,
    )
    for item in marked:
        claim = tx.get(ClaimRow, number=item["number"])
        if claim["state"] != ClaimState.PREVIEW:
            continue
        try:
            with tx.savepoint():
                _commit(tx, row, claim, item)
        except MemwardenError as refusal:
            phases.note_failure(tx, row, f"the item {claim['id']} was left out: {refusal}")
    items.set_all(tx, [item["number"] for item in marked], request=None)
    phases.advance(tx, row, row["done"] + len(marked))
    if len(marked) < _STEP:
        restoring.restore_palaces(tx, row)
        phases.rest(tx, row, EventType.IMPORT_COMMITTED)


def reject(tx: Transaction, workspace: str, reviewer: Caller, batch_id: str, item_id: str) -> None:
    """The item stays in its import, and its source is not asked about it again."""
    claim = claims.in_workspace(tx, workspace, item_id)
    if claim["state"] != ClaimState.PREVIEW:
        return
    for each in [claim, *(t for t in _elsewhere(tx, claim) if t["state"] == ClaimState.PREVIEW)]:
        author = Author(actor=reviewer.actor, decided_by=DecidedBy.USER, batch_id=batch_id)
        apply(tx, workspace, author, RejectItem(each["id"]))


def _elsewhere(db: Snapshot, claim: ClaimRow) -> list[ClaimRow]:
    """The same item in other imports of its file."""
    twins = claims.from_source(db, claim["turn_id"], claim["claim_text"])
    return [t for t in twins if t["processed"] and t["import_id"] != claim["import_id"]]


def check_undo(db: Snapshot, workspace: str, import_id: str, reviewer: Caller) -> int:
    """Refuse if a person has built on the import since. Returns how many decisions stand."""
    phases.idle(db, workspace, import_id, reviewer)
    later = db.first(
        DecisionRow,
        """
        SELECT d.* FROM decisions AS own
        CROSS JOIN effects AS mine ON mine.decision = own.number
        CROSS JOIN effects AS e ON e.target_id = mine.target_id AND e.decision > mine.decision
        CROSS JOIN decisions AS d ON d.number = e.decision
        WHERE own.batch_id = :id AND own.undone_at IS NULL AND own.erased_at IS NULL
            AND d.undone_at IS NULL AND d.batch_id IS NOT :id AND d.decided_by = 'USER'
        ORDER BY d.number DESC LIMIT 1
        """,
        id=import_id,
    )
    if later:
        raise Conflict(f"A later decision depends on it. Undo that one first: {later['id']}")
    return int(db.value(f"SELECT count(*) FROM ({_STANDING})", id=import_id))


def begin_undo(
    tx: Transaction, workspace: str, import_id: str, reviewer: Caller, size: int
) -> None:
    phases.idle(tx, workspace, import_id, reviewer)
    phases.clear_failures(tx, import_id)
    phases.enter(tx, import_id, Phase.UNDOING, actor=reviewer.actor, total=size)


def undo_step(tx: Transaction, import_id: str, before: int) -> int | None:
    """Returns the number to go on from, or None when it is over."""
    if (row := phases.during(tx, import_id, Phase.UNDOING)) is None:
        return None
    decisions = tx.select(
        DecisionRow,
        f"{_STANDING} AND number < :before ORDER BY number DESC LIMIT :limit",
        id=import_id,
        before=before,
        limit=_STEP,
    )
    for decision in decisions:
        try:
            with tx.savepoint():
                _take_back(tx, decision, row["actor"])
        except Conflict as refusal:
            phases.note_failure(tx, row, f"an item stays committed: {refusal}")
    if not decisions:
        phases.rest(tx, row, EventType.IMPORT_UNDONE)
        return None
    phases.advance(tx, row, row["done"] + len(decisions))
    return int(decisions[-1]["number"])


def _take_back(tx: Transaction, decision: DecisionRow, actor: str) -> None:
    """Automatic decisions that rest on it go with it, so what merged into it waits again."""
    while (later := dependant_of(tx, decision)) and later["decided_by"] == DecidedBy.SYSTEM:
        _take_back(tx, later, actor)
    merged_in = tx.select(
        DecisionRow,
        """
        SELECT d.* FROM proposals AS p CROSS JOIN decisions AS d ON d.proposal_id = p.id
        WHERE p.duplicate_of = :id AND d.decision = 'MERGE' AND d.decided_by = 'SYSTEM'
            AND d.undone_at IS NULL AND d.number > :number
        """,
        id=decision["proposal_id"],
        number=decision["number"],
    )
    for merge in merged_in:
        undo.reverse(tx, merge, actor)
    undo.reverse(tx, decision, actor)


def _commit(tx: Transaction, row: ImportRow, claim: ClaimRow, item: ImportItemRow) -> None:
    author = Author(actor=row["actor"], decided_by=DecidedBy.USER, batch_id=row["id"])
    edits = DecisionOptions(new_text=item["new_text"], new_confidence=item["new_confidence"])
    if item["record"]:
        restoring.restore(tx, row, author, claim, item, edits)
        return
    twins = _elsewhere(tx, claim)
    if any(claims.original(tx, twin)["state"] == ClaimState.REFUSED for twin in twins):
        raise Conflict("it was rejected in another import of the same source")
    original = None if edits.changes_anything else _original(tx, claim, item)
    if item["category"] and not original:
        tags = [*claim["metadata"]["tags"], item["category"].lower()]
        edits = edits.model_copy(update={"metadata": MetadataEdit.model_construct(tags=tags)})
    older, newer = _predecessors(tx, claim["id"]), _successors(tx, item["history_of"])
    command = CommitItem(claim["id"], edits, original["id"] if original else None, older, newer)
    apply(tx, row["workspace"], author, command)
    memory = claims.original(tx, claims.get(tx, claim["id"]))
    for twin in (each for each in twins if each["state"] == ClaimState.PREVIEW):
        # There it is known now, in whichever words it was committed.
        tx.update("proposals", twin["id"], duplicate_of=memory["id"])
        items.set_all(tx, [twin["number"]], duplicate_text_hash=memory["text_hash"], new_text=None)


def _original(db: Snapshot, claim: ClaimRow, item: ImportItemRow) -> ClaimRow | None:
    """What it repeats outside its import. That may have changed, or come, since the preview."""
    candidates = [c for c in claims.same_words(db, claim) if c["import_id"] != claim["import_id"]]
    found = claims.find(db, claim["duplicate_of"]) if claim["duplicate_of"] else None
    if found and found["text_hash"] == item["duplicate_text_hash"]:
        candidates.append(claims.original(db, found))
    opposed = conflicts.ever(db, claim["id"])
    fitting = [
        other
        for other in candidates
        if other["state"] in _JOINABLE
        and other["id"] not in opposed
        and other["expires_at"] == claim["expires_at"]
    ]
    return min(fitting, key=lambda other: other["state"] != ClaimState.LIVE, default=None)


def _successors(db: Snapshot, proposal_id: str | None) -> list[str]:
    found = []
    while proposal_id and (claim := claims.find(db, proposal_id)):
        found.append(proposal_id)
        proposal_id = db.value(
            "SELECT history_of FROM import_items WHERE number = :number", number=claim["number"]
        )
    return found


def _predecessors(db: Snapshot, proposal_id: str) -> list[str]:
    found, unexplored = [], [proposal_id]
    while unexplored:
        for older in db.select(
            ClaimRow,
            """
            SELECT c.* FROM import_items AS i CROSS JOIN claims AS c ON c.number = i.number
            WHERE i.history_of = :id
            """,
            id=unexplored.pop(),
        ):
            if claims.is_memory(older):
                found.append(older["id"])
            else:
                unexplored.append(older["id"])
    return found
