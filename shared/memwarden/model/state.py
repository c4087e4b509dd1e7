"""What an agent is in the middle of. It is no memory, and recall never returns it."""

from typing import Annotated, Literal

from pydantic import Field

from memwarden.model.base import MAX_CLAIM_CHARS, Moment, Request

Line = Annotated[str, Field(max_length=MAX_CLAIM_CHARS)]
Lines = Annotated[list[Line], Field(max_length=200)] | Line
StatePart = Literal["current_task", "key_context", "pending_actions"]
STATE_HEADINGS: dict[StatePart, str] = {
    "current_task": "Current task",
    "key_context": "Key context",
    "pending_actions": "Pending actions",
}


class WorkingState(Request):
    current_task: Line | None = None
    key_context: Lines = []
    pending_actions: Lines = []
    agent: str | None = Field(default=None, description="Whose it is. Ignored when sent.")
    updated_at: Moment | None = Field(default=None, description="Ignored when sent.")

    def lines(self, part: StatePart) -> list[str]:
        value = getattr(self, part) or []
        lines = value.splitlines() if isinstance(value, str) else value
        return [line.strip() for line in lines if line.strip()]


class StateProposal(Request):
    parts: list[StatePart] = ["current_task", "key_context"]
