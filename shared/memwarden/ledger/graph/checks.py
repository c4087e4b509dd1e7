"""Check entities and edges against the schema. Messages name ids and rules, never users' text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from graphlib import CycleError, TopologicalSorter

from memwarden.db.transaction import Snapshot
from memwarden.ledger.graph import entities, facts, views
from memwarden.ledger.graph.facts import Fact, Weight
from memwarden.ledger.graph.schema import GraphSchema, Property, RelationType
from memwarden.model.graph import UNTYPED, Edge, Value, Violation
from memwarden.rules.redaction import redact

_INVERSES = {"blocks": "depends_on", "depends_on": "blocks"}
"""Both say what waits for what, so a cycle can run through the two."""
_SECRET_REFERENCE = re.compile(
    r"env:[A-Za-z_]\w*|file:[~/.]\S*|arn:aws:(?:secretsmanager|ssm):\S+"
    r"|(?:vault|op|1password|bitwarden|keychain|keyring|pass|sops|k8s|gcp|azure):[\w/][\w ./#@-]*"
)


def _is_date(value: Value) -> bool:
    try:
        return isinstance(value, str) and bool(datetime.fromisoformat(value))
    except ValueError:
        return False


def _is_secret_reference(value: Value) -> bool:
    if not isinstance(value, str) or not _SECRET_REFERENCE.fullmatch(value):
        return False
    return all(redact(part) == part for part in re.split(r"[:/#]", value))


_KINDS: dict[str, tuple[Callable[[Value], bool], str]] = {
    "text": (lambda value: isinstance(value, str) and bool(value.strip()), "text"),
    "number": (lambda value: type(value) in (int, float), "a number"),
    "boolean": (lambda value: isinstance(value, bool), "true or false"),
    "date": (_is_date, "a date or time, such as 2030-01-31"),
    "list": (lambda value: isinstance(value, list), "a list of texts"),
    "secret_reference": (
        _is_secret_reference,
        "where the secret is kept, such as env:NAME or vault:path, and never the secret itself",
    ),
}


def entity_violations(
    schema: GraphSchema,
    entity_id: str,
    type_name: str,
    properties: Mapping[str, Value],
    *,
    complete: bool,
) -> Iterator[Violation]:
    """An entity that claims only suggest need not be `complete`: no sentence gives every field."""
    if type_name == UNTYPED:
        return
    if (entity_type := schema.types.get(type_name)) is None:
        message = f"The schema has no type {type_name}."
        yield Violation(rule="type", message=message, entity_ids=[entity_id])
        return
    faults = [
        f"{type_name}.{name} {fault}."
        for name, wanted in entity_type.properties.items()
        if (fault := _property_fault(wanted, properties.get(name), complete=complete))
    ]
    if entity_type.closed and properties.keys() - entity_type.properties.keys():
        faults.append(f"{type_name} allows only {', '.join(entity_type.properties)}.")
    yield from (Violation(rule="property", message=f, entity_ids=[entity_id]) for f in faults)


def _property_fault(wanted: Property, value: Value | None, *, complete: bool) -> str | None:
    fits, description = _KINDS[wanted.kind]
    if wanted.one_of:
        description = f"one of {', '.join(wanted.one_of)}"
    if value is None:
        return f"is required: {description}" if wanted.required and complete else None
    if not fits(value) or (wanted.one_of and value not in wanted.one_of):
        return f"must be {description}"
    return None


def ends_violation(
    schema: GraphSchema, edge: Edge, source_type: str, target_type: str
) -> Violation | None:
    name, ids = edge.relation, [edge.source, edge.target]
    if (relation := schema.relations.get(name)) is None:
        message = f"The schema has no relation {name}."
        return Violation(rule="relation", message=message, entity_ids=ids, relation=name)
    if relation.allows(source_type, target_type):
        return None
    sources, targets = (
        " or ".join(end or ["anything"]) for end in (relation.sources, relation.targets)
    )
    message = f"{name} goes from {sources} to {targets}, not from {source_type} to {target_type}."
    return Violation(rule="ends", message=message, entity_ids=ids, relation=name)


def shape_violations(name: str, relation: RelationType, edges: Sequence[Edge]) -> list[Violation]:
    """Broken cardinality and cycles among the edges of one relation."""
    pairs = [(edge.source, edge.target) for edge in edges]
    inverse = [(target, source) for source, target in pairs]
    found: list[Violation] = []
    if relation.one_target:
        found += _crowded(name, pairs + inverse if relation.symmetric else pairs, "target")
    if relation.one_source and not relation.symmetric:
        found += _crowded(name, inverse, "source")
    if relation.acyclic:
        found += _cycles(name, pairs)
    return found


def _crowded(name: str, pairs: list[tuple[str, str]], end: str) -> Iterator[Violation]:
    for entity_id, others in _grouped(pairs).items():
        if len(others) > 1:
            message = f"{name} allows one {end} for {entity_id}, not {' and '.join(others)}."
            ids = [entity_id, *others]
            yield Violation(rule="cardinality", message=message, entity_ids=ids, relation=name)


def _cycles(name: str, pairs: list[tuple[str, str]]) -> Iterator[Violation]:
    """Each cycle found is cut, so that one does not hide the next."""
    sources_of = _grouped([(target, source) for source, target in pairs])
    while True:
        try:
            return TopologicalSorter(sources_of).prepare()
        except CycleError as error:
            cycle: list[str] = error.args[1]
        sources_of[cycle[1]].remove(cycle[0])
        message = f"{name} allows no cycle: {' > '.join(cycle)}."
        yield Violation(rule="cycle", message=message, entity_ids=cycle[:-1], relation=name)


def _grouped(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for key, member in pairs:
        groups[key].append(member)
    return groups


def violations(db: Snapshot, workspace: str) -> list[Violation]:
    schema, edges = facts.schema_of(db), views.all_edges(db, workspace)
    described = db.column(
        """
        SELECT DISTINCT coalesce(e.merged_into, e.id)
        FROM facts AS f CROSS JOIN entities AS e ON e.id = f.entity_id
        WHERE f.workspace = :workspace AND f.kind IN ('type', 'property') AND f.state = 2
        """,
        workspace=workspace,
    )
    found = [v for root_id in described for v in _entity_violations(db, schema, root_id, [])]
    ends = {end for edge in edges for end in (edge.source, edge.target)}
    types = {root_id: views.type_of(db, root_id) for root_id in ends}
    by_relation: dict[str, list[Edge]] = defaultdict(list)
    for edge in edges:
        by_relation[edge.relation].append(edge)
        if wrong := ends_violation(schema, edge, types[edge.source], types[edge.target]):
            found.append(wrong)
    for name, relation in schema.relations.items():
        found += shape_violations(name, relation, by_relation[name])
    if not any(each.rule == "cycle" and each.relation in _INVERSES for each in found):
        waits = [*by_relation["depends_on"], *map(_inverse, by_relation["blocks"])]
        if schema.relations["depends_on"].acyclic:
            found += _cycles("depends_on", list({(e.source, e.target): None for e in waits}))
    return found


def _inverse(edge: Edge) -> Edge:
    turned = {"source": edge.target, "relation": _INVERSES[edge.relation], "target": edge.source}
    return edge.model_copy(update=turned)


def caused_by(db: Snapshot, new: Sequence[Fact]) -> list[Violation]:
    """The rules that these facts would break if they counted."""
    schema = facts.schema_of(db)
    stated = [fact for fact in new if fact.weight == Weight.STATED]
    changed = {entities.root(db, f.entity_id) for f in stated if f.kind in ("type", "property")}
    found = [v for root_id in changed for v in _entity_violations(db, schema, root_id, new)]
    for fact in stated:
        if fact.kind == "type":
            found += _stranded_edges(db, schema, entities.root(db, fact.entity_id), new)
    for fact in new:
        if fact.kind == "edge" and fact.value:
            found += _edge_violations(db, schema, edge_of(db, fact), new)
    return found


def edge_of(db: Snapshot, fact: Fact) -> Edge:
    source, target = (entities.root(db, end or "") for end in (fact.entity_id, fact.other_id))
    stated = fact.weight == Weight.STATED
    return Edge(source=source, relation=fact.key, target=target, stated=stated, memory_ids=[])


def held(db: Snapshot, edge: Edge) -> Edge | None:
    """This edge as the graph has it, if it does."""
    schema, around = facts.schema_of(db), views.edges_at(db, [edge.source], edge.relation)
    return next((other for other in around if key_of(schema, other) == key_of(schema, edge)), None)


def rivals(db: Snapshot, schema: GraphSchema, edge: Edge) -> list[Edge]:
    """The edges that the relation's cardinality does not allow beside this one."""
    relation = schema.relations[edge.relation]
    outward, inward = (views.OUT + views.IN,) * 2 if relation.symmetric else (views.OUT, views.IN)
    found: list[Edge] = []
    if relation.one_target:
        found += views.edges_at(db, [edge.source], edge.relation, outward)
    if relation.one_source:
        found += views.edges_at(db, [edge.target], edge.relation, inward)
    return [other for other in found if key_of(schema, other) != key_of(schema, edge)]


def key_of(schema: GraphSchema, edge: Edge) -> tuple[str, str, str]:
    return views.edge_key(schema, edge.source, edge.relation, edge.target)


def _entity_violations(
    db: Snapshot, schema: GraphSchema, root_id: str, new: Sequence[Fact]
) -> Iterator[Violation]:
    values = {name: fact["value"] for name, fact in views.property_facts(db, root_id).items()}
    values |= {fact.key: fact.value for fact in _about(db, root_id, "property", new)}
    properties = {name: value for name, value in values.items() if value is not None}
    type_name, weight = _type_with(db, root_id, new)
    complete = weight == Weight.STATED
    return entity_violations(schema, root_id, type_name, properties, complete=complete)


def _stranded_edges(
    db: Snapshot, schema: GraphSchema, root_id: str, new: Sequence[Fact]
) -> Iterator[Violation]:
    """A guess that was read from claims does not stand in the way of stating a type."""
    for edge in views.edges_at(db, [root_id]):
        if edge.stated and (wrong := _wrong_ends(db, schema, edge, new)):
            yield wrong


def _edge_violations(
    db: Snapshot, schema: GraphSchema, edge: Edge, new: Sequence[Fact]
) -> list[Violation]:
    if edge.source == edge.target:
        message = "An entity cannot be related to itself."
        return [Violation(rule="cycle", message=message, entity_ids=[edge.source])]
    if wrong := _wrong_ends(db, schema, edge, new):
        return [wrong]
    relation = schema.relations[edge.relation]
    ended = {key_of(schema, edge_of(db, f)) for f in new if f.kind == "edge" and not f.value}
    kept = [rival for rival in rivals(db, schema, edge) if key_of(schema, rival) not in ended]
    path = _path_back(db, edge) if relation.acyclic else []
    if any(key_of(schema, step) in ended for step in path[:1]) and len(path) == 1:
        path = []  # The write turns this very edge round.
    involved = {key_of(schema, each): each for each in [*kept, *path, edge]}
    return shape_violations(edge.relation, relation, list(involved.values()))


def _path_back(db: Snapshot, edge: Edge) -> list[Edge]:
    """The edges by which its target already leads to its source."""
    reached_by: dict[str, Edge | None] = {edge.target: None}
    frontier = [edge.target]
    while frontier and edge.source not in reached_by:
        steps = views.edges_at(db, frontier, edge.relation, views.OUT)
        if inverse := _INVERSES.get(edge.relation):
            steps += map(_inverse, views.edges_at(db, frontier, inverse, views.IN))
        fresh = {step.target: step for step in steps if step.target not in reached_by}
        reached_by |= fresh
        frontier = list(fresh)
    path, step = [], reached_by.get(edge.source)
    while step:
        path.append(step)
        step = reached_by[step.source]
    return path


def _wrong_ends(
    db: Snapshot, schema: GraphSchema, edge: Edge, new: Sequence[Fact]
) -> Violation | None:
    (source, _), (target, _) = (_type_with(db, end, new) for end in (edge.source, edge.target))
    return ends_violation(schema, edge, source, target)


def _type_with(db: Snapshot, root_id: str, new: Sequence[Fact]) -> tuple[str, int]:
    known = entities.best(db, root_id, "type")
    choices = [(fact.key, fact.weight) for fact in _about(db, root_id, "type", new)]
    choices.append((known["key"], known["weight"]) if known else (UNTYPED, 0))
    return max(choices, key=lambda choice: choice[1])


def _about(db: Snapshot, root_id: str, kind: str, new: Sequence[Fact]) -> list[Fact]:
    return [f for f in new if f.kind == kind and entities.root(db, f.entity_id) == root_id]
