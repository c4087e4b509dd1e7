"""Reverse a decision by putting back every value that it changed."""

from dataclasses import dataclass

from memwarden.db.rows import DecisionRow, EffectRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, NotFound
from memwarden.ledger import citations, claims, corrections, learning, risk, work
from memwarden.ledger.journal import Changes, as_decision, dependant_of, recorded
from memwarden.model.decision import MemoryDecision
from memwarden.model.events import EventType
from memwarden.model.lifecycle import ClaimState, may_undo


@dataclass(frozen=True)
class Reversed:
    """A notice: a decision has been undone, and these proposals are as they were before it."""

    tx: Transaction
    decision: DecisionRow
    proposal_ids: list[str]


def undo(
    tx: Transaction, workspace: str, decision_id: str, actor: str, on_behalf_of: str | None = None
) -> list[MemoryDecision]:
    """Undo one decision, or what stands of a batch: all of it, or none."""
    decisions = tx.select(
        DecisionRow,
        "SELECT * FROM decisions WHERE id = :id OR batch_id = :id ORDER BY number DESC",
        id=decision_id,
    )
    if all(decision["workspace"] != workspace for decision in decisions):
        raise NotFound(f"The workspace {workspace} has no decision or batch with that id.")
    if not (decisions := [decision for decision in decisions if decision["erased_at"] is None]):
        raise Conflict("What it decided has been erased, so it cannot be undone.")
    if standing := [decision for decision in decisions if decision["undone_at"] is None]:
        return [reverse(tx, decision, actor, on_behalf_of) for decision in standing]
    if all(decision["undone_by"] != actor for decision in decisions):
        raise Conflict(f"It was already undone by {decisions[0]['undone_by']}.")
    return [as_decision(tx, decision) for decision in decisions]


def reached_by(db: Snapshot, workspace: str, batch_id: str) -> list[str]:
    """The other workspaces that undoing a batch of this one would change, as after a move."""
    names = db.column("SELECT DISTINCT workspace FROM decisions WHERE batch_id = :id", id=batch_id)
    return [name for name in names if name != workspace] if workspace in names else []


def reverse(
    tx: Transaction, decision: DecisionRow, actor: str, on_behalf_of: str | None = None
) -> MemoryDecision:
    _refuse_if_depended_on(tx, decision)
    changes = Changes(tx, may_undo)
    effects = tx.select(
        EffectRow,
        "SELECT * FROM effects WHERE decision = :number ORDER BY number DESC",
        number=decision["number"],
    )
    for effect in effects:
        changes.apply(effect["target_table"], effect["target_id"], effect["before"])
    tx.execute("DELETE FROM links WHERE decision = :number", number=decision["number"])
    for merged_id in decision["details"].get("merged_ids", ()):
        own, other = (claims.get(tx, each) for each in (decision["proposal_id"] or "", merged_id))
        tx.execute(
            "DELETE FROM citations WHERE (claim, cited) = (:own, :other)",
            own=own["number"],
            other=other["number"],
        )
        if own["reasoning"] == corrections.SPELT_OUT:
            citations.cite(tx, own, other, replaces=False)
    tx.update(
        "decisions",
        decision["id"],
        undone_at=tx.now,
        undone_by=actor,
        undone_on_behalf_of=on_behalf_of,
    )
    learning.unlearn(tx, decision)
    tx.emit(
        decision["workspace"],
        EventType.DECISION_REVERSED,
        actor,
        proposal_id=decision["proposal_id"],
        decision_id=decision["id"],
        decision=decision["decision"],
        on_behalf_of=on_behalf_of,
    )
    for before in changes.before.values():
        _emit_update(tx, before, actor)
    changes.finish()
    tx.notify(Reversed(tx, decision, list(changes.before)))
    return recorded(tx, decision["id"])


def _refuse_if_depended_on(db: Snapshot, decision: DecisionRow) -> None:
    if later := dependant_of(db, decision):
        raise Conflict(f"A later decision depends on it. Undo that one first: {later['id']}")


def _emit_update(tx: Transaction, before: claims.Position, actor: str) -> None:
    """Tell subscribers what the undo did to a claim, in the events that they already follow."""
    after = claims.get(tx, before["id"])
    if after["state"] == ClaimState.WAITING:
        # Without this, the gate would at once make the same decision again.
        tx.update("proposals", after["id"], held=True)
        if before["state"] != ClaimState.WAITING:
            work.recheck(tx, after)
            tx.emit_for(after, EventType.PROPOSAL_QUEUED, actor)
    if claims.is_memory(before) or claims.is_memory(after):
        event_type = EventType.CLAIM_UPDATED if claims.is_memory(after) else EventType.CLAIM_ENDED
        tx.emit_for(after, event_type, actor, claim_id=after["memory_id"])
    if before["duplicate_of"]:
        risk.reassess(tx, before["duplicate_of"])
