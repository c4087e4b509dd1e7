"""Fold a claim into an earlier one that says the same. It becomes a further source."""

from memwarden.db.transaction import Row, Snapshot
from memwarden.db.vectors import ClaimState
from memwarden.ledger import accesses, claims, conflicts, contradictions, risk
from memwarden.ledger.journal import Entry
from memwarden.model.proposal import ProposalStatus


def absorb(entry: Entry, duplicate: Row, original: Row) -> None:
    """A merge hides no conflict: the original takes over those of its duplicate."""
    tx = entry.tx
    opposed = conflicts.standing_against(tx, duplicate)
    entry.change(
        "proposals", duplicate["id"], status=ProposalStatus.MERGED, duplicate_of=original["id"]
    )
    entry.emit(
        "PROPOSAL_MERGED", proposal_id=duplicate["id"], duplicate_of=claims.public_id(original)
    )
    if original["standing"] == ClaimState.LIVE:
        accesses.record(tx, {original["memory_id"]: 1})
    for other in opposed:
        if conflicts.mark(tx, original, other, other["conflict"]):
            risk.reassess(tx, original["id"], card_changed=True)
            if original["standing"] == other["standing"] == ClaimState.LIVE:
                contradictions.open_between(tx, original, other)


def same_words(db: Snapshot, claim: Row) -> list[Row]:
    """Claims that repeat this one to the letter, which takes no model to see."""
    return db.rows(
        """
        SELECT * FROM claims
        WHERE workspace = :workspace AND wording = :wording AND id != :id AND settled
            AND status IN ('PENDING', 'DEFERRED', 'APPROVED', 'EDITED')
            AND speaker IS :speaker AND entity_id = :entity_id AND temporal_context = :when
        """,
        workspace=claim["workspace"],
        wording=claim["wording"],
        id=claim["id"],
        speaker=claim["speaker"],
        entity_id=claim["entity_id"],
        when=claim["temporal_context"],
    )
