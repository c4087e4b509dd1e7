"""Writing to the graph as a reviewer."""

import pytest

from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.ledger.graph.schema import built_in
from memwarden_services.graph import walks
from tests.support.desk import ALL

SAMPLES = {"text": "x", "date": "2030-01-31", "secret_reference": "env:SHOP_API_KEY"}


async def test_each_type_is_refused_until_it_has_its_required_properties(graph):
    types = built_in().types
    assert len(types) == 14
    for name, entity_type in types.items():
        required = {
            key: wanted.one_of[0] if wanted.one_of else SAMPLES[wanted.kind]
            for key, wanted in entity_type.properties.items()
            if wanted.required
        }
        for missing in required:
            with pytest.raises(InvalidInput, match=rf"{name}\.{missing} is required"):
                await graph.create(
                    name, "One", **{k: required[k] for k in required.keys() - {missing}}
                )
        made = (await graph.create(name, "One", **required)).entity
        assert (made.type, made.properties) == (name, required)
    assert len(await graph.entities(name="one")) == 14
    assert await graph.violations() == []


@pytest.mark.parametrize(
    ("properties", "fault"),
    [
        ({"status": "someday"}, "must be one of open"),
        ({"status": "open", "due": "soon"}, "must be a date"),
        ({"status": "open", "estimate_hours": True}, "must be a number"),
    ],
)
async def test_a_property_of_the_wrong_kind_is_refused(graph, properties, fault):
    with pytest.raises(InvalidInput, match=fault):
        await graph.create("Task", "Paint", **properties)
    assert await graph.desk.believed() == []


async def test_a_credential_holds_only_a_reference(graph):
    token = "ghp_" + "a1B2c3D4e5" * 4
    for fields in (
        {"secret_ref": "hunter2-correct-horse"},
        {"secret_ref": f"env:{token}"},
        {"secret_ref": "env:SHOP", "password": "hunter2"},
    ):
        with pytest.raises(InvalidInput) as refusal:
            await graph.create("Credential", "Shop login", service="shop", **fields)
        assert "hunter2" not in str(refusal.value)
    for number, place in enumerate(["vault:kv/shop#password", "op://Private/Shop/token"]):
        made = await graph.create("Credential", f"API key {number}", service="x", secret_ref=place)
        assert made.entity.properties["secret_ref"] == place


async def test_a_secret_in_any_other_property_is_redacted(graph):
    made = await graph.create(
        "Account", "Shop", service="shop", username="kim", password="tr0ub4dor"
    )
    assert made.entity.properties["password"] == "[REDACTED]"
    assert "tr0ub4dor" not in made.text


async def test_a_name_is_taken_once_for_each_type(graph):
    first = await graph.create("Project", "Heron")
    assert (await graph.create("Project", "Heron")).status == "unchanged"
    with pytest.raises(Conflict, match=first.entity_id):
        await graph.create("Project", "heron", status="done")
    await graph.tasks("Heron")
    with pytest.raises(Conflict, match="Several entities"):
        await graph.find("Heron")
    assert (await graph.relate("Heron", "has_task", "Heron")).edge.source == first.entity_id


async def test_query_by_type_value_name_and_alias(graph):
    await graph.tasks("Paint", "Sand")
    await graph.create("Person", "Zoë Marsh", aliases=["Zed"], skills=["oak", "ash"])
    await graph.update("Sand", properties={"status": "done"})
    assert await graph.names(type="task") == ["Paint", "Sand"]
    assert await graph.names(type="Task", where={"status": "open"}) == ["Paint"]
    for wanted in (
        {"name": "zoe marsh"},
        {"name": "ZED"},
        {"q": "mars"},
        {"where": {"skills": "oak"}},
        {"where": {"name": "Zoë Marsh"}},
    ):
        assert await graph.names(**wanted) == ["Zoë Marsh"]


async def test_an_update_supersedes_the_one_before_and_can_be_undone(graph):
    await graph.tasks("Paint")
    await graph.update("Paint", properties={"status": "blocked"})
    done = await graph.update("Paint", properties={"status": "done"})
    assert not any("blocked" in text for text in await graph.desk.believed())
    await graph.desk.undo(done.decision_id)
    assert (await graph.find("Paint")).properties == {"status": "blocked"}
    with pytest.raises(InvalidInput, match="status is required"):
        await graph.update("Paint", properties={"status": None})


async def test_a_renamed_entity_keeps_its_old_name_as_an_alias(graph):
    first = await graph.create("Project", "Heron")
    await graph.update("Heron", name="Kite")
    assert (await graph.find("Heron")).name == "Kite"
    assert (await graph.create("Project", "Heron")).entity_id != first.entity_id
    with pytest.raises(Conflict, match="already has that type and name"):
        await graph.update("Kite", name="Heron")


async def test_ends_and_cardinality_are_checked(graph):
    await graph.tasks("Paint")
    await graph.create("Person", "Ana")
    await graph.create("Person", "Bo")
    with pytest.raises(InvalidInput, match="from Task to Person, not from Person to Task"):
        await graph.relate("Ana", "assigned_to", "Paint")
    await graph.relate("Paint", "assigned to", "Ana")
    with pytest.raises(Conflict, match="allows one target"):
        await graph.relate("Paint", "assigned_to", "Bo")
    with pytest.raises(InvalidInput, match="not from Task to Organization"):
        await graph.update("Ana", type="Organization")
    await graph.relate("Paint", "assigned_to", "Bo", replace=True)
    assert await graph.edges() == {("Paint", "assigned_to", "Bo")}


@pytest.mark.parametrize("relation", ["blocks", "depends_on"])
async def test_a_cycle_is_refused(graph, relation):
    await graph.tasks("A1", "B1", "C1")
    await graph.relate("A1", relation, "B1")
    await graph.relate("B1", relation, "C1")
    for source, target in (("C1", "A1"), ("B1", "A1"), ("A1", "A1")):
        with pytest.raises(Conflict):
            await graph.relate(source, relation, target)
    await graph.unrelate("A1", relation, "B1")
    assert (await graph.relate("C1", relation, "A1")).status == "committed"


async def test_a_link_without_a_relation_takes_what_suits_the_types(graph):
    await graph.tasks("Paint")
    await graph.create("Project", "Shed")
    await graph.relate("Paint", None, "Shed")
    await graph.relate("me", None, "Shed")
    with pytest.raises(NotFound):
        await graph.relate("Shed", None, "the garden")
    await graph.relate("Shed", None, "the garden", create=True)
    assert (await graph.relate("garden", None, "Shed")).status == "unchanged"
    assert await graph.edges() == {
        ("Shed", "has_task", "Paint"),
        ("you", "works_on", "Shed"),
        ("Shed", "related_to", "the garden"),
    }


async def test_a_merge_moves_names_edges_and_memories_until_it_is_undone(graph):
    await graph.create("Person", "Robert", email="r@example.invalid")
    said = await graph.believe("Bob works at Acme", name="Bob")
    merged = await graph.merge("Bob", "Robert")
    assert (merged.entity.name, merged.entity.aliases) == ("Robert", ["Bob"])
    assert await graph.edges() == {("Robert", "works_at", "Acme")}
    assert (await graph.desk.memory(said.claim_id)).entity_id == merged.entity_id
    assert len(await graph.desk.events("ENTITY_MERGED")) == 1
    later = await graph.believe("Bob plays chess", name="Bob")
    await graph.desk.undo(merged.decision_id)
    assert await graph.edges() == {("Bob", "works_at", "Acme")}
    assert (await graph.desk.memory(later.claim_id)).entity_name == "Bob"
    assert (await graph.find("Robert")).aliases == []


async def test_merges_in_a_row_are_undone_last_first(graph):
    await graph.tasks("A1", "B1", "C1")
    first, second = await graph.merge("A1", "B1"), await graph.merge("B1", "C1")
    assert (await graph.find("A1")).name == "C1"
    with pytest.raises(Conflict, match=second.decision_id):
        await graph.desk.undo(first.decision_id)
    await graph.desk.undo(second.decision_id)
    assert (await graph.find("A1")).name == "B1"


async def test_a_merge_tells_of_the_cycle_that_it_closes(graph):
    await graph.tasks("A1", "B1", "C1")
    await graph.relate("A1", "blocks", "B1")
    await graph.relate("B1", "blocks", "C1")
    assert [violation.rule for violation in (await graph.merge("C1", "A1")).violations] == ["cycle"]


async def test_traversal(graph):
    await graph.create("Project", "Shed")
    await graph.tasks("Roof", "Walls", "Base", "Permit")
    await graph.relate("Shed", "has_task", "Roof")
    await graph.relate("Walls", "part_of", "Roof")
    await graph.relate("Roof", "depends_on", "Walls")
    await graph.relate("Walls", "depends_on", "Base")
    await graph.relate("Permit", "blocks", "Walls")

    tasks = await graph.read(walks.tasks, "Shed", "open", ALL)
    assert [task.name for task in tasks.items] == ["Roof", "Walls"]

    async def chains(name, direction):
        found = await graph.read(walks.dependencies, name, direction, 100)
        names = {node.id: node.name for node in found.nodes}
        return [" ".join(names[each] for each in chain) for chain in found.chains]

    assert await chains("Roof", "needs") == ["Roof Walls Base", "Roof Walls Permit"]
    assert await chains("Permit", "needed_by") == ["Permit Walls Roof"]

    near = await graph.read(walks.neighbours, "Shed", 2, 100, None)
    assert {node.name: node.depth for node in near.nodes} == {"Shed": 0, "Roof": 1, "Walls": 2}
    assert (len(near.edges), near.truncated) == (3, False)
    cut = await graph.read(walks.overview, 2, None)
    assert ([node.name for node in cut.nodes], cut.truncated) == (["Walls", "Roof"], True)
