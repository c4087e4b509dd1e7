"""What the processes send each other."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, Self

from pydantic import ConfigDict, Field, TypeAdapter

from memwarden.model.access import Caller, Policy
from memwarden.model.base import Record
from memwarden.model.claims import Extraction, Finding, Statement, Traits, Turn
from memwarden.model.decision import (
    Action,
    BatchRequest,
    ClusterRequest,
    DecisionOptions,
    Resolution,
)
from memwarden.model.ids import digest
from memwarden.model.proposal import MemoryProposal
from memwarden.model.submission import Lane

EARLIER_TURNS = 3
BATCH = 16
"""The most claims in one message."""


class Work(Record):
    """Something that the ledger released, and will release again if it stalls."""

    id: str
    submission_id: str
    lane: Lane
    attempt: int


class ExtractionJob(Work):
    """A few consecutive turns of one submission."""

    turns: list[Turn]
    earlier: list[Turn] = []
    """The turns just before them, which give a short reply its meaning."""


class Extracted(Record):
    job_id: str
    results: list[Extraction]
    """One for each turn, in order."""


class UpkeepJob(Record):
    """Names an upkeep run that is due."""

    id: str


class Failure(Record):
    work_id: str
    reason: str


class Verdict(Record):
    """The classifier's advice. The ledger applies the gate again before it commits anything."""

    traits: Traits
    sequence: int | None = None
    """The registration that this answers; null when the claim could not be compared."""
    findings: list[Finding] = []
    nearest: dict[str, float] = {}
    themes: list[str] = []


class ProposalMessage(MemoryProposal, Work):
    """A proposal on its way from the extractor, through the classifier, to approver or queuer."""

    imported: bool = False
    verdict: Verdict | None = None


class Proposals(Record):
    """Claims of one lane, which travel together because a message costs more than a claim."""

    items: list[ProposalMessage]

    @property
    def id(self) -> str:
        return digest(*(f"{each.id}:{each.attempt}" for each in self.items))

    @classmethod
    def batches(cls, proposals: Sequence[ProposalMessage], size: int = BATCH) -> Iterator[Self]:
        return (cls(items=list(proposals[n : n + size])) for n in range(0, len(proposals), size))


class Registration(Record):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    proposal_id: str
    text: str
    model: str
    vector: bytes


class Registrations(Record):
    items: list[Registration]


class Neighbourhood(Record):
    """The ledger's answer to a registration."""

    sequence: int | None = None
    """Null when the claim has been processed or reworded since, so there is nothing to do."""
    policy: Policy = Policy.CAREFUL
    entity_id: str | None = None
    """Whom the claim is about, after any merges of entities."""
    number: int = 0
    statements: str = "[]"
    """The neighbours as JSON that SQLite wrote. The core, which all share, does not parse it."""
    nearest: dict[str, float] = {}
    """The closest claims, refused ones too, which cards and learning draw on."""
    complete: bool = True
    """False while some of the workspace's vectors come from another embedding model."""

    @property
    def neighbours(self) -> list[Statement]:
        return sorted(_statements().validate_json(self.statements), key=lambda n: -n.similarity)


class Neighbourhoods(Record):
    items: list[Neighbourhood]
    """For as many of the registrations, from the first on, as fit in a message."""


@cache
def _statements() -> TypeAdapter[list[Statement]]:
    return TypeAdapter(list[Statement])


class Decide(Record):
    type: Literal["decide"] = "decide"
    action: Action
    proposal_id: str
    options: DecisionOptions = DecisionOptions()


class DecideBatch(Record):
    type: Literal["batch"] = "batch"
    batch: BatchRequest


class DecideCluster(Record):
    type: Literal["cluster"] = "cluster"
    cluster: ClusterRequest


class Resolve(Record):
    type: Literal["resolve"] = "resolve"
    contradiction_id: str
    resolution: Resolution


class Undo(Record):
    type: Literal["undo"] = "undo"
    decision_id: str
    on_behalf_of: str | None = None


Command = Decide | DecideBatch | DecideCluster | Resolve | Undo
"""What a reviewer can send to the decider."""


class DecisionRequest(Record):
    id: str
    """The id that the decision, or the batch, will have. It makes redelivery harmless."""
    workspace: str
    caller: Caller
    command: Command = Field(discriminator="type")


class Applied(Record):
    """What came of one item of a request. The decision itself is read from the ledger."""

    proposal_id: str | None = None
    decision_id: str | None = None
    status: int = 200
    error: str | None = None


class Outcome(Record):
    results: list[Applied]


class Heartbeat(Record):
    """A worker's sign of life."""

    id: str
    stage: Literal["extractor", "classifier"]
    problem: str | None = None
    """Why it is working without its models."""


Ending = Literal["handled", "failed", "given_up", "unreadable"]


class Attempt(Record):
    """One delivery of a message, for the metrics."""

    stage: str
    ending: Ending
    waited: float
    """Seconds between the message's arrival in the stream and the start of this attempt."""
    took: float
