"""One claim as each perspective has it: who holds it, and who says otherwise."""

from itertools import groupby

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot
from memwarden.ledger import cards, claims, commits
from memwarden.ledger.graph import entities
from memwarden.model.access import Caller
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import Standpoint
from memwarden_services.memories import queries


def side_by_side(db: Snapshot, workspace: str, memory_id: str, viewer: Caller) -> list[Standpoint]:
    """Its own first. What still waits is only for those who may read the queue."""
    own = claims.get(db, queries.visible_row(db, workspace, memory_id, viewer)["proposal_id"])
    alike = db.select(
        ClaimRow,
        "SELECT * FROM claims WHERE (workspace, text_hash) = (:name, :hash) AND id != :id",
        name=workspace,
        hash=own["text_hash"],
        id=own["id"],
    )
    # Also those that a reviewer kept beside it: two people can disagree for good.
    opposed = db.select(
        ClaimRow,
        """
        SELECT other.* FROM conflicts AS x
        JOIN claims AS other ON other.id = x.other_id AND other.text_hash = x.other_text_hash
        WHERE x.proposal_id = :id AND x.text_hash = :text_hash ORDER BY other.number
        """,
        id=own["id"],
        text_hash=own["text_hash"],
    )
    subject = entities.root(db, own["entity_id"])
    others = [(c, True) for c in alike if entities.root(db, c["entity_id"]) == subject]
    others += [(c, False) for c in opposed]
    states = (ClaimState.LIVE, ClaimState.WAITING) if viewer.reads_queue else (ClaimState.LIVE,)
    shown = [(own, True), *((c, agrees) for c, agrees in others if c["state"] in states)]
    return [each for c, agrees in shown for each in _standpoints(db, c, viewer, agrees=agrees)]


def _standpoints(
    db: Snapshot, claim: ClaimRow, viewer: Caller, *, agrees: bool
) -> list[Standpoint]:
    supporters = claims.supporters(db, claim["id"])
    sources = cards.sources_of(supporters, viewer, reworded=claim["text"] != claim["claim_text"])
    confidence = {each["perspective_id"]: each["confidence"] for each in reversed(supporters)}
    if claims.is_memory(claim):
        confidence[claim["perspective_id"]] = commits.memory_row(db, claim["memory_id"])[
            "confidence"
        ]
    order = list(dict.fromkeys(source.perspective_id for source in sources))
    sources.sort(key=lambda source: order.index(source.perspective_id))
    return [
        Standpoint(
            perspective_id=name,
            stance="holds" if agrees else "disputes",
            claim_id=claims.public_id(claim),
            text=claim["text"],
            confidence=confidence[name],
            sources=list(said),
        )
        for name, said in groupby(sources, lambda source: source.perspective_id)
    ]
