"""Every subject, stream and durable consumer, and how they are created."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Generic, TypeVar

from nats.js import JetStreamContext
from nats.js.api import (
    AckPolicy,
    ConsumerConfig,
    DiscardPolicy,
    RetentionPolicy,
    StorageType,
    StreamConfig,
)
from nats.js.errors import NotFoundError

from memwarden.bus.messages import Extracted, Failure, Neighbourhood, Proposals, Registration
from memwarden.model.base import Record
from memwarden.model.submission import Lane

INGEST_STREAM = "MEMWARDEN_INGEST"
WORK_STREAM = "MEMWARDEN_WORK"
EVENT_STREAM = "MEMWARDEN_EVENTS"

INBOX_PREFIX = "_MEMWARDEN_INBOX"
"""Replies carry text, so they stay out of `_INBOX`, which producers may read."""
HEARTBEATS = "memwarden.presence.workers"
ATTEMPTS = "memwarden.presence.attempts"

Asked = TypeVar("Asked", bound=Record)
Answered = TypeVar("Answered", bound=Record)

ACK_WAIT = 10.0
"""How long a killed worker's message waits. A live worker extends it with heartbeats."""
WORK_LIFETIME = 600.0
"""Unhandled work expires and is reissued, so copies never pile up while workers are away."""
_EVENT_LIFETIME = 7 * 24 * 3600.0


@dataclass(frozen=True)
class Consumer:
    name: str
    subject: str
    stream: str = WORK_STREAM


@dataclass(frozen=True)
class Call(Generic[Asked, Answered]):
    """A request that a worker can make of the ledger."""

    subject: str
    question: type[Asked]
    answer: type[Answered]


INTAKE = Consumer("intake", "memwarden.ingest.>", INGEST_STREAM)
EXTRACTOR = {lane: Consumer(f"extractor-{lane}", f"memwarden.work.extract.{lane}") for lane in Lane}
CLASSIFIER = {
    lane: Consumer(f"classifier-{lane}", f"memwarden.work.classify.{lane}") for lane in Lane
}
APPROVER = Consumer("approver", "memwarden.work.approve")
QUEUER = Consumer("queuer", "memwarden.work.queue")
DECIDER = Consumer("decider", "memwarden.work.decide")
UPKEEP = Consumer("upkeep", "memwarden.work.upkeep")
WORKER_CONSUMERS = (*EXTRACTOR.values(), *CLASSIFIER.values())

RECORD_EXTRACTION = Call("memwarden.ledger.extracted", Extracted, Proposals)
RECORD_FAILURE = Call("memwarden.ledger.failed", Failure, Record)
REGISTER = Call("memwarden.ledger.register", Registration, Neighbourhood)


def event_subject(workspace: str, event_type: str) -> str:
    return f"memwarden.events.{workspace}.{event_type}"


def queue_subject(workspace: str) -> str:
    return f"memwarden.queue.{workspace}"


def progress_subject(workspace: str, import_id: str) -> str:
    return f"memwarden.progress.{workspace}.{import_id}"


def _streams() -> list[StreamConfig]:
    return [
        # Until the ledger has a producer's message, this is the only copy.
        StreamConfig(
            name=INGEST_STREAM,
            subjects=[INTAKE.subject],
            storage=StorageType.FILE,
            retention=RetentionPolicy.WORK_QUEUE,
            discard=DiscardPolicy.NEW,
        ),
        # These messages carry text, and an acknowledged one stays readable in a stream's files.
        StreamConfig(
            name=WORK_STREAM,
            subjects=["memwarden.work.>"],
            storage=StorageType.MEMORY,
            retention=RetentionPolicy.WORK_QUEUE,
            max_age=WORK_LIFETIME,
            duplicate_window=120,
        ),
        StreamConfig(
            name=EVENT_STREAM,
            subjects=["memwarden.events.>"],
            storage=StorageType.FILE,
            max_age=_EVENT_LIFETIME,
            duplicate_window=120,
        ),
    ]


async def provision(
    jetstream: JetStreamContext, consumers: Collection[Consumer], replicas: int
) -> None:
    """Add what is missing. What exists is left alone, so an operator's tuning survives."""
    for stream in _streams():
        try:
            await jetstream.stream_info(str(stream.name))
        except NotFoundError:
            await jetstream.add_stream(stream.evolve(num_replicas=replicas))
    for consumer in consumers:
        try:
            await jetstream.consumer_info(consumer.stream, consumer.name)
        except NotFoundError:
            await jetstream.add_consumer(consumer.stream, consumer_config(consumer))


async def await_consumers(jetstream: JetStreamContext, consumers: Collection[Consumer]) -> None:
    """For a worker, whose credentials need not let it create anything. Raises until they exist."""
    for consumer in consumers:
        await jetstream.consumer_info(consumer.stream, consumer.name)


def consumer_config(consumer: Consumer) -> ConsumerConfig:
    # The wrapper counts deliveries itself: the server's own limit would drop work unseen.
    return ConsumerConfig(
        durable_name=consumer.name,
        filter_subject=consumer.subject,
        ack_policy=AckPolicy.EXPLICIT,
        ack_wait=ACK_WAIT,
        max_deliver=-1,
    )
