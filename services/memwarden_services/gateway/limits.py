"""Refuse early what is nested too deeply or would swell the backlog, and end requests cleanly."""

import asyncio
from itertools import accumulate

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memwarden.errors import InvalidInput, MemwardenError, Overloaded, Unavailable
from memwarden.hosting.core import Core
from memwarden.http.problems import problem_for
from memwarden_services.intake.consumer import BacklogLimit

MAX_NESTING = 64

_STREAMED = "/api/harvest/preview"
_BRACKET_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))
_QUICK_BYTES = 50_000


def install(app: FastAPI, core: Core) -> None:
    """Innermost, so that the guards have authenticated the caller and capped the body."""
    app.user_middleware.append(Middleware(Limits, core=core))


class Limits:
    def __init__(self, app: ASGIApp, core: Core) -> None:
        self._app = app
        self._backlog = BacklogLimit(core.ledger, core.settings.max_backlog)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            if (scope["method"], scope["path"]) == ("POST", "/api/ingest"):
                await self._check_backlog()
            if (
                "json" in Headers(scope=scope).get("content-type", "")
                and scope["path"] != _STREAMED
            ):
                receive = await _checked(receive)
        except MemwardenError as refusal:
            return await problem_for(refusal)(scope, receive, send)
        return await self._answer(scope, receive, send)

    async def _check_backlog(self) -> None:
        if await self._backlog.is_reached():
            raise Overloaded(
                f"The backlog has reached its limit of {self._backlog.limit:,} jobs "
                "(MEMWARDEN_MAX_BACKLOG). Nothing was taken; send it again later."
            )

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A stopping server cancels requests that still wait, and would answer them with 500."""
        begun = False

        async def sending(message: Message) -> None:
            nonlocal begun
            begun = True
            await send(message)

        try:
            await self._app(scope, receive, sending)
        except asyncio.CancelledError:
            if not begun:
                stopping = Unavailable("memwarden is stopping. It is safe to send this again.")
                await problem_for(stopping)(scope, receive, send)
            raise


def nesting_of(body: bytes) -> int:
    """The depth of a JSON text, found without parsing it."""
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    outside_strings = b"".join(unescaped.split(b'"')[::2])
    steps = outside_strings.translate(_BRACKET_STEPS, _NOT_BRACKETS)
    return max(accumulate(memoryview(steps).cast("b")), default=0)


async def _checked(receive: Receive) -> Receive:
    """Read the whole body, and return a `receive` that gives it again."""
    messages = [await receive()]
    while messages[-1].get("more_body"):
        messages.append(await receive())
    body = b"".join(message.get("body", b"") for message in messages)
    quick = len(body) < _QUICK_BYTES
    if (nesting_of(body) if quick else await asyncio.to_thread(nesting_of, body)) > MAX_NESTING:
        raise InvalidInput(f"The body is nested deeper than the limit of {MAX_NESTING} levels.")
    unread = iter(messages)

    async def again() -> Message:
        return next(unread, None) or await receive()

    return again
