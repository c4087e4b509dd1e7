"""What a route is given: who calls, in which workspace, and which page they want."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from memwarden.db.database import Ledger
from memwarden.db.paging import MAX_LIMIT, Window
from memwarden.errors import Forbidden
from memwarden.hosting.core import Core
from memwarden.ledger import tokens
from memwarden.model.access import DEFAULT_WORKSPACE, WORKSPACE_PATTERN, Caller, Token
from memwarden.model.ids import digest

# The guards have checked the token already; this only puts the scheme into the OpenAPI document.
_bearer = Depends(HTTPBearer(auto_error=False))


class Callers:
    """Only this process can revoke a token, and it does so here, so nothing kept is out of date."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._known: dict[str, Caller] = {}

    async def holder_of(self, secret: str) -> Caller:
        # An answer that a revocation overtakes goes into the dictionary that was thrown away.
        known, key = self._known, digest(secret)
        if key not in known:
            known[key] = await self._ledger.read(tokens.authenticate, secret)
        return known[key]

    async def revoke(self, token_id: str, by: Caller) -> Token:
        try:
            return await self._ledger.write(tokens.revoke, token_id, by)
        finally:
            self._known = {}


@dataclass(frozen=True)
class RequestContext:
    core: Core
    caller: Caller
    workspace: str
    callers: Callers

    @property
    def ledger(self) -> Ledger:
        return self.core.ledger

    def require_access(self, workspace: str) -> None:
        if not self.caller.may_enter(workspace):
            raise Forbidden(f"This token may not use the workspace {workspace}.")

    def require_server_paths(self) -> None:
        if not self.caller.reviews_everything:
            raise Forbidden(
                "Only a reviewer of every workspace may make the server read a path. Upload it."
            )

    async def wait_until(self, finished: Callable[[], Awaitable[bool]], seconds: float) -> None:
        """Hold the answer until the ledger shows that something is finished, or time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                async for _ in self.ledger.changes(at_least_every=1, pause=0.005):
                    if await finished():
                        return


async def _anywhere(
    request: Request,
    _scheme: Annotated[object, _bearer],
    workspace: Annotated[
        str, Query(pattern=WORKSPACE_PATTERN, description="Letters, digits, `-` and `_`.")
    ] = DEFAULT_WORKSPACE,
) -> RequestContext:
    shared = request.app.state
    return RequestContext(shared.core, request.state.caller, workspace, shared.callers)


AnyCaller = Annotated[RequestContext, Depends(_anywhere)]
"""Any token, for routes that are about no one workspace."""


async def _member(call: AnyCaller) -> RequestContext:
    call.require_access(call.workspace)
    return call


async def _any_reviewer(call: AnyCaller) -> RequestContext:
    if not call.caller.is_reviewer:
        raise Forbidden(f"Only a reviewer may do this; this token's role is {call.caller.role}.")
    return call


AnyReviewer = Annotated[RequestContext, Depends(_any_reviewer)]


async def _reviewer(call: AnyReviewer) -> RequestContext:
    return await _member(call)


async def _owner(call: AnyCaller) -> RequestContext:
    call.require_server_paths()
    return call


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 100, cursor: str | None = None
) -> Window:
    return Window(limit, cursor)


Member = Annotated[RequestContext, Depends(_member)]
"""Any token that may enter the workspace."""
Reviewer = Annotated[RequestContext, Depends(_reviewer)]
"""A reviewer of the workspace."""
Owner = Annotated[RequestContext, Depends(_owner)]
"""A reviewer of every workspace."""
Paged = Annotated[Window, Depends(_window)]
Wait = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for it to finish.")]
