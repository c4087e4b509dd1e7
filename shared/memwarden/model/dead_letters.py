"""A message that NATS acknowledged and intake then refused."""

from typing import Any

from pydantic import Field

from memwarden.model.base import Moment, Record


class DeadLetter(Record):
    id: str = Field(description="That of its failed submission: the `ingest_id` of INGEST_FAILED.")
    subject: str
    message_id: str | None
    reason: str | None = Field(description="Why it was refused; null once it is corrected.")
    body: dict[str, Any] | str = Field(description="Redacted. Text, if it was no JSON object.")
    created_at: Moment
