"""Search memories, and get the context for a prompt."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from memwarden.db.paging import MAX_LIMIT, Window
from memwarden.http.context import Member, Peek, Reviewer
from memwarden.model.base import VERBATIM, Request
from memwarden.model.recall import DEFAULT_BUDGET, MAX_QUERY_CHARS, Context, SearchResults
from memwarden.model.said import SaidResults
from memwarden_services.memories.routes import Wanted
from memwarden_services.recall import context, said, search, service

router = APIRouter(prefix="/api", tags=["out"])

_BATCHES_AWAITED = 10
"""Of turns that are not yet indexed. Beyond that, the answer says `degraded`."""

Asked = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARS)]
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT)]


class Search(Request):
    q: Annotated[Asked, VERBATIM]


@router.get("/search")
async def search_memories(
    call: Member,
    q: Asked,
    wanted: Wanted,
    limit: Limit = 10,
    cursor: str | None = None,
    explain: bool = False,
    peek: Peek = False,
) -> SearchResults:
    """By words and by meaning, best first. When nothing is relevant, nothing is returned."""
    found = await call.read(
        search.search,
        q,
        Window(limit, cursor),
        call.caller,
        wanted,
        model=call.core.embedder.model,
        explain=explain,
        borrow=True,
    )
    if not peek:
        call.core.accesses.update(hit.id for hit in found.items)
    return found


@router.post("/search")
async def search_by_body(
    call: Member,
    body: Search,
    wanted: Wanted,
    limit: Limit = 10,
    cursor: str | None = None,
    explain: bool = False,
) -> SearchResults:
    """The same, with `q` in the body: clients and proxies limit the length of an address."""
    return await search_memories(call, body.q, wanted, limit, cursor, explain)


@router.get("/said")
async def search_said(
    call: Reviewer,
    q: Annotated[Asked | None, Query(description="Without it, the latest turns.")] = None,
    skipped: Annotated[bool, Query(description="Only turns that gave no claim.")] = False,
    limit: Limit = 10,
    cursor: str | None = None,
) -> SaidResults:
    """The stored turns themselves, by words and by meaning. Nobody has approved this text."""
    window, model = Window(limit, cursor), call.core.embedder.model
    if q is None:
        return await call.read(said.latest, window, skipped=skipped)
    for _ in range(_BATCHES_AWAITED):
        if not await service.index_passages(call.ledger, model, call.workspace):
            break
    return await call.read(said.search, q, window, model, skipped=skipped)


@router.get("/context")
async def core_context(
    call: Member,
    budget: Annotated[int, Query(ge=1, le=1_000_000)] = DEFAULT_BUDGET,
    reviewed_only: Annotated[bool, Query(description="Leave out what is only trusted.")] = False,
) -> Context:
    """Pinned and core memory that a person reviewed or chose to trust, for a prompt."""
    return await call.read(
        context.core,
        budget,
        reviewed_only=reviewed_only,
        with_origins=call.caller.reviews_everything,
    )
