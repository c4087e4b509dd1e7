"""What the everyday tools answer: short, because a model reads every word of it."""

from typing import Self

from pydantic import Field

from memwarden.model.base import Moment, Record
from memwarden.model.memory import Memory, ReviewStatus
from memwarden.model.proposal import MemoryProposal, RiskLevel, Source, SourceKind
from memwarden.model.submission import Ingest, IngestStatus
from memwarden.rules.outcomes import memory_of, summary_of, waits

_SOURCES_SHOWN = 3


class Provenance(Record):
    kind: SourceKind
    ref: str | None
    agent_id: str | None
    said_at: Moment | None
    words: str = Field(description="What was said.")

    @classmethod
    def each(cls, sources: list[Source]) -> list[Self]:
        return [
            cls(**source.model_dump(), words=source.excerpt[slice(*source.span)])
            for source in sources[:_SOURCES_SHOWN]
        ]


class Recalled(Record):
    id: str
    workspace: str
    text: str
    speaker: str | None = Field(description='Who "I" is; null for the owner.')
    confidence: float
    review_status: ReviewStatus = Field(description="`unreviewed`: no person has confirmed it.")
    reviewed_by: str | None
    valid_from: Moment | None
    valid_until: Moment | None
    sources: list[Provenance]
    score: float | None = None

    @classmethod
    def of(cls, memory: Memory, workspace: str) -> Self:
        shown = {"workspace": workspace, "sources": Provenance.each(memory.sources)}
        return cls(**memory.model_dump() | shown)


class Outcome(Record):
    """What became of one claim."""

    text: str
    proposal_id: str
    memory_id: str | None
    risk_level: RiskLevel
    reasons: list[str]

    @classmethod
    def of(cls, proposal: MemoryProposal) -> Self:
        return cls(
            text=proposal.claim_text,
            proposal_id=proposal.id,
            memory_id=memory_of(proposal),
            risk_level=proposal.risk_level,
            reasons=proposal.risk_reasons,
        )


class Remembered(Record):
    summary: str = Field(description="Tell the person this, and no more than this.")
    committed: list[Outcome] = Field(description="In memory now.")
    waiting: list[Outcome] = Field(description="NOT in memory unless a person approves it.")
    skipped: dict[str, int] = Field(description="How much was not kept, by reason.")
    status: IngestStatus
    ingest_id: str

    @classmethod
    def of(cls, ingest: Ingest) -> Self:
        committed = [Outcome.of(each) for each in ingest.proposals if memory_of(each)]
        waiting = [Outcome.of(each) for each in ingest.proposals if waits(each)]
        return cls(
            summary=summary_of(ingest),
            committed=committed,
            waiting=waiting,
            skipped=ingest.skipped,
            status=ingest.status,
            ingest_id=ingest.id,
        )
