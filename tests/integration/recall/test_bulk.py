"""Many memories are forgotten, moved or copied in one step, and brought back in one."""

import pytest

from memwarden.errors import Conflict
from memwarden.model.bulk import BulkChange, Selection, Transfer
from memwarden_services.bulk import changes, selecting
from tests.support.desk import OWNER, Desk
from tests.support.graph_desk import GraphDesk
from tests.support.shelf import BAG


async def select(desk, **wanted):
    return await desk.ledger.read(
        selecting.preview, desk.workspace, Selection(**wanted), 100, OWNER, BAG
    )


async def transfer(desk, ids, *, keep):
    request = Transfer(ids=ids, to="other")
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
