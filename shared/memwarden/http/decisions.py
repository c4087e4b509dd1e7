"""Send a decision to the decider, and wait for it to be applied."""

import asyncio
from contextlib import suppress
from typing import Literal

from nats.errors import Error as NatsError

from memwarden.bus.messages import Applied, Command, DecideBatch, DecisionRequest, Outcome
from memwarden.bus.subjects import DECIDER
from memwarden.db.transaction import Snapshot
from memwarden.errors import Unavailable, error_for
from memwarden.http.context import RequestContext
from memwarden.ledger import journal
from memwarden.model.base import Record
from memwarden.model.decision import BatchResult, DecisionResult, MemoryDecision
from memwarden.model.ids import random_id

_PATIENCE = 10


class Decided(Record):
    decision: MemoryDecision
    success: Literal[True] = True


async def decide(call: RequestContext, command: Command) -> Decided:
    (applied,) = await _ask(call, random_id("dec"), command)
    if applied.decision_id is None:
        raise error_for(applied.status, applied.error or "")
    return Decided(decision=await call.ledger.read(journal.recorded, applied.decision_id))


async def decide_batch(call: RequestContext, command: DecideBatch) -> BatchResult:
    batch_id = random_id("batch")
    results = await call.ledger.read(_results, await _ask(call, batch_id, command))
    # A batch that is sent again gets its first answer, and with it the id that undoes it.
    batch_ids = {result.decision.batch_id for result in results if result.decision}
    earlier = batch_ids.pop() if len(batch_ids) == 1 else None
    return BatchResult(batch_id=earlier or batch_id, results=results)


async def _ask(call: RequestContext, request_id: str, command: Command) -> list[Applied]:
    bus = call.core.bus
    request = DecisionRequest(
        id=request_id,
        workspace=call.workspace,
        caller=call.caller,
        command=command,
        reply_to=bus.nats.new_inbox(),
    )
    inbox = await bus.nats.subscribe(request.reply_to)
    try:
        async with asyncio.timeout(_PATIENCE):
            await bus.append(DECIDER.subject, request, stream=DECIDER.stream, unique=request.id)
            reply = await inbox.next_msg(timeout=None)
    except TimeoutError:
        raise Unavailable(
            f"The decision was not applied within {_PATIENCE} s. It is safe to send it again."
        ) from None
    finally:
        with suppress(NatsError):
            await inbox.unsubscribe()
    results = Outcome.model_validate_json(reply.data).results
    if results[0].status == Unavailable.status:
        raise Unavailable(results[0].error)
    return results


def _results(db: Snapshot, results: list[Applied]) -> list[DecisionResult]:
    return [
        DecisionResult(
            proposal_id=each.proposal_id,
            success=each.decision_id is not None,
            decision=journal.recorded(db, each.decision_id) if each.decision_id else None,
            status=each.status,
            error=each.error,
        )
        for each in results
    ]
