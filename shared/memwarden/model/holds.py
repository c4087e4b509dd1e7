"""A workspace's own reasons for a claim to wait. They can only raise its risk."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from memwarden.model.base import Label, Moment, NotBlank, Record, Reference, Request
from memwarden.model.lifecycle import ClaimState

MAX_HOLD_RULES = 200

Raised = Literal["HIGH", "MEDIUM"]
HoldReason = Annotated[str, Field(max_length=500), NotBlank]
_Some = Annotated[list[Label], Field(max_length=200)]


class Conditions(Request):
    """Each field that is given must match, by any one of its values."""

    words: _Some = Field(default=[], description="Words or phrases, in any case and ending.")
    themes: _Some = Field(default=[], description="As the classifier names them, such as `money`.")
    tags: _Some = []
    sources: Annotated[list[Annotated[Reference, NotBlank]], Field(max_length=200)] = Field(
        default=[], description="A source's kind, `agent_id` or `ref`. A last `*` is a wildcard."
    )
    labels: Annotated[dict[Label, Label], Field(max_length=32)] = Field(
        default={}, description="The submission has all of these."
    )


class HoldRequest(Conditions):
    risk_level: Raised = "HIGH"
    reason: HoldReason | None = Field(default=None, description="Shown on each card that it holds.")

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not any(getattr(self, name) for name in Conditions.model_fields):
            raise ValueError(f"a rule needs one of {', '.join(Conditions.model_fields)}")
        return self


class HoldRule(Record):
    id: str
    words: list[str] = []
    themes: list[str] = []
    tags: list[str] = []
    sources: list[str] = []
    labels: dict[str, str] = {}
    risk_level: Raised
    reason: str | None = None
    created_by: str
    created_at: Moment


class Caught(Record):
    proposal_id: str
    claim_text: str
    state: ClaimState
    automatic: bool = Field(description="It was committed without a person.")


class HoldResult(Record):
    """A rule, and the claims so far that it matches."""

    rule: HoldRule
    dry_run: bool
    matched: int
    automatic: int = Field(description="How many of them were committed without a person.")
    items: list[Caught] = Field(description="The newest 100.")


class Hold(Record):
    """That a claim must wait. It is also what an operator's checker replies."""

    risk_level: Literal["HIGH", "MEDIUM", "LOW"] = Field(description="LOW is no objection.")
    reason: str | None = Field(default=None, description="Shown on the card, up to 500 characters.")
