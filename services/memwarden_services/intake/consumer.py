"""Take what producers publish on `memwarden.ingest.<workspace>` into the ledger."""

import asyncio
import codecs
import json
import time
from functools import partial
from typing import Annotated

import structlog
from faststream import Context
from faststream.nats import NatsMessage, NatsRouter
from nats.js.errors import APIError
from pydantic import ValidationError

from memwarden.bus.delivery import Delivery, durable, header
from memwarden.bus.subjects import INGEST_STREAM, INTAKE, workspace_in
from memwarden.db.database import Ledger
from memwarden.db.transaction import Snapshot
from memwarden.errors import Conflict, InvalidInput, Unavailable
from memwarden.hosting.core import Core
from memwarden.ledger import submissions
from memwarden.ledger.submissions import TURNS_PER_JOB
from memwarden.model.access import DEFAULT_WORKSPACE, NATS_PRODUCER
from memwarden.model.base import explain
from memwarden.model.submission import Lane, Submission
from memwarden.rules.passages import MAX_MESSAGE_ID_CHARS, prepare
from memwarden.rules.privacy import scrub
from memwarden.rules.refused import redacted
from memwarden_services.intake import dead_letters, progress

_ALREADY_GONE = (10043, 10057, 10059)
"""JetStream's codes for a sequence, a message or a stream that is not there."""
_FRESH_SECONDS = 0.5
_JOBS_IN_A_BULK_ONE = TURNS_PER_JOB[Lane.BULK] // TURNS_PER_JOB[Lane.LIVE]

log = structlog.get_logger()


class BacklogLimit:
    """Looks at the ledger only now and then, so the limit can be passed by a moment's intake."""

    def __init__(self, ledger: Ledger, limit: int) -> None:
        self.limit = limit
        self._ledger = ledger
        self._reached = False
        self._stale_at = 0.0

    async def is_reached(self) -> bool:
        if time.monotonic() >= self._stale_at:
            self._stale_at = time.monotonic() + _FRESH_SECONDS
            self._reached = await self._ledger.read(_reaches, self.limit)
        return self._reached


def _reaches(db: Snapshot, limit: int) -> bool:
    """Imports do not count, so that a large one never turns live text away."""
    # The span of the rows' numbers is free to read, and nearly always spares us the count.
    span = db.value("SELECT (SELECT max(number) FROM work) - (SELECT min(number) FROM work) + 1")
    if (span or 0) * _JOBS_IN_A_BULK_ONE < limit:
        return False
    submitted = "(SELECT import_id FROM submissions WHERE id = work.submission_id) IS NULL"
    weight = f"iif((stage, lane) = ('extract', 'bulk'), {_JOBS_IN_A_BULK_ONE}, 1)"
    jobs = db.value(f"SELECT total({weight}) FROM work WHERE state != 'failed' AND {submitted}")
    return bool(jobs >= limit)


async def _decode(message: NatsMessage) -> Submission:
    if _workspace(message) is None:
        raise InvalidInput(
            "The subject must end in a workspace's name, percent-encoded: a%2Eb for a.b."
        )
    if len(_message_id(message)) > MAX_MESSAGE_ID_CHARS:
        raise InvalidInput(f"The message's id is longer than {MAX_MESSAGE_ID_CHARS} characters.")
    body = message.body.removeprefix(codecs.BOM_UTF8)
    try:
        # Pydantic's own parser refuses a whole body for half an emoji.
        return await asyncio.to_thread(lambda: Submission.model_validate(json.loads(body)))
    except ValidationError as error:
        raise InvalidInput(explain(error)) from None
    except (ValueError, RecursionError):
        raise InvalidInput("Invalid JSON: the body cannot be parsed.") from None


async def refuse(reason: str, message: NatsMessage, core: Annotated[Core, Context()]) -> None:
    workspace = _workspace(message) or DEFAULT_WORKSPACE
    await core.ledger.write_low_priority(
        dead_letters.keep,
        workspace,
        message.raw_message.subject,
        _message_id(message)[:MAX_MESSAGE_ID_CHARS],
        await asyncio.to_thread(redacted, message.body),
        scrub(reason),
        header(message, "traceparent"),
    )
    log.warning("refused a message")
    await _delete(message, core)


# The stream holds the only copy, so a message is never given up: it waits for the ledger.
router = NatsRouter(middlewares=[partial(Delivery, refuse=refuse)])


@durable(router, INTAKE, decoder=_decode)
async def accept(
    submission: Submission,
    message: NatsMessage,
    core: Annotated[Core, Context()],
    backlog: Annotated[BacklogLimit, Context()],
) -> None:
    if await backlog.is_reached():
        raise Unavailable("The message waits in its stream until there is room.")
    workspace = _workspace(message) or DEFAULT_WORKSPACE
    try:
        intake = await asyncio.to_thread(prepare, submission, NATS_PRODUCER, core.ledger.clock())
        receipt = await core.ledger.write_low_priority(
            submissions.accept,
            workspace,
            intake,
            NATS_PRODUCER,
            message_id=_message_id(message),
            traceparent=header(message, "traceparent"),
        )
    except (InvalidInput, Conflict) as refusal:
        return await refuse(str(refusal), message, core)
    log.info("accepted", submission_id=receipt.id)
    return await _delete(message, core)


def attach(core: Core) -> None:
    core.bus.provide(backlog=BacklogLimit(core.ledger, core.settings.max_backlog))
    core.loops.append(partial(progress.broadcast, core))


def _workspace(message: NatsMessage) -> str | None:
    return workspace_in(message.raw_message.subject, INTAKE.subject)


def _message_id(message: NatsMessage) -> str:
    """Without an id of the producer's own, its place in the stream tells a redelivery."""
    stored = message.raw_message.metadata
    fallback = f"stream-{stored.sequence.stream}-{stored.timestamp.timestamp()}"
    return header(message, "Idempotency-Key") or header(message, "Nats-Msg-Id") or fallback


async def _delete(message: NatsMessage, core: Core) -> None:
    """A message that is merely acknowledged stays readable, secrets and all, in its file."""
    sequence = message.raw_message.metadata.sequence.stream
    try:
        await core.bus.jetstream.delete_msg(INGEST_STREAM, sequence)
    except APIError as error:
        if error.err_code not in _ALREADY_GONE:
            raise
