"""Take a decision request, apply it in the ledger, and answer whoever is waiting."""

from collections.abc import Iterable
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
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import MemwardenError, Unavailable
from memwarden.ledger import journal, tokens, undo
from memwarden.ledger.journal import Author
from memwarden.model.decision import BatchRequest, DecisionOptions
from memwarden.model.ids import derived_id, digest
from memwarden_services.decider import decisions

_STEP = 16
"""So many items of a batch share a transaction. Other writes go in between."""

log = structlog.get_logger()


async def give_up(_request: DecisionRequest, reason: str) -> Outcome:
    error = f"The decision could not be finished ({reason}). It is safe to send it again."
    return Outcome(results=[Applied(status=Unavailable.status, error=error)])


# Few retries: a person is waiting, and a late success could overtake what they decide next.
router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up, delays=(0.2, 1.0))])


@durable(router, DECIDER, no_reply=False)
async def decide(request: DecisionRequest, ledger: Annotated[Ledger, Context()]) -> Outcome:
    """Each item of a batch is a decision of its own, and fails alone."""
    command, results = request.command, list[Applied]()
    try:
        if not isinstance(command, DecideBatch):
            write = ledger.write_large if isinstance(command, Undo) else ledger.write
            return Outcome(results=[await write(_apply, request, command, request.id)])
        batch, expected = command.batch, command.batch.versions
        while ids := batch.proposal_ids[len(results) : len(results) + _STEP]:
            applied, expected = await ledger.write(_step, request, batch, ids, expected)
            results += applied
    except MemwardenError as trouble:
        rest = (
            command.batch.proposal_ids[len(results) :]
            if isinstance(command, DecideBatch)
            else [command.proposal_id if isinstance(command, Decide) else None]
        )
        results += [_refused(each, trouble) for each in rest]
    return Outcome(results=results)


def _step(
    tx: Transaction,
    request: DecisionRequest,
    batch: BatchRequest,
    ids: list[str],
    expected: dict[str, int],
) -> tuple[list[Applied], dict[str, int]]:
    """Decide some of a batch. Returns too the rest's versions, after those that it raised."""
    before = _versions(tx, expected)
    fresh = {each for each, version in before.items() if version == expected[each]}
    applied = []
    for each in ids:
        options = DecisionOptions(
            on_behalf_of=batch.on_behalf_of,
            reason=batch.reason,
            wake_at=batch.wake_at,
            version=batch.versions.get(each),
        )
        item = Decide(action=batch.decision, proposal_id=each, options=options)
        decision_id = derived_id("dec", request.id, each)
        try:
            with tx.savepoint():
                applied.append(_apply(tx, request, item, decision_id, fresh=each in fresh))
        except MemwardenError as refusal:
            applied.append(_refused(each, refusal))
    expected = expected | _versions(tx, fresh.difference(ids))
    return applied, {each: version for each, version in expected.items() if each not in ids}


def _versions(db: Snapshot, ids: Iterable[str]) -> dict[str, int]:
    query = "SELECT id, version FROM proposals WHERE id IN (SELECT value FROM json_each(:ids))"
    return dict(db.execute(query, ids=list(ids)).fetchall())


def _apply(
    tx: Transaction,
    request: DecisionRequest,
    command: Decide | DecideCluster | Resolve | Undo,
    decision_id: str,
    *,
    fresh: bool = False,
) -> Applied:
    """`fresh` says that only its own batch has changed the proposal since the version seen."""
    caller, workspace = request.caller, request.workspace
    author = Author.person(
        caller,
        on_behalf_of=_on_behalf_of(command),
        decision_id=decision_id,
        batch_id=request.id if isinstance(request.command, DecideBatch) else None,
        fingerprint=digest(caller.id, workspace, command.model_dump_json()),
    )
    proposal_id = command.proposal_id if isinstance(command, Decide) else None
    if fresh and isinstance(command, Decide):
        command = command.model_copy(
            update={"options": command.options.model_copy(update={"version": None})}
        )
    tokens.require_reviewer(tx, caller, workspace)
    if isinstance(command, Undo):
        for other in undo.reached_by(tx, workspace, command.decision_id):
            tokens.require_reviewer(tx, caller, other)
    made = journal.already_made(tx, author) or decisions.apply(tx, workspace, author, command)
    # This runs on the ledger's thread, which has none of the handler's log context.
    trace = tx.value("SELECT submission_id FROM proposals WHERE id = :id", id=made.proposal_id)
    log.info("decided", stage="decider", decision_id=made.id, submission_id=trace)
    return Applied(proposal_id=proposal_id, decision_id=made.id)


def _on_behalf_of(command: Decide | DecideCluster | Resolve | Undo) -> str | None:
    match command:
        case Decide(options=asked) | DecideCluster(cluster=asked):
            return asked.on_behalf_of
        case Resolve(resolution=resolution):
            return resolution.on_behalf_of
    return command.on_behalf_of


def _refused(proposal_id: str | None, refusal: MemwardenError) -> Applied:
    return Applied(proposal_id=proposal_id, status=refusal.status, error=str(refusal))
