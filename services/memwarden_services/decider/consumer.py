"""Take a decision request, apply it in the ledger, and answer whoever is waiting."""

import asyncio
from functools import partial
from typing import Annotated

import structlog
from faststream import Context
from faststream.nats import NatsRouter

from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.messages import (
    Applied,
    Decide,
    DecideBatch,
    DecideCluster,
    DecisionRequest,
    Outcome,
    Resolve,
    Undo,
)
from memwarden.bus.subjects import DECIDER
from memwarden.db.database import Ledger
from memwarden.db.transaction import Transaction
from memwarden.errors import MemwardenError, Unavailable
from memwarden.ledger import claims, journal, tokens
from memwarden.ledger.journal import Author
from memwarden.model.decision import BatchRequest, DecidedBy, DecisionOptions
from memwarden.model.ids import derived_id, digest
from memwarden_services.decider import decisions

log = structlog.get_logger()


async def give_up(_request: DecisionRequest, reason: str) -> Outcome:
    error = f"The decision could not be recorded ({reason}). It is safe to send it again."
    return Outcome(results=[Applied(status=Unavailable.status, error=error)])


# Few retries: a person is waiting, and a late success could overtake what they decide next.
router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up, delays=(0.2, 1.0))])


@durable(router, DECIDER, no_reply=False)
async def decide(request: DecisionRequest, ledger: Annotated[Ledger, Context()]) -> Outcome:
    """Each item of a batch is a decision of its own, and fails alone."""
    if isinstance(request.command, DecideBatch):
        batch = request.command.batch
        steps = [
            _apply(ledger, request, _item(batch, each), derived_id("dec", request.id, each))
            for each in batch.proposal_ids
        ]
    else:
        steps = [_apply(ledger, request, request.command, request.id)]
    return Outcome(results=await asyncio.gather(*steps))


def _item(batch: BatchRequest, proposal_id: str) -> Decide:
    options = DecisionOptions(
        reason=batch.reason, wake_at=batch.wake_at, version=batch.versions.get(proposal_id)
    )
    return Decide(action=batch.decision, proposal_id=proposal_id, options=options)


async def _apply(
    ledger: Ledger,
    request: DecisionRequest,
    command: Decide | DecideCluster | Resolve | Undo,
    decision_id: str,
) -> Applied:
    caller, workspace = request.caller, request.workspace
    author = Author(
        actor=caller.actor,
        decided_by=DecidedBy.USER,
        decision_id=decision_id,
        batch_id=request.id if isinstance(request.command, DecideBatch) else None,
        fingerprint=digest(caller.id, workspace, command.model_dump_json()),
    )

    def once(tx: Transaction) -> tuple[str, str | None]:
        tokens.require_reviewer(tx, caller, workspace)
        made = journal.already_made(tx, author) or decisions.apply(tx, workspace, author, command)
        claim = claims.find(tx, made.proposal_id) if made.proposal_id else None
        return made.id, claim["submission_id"] if claim else None

    proposal_id = command.proposal_id if isinstance(command, Decide) else None
    try:
        decision_id, submission_id = await ledger.write(once)
    except MemwardenError as refusal:
        return Applied(proposal_id=proposal_id, status=refusal.status, error=str(refusal))
    log.info("decided", decision_id=decision_id, submission_id=submission_id)
    return Applied(proposal_id=proposal_id, decision_id=decision_id)
