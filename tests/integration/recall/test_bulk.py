"""Many memories are forgotten, moved or copied in one step, and brought back in one."""

import pytest

from memwarden.errors import Conflict
from memwarden.model.bulk import BulkChange, Selection, Transfer
from memwarden.model.graph import EntitySplit
from memwarden_services.bulk import changes, selecting
from memwarden_services.erasure import plan
from memwarden_services.graph import splitting
from tests.support.desk import OWNER, Desk
from tests.support.erasing import SECRET, erase, holding
from tests.support.graph_desk import GraphDesk
from tests.support.shelf import BAG, Shelf


async def select(desk, **wanted):
    return await desk.ledger.read(
        selecting.preview, desk.workspace, Selection(**wanted), 100, OWNER, BAG
    )


async def transfer(desk, ids, *, keep, to="other"):
    request = Transfer(ids=ids, to=to)
    return await desk.ledger.write(changes.transfer, desk.workspace, OWNER, request, keep=keep)


async def test_memories_are_selected_by_topic_source_person_and_dates(desk, shelf):
    await shelf.keep("The boat leaks.", source={"ref": "diary/1"}, said_at="2029-03-04T10:00:00Z")
    await shelf.keep("I sold a boat to Ana.", source={"ref": "mail/7"})
    await shelf.keep(
        "I paint doors.", speaker="Ana", source={"ref": "diary/2"}, claim={"tags": ["Chores"]}
    )
    cases = [
        ({"topic": "boats"}, ["I sold a boat to Ana.", "The boat leaks."]),
        ({"topic": "chores"}, ["I paint doors."]),
        ({"source": "diary/"}, ["I paint doors.", "The boat leaks."]),
        ({"person": "ana"}, ["I paint doors.", "I sold a boat to Ana."]),
        ({"since": "2029-03-04", "until": "2029-03-04"}, ["The boat leaks."]),
        ({"topic": "boat", "person": "Ana"}, ["I sold a boat to Ana."]),
        ({"source": "%"}, []),
    ]
    for wanted, texts in cases:
        assert sorted(memory.text for memory in (await select(desk, **wanted)).items) == texts


async def test_forgetting_is_one_decision_with_one_undo(desk, shelf):
    ids = [await shelf.keep(text) for text in ("I row.", "I sail.", "I swim.")]
    request = BulkChange(ids=ids[:2])
    done = await desk.ledger.write(changes.forget, desk.workspace, OWNER, request)
    assert await desk.ledger.write(changes.forget, desk.workspace, OWNER, request) == done
    with pytest.raises(Conflict, match="Nothing was changed"):
        await desk.ledger.write(changes.forget, desk.workspace, OWNER, BulkChange(ids=ids[::-1]))
    assert await desk.believed() == ["I swim."]
    assert len(await desk.undo(done.decision_id)) == 1
    assert len(await desk.believed()) == 3


async def test_a_move_brings_sources_and_review_but_no_other_words(desk, shelf):
    other = Desk(desk.ledger, desk.clock, "other")
    (card,) = await shelf.talk(("Noor", "My PIN is secret. [I grow leeks.]"))
    leeks = (await desk.decide(card, "EDIT", new_text="I grow prize leeks.")).claim_id
    for ref in ("first", "second"):
        cold = await desk.say("Tea was cold.", 0.3, source={"ref": ref})
    ids = [leeks, cold.duplicate_of]
    before = [await desk.memory(each) for each in ids]

    done = await transfer(desk, ids, keep=False)
    await desk.drain()
    after = [await other.memory(done.copies[each]) for each in ids]
    assert [(m.line, m.store) for m in after] == [(m.line, m.store) for m in before]
    assert [source.excerpt for source in after[0].sources] == ["I grow leeks."]
    assert [source.ref for source in after[1].sources] == ["first", "second"]
    assert await desk.believed() == []

    await desk.undo(done.decision_id)
    assert (len(await desk.believed()), await other.believed(), await other.pending()) == (
        2,
        [],
        [],
    )


async def test_copying_twice_makes_one_copy_with_its_relations(desk):
    graph, other = GraphDesk(desk), GraphDesk(Desk(desk.ledger, desk.clock, "other"))
    ids = [(await graph.believe("Ana works at Acme", name="Ana")).claim_id]
    ids.append((await graph.relate("Ana", "knows", "Bo", create=True)).memory_id)
    first, second = [await transfer(desk, ids, keep=True) for _ in range(2)]
    assert first.copies == second.copies
    assert await other.edges() == await graph.edges() != set()


async def test_an_undone_move_leaves_no_words_there_and_frees_what_had_joined_it(desk, shelf):
    other = Desk(desk.ledger, desk.clock, "other")
    memory_ids = [await shelf.keep(text) for text in (SECRET, "I keep bees")]
    done = await transfer(desk, memory_ids, keep=False)
    assert (await other.say("I keep bees")).status == "MERGED"
    await desk.undo(done.decision_id)
    await desk.drain()
    assert [card.claim_text for card in await other.pending()] == ["I keep bees"]
    await erase(desk, "memory", memory_ids[0])
    assert await holding(desk, "quillfern") == []


async def test_a_move_onto_an_earlier_copy_is_undone_before_that(desk, shelf):
    ids = [await shelf.keep("I row.")]
    copied, moved = [await transfer(desk, ids, keep=keep) for keep in (True, False)]
    with pytest.raises(Conflict, match="depends on it"):
        await desk.undo(copied.decision_id)
    await desk.undo(moved.decision_id)
    assert await Desk(desk.ledger, desk.clock, "other").believed() == ["I row."]


async def test_an_erase_names_the_other_side_of_a_move_and_leaves_no_name_there(desk, shelf):
    user = Desk(desk.ledger, desk.clock, "ysolde")
    original = await shelf.keep(SECRET)
    copy = (await transfer(desk, [original], keep=False, to="ysolde")).copies[original]
    planned = await desk.ledger.read(plan.of, "ysolde", "memory", copy)
    for reach, place in (
        (None, f"the workspace default, as {original}"),
        ([], "another workspace"),
    ):
        viewer = OWNER.model_copy(update={"workspaces": reach})
        assert await desk.ledger.read(plan.copies_of, "ysolde", planned, viewer) == [place]
    await erase(user, "workspace", "ysolde")
    assert await holding(desk, "ysolde") == []


async def test_a_copy_of_what_holds_everywhere_does_not_hold_there_twice(desk, shelf):
    shop = Shelf(Desk(desk.ledger, desk.clock, "shop-3f9a01c2"))
    memory_id = await shop.keep("I prefer short answers.", source={"ref": "codex:1"})
    await transfer(shop.desk, [memory_id], keep=True)
    assert (await shelf.context()).memory_ids == [memory_id]


async def test_copies_of_an_entity_that_was_split_stay_apart(desk):
    graph, other = GraphDesk(desk), GraphDesk(Desk(desk.ledger, desk.clock, "other"))
    said = ("Sam works at Acme", "Sam lives in Cork", "Sam knows Bo")
    ids = [(await graph.believe(text, name="Sam")).claim_id for text in said]
    await graph.write(splitting.split, EntitySplit(entity="Sam", memory_ids=[ids[1]]))
    copies = (await transfer(desk, ids, keep=True)).copies
    first, second, third = [(await other.desk.memory(copies[each])).entity_id for each in ids]
    assert first == third != second
    assert await other.names(name="Sam") == ["Sam", "Sam"]
