"""Read and change memories, and ask that one be forgotten."""

from typing import Annotated

from fastapi import APIRouter, Depends

from memwarden.http.context import (
    Labelled,
    Member,
    Paged,
    RequestContext,
    Reviewer,
    Short,
    Viewer,
    from_query,
)
from memwarden.ledger.journal import Author
from memwarden.model.base import Page, Record
from memwarden.model.decision import Decided, OnBehalf
from memwarden.model.forgetting import ForgetOptions, ForgetRequest
from memwarden.model.memory import (
    Confirmation,
    Memory,
    MemoryChange,
    MemoryChanged,
    MemoryEdit,
    MemoryFilter,
    ReviewStatus,
    Standpoint,
    Step,
)
from memwarden_services.memories import forgetting, history, perspectives, queries, revisions

router = APIRouter(prefix="/api", tags=["out"])
forget_router = APIRouter(prefix="/api", tags=["review"])


Wanted = Annotated[MemoryFilter, Depends(from_query(MemoryFilter))]


class MemoryAnswer(Record):
    memory: Memory


@router.get("/memories")
async def list_memories(call: Member, window: Paged, wanted: Wanted) -> Page[Memory]:
    """Newest first."""
    return await call.read(queries.listed, window, call.caller, wanted)


@router.get("/memories/stale")
async def list_stale(call: Member, window: Paged, label: Labelled = None) -> Page[Memory]:
    """What has expired, and waits to be confirmed or archived."""
    return await list_memories(
        call, window, MemoryFilter(review_status=ReviewStatus.STALE, label=label)
    )


@router.get("/memories/{memory_id}")
async def get_memory(call: Member, memory_id: str) -> MemoryAnswer:
    return MemoryAnswer(memory=await call.read(queries.get, memory_id, call.caller))


@router.get("/memories/{memory_id}/history")
async def get_history(call: Member, window: Short, memory_id: str) -> Page[Step]:
    """All that happened to it, oldest first. Only a reviewer sees its earlier wordings."""
    return window.of(await call.read(history.of, memory_id, call.caller))


@router.get("/memories/{memory_id}/perspectives")
async def get_perspectives(call: Member, window: Short, memory_id: str) -> Page[Standpoint]:
    """Side by side: each perspective that holds it, and each that says otherwise."""
    return window.of(await call.read(perspectives.side_by_side, memory_id, call.caller))


@router.patch("/memories/{memory_id}")
async def edit_memory(call: Reviewer, memory_id: str, request: MemoryEdit) -> MemoryChanged:
    """Rewriting or pinning a memory also confirms it."""
    return await call.write(revisions.edit, call.caller, memory_id, request)


@router.delete("/memories/{memory_id}")
async def archive_memory(
    call: Reviewer, memory_id: str, request: MemoryChange | None = None
) -> MemoryChanged:
    """Take it out of recall. Nothing is destroyed."""
    return await call.write(revisions.archive, call.caller, memory_id, request or MemoryChange())


@router.post("/memories/{memory_id}/restore")
async def restore_memory(
    call: Reviewer, memory_id: str, request: MemoryChange | None = None
) -> MemoryChanged:
    """Bring back what was archived or superseded. It is then checked for conflicts again."""
    return await call.write(revisions.restore, call.caller, memory_id, request or MemoryChange())


@router.post("/memories/{memory_id}/confirm")
async def confirm_memory(
    call: Reviewer, memory_id: str, request: Confirmation | None = None
) -> MemoryChanged:
    """Say that a stale or unreviewed memory holds. An end that has passed is lifted."""
    return await call.write(revisions.confirm, call.caller, memory_id, request or Confirmation())


class Requested(Record):
    request: ForgetRequest


@forget_router.post("/memories/{memory_id}/forget", status_code=202)
async def ask_to_forget(
    call: Member, memory_id: str, options: ForgetOptions | None = None
) -> Requested:
    """Any role may ask. The memory stays as it is until a reviewer confirms."""
    reason = options.reason if options else None
    made = await call.write(forgetting.request, memory_id, call.caller, reason)
    return Requested(request=made)


@forget_router.get("/mrq/forget-requests")
async def list_forget_requests(call: Viewer, window: Paged) -> Page[ForgetRequest]:
    """Those that wait for an answer."""
    return await call.read(forgetting.waiting, window)


@forget_router.post("/mrq/forget-requests/{request_id}/confirm")
async def confirm_forget_request(
    call: Reviewer, request_id: str, asked: OnBehalf | None = None
) -> Decided:
    """Archive the memory."""
    return await _answer(call, request_id, asked, confirmed=True)


@forget_router.post("/mrq/forget-requests/{request_id}/decline")
async def decline_forget_request(
    call: Reviewer, request_id: str, asked: OnBehalf | None = None
) -> Decided:
    """Keep the memory."""
    return await _answer(call, request_id, asked, confirmed=False)


async def _answer(
    call: RequestContext, request_id: str, asked: OnBehalf | None, *, confirmed: bool
) -> Decided:
    author = Author.person(call.caller, **dict(asked or {}))
    decision = await call.write(forgetting.answer, author, request_id, confirmed=confirmed)
    return Decided(decision=decision)
