"""What reading yields."""

from dataclasses import dataclass
from typing import Annotated, Literal

from memwarden.model.base import VERBATIM, Moment, Record
from memwarden.model.claims import Turn
from memwarden.model.export import ExportedClaim
from memwarden.model.imports import Category, Caution, ColumnRole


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
    caution: Caution | None = None
    """Likewise."""
    about: str | None = None
    """Likewise: whom or what it is about."""
    details: str | None = None
    """The cells of its row that are no part of its text."""
    exported: Annotated[ExportedClaim | None, VERBATIM] = None
    """From memwarden's own export: it is restored, not extracted."""


Kind = Literal["prose", "heading", "row", "entry", "step"]
"""An entry is part of a list, and a step of a numbered one."""


@dataclass(frozen=True)
class Block:
    """A paragraph, heading, bullet or row of a document, on its way to being an item."""

    text: str
    kind: Kind = "prose"
    tags: tuple[str, ...] = ()
    depth: int = 0
    """How many lists it lies in."""
    level: int = 0
    """Of a heading, from 1."""
    apart: bool = False
    """A blank line comes before it."""
    about: str | None = None
    caution: Caution | None = None
    turn: Item | None = None
    """In a chat: who speaks, and when."""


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


class Layout(Record):
    """How a file was taken, where that was a guess."""

    encoding: str | None
    """Null for UTF-8."""
    columns: dict[str, ColumnRole]


Result = Conversation | Failure | PassedOver | Layout
