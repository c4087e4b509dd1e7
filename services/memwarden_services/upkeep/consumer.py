"""Carry out hygiene and reflection runs, and put the regular ones on the schedule.

A run reads at leisure, and writes in small steps that may be repeated.
"""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

import structlog
from faststream import Context
from faststream.nats import NatsRouter

from memwarden.bus.connection import WORK
from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.messages import UpkeepJob
from memwarden.bus.subjects import UPKEEP
from memwarden.db.database import Ledger
from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row
from memwarden.hosting.core import Core
from memwarden.language.endpoint import Endpoint, LlmFailed
from memwarden.ledger import claims, drafts
from memwarden.ledger.drafts import Draft
from memwarden.ledger.graph import checks
from memwarden.model.ids import derived_id
from memwarden.model.upkeep import Chore, FindingKind
from memwarden_services.upkeep import clock, hygiene, insights, reflection, runs

_MOST_LISTED = 100
_MOST_COMPACTIONS = 200

_PAUSE = 30.0

log = structlog.get_logger()


async def give_up(job: UpkeepJob, reason: str, ledger: Annotated[Ledger, Context()]) -> None:
    await ledger.write_low_priority(runs.finish, job.id, {}, reason)


router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up)])
jobs = router.publisher(UPKEEP.subject, stream=WORK, schema=UpkeepJob)


@durable(router, UPKEEP)
async def run_upkeep(
    job: UpkeepJob,
    core: Annotated[Core, Context()],
    endpoint: Annotated[Endpoint | None, Context()],
) -> None:
    # What was recalled a moment ago must not pass for faded.
    await core.ledger.write_low_priority(claims.record_accesses, core.take_accesses())
    await carry_out(core.ledger, job.id, endpoint)


async def carry_out(ledger: Ledger, run_id: str, endpoint: Endpoint | None = None) -> None:
    if (pending := await ledger.read(runs.pending, run_id)) is None:
        return
    run = _Run(ledger, run_id, pending["workspace"], dry=bool(pending["dry_run"]))
    report = await (run.tidy() if pending["kind"] == Chore.HYGIENE else run.reflect(endpoint))
    found = {"findings": run.findings, "counts": dict(run.counts)}
    await ledger.write_low_priority(runs.finish, run_id, report | found)


@dataclass
class _Run:
    ledger: Ledger
    id: str
    workspace: str
    dry: bool
    findings: list[Row] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    async def tidy(self) -> Row:
        read, workspace = self.ledger.read, self.workspace
        batch_id = await self._shrink()
        await self._propose(await read(hygiene.near_duplicates, workspace))
        for pair in await read(hygiene.in_conflict, workspace):
            if not self.dry:
                await self.ledger.write_low_priority(hygiene.put_on_record, pair)
            self._note(FindingKind.CONFLICT, _ids(pair))
        for memory_id in await read(hygiene.expired, workspace):
            self._note(FindingKind.EXPIRED, [memory_id])
        for memory_id in await read(hygiene.faded_but_kept, workspace):
            self._note(FindingKind.FADED, [memory_id])
        for _ in range(0 if self.dry else _MOST_COMPACTIONS):
            if not await self.ledger.write_low_priority(hygiene.compact_indexes):
                break
        return {
            "batch_id": batch_id,
            "violations": (await read(checks.violations, workspace))[:_MOST_LISTED],
            "health": await read(hygiene.health, workspace),
        }

    async def reflect(self, endpoint: Endpoint | None) -> Row:
        recent = await self.ledger.read(reflection.unread, self.workspace)
        suggested, degraded = [], False
        try:
            if endpoint and not self.dry:
                suggested = await insights.suggested(endpoint, recent)
        except LlmFailed as error:
            log.warning("reflecting without the LLM endpoint", reason=str(error))
            degraded = True
        await self._propose(
            await self.ledger.read(reflection.reflect, self.workspace, recent, suggested)
        )
        return {"read": len(recent), "degraded": degraded}

    async def _shrink(self) -> str | None:
        """Merge twins and archive trivia. Returns the id that undoes it, if anything was done."""
        write, workspace = self.ledger.write_low_priority, self.workspace
        batch_id = derived_id("batch", self.id)
        for pair in await self.ledger.read(hygiene.twins, workspace):
            if self.dry or await write(hygiene.merge, workspace, pair, batch_id):
                self._note(FindingKind.MERGED, _ids(pair))
        for memory_id in await self.ledger.read(hygiene.trivia, workspace):
            if self.dry or await write(hygiene.archive, workspace, memory_id, batch_id):
                self._note(FindingKind.ARCHIVED, [memory_id])
        return batch_id if self.findings and not self.dry else None

    async def _propose(self, found: list[Draft]) -> None:
        for draft in found:
            if self.dry:
                self._note(draft.kind, _ids(draft.cited))
            elif made := await self.ledger.write_low_priority(
                drafts.propose, self.workspace, draft
            ):
                self._note(draft.kind, _ids(draft.cited), made)

    def _note(self, kind: str, memory_ids: list[str], proposal_id: str | None = None) -> None:
        self.counts[kind] += 1
        if self.counts[kind] <= _MOST_LISTED:
            self.findings.append(
                {"kind": kind, "memory_ids": memory_ids, "proposal_id": proposal_id}
            )


def _ids(group: Sequence[ClaimRow]) -> list[str]:
    return [claim["memory_id"] for claim in group]


def attach(core: Core) -> None:
    core.bus.provide(endpoint=Endpoint.configured(core.settings))
    core.loops.extend([partial(_keep_to_schedule, core), partial(clock.watch, core.ledger)])


async def _keep_to_schedule(core: Core) -> None:
    hours = core.settings.upkeep_hours
    while True:
        overdue = await core.ledger.read(runs.overdue, hours) if hours else []
        if overdue:
            await core.ledger.write_low_priority(runs.schedule, hours)
        # Also those that were asked for, in case the broker has lost them.
        for run_id in await core.ledger.read(runs.pending_ids):
            await jobs.publish(UpkeepJob(id=run_id))
        await asyncio.sleep(min(_PAUSE, max(hours * 3600, 1)) if hours else _PAUSE)
