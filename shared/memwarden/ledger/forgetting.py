"""Ask that a memory be forgotten. The request waits, since only a person can grant it."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Transaction
from memwarden.model.events import EventType
from memwarden.model.forgetting import ForgetRequest
from memwarden.model.ids import derived_id


def request(tx: Transaction, claim: ClaimRow, actor: str, reason: str | None) -> ForgetRequest:
    """Asking for what already waits changes nothing, and does not reveal the earlier reason."""
    asked = ForgetRequest(
        id=derived_id("req", claim["memory_id"]),
        memory_id=claim["memory_id"],
        text=claim["text"],
        reason=reason,
        requested_by=actor,
        status="pending",
        created_at=tx.now,
    )
    opened = tx.execute(
        """
        INSERT INTO forget_requests
            (id, workspace, memory_id, status, reason, requested_by, created_at)
        VALUES (:id, :workspace, :memory_id, :status, :reason, :requested_by, :now)
        ON CONFLICT DO UPDATE
        SET status = :status, reason = :reason, requested_by = :requested_by, created_at = :now
        WHERE status != :status
        """,
        workspace=claim["workspace"],
        **asked.model_dump(),
    )
    if opened.rowcount:
        ids = {"claim_id": asked.memory_id, "request_id": asked.id}
        tx.emit_for(claim, EventType.FORGET_REQUESTED, actor, **ids)
    return asked


def take_back(tx: Transaction, claim: ClaimRow, reason: str) -> None:
    """End a request that still waits for a reason that has ceased to hold."""
    tx.execute(
        """
        UPDATE forget_requests SET status = 'declined'
        WHERE (memory_id, status, reason) = (:id, 'pending', :reason)
        """,
        id=claim["memory_id"],
        reason=reason,
    )
