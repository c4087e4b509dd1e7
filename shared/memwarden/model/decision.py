"""What a person, or the gate, decided."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from memwarden.model.base import ClaimText, Confidence, Label, Moment, Record, Request
from memwarden.model.claims import ClaimKind
from memwarden.model.proposal import MetadataEdit

MAX_BATCH = 1_000

Ids = Annotated[list[Label], Field(min_length=1, max_length=MAX_BATCH)]
Versions = Annotated[
    dict[Label, int], Field(max_length=MAX_BATCH, description="The version seen, by proposal id.")
]
Reason = Annotated[str, Field(max_length=2_000)]


class Action(StrEnum):
    APPROVE = "APPROVE"
    REJECT = "REJECT"
    EDIT = "EDIT"
    DEFER = "DEFER"
    SUPERSEDE = "SUPERSEDE"
    CONTRADICT = "CONTRADICT"
    COMPATIBLE = "COMPATIBLE"
    DISMISS = "DISMISS"
    SPLIT = "SPLIT"
    RESTORE = "RESTORE"
    MERGE = "MERGE"
    RESOLVE = "RESOLVE"
    ARCHIVE = "ARCHIVE"
    CHANGE = "CHANGE"
    """Any other undoable change: to a memory's store, the graph, a rule."""


class DecidedBy(StrEnum):
    USER = "USER"
    SYSTEM = "SYSTEM"


class OnBehalf(Request):
    on_behalf_of: Label | None = Field(
        default=None, description="The user for whom a backend acts. The history names both."
    )


class DecisionOptions(OnBehalf):
    """The body of a decision. Each action reads the fields that apply to it."""

    version: int | None = Field(default=None, description="The version seen; 409 if it is stale.")
    reason: Reason | None = None
    new_text: ClaimText | None = None
    new_confidence: Confidence | None = None
    metadata: MetadataEdit | None = None
    valid_until: Moment | Literal["never"] | None = Field(
        default=None, description="When it stops holding. By default, what its words say."
    )
    claim_ids: Ids | None = Field(
        default=None, description="For supersede, contradict and compatible."
    )
    wake_at: Moment | None = Field(default=None, description="For defer.")
    texts: Annotated[list[ClaimText], Field(min_length=2, max_length=20)] | None = Field(
        default=None, description="For split; by default the suggested parts."
    )

    @property
    def changes_anything(self) -> bool:
        edits = (self.new_text, self.new_confidence, self.metadata, self.valid_until)
        return any(edit is not None for edit in edits)


class DecisionMessage(DecisionOptions):
    """A request on `memwarden.decide.<workspace>`."""

    decision: Action | Literal["UNDO"]
    proposal_id: Label | None = None
    decision_id: Label | None = Field(default=None, description="For UNDO; or a batch's id.")

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        undoes = self.decision == "UNDO"
        if (self.decision_id is not None, self.proposal_id is None) != (undoes, undoes):
            raise ValueError("UNDO takes a decision_id, and any other decision a proposal_id")
        return self


class BatchRequest(OnBehalf):
    decision: Action
    proposal_ids: Ids
    versions: Versions = {}
    reason: Reason | None = None
    wake_at: Moment | None = None
    key: Label | None = Field(
        default=None, description="Your requests with one key make one batch, and have one undo."
    )


class ClusterRequest(DecisionOptions):
    """One decision for several proposals. The first is kept, and absorbs the others."""

    decision: Action
    ids: Ids
    versions: Versions = {}


class MemoryDecision(Record):
    id: str
    proposal_id: str | None = None
    decision: Action
    decided_by: DecidedBy
    actor: str
    on_behalf_of: str | None = None
    reason: str | None = None
    edited_text: str | None = None
    edited_confidence: float | None = None
    timestamp: Moment
    claim_text: str | None = Field(default=None, description="What the proposal said.")
    claim_id: str | None = Field(default=None, description="The memory made or changed.")
    superseded_ids: list[str] = []
    merged_ids: list[str] = Field(default=[], description="Replaced claims whose words it took.")
    absorbed_ids: list[str] = []
    part_ids: list[str] = Field(default=[], description="The proposals that a split made.")
    linked_ids: list[str] = []
    enriched_ids: list[str] = Field(default=[], description="Linked memories that gained terms.")
    batch_id: str | None = None
    undone_at: Moment | None = None
    undone_by: str | None = None
    undone_on_behalf_of: str | None = None


class DecisionResult(Record):
    """What came of one item. A failed item leaves the rest of its batch alone."""

    proposal_id: str | None = None
    success: bool = True
    decision: MemoryDecision | None = None
    status: int = 200
    error: str | None = None


class DecisionReply(Record):
    """The reply on NATS. Like an event, it holds ids and no memory text."""

    success: bool
    status: int = Field(default=200, description="As over HTTP.")
    decision: MemoryDecision | None = None
    detail: str | None = Field(default=None, description="Why it was refused.")


class BatchResult(Record):
    batch_id: str = Field(description="Undo takes this id to reverse the whole batch.")
    results: list[DecisionResult]


class DecisionFilter(Request):
    decision: Action | None = None
    decided_by: DecidedBy | None = None
    actor: str | None = None
    on_behalf_of: str | None = None
    proposal_id: str | None = None
    batch_id: str | None = None
    undone: bool | None = None
    since: Moment | None = None
    until: Moment | None = None


class Side(Record):
    id: str
    text: str
    is_memory: bool
    said_at: Moment | None = None


Keep = Literal["new", "existing", "both"]


class Contradiction(Record):
    """A conflict that was put on record, to be resolved later."""

    id: str
    new: Side
    existing: Side
    status: Literal["open", "resolved"]
    kept: Keep | None = None
    created_at: Moment


class Resolution(OnBehalf):
    keep: Keep
    reason: Reason | None = None


class Rule(Record):
    """Leave to commit one harmless kind of claim without asking."""

    id: str
    kind: ClaimKind
    origin: Literal["user", "agent"]
    status: Literal["offered", "accepted", "revoked"]
    description: str
    approvals: int = Field(description="The run of approvals that led to the offer.")
    created_at: Moment


class Decided(Record):
    decision: MemoryDecision
    success: Literal[True] = True
