"""Tools with which a reviewer tidies and arranges memory."""

from typing import Annotated

from pydantic import Field

from memwarden.errors import NotFound
from memwarden.model.base import Label, Page
from memwarden.model.mirror import Mirror
from memwarden.model.palace import PalaceChanged, Plan
from memwarden.model.upkeep import Chore, Report
from memwarden_services.mcp.memory_tools import PATIENCE
from memwarden_services.mcp.toolset import Api, Limit, Toolset, Workspace

toolset = Toolset()


@toolset.writes("Tidy memory")
async def hygiene(dry_run: bool = False, *, api: Api, workspace: Workspace = None) -> Report:
    """Archive faded trivia, merge repeats, and list what needs the person.

    `undo` takes the report's `batch_id`.
    """
    return await api.hygiene(dry_run=dry_run, wait=PATIENCE)


@toolset.reads("List upkeep runs")
async def list_upkeep_runs(
    kind: Chore | None = None, limit: Limit = 5, *, api: Api, workspace: Workspace = None
) -> Page[Report]:
    """Past hygiene and reflection, with what the person made of each proposal."""
    return await api.upkeep_runs(kind, limit=limit)


@toolset.writes("Build a memory palace", idempotent=True)
async def build_palace(plan: Plan, *, api: Api, workspace: Workspace = None) -> PalaceChanged:
    """Build a palace of named rooms and paths. It replaces the palace of that name, if any."""
    try:
        return await api.rebuild_palace((await api.palace(plan.name)).id, plan)
    except NotFound:
        return await api.build_palace(plan)


@toolset.writes("Place a memory", idempotent=True)
async def place_memory(
    palace: Label, memory_id: str, room: Label | None, *, api: Api, workspace: Workspace = None
) -> PalaceChanged:
    """Put a memory into a room of a palace. A null room takes it out."""
    return await api.place(palace, memory_id, room)


@toolset.writes("Markdown mirror", idempotent=True)
async def mirror(
    active: Annotated[bool | None, Field(description="Leave it out to only look.")] = None,
    git: bool = False,
    *,
    api: Api,
    workspace: Workspace = None,
) -> Mirror:
    """Show the workspace's copy as Markdown files, or turn it on or off."""
    if active is None:
        return await api.mirror()
    return await (api.start_mirror(git=git, wait=PATIENCE) if active else api.stop_mirror())
