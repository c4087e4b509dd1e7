"""The ledger's side of the bus: send work to the workers, record their results, publish events."""

import asyncio
from functools import partial

import structlog
from nats.errors import Error as NatsError

from memwarden.bus.messages import ExtractionJob, Failure, Neighbourhood, Registration
from memwarden.bus.subjects import (
    APPROVER,
    CLASSIFIER,
    EVENT_STREAM,
    EXTRACTOR,
    QUEUER,
    RECORD_EXTRACTION,
    RECORD_FAILURE,
    REGISTER,
    WORK_LIFETIME,
    WORK_STREAM,
    event_subject,
)
from memwarden.hosting.core import Core
from memwarden.ledger import events, extractions, registry, work
from memwarden.model.base import Record
from memwarden.model.submission import Lane

_SWEEP_INTERVAL = 2.0
_GRACE = 3.0
"""Time for released work to reach the stream."""

_READER = "nats"

log = structlog.get_logger()


async def release(core: Core) -> None:
    async for _ in core.ledger.changes(at_least_every=1):
        if not await core.ledger.read(work.has_releasable):
            continue
        for item in await core.ledger.write_low_priority(work.release):
            consumers = EXTRACTOR if isinstance(item, ExtractionJob) else CLASSIFIER
            await core.bus.publish(consumers[item.lane], item)


async def sweep(core: Core) -> None:
    """Each stage publishes before it acknowledges. So work in no queue is lost, not slow."""
    incarnation: object = None
    while True:
        await asyncio.sleep(_SWEEP_INTERVAL)
        try:
            info = await core.bus.jetstream.stream_info(WORK_STREAM, "memwarden.work.>")
        except NatsError:
            continue
        # A core or a stream that is new may have lost work that a busy queue would hide.
        busy = set(info.state.subjects or ()) if info.created == incarnation else set()
        grace, incarnation = _GRACE if info.created == incarnation else 0, info.created
        for lane in Lane:
            holders = {
                "extract": [EXTRACTOR[lane]],
                "classify": [CLASSIFIER[lane], APPROVER, QUEUER],
            }
            for stage, consumers in holders.items():
                age = WORK_LIFETIME if busy & {each.subject for each in consumers} else grace
                count = await core.ledger.write_low_priority(
                    work.reissue, lane, stage, older_than=age
                )
                if count:
                    log.warning("reissued stalled work", work=stage, lane=lane.value, count=count)


async def recheck(core: Core) -> None:
    """When a classifier turns up with its models, check what was queued unchecked."""
    known: set[str] = set()
    while True:
        able = {beat.id for beat in core.workers.alive("classifier") if not beat.problem}
        if able - known and (count := await core.ledger.write_low_priority(work.recheck_unchecked)):
            log.info("checking again what was unchecked", count=count)
        known = able
        await asyncio.sleep(1)


async def relay(core: Core) -> None:
    async for _ in core.ledger.changes(at_least_every=5, pause=0.02):
        while unseen := await core.ledger.read(events.unseen_by, _READER):
            for event in unseen:
                # The time keeps ids apart when a restored backup numbers its events anew.
                unique = f"{event.id}@{event.timestamp.timestamp()}"
                subject = event_subject(event.workspace, event.type)
                await core.bus.append(subject, event, stream=EVENT_STREAM, unique=unique)
            await core.ledger.write_low_priority(events.mark_seen, _READER, unseen[-1].id)


def attach(core: Core) -> None:
    ledger = core.ledger

    async def register(registration: Registration) -> Neighbourhood:
        sequence = await ledger.write_low_priority(registry.register, registration)
        if sequence is None:
            return Neighbourhood()
        return await ledger.read(registry.neighbourhood, registration, sequence)

    async def record_failure(failure: Failure) -> Record:
        await ledger.write_low_priority(work.fail, failure.work_id, failure.reason)
        return Record()

    core.bus.answer(
        RECORD_EXTRACTION, lambda found: ledger.write_low_priority(extractions.record, found)
    )
    core.bus.answer(REGISTER, register)
    core.bus.answer(RECORD_FAILURE, record_failure)
    loops = (release, sweep, recheck, relay)
    core.loops.extend(partial(loop, core) for loop in loops)
