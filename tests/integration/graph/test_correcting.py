"""A reviewer splits an entity, and corrects a type or a line."""

import pytest

from memwarden.errors import InvalidInput
from memwarden.model.graph import EntitySplit
from memwarden_services.graph import splitting
from tests.support.shelf import Shelf


async def split(graph, entity, *decisions):
    request = EntitySplit(entity=entity, memory_ids=[each.claim_id for each in decisions])
    return await graph.write(splitting.split, request)


async def test_a_split_gives_some_memories_an_entity_of_their_own(graph, desk):
    first = await graph.believe("Sam works at Acme", name="Sam")
    second = await graph.believe("My cousin Sam lives in Cork", name="Sam", role="cousin")
    before = await graph.find("Sam")
    with pytest.raises(InvalidInput, match="at least one"):
        await split(graph, "Sam", first, second)

    parted = await split(graph, "Sam", second)
    assert await graph.names(name="Sam") == ["Sam", "Sam"]
    assert (await graph.find("my cousin")).id == parted.entity_id != before.id
    assert (await graph.find(before.id)).aliases == []
    edit = await Shelf(desk).edit(second.claim_id, text="My cousin Sam lives in Galway")
    assert edit.memory.entity_id == parted.entity_id

    await desk.undo(edit.decision)
    await desk.undo(parted.decision_id)
    assert await graph.find("Sam") == await graph.find("my cousin") == before
    assert await graph.violations() == []


async def test_a_merge_from_long_ago_can_be_split(graph):
    await graph.believe("Ana works at Acme", name="Ana")
    annie = await graph.believe("Annie lives in Cork", name="Annie")
    await graph.merge("Annie", "Ana")
    await split(graph, "Ana", annie)
    assert await graph.edges() == {("Ana", "works_at", "Acme"), ("Annie", "lives_in", "Cork")}


async def test_a_corrected_type_ends_the_lines_that_it_rules_out(graph, desk):
    await graph.believe("Ana reports to Sentry", name="Ana")
    corrected = await graph.update("Sentry", type="Thing")
    assert (corrected.entity.type, await graph.edges()) == ("Thing", set())
    await desk.undo(corrected.decision_id)
    assert await graph.edges() == {("Ana", "reports_to", "Sentry")}


async def test_a_line_is_corrected_or_turned_round_in_one_step(graph):
    await graph.believe("Ana reports to Bo", name="Ana")
    await graph.relate("Bo", "reports_to", "Ana", instead_of="reports_to")
    assert await graph.edges() == {("Bo", "reports_to", "Ana")}
    await graph.relate("Bo", "knows", "Ana", instead_of="reports_to")
    assert await graph.edges() == {("Bo", "knows", "Ana")}
