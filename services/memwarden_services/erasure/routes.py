"""Destroy for good. Nothing here can be undone."""

from typing import Annotated

from fastapi import APIRouter, Path

from memwarden.http.context import AnyReviewer, RequestContext, Reviewer
from memwarden.model.access import WORKSPACE_PATTERN
from memwarden.model.base import Record
from memwarden.model.erasure import Erasable, Erasure
from memwarden_services.erasure import erase

_PATIENCE = 25

router = APIRouter(prefix="/api", tags=["erase"])


class Erased(Record):
    erasure: Erasure


@router.post("/memories/{memory_id}/erase")
async def erase_memory(call: Reviewer, memory_id: str) -> Erased:
    """Destroy a memory with its versions, its duplicates and its words in every source."""
    return await _erase(call, call.workspace, Erasable.MEMORY, memory_id)


@router.post("/mrq/proposals/{proposal_id}/erase")
async def erase_proposal(call: Reviewer, proposal_id: str) -> Erased:
    """Destroy a proposal in any state, and the memory that it became or was merged into."""
    return await _erase(call, call.workspace, Erasable.PROPOSAL, proposal_id)


@router.post("/ingests/{ingest_id}/erase")
async def erase_submission(call: Reviewer, ingest_id: str) -> Erased:
    """Destroy a submission's text and every claim that came of it."""
    return await _erase(call, call.workspace, Erasable.SUBMISSION, ingest_id)


@router.post("/harvest/imports/{import_id}/erase")
async def erase_import(call: Reviewer, import_id: str) -> Erased:
    """Destroy an import and every claim that came of it, committed or not."""
    return await _erase(call, call.workspace, Erasable.IMPORT, import_id)


@router.post("/workspaces/{name}/erase")
async def erase_workspace(
    call: AnyReviewer, name: Annotated[str, Path(pattern=WORKSPACE_PATTERN)]
) -> Erased:
    """Destroy all that a workspace holds, its audit log included."""
    call.require_access(name)
    return await _erase(call, name, Erasable.WORKSPACE, name)


async def _erase(call: RequestContext, workspace: str, kind: Erasable, target_id: str) -> Erased:
    made = await call.ledger.write(erase.erase, workspace, kind, target_id, call.caller.actor)

    async def purged() -> bool:
        return (await call.ledger.read(erase.recorded, made.id)).purged_at is not None

    await call.wait_until(purged, _PATIENCE)
    return Erased(erasure=await call.ledger.read(erase.recorded, made.id))
