"""Read and write the typed graph. Wherever an entity is asked for, a name or an alias will do."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import TypeAdapter, ValidationError

from memwarden.db.paging import MAX_LIMIT
from memwarden.db.transaction import Snapshot
from memwarden.errors import InvalidInput
from memwarden.http.context import Member, Paged, Reviewer, Wait
from memwarden.ledger.graph import checks, entities, facts, views
from memwarden.ledger.graph.schema import GraphSchema
from memwarden.model.base import Label, Page, explain
from memwarden.model.graph import (
    Dependencies,
    Entity,
    EntityEdges,
    EntityEdit,
    EntityFilter,
    EntityMerge,
    EntitySplit,
    GraphWrite,
    Link,
    NewEntity,
    PropertyName,
    Subgraph,
    Unlink,
    Validation,
    Value,
)
from memwarden_services.graph import splitting, walks, writes

_PATIENCE = 10
_WHERE = TypeAdapter(dict[PropertyName, Value])

Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT, description="The most nodes to return.")]

router = APIRouter(prefix="/api/graph", tags=["graph"])


@router.get("/schema")
async def get_schema(call: Member) -> GraphSchema:
    """The built-in types and relations, with the owner's extensions."""
    return await call.ledger.read(facts.schema_of)


@router.get("/entities")
async def list_entities(
    call: Member,
    window: Paged,
    type_name: Annotated[Label | None, Query(alias="type")] = None,
    name: Annotated[Label | None, Query(description="A whole name or alias.")] = None,
    q: Annotated[Label | None, Query(description="Part of a name or alias.")] = None,
    where: Annotated[str, Query(description='Property values: `{"status": "open"}`.')] = "{}",
) -> Page[Entity]:
    try:
        wanted = EntityFilter(type=type_name, name=name, q=q, where=_WHERE.validate_json(where))
    except ValidationError as error:
        raise InvalidInput(f"where: must be a JSON object of values ({explain(error)})") from None
    return await call.read(views.query, wanted, window)


@router.get("/entities/{entity:path}")
async def get_entity(call: Member, entity: str) -> EntityEdges:
    def read(db: Snapshot) -> EntityEdges:
        found = views.find(db, call.workspace, entity)
        naming = entities.memories_naming(db, found.id, MAX_LIMIT)
        return EntityEdges(entity=found, edges=views.edges_at(db, [found.id]), memory_ids=naming)

    return await call.ledger.read(read)


@router.post("/entities")
async def create_entity(
    call: Member, new: NewEntity, response: Response, wait: Wait = _PATIENCE
) -> GraphWrite:
    """Like every write, it answers 200 if the graph now holds it, and 202 if it does not yet."""
    write = await call.write(writes.create, call.caller, new)
    return await _outcome(call, write, response, wait)


@router.patch("/entities/{entity:path}")
async def update_entity(
    call: Member, entity: str, edit: EntityEdit, response: Response, wait: Wait = _PATIENCE
) -> GraphWrite:
    write = await call.write(writes.update, call.caller, entity, edit)
    return await _outcome(call, write, response, wait)


@router.post("/relate")
async def relate(
    call: Member, link: Link, response: Response, wait: Wait = _PATIENCE
) -> GraphWrite:
    write = await call.write(writes.relate, call.caller, link)
    return await _outcome(call, write, response, wait)


@router.post("/unrelate")
async def unrelate(
    call: Member, link: Unlink, response: Response, wait: Wait = _PATIENCE
) -> GraphWrite:
    write = await call.write(writes.unrelate, call.caller, link)
    return await _outcome(call, write, response, wait)


@router.post("/merge")
async def merge_entities(call: Reviewer, request: EntityMerge) -> GraphWrite:
    """Two entities are one. Undo the answer's `decision_id` to part them again."""
    return await call.write(writes.merge, call.caller, request)


@router.post("/split")
async def split_entity(call: Reviewer, request: EntitySplit) -> GraphWrite:
    """One entity is two. The answer has the new one, and a `decision_id` to undo it with."""
    return await call.write(splitting.split, call.caller, request)


@router.get("/validate")
async def validate(call: Member) -> Validation:
    """Every rule of the schema that the graph breaks."""
    broken = await call.read(checks.violations)
    return Validation(valid=not broken, violations=broken)


@router.get("/neighbours")
async def neighbours(
    call: Member,
    entity: Label | None = None,
    depth: Annotated[int, Query(ge=0, le=10)] = 1,
    relation: Label | None = None,
    limit: Limit = 200,
) -> Subgraph:
    """Without an `entity`, the best connected part of the whole graph."""
    if entity is None:
        return await call.read(walks.overview, limit, relation)
    return await call.read(walks.neighbours, entity, depth, limit, relation)


@router.get("/tasks")
async def tasks(
    call: Member, window: Paged, project: Label, status: Label | None = None
) -> Page[Entity]:
    """The tasks of a project or goal, and of whatever is part of it."""
    return await call.read(walks.tasks, project, status, window)


@router.get("/dependencies")
async def dependencies(
    call: Member, entity: Label, direction: walks.Direction = "needs", limit: Limit = 200
) -> Dependencies:
    """Chains along `depends_on` and `blocks`: what it waits for, or what waits for it."""
    return await call.read(walks.dependencies, entity, direction, limit)


async def _outcome(call: Member, write: GraphWrite, response: Response, wait: float) -> GraphWrite:
    proposal_id = write.proposal_id

    async def finished() -> bool:
        nonlocal write
        write = await call.ledger.read(writes.outcome, proposal_id or "")
        return write.status != "processing"

    if write.status == "processing" and wait:
        await call.wait_until(finished, wait)
    if write.status not in ("committed", "unchanged"):
        response.status_code = 202
    return write
