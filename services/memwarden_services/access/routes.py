"""Tokens and workspaces."""

from typing import Annotated

from fastapi import APIRouter, Path

from memwarden.http.context import AnyCaller, AnyReviewer, Member, Short
from memwarden.ledger import tokens, workspaces
from memwarden.model.access import (
    WORKSPACE_PATTERN,
    Caller,
    IssuedToken,
    Token,
    TokenRequest,
    Workspace,
    WorkspaceChange,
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
    return window.of(await call.ledger.read(tokens.managed_by, call.caller))


@router.delete("/tokens/{token_id}")
async def revoke_token(call: AnyReviewer, token_id: str) -> Token:
    return await call.callers.revoke(token_id, call.caller)


@router.get("/workspaces")
async def list_workspaces(call: AnyCaller, window: Short) -> Page[Workspace]:
    """Those that the token may enter, with what waits in each."""
    return window.of(await call.ledger.read(workspaces.visible_to, call.caller))


@router.patch("/workspaces/{name}")
async def change_workspace(
    call: AnyReviewer,
    name: Annotated[str, Path(pattern=WORKSPACE_PATTERN)],
    change: WorkspaceChange,
) -> WorkspaceAnswer:
    call.require_access(name)
    changed = await call.ledger.write(workspaces.configure, name, change, call.caller)
    return WorkspaceAnswer(workspace=changed)


@router.get("/perspectives")
async def list_perspectives(call: Member, window: Short) -> Page[str]:
    """The perspectives from which something has been committed."""
    return window.of(await call.read(workspaces.perspectives))
