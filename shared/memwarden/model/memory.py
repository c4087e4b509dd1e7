"""What is believed."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from memwarden.model.base import (
    ClaimText,
    Confidence,
    Label,
    LabelFilter,
    Moment,
    Record,
    Reference,
    Request,
)
from memwarden.model.claims import ClaimKind, Sensitivity, TemporalContext
from memwarden.model.decision import Action, MemoryDecision, OnBehalf, Reason
from memwarden.model.proposal import Citation, Metadata, MetadataEdit, Source, SourceKind

LASTING = 0.6
"""From this confidence on, a claim counts as a lasting fact."""
CERTAIN = 0.8

ConfidenceLevel = Literal["high", "medium", "low", "unknown"]


class ReviewStatus(StrEnum):
    UNREVIEWED = "unreviewed"
    APPROVED = "approved"
    REJECTED = "rejected"
    STALE = "stale"


class MemoryState(StrEnum):
    LIVE = "live"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"
    WITHDRAWN = "withdrawn"
    """Its approval was undone, or it was rejected after the fact."""

    @property
    def is_public(self) -> bool:
        """Whether others than reviewers may read it."""
        return self in (MemoryState.LIVE, MemoryState.SUPERSEDED)


class Store(StrEnum):
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"
    CORE = "core"
    VAULT = "vault"


class Memory(Record):
    id: str
    text: str
    line: str = Field(default="", description="For a prompt: with who said it, and when.")
    proposal_id: str
    entity_id: str
    entity_name: str = ""
    perspective_id: str
    perspectives: list[str] = Field(default=[], description="All that hold it, its own first.")
    speaker: str | None = Field(default=None, description='Who "I" is; null for the owner.')
    kind: ClaimKind
    confidence: Confidence
    confidence_level: ConfidenceLevel
    review_status: ReviewStatus
    reviewed_by: str | None = None
    reviewed_at: Moment | None = None
    trusted: bool = Field(description="Unreviewed, but committed by something the owner chose.")
    disputed: bool = Field(default=False, description="A correction waits for review.")
    state: MemoryState
    temporal_context: TemporalContext
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    expires_at: Moment | None = None
    superseded_by: str | None = None
    store: Store
    relevance: float = Field(default=1.0, description="From 0 to 1; it fades with disuse.")
    metadata: Metadata
    labels: dict[str, str] = Field(default={}, description="Of its sources; the first wins.")
    links: list[str] = Field(default=[], description="Similar memories.")
    sources: list[Source] = []
    cites: list[Citation] = Field(default=[], description="The memories that it was drawn from.")
    version: int
    created_at: Moment


class Standpoint(Record):
    """What one perspective says of a claim."""

    perspective_id: str
    stance: Literal["holds", "disputes"]
    claim_id: str = Field(description="The memory, or the proposal, in which it says so.")
    text: str
    confidence: Confidence
    sources: list[Source]


class MemoryFilter(Request):
    """With no `state`, `as_of` or `review_status`, only current memories pass."""

    review_status: ReviewStatus | None = None
    min_confidence: Confidence | None = None
    confidence_level: ConfidenceLevel | None = None
    source_kind: SourceKind | None = None
    agent_id: Label | None = None
    ref: Reference | None = None
    entity_id: Label | None = None
    mentions: Label | None = Field(default=None, description="An entity's id; subject or not.")
    perspective_id: Label | None = None
    tag: Label | None = None
    label: LabelFilter | None = None
    store: Store | None = None
    state: MemoryState | Literal["any"] | None = None
    as_of: Moment | None = Field(default=None, description="What was true at this time.")


class MemoryChange(OnBehalf):
    """What every change to a memory may say."""

    version: int | None = Field(default=None, description="The version seen; 409 if it is stale.")
    reason: Reason | None = None


class Confirmation(MemoryChange):
    expires_at: Moment | None = Field(default=None, description="When to ask again.")


class MemoryEdit(MemoryChange):
    """Fields that are left out stay as they are. A null clears either of the two times."""

    text: ClaimText | None = None
    confidence: Confidence | None = None
    metadata: MetadataEdit | None = None
    store: Store | None = None
    pinned: bool | None = Field(default=None, description="Into the vault, or back out of it.")
    superseded_by: Label | None = Field(
        default=None, description="A current memory that takes its place. Send it by itself."
    )
    expires_at: Moment | None = None
    valid_until: Moment | None = None


class MemoryChanged(Record):
    memory: Memory
    decision: MemoryDecision
    success: Literal[True] = True


class Difference(Record):
    field: str
    before: object = None
    after: object = None


class Step(Record):
    """One thing that happened to a memory."""

    type: Literal[
        "said",
        "repeated",
        "committed",
        "confirmed",
        "edited",
        "changed",
        "superseded",
        "archived",
        "restored",
        "withdrawn",
        "expired",
        "contradicted",
        "decided",
        "undone",
    ]
    timestamp: Moment
    actor: str
    on_behalf_of: str | None = None
    text: str | None = Field(default=None, description="What the memory then said, if you may see.")
    decision_id: str | None = None
    decision: Action | None = None
    reason: str | None = None
    undone: bool = False
    changes: list[Difference] = []
    source: Source | None = None
    related_ids: list[str] = Field(
        default=[], description="The other side: replaced, or in conflict."
    )


def store_for(kind: ClaimKind, sensitivity: Sensitivity, confidence: float) -> Store:
    """Core memory is what should shape every answer; episodes are what merely happened."""
    lasting = confidence >= LASTING
    if lasting and (
        sensitivity is not Sensitivity.NONE or kind in (ClaimKind.INSTRUCTION, ClaimKind.PREFERENCE)
    ):
        return Store.CORE
    if kind in (ClaimKind.CONVENTION, ClaimKind.PATTERN, ClaimKind.INSTRUCTION):
        return Store.PROCEDURAL
    if kind is ClaimKind.EVENT or not lasting:
        return Store.EPISODIC
    return Store.SEMANTIC


def confidence_level(confidence: float | None) -> ConfidenceLevel:
    if confidence is None:
        return "unknown"
    return "high" if confidence >= CERTAIN else "medium" if confidence >= LASTING else "low"
