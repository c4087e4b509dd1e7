"""Search memories, and get the context for a prompt."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from memwarden.db.paging import MAX_LIMIT, Window
from memwarden.http.context import Member, Peek
from memwarden.model.base import VERBATIM, Request
from memwarden.model.recall import DEFAULT_BUDGET, MAX_QUERY_CHARS, Context, SearchResults
from memwarden_services.memories.routes import Wanted
from memwarden_services.recall import context, search

router = APIRouter(prefix="/api", tags=["out"])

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
