"""Traverse the graph: neighbours, a project's tasks, and chains of dependency."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from memwarden.db.paging import Window
from memwarden.db.transaction import Snapshot
from memwarden.ledger.graph import facts, views
from memwarden.model.base import Page
from memwarden.model.graph import Dependencies, Edge, Entity, EntityFilter, Node, Subgraph

Direction = Literal["needs", "needed_by"]

_MOST_CHAINS = 200


def neighbours(
    db: Snapshot, workspace: str, reference: str, depth: int, limit: int, relation: str | None
) -> Subgraph:
    """The nearest first, along edges in either direction."""
    relation = relation and facts.schema_of(db).relation_named(relation)
    start = views.find(db, workspace, reference)
    depths, truncated = {start.id: 0}, False
    for step in range(1, depth + 1):
        frontier = [entity_id for entity_id, at in depths.items() if at == step - 1]
        ends = (end for e in views.edges_at(db, frontier, relation) for end in (e.source, e.target))
        truncated |= _add(depths, ends, step, limit)
    edges = views.edges_at(db, depths, relation, views.OUT + views.IN)
    return _subgraph(db, depths, edges, truncated=truncated)


def overview(db: Snapshot, workspace: str, limit: int, relation: str | None) -> Subgraph:
    """The best connected entities, then any others."""
    relation = relation and facts.schema_of(db).relation_named(relation)
    edges = [edge for edge in views.all_edges(db, workspace) if relation in (None, edge.relation)]
    degrees = Counter(end for edge in edges for end in (edge.source, edge.target))
    ids = [entity_id for entity_id, _ in degrees.most_common()]
    if relation is None and len(ids) <= limit:
        ids += [e.id for e in views.query(db, workspace, EntityFilter(), Window(limit + 1)).items]
    depths: dict[str, int] = {}
    return _subgraph(db, depths, edges, truncated=_add(depths, iter(ids), 0, limit))


def tasks(
    db: Snapshot, workspace: str, reference: str, status: str | None, window: Window
) -> Page[Entity]:
    """Those of the project and of whatever is part of it, however deep."""
    frontier = [views.find(db, workspace, reference, ["Project", "Goal"]).id]
    reached: dict[str, None] = {}
    while frontier:
        below = [edge.target for edge in views.edges_at(db, frontier, "has_task", views.OUT)]
        below += [edge.source for edge in views.edges_at(db, frontier, "part_of", views.IN)]
        frontier = [entity_id for entity_id in below if entity_id not in reached]
        reached |= dict.fromkeys(frontier)
    rows = db.rows(
        """
        SELECT e.id, e.number FROM json_each(:ids) AS i CROSS JOIN entities AS e ON e.id = i.value
        WHERE e.number > :after ORDER BY e.number
        """,
        ids=list(reached),
        after=window.after(0)[0],
    )
    found = (
        row | {"task": task}
        for row in rows
        if (task := views.describe(db, row["id"]))
        and task.type == "Task"
        and status in (None, task.properties.get("status"))
    )
    return window.page(list(islice(found, window.fetch)), lambda row: row["task"])


def dependencies(
    db: Snapshot, workspace: str, reference: str, direction: Direction, limit: int
) -> Dependencies:
    """What it needs is what it depends on and what blocks it, and what those need in turn."""
    start = views.find(db, workspace, reference, ["Task", "Project"])
    along, against = ("depends_on", "blocks") if direction == "needs" else ("blocks", "depends_on")
    depths, edges, truncated = {start.id: 0}, [], False
    nexts: dict[str, dict[str, None]] = defaultdict(dict)
    frontier, step = [start.id], 1
    while frontier:
        forward = views.edges_at(db, frontier, along, views.OUT)
        backward = views.edges_at(db, frontier, against, views.IN)
        edges += forward + backward
        steps = [(e.source, e.target) for e in forward] + [(e.target, e.source) for e in backward]
        truncated |= _add(depths, (far for _, far in steps), step, limit)
        for near, far in steps:
            if far in depths:
                nexts[near][far] = None
        frontier, step = [entity_id for entity_id, at in depths.items() if at == step], step + 1
    chains = list(islice(_chains(start.id, nexts), _MOST_CHAINS + 1))
    shown = _subgraph(db, depths, edges, truncated=truncated or len(chains) > _MOST_CHAINS)
    return Dependencies(**dict(shown), chains=chains[:_MOST_CHAINS])


def _chains(start: str, nexts: dict[str, dict[str, None]]) -> Iterator[list[str]]:
    paths = [[start]]
    while paths:
        path = paths.pop()
        onward = [entity_id for entity_id in nexts[path[-1]] if entity_id not in path]
        paths += [[*path, entity_id] for entity_id in reversed(onward)]
        if not onward and len(path) > 1:
            yield path


def _add(depths: dict[str, int], ids: Iterator[str], depth: int, limit: int) -> bool:
    """Returns whether the limit left any out."""
    for entity_id in ids:
        if entity_id not in depths and len(depths) == limit:
            return True
        depths.setdefault(entity_id, depth)
    return False


def _subgraph(
    db: Snapshot, depths: dict[str, int], edges: list[Edge], *, truncated: bool
) -> Subgraph:
    nodes = {
        entity.id: Node(**dict(entity), depth=depth)
        for entity_id, depth in depths.items()
        if (entity := views.describe(db, entity_id))
    }
    inside = [edge for edge in edges if edge.source in nodes and edge.target in nodes]
    return Subgraph(nodes=list(nodes.values()), edges=inside, truncated=truncated)
