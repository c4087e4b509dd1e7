"""Field types and base classes that the rest of the model shares."""

import unicodedata
from datetime import UTC, datetime
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

T = TypeVar("T")

MAX_CLAIM_CHARS = 2_000
MAX_FIELDS = 100
MAX_LABELS = 32


class Record(BaseModel):
    """Something that memwarden states. Unknown fields pass, so old readers survive new writers."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, json_schema_serialization_defaults_required=True
    )


class Request(BaseModel):
    """Something that a caller sends. Unknown fields are refused, so a typo loses nothing."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, given: object) -> object:
        """Naming each unknown field costs time and memory, so a great many are refused as one."""
        if isinstance(given, dict) and len(given) > MAX_FIELDS:
            raise ValueError(f"has {len(given):,} fields, and no request has over {MAX_FIELDS}")
        return given


class Page(Record, Generic[T]):
    items: list[T]
    next_cursor: str | None = None


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("is outside the years 1 to 9999") from None


def _with_zone(moment: datetime) -> datetime:
    _in_utc(moment)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _visible(text: str) -> str:
    if all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf") for c in text):
        raise ValueError("must not be empty")
    return text


Moment = Annotated[datetime, AfterValidator(_in_utc)]
"""An instant in UTC. A time without a zone is taken as UTC."""

LocalMoment = Annotated[datetime, AfterValidator(_with_zone)]
"""An instant that keeps its offset, because "yesterday" depends on the speaker's own calendar."""

VERBATIM = "verbatim"
"""Marks a field that is not scrubbed with its request: no free text, or scrubbed further on."""

NotBlank = AfterValidator(_visible)
Confidence = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
ClaimText = Annotated[str, Field(max_length=MAX_CLAIM_CHARS), NotBlank]
Label = Annotated[str, Field(max_length=200), NotBlank]
Reference = Annotated[str, Field(max_length=2_000)]
LabelKey = Annotated[str, Field(pattern=r"^[^:\x00-\x1f\x7f]{1,64}$")]
Labels = Annotated[dict[LabelKey, Label], Field(max_length=MAX_LABELS)]
"""A sender's own marks on a submission, such as `{"run": "r2"}`."""
LabelFilter = Annotated[
    list[Annotated[str, Field(pattern=r"^[^:]+:", max_length=300)]], Field(max_length=MAX_LABELS)
]
"""Each is `key:value`, and one submission must have them all."""
Span = tuple[int, int]
"""Start and end, counted in code points; the end is exclusive."""


def explain(error: ValidationError) -> str:
    """Name each faulty field and its fault, without repeating the input."""
    return "; ".join(describe_fault(fault["loc"], fault["msg"]) for fault in error.errors()[:5])


def describe_fault(location: tuple[int | str, ...], message: str) -> str:
    field = ".".join(str(part)[:40] for part in location)
    message = message.removeprefix("Value error, ")
    return f"{field}: {message}" if field else message
