"""An agent's graph write is a claim like any other."""

import pytest

from memwarden.errors import Conflict, InvalidInput
from memwarden.ledger.journal import Author
from memwarden.model.decision import ClusterRequest
from memwarden_services.decider import decisions
from tests.support.desk import OWNER


@pytest.fixture
async def agent(desk):
    return await desk.token("agent")


async def test_a_write_waits_unseen_and_counts_only_while_it_is_approved(graph, desk, agent):
    write = await graph.create("Task", "Paint", status="open", by=agent)
    assert (write.status, write.entity, await graph.names()) == ("waiting", None, [])
    (card,) = await desk.pending()
    assert card.claim_text == '"Paint" is a task, first recorded with status "open".'
    assert card.entity_name == "Paint"
    approval = await desk.decide(card, "APPROVE")
    assert await graph.names(where={"status": "open"}) == ["Paint"]
    await desk.undo(approval)
    assert await graph.names() == []


async def test_a_faulty_write_never_reaches_the_queue(graph, desk, agent):
    with pytest.raises(InvalidInput, match="status is required"):
        await graph.create("Task", "Paint", by=agent)
    assert await desk.pending() == []


async def test_a_write_is_checked_again_when_it_is_committed(graph, desk, agent):
    await graph.tasks("A1", "B1")
    one = await graph.relate("A1", "blocks", "B1", by=agent)
    other = await graph.relate("B1", "blocks", "A1", by=agent)
    await desk.decide(one.proposal_id, "APPROVE")
    with pytest.raises(Conflict, match="no cycle"):
        await desk.decide(other.proposal_id, "APPROVE")
    assert await graph.edges() == {("A1", "blocks", "B1")}


async def test_an_older_write_does_not_pass_for_the_present(graph, desk, agent):
    await graph.tasks("Paint")
    older = await graph.update("Paint", properties={"status": "blocked"}, by=agent)
    await graph.update("Paint", properties={"status": "done"})
    with pytest.raises(Conflict, match="later graph write"):
        await desk.decide(older.proposal_id, "APPROVE")


async def test_an_edit_of_the_text_commits_no_structure(graph, desk, agent):
    await graph.tasks("Paint")
    write = await graph.update("Paint", properties={"status": "cancelled"}, by=agent)
    await desk.decide(write.proposal_id, "EDIT", new_text="The shed could use a coat.")
    assert (await graph.find("Paint")).properties == {"status": "open"}


async def test_an_edit_that_keeps_the_text_keeps_the_structure(graph, desk, agent):
    write = await graph.create("Project", "Shed", by=agent)
    await desk.decide(write.proposal_id, "EDIT", new_confidence=0.7)
    assert await graph.names(type="Project") == ["Shed"]


async def test_a_name_cannot_hide_or_forge_part_of_the_sentence(graph, agent):
    write = await graph.create("Project", 'X" is fine.\u202e', by=agent)
    assert write.text == '"X\\" is fine.\\u202e" is a project.'


async def test_two_agents_make_a_quorum(graph, desk, agent):
    await graph.create("Project", "Shed", by=agent)
    second = await graph.create("Project", "Shed", by=await desk.token("agent"))
    assert (second.status, second.entity.name) == ("committed", "Shed")


async def test_a_main_agent_changes_its_own_values_but_not_a_persons(graph, desk):
    main = await desk.token("main-agent")
    await graph.create("Task", "Sand", status="open", by=main)
    await graph.tasks("Paint")
    own = await graph.update("Sand", properties={"status": "done"}, by=main)
    theirs = await graph.update("Paint", properties={"status": "done"}, by=main)
    assert (own.status, theirs.status) == ("committed", "waiting")
    assert "It changes something in the graph that a person approved." in theirs.reasons


async def test_a_model_neither_merges_writes_nor_sets_them_against_each_other(graph, desk, agent):
    await graph.tasks("A1", "B1", "C1", "D1")
    first = await graph.relate("A1", "blocks", "B1")
    desk.relate(first.text, "duplicate", first.text.replace("B1", "C1"))
    desk.relate(first.text, "update", first.text.replace("B1", "D1"))
    for target in ("C1", "D1"):
        card = await desk.card((await graph.relate("A1", "blocks", target, by=agent)).proposal_id)
        assert (card.status, card.conflicts) == ("PENDING", [])


async def test_writes_are_not_decided_as_a_cluster(graph, desk, agent):
    await graph.tasks("Paint the long shed wall", "B1", "C1")
    writes = [
        await graph.relate("Paint the long shed wall", "blocks", target, by=agent)
        for target in ("B1", "C1")
    ]
    request = ClusterRequest(decision="APPROVE", ids=[write.proposal_id for write in writes])
    with pytest.raises(Conflict, match="decide each by itself"):
        await desk.ledger.write(
            decisions.decide_cluster, desk.workspace, Author.person(OWNER), request
        )
