"""One process's connection to NATS."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import structlog
from faststream import AckPolicy
from faststream.nats import JStream, NatsBroker, NatsMessage, PullSub
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError
from nats.errors import MaxPayloadError
from nats.js import JetStreamContext
from nats.js.errors import NotFoundError

from memwarden.bus import subjects
from memwarden.bus.delivery import Attempt, Attempts, Handler, deliver
from memwarden.bus.messages import Work
from memwarden.bus.security import security_of, servers_of
from memwarden.bus.subjects import (
    WORK_STREAM,
    Answered,
    Asked,
    Call,
    Consumer,
    await_consumers,
    consumer_config,
    provision,
)
from memwarden.errors import MemwardenError, StartupError, Unavailable
from memwarden.model.base import Record
from memwarden.runtime.logs import describe_failure
from memwarden.runtime.settings import Settings

R = TypeVar("R", bound=Record)
T = TypeVar("T")

_CONNECT_PATIENCE = 20.0
_PROVISION_INTERVAL = 5.0
_FAILURE_HEADER = "Memwarden-Failure"
_OUTAGE = "unavailable"
_MOST_ATTEMPTS_KEPT = 5_000

_PATIENCE = 5

log = structlog.get_logger()


class Bus:
    """Register handlers first; they run while `running()` is entered."""

    def __init__(self, settings: Settings, name: str) -> None:
        self._is_core = name == "core"
        self._replicas = settings.nats_replicas
        self._attempts: deque[Attempt] = deque(maxlen=_MOST_ATTEMPTS_KEPT)
        self._consumers: list[Consumer] = []
        self._reconnected = asyncio.Event()
        self._connection: Client | None = None
        self._last_error = "no answer"
        # Apart, so that permissions can keep a worker from reading the core's replies.
        self._inbox = f"{subjects.INBOX_PREFIX}.{'core' if self._is_core else 'worker'}"
        self.broker = NatsBroker(
            servers_of(settings),
            security=security_of(settings),
            name=f"memwarden-{name}",
            inbox_prefix=self._inbox,
            # When reconnects run out, FastStream's pull loop freezes the event loop.
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=10,
            reconnected_cb=self._on_reconnect,
            error_cb=self._on_error,
            graceful_timeout=3,
            logger=None,
            apply_types=False,
        )

    @property
    def nats(self) -> Client:
        if self._connection is None:
            raise RuntimeError("the bus is not running")
        return self._connection

    @property
    def jetstream(self) -> JetStreamContext:
        return self.nats.jetstream(timeout=2)

    @property
    def connected(self) -> bool:
        return self._connection is not None and self._connection.is_connected

    def consume(self, consumer: Consumer, handler: Handler[Any], *, concurrency: int = 1) -> None:
        async def receive(message: NatsMessage) -> None:
            self._attempts.append(await deliver(consumer.name, handler, message.raw_message))

        self._consumers.append(consumer)
        # Each subscriber pulls one message at a time, so none waits unattended in a buffer while
        # its acknowledgement timer runs.
        for _ in range(concurrency):
            self.broker.subscriber(
                consumer.subject,
                stream=JStream(consumer.stream, declare=False),
                durable=consumer.name,
                config=consumer_config(consumer),
                pull_sub=PullSub(batch_size=1, timeout=2),
                inbox_prefix=f"{self._inbox}.".encode(),
                ack_policy=AckPolicy.MANUAL,
                decoder=_undecoded,
                # Otherwise a producer's `reply_to` header makes us publish wherever it says.
                no_reply=True,
            )(receive)

    def listen(self, subject: str, kind: type[R], handle: Callable[[R], None]) -> None:
        @self.broker.subscriber(subject, decoder=_undecoded, no_reply=True)
        async def receive(message: NatsMessage) -> None:
            handle(kind.model_validate_json(message.body))

    def answer(
        self, call: Call[Asked, Answered], handle: Callable[[Asked], Awaitable[Answered]]
    ) -> None:
        @self.broker.subscriber(call.subject, decoder=_undecoded, no_reply=True, max_workers=32)
        async def receive(message: NatsMessage) -> None:
            try:
                answer = await handle(call.question.model_validate_json(message.body))
                await self.broadcast(message.reply_to, answer)
            except Unavailable:
                await self.nats.publish(message.reply_to, headers={_FAILURE_HEADER: _OUTAGE})
            except Exception as error:  # noqa: BLE001 - the asker decides about retrying
                failure = describe_failure(error)
                log.error("request failed", subject=call.subject, failure=failure)
                await self.nats.publish(message.reply_to, headers={_FAILURE_HEADER: failure})

    async def request(self, call: Call[Asked, Answered], question: Asked) -> Answered:
        """Wait for the ledger, however long it is away: its absence is no fault of the message."""
        payload = _encode(question)
        reply = await _patiently(lambda: self.nats.request(call.subject, payload, timeout=5))
        if failure := (reply.headers or {}).get(_FAILURE_HEADER):
            kind = Unavailable if failure == _OUTAGE else MemwardenError
            raise kind(f"the ledger failed: {failure}")
        return call.answer.model_validate_json(reply.data)

    async def append(self, subject: str, message: Record, *, stream: str, unique: str) -> None:
        """Return once the stream has the message. Repeats of `unique` are dropped."""
        payload, headers = _encode(message), {"Nats-Msg-Id": unique}
        await _patiently(
            lambda: self.broker.publish(payload, subject, headers, stream=stream, timeout=2)
        )

    async def publish(self, consumer: Consumer, work: Work) -> None:
        unique = f"{consumer.name}:{work.id}:{work.attempt}"
        await self.append(consumer.subject, work, stream=WORK_STREAM, unique=unique)

    async def broadcast(self, subject: str, message: Record) -> None:
        """Tell whoever listens now. Only for what the next announcement makes good."""
        await self.nats.publish(subject, _encode(message))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            await self._start()
        except (TimeoutError, NatsError) as error:
            raise StartupError(self.trouble(error)) from None
        loops = [self._report_attempts, *([self._keep_provisioned] if self._is_core else [])]
        tasks = [asyncio.create_task(loop()) for loop in loops]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            with suppress(NatsError, TimeoutError, ExceptionGroup):
                await asyncio.wait_for(self.broker.stop(), timeout=5)

    def trouble(self, error: Exception) -> str:
        return (
            f"Cannot use the NATS server ({str(error) or self._last_error}). Check "
            "MEMWARDEN_NATS_URL, the credentials, and that the server has JetStream turned on."
        )

    async def _start(self) -> None:
        async with asyncio.timeout(_CONNECT_PATIENCE):
            self._connection = await self.broker.connect()
        while True:
            async with asyncio.timeout(_CONNECT_PATIENCE):
                if await _patiently(self._provision):
                    return await _patiently(self.broker.start)
            await asyncio.sleep(0.2)

    async def _provision(self) -> bool:
        """False for a worker that has come before the core, which is no reason to give up."""
        try:
            if self._is_core:
                consumers = [*self._consumers, *subjects.WORKER_CONSUMERS]
                await provision(self.jetstream, consumers, self._replicas)
            else:
                await await_consumers(self.jetstream, self._consumers)
        except NotFoundError:
            return False
        except NatsError as error:
            await self._on_error(error)
            raise
        return True

    async def _report_attempts(self) -> None:
        while True:
            await asyncio.sleep(1)
            if self._attempts and self.connected:
                report = Attempts(items=list(self._attempts))
                self._attempts.clear()
                with suppress(NatsError):
                    await self.broadcast(subjects.ATTEMPTS, report)

    async def _keep_provisioned(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._reconnected.wait(), _PROVISION_INTERVAL)
            self._reconnected.clear()
            await _patiently(self._provision)

    async def _on_reconnect(self) -> None:
        log.info("reconnected to NATS")
        self._reconnected.set()

    async def _on_error(self, error: Exception) -> None:
        if (text := str(error) or type(error).__name__) != self._last_error:
            log.warning("NATS connection trouble", error=text)
        self._last_error = text


def reader_of(kind: type[R]) -> Callable[[Msg], R]:
    return lambda raw: kind.model_validate_json(raw.data)


def _encode(message: Record) -> bytes:
    return message.model_dump_json().encode()


async def _undecoded(message: Any) -> Any:
    """Handlers parse for themselves, so that a malformed body is their news and not a crash."""
    return message


async def _patiently(action: Callable[[], Awaitable[T]]) -> T:
    pause = 0.05
    while True:
        try:
            return await action()
        except MaxPayloadError:
            raise
        except (NatsError, TimeoutError):
            await asyncio.sleep(pause)
            pause = min(pause * 2, 1.0)


async def probe(settings: Settings) -> str:
    """The server's version."""
    bus = Bus(settings, "core")
    try:
        async with asyncio.timeout(_PATIENCE):
            connection = await bus.broker.connect()
            version = connection.connected_server_version
            try:
                await connection.jetstream(timeout=2).account_info()
            finally:
                await connection.close()
    except (TimeoutError, NatsError, OSError) as error:
        raise Unavailable(bus.trouble(error)) from None
    return f"{version.major}.{version.minor}.{version.patch}"
