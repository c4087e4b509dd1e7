"""What every request must pass before any route sees it: host, origin, token, rate and size."""

import ipaddress
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from memwarden.errors import Forbidden, MemwardenError, Overloaded, Unauthorized
from memwarden.hosting.core import Core
from memwarden.http.bodies import limited
from memwarden.http.context import Callers
from memwarden.http.problems import problem, problem_for
from memwarden.model.access import Caller

_WINDOW = 60.0

MAX_BODY_BYTES = 8 * 1024 * 1024

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
_NEED_A_TOKEN = ("/api", "/mcp")
_UPLOADS = ("/api/harvest/preview",)
"""Routes that stream their body to disk, under a limit of their own."""


class RateLimit:
    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._admitted: defaultdict[str, deque[float]] = defaultdict(deque)

    def delay_for(self, token_id: str) -> int:
        """Admit a request and return 0, or return the seconds until one will be admitted.

        A refused request does not count, so a caller that keeps trying is not locked out for good.
        """
        if not self.per_minute:
            return 0
        now, admitted = self._clock(), self._admitted[token_id]
        while admitted and admitted[0] + _WINDOW <= now:
            admitted.popleft()
        if len(admitted) >= self.per_minute:
            return math.ceil(admitted[0] + _WINDOW - now)
        admitted.append(now)
        return 0


class Guards:
    def __init__(self, app: ASGIApp, core: Core, callers: Callers) -> None:
        self._app = app
        self._callers = callers
        settings = core.settings
        named = (host.strip().lower() for host in settings.allowed_hosts.split(","))
        self._hosts = _LOOPBACK | {settings.host.lower(), *filter(None, named)}
        self._exposed = settings.host not in _LOOPBACK
        self._rate = RateLimit(settings.rate_limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self._check_site(headers)
            if scope["path"].startswith(_NEED_A_TOKEN):
                caller = await self._authenticate(headers)
                scope.setdefault("state", {})["caller"] = caller
                if slow_down := self._check_rate(caller):
                    return await slow_down(scope, receive, send)
        except MemwardenError as refusal:
            return await problem_for(refusal)(scope, receive, send)
        if scope["path"] not in _UPLOADS:
            receive = limited(receive, MAX_BODY_BYTES)
        return await self._app(scope, receive, send)

    def _check_site(self, headers: Headers) -> None:
        """Keep out web pages: by Host those that rebind their name to us, by Origin the rest."""
        host = headers.get("host", "").lower()
        name = _hostname(host)
        if name not in self._hosts and not (self._exposed and _is_address(name)):
            raise Forbidden("The Host header names another site. See MEMWARDEN_ALLOWED_HOSTS.")
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("The Origin header names another site.")

    async def _authenticate(self, headers: Headers) -> Caller:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise Unauthorized("Send a token, as `Authorization: Bearer TOKEN`.")
        return await self._callers.holder_of(secret.strip())

    def _check_rate(self, caller: Caller) -> Response | None:
        """Reviewers are exempt, so that a person can always get in to revoke a runaway agent."""
        if caller.is_reviewer or not (delay := self._rate.delay_for(caller.id)):
            return None
        detail = (
            f"This token has used its limit of {self._rate.per_minute} requests a minute "
            f"(MEMWARDEN_RATE_LIMIT). Try again in {delay} s."
        )
        return problem(Overloaded.status, detail, {"Retry-After": str(delay)})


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
