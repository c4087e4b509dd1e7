"""What reading yields."""

from typing import Annotated

from memwarden.model.base import VERBATIM, Moment, Record
from memwarden.model.claims import Turn
from memwarden.model.export import ExportedClaim
from memwarden.model.imports import Category


class Item(Turn):
    """A message, a paragraph, a row or a saved memory."""

    by_assistant: bool = False
    """An assistant saved it: it is read as a claim, but is not the user's own word."""
    user: str | None = None
    """Whose it is, in a format that can hold the memories of several users."""
    tags: list[str] = []
    expires_at: Moment | None = None
    category: Category | None = None
    """Set only where the format tells."""
    exported: Annotated[ExportedClaim | None, VERBATIM] = None
    """From memwarden's own export: it is restored, not extracted."""


class Conversation(Record):
    """Items that belong together, in order. A long chat or document comes as several."""

    format: str
    origin: str
    title: str | None
    items: list[Item]
    continued: bool = False
    """It goes on from the one before."""
    progress: float
    """The share of the whole input that has been read, from 0 to 1."""


class Failure(Record):
    """A file, or one conversation in it, that could not be read."""

    origin: str
    conversation: str | None = None
    """Its title or position; null when the file as a whole failed. Users' text: never log it."""
    cause: str


class PassedOver(Record):
    """How much of a file was unknown or left out on purpose, for one reason."""

    origin: str
    reason: str
    count: int


Result = Conversation | Failure | PassedOver
