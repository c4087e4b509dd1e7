"""Select memories, and then forget, move or copy those that the preview showed."""

from typing import Annotated

from fastapi import APIRouter, Query

from memwarden.db.paging import MAX_LIMIT
from memwarden.http.context import Reviewer
from memwarden.model.bulk import BulkChange, BulkResult, Selected, Selection, Transfer
from memwarden_services.bulk import changes, selecting

router = APIRouter(prefix="/api/bulk", tags=["review"])


@router.post("/preview")
async def select_memories(
    call: Reviewer, wanted: Selection, limit: Annotated[int, Query(ge=0, le=MAX_LIMIT)] = 200
) -> Selected:
    """By topic, source, person or dates. Nothing is changed."""
    model = call.core.embedder.model
    return await call.read(selecting.preview, wanted, limit, call.caller, model)


@router.post("/forget")
async def forget_memories(call: Reviewer, request: BulkChange) -> BulkResult:
    """Archive them all in one decision."""
    return await call.write(changes.forget, call.caller, request)


@router.post("/copy")
async def copy_memories(call: Reviewer, request: Transfer) -> BulkResult:
    """Each copy keeps its sources and review status, and is checked for conflicts there."""
    call.require_access(request.to)
    return await call.write(changes.transfer, call.caller, request, keep=True)


@router.post("/move")
async def move_memories(call: Reviewer, request: Transfer) -> BulkResult:
    """Copy them, and archive them here. One undo reverses both."""
    call.require_access(request.to)
    return await call.write(changes.transfer, call.caller, request, keep=False)
