"""What goes in, and what became of it."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from memwarden.model.base import (
    ClaimText,
    Confidence,
    Label,
    Labels,
    LocalMoment,
    Moment,
    NotBlank,
    Record,
    Reference,
    Request,
)
from memwarden.model.chat import MAX_TEXT_CHARS, Message
from memwarden.model.claims import Turn, TurnRole
from memwarden.model.memory import Store
from memwarden.model.proposal import MemoryProposal, SourceKind

MAX_ITEMS = 10_000
MAX_QUOTES = 100
_MANY = Field(min_length=1, max_length=MAX_ITEMS, fail_fast=True)

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Tags = Annotated[list[Label], Field(max_length=32)]


_LEVELS = {"high": 0.9, "medium": 0.7, "low": 0.4}


def _as_number(given: object) -> object:
    if isinstance(given, str) and given.isalpha() and given.lower() not in _LEVELS:
        raise ValueError("must be high, medium, low, or a number from 0 to 1")
    return _LEVELS.get(given.lower(), given) if isinstance(given, str) else given


StatedConfidence = Annotated[
    Confidence,
    BeforeValidator(
        _as_number, json_schema_input_type=Confidence | Literal["high", "medium", "low"]
    ),
]


class Lane(StrEnum):
    """Live text goes before bulk imports at every stage."""

    LIVE = "live"
    BULK = "bulk"


class StatedClaim(Request):
    text: ClaimText
    confidence: StatedConfidence | None = None
    entity: Label | None = Field(default=None, description="Whom it is about: a name or an id.")
    excerpt: ClaimText | None = Field(default=None, description="The passage that it came from.")
    reasoning: ClaimText | None = Field(default=None, description="Why it was inferred.")
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    store: Store | None = Field(default=None, description="`core` and `vault` always wait.")
    expires_at: Moment | None = None
    tags: Tags = []
    quote: ClaimText | None = Field(
        default=None, description="The person's exact words that it rests on, if there are any."
    )

    @model_validator(mode="after")
    def _ends_after_it_begins(self) -> Self:
        if self.valid_from and self.valid_until and self.valid_until <= self.valid_from:
            raise ValueError("valid_until must be after valid_from")
        return self


class Origin(Request):
    kind: SourceKind = SourceKind.USER
    ref: Reference | None = None
    agent_id: Label | None = None


class Submission(Request):
    """The body of `POST /api/ingest` and of a message on `memwarden.ingest.<workspace>`."""

    text: Annotated[Text, NotBlank] | None = None
    messages: Annotated[list[Message], _MANY] | None = None
    claims: Annotated[list[StatedClaim], _MANY] | None = None
    speaker: Label | None = None
    said_at: LocalMoment | None = None
    perspective_id: Label | None = None
    source: Origin = Origin()
    tags: Tags = []
    labels: Labels = {}
    keep: bool = Field(default=False, description="It was asked for, so decay never archives it.")
    replaces: bool = Field(
        default=False, description="It takes the place of earlier ones with its `source.ref`."
    )
    retract: bool = Field(
        default=False, description="In place of content: take back those with its `source.ref`."
    )

    @model_validator(mode="after")
    def _holds_one_thing(self) -> Self:
        parts = sum(part is not None for part in (self.text, self.messages, self.claims))
        if (self.replaces or self.retract) and not self.source.ref:
            raise ValueError("replaces and retract need a source.ref")
        if self.retract and parts:
            raise ValueError("retract takes no text, messages or claims")
        if parts != 1 and not self.retract:
            raise ValueError("send exactly one of text, messages and claims")
        if self.messages and all(message.is_blank for message in self.messages):
            raise ValueError("every message is empty")
        if sum(bool(claim.quote) for claim in self.claims or ()) > MAX_QUOTES:
            raise ValueError(f"at most {MAX_QUOTES} claims may have a quote")
        return self


class Passage(Turn):
    """A turn as the ledger keeps it, with what its sender stated about it."""

    offset: int = 0
    """Where this passage starts in a message that was too long for one turn."""
    confidence: Confidence | None = None
    expires_at: Moment | None = None
    tags: list[str] = []
    quote: str | None = Field(default=None, repr=False, exclude=True)
    about: str | None = Field(default=None, repr=False)
    """Whom a sheet says it is about. Left out of the printed form, as `setting` is."""
    excerpt: str | None = Field(default=None, repr=False)
    reasoning: str | None = Field(default=None, repr=False)
    valid_from: Moment | None = Field(default=None, repr=False)
    valid_until: Moment | None = Field(default=None, repr=False)
    store: Store | None = Field(default=None, repr=False)


class KeptTurn(Record):
    """A turn of a submission as it lies in the ledger, whether or not a claim came of it."""

    position: int
    role: TurnRole
    speaker: str | None
    content: str


class Quotation(Request):
    """Words of a submission that the reader passed over."""

    quote: ClaimText
    turn: int | None = Field(default=None, description="By default, the first that holds them.")


class IngestStatus(StrEnum):
    ACCEPTED = "accepted"
    PROCESSING = "processing"
    DONE = "done"
    FAILED = "failed"

    @property
    def finished(self) -> bool:
        return self in (IngestStatus.DONE, IngestStatus.FAILED)


class Receipt(Record):
    """Proof that a submission is on disk."""

    id: str
    status: IngestStatus


class IngestProgress(Record):
    ingest_id: str
    message_id: str | None
    status: IngestStatus
    done: int = Field(description="The turns whose claims are all through the gate.")
    total: int
    share: float = Field(description="From 0 to 1.")
    seconds_left: float | None = Field(description="At the pace so far.")


class Ingest(Receipt):
    proposals: list[MemoryProposal] = []
    skipped: dict[str, int] = Field(default={}, description="How much was not kept, by reason.")
    degraded: bool = Field(default=False, description="A model or the LLM endpoint was missing.")
    error: str | None = None
    message_id: str | None = None
    ref: str | None = None
    replaces: bool = False
    progress: IngestProgress | None = Field(default=None, description="Until it has finished.")
    labels: dict[str, str] = {}
    created_at: Moment
    finished_at: Moment | None = None
