"""Read and write the graph. Wherever an entity is asked for, a name or an alias will do."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal
from urllib.parse import quote

from memwarden.client.calls import Call, Operation, route, stated
from memwarden.model.base import Page
from memwarden.model.graph import (
    Dependencies,
    Entity,
    EntityEdges,
    GraphWrite,
    Subgraph,
    Validation,
)

Properties = Mapping[str, object]


class GraphOperations:
    @Operation
    def entities(
        self,
        *,
        entity_type: str | None = None,
        name: str | None = None,
        where: Properties | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Call[Page[Entity]]:
        """Those of a type, with part of a `name` or alias, or with the values in `where`."""
        values = json.dumps(where) if where else None
        params = stated(type=entity_type, q=name, where=values, limit=limit, cursor=cursor)
        return Call("GET", "/api/graph/entities", Page[Entity], params=params)

    @Operation
    def entity(self, entity: str) -> Call[EntityEdges]:
        """One entity, with its relations."""
        return Call("GET", _path(entity), EntityEdges)

    @route("GET", "/api/graph/neighbours")
    def neighbours(
        self,
        entity: str | None = None,
        *,
        depth: int = 1,
        relation: str | None = None,
        limit: int | None = None,
    ) -> Subgraph:
        """What lies around an entity; without one, the best connected part of the graph."""

    @route("GET", "/api/graph/tasks")
    def tasks(
        self,
        project: str,
        *,
        status: str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page[Entity]:
        """The tasks of a project or goal."""

    @route("GET", "/api/graph/dependencies")
    def dependencies(
        self, entity: str, direction: Literal["needs", "needed_by"] = "needs"
    ) -> Dependencies:
        """The chains of what an entity waits for, or of what waits for it."""

    @route("GET", "/api/graph/validate")
    def validate_graph(self) -> Validation:
        """The rules of the schema that the graph breaks."""

    @route("GET", "/api/graph/schema")
    def graph_schema(self) -> dict[str, Any]:
        """The `types` and `relations` that are allowed, as plain JSON."""

    @Operation
    def create_entity(
        self,
        entity_type: str,
        name: str,
        properties: Properties | None = None,
        aliases: Sequence[str] | None = None,
    ) -> Call[GraphWrite]:
        """Like each write, it is a claim: its `status` says whether it is in the graph or waits."""
        body = stated(type=entity_type, name=name, properties=properties, aliases=aliases)
        return Call("POST", "/api/graph/entities", GraphWrite, body=body)

    @Operation
    def update_entity(
        self,
        entity: str,
        properties: Properties | None = None,
        *,
        entity_type: str | None = None,
        name: str | None = None,
        aliases: Sequence[str] | None = None,
    ) -> Call[GraphWrite]:
        """A property set to None is removed, and aliases are added."""
        body = stated(type=entity_type, name=name, properties=properties, aliases=aliases)
        return Call("PATCH", _path(entity), GraphWrite, body=body)

    @route("POST", "/api/graph/relate")
    def relate(
        self,
        source: str,
        target: str,
        relation: str | None = None,
        *,
        create: bool = False,
        replace: bool = False,
        instead_of: str | None = None,
    ) -> GraphWrite:
        """Link two entities. `create` makes unknown ones; `replace` ends edges in the way.

        `instead_of` names a wrong relation between the two, which ends in the same step.
        """

    @route("POST", "/api/graph/unrelate")
    def unrelate(self, source: str, target: str, relation: str | None = None) -> GraphWrite:
        """Take away one relation between two entities, or all."""

    @route("POST", "/api/graph/merge")
    def merge_entities(self, source: str, into: str) -> GraphWrite:
        """Make two entities one."""

    @route("POST", "/api/graph/split")
    def split_entity(self, entity: str, memory_ids: Sequence[str]) -> GraphWrite:
        """Give these memories of an entity a new one of their own."""


def _path(entity: str) -> str:
    """A name may hold slashes and dots, which must not lead to another route."""
    return f"/api/graph/entities/{quote(entity, safe='', errors='replace').replace('.', '%2E')}"
