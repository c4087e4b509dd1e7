"""Tools with which an agent keeps its place, and looks back."""

from typing import Annotated

from pydantic import Field

from memwarden.model.base import Label, Record
from memwarden.model.state import Line, WorkingState
from memwarden.model.upkeep import Health, Report
from memwarden_services.mcp.memory_tools import PATIENCE
from memwarden_services.mcp.results import Recalled, Remembered
from memwarden_services.mcp.toolset import Api, Toolset, Workspace

toolset = Toolset()


class Saved(Record):
    state: WorkingState
    proposed: Remembered | None = None


class Visited(Record):
    room: str
    memories: list[Recalled]


class Walked(Record):
    palaces: dict[str, list[str]] = Field(description="Each palace, with the names of its paths.")
    rooms: list[Visited] = []


@toolset.reads("Read working state")
async def get_state(*, api: Api, workspace: Workspace = None) -> WorkingState:
    """What you were in the middle of. Call it after a restart, or when your context was cut."""
    return await api.state()


@toolset.writes("Save working state", idempotent=True)
async def save_state(
    current_task: Line | None = None,
    key_context: list[Line] | None = None,
    pending_actions: list[Line] | None = None,
    propose: Annotated[bool, Field(description="Also propose the key context as memory.")] = False,
    *,
    api: Api,
    workspace: Workspace = None,
) -> Saved:
    """Replace your working state, before you answer. It survives restarts, and is not recalled."""
    state = await api.save_state(current_task, key_context or (), pending_actions or ())
    ingest = await api.propose_state(["key_context"], wait=PATIENCE) if propose else None
    return Saved(state=state, proposed=Remembered.of(ingest) if ingest else None)


@toolset.reads("Walk a memory palace")
async def walk_palace(
    palace: Label | None = None, path: Label | None = None, *, api: Api, workspace: Workspace = None
) -> Walked:
    """Recall memories in the order in which the person arranged them. With no palace, list them."""
    stops = (await api.walk(palace, path)).stops if palace else []
    return Walked(
        palaces={each.name: [route.name for route in each.paths] for each in await api.palaces()},
        rooms=[
            Visited(room=stop.room, memories=[Recalled.of(m, api.workspace) for m in stop.memories])
            for stop in stops
        ],
    )


@toolset.writes("Reflect")
async def reflect(*, api: Api, workspace: Workspace = None) -> Report:
    """Look for patterns in recent memories. All that is found waits for the person's review."""
    return await api.reflect(wait=PATIENCE)


@toolset.reads("Memory health")
async def memory_health(*, api: Api, workspace: Workspace = None) -> Health:
    """How many memories there are, how far they have faded, and how much needs the person."""
    return await api.health()
