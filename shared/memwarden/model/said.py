"""What was said, as against what is believed. Nobody has approved this text."""

from pydantic import Field

from memwarden.model.base import Moment, Page, Record, Span
from memwarden.model.claims import TurnRole
from memwarden.model.lifecycle import ClaimState


class TurnClaim(Record):
    id: str = Field(description="Of the memory, or else of the proposal.")
    text: str
    state: ClaimState


class SaidTurn(Record):
    text: str
    ref: str | None
    role: TurnRole
    speaker: str | None
    said_at: Moment | None
    submission_id: str
    position: int = Field(description="With `submission_id`, what a proposal is made from.")
    span: Span = Field(description="The part that matches best, in code points.")
    claims: list[TurnClaim] = Field(description="What came of it.")
    skipped: dict[str, int] = Field(description="How much of it gave no claim, by reason.")
    score: float | None = None


class SaidResults(Page[SaidTurn]):
    degraded: bool = Field(default=False, description="Some turns were not searched by meaning.")
