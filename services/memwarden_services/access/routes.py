"""Tokens and workspaces."""

from fastapi import APIRouter

from memwarden.http.context import AnyCaller, AnyReviewer, Member, Short
from memwarden.ledger import tokens, workspaces
from memwarden.model.access import (
    Caller,
    IssuedToken,
    Token,
    TokenRequest,
    Workspace,
    WorkspaceChange,
    WorkspaceFilter,
    WorkspaceName,
)
from memwarden.model.base import Page, Record

router = APIRouter(prefix="/api", tags=["access"])


class WorkspaceAnswer(Record):
    workspace: Workspace


@router.get("/whoami")
async def whoami(call: AnyCaller) -> Caller:
    return call.caller


@router.post("/tokens", status_code=201)
async def create_token(call: AnyReviewer, request: TokenRequest) -> IssuedToken:
    return await call.ledger.write(tokens.issue, request, call.caller)


@router.get("/tokens")
async def list_tokens(call: AnyReviewer, window: Short) -> Page[Token]:
    return await call.ledger.read(tokens.managed_by, call.caller, window)


@router.delete("/tokens/{token_id}")
async def revoke_token(call: AnyReviewer, token_id: str) -> Token:
    return await call.callers.revoke(token_id, call.caller)


@router.get("/workspaces")
async def list_workspaces(
    call: AnyCaller,
    window: Short,
    q: str | None = None,
    name: str | None = None,
    waiting: bool = False,
) -> Page[Workspace]:
    """Those that the token may enter, by name, with what waits in each.

    `q` is a part of the name in any case, and `name` the whole. `waiting` leaves out empty queues.
    """
    wanted = WorkspaceFilter(q=q, name=name, waiting=waiting)
    return await call.ledger.read(workspaces.visible_to, call.caller, window, wanted)


@router.patch("/workspaces/{name:path}")
async def change_workspace(
    call: AnyReviewer, name: WorkspaceName, change: WorkspaceChange
) -> WorkspaceAnswer:
    call.require_access(name)
    changed = await call.ledger.write(workspaces.configure, name, change, call.caller)
    return WorkspaceAnswer(workspace=changed)


@router.get("/perspectives")
async def list_perspectives(call: Member, window: Short) -> Page[str]:
    """The perspectives from which something has been committed."""
    return window.of(await call.read(workspaces.perspectives))
