"""Whatever is written, approved, merged and undone, no broken rule goes unreported."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.model.decision import DecisionFilter
from memwarden_services.review import queue
from tests.support.desk import ALL, OWNER

TASKS, PEOPLE = ["T1", "T2", "T3", "T4"], ["P1", "P2"]
ACYCLIC, ONE_TARGET = ("blocks", "depends_on", "part_of"), ("assigned_to", "part_of")


def broken(edges):
    """Worked out by brute force, apart from the product's own checks."""
    found = set()
    edges = {(b, "depends_on", a) if name == "blocks" else (a, name, b) for a, name, b in edges}
    for relation in ACYCLIC:
        reach = {(a, b) for a, name, b in edges if name == relation}
        for _ in TASKS:
            reach |= {(a, d) for a, b in reach for c, d in reach if b == c}
        if any(a == b for a, b in reach):
            found.add(("cycle", relation))
    targets = Counter((a, name) for a, name, _ in edges if name in ONE_TARGET)
    return found | {("cardinality", name) for (_, name), count in targets.items() if count > 1}


async def step(graph, desk, chance, agent, edges):
    """Take one random action. Returns whether it is of a kind that must break nothing."""
    by, relation = chance.choice([OWNER, OWNER, agent]), chance.choice([*ACYCLIC, "assigned_to"])
    source, target = chance.sample(TASKS, 2)
    target = chance.choice(PEOPLE) if relation == "assigned_to" else target
    action = chance.choices(
        ["relate", "unrelate", "say", "approve", "undo", "merge"], [12, 4, 2, 5, 5, 0.5]
    )[0]
    with suppress(Conflict, InvalidInput, NotFound):
        if action == "relate":
            await graph.relate(source, relation, target, by=by, replace=chance.random() < 0.3)
        elif action == "unrelate" and edges:
            await graph.unrelate(*chance.choice(sorted(edges)), by=by)
        elif action == "say":
            await graph.say(f"{source} depends on {target}", name=source, is_person=False)
        elif action == "approve" and (waiting := await desk.pending()):
            await desk.decide(chance.choice(waiting), "APPROVE")
        elif action == "undo":
            made = await graph.read(queue.history, ALL, DecisionFilter(undone=False))
            await desk.undo(chance.choice(made.items[:6] or [None]))
        elif action == "merge":
            await graph.merge(*chance.sample(TASKS, 2))
    return action not in ("undo", "merge")


@pytest.mark.parametrize("seed", range(4))
async def test_no_cycle_or_broken_cardinality_goes_unreported(graph, desk, seed):
    chance, agent = random.Random(seed), await desk.token("agent")
    await graph.tasks(*TASKS)
    for name in PEOPLE:
        await graph.create("Person", name)
    edges, largest = set(), 0
    for _ in range(90):
        before = broken(edges)
        is_checked = await step(graph, desk, chance, agent, edges)
        edges = await graph.edges()
        faults = [fault for fault in await graph.violations() if fault.relation]
        reported = {(v.rule, v.relation.replace("blocks", "depends_on")) for v in faults}
        assert reported == broken(edges)
        assert not is_checked or reported <= before
        largest = max(largest, len(edges))
    assert largest >= 4


async def test_a_cycle_that_an_undo_closes_is_reported(graph, desk):
    await graph.tasks("T1", "T2")
    await graph.relate("T1", "blocks", "T2")
    removal = await graph.unrelate("T1", "blocks", "T2")
    await graph.relate("T2", "blocks", "T1")
    await desk.undo(removal.decision_id)
    (violation,) = await graph.violations()
    assert (violation.rule, len(violation.entity_ids)) == ("cycle", 2)


async def test_a_cycle_through_blocks_and_depends_on_is_refused_or_reported(graph, desk):
    await graph.tasks("T1", "T2", "T3")
    await graph.relate("T1", "blocks", "T2")
    await graph.relate("T2", "depends_on", "T1")
    await graph.relate("T3", "depends_on", "T2")
    for link in (("T1", "depends_on", "T3"), ("T3", "blocks", "T1")):
        with pytest.raises(Conflict):
            await graph.relate(*link)
    removal = await graph.unrelate("T3", "depends_on", "T2")
    await graph.relate("T3", "blocks", "T1")
    await desk.undo(removal.decision_id)
    (violation,) = await graph.violations()
    assert (violation.rule, len(violation.entity_ids)) == ("cycle", 3)
