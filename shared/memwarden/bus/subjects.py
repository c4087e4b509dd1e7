"""Every subject, stream and durable consumer, and how they are created."""

from dataclasses import dataclass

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
from pydantic import BaseModel

from memwarden.bus.messages import DecisionRequest, ExtractionJob, ProposalMessage, UpkeepJob
from memwarden.model.submission import Lane, Submission

INGEST_STREAM = "MEMWARDEN_INGEST"
WORK_STREAM = "MEMWARDEN_WORK"
EVENT_STREAM = "MEMWARDEN_EVENTS"

# Public, as is the intake's subject.
EVENTS = "memwarden.events.{workspace}.{type}"
QUEUE_UPDATES = "memwarden.queue.{workspace}"
PROGRESS = "memwarden.progress.{workspace}.{import}"

# What workers ask of the ledger, and tell the core.
RECORD_EXTRACTION = "memwarden.ledger.extracted"
RECORD_FAILURE = "memwarden.ledger.failed"
REGISTER = "memwarden.ledger.register"
HEARTBEATS = "memwarden.presence.workers"
ATTEMPTS = "memwarden.presence.attempts"

ACK_WAIT = 10.0
"""How long a killed worker's message waits. A live worker extends it with heartbeats."""
WORK_LIFETIME = 600.0
"""Unhandled work expires and is reissued, so copies never pile up while workers are away."""
_EVENT_LIFETIME = 7 * 24 * 3600.0
_ANY_INGEST = "memwarden.ingest.>"
"""Wider than a workspace's name, so that a wrong subject is refused where its sender can see."""


@dataclass(frozen=True)
class Consumer:
    name: str
    subject: str
    message: type[BaseModel]
    stream: str = WORK_STREAM

    @property
    def is_worker(self) -> bool:
        return self in WORKER_CONSUMERS

    def config(self) -> ConsumerConfig:
        # `Delivery` counts deliveries itself: the server's own limit would drop work unseen.
        return ConsumerConfig(
            durable_name=self.name,
            filter_subject=_ANY_INGEST if self is INTAKE else self.subject,
            ack_policy=AckPolicy.EXPLICIT,
            ack_wait=ACK_WAIT,
            max_deliver=-1,
        )


INTAKE = Consumer("intake", "memwarden.ingest.{workspace}", Submission, INGEST_STREAM)
EXTRACTOR = {
    lane: Consumer(f"extractor-{lane}", f"memwarden.work.extract.{lane}", ExtractionJob)
    for lane in Lane
}
CLASSIFIER = {
    lane: Consumer(f"classifier-{lane}", f"memwarden.work.classify.{lane}", ProposalMessage)
    for lane in Lane
}
APPROVER = Consumer("approver", "memwarden.work.approve", ProposalMessage)
QUEUER = Consumer("queuer", "memwarden.work.queue", ProposalMessage)
DECIDER = Consumer("decider", "memwarden.work.decide", DecisionRequest)
UPKEEP = Consumer("upkeep", "memwarden.work.upkeep", UpkeepJob)

WORKER_CONSUMERS = (*EXTRACTOR.values(), *CLASSIFIER.values())
CONSUMERS = (INTAKE, *WORKER_CONSUMERS, APPROVER, QUEUER, DECIDER, UPKEEP)


def inbox(*, worker: bool) -> str:
    """Replies carry text, so producers may not read them, nor workers those of the core."""
    return f"_MEMWARDEN_INBOX.{'worker' if worker else 'core'}"


def _streams() -> list[StreamConfig]:
    return [
        # Until the ledger has a producer's message, this is the only copy.
        StreamConfig(
            name=INGEST_STREAM,
            subjects=[_ANY_INGEST],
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


async def provision(jetstream: JetStreamContext, replicas: int) -> None:
    """Add what is missing. What exists is left alone, so an operator's tuning survives."""
    for stream in _streams():
        try:
            await jetstream.stream_info(str(stream.name))
        except NotFoundError:
            await jetstream.add_stream(stream.evolve(num_replicas=replicas))
    for consumer in CONSUMERS:
        try:
            await jetstream.consumer_info(consumer.stream, consumer.name)
        except NotFoundError:
            await jetstream.add_consumer(consumer.stream, consumer.config())
