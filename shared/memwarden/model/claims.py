"""What the language models take and give."""

from datetime import date
from enum import StrEnum
from typing import Literal

from pydantic import Field

from memwarden.model.base import Confidence, LocalMoment, Moment, Record, Span

TurnRole = Literal["user", "assistant", "system", "tool"]


class Sensitivity(StrEnum):
    NONE = "none"
    IDENTITY = "identity"
    RELATIONSHIP = "relationship"
    INTENT = "intent"
    PRIVATE = "private"


class Setting(StrEnum):
    """Where something was said, if the way that it came in tells."""

    UNKNOWN = "unknown"
    CODING = "coding"
    """To a coding agent."""
    PEOPLE = "people"
    """In a conversation between named people."""
    NOTES = "notes"
    """In a document that was imported."""
    ASKED = "asked"
    """In a request to remember it."""


class ClaimKind(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    EVENT = "event"
    PLAN = "plan"
    DECISION = "decision"
    CONVENTION = "convention"
    PATTERN = "pattern"
    INSIGHT = "insight"
    INSTRUCTION = "instruction"


class Unchecked(StrEnum):
    """Why a claim could not be judged."""

    LANGUAGE = "language"
    LENGTH = "length"
    MODELS = "models"
    RETRIES = "retries"


class Relation(StrEnum):
    """How a claim stands to an earlier one."""

    CONTRADICTION = "contradiction"
    UPDATE = "update"
    DUPLICATE = "duplicate"
    REFINEMENT = "refinement"
    """It says all that the earlier one does, and more."""

    @property
    def is_conflict(self) -> bool:
        return self in (Relation.CONTRADICTION, Relation.UPDATE)


class TemporalContext(Record):
    """The days that a claim speaks of, both included. An open or unknown side is null."""

    start: date | None = None
    end: date | None = None
    precision: Literal["day", "week", "month", "season", "year", "unknown"] = "unknown"


class Subject(Record):
    """Whom or what a claim is about. With neither name nor role, it is the speaker.

    "My sister Ana" has the name "Ana" and the role "sister"; "the billing service" has the name
    "billing service"; "our van" has only the role "van". A role is relative to the speaker.
    """

    name: str | None = None
    role: str | None = None
    is_person: bool = True


class Turn(Record):
    """One thing that someone said, with its secrets already redacted."""

    content: str
    role: TurnRole = "user"
    speaker: str | None = None
    said_at: LocalMoment | None = None
    ref: str | None = None
    setting: Setting = Field(default=Setting.UNKNOWN, repr=False)
    """Left out of the printed form, of which stored digests were taken."""
    atomic: bool = False
    """The content is one claim already: it is described, but neither split nor skipped."""


class Claim(Record):
    """An atomic statement, and the span of its turn that supports it."""

    text: str
    span: Span
    reasoning: str
    subject: Subject = Subject()
    names_person: bool = False
    """The name after its "with" or "is" is a person's: "I work with Fatima", not "with Figma"."""
    speaker: str | None = None
    """Who said it, where the turn passes on a chat between others."""
    confidence: Confidence | None = None
    """Null when no model could estimate it."""
    kind: ClaimKind = ClaimKind.FACT
    sensitivity: Sensitivity = Sensitivity.NONE
    temporal_context: TemporalContext = TemporalContext()
    valid_until: Moment | None = None
    """Set only when the claim itself says that it stops holding ("until June")."""


class Extraction(Record):
    """All that came of one turn."""

    claims: list[Claim] = []
    skipped: dict[str, int] = {}
    degraded: bool = False


class Statement(Record):
    """A claim as the judge sees it, either the one in question or an earlier neighbour."""

    id: str
    text: str
    number: int = 0
    """Its place in the order of arrival."""
    speaker: str | None = None
    entity_id: str | None = None
    kind: ClaimKind = ClaimKind.FACT
    said_at: LocalMoment | None = None
    temporal_context: TemporalContext = TemporalContext()
    similarity: float = 0.0
    """Cosine to the claim in question."""


class Traits(Record):
    """What a claim's own words tell about it."""

    sensitivity: Sensitivity = Sensitivity.NONE
    kind: ClaimKind = ClaimKind.FACT
    confidence: Confidence | None = None
    instruction_shaped: bool = False
    unchecked: Unchecked | None = None


class Finding(Record):
    """That the claim in question repeats, refines or conflicts with the neighbour `id`."""

    id: str
    relation: Relation
