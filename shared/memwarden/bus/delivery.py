"""The wrapper around every handler: heartbeats, delayed retries, and a visible end."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import structlog
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from memwarden.bus.subjects import ACK_WAIT
from memwarden.errors import Unavailable
from memwarden.model.base import Record
from memwarden.runtime.logs import describe_failure

Ending = Literal["handled", "failed", "given_up", "unreadable"]

M = TypeVar("M")

RETRY_DELAYS = (0.2, 1.0, 3.0, 8.0)
_OUTAGE_PAUSE = 1.0

log = structlog.get_logger()


class Attempt(Record):
    stage: str
    ending: Ending
    waited: float
    """Seconds between the message's arrival in the stream and the start of this attempt."""
    took: float


class Attempts(Record):
    items: list[Attempt]


@dataclass(frozen=True, kw_only=True)
class Handler(Generic[M]):
    parse: Callable[[Msg], M]
    handle: Callable[[M], Awaitable[None]]
    give_up: Callable[[M, str], Awaitable[None]]
    """Records, where a person can see and retry it, that the message kept failing and why."""
    delays: tuple[float, ...] = RETRY_DELAYS


async def deliver(stage: str, handler: Handler[M], raw: Msg) -> Attempt:
    """Acknowledge only once the message was handled, or its failure is on record."""
    waited = max(time.time() - raw.metadata.timestamp.timestamp(), 0)
    started = time.monotonic()
    ending = await _deliver(stage, handler, raw)
    return Attempt(stage=stage, ending=ending, waited=waited, took=time.monotonic() - started)


async def _deliver(stage: str, handler: Handler[M], raw: Msg) -> Ending:
    try:
        message = handler.parse(raw)
    except ValueError as error:
        # No retry would mend it, and if it stood for real work, the sweeper issues that again.
        log.error("message unreadable", stage=stage, failure=describe_failure(error))
        await raw.term()
        return "unreadable"
    trace, delivery = getattr(message, "submission_id", None), raw.metadata.num_delivered
    with structlog.contextvars.bound_contextvars(stage=stage, submission_id=trace):
        async with _holding(raw):
            ending = await _attempt(handler, message, delivery)
        # An answer that is lost only brings the message back, and a repeat changes nothing.
        with suppress(NatsError):
            if ending == "failed":
                await raw.nak(delay=handler.delays[min(delivery, len(handler.delays)) - 1])
            else:
                await raw.ack()
    return ending


async def _attempt(handler: Handler[M], message: M, delivery: int) -> Ending:
    # Deliveries past the limit never got as far as failing: the message kills its worker.
    reason = "the worker stopped each time"
    if delivery <= len(handler.delays) + 1:
        try:
            await _outlasting_outages(handler, message)
        except Exception as error:  # noqa: BLE001 - whatever went wrong, the message must survive
            reason = describe_failure(error)
            log.warning("attempt failed", delivery=delivery, failure=reason)
            if delivery <= len(handler.delays):
                return "failed"
        else:
            return "handled"
    try:
        await handler.give_up(message, reason)
    except Exception as error:  # noqa: BLE001 - as above
        log.error("could not record a failure", failure=describe_failure(error))
        return "failed"
    log.error("gave up", failure=reason)
    return "given_up"


async def _outlasting_outages(handler: Handler[M], message: M) -> None:
    """A full disk is no fault of the message, so it uses up none of its retries."""
    while True:
        try:
            return await handler.handle(message)
        except Unavailable:
            await asyncio.sleep(_OUTAGE_PAUSE)


@asynccontextmanager
async def _holding(raw: Msg) -> AsyncIterator[None]:
    """Keep the message ours while we work on it, and hand it back if this process must stop."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(ACK_WAIT / 4)
            with suppress(NatsError):
                await raw.in_progress()

    task = asyncio.create_task(beat())
    try:
        yield
    except asyncio.CancelledError:
        with suppress(NatsError):
            await raw.nak()
        raise
    finally:
        task.cancel()
