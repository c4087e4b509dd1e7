"""Submit text, recall, and read and change memories."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, TypedDict, Unpack

from pydantic import BaseModel

from memwarden.client.calls import Call, Operation, route, segment, stated
from memwarden.model.base import Page
from memwarden.model.chat import Message, whole
from memwarden.model.dead_letters import DeadLetter
from memwarden.model.forgetting import ForgetRequest
from memwarden.model.memory import (
    ConfidenceLevel,
    Memory,
    MemoryChanged,
    MemoryState,
    ReviewStatus,
    Standpoint,
    Step,
    Store,
)
from memwarden.model.proposal import MemoryProposal, MetadataEdit, SourceKind
from memwarden.model.recall import Context, SearchResults
from memwarden.model.said import SaidResults
from memwarden.model.submission import (
    Ingest,
    IngestStatus,
    KeptTurn,
    Origin,
    Receipt,
    StatedClaim,
)
from memwarden.model.triggers import Reaction

Fields = Mapping[str, object]


class Filters(TypedDict, total=False):
    review_status: ReviewStatus | str | None
    min_confidence: float | None
    confidence_level: ConfidenceLevel | None
    source_kind: SourceKind | str | None
    agent_id: str | None
    ref: str | None
    entity_id: str | None
    perspective_id: str | None
    tag: str | None
    label: str | Sequence[str] | None
    store: Store | str | None
    state: MemoryState | Literal["any"] | None
    as_of: datetime | None
    limit: int | None
    cursor: str | None


class Change(TypedDict, total=False):
    on_behalf_of: str | None
    version: int | None
    reason: str | None


class Edit(Change, total=False):
    text: str
    confidence: float
    metadata: MetadataEdit | Fields
    store: Store | str
    pinned: bool
    superseded_by: str
    expires_at: datetime | None
    valid_until: datetime | None


class MemoryOperations:
    @Operation
    def ingest(
        self,
        text: str | None = None,
        *,
        messages: Sequence[Message | Fields | BaseModel] | None = None,
        claims: Sequence[StatedClaim | Fields] | None = None,
        speaker: str | None = None,
        said_at: datetime | None = None,
        perspective_id: str | None = None,
        source: Origin | Fields | None = None,
        tags: Sequence[str] | None = None,
        labels: Mapping[str, str] | None = None,
        keep: bool | None = None,
        replaces: bool | None = None,
        idempotency_key: str | None = None,
        traceparent: str | None = None,
    ) -> Call[Receipt]:
        """Submit one of `text`, `messages` and `claims`. Returns once it is on disk."""
        chat = messages and [m.model_dump() if isinstance(m, BaseModel) else m for m in messages]
        body = stated(
            text=text,
            messages=whole(chat),
            claims=claims,
            speaker=speaker,
            said_at=said_at,
            perspective_id=perspective_id,
            source=source,
            tags=tags,
            labels=labels,
            keep=keep,
            replaces=replaces,
        )
        headers = {"Idempotency-Key": idempotency_key, "traceparent": traceparent}
        return Call("POST", "/api/ingest", Receipt, "ingest", body=body, headers=headers)

    @Operation
    def retract(self, ref: str) -> Call[Receipt]:
        """Take back what was submitted with this `source.ref`."""
        body = {"retract": True, "source": {"ref": ref}}
        return Call("POST", "/api/ingest", Receipt, "ingest", body=body)

    @route("GET", "/api/ingests/{ingest_id}", "ingest")
    def outcome(self, ingest_id: str, *, wait: float = 60) -> Ingest:
        """What became of a submission. Waits up to `wait` seconds for it to finish."""

    @route("GET", "/api/ingests")
    def ingests(
        self,
        *,
        status: IngestStatus | str | None = None,
        ref: str | None = None,
        label: str | Sequence[str] | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page[Ingest]:
        """Submissions, newest first, without their proposals."""

    @route("POST", "/api/ingests/{ingest_id}/retry", "ingest")
    def retry(self, ingest_id: str) -> Receipt:
        """Try a failed submission again."""

    @route("GET", "/api/dead-letters")
    def dead_letters(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[DeadLetter]:
        """What was refused over NATS, newest first. `erase` takes their ids."""

    @Operation
    def replay(
        self, letter_id: str, corrected: Fields | None = None, *, into: str | None = None
    ) -> Call[Receipt]:
        """Take a dead letter in: as it is kept, or with a corrected body."""
        path = f"/api/dead-letters/{segment(letter_id)}/replay"
        return Call("POST", path, Receipt, "ingest", {"into": into}, corrected)

    @route("GET", "/api/ingests/{ingest_id}/turns")
    def turns(
        self, ingest_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[KeptTurn]:
        """What a submission said, with the turns that were skipped."""

    @route("POST", "/api/ingests/{ingest_id}/proposals", "proposal")
    def propose(self, ingest_id: str, quote: str, *, turn: int | None = None) -> MemoryProposal:
        """Make a proposal of words in a submission that were skipped."""

    @route("POST", "/api/triggers")
    def say(self, text: str, *, wait: float = 60) -> Reaction:
        """Act on a person's trigger phrase, such as "remember…" or "what do I know about…"."""

    @Operation
    def recall(
        self, query: str, *, explain: bool = False, **filters: Unpack[Filters]
    ) -> Call[SearchResults]:
        """Search by words and by meaning, best first."""
        params = {"explain": explain, **filters}
        return Call("POST", "/api/search", SearchResults, params=params, body={"q": query})

    @route("GET", "/api/said")
    def said(
        self,
        q: str | None = None,
        *,
        skipped: bool = False,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> SaidResults:
        """Search the stored turns, skipped ones too. For reviewers: nobody approved this text."""

    @route("GET", "/api/context")
    def context(self, budget: int | None = None, *, reviewed_only: bool = False) -> Context:
        """Core memory for a prompt, within a budget of tokens."""

    @route("GET", "/api/memories")
    def memories(self, **filters: Unpack[Filters]) -> Page[Memory]:
        """Current memories, newest first, unless a filter asks for others."""

    @route("GET", "/api/memories/{memory_id}", "memory")
    def memory(self, memory_id: str) -> Memory:
        """One memory, with its sources."""

    @route("GET", "/api/memories/{memory_id}/history", "items")
    def history(self, memory_id: str) -> list[Step]:
        """All that happened to a memory, oldest first."""

    @route("GET", "/api/memories/{memory_id}/perspectives", "items")
    def perspectives(self, memory_id: str) -> list[Standpoint]:
        """Side by side: each perspective that holds a memory, and each that says otherwise."""

    @Operation
    def edit_memory(self, memory_id: str, **edit: Unpack[Edit]) -> Call[MemoryChanged]:
        """What is left out stays as it is. None clears either of the two times."""
        return Call("PATCH", f"/api/memories/{segment(memory_id)}", MemoryChanged, body=edit)

    @route("POST", "/api/memories/{memory_id}/confirm")
    def confirm_memory(
        self, memory_id: str, *, expires_at: datetime | None = None, **change: Unpack[Change]
    ) -> MemoryChanged:
        """Say that a stale or unreviewed memory holds."""

    @route("DELETE", "/api/memories/{memory_id}")
    def archive(self, memory_id: str, **change: Unpack[Change]) -> MemoryChanged:
        """Take a memory out of recall. Nothing is destroyed."""

    @route("POST", "/api/memories/{memory_id}/restore")
    def restore(self, memory_id: str, **change: Unpack[Change]) -> MemoryChanged:
        """Bring back a memory that was archived or superseded."""

    @route("POST", "/api/memories/{memory_id}/forget", "request")
    def ask_to_forget(self, memory_id: str, *, reason: str | None = None) -> ForgetRequest:
        """Any role may ask. The memory stays until a reviewer agrees."""
