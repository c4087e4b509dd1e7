"""Every subject, stream and durable consumer, in one place."""

from dataclasses import dataclass
from typing import Generic, TypeVar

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
