"""Memory palaces: rooms that hold memories, and paths that lead through the rooms."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from memwarden.model.base import Label, Record, Request
from memwarden.model.decision import MemoryDecision
from memwarden.model.memory import Memory

_MOST_ROOMS = 50


class Room(Request):
    name: Label
    theme: Label | None = Field(default=None, description="Draws in the memories that match it.")
    memory_ids: Annotated[list[Label], Field(max_length=200)] = []


class Route(Request):
    name: Label
    rooms: Annotated[list[Label], Field(min_length=1, max_length=_MOST_ROOMS)]


class Plan(Request):
    name: Annotated[Label, Field(pattern="^[^/]*$", description="No slash, as it may go in a URL.")]
    rooms: Annotated[list[Room], Field(max_length=_MOST_ROOMS)] = []
    paths: Annotated[list[Route], Field(max_length=20)] = []

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        rooms = {room.name.casefold() for room in self.rooms}
        if len(rooms) < len(self.rooms):
            raise ValueError("two rooms have the same name")
        if len({path.name.casefold() for path in self.paths}) < len(self.paths):
            raise ValueError("two paths have the same name")
        if any(name.casefold() not in rooms for path in self.paths for name in path.rooms):
            raise ValueError("a path leads through a room that the palace does not have")
        return self


class Revision(Plan):
    version: int | None = Field(default=None, description="Of the palace that was read.")


class Palace(Record):
    id: str
    name: str
    rooms: list[Room]
    paths: list[Route]
    version: int = Field(default=0, description="It rises with each change.")


class Placement(Request):
    memory_id: Label
    room: Label | None = Field(description="A new name adds a room; null takes the memory out.")


class PalaceChanged(Record):
    palace: Palace
    decision: MemoryDecision


class Stop(Record):
    room: str
    theme: str | None = None
    memories: list[Memory] = Field(description="Those placed by hand, then those of the theme.")
    placed_ids: list[str]


class Walk(Record):
    palace_id: str
    name: str
    path: str | None = None
    stops: list[Stop]
