"""Read the graph as live claims give it. Every id that comes out is resolved through merges."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Literal

from memwarden.db.paging import Window
from memwarden.db.rows import FactRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.errors import Conflict, NotFound
from memwarden.ledger.graph import entities, facts
from memwarden.ledger.graph.facts import OWNER_NAME, Weight, fold
from memwarden.ledger.graph.schema import PERSON, GraphSchema
from memwarden.model.base import Page
from memwarden.model.graph import UNTYPED, Edge, Entity, EntityFilter, Value

End = Literal["entity_id", "other_id"]
OUT: tuple[End, ...] = ("entity_id",)
IN: tuple[End, ...] = ("other_id",)

_MEMORIES_SHOWN = 20
_EDGE_FACTS = """
    SELECT
        f.claim, f.key, f.value, f.weight, m.id AS memory_id,
        coalesce(a.merged_into, a.id) AS source, coalesce(b.merged_into, b.id) AS target
    FROM {facts}
    CROSS JOIN entities AS a ON a.id = f.entity_id
    CROSS JOIN entities AS b ON b.id = f.other_id
    CROSS JOIN memories AS m ON m.number = f.claim
    WHERE f.kind = 'edge' AND f.state = 2 AND {condition}
"""


def describe(db: Snapshot, entity_id: str) -> Entity | None:
    """None if no live claim names it."""
    root_id = entities.root(db, entity_id)
    if (named := entities.best(db, root_id, "name")) is None:
        return None
    typed = entities.best(db, root_id, "type")
    others = db.rows(
        """
        SELECT f.key, f.value, max(f.weight) FROM json_each(:ids) AS member CROSS JOIN facts AS f
        WHERE f.entity_id = member.value AND f.kind IN ('name', 'alias') AND f.state = 2
            AND f.key != :key
        GROUP BY f.key
        """,
        ids=entities.members(db, root_id),
        key=named["key"],
    )
    values = {name: fact["value"] for name, fact in property_facts(db, root_id).items()}
    return Entity(
        id=root_id,
        name=named["value"],
        type=typed["key"] if typed else UNTYPED,
        stated=typed is not None and typed["weight"] == Weight.STATED,
        aliases=[row["value"] for row in others],
        properties={name: value for name, value in values.items() if value is not None},
    )


def type_of(db: Snapshot, root_id: str) -> str:
    typed = entities.best(db, root_id, "type")
    return typed["key"] if typed else UNTYPED


def property_facts(db: Snapshot, root_id: str) -> dict[str, FactRow]:
    """For each property, the fact that was said last."""
    rows = db.select(
        FactRow,
        """
        SELECT f.* FROM json_each(:ids) AS member CROSS JOIN facts AS f
        WHERE f.entity_id = member.value AND f.kind = 'property' AND f.state = 2
        ORDER BY f.claim, f.key
        """,
        ids=entities.members(db, root_id),
    )
    return {row["key"]: row for row in rows}


def called(db: Snapshot, workspace: str, name: str) -> list[Entity]:
    """Those with this name, or else those with this alias."""
    found = list(_matching(db, workspace, EntityFilter.model_construct(name=name)))
    everyone = [entity for _, entity in found]
    return [entity for entity in everyone if fold(entity.name) == fold(name)] or everyone


def find(db: Snapshot, workspace: str, reference: str, types: list[str] | None = None) -> Entity:
    """The entity that a caller means. `types` settles a name that several have."""
    by_id = db.value(
        "SELECT id FROM entities WHERE id = :id AND workspace = :ws", id=reference, ws=workspace
    )
    if by_id and (entity := describe(db, by_id)):
        return entity
    found = called(db, workspace, reference)
    found = [entity for entity in found if entity.type in (types or [])] or found
    if len(found) > 1:
        choices = ", ".join(f"{entity.id} ({entity.type})" for entity in found[:10])
        raise Conflict(f"Several entities have that name; pass one of these ids: {choices}.")
    if found:
        return found[0]
    if fold(reference) == OWNER_NAME:
        owner_id = entities.id_for(db, workspace, OWNER_NAME)
        return Entity(id=owner_id, type=PERSON, name=OWNER_NAME, stated=False)
    raise NotFound(f"The workspace {workspace} has no entity with that id, name or alias.")


def query(db: Snapshot, workspace: str, wanted: EntityFilter, window: Window) -> Page[Entity]:
    """Oldest first."""
    if wanted.type:
        wanted = wanted.model_copy(update={"type": facts.schema_of(db).type_named(wanted.type)})
    found = islice(_matching(db, workspace, wanted, after=window.after(0)[0]), window.fetch)
    rows: list[Row] = [{"number": number, "entity": entity} for number, entity in found]
    return window.page(rows, lambda row: row["entity"])


def _matching(
    db: Snapshot, workspace: str, wanted: EntityFilter, *, after: int = 0
) -> Iterator[tuple[int, Entity]]:
    """SQL finds those that some live fact fits; each is then held against all of the filter."""
    names = "f.kind IN ('name', 'alias')"
    if wanted.name:
        condition, key = f"{names} AND f.key = :key", fold(wanted.name)
    elif wanted.q:
        condition, key = f"{names} AND instr(f.key, :key)", fold(wanted.q)
    elif properties := wanted.where.keys() - {"name"}:
        condition, key = "f.kind = 'property' AND f.key = :key", min(properties)
    elif wanted.type and wanted.type != UNTYPED:
        condition, key = "f.kind = 'type' AND f.key = :key", wanted.type
    else:
        condition, key = "f.kind = 'name'", ""
    candidates = db.rows(
        f"""
        SELECT id, number FROM entities WHERE number > :after AND id IN (
            SELECT coalesce(e.merged_into, e.id)
            FROM facts AS f CROSS JOIN entities AS e ON e.id = f.entity_id
            WHERE f.workspace = :workspace AND f.state = 2 AND {condition}
        )
        ORDER BY number
        """,
        workspace=workspace,
        key=key,
        after=after,
    )
    for row in candidates:
        if (entity := describe(db, row["id"])) and _fits(entity, wanted):
            yield row["number"], entity


def _fits(entity: Entity, wanted: EntityFilter) -> bool:
    names = [fold(name) for name in (entity.name, *entity.aliases)]
    values: dict[str, Value] = {"name": entity.name, **entity.properties}
    return (
        wanted.type in (None, entity.type)
        and (not wanted.q or any(fold(wanted.q) in name for name in names))
        and all(_holds(values.get(name), value) for name, value in wanted.where.items())
    )


def _holds(value: Value | None, wanted: Value) -> bool:
    return value == wanted or (isinstance(value, list) and wanted in value)


def edge_facts(
    db: Snapshot, root_ids: Collection[str], ends: tuple[End, ...], relation: str | None = None
) -> list[Row]:
    """The live facts, for and against, about edges that have one of these entities at an end."""
    return [
        row
        for end in ends
        for row in db.rows(
            _EDGE_FACTS.format(
                facts=f"json_each(:ids) AS i CROSS JOIN facts AS f ON f.{end} = i.value",
                condition="(:relation IS NULL OR f.key = :relation)",
            ),
            ids=[member for root_id in root_ids for member in entities.members(db, root_id)],
            relation=relation,
        )
    ]


def edges_at(
    db: Snapshot,
    root_ids: Collection[str],
    relation: str | None = None,
    ends: tuple[End, ...] = OUT + IN,
) -> list[Edge]:
    return _edges(facts.schema_of(db), edge_facts(db, root_ids, ends, relation))


def all_edges(db: Snapshot, workspace: str) -> list[Edge]:
    sql = _EDGE_FACTS.format(facts="facts AS f", condition="f.workspace = :workspace")
    return _edges(facts.schema_of(db), db.rows(sql, workspace=workspace))


def edge_key(schema: GraphSchema, source: str, relation: str, target: str) -> tuple[str, str, str]:
    """The same for both directions of a symmetric relation."""
    if relation in schema.relations and schema.relations[relation].symmetric and target < source:
        return target, relation, source
    return source, relation, target


def _edges(schema: GraphSchema, rows: list[Row]) -> list[Edge]:
    """An edge is held up by the claims made since it was last taken away."""
    holders: dict[tuple[str, str, str], dict[str, Row]] = {}
    for row in sorted(rows, key=lambda row: row["claim"]):
        key = edge_key(schema, row["source"], row["key"], row["target"])
        if row["value"] is None:
            holders.pop(key, None)
        # Between two entities that were merged, an edge says nothing any more.
        elif row["source"] != row["target"]:
            holders.setdefault(key, {})[row["memory_id"]] = row
    return [_edge(list(held.values())) for held in holders.values()]


def _edge(holders: list[Row]) -> Edge:
    return Edge(
        source=holders[0]["source"],
        relation=holders[0]["key"],
        target=holders[0]["target"],
        stated=any(row["weight"] == Weight.STATED for row in holders),
        memory_ids=[row["memory_id"] for row in reversed(holders[-_MEMORIES_SHOWN:])],
    )
