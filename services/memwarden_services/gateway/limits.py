"""Refuse, before it costs much, whatever would let one caller stall the rest."""

import asyncio
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from itertools import accumulate
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memwarden.errors import InvalidInput, MemwardenError, Overloaded, TooLarge
from memwarden.hosting.core import Core
from memwarden.http.problems import problem, problem_for, too_large
from memwarden.model.access import Caller
from memwarden_services.intake.consumer import BacklogLimit

MAX_NESTING = 64
MAX_STREAMS = 128
"""Of all tokens together. Reviewers do not count, so that a person can always get in."""
_MIB = 2**20
_RATE_SECONDS = 60.0
_IMPORT = "/api/harvest/preview"
_STREAMS = ("/api/events", "/progress", "/mcp")
_BRACKET_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))
_QUICK_BYTES = 50_000


class BodyLimit(NamedTuple):
    size: int
    keys: int = 0
    values: int = 0
    """Both are 0 for files, which go to disk unparsed."""


_BODY = BodyLimit(8 * _MIB, keys=100_000, values=500_000)
_MCP_MESSAGE = BodyLimit(4 * _MIB, keys=10_000, values=50_000)
_IMPORTED_JSON = BodyLimit(32 * _MIB, keys=1_000_000, values=2_000_000)


class Held(Enum):
    """Requests that keep a connection or memory for long, and how many one token may have."""

    STREAM = ("open streams", 64)
    WAIT = ("requests that wait", 128)
    BODY = ("bodies over 1 MiB in transit", 32)


class RateLimit:
    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._admitted: dict[str, deque[float]] = {}
        self._tidy_at = 0.0

    def delay_for(self, token_id: str) -> int:
        """Admit a request and return 0, or return the seconds until one will be admitted.

        A refused request does not count, so a caller that keeps trying is not locked out for good.
        """
        if not self.per_minute:
            return 0
        now = self._clock()
        if now >= self._tidy_at:  # or each short-lived token would leave something behind
            self._tidy_at, since = now + _RATE_SECONDS, now - _RATE_SECONDS
            self._admitted = {key: at for key, at in self._admitted.items() if at[-1] > since}
        admitted = self._admitted.setdefault(token_id, deque())
        while admitted and admitted[0] + _RATE_SECONDS <= now:
            admitted.popleft()
        if len(admitted) >= self.per_minute:
            return math.ceil(admitted[0] + _RATE_SECONDS - now)
        admitted.append(now)
        return 0


class Limits:
    """Middleware. It lies inside the guards, which have authenticated the caller."""

    def __init__(self, app: ASGIApp, core: Core) -> None:
        self._app = app
        self._clock = core.ledger.clock
        self._rate = RateLimit(core.settings.rate_limit)
        self._backlog = BacklogLimit(core.ledger, core.settings.max_backlog)
        self._upload = BodyLimit(core.settings.max_upload_mb * _MIB)
        self._held = Counter[tuple[Held, str | None]]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller: Caller | None = scope.get("state", {}).get("caller")
        if caller is None:
            return await self._app(scope, receive, send)
        # Reviewers are exempt, so that a person can always get in to revoke a runaway agent.
        # One whose token expires is an application's user.
        is_exempt = caller.is_reviewer and caller.expires_at is None
        if not is_exempt and (delay := self._rate.delay_for(caller.id)):
            detail = (
                f"This token has used its limit of {self._rate.per_minute} requests a minute "
                f"(MEMWARDEN_RATE_LIMIT). Try again in {delay} s."
            )
            return await problem(429, detail, {"Retry-After": str(delay)})(scope, receive, send)
        request = Request(scope)
        limit = self._body_limit(request)
        try:
            # The library would refuse this too, but in plain text that names no limit.
            if (_length(request) or 0) > limit.size:
                raise too_large(limit.size)
            await self._check_backlog(request)
            with self._holding(held := _held_by(request), caller):
                app: ASGIApp = self._parsed if limit.keys and _length(request) != 0 else self._app
                if caller.expires_at and Held.STREAM in held:
                    app = _ending(app, (caller.expires_at - self._clock()).total_seconds())
                await RequestBodyLimitMiddleware(app, limit.size)(scope, receive, send)
        except (Overloaded, TooLarge) as refusal:
            await problem_for(refusal)(scope, receive, send)
        return None

    def _body_limit(self, request: Request) -> BodyLimit:
        if request.scope["path"] != _IMPORT:
            return _MCP_MESSAGE if request.scope["path"] == "/mcp" else _BODY
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            return self._upload
        return _IMPORTED_JSON._replace(size=min(_IMPORTED_JSON.size, self._upload.size))

    async def _check_backlog(self, request: Request) -> None:
        submits = (request.method, request.scope["path"]) == ("POST", "/api/ingest")
        if submits and await self._backlog.is_reached():
            raise Overloaded(
                f"The backlog has reached its limit of {self._backlog.limit:,} jobs "
                "(MEMWARDEN_MAX_BACKLOG). Nothing was taken; send it again later."
            )

    @contextmanager
    def _holding(self, kinds: list[Held], caller: Caller) -> Iterator[None]:
        for kind in kinds:
            what, most = kind.value
            if self._held[kind, caller.id] >= most:
                raise Overloaded(f"This token has reached its limit of {most} {what}.")
        is_full = self._held[Held.STREAM, None] >= MAX_STREAMS
        if is_full and Held.STREAM in kinds and not caller.is_reviewer:
            raise Overloaded(f"The service has reached its limit of {MAX_STREAMS} open streams.")
        # Each of an app's users reviews with a stream, and they must not use up everyone else's.
        holders = (caller.id,) if caller.is_reviewer else (caller.id, None)
        taken = [(kind, holder) for kind in kinds for holder in holders]
        self._held.update(taken)
        try:
            yield
        finally:
            self._held.subtract(taken)
            for key in taken:
                if not self._held[key]:
                    del self._held[key]

    async def _parsed(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Read a body that is to be parsed, and pass it on if that will be cheap."""
        request = Request(scope, receive)
        limit = self._body_limit(request)
        try:
            body = await request.body()
            if len(body) < _QUICK_BYTES:
                check_shape(body, limit)
            else:
                await asyncio.to_thread(check_shape, body, limit)
        except ClientDisconnect:
            return None
        except (MemwardenError, HTTPException) as refusal:
            return await problem_for(refusal, scope)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, again, send)


def _ending(stream: ASGIApp, seconds: float) -> ASGIApp:
    """After so long the stream sees its reader leave, and the reader sees it end."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        deadline, is_open = asyncio.get_running_loop().time() + seconds, False

        async def receiving() -> Message:
            try:
                async with asyncio.timeout_at(deadline):
                    return await receive()
            except TimeoutError:
                return {"type": "http.disconnect"}

        async def sending(message: Message) -> None:
            nonlocal is_open
            is_open = message["type"] == "http.response.start" or message.get("more_body", False)
            await send(message)

        await stream(scope, receiving, sending)
        if is_open:
            await send({"type": "http.response.body"})

    return app


def _length(request: Request) -> int | None:
    """None for a body that is sent in chunks."""
    if "transfer-encoding" in request.headers:
        return None
    return int(request.headers.get("content-length", 0))


def _held_by(request: Request) -> list[Held]:
    length = _length(request)
    applies = {
        Held.STREAM: request.method == "GET" and request.scope["path"].endswith(_STREAMS),
        Held.WAIT: "wait" in request.query_params,
        Held.BODY: length is None or length > _MIB,
    }
    return [kind for kind in Held if applies[kind]]


def check_shape(body: bytes, limit: BodyLimit = _BODY) -> None:
    """Refuse JSON that would take long to parse, without parsing it."""
    keys = commas = opened = depth = 0
    for piece in _outside_strings(body):
        steps = piece.translate(_BRACKET_STEPS, _NOT_BRACKETS)
        keys, commas = keys + piece.count(b":"), commas + piece.count(b",")
        opened += steps.count(1)
        depths = list(accumulate(memoryview(steps).cast("b"), initial=depth))
        depth = depths[-1]
        if max(depths) > MAX_NESTING:
            raise InvalidInput(f"The body is nested deeper than the limit of {MAX_NESTING} levels.")
        if keys > limit.keys:
            raise InvalidInput(f"The body holds more than the limit of {limit.keys:,} keys.")
        if max(commas, opened) > limit.values:
            raise InvalidInput(f"The body holds more than the limit of {limit.values:,} values.")


def _outside_strings(body: bytes) -> Iterator[bytes]:
    """A piece at a time, because splitting all of it at once takes many times its size."""
    unescaped, inside = body.replace(b"\\\\", b"").replace(b'\\"', b""), 0
    for start in range(0, len(unescaped), _QUICK_BYTES):
        parts = unescaped[start : start + _QUICK_BYTES].split(b'"')
        yield b"".join(parts[inside::2])
        inside = (inside + len(parts) - 1) % 2
