"""Tools for the knowledge graph. A write to it is a claim, and passes the same gate."""

from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from memwarden import AsyncClient
from memwarden.model.base import Label, Page
from memwarden.model.graph import (
    Aliases,
    Dependencies,
    Entity,
    EntityReference,
    GraphWrite,
    PropertyName,
    Subgraph,
    Value,
)
from memwarden_services.mcp.toolset import NOT_NEEDED, Api, Limit, Question, Toolset, ask, quoted

toolset = Toolset()

EntityType = Annotated[Label, Field(description="Such as Person, Organization, Project or Task.")]
Properties = Annotated[dict[PropertyName, Value], Field(max_length=50)]


async def _may_add(
    ctx: Context,
    api: Api,
    entity_type: str,
    name: str,
    properties: Properties | None,
    aliases: list[str] | None,
) -> Question:
    details = [f"{key}: {value}" for key, value in (properties or {}).items()]
    other_names = [f"also called {alias}" for alias in aliases or []]
    return await _may_write(ctx, api, f"{entity_type}: {name}", *details, *other_names)


async def _may_link(
    ctx: Context, api: Api, source: str, target: str, relation: str | None
) -> Question:
    ends = [await _name_of(api, end) for end in (source, target)]
    return await _may_write(ctx, api, f" {relation or 'is linked to'} ".join(ends))


async def _may_write(ctx: Context, api: AsyncClient, *lines: str) -> Question:
    """A reviewer's write is committed at once, whatever its risk. Anyone else's meets the gate."""
    if not (await api.whoami()).is_reviewer:
        return NOT_NEEDED
    return ask(ctx, api, "Commit this to the graph?", *map(quoted, lines))


async def _name_of(api: AsyncClient, reference: str) -> str:
    if not reference.startswith("ent_"):
        return reference
    return (await api.entity(reference)).entity.name


@toolset.reads("Find entities")
async def find_entities(
    api: Api,
    name: Annotated[Label | None, Field(description="Part of a name or alias.")] = None,
    entity_type: EntityType | None = None,
    where: Annotated[Properties | None, Field(description='Such as {"status": "open"}.')] = None,
    limit: Limit = 20,
    cursor: str | None = None,
) -> Page[Entity]:
    """List the people, projects, tasks and other things that memory knows of."""
    return await api.entities(
        entity_type=entity_type, name=name, where=where, limit=limit, cursor=cursor
    )


@toolset.reads("Explore around an entity")
async def neighbours(
    api: Api, entity: EntityReference, depth: Annotated[int, Field(ge=1, le=3)] = 1
) -> Subgraph:
    """What an entity is related to, and how; each edge names the memories that support it."""
    return await api.neighbours(entity, depth=depth)


@toolset.reads("Follow dependencies")
async def dependencies(
    api: Api, entity: EntityReference, direction: Literal["needs", "needed_by"] = "needs"
) -> Dependencies:
    """The chains of what a task or project depends on, or of what depends on it."""
    return await api.dependencies(entity, direction)


@toolset.writes("Propose an entity", asking=_may_add)
async def add_entity(
    api: Api,
    entity_type: EntityType,
    name: Label,
    properties: Properties | None = None,
    aliases: Aliases | None = None,
) -> GraphWrite:
    """Propose an entity. The result's `status` says whether it is in the graph or waits."""
    return await api.create_entity(entity_type, name, properties, aliases)


@toolset.writes("Propose a relation", asking=_may_link)
async def link(
    api: Api,
    source: EntityReference,
    target: EntityReference,
    relation: Annotated[Label | None, Field(description="By default, what suits them.")] = None,
) -> GraphWrite:
    """Propose a relation. The result's `status` says whether it is in the graph or waits."""
    return await api.relate(source, target, relation)
