"""What a route is given: who calls, in which workspace, and which page they want."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from inspect import Signature
from typing import Annotated, Concatenate, ParamSpec, TypeVar

from fastapi import Depends, Query, Request, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from memwarden.db.database import Ledger
from memwarden.db.paging import LAST, MAX_LIMIT, Window
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Forbidden, InvalidInput, Unauthorized
from memwarden.hosting.core import Core
from memwarden.ledger import tokens
from memwarden.ledger.journal import Author
from memwarden.model.access import DEFAULT_WORKSPACE, Caller, Role, Token, WorkspaceName
from memwarden.model.base import LabelFilter, describe_fault
from memwarden.model.ids import digest
from memwarden.model.names import is_alias
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.pauses import Pauses

P = ParamSpec("P")
T = TypeVar("T")
Filter = TypeVar("Filter", bound=BaseModel)

# The guards have checked the token already; this only puts the scheme into the OpenAPI document.
_bearer = Depends(HTTPBearer(auto_error=False))
_READS = ("/api/search",)
"""Posts that store nothing, and so go on during a pause."""
_MOST_CALLERS = 10_000
_parameters: dict[str, set[str]] = {}
"""The query parameters of each route that has been called."""


class Callers:
    """Only this process can revoke a token, and it does so here, so nothing kept is out of date."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._known: dict[str, Caller] = {}

    async def holder_of(self, secret: str) -> Caller:
        # An answer that a revocation overtakes goes into the dictionary that was thrown away.
        known, key = self._known, digest(secret)
        # An erased workspace gets its name back with its next write, so an alias is not kept.
        if key not in known or any(map(is_alias, known[key].workspaces or ())):
            if len(known) >= _MOST_CALLERS:
                known.clear()
            known[key] = await self._ledger.read(tokens.authenticate, secret)
        if known[key].has_expired(self._ledger.clock()):
            raise Unauthorized("The token has expired.")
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

    @property
    def author(self) -> Author:
        """The caller, as the author of a new decision."""
        return Author.person(self.caller)

    async def read(
        self, query: Callable[Concatenate[Snapshot, str, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a query on this workspace, which it is given after the snapshot."""
        return await self.ledger.read(query, self.workspace, *args, **kwargs)

    async def write(
        self, edit: Callable[Concatenate[Transaction, str, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.ledger.write(edit, self.workspace, *args, **kwargs)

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
        began = time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                async for _ in self.ledger.changes(at_least_every=1, pause=0.005):
                    if await finished():
                        return
                    # What has taken long is not looked at after every commit.
                    await asyncio.sleep(min((time.monotonic() - began) / 50, 0.1))


def refuse_other_parameters(request: Request, known: Collection[str]) -> None:
    """One that was dropped in silence could be a filter, or a `dry_run`."""
    for name, count in Counter(name for name, _ in request.query_params.multi_items()).items():
        if name not in known:
            takes = ", ".join(sorted(known))
            raise InvalidInput(describe_fault((name,), f"is no parameter here; there are {takes}"))
        if count > 1 and name != "label":
            raise InvalidInput(f"{name}: may be given only once")


async def _anywhere(
    request: Request,
    _scheme: Annotated[object, _bearer],
    workspace: Annotated[WorkspaceName, Query(description="Any text.")] = DEFAULT_WORKSPACE,
) -> RequestContext:
    route: APIRoute = request.scope["route"]
    if route.unique_id not in _parameters:
        fields = get_flat_params(route.dependant)
        elsewhere = (params.Path, params.Header)
        names = {each.alias for each in fields if not isinstance(each.field_info, elsewhere)}
        _parameters[route.unique_id] = names
    refuse_other_parameters(request, _parameters[route.unique_id])
    takes_body = route.body_field or "requestBody" in (route.openapi_extra or {})
    if not takes_body and (await request.body()).strip() not in (b"", b"{}", b"null"):
        raise InvalidInput("body: this route takes none")
    shared = request.app.state
    return RequestContext(shared.core, request.state.caller, workspace, shared.callers)


AnyCaller = Annotated[RequestContext, Depends(_anywhere)]
"""Any token, for routes that are about no one workspace."""


async def _member(call: AnyCaller, request: Request) -> RequestContext:
    call.require_access(call.workspace)
    if not (call.caller.is_reviewer or request.method == "GET" or request.url.path in _READS):
        if call.caller.role is Role.VIEWER:
            raise Forbidden("A viewer only reads.")
        Pauses(DataFolder(call.core.settings.data_dir)).refuse(call.workspace)
    return call


async def _any_reviewer(call: AnyCaller) -> RequestContext:
    if not call.caller.is_reviewer:
        raise Forbidden(f"Only a reviewer may do this; this token's role is {call.caller.role}.")
    return call


AnyReviewer = Annotated[RequestContext, Depends(_any_reviewer)]


async def _reviewer(call: AnyReviewer) -> RequestContext:
    call.require_access(call.workspace)
    return call


async def _viewer(call: AnyCaller) -> RequestContext:
    if not call.caller.reads_queue:
        role = call.caller.role
        raise Forbidden(f"Only a reviewer or a viewer may read this; this token's role is {role}.")
    call.require_access(call.workspace)
    return call


async def _owner(call: AnyCaller) -> RequestContext:
    call.require_server_paths()
    return call


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 100, cursor: str | None = None
) -> Window:
    return Window(limit, cursor)


async def _whole(
    limit: Annotated[int | None, Query(ge=1, le=MAX_LIMIT)] = None, cursor: str | None = None
) -> Window:
    return Window(limit or LAST, cursor)


Member = Annotated[RequestContext, Depends(_member)]
"""Any token that may enter the workspace."""
Reviewer = Annotated[RequestContext, Depends(_reviewer)]
"""A reviewer of the workspace."""
Viewer = Annotated[RequestContext, Depends(_viewer)]
"""A reviewer or a viewer of the workspace."""
Owner = Annotated[RequestContext, Depends(_owner)]
"""A reviewer of every workspace."""
Paged = Annotated[Window, Depends(_window)]
Short = Annotated[Window, Depends(_whole)]
"""For a short list, which comes whole unless a `limit` is given."""
Peek = Annotated[bool, Query(description="Look without counting it as a recall.")]
Wait = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for it to finish.")]
Labelled = Annotated[
    LabelFilter | None, Query(description="`key:value`. If repeated, all must be there.")
]


def from_query(model: type[Filter]) -> Callable[..., Awaitable[Filter]]:
    """FastAPI would call the class itself on a worker thread, which costs a millisecond."""

    async def read(**fields: object) -> Filter:
        return model.model_validate(fields)

    read.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            each.replace(annotation=Labelled) if name == "label" else each
            for name, each in model.__signature__.parameters.items()
        ]
    )
    return read
