"""Entities, the relations between them, and what callers ask of the graph."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from memwarden.model.base import VERBATIM, Label, Record, Request
from memwarden.model.decision import Ids, Reason

UNTYPED = "Thing"
"""The type of an entity that claims speak of without telling what it is."""

Text = Annotated[str, Field(max_length=1_000)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Value = bool | int | Number | Text | Annotated[list[Text], Field(max_length=50)]
PropertyName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Aliases = Annotated[list[Label], Field(max_length=20)]
EntityReference = Annotated[Label, Field(description='An id, a name, an alias, or "me".')]


class Entity(Record):
    id: str
    type: str
    name: str
    aliases: list[str] = []
    properties: dict[str, Value] = {}
    stated: bool = Field(description="A graph write gave its type; otherwise claims suggest it.")


class Edge(Record):
    source: str
    relation: str
    target: str
    stated: bool = Field(description="A graph write made it; otherwise it was read from claims.")
    memory_ids: list[str] = Field(description="The newest of the memories that hold it up.")


class EntityEdges(Record):
    entity: Entity
    edges: list[Edge]
    memory_ids: list[str] = Field(default=[], description="The newest memories that name it.")


class Node(Entity):
    depth: int = Field(default=0, description="Steps from where the traversal began.")


class Subgraph(Record):
    """Ready to draw: both ends of every edge are among the nodes."""

    nodes: list[Node]
    edges: list[Edge]
    truncated: bool = False


class Dependencies(Subgraph):
    chains: list[list[str]] = Field(description="Paths of ids, each starting at the entity.")


class Violation(Record):
    rule: Literal["type", "property", "relation", "ends", "cardinality", "cycle"]
    message: str
    entity_ids: list[str]
    relation: str | None = None


class Validation(Record):
    valid: bool
    violations: list[Violation]


class NewEntity(Request):
    type: Label
    name: Label = Field(description="May be given as the property `name` or `title` instead.")
    properties: Annotated[dict[PropertyName, Value], Field(max_length=50), VERBATIM] = {}
    aliases: Aliases = []

    @model_validator(mode="before")
    @classmethod
    def _takes_name_from_properties(cls, body: Any) -> Any:
        if isinstance(body, dict) and not body.get("name"):
            given = body.get("properties")
            for key in ("name", "title"):
                if isinstance(given, dict) and key in given:
                    rest = {name: value for name, value in given.items() if name != key}
                    return body | {"name": given[key], "properties": rest}
        return body


class EntityEdit(Request):
    """What is left out stays as it is. A property set to null is removed; aliases are added."""

    type: Label | None = None
    name: Label | None = None
    properties: Annotated[dict[PropertyName, Value | None], Field(max_length=50), VERBATIM] = {}
    aliases: Aliases = []

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.type or self.name or self.properties or self.aliases):
            raise ValueError("send at least one of type, name, properties and aliases")
        return self


class Unlink(Request):
    source: EntityReference
    target: EntityReference
    relation: Label | None = Field(default=None, description="By default, all between the two.")


class Link(Request):
    source: EntityReference
    target: EntityReference
    relation: Label | None = Field(default=None, description="By default, what suits their types.")
    create: bool = Field(default=False, description="Make an entity for a name that is unknown.")
    replace: bool = Field(default=False, description="End edges that the cardinality rules out.")
    instead_of: Label | None = Field(
        default=None, description="A wrong relation between the two, in either direction, to end."
    )


class EntityMerge(Request):
    source: EntityReference
    into: EntityReference
    reason: Reason | None = None


class EntitySplit(Request):
    entity: EntityReference
    memory_ids: Ids = Field(description="Those that speak of someone or something else.")
    reason: Reason | None = None


class EntityFilter(Request):
    type: Label | None = None
    name: Label | None = Field(default=None, description="A whole name or alias.")
    q: Label | None = Field(default=None, description="Part of a name or alias.")
    where: dict[PropertyName, Value] = {}


class GraphWrite(Record):
    """What became of a write."""

    status: Literal["committed", "unchanged", "waiting", "processing", "refused", "failed"] = Field(
        description="The graph holds the write only if this is `committed` or `unchanged`."
    )
    text: str = Field(description="The write in words: the claim that a reviewer sees.")
    entity_id: str
    entity: Entity | None = Field(default=None, description="As the graph now holds it.")
    edge: Edge | None = None
    reasons: list[str] = Field(default=[], description="Why it waits.")
    violations: list[Violation] = Field(default=[], description="What a merge left broken.")
    ingest_id: str | None = None
    proposal_id: str | None = None
    memory_id: str | None = None
    decision_id: str | None = Field(default=None, description="Undo takes this id.")
