"""Ask for hygiene or reflection, and read what came of it."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter

from memwarden.bus.messages import UpkeepJob
from memwarden.errors import Forbidden
from memwarden.http.context import Member, Paged, RequestContext, Wait
from memwarden.model.base import Page, Record
from memwarden.model.upkeep import Chore, Health, Report, UpkeepOptions
from memwarden_services.upkeep import hygiene, runs
from memwarden_services.upkeep.consumer import jobs

router = APIRouter(prefix="/api/upkeep", tags=["upkeep"])

_BROKER_PATIENCE = 2


class Reported(Record):
    report: Report


class HealthAnswer(Record):
    health: Health


@router.post("/hygiene")
async def run_hygiene(
    call: Member, options: UpkeepOptions | None = None, wait: Wait = 0, dry_run: bool = False
) -> Reported:
    """Archive faded trivia, merge repeats, and list what needs a person. Any role may dry-run."""
    dry_run = dry_run or bool(options and options.dry_run)
    if not (dry_run or call.caller.is_reviewer):
        raise Forbidden("Only a reviewer may run hygiene. Pass dry_run to see what it would do.")
    return await start(call, Chore.HYGIENE, wait, dry_run=dry_run)


@router.post("/reflect")
async def run_reflection(
    call: Member, options: UpkeepOptions | None = None, wait: Wait = 0, dry_run: bool = False
) -> Reported:
    """Read the memories since the last reflection. All that it finds waits for a reviewer."""
    dry_run = dry_run or bool(options and options.dry_run)
    return await start(call, Chore.REFLECTION, wait, dry_run=dry_run)


@router.get("/health")
async def get_health(call: Member) -> HealthAnswer:
    return HealthAnswer(health=await call.read(hygiene.health))


@router.get("/runs")
async def list_runs(call: Member, window: Paged, kind: Chore | None = None) -> Page[Report]:
    """Newest first, each with what has become of its proposals."""
    return await call.read(runs.log, window, call.caller, kind)


@router.get("/runs/{run_id}")
async def get_run(call: Member, run_id: str, wait: Wait = 0) -> Reported:
    async def finished() -> bool:
        return not await call.ledger.read(runs.pending, run_id)

    await call.wait_until(finished, wait)
    return Reported(report=await call.read(runs.get, run_id, call.caller))


async def start(
    call: RequestContext, kind: Chore, wait: float, *, dry_run: bool = False
) -> Reported:
    run_id = await call.write(runs.request, kind, call.caller.actor, dry_run=dry_run)
    # The run is on record, so without a broker it only starts later.
    with suppress(TimeoutError):
        async with asyncio.timeout(_BROKER_PATIENCE):
            await jobs.publish(UpkeepJob(id=run_id))
    return await get_run(call, run_id, wait)
