"""Every subject, stream and durable consumer, by name."""

from dataclasses import dataclass

from nats.js.api import AckPolicy, ConsumerConfig
from pydantic import BaseModel

from memwarden.bus.messages import DecisionRequest, ExtractionJob, Proposals, UpkeepJob
from memwarden.model.names import name_in_subject, subject_token
from memwarden.model.submission import Lane, Submission
from memwarden.runtime.settings import load_settings


def _named(prefix: str, kind: str) -> str:
    return f"{prefix.upper().replace('.', '_')}_{kind}"


def event_stream(prefix: str) -> str:
    return _named(prefix, "EVENTS")


PREFIX = load_settings().nats_prefix
"""Read on import, because a handler is bound to its subject where it is defined."""

INGEST_STREAM = _named(PREFIX, "INGEST")
WORK_STREAM = _named(PREFIX, "WORK")
EVENT_STREAM = event_stream(PREFIX)

# Public, as is the intake's subject.
EVENTS = f"{PREFIX}.events.{{workspace}}.{{type}}"
QUEUE_UPDATES = f"{PREFIX}.queue.{{workspace}}"
PROGRESS = f"{PREFIX}.progress.{{workspace}}.{{import}}"
DECISIONS = f"{PREFIX}.decide.{{workspace}}"
CHECKS = f"{PREFIX}.check.{{workspace}}"
CHECK_REPLIES = f"{PREFIX}.checked.{{workspace}}.{{type}}"
"""Not an inbox of the core's, on which a checker could answer in JetStream's place."""

# What workers ask of the ledger, and tell the core.
RECORD_EXTRACTION = f"{PREFIX}.ledger.extracted"
RECORD_FAILURE = f"{PREFIX}.ledger.failed"
REGISTER = f"{PREFIX}.ledger.register"
HEARTBEATS = f"{PREFIX}.presence.workers"
ATTEMPTS = f"{PREFIX}.presence.attempts"

ACK_WAIT = 10.0
"""How long a killed worker's message waits. A live worker extends it with heartbeats."""
WORK_LIFETIME = 600.0
"""Unhandled work expires and is reissued, so copies never pile up while workers are away."""
ANY_DECISION = f"{PREFIX}.decide.>"
ANY_WORK = f"{PREFIX}.work.>"
ANY_EVENT = f"{PREFIX}.events.>"
ANY_INGEST = f"{PREFIX}.ingest.>"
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
            filter_subject=ANY_INGEST if self is INTAKE else self.subject,
            ack_policy=AckPolicy.EXPLICIT,
            ack_wait=ACK_WAIT,
            max_deliver=-1,
        )


INTAKE = Consumer("intake", f"{PREFIX}.ingest.{{workspace}}", Submission, INGEST_STREAM)
EXTRACTOR = {
    lane: Consumer(f"extractor-{lane}", f"{PREFIX}.work.extract.{lane}", ExtractionJob)
    for lane in Lane
}
CLASSIFIER = {
    lane: Consumer(f"classifier-{lane}", f"{PREFIX}.work.classify.{lane}", Proposals)
    for lane in Lane
}
APPROVER = Consumer("approver", f"{PREFIX}.work.approve", Proposals)
QUEUER = Consumer("queuer", f"{PREFIX}.work.queue", Proposals)
DECIDER = Consumer("decider", f"{PREFIX}.work.decide", DecisionRequest)
UPKEEP = Consumer("upkeep", f"{PREFIX}.work.upkeep", UpkeepJob)

WORKER_CONSUMERS = (*EXTRACTOR.values(), *CLASSIFIER.values())
CONSUMERS = (INTAKE, *WORKER_CONSUMERS, APPROVER, QUEUER, DECIDER, UPKEEP)


def of(pattern: str, workspace: str, last: str = "") -> str:
    """A public subject, for a workspace and any event type or id that follows it."""
    return pattern.format_map({"workspace": subject_token(workspace), "type": last, "import": last})


def workspace_in(subject: str, pattern: str) -> str | None:
    """None unless the subject ends in a workspace's name, as its pattern does."""
    return name_in_subject(subject.removeprefix(pattern.removesuffix("{workspace}")))


def inbox(*, worker: bool) -> str:
    """Replies carry text, so producers may not read them, nor workers those of the core."""
    return f"_{_named(PREFIX, 'INBOX')}.{'worker' if worker else 'core'}"
