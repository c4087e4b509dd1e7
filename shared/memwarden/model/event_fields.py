"""What each type of event means and carries. Tests hold every event that they cause to this."""

from functools import cache
from typing import Any, Literal

from pydantic import Field, create_model

from memwarden.model.base import Moment
from memwarden.model.events import Event, EventType

_DECIDED = "decision_id on_behalf_of?"
_PERHAPS_DECIDED = "decision_id? on_behalf_of?"
_MEMORY = "proposal_id claim_id"
_ENDING = "ingest_id message_id? outcomes skipped"
_IMPORT = "import_id status"
_RUN = "run_id kind dry_run counts?"

_EVENTS: dict[str, tuple[str, str]] = {
    "INGEST_ACCEPTED": ("A submission is on disk.", "ingest_id message_id?"),
    "INGEST_DONE": ("All of a submission's claims are through the gate.", _ENDING),
    "INGEST_FAILED": ("A message was refused, or a part of it failed.", f"{_ENDING} reason"),
    "INGEST_RETRIED": ("What failed is tried again.", "ingest_id"),
    "INGEST_REPLAYED": ("A dead letter was taken in.", "ingest_id replayed_as"),
    "INGEST_ERASED": ("A submission or a dead letter was erased.", "ingest_id"),
    "PROPOSAL_QUEUED": (
        "A proposal waits, for the first time or again.",
        f"proposal_id ingest_id? risk_level? {_PERHAPS_DECIDED}",
    ),
    "PROPOSAL_ESCALATED": ("A waiting proposal's risk rose.", "proposal_id risk_level"),
    "PROPOSAL_MERGED": ("It repeats another claim.", f"proposal_id duplicate_of {_DECIDED}"),
    "PROPOSAL_DISMISSED": ("It left the queue without a verdict.", f"proposal_id {_DECIDED}"),
    "PROPOSAL_RETRACTED": ("Its source no longer says it.", f"proposal_id ingest_id {_DECIDED}"),
    "QUEUE_WAITING": (
        "A reminder that proposals have waited long.",
        "pending counts deferred forget_requests oldest_at?",
    ),
    "DECISION_RECORDED": (
        "A person or the gate decided.",
        f"proposal_id? decision decided_by {_DECIDED}",
    ),
    "DECISION_REVERSED": ("A decision was undone.", f"proposal_id? decision {_DECIDED}"),
    "CLAIM_CREATED": ("A proposal became a memory.", f"{_MEMORY} entity_id? {_DECIDED}"),
    "CLAIM_UPDATED": ("A memory changed.", f"proposal_id claim_id? {_PERHAPS_DECIDED}"),
    "CLAIM_ENDED": (
        "A memory was superseded, archived or withdrawn.",
        f"{_MEMORY} state? superseded_by? {_PERHAPS_DECIDED}",
    ),
    "CLAIM_EXPIRED": ("A memory's time has passed.", _MEMORY),
    "CLAIM_REJECTED": ("A person refused a claim.", f"proposal_id {_DECIDED}"),
    "CLAIM_ERASED": ("A claim was erased: delete any copy.", "proposal_id claim_id?"),
    "FORGET_REQUESTED": ("A request to forget a memory waits.", f"{_MEMORY} request_id"),
    "CONTRADICTION_FOUND": ("Two claims conflict.", "proposal_id claim_ids kind"),
    "CONTRADICTION_OPENED": (
        "A conflict was put on record.",
        f"proposal_id contradiction_id {_PERHAPS_DECIDED}",
    ),
    "CONTRADICTION_RESOLVED": ("A person resolved it.", f"contradiction_id kept {_DECIDED}"),
    "RULE_OFFERED": ("A kind of claim could be committed without asking.", "rule_id"),
    "RULE_ACCEPTED": ("That offer was taken.", f"rule_id {_DECIDED}"),
    "RULE_REVOKED": ("That offer was declined, or the rule ended.", f"rule_id {_DECIDED}"),
    "HOLD_RULE_ADDED": ("A hold rule was added.", "rule_id"),
    "HOLD_RULE_REMOVED": ("A hold rule was removed.", "rule_id"),
    "IMPORT_STARTED": ("An import began.", "import_id"),
    "IMPORT_PREVIEWED": ("An import's preview is ready.", _IMPORT),
    "IMPORT_COMMITTED": ("An import was committed.", _IMPORT),
    "IMPORT_UNDONE": ("An import's commit was undone.", _IMPORT),
    "IMPORT_CANCELLED": ("An import was stopped.", "import_id status?"),
    "IMPORT_DISCARDED": ("An import's preview was thrown away.", _IMPORT),
    "IMPORT_FAILED": ("An import failed.", _IMPORT),
    "IMPORT_RETRIED": ("An import is tried again.", "import_id"),
    "IMPORT_ERASED": ("An import was erased.", "import_id"),
    "ENTITY_MERGED": ("Two entities became one.", f"entity_id merged_into {_DECIDED}"),
    "ENTITY_SPLIT": ("One entity became two.", f"entity_id split_into {_DECIDED}"),
    "PALACE_CHANGED": ("A palace changed.", f"palace_id {_DECIDED}"),
    "UPKEEP_DONE": ("A run of upkeep ended.", _RUN),
    "UPKEEP_FAILED": ("A run of upkeep failed.", _RUN),
    "LEDGER_RESTORED": ("A backup was restored: read the present state again.", ""),
    "MIRROR_STARTED": ("The mirror was turned on.", "git"),
    "MIRROR_STOPPED": ("The mirror was turned off.", ""),
    "POLICY_CHANGED": ("A workspace's settings changed.", "policy time_zone? keep_turns_days?"),
    "TOKEN_CREATED": ("A token was made.", "token_id role"),
    "TOKEN_REVOKED": ("A token was revoked.", "token_id"),
    "WEBHOOK_FAILED": ("The webhook did not take an event.", "event_id reason"),
    "WORKSPACE_ERASED": ("A workspace was erased: delete any copy.", "claim_count"),
}
"""A field that ends in `?` may be left out."""

_NOT_TEXT: dict[str, Any] = {
    **dict.fromkeys(("pending", "deferred", "forget_requests", "claim_count", "event_id"), int),
    **dict.fromkeys(("outcomes", "skipped", "counts"), dict[str, int]),
    **dict.fromkeys(("dry_run", "git"), bool),
    "keep_turns_days": int,
    "claim_ids": list[str],
    "oldest_at": Moment,
}
_MEANINGS = {
    "ingest_id": "A submission.",
    "claim_id": "A memory.",
    "message_id": "The key that its sender gave it.",
    "outcomes": "How many of its proposals have each status.",
    "skipped": "How much was not kept, by reason.",
    "on_behalf_of": "The user for whom the actor decided.",
    "traceparent": "That of the submission that it comes from.",
}


@cache
def models_of_events() -> list[type[Event]]:
    """One for each `EventType`, named as it is."""
    return [_model(each.value, *_EVENTS[each]) for each in EventType]


def _model(name: str, meaning: str, carried: str) -> type[Event]:
    fields: dict[str, Any] = {"type": (Literal[name], ...)}
    is_traced = "proposal_id" in carried or "ingest_id" in carried
    for stated in carried.split() + ["traceparent?"] * is_traced:
        field = stated.removesuffix("?")
        described = Field(description=_MEANINGS.get(field))
        if field != stated:
            described = Field(default_factory=lambda: None, description=_MEANINGS.get(field))
        fields[field] = (_NOT_TEXT.get(field, str), described)
    return create_model(name, __base__=Event, __doc__=meaning, **fields)
