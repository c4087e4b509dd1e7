"""Forgetting, moving or copying many memories at once: first a preview, then one decision."""

from datetime import date
from typing import Annotated, Self

from pydantic import Field, model_validator

from memwarden.model.access import WorkspaceName
from memwarden.model.base import VERBATIM, Label, NotBlank, Record, Reference, Request
from memwarden.model.decision import Reason
from memwarden.model.memory import Memory

MAX_SELECTED = 5_000


class Selection(Request):
    """The live memories that fit all that is given."""

    topic: Annotated[Label | None, VERBATIM] = Field(default=None, description="As in a search.")
    source: Annotated[Annotated[Reference, NotBlank] | None, VERBATIM] = Field(
        default=None,
        description="The id of an import, a known source or a submission, an agent's name, or "
        "the start of a `ref`.",
    )
    person: Label | None = Field(default=None, description="Who says it, or whom it is about.")
    since: date | None = Field(default=None, description="The first day on which it was said.")
    until: date | None = Field(default=None, description="The last such day.")

    @model_validator(mode="after")
    def _narrows(self) -> Self:
        if not any(dict(self).values()):
            raise ValueError("send at least one of topic, source, person, since and until")
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self


class Selected(Record):
    ids: list[str] = Field(description="Send these, or some of them, to forget, move or copy.")
    items: list[Memory] = Field(description="The first `limit` of them.")
    truncated: bool = Field(description="More fit than one decision can take.")


class BulkChange(Request):
    ids: Annotated[list[Label], Field(min_length=1, max_length=MAX_SELECTED), VERBATIM]
    reason: Reason | None = None


class Transfer(BulkChange):
    to: Annotated[WorkspaceName, VERBATIM]


class BulkResult(Record):
    decision_id: str = Field(description="Undo takes this id, and reverses all of it.")
    archived_ids: list[str] = []
    copies: dict[str, str] = Field(
        default={}, description="For each memory, the one that now says it in the other workspace."
    )
