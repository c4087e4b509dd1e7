"""What every request must pass before any route sees it: its host, origin and token."""

import asyncio
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memwarden.errors import Forbidden, MemwardenError, Unauthorized, Unavailable
from memwarden.hosting.core import Core
from memwarden.http.context import Callers
from memwarden.http.problems import problem_for
from memwarden.model.access import Caller

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
_NEED_A_TOKEN = ("/api", "/mcp")


class Guards:
    def __init__(self, app: ASGIApp, core: Core, callers: Callers) -> None:
        self._app = app
        self._callers = callers
        settings = core.settings
        named = (host.strip().lower() for host in settings.allowed_hosts.split(","))
        self._hosts = _LOOPBACK | {settings.host.lower(), *filter(None, named)}
        self._origins = settings.cors_origins.split()
        self._exposed = settings.host not in _LOOPBACK

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self._check_site(headers)
            if scope["path"].startswith(_NEED_A_TOKEN):
                caller = await self._authenticate(headers)
                scope.setdefault("state", {})["caller"] = caller
        except MemwardenError as refusal:
            return await problem_for(refusal)(scope, receive, send)
        return await self._answer(scope, receive, send)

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
                stopping = Unavailable(
                    "memwarden is stopping. This may hold, and is safe to send again."
                )
                await problem_for(stopping)(scope, receive, send)
            raise

    def _check_site(self, headers: Headers) -> None:
        """Keep out web pages: by Host those that rebind their name to us, by Origin the rest."""
        host = headers.get("host", "").lower()
        name = _hostname(host)
        if name not in self._hosts and not (self._exposed and _is_address(name)):
            raise Forbidden("The Host header names another site. See MEMWARDEN_ALLOWED_HOSTS.")
        origin = headers.get("origin")
        allowed = (f"http://{host}", f"https://{host}", *self._origins)
        if origin is not None and origin.lower() not in allowed:
            raise Forbidden("The Origin header names another site. See MEMWARDEN_CORS_ORIGINS.")

    async def _authenticate(self, headers: Headers) -> Caller:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise Unauthorized("Send a token, as `Authorization: Bearer TOKEN`.")
        return await self._callers.holder_of(secret.strip())


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
