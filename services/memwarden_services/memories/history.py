"""Tell a memory's story from its sources, the decisions that touched it, and its events."""

from collections.abc import Iterator

from memwarden.db.rows import DecisionRow, EffectRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.ledger import claims
from memwarden.model.access import Caller
from memwarden.model.events import SYSTEM_ACTOR
from memwarden.model.memory import Difference, Memory, MemoryState, ReviewStatus, Step
from memwarden_services.memories import queries

_WORDED = ("text", "metadata")
_UNTOLD = ("reviewed_by", "reviewed_at", "stale", "trusted")


def of(db: Snapshot, workspace: str, memory_id: str, viewer: Caller) -> list[Step]:
    """Oldest first. Only a reviewer sees earlier wordings, and the reasons that were given."""
    memory = queries.get(db, workspace, memory_id, viewer)
    tellers = (_sayings, _decisions, _expiries, _contradictions)
    steps = sorted((s for tell in tellers for s in tell(db, memory)), key=lambda s: s.timestamp)
    return steps if viewer.is_reviewer else [_veiled(step, memory) for step in steps]


def _sayings(db: Snapshot, memory: Memory) -> Iterator[Step]:
    for place, source in enumerate(memory.sources):
        (said,) = db.rows(
            """
            SELECT p.created_at AS timestamp, p.claim_text AS text, s.actor
            FROM proposals AS p JOIN submissions AS s ON s.id = p.submission_id WHERE p.id = :id
            """,
            id=source.proposal_id,
        )
        yield Step(type="repeated" if place else "said", source=source, **said)


def _decisions(db: Snapshot, memory: Memory) -> Iterator[Step]:
    decisions = db.select(
        DecisionRow,
        """
        SELECT * FROM decisions WHERE number IN (
            SELECT decision FROM effects WHERE target_id IN (:id, :proposal_id)
        ) AND json_extract(details, '$.restores') IS NULL ORDER BY number
        """,
        id=memory.id,
        proposal_id=memory.proposal_id,
    )
    for decision in decisions:
        before, after = _net_effect(db, decision, memory.id)
        changes = [
            Difference(field=name, before=before[name], after=after[name])
            for name in after
            if before[name] != after[name] and name not in _UNTOLD
        ]
        told: Row = {"decision_id": decision["id"], "decision": decision["decision"]}
        replaced = decision["details"].get("superseded_ids", [])
        yield Step.model_validate(
            {
                "type": _kind(decision, {change.field: change for change in changes}, after),
                "text": after.get("text"),
                "undone": decision["undone_at"] is not None,
                "changes": changes,
                "related_ids": [after["superseded_by"]] if memory.id in replaced else replaced,
                **{
                    name: decision[name]
                    for name in ("timestamp", "actor", "on_behalf_of", "reason")
                },
                **told,
            }
        )
        if decision["undone_at"]:
            back = [Difference(field=c.field, before=c.after, after=c.before) for c in changes]
            when, who = decision["undone_at"], decision["undone_by"]
            yield Step(
                type="undone",
                timestamp=when,
                actor=who,
                on_behalf_of=decision["undone_on_behalf_of"],
                changes=back,
                **told,
            )


def _net_effect(db: Snapshot, decision: DecisionRow, memory_id: str) -> tuple[Row, Row]:
    before: Row = {}
    after: Row = {}
    for effect in db.select(
        EffectRow,
        "SELECT * FROM effects WHERE target_id = :id AND decision = :number ORDER BY number",
        id=memory_id,
        number=decision["number"],
    ):
        before, after = effect["before"] | before, after | effect["after"]
    return before, after


def _kind(decision: DecisionRow, changes: dict[str, Difference], after: Row) -> str:
    if state := changes.get("state"):
        if state.before == MemoryState.WITHDRAWN:
            return "committed"
        revived = state.after == MemoryState.LIVE or state.before == MemoryState.ARCHIVED
        return "restored" if revived else str(state.after)
    if changes.keys() & {"confidence", *_WORDED}:
        return "edited"
    if after.get("review_status") == ReviewStatus.APPROVED and "store" not in changes:
        return "confirmed"
    return "changed" if after or decision["decision"] == "CHANGE" else "decided"


def _expiries(db: Snapshot, memory: Memory) -> list[Step]:
    events = db.rows(
        "SELECT timestamp, actor FROM events WHERE proposal_id = :id AND type = 'CLAIM_EXPIRED'",
        id=memory.proposal_id,
    )
    return [Step(type="expired", **event) for event in events]


def _contradictions(db: Snapshot, memory: Memory) -> Iterator[Step]:
    for found in db.rows(
        """
        SELECT created_at, iif(proposal_id = :id, other_id, proposal_id) AS other_id
        FROM contradictions WHERE (proposal_id = :id OR other_id = :id) AND status != 'unopened'
        """,
        id=memory.proposal_id,
    ):
        other = claims.public_id(claims.get(db, found["other_id"]))
        when = found["created_at"]
        yield Step(type="contradicted", timestamp=when, actor=SYSTEM_ACTOR, related_ids=[other])


def _veiled(step: Step, memory: Memory) -> Step:
    changes = [Difference(field=c.field) if c.field in _WORDED else c for c in step.changes]
    text = step.text if step.text == memory.text else None
    return step.model_copy(update={"text": text, "reason": None, "changes": changes})
