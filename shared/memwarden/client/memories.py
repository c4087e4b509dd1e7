"""Submit text, recall, and read and change memories."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, TypedDict, Unpack

from memwarden.client.calls import Call, Operation, segment, stated
from memwarden.model.base import Page
from memwarden.model.forgetting import ForgetRequest
from memwarden.model.memory import (
    ConfidenceLevel,
    Memory,
    MemoryChanged,
    MemoryState,
    ReviewStatus,
    Step,
    Store,
)
from memwarden.model.proposal import MemoryProposal, MetadataEdit, SourceKind
from memwarden.model.recall import Context, SearchResults
from memwarden.model.submission import (
    Ingest,
    IngestStatus,
    KeptTurn,
    Message,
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
    entity_id: str | None
    perspective_id: str | None
    tag: str | None
    store: Store | str | None
    state: MemoryState | Literal["any"] | None
    as_of: datetime | None
    limit: int | None
    cursor: str | None


class Change(TypedDict, total=False):
    version: int | None
    reason: str | None


class Edit(Change, total=False):
    text: str
    confidence: float
    metadata: MetadataEdit | Fields
    store: Store | str
    pinned: bool
    expires_at: datetime | None
    valid_until: datetime | None


class MemoryOperations:
    @Operation
    def ingest(
        self,
        text: str | None = None,
        *,
        messages: Sequence[Message | Fields] | None = None,
        claims: Sequence[StatedClaim | Fields] | None = None,
        speaker: str | None = None,
        said_at: datetime | None = None,
        perspective_id: str | None = None,
        source: Origin | Fields | None = None,
        tags: Sequence[str] | None = None,
        keep: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Call[Receipt]:
        """Submit one of `text`, `messages` and `claims`. Returns once it is on disk."""
        body = stated(
            text=text,
            messages=messages,
            claims=claims,
            speaker=speaker,
            said_at=said_at,
            perspective_id=perspective_id,
            source=source,
            tags=tags,
            keep=keep,
        )
        headers = {"Idempotency-Key": idempotency_key}
        return Call("POST", "/api/ingest", Receipt, "ingest", body=body, headers=headers)

    @Operation
    def outcome(self, ingest_id: str, *, wait: float = 60) -> Call[Ingest]:
        """What became of a submission. Waits up to `wait` seconds for it to finish."""
        return Call("GET", f"/api/ingests/{segment(ingest_id)}", Ingest, "ingest", {"wait": wait})

    @Operation
    def ingests(
        self,
        *,
        status: IngestStatus | str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Call[Page[Ingest]]:
        """Submissions, newest first, without their proposals."""
        params = stated(status=status, limit=limit, cursor=cursor)
        return Call("GET", "/api/ingests", Page[Ingest], params=params)

    @Operation
    def retry(self, ingest_id: str) -> Call[Receipt]:
        """Try a failed submission again."""
        return Call("POST", f"/api/ingests/{segment(ingest_id)}/retry", Receipt, "ingest")

    @Operation
    def turns(
        self, ingest_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> Call[Page[KeptTurn]]:
        """What a submission said, with the turns that were skipped."""
        params = stated(limit=limit, cursor=cursor)
        return Call(
            "GET", f"/api/ingests/{segment(ingest_id)}/turns", Page[KeptTurn], params=params
        )

    @Operation
    def propose(
        self, ingest_id: str, quote: str, *, turn: int | None = None
    ) -> Call[MemoryProposal]:
        """Make a proposal of words in a submission that were skipped."""
        path, body = f"/api/ingests/{segment(ingest_id)}/proposals", stated(quote=quote, turn=turn)
        return Call("POST", path, MemoryProposal, "proposal", body=body)

    @Operation
    def say(self, text: str, *, wait: float = 60) -> Call[Reaction]:
        """Act on a person's trigger phrase, such as "remember…" or "what do I know about…"."""
        return Call("POST", "/api/triggers", Reaction, params={"wait": wait}, body={"text": text})

    @Operation
    def recall(
        self, query: str, *, explain: bool = False, **filters: Unpack[Filters]
    ) -> Call[SearchResults]:
        """Search by words and by meaning, best first."""
        params = {"explain": explain, **filters}
        return Call("POST", "/api/search", SearchResults, params=params, body={"q": query})

    @Operation
    def context(self, budget: int | None = None, *, reviewed_only: bool = False) -> Call[Context]:
        """Core memory for a prompt, within a budget of tokens."""
        params = {"budget": budget, "reviewed_only": reviewed_only}
        return Call("GET", "/api/context", Context, params=params)

    @Operation
    def memories(self, **filters: Unpack[Filters]) -> Call[Page[Memory]]:
        """Current memories, newest first, unless a filter asks for others."""
        return Call("GET", "/api/memories", Page[Memory], params=filters)

    @Operation
    def memory(self, memory_id: str) -> Call[Memory]:
        """One memory, with its sources."""
        return Call("GET", _path(memory_id), Memory, "memory")

    @Operation
    def history(self, memory_id: str) -> Call[list[Step]]:
        """All that happened to a memory, oldest first."""
        return Call("GET", f"{_path(memory_id)}/history", list[Step], "items")

    @Operation
    def edit_memory(self, memory_id: str, **edit: Unpack[Edit]) -> Call[MemoryChanged]:
        """What is left out stays as it is. None clears either of the two times."""
        return Call("PATCH", _path(memory_id), MemoryChanged, body=edit)

    @Operation
    def confirm_memory(
        self, memory_id: str, *, expires_at: datetime | None = None, **change: Unpack[Change]
    ) -> Call[MemoryChanged]:
        """Say that a stale or unreviewed memory holds."""
        body = stated(expires_at=expires_at, **change)
        return Call("POST", f"{_path(memory_id)}/confirm", MemoryChanged, body=body)

    @Operation
    def archive(self, memory_id: str, **change: Unpack[Change]) -> Call[MemoryChanged]:
        """Take a memory out of recall. Nothing is destroyed."""
        return Call("DELETE", _path(memory_id), MemoryChanged, body=change)

    @Operation
    def restore(self, memory_id: str, **change: Unpack[Change]) -> Call[MemoryChanged]:
        """Bring back a memory that was archived or superseded."""
        return Call("POST", f"{_path(memory_id)}/restore", MemoryChanged, body=change)

    @Operation
    def ask_to_forget(self, memory_id: str, *, reason: str | None = None) -> Call[ForgetRequest]:
        """Any role may ask. The memory stays until a reviewer agrees."""
        path = f"{_path(memory_id)}/forget"
        return Call("POST", path, ForgetRequest, "request", body=stated(reason=reason))


def _path(memory_id: str) -> str:
    return f"/api/memories/{segment(memory_id)}"
