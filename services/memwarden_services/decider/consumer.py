"""Take a decision request, apply it in the ledger, and answer whoever is waiting."""

import asyncio
from dataclasses import dataclass
from typing import assert_never

import structlog

from memwarden.bus.connection import reader_of
from memwarden.bus.delivery import Handler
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
from memwarden.db.transaction import Transaction
from memwarden.errors import MemwardenError, Unavailable
from memwarden.hosting.core import Core
from memwarden.ledger import claims, journal, tokens, undo
from memwarden.ledger.journal import Author
from memwarden.model.decision import BatchRequest, DecidedBy, DecisionOptions, MemoryDecision
from memwarden.model.ids import derived_id, digest
from memwarden_services.decider import decisions

log = structlog.get_logger()


@dataclass(frozen=True)
class Step:
    request: DecisionRequest
    command: Decide | DecideCluster | Resolve | Undo
    decision_id: str
    batch_id: str | None = None

    @property
    def proposal_id(self) -> str | None:
        return self.command.proposal_id if isinstance(self.command, Decide) else None

    def apply(self, tx: Transaction) -> tuple[str, str | None]:
        """Returns the decision's id, and that of the submission which it goes back to."""
        caller = self.request.caller
        tokens.require_reviewer(tx, caller, self.request.workspace)
        author = Author(
            actor=caller.actor,
            decided_by=DecidedBy.USER,
            decision_id=self.decision_id,
            batch_id=self.batch_id,
            fingerprint=digest(caller.id, self.request.workspace, self.command.model_dump_json()),
        )
        decision = journal.already_made(tx, author) or self._make(tx, author)
        claim = claims.find(tx, decision.proposal_id) if decision.proposal_id else None
        return decision.id, claim["submission_id"] if claim else None

    def _make(self, tx: Transaction, author: Author) -> MemoryDecision:
        workspace = self.request.workspace
        match self.command:
            case Decide(action=action, proposal_id=proposal_id, options=options):
                return decisions.decide(tx, workspace, author, action, proposal_id, options)
            case DecideCluster(cluster=cluster):
                return decisions.decide_cluster(tx, workspace, author, cluster)
            case Resolve(contradiction_id=record_id, resolution=resolution):
                return decisions.resolve(tx, workspace, author, record_id, resolution)
            case Undo(decision_id=decision_id):
                return undo.undo(tx, workspace, decision_id, author.actor)[0]
            case unknown:
                assert_never(unknown)


def steps_of(request: DecisionRequest) -> list[Step]:
    if not isinstance(request.command, DecideBatch):
        return [Step(request, request.command, request.id)]
    batch = request.command.batch
    return [
        Step(request, _item(batch, each), derived_id("dec", request.id, each), batch_id=request.id)
        for each in batch.proposal_ids
    ]


def _item(batch: BatchRequest, proposal_id: str) -> Decide:
    options = DecisionOptions(
        reason=batch.reason, wake_at=batch.wake_at, version=batch.versions.get(proposal_id)
    )
    return Decide(action=batch.decision, proposal_id=proposal_id, options=options)


def attach(core: Core) -> None:
    async def decide(request: DecisionRequest) -> None:
        results = await asyncio.gather(*(apply(step) for step in steps_of(request)))
        await core.bus.broadcast(request.reply_to, Outcome(results=results))

    async def apply(step: Step) -> Applied:
        try:
            decision_id, submission_id = await core.ledger.write(step.apply)
        except MemwardenError as refusal:
            return Applied(proposal_id=step.proposal_id, status=refusal.status, error=str(refusal))
        log.info("decided", decision_id=decision_id, submission_id=submission_id)
        return Applied(proposal_id=step.proposal_id, decision_id=decision_id)

    async def give_up(request: DecisionRequest, reason: str) -> None:
        error = f"The decision could not be recorded ({reason}). It is safe to send it again."
        failed = Applied(status=Unavailable.status, error=error)
        await core.bus.broadcast(request.reply_to, Outcome(results=[failed]))

    # A person is waiting, and a late success could overtake what they decide next.
    handler = Handler(
        parse=reader_of(DecisionRequest), handle=decide, give_up=give_up, delays=(0.2, 1.0)
    )
    core.bus.consume(DECIDER, handler)
