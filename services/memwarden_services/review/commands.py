"""Send a reviewer's command to the decider and wait for it, whether it came by HTTP or by NATS."""

import asyncio
import json
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated

import structlog
from faststream import Context
from faststream.nats import NatsMessage, NatsRouter
from nats.errors import Error as NatsError
from pydantic import ValidationError

from memwarden.bus import subjects
from memwarden.bus.delivery import header
from memwarden.bus.messages import (
    Applied,
    Command,
    Decide,
    DecideBatch,
    DecisionRequest,
    Outcome,
    Undo,
)
from memwarden.bus.subjects import DECIDER
from memwarden.errors import (
    InvalidInput,
    MemwardenError,
    Unauthorized,
    Unavailable,
    UnderWay,
    error_for,
)
from memwarden.hosting.core import Core
from memwarden.ledger import journal, tokens
from memwarden.model.access import Caller
from memwarden.model.base import explain
from memwarden.model.decision import DecisionMessage, DecisionOptions, DecisionReply, MemoryDecision
from memwarden.model.ids import random_id
from memwarden.rules.privacy import scrub
from memwarden.runtime.logs import describe_failure

# In seconds. The largest batch gets a minute, which the client's own timeout outlasts.
_PATIENCE, _PATIENCE_PER_ITEM = 10, 0.05
_AT_ONCE = 16
_WORDS = dict.fromkeys(("claim_text", "edited_text", "reason"))
"""Left out of a reply, which all who share the asker's inbox can read."""

log = structlog.get_logger()

router = NatsRouter()


async def send(
    core: Core, caller: Caller, workspace: str, request_id: str, command: Command
) -> list[Applied]:
    bus = core.bus
    if not bus.connected:
        raise Unavailable("The broker is out of reach, so nothing was decided. Try again.")
    size = len(command.batch.proposal_ids) if isinstance(command, DecideBatch) else 0
    request = DecisionRequest(id=request_id, workspace=workspace, caller=caller, command=command)
    # The parts of a batch share its id, and by that the stream would drop all but the first.
    headers = {"Nats-Msg-Id": random_id("msg")}
    inbox = await bus.nats.subscribe(bus.nats.new_inbox())
    try:
        async with asyncio.timeout(_PATIENCE + size * _PATIENCE_PER_ITEM):
            await bus.broker.publish(
                request,
                DECIDER.subject,
                stream=DECIDER.stream,
                reply_to=inbox.subject,
                headers=headers,
            )
            reply = await inbox.next_msg(timeout=None)
    except TimeoutError:
        raise UnderWay(request_id) from None
    finally:
        with suppress(NatsError):
            await inbox.unsubscribe()
    results = Outcome.model_validate_json(reply.data).results
    if all(each.status == Unavailable.status for each in results):
        raise Unavailable(results[0].error)
    return results


async def decide(core: Core, caller: Caller, workspace: str, command: Command) -> MemoryDecision:
    (applied,) = await send(core, caller, workspace, random_id("dec"), command)
    if applied.decision_id is None:
        raise error_for(applied.status, applied.error or "")
    return await core.ledger.read(journal.recorded, applied.decision_id)


async def _undecoded(_message: NatsMessage) -> None:
    """The handler reads the body itself, so that a bad one gets an answer."""


@router.subscriber(subjects.ANY_DECISION, decoder=_undecoded, no_reply=True, max_workers=_AT_ONCE)
async def answer(message: NatsMessage, core: Annotated[Core, Context()]) -> None:
    try:
        decision = await _apply(core, message)
        reply = DecisionReply(success=True, decision=decision.model_copy(update=_WORDS))
    except MemwardenError as refusal:
        reply = DecisionReply(success=False, status=refusal.status, detail=str(refusal))
    except Exception as error:  # noqa: BLE001 - the asker must not be left waiting
        log.error("request failed", failure=describe_failure(error))
        detail = "memwarden failed unexpectedly; its log says where."
        reply = DecisionReply(success=False, status=HTTPStatus.INTERNAL_SERVER_ERROR, detail=detail)
    if inbox := message.raw_message.reply:
        await core.bus.nats.publish(inbox, reply.model_dump_json().encode())


async def _apply(core: Core, message: NatsMessage) -> MemoryDecision:
    scheme, _, secret = header(message, "Authorization").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthorized("Send a token in the header `Authorization: Bearer TOKEN`.")
    caller = await core.ledger.read(tokens.authenticate, secret.strip())
    workspace = subjects.workspace_in(message.raw_message.subject, subjects.DECISIONS)
    if workspace is None:
        raise InvalidInput("The subject must end in a workspace's name, percent-encoded.")
    await core.ledger.read(tokens.require_reviewer, caller, workspace)
    return await decide(core, caller, workspace, await asyncio.to_thread(_command, message.body))


def _command(body: bytes) -> Command:
    try:
        asked = scrub(DecisionMessage.model_validate(json.loads(body)))
        options = DecisionOptions(**asked.model_dump(include=set(DecisionOptions.model_fields)))
    except ValidationError as error:
        raise InvalidInput(explain(error)) from None
    except (ValueError, RecursionError):
        raise InvalidInput("Invalid JSON: the body cannot be parsed.") from None
    if asked.decision == "UNDO":
        return Undo(decision_id=asked.decision_id or "", on_behalf_of=asked.on_behalf_of)
    return Decide(action=asked.decision, proposal_id=asked.proposal_id or "", options=options)
