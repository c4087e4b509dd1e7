"""The ledger's side of the bus: send work to the workers, record their results, publish events."""

import asyncio
from functools import partial
from typing import Annotated

import structlog
from faststream import Context, ExceptionMiddleware
from faststream.nats import NatsRouter
from nats.errors import Error as NatsError

from memwarden.bus.connection import WORK, Outgoing, failure_reply
from memwarden.bus.messages import (
    Extracted,
    ExtractionJob,
    Failure,
    Neighbourhoods,
    ProposalMessage,
    Proposals,
    Registrations,
)
from memwarden.bus.subjects import (
    ANY_WORK,
    APPROVER,
    CLASSIFIER,
    EVENT_STREAM,
    EVENTS,
    EXTRACTOR,
    QUEUER,
    RECORD_EXTRACTION,
    RECORD_FAILURE,
    REGISTER,
    WORK_LIFETIME,
    WORK_STREAM,
    WORKER_CONSUMERS,
)
from memwarden.db.database import Ledger
from memwarden.db.transaction import Snapshot
from memwarden.hosting.core import Core
from memwarden.ledger import events, extractions, registry, work
from memwarden.model.erasure import Erasable, Erasure
from memwarden.model.names import subject_token
from memwarden.model.submission import Lane

_SWEEP_INTERVAL = 2.0
_GRACE = 3.0
"""Time for released work to reach the stream."""

_AT_ONCE = 32
_READER = "nats"
_RELAY_PATIENCE = 10

log = structlog.get_logger()

router = NatsRouter(
    middlewares=[ExceptionMiddleware(publish_handlers={Exception: failure_reply})],
)
to_workers = {
    consumer: router.publisher(consumer.subject, stream=WORK, schema=consumer.message)
    for consumer in WORKER_CONSUMERS
}


@router.subscriber(RECORD_EXTRACTION, max_workers=_AT_ONCE)
async def record_extraction(found: Extracted, core: Annotated[Core, Context()]) -> Proposals:
    return await core.ledger.write_low_priority(extractions.record, found, core.workers.count())


@router.subscriber(REGISTER, max_workers=_AT_ONCE)
async def register(asked: Registrations, ledger: Annotated[Ledger, Context()]) -> Neighbourhoods:
    sequences = await ledger.write_low_priority(
        lambda tx: [registry.register(tx, each) for each in asked.items]
    )
    return await ledger.read(registry.neighbourhoods, asked.items, sequences)


@router.subscriber(RECORD_FAILURE, max_workers=_AT_ONCE)
async def record_failure(failure: Failure, ledger: Annotated[Ledger, Context()]) -> None:
    await ledger.write_low_priority(work.fail, failure.work_id, failure.reason)


async def release(core: Core) -> None:
    """Send the workers what is due, as fast as the window of released work allows."""
    async for _ in core.ledger.changes(at_least_every=1):
        if not await core.ledger.read(work.has_releasable, workers := core.workers.count()):
            continue
        due = await core.ledger.write_low_priority(work.release, workers)
        for lane in Lane:
            own = [item for item in due if item.lane is lane]
            for batch in Proposals.batches([c for c in own if isinstance(c, ProposalMessage)]):
                await to_workers[CLASSIFIER[lane]].publish(batch)
            for job in (item for item in own if isinstance(item, ExtractionJob)):
                await to_workers[EXTRACTOR[lane]].publish(job)


async def sweep(core: Core) -> None:
    """Reissue lost work. Each stage publishes before it acks, so work in no queue is lost."""
    incarnation: object = None
    while True:
        await asyncio.sleep(_SWEEP_INTERVAL)
        try:
            info = await core.bus.jetstream.stream_info(WORK_STREAM, ANY_WORK)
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
    """Publish the ledger's events: the table is the outbox."""
    async for _ in core.ledger.changes(at_least_every=5, pause=0.02, events=True):
        while unseen := await core.ledger.read(_unpublished):
            last_id, outgoing = unseen
            await core.bus.publish_in_order(EVENT_STREAM, outgoing)
            await core.ledger.write_low_priority(events.mark_seen, _READER, last_id)


def _unpublished(db: Snapshot) -> tuple[int, list[Outgoing]] | None:
    unseen, outgoing = events.unseen_by(db, _READER), []
    for event, previous_id in zip(unseen, events.previous_ids(db, unseen), strict=True):
        # The time keeps ids apart when a restored backup numbers its events anew.
        unique = f"{event.id}@{event.timestamp.timestamp()}"
        subject = EVENTS.format(workspace=subject_token(event.workspace), type=event.type)
        headers = {"Nats-Msg-Id": unique, "Memwarden-Previous-Id": str(previous_id)}
        if trace := (event.model_extra or {}).get("traceparent"):
            headers["traceparent"] = trace
        outgoing.append(Outgoing(subject, event.model_dump_json().encode(), headers))
    return (unseen[-1].id, outgoing) if unseen else None


async def _wait_for_relay(ledger: Ledger, erasure: Erasure) -> None:
    """Subscribers are told by name whom to forget, before the event loses that name."""
    if erasure.kind is Erasable.WORKSPACE:
        last = await ledger.read(events.latest_id)
        async with asyncio.timeout(_RELAY_PATIENCE):
            async for _ in ledger.changes(at_least_every=1):
                if await ledger.read(events.is_seen, _READER, last):
                    return


def attach(core: Core) -> None:
    core.erasers.append(partial(_wait_for_relay, core.ledger))
    loops = (release, sweep, recheck, relay)
    core.loops.extend(partial(loop, core) for loop in loops)
