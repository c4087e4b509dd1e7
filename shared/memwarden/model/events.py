"""The continuity log: everything that happened, by id and never by text."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import ConfigDict

from memwarden.model.access import QueueCounts
from memwarden.model.base import Moment, Record

SYSTEM_ACTOR = "system"


class EventType(StrEnum):
    INGEST_ACCEPTED = "INGEST_ACCEPTED"
    INGEST_DONE = "INGEST_DONE"
    INGEST_FAILED = "INGEST_FAILED"
    INGEST_RETRIED = "INGEST_RETRIED"
    INGEST_REPLAYED = "INGEST_REPLAYED"
    INGEST_ERASED = "INGEST_ERASED"
    PROPOSAL_QUEUED = "PROPOSAL_QUEUED"
    PROPOSAL_ESCALATED = "PROPOSAL_ESCALATED"
    PROPOSAL_MERGED = "PROPOSAL_MERGED"
    PROPOSAL_DISMISSED = "PROPOSAL_DISMISSED"
    PROPOSAL_RETRACTED = "PROPOSAL_RETRACTED"
    QUEUE_WAITING = "QUEUE_WAITING"
    DECISION_RECORDED = "DECISION_RECORDED"
    DECISION_REVERSED = "DECISION_REVERSED"
    CLAIM_CREATED = "CLAIM_CREATED"
    CLAIM_UPDATED = "CLAIM_UPDATED"
    CLAIM_ENDED = "CLAIM_ENDED"
    CLAIM_EXPIRED = "CLAIM_EXPIRED"
    CLAIM_REJECTED = "CLAIM_REJECTED"
    CLAIM_ERASED = "CLAIM_ERASED"
    FORGET_REQUESTED = "FORGET_REQUESTED"
    CONTRADICTION_FOUND = "CONTRADICTION_FOUND"
    CONTRADICTION_OPENED = "CONTRADICTION_OPENED"
    CONTRADICTION_RESOLVED = "CONTRADICTION_RESOLVED"
    RULE_OFFERED = "RULE_OFFERED"
    RULE_ACCEPTED = "RULE_ACCEPTED"
    RULE_REVOKED = "RULE_REVOKED"
    HOLD_RULE_ADDED = "HOLD_RULE_ADDED"
    HOLD_RULE_REMOVED = "HOLD_RULE_REMOVED"
    IMPORT_STARTED = "IMPORT_STARTED"
    IMPORT_PREVIEWED = "IMPORT_PREVIEWED"
    IMPORT_COMMITTED = "IMPORT_COMMITTED"
    IMPORT_UNDONE = "IMPORT_UNDONE"
    IMPORT_CANCELLED = "IMPORT_CANCELLED"
    IMPORT_DISCARDED = "IMPORT_DISCARDED"
    IMPORT_FAILED = "IMPORT_FAILED"
    IMPORT_RETRIED = "IMPORT_RETRIED"
    IMPORT_ERASED = "IMPORT_ERASED"
    ENTITY_MERGED = "ENTITY_MERGED"
    ENTITY_SPLIT = "ENTITY_SPLIT"
    PALACE_CHANGED = "PALACE_CHANGED"
    UPKEEP_DONE = "UPKEEP_DONE"
    UPKEEP_FAILED = "UPKEEP_FAILED"
    LEDGER_RESTORED = "LEDGER_RESTORED"
    MIRROR_STARTED = "MIRROR_STARTED"
    MIRROR_STOPPED = "MIRROR_STOPPED"
    POLICY_CHANGED = "POLICY_CHANGED"
    TOKEN_CREATED = "TOKEN_CREATED"  # noqa: S105
    TOKEN_REVOKED = "TOKEN_REVOKED"  # noqa: S105
    WEBHOOK_FAILED = "WEBHOOK_FAILED"
    WORKSPACE_ERASED = "WORKSPACE_ERASED"


class Event(Record):
    """Beside these fields, each type carries the ids of what it is about."""

    model_config = ConfigDict(frozen=True, extra="allow")

    id: int
    type: str
    """An `EventType`, or from a newer service perhaps one that this client does not know."""
    workspace: str
    actor: str
    timestamp: Moment


class QueueUpdate(QueueCounts):
    """Sent when what waits has changed. It is news of the present, and is not kept."""

    type: Literal["QUEUE_UPDATED"] = "QUEUE_UPDATED"

    @classmethod
    def of(cls, counts: QueueCounts) -> Self:
        return cls(**counts.model_dump())
