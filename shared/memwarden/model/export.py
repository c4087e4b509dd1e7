"""One line of the JSON Lines export: a claim, with all that is needed to restore it."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from memwarden.model.access import Role
from memwarden.model.base import ClaimText, Confidence, Labels, LocalMoment, Moment, Record, Span
from memwarden.model.claims import ClaimKind, Sensitivity, Subject, TemporalContext
from memwarden.model.decision import Action, DecidedBy, Keep
from memwarden.model.memory import ReviewStatus, Store
from memwarden.model.palace import Plan
from memwarden.model.proposal import Metadata, SourceKind

VERSION = 1

ClaimId = Annotated[str, Field(pattern=r"^(prop|mem)_\w{1,64}$")]
Columns = dict[Annotated[str, Field(pattern=r"^[a-z_]{1,40}$")], JsonValue]


class EntityKey(Record):
    """What an entity's id is made from, which gives its id in any workspace."""

    name: str
    number: int | None = Field(default=None, description="Tells namesakes apart.")
    named: bool = Field(default=True, description='False for a role, such as "your sister".')


class ExportedFact(Record):
    entity: EntityKey
    kind: Literal["name", "alias", "type", "property", "edge", "same"]
    key: str
    value: JsonValue = None
    other: EntityKey | None = None
    weight: int = Field(ge=1, le=3)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if (self.other is not None) != (self.kind in ("edge", "same")):
            raise ValueError("an edge, and nothing else, has another entity")
        if self.kind in ("name", "alias") and not isinstance(self.value, str):
            raise ValueError("a name must be text")
        return self


class ExportedSubject(Subject):
    names_person: bool = False


class ExportedSource(Record):
    """A message, and the claim as it was extracted from it."""

    proposal_id: ClaimId
    kind: SourceKind
    ref: str | None = None
    ref_is_file: bool = Field(default=False, description="The message has no id of its own.")
    agent_id: str | None = None
    role: Role
    actor: str
    speaker: str | None = None
    said_at: LocalMoment | None = None
    content: str
    offset: int = Field(default=0, gt=-100, lt=2**32)
    atomic: bool = False
    keep: bool = False
    tags: list[str] = []
    labels: Labels = {}
    excerpt: str | None = None
    valid_from: Moment | None = None
    store: Store | None = None
    span: Span
    claim_text: ClaimText
    subject: ExportedSubject | None = None
    entity: EntityKey
    perspective_id: str
    claim_kind: ClaimKind
    confidence: Confidence
    confidence_known: bool = True
    sensitivity: Sensitivity
    temporal_context: TemporalContext
    valid_until: Moment | None = None
    expires_at: Moment | None = None
    reasoning: str
    metadata: Metadata
    created_at: Moment

    @model_validator(mode="after")
    def _span_lies_in_the_content(self) -> Self:
        if not 0 <= self.span[0] <= self.span[1] <= len(self.content):
            raise ValueError("the span lies outside the content")
        return self


class ExportedMemory(Record):
    state: Literal["live", "superseded", "archived"]
    confidence: Confidence
    metadata: Metadata
    store: Store
    review_status: ReviewStatus
    reviewed_by: str | None = None
    reviewed_at: Moment | None = None
    trusted: bool = False
    stale: bool = False
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    expires_at: Moment | None = None
    superseded_by: ClaimId | None = None
    version: int = Field(ge=0, lt=2**32)
    created_at: Moment


class Effect(Record):
    target_id: ClaimId
    before: Columns
    after: Columns


class Details(Record):
    edited_text: str | None = None
    edited_confidence: Confidence | None = None
    claim_id: ClaimId | None = None
    superseded_ids: list[ClaimId] = []
    absorbed_ids: list[ClaimId] = []


class ExportedDecision(Record):
    """A decision that touched several claims is on the line of each, with its effects there."""

    number: int = Field(ge=0, lt=2**44, description="Orders the decisions.")
    proposal_id: ClaimId | None = None
    decision: Action
    decided_by: DecidedBy
    actor: str
    on_behalf_of: str | None = None
    reason: str | None = None
    details: Details = Details()
    timestamp: Moment
    undone_at: Moment | None = None
    undone_by: str | None = None
    undone_on_behalf_of: str | None = None
    effects: list[Effect]


class Expiry(Record):
    actor: str
    timestamp: Moment


class ExportedContradiction(Record):
    proposal_id: ClaimId
    other_id: ClaimId
    status: Literal["open", "resolved"]
    kept: Keep | None = None
    created_at: Moment


class ExportedCitation(Record):
    """It is on the lines of both claims, and returns with the second."""

    proposal_id: ClaimId
    cited_id: ClaimId
    text_hash: str
    replaces: bool


class ExportedDraft(Record):
    kind: str
    store: Store | None = None


class Use(Record):
    count: int = Field(ge=0, lt=2**32)
    last_at: Moment


class Past(Record):
    """What had become of a claim."""

    status: Literal[
        "APPROVED",
        "EDITED",
        "PENDING",
        "DEFERRED",
        "REJECTED",
        "DISMISSED",
        "CONTRADICTED",
        "RETRACTED",
    ]
    wake_at: Moment | None = None
    memory: ExportedMemory | None = Field(default=None, description="Null unless it is one.")
    history: list[ExportedDecision] = []
    expiries: list[Expiry] = []
    contradictions: list[ExportedContradiction] = []
    citations: list[ExportedCitation] = []
    draft: ExportedDraft | None = Field(default=None, description="If memwarden proposed it.")
    use: Use | None = None
    entity_merges: list[tuple[EntityKey, EntityKey]] = Field(
        default=[], description="Entities of this claim that a reviewer merged into others."
    )
    namesakes: dict[str, EntityKey] = Field(
        default={}, description="Whom each name means, where a reviewer split an entity."
    )


class _Heading(Record):
    memwarden: int = Field(default=VERSION, description="The version of this format.")
    id: ClaimId
    text: ClaimText
    entity_name: str = ""
    entity_type: str = ""
    facts: list[ExportedFact] = Field(default=[], description="What it states, if a graph write.")
    sources: list[ExportedSource] = Field(min_length=1, description="Its own comes first.")
    palaces: list[Plan] = Field(default=[], description="The workspace's, on the first line only.")


class ExportedClaim(Past, _Heading):
    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.memory is not None) != (self.status in ("APPROVED", "EDITED")):
            raise ValueError("a claim has a memory exactly when it is APPROVED or EDITED")
        if len({source.proposal_id for source in self.sources}) < len(self.sources):
            raise ValueError("two sources have the same proposal_id")
        return self
