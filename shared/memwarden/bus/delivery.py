"""What makes a FastStream handler durable: its subscription, heartbeats, retries, and an end."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import structlog
from faststream import (
    AckPolicy,
    BaseMiddleware,
    ContextRepo,
    SourceType,
    StreamMessage,
    apply_types,
)
from faststream.exceptions import NackMessage, RejectMessage
from faststream.nats import JStream, NatsRouter, PullSub
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from memwarden.bus import subjects
from memwarden.bus.messages import Attempt, Ending
from memwarden.errors import InvalidInput, Unavailable
from memwarden.model.base import Record
from memwarden.runtime.logs import describe_failure

Callback = Callable[..., Awaitable[Any]]
C = TypeVar("C", bound=Callback)

RETRY_DELAYS = (0.2, 1.0, 3.0, 8.0)
_OUTAGE_PAUSE = 1.0

log = structlog.get_logger()


def durable(
    router: NatsRouter, consumer: subjects.Consumer, *, concurrency: int = 1, **options: Any
) -> Callable[[C], C]:
    """`router.subscriber` for a durable pull consumer. `options` are passed on to it."""

    async def decode(message: StreamMessage[Msg]) -> object:
        return consumer.message.model_validate_json(message.body)

    # Without `no_reply`, a sender's `reply_to` header makes us publish wherever it says.
    options = {"decoder": decode, "no_reply": True, **options}

    def subscribe(handler: C) -> C:
        # Not `max_workers`, under which messages wait in a buffer while their ack timers run.
        for _ in range(concurrency):
            router.subscriber(
                consumer.subject,
                stream=JStream(consumer.stream, declare=False),
                durable=consumer.name,
                config=consumer.config(),
                pull_sub=PullSub(batch_size=1, timeout=2),
                inbox_prefix=f"{subjects.inbox(worker=consumer.is_worker)}.".encode(),
                ack_policy=AckPolicy.NACK_ON_ERROR,
                **options,
            )(handler)
        return handler

    return subscribe


def header(message: StreamMessage[Msg], name: str) -> str:
    """In any case: some clients capitalise a header's name, and some do not."""
    given = message.raw_message.headers or {}
    return next((value for key, value in given.items() if key.lower() == name.lower()), "")


class Delivery(BaseMiddleware[Any, Any]):
    """Lets a message be acknowledged only once it was handled, or its failure is on record.

    Both callbacks get their further arguments injected, as a handler does.
    `give_up(message, reason)` records where a person can see it that a message kept failing.
    Without it, the retries never end.
    `refuse(reason)` records a message that cannot be read. Without it, that is only logged.
    """

    def __init__(
        self,
        msg: Msg,
        /,
        *,
        context: ContextRepo,
        give_up: Callback | None = None,
        refuse: Callback | None = None,
        delays: tuple[float, ...] | None = None,
    ) -> None:
        super().__init__(msg, context=context)
        self._give_up, self._refuse, self._delays = give_up, refuse, delays or RETRY_DELAYS
        self._started = time.time()

    async def consume_scope(self, call_next: Callback, msg: StreamMessage[Any]) -> Any:
        if msg.source_type is SourceType.RESPONSE:
            return await call_next(msg)
        try:
            body, handle = await msg.decode(), partial(call_next, msg)
        except (ValueError, InvalidInput) as error:
            if self._refuse is None:
                # No retry would mend it. If it stood for real work, the sweeper issues that again.
                log.error("message unreadable", stage=self._stage, failure=describe_failure(error))
                self._report("unreadable")
                raise RejectMessage from None
            body, handle = None, partial(self._injected(self._refuse), str(error))
        trace = getattr(body, "submission_id", None)
        with structlog.contextvars.bound_contextvars(stage=self._stage, submission_id=trace):
            async with self._heartbeats():
                return await self._attempt(handle, body)

    async def _attempt(self, handle: Callback, body: Record | None) -> Any:
        delivery, retries = self.msg.metadata.num_delivered, len(self._delays)
        retry = NackMessage(delay=self._delays[min(delivery, retries) - 1])
        # Deliveries past the limit never got as far as failing: the message kills its worker.
        reason = "the worker stopped each time"
        if self._give_up is None or delivery <= retries + 1:
            try:
                result = await _outlasting_outages(handle)
            except Exception as error:  # noqa: BLE001 - whatever went wrong, the message survives
                reason = describe_failure(error)
                log.warning("attempt failed", delivery=delivery, failure=reason)
            else:
                self._report("handled")
                return result
        if self._give_up and delivery > retries:
            try:
                result = await self._injected(self._give_up)(body, reason)
            except Exception as error:  # noqa: BLE001 - as above
                log.error("could not record a failure", failure=describe_failure(error))
            else:
                log.error("gave up", failure=reason)
                self._report("given_up")
                return result
        self._report("failed")
        raise retry

    @asynccontextmanager
    async def _heartbeats(self) -> AsyncIterator[None]:
        """Keep the message ours while we work on it, and hand it back if this process must stop."""

        async def beat() -> None:
            while True:
                await asyncio.sleep(subjects.ACK_WAIT / 4)
                with suppress(NatsError):
                    await self.msg.in_progress()

        task = asyncio.create_task(beat())
        try:
            yield
        except asyncio.CancelledError:
            with suppress(NatsError):
                await self.msg.nak()
            raise
        finally:
            task.cancel()

    @property
    def _stage(self) -> str:
        return str(self.msg.metadata.consumer)

    def _injected(self, callback: Callback) -> Callback:
        return apply_types(callback, context__=self.context)

    def _report(self, ending: Ending) -> None:
        waited = max(self._started - self.msg.metadata.timestamp.timestamp(), 0)
        took = max(time.time() - self._started, 0)
        attempt = Attempt(stage=self._stage, ending=ending, waited=waited, took=took)
        self.context.get("attempts").append(attempt)


async def _outlasting_outages(handle: Callback) -> Any:
    """A full disk is no fault of the message, so it uses up none of its retries."""
    while True:
        try:
            return await handle()
        except Unavailable:
            await asyncio.sleep(_OUTAGE_PAUSE)
