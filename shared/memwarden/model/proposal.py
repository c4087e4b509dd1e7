"""A claim that asks to become a memory."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from memwarden.model.base import (
    Confidence,
    Label,
    LabelFilter,
    Moment,
    NotBlank,
    Record,
    Reference,
    Request,
    Span,
)
from memwarden.model.claims import ClaimKind, Sensitivity, TemporalContext, Unchecked

USER_PERSPECTIVE = "user"
SYSTEM_PERSPECTIVE = "system"
MAX_TITLE_CHARS = 80


class RiskLevel(StrEnum):
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"


class ProposalStatus(StrEnum):
    PENDING = "PENDING"
    DEFERRED = "DEFERRED"
    APPROVED = "APPROVED"
    EDITED = "EDITED"
    REJECTED = "REJECTED"
    MERGED = "MERGED"
    DISMISSED = "DISMISSED"
    CONTRADICTED = "CONTRADICTED"
    SPLIT = "SPLIT"
    RETRACTED = "RETRACTED"


class SourceKind(StrEnum):
    USER = "user"
    AGENT = "agent"
    IMPORT = "import"
    TOOL = "tool"
    SYSTEM = "system"


class Subtype(StrEnum):
    DECISION = "decision"
    PATTERN = "pattern"
    FACT = "fact"
    CONVENTION = "convention"
    INSIGHT = "insight"


class Quote(Record):
    """The person's words that an agent gave as its grounds."""

    typed: bool = Field(description="Whether the hook has stored a turn that holds them.")
    excerpt: str = ""
    span: Span = (0, 0)


class Source(Record):
    """Where a claim was said."""

    kind: SourceKind
    ref: str | None = None
    title: str | None = Field(default=None, description="Of the imported conversation or document.")
    agent_id: str | None = None
    speaker: str | None = None
    perspective_id: str = USER_PERSPECTIVE
    said_at: Moment | None = None
    excerpt: str
    span: Span = Field(description="The supporting words: `excerpt[start:end]`, in code points.")
    offset: int = Field(default=0, description="Where the excerpt starts in the redacted message.")
    quote: Quote | None = Field(default=None, description="On a reviewer's card.")
    proposal_id: str
    submission_id: str
    labels: dict[str, str] = {}


class Disagreement(Record):
    """The one thing for which two claims give different values."""

    about: str = Field(description="The other claim, with a gap where its value stands.")
    theirs: str
    ours: str


class ConflictingClaim(Record):
    """The other side of a conflict: a live memory or a waiting proposal."""

    id: str
    text: str
    kind: Literal["contradiction", "update"]
    is_memory: bool
    perspective_id: str = USER_PERSPECTIVE
    said_at: Moment | None = None
    disagreement: Disagreement | None = Field(default=None, description="If the words show it.")


class SimilarMemory(Record):
    id: str
    text: str
    score: float


class Citation(Record):
    """A memory that a claim was drawn from."""

    id: str
    text: str
    replaces: bool = Field(default=False, description="Committing the claim supersedes it.")


class Metadata(Record):
    subtype: Subtype = Subtype.FACT
    title: str = ""
    keywords: list[str] = []
    themes: list[str] = []
    tags: list[str] = []
    repo: str | None = None
    everywhere: bool | None = Field(
        default=None, description="In a project: once approved, it holds in the others too."
    )


Terms = Annotated[list[Label], Field(max_length=32)]


class MetadataEdit(Request):
    """Fields that are left out stay as they are. An empty `repo` clears it."""

    subtype: Subtype | None = None
    title: Annotated[str, Field(max_length=MAX_TITLE_CHARS), NotBlank] | None = None
    keywords: Terms | None = None
    themes: Terms | None = None
    tags: Terms | None = None
    repo: Annotated[str, Field(max_length=200)] | None = None
    everywhere: bool | None = None


class Suggestion(Record):
    """What a reviewer will probably want to do. It is advice, and is never applied."""

    action: Literal["approve", "edit", "supersede", "contradict", "split", "reject", "dismiss"]
    reason: str
    text: str | None = Field(
        default=None,
        description="A better wording. With `supersede`, one that keeps the older claim's detail.",
    )
    parts: list[str] = Field(default=[], description="The claims that a compound would split into.")


class MemoryProposal(Record):
    id: str
    workspace: str
    submission_id: str
    entity_id: str
    entity_name: str = ""
    claim_text: str
    perspective_id: str
    perspectives: list[str] = Field(default=[], description="All that hold it, its own first.")
    speaker: str | None = None
    said_at: Moment | None = None
    confidence: Confidence
    kind: ClaimKind = ClaimKind.FACT
    temporal_context: TemporalContext = TemporalContext()
    valid_from: Moment | None = Field(default=None, description="If its sender stated it.")
    store: str | None = Field(default=None, description="If its sender asked for one.")
    valid_until: Moment | None = Field(default=None, description="When it says that it ends.")
    expires_at: Moment | None = None
    source_excerpt: str = ""
    sources: list[Source] = []
    cites: list[Citation] = Field(default=[], description="What it refines, or a draft rests on.")
    reasoning: str
    metadata: Metadata = Metadata()
    labels: dict[str, str] = Field(default={}, description="Of its sources; the first wins.")

    sensitivity: Sensitivity = Sensitivity.NONE
    unchecked: Unchecked | None = None
    risk_level: RiskLevel = RiskLevel.MEDIUM
    risk_reasons: list[str] = []
    conflicts: list[ConflictingClaim] = []
    affected_claim_ids: list[str] = []
    similar: list[SimilarMemory] = []
    priority: int = Field(default=0, description="From 0 to 100, within its risk level.")
    priority_reasons: list[str] = []
    atomicity_warning: str | None = None
    suggestion: Suggestion | None = None

    status: ProposalStatus = ProposalStatus.PENDING
    claim_id: str | None = Field(default=None, description="The memory that it became.")
    duplicate_of: str | None = Field(default=None, description="The memory or proposal it joined.")
    decision_id: str | None = Field(default=None, description="The latest decision that stands.")
    wake_at: Moment | None = None
    version: int = 1
    created_at: Moment


class Group(Record):
    """All of a view's proposals that have one risk level."""

    risk_level: RiskLevel
    size: int
    versions: dict[str, int] = Field(description="By proposal id, if they were asked for.")


class QueueFilter(Request):
    """All that is given must hold. What is said of a source may be true of any of them."""

    q: Label | None = Field(default=None, description="Words, or their beginnings, in the claim.")
    risk_level: RiskLevel | None = None
    tag: Label | None = None
    label: LabelFilter | None = None
    source_kind: SourceKind | None = None
    agent_id: Label | None = None
    ref: Reference | None = None
    entity: Label | None = Field(default=None, description="The name of whom or what it is about.")
    entity_id: Label | None = None
    perspective_id: Label | None = None
    since: Moment | None = Field(default=None, description="Said then or later.")
    until: Moment | None = Field(default=None, description="Said before then.")


class Cluster(Record):
    """Waiting proposals that are close enough to decide as one."""

    ids: list[str]
    member_count: int
    members: list[MemoryProposal]
    draft: str = Field(description="One text that keeps each member's own detail.")
    metadata: Metadata


class Clusters(Record):
    items: list[Cluster]
    next_cursor: str | None = None
    truncated: bool = Field(description="Not all waiting proposals were grouped.")
    degraded: bool = Field(description="Some had no vector, so repeats may stand apart.")


class FlowStep(Record):
    """The claims that arrived from `start` until the next step, by how they stand now."""

    start: Moment
    automatic: int = Field(default=0, description="Committed or merged without a person.")
    approved: int = 0
    declined: int = Field(default=0, description="Rejected, dismissed or contradicted.")
    waiting: int = 0
