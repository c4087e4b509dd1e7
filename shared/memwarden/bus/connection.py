"""One process's FastStream broker: connecting, and waiting out the absence of NATS or the core."""

import asyncio
import signal
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

import structlog
from fast_depends.pydantic import PydanticSerializer
from faststream import BaseMiddleware, PublishType
from faststream.nats import JStream, NatsBroker, NatsPublishCommand, NatsResponse
from nats.aio.client import Client
from nats.errors import Error as NatsError
from nats.errors import MaxPayloadError
from nats.js import JetStreamContext
from nats.js.errors import NotFoundError
from pydantic_core import to_json

from memwarden.bus import streams, subjects
from memwarden.bus.messages import Attempt
from memwarden.bus.security import security_of, servers_of
from memwarden.errors import MemwardenError, StartupError, Unavailable
from memwarden.runtime.logs import describe_failure
from memwarden.runtime.settings import Settings

T = TypeVar("T")

WORK = JStream(subjects.WORK_STREAM, declare=False)

_CONNECT_PATIENCE = 20.0
_PROBE_PATIENCE = 5
_FIRST_WAIT, _LONGEST_WAIT = 5.0, 40.0
_PROVISION_INTERVAL = 5.0
_FAILURE_HEADER = "Memwarden-Failure"
_OUTAGE = "unavailable"
_MOST_ATTEMPTS_KEPT = 5_000

log = structlog.get_logger()


class Outgoing(NamedTuple):
    subject: str
    body: bytes
    headers: dict[str, str]
    """With a `Nats-Msg-Id`."""


class Bus:
    """Include routers in `broker` first; their handlers run while `running()` is entered."""

    def __init__(self, settings: Settings, name: str) -> None:
        self._settings = settings
        self._owner: streams.Owner | None = None
        self._attempts: deque[Attempt] = deque(maxlen=_MOST_ATTEMPTS_KEPT)
        self._reconnected = asyncio.Event()
        self._connection: Client | None = None
        self._last_error = "no answer"
        self.broker = NatsBroker(
            servers_of(settings),
            security=security_of(settings),
            name=f"memwarden-{name}",
            inbox_prefix=subjects.inbox(worker=name != "core"),
            # When reconnects run out, FastStream's pull loop freezes the event loop.
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=10,
            reconnected_cb=self._on_reconnect,
            error_cb=self._on_error,
            graceful_timeout=3,
            logger=None,
            middlewares=[_Resending],
            serializer=_CompactJson(use_fastdepends_errors=False),
        )
        self.provide(attempts=self._attempts)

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

    def provide(self, **objects: object) -> None:
        """Let handlers ask for these by name, with `Context()`."""
        for name, value in objects.items():
            self.broker.context.set_global(name, value)

    @asynccontextmanager
    async def running(self, owner: streams.Owner | None = None) -> AsyncIterator[None]:
        """The core names its ledger, and keeps the streams for it. A worker only uses them."""
        self._owner = owner
        try:
            await self._start()
        except (TimeoutError, NatsError) as error:
            raise StartupError(self.trouble(error)) from None
        loops = [self._report_attempts, *([self._keep_provisioned] if owner else [])]
        tasks = [asyncio.create_task(loop()) for loop in loops]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            with suppress(NatsError, TimeoutError, ExceptionGroup):
                await asyncio.wait_for(self.broker.stop(), timeout=5)

    async def publish_in_order(self, stream: str, messages: list[Outgoing]) -> None:
        """Return once the stream has them all, at the cost of one acknowledgement if it can.

        The stream takes each only right after the one before, so the last answers for the rest.
        """
        jetstream, after = self.jetstream, dict[str, str]()
        with suppress(NatsError, TimeoutError):
            for subject, body, headers in messages[:-1]:
                await self.nats.publish(subject, body, headers=headers | after)
                after = {"Nats-Expected-Last-Msg-Id": headers["Nats-Msg-Id"]}
            subject, body, headers = messages[-1]
            await jetstream.publish(subject, body, stream=stream, headers=headers | after)
            return
        for subject, body, headers in messages:
            await _patiently(
                partial(jetstream.publish, subject, body, stream=stream, headers=headers)
            )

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
            if self._owner:
                await streams.provision(self.jetstream, self._settings, self._owner)
            else:
                # A worker's credentials need not let it create anything.
                for consumer in subjects.WORKER_CONSUMERS:
                    await self.jetstream.consumer_info(consumer.stream, consumer.name)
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
                report = list(self._attempts)
                self._attempts.clear()
                with suppress(NatsError):
                    await self.broker.publish(report, subjects.ATTEMPTS)

    async def _keep_provisioned(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._reconnected.wait(), _PROVISION_INTERVAL)
            self._reconnected.clear()
            try:
                await _patiently(self._provision)
            except StartupError as error:
                # Another ledger took over after the server was wiped, and we would eat its work.
                log.error("stopping", problem=str(error))
                return signal.raise_signal(signal.SIGTERM)

    async def _on_reconnect(self) -> None:
        log.info("reconnected to NATS")
        self._reconnected.set()

    async def _on_error(self, error: Exception) -> None:
        if (text := str(error) or type(error).__name__) != self._last_error:
            log.warning("NATS connection trouble", error=text)
        self._last_error = text


class _CompactJson(PydanticSerializer):
    """The default escapes all but ASCII, which can take a message past the largest payload."""

    @staticmethod
    def encode(message: Any) -> bytes:
        return to_json(message)


class _Resending(BaseMiddleware[NatsPublishCommand, Any]):
    """Send work and requests until they arrive: an outage is no fault of the message."""

    async def publish_scope(
        self, call_next: Callable[[NatsPublishCommand], Awaitable[Any]], cmd: NatsPublishCommand
    ) -> Any:
        if cmd.stream:
            # The stream drops repeats of this id, across all its subjects.
            unique = f"{cmd.destination}:{cmd.body.id}:{getattr(cmd.body, 'attempt', 0)}"
            cmd.add_headers({"Nats-Msg-Id": unique}, override=False)
            cmd.timeout = 2
            return await _patiently(lambda: call_next(cmd))
        if cmd.publish_type is not PublishType.REQUEST:
            return await call_next(cmd)

        async def ask() -> Any:
            try:
                return await call_next(cmd)
            except TimeoutError:
                # A core that is behind would otherwise only ever answer those who have given up.
                cmd.timeout = min(2 * cmd.timeout, _LONGEST_WAIT)
                raise

        cmd.timeout = _FIRST_WAIT
        reply = await _patiently(ask)
        if failure := (reply.headers or {}).get(_FAILURE_HEADER):
            kind = Unavailable if failure == _OUTAGE else MemwardenError
            raise kind(f"the ledger failed: {failure}")
        return reply


async def failure_reply(error: Exception) -> NatsResponse:
    """The answer to a request that failed. It is raised again where the request was made."""
    if isinstance(error, Unavailable):
        return NatsResponse(None, headers={_FAILURE_HEADER: _OUTAGE})
    log.error("request failed", failure=(failure := describe_failure(error)))
    return NatsResponse(None, headers={_FAILURE_HEADER: failure})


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
        async with asyncio.timeout(_PROBE_PATIENCE):
            connection = await bus.broker.connect()
            version = connection.connected_server_version
            try:
                await connection.jetstream(timeout=2).account_info()
            finally:
                await connection.close()
    except (TimeoutError, NatsError, OSError) as error:
        raise Unavailable(bus.trouble(error)) from None
    return f"{version.major}.{version.minor}.{version.patch}"
