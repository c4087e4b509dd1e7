"""Show what an erase would destroy, and destroy it for good."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query

from memwarden.db.database import Ledger
from memwarden.http.context import AnyReviewer, RequestContext, Reviewer
from memwarden.model.access import WorkspaceName
from memwarden.model.base import Record
from memwarden.model.erasure import TAKES, Erasable, ErasePreview, Erasure
from memwarden.rules.words import hash_text
from memwarden_services.erasure import erase, plan, purging
from memwarden_services.erasure.plan import Plan
from memwarden_services.mirror import queries as mirrors
from memwarden_services.mirror import service as mirror

_PATIENCE = 25

router = APIRouter(prefix="/api", tags=["erase"])

Target = tuple[RequestContext, str]


class Previewed(Record):
    preview: ErasePreview


class Erased(Record):
    erasure: Erasure


def _by_id(parameter: str) -> Callable[..., Awaitable[Target]]:
    async def find(call: Reviewer, target_id: Annotated[str, Path(alias=parameter)]) -> Target:
        return call, target_id

    return find


async def _workspace(call: AnyReviewer, name: WorkspaceName) -> Target:
    call.require_access(name)
    return replace(call, workspace=name), name


def _add_routes(path: str, kind: Erasable, find: Callable[..., Awaitable[Target]]) -> None:
    @router.get(
        path,
        name=f"preview_erase_{kind}",
        description=f"Show all that would go with {TAKES[kind]}.",
    )
    async def preview(target: Annotated[Target, Depends(find)]) -> Previewed:
        call, target_id = target
        if (planned := await call.read(plan.of, kind, target_id)) is None:
            await call.read(erase.earlier, kind, target_id)
            return Previewed(preview=Plan([], set()).preview(kind, target_id, [], []))
        ledgers, remains = await _replaced_ledgers(call)
        remains += await _remains(call, planned)
        return Previewed(preview=planned.preview(kind, target_id, ledgers, remains))

    @router.post(path, name=f"erase_{kind}", description=f"Destroy {TAKES[kind]}.")
    async def destroy(
        target: Annotated[Target, Depends(find)],
        confirm: Annotated[str | None, Query(description="The preview's, if it has one.")] = None,
    ) -> Erased:
        return Erased(erasure=await _erase(*target, kind, confirm))


_add_routes("/memories/{memory_id}/erase", Erasable.MEMORY, _by_id("memory_id"))
_add_routes("/mrq/proposals/{proposal_id}/erase", Erasable.PROPOSAL, _by_id("proposal_id"))
_add_routes("/ingests/{ingest_id}/erase", Erasable.SUBMISSION, _by_id("ingest_id"))
_add_routes("/dead-letters/{letter_id}/erase", Erasable.SUBMISSION, _by_id("letter_id"))
_add_routes("/harvest/imports/{import_id}/erase", Erasable.IMPORT, _by_id("import_id"))
_add_routes("/workspaces/{name:path}/erase", Erasable.WORKSPACE, _workspace)


async def _erase(
    call: RequestContext, target_id: str, kind: Erasable, confirm: str | None
) -> Erasure:
    ledgers, remains = await _replaced_ledgers(call)
    # Afterwards, nothing knows the words to look for.
    mirrored, linked = await call.read(mirrors.places_of), await call.read(plan.linked_workspaces)
    planned = await call.read(plan.of, kind, target_id) if mirrored or linked else None
    remains += await _remains(call, planned) if planned else []
    made = await call.write(
        erase.erase, kind, target_id, call.caller.actor, replaced_ledgers=ledgers, confirm=confirm
    )

    async def purged() -> bool:
        return (await call.ledger.read(erase.recorded, made.id)).purged_at is not None

    await call.wait_until(purged, _PATIENCE)
    record = await call.ledger.read(erase.recorded, made.id)
    return made.model_copy(update={"purged_at": record.purged_at, "remains_in": remains})


async def _replaced_ledgers(call: RequestContext) -> tuple[list[str], list[str]]:
    """Those that go and those that stay. Each holds every workspace, so not all may delete it."""
    paths = await to_thread(purging.replaced_ledgers, call.ledger.path)
    return (
        (paths, []) if call.caller.workspaces is None else ([], [PurePath(p).name for p in paths])
    )


async def _remains(call: RequestContext, planned: Plan) -> list[str]:
    copies = await call.read(plan.copies_of, planned, call.caller)
    return copies + await remains_of(call.ledger, call.workspace, planned)


async def remains_of(ledger: Ledger, workspace: str, planned: Plan) -> list[str]:
    places = await ledger.read(mirrors.places_of, workspace)
    if not places:
        return []
    gone = {claim["memory_id"] for claim in planned.erased} | {*map(hash_text, planned.wordings)}
    return await to_thread(lambda: mirror.remains(places, gone, planned.quotes.found_in))
