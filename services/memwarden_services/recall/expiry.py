"""Mark the memories whose time has passed."""

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger.journal import Changes
from memwarden.model.ids import proposal_id_of
from memwarden_services.memories.queries import NEWLY_STALE

_BATCH = 20


def expired(db: Snapshot) -> list[Row]:
    """Some of the memories whose time has passed, and that are not yet marked."""
    return db.rows(
        f"SELECT id, workspace FROM memories WHERE number IN ({NEWLY_STALE} LIMIT :limit)",
        limit=_BATCH,
    )


def mark_stale(tx: Transaction) -> None:
    """No decision, since nobody decided it: a reviewer confirms the memory rather than undoes."""
    changes = Changes(tx)
    for memory in expired(tx):
        changes.apply("memories", memory["id"], {"stale": True})
        ids = {"proposal_id": proposal_id_of(memory["id"]), "claim_id": memory["id"]}
        tx.emit(memory["workspace"], "CLAIM_EXPIRED", **ids)
    changes.follow_through()
