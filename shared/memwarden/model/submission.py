"""What goes in, and what became of it."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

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
from memwarden.model.proposal import MemoryProposal, SourceKind

MAX_ITEMS = 10_000
MAX_QUOTES = 100
_MANY = Field(min_length=1, max_length=MAX_ITEMS, fail_fast=True)

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Tags = Annotated[list[Label], Field(max_length=32)]


class Lane(StrEnum):
    """Live text goes before bulk imports at every stage."""

    LIVE = "live"
    BULK = "bulk"


class StatedClaim(Request):
    text: ClaimText
    confidence: Confidence | None = None
    expires_at: Moment | None = None
    tags: Tags = []
    quote: ClaimText | None = Field(
        default=None, description="The person's exact words that it rests on, if there are any."
    )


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

    @model_validator(mode="after")
    def _holds_one_thing(self) -> Self:
        if sum(part is not None for part in (self.text, self.messages, self.claims)) != 1:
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


class Ingest(Receipt):
    proposals: list[MemoryProposal] = []
    skipped: dict[str, int] = Field(default={}, description="How much was not kept, by reason.")
    degraded: bool = Field(default=False, description="A model or the LLM endpoint was missing.")
    error: str | None = None
    message_id: str | None = None
    labels: dict[str, str] = {}
    created_at: Moment
    finished_at: Moment | None = None
