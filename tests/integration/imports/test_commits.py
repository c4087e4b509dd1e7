"""Committing an import, and taking the commit back."""

from itertools import permutations

import pytest

from memwarden.errors import Conflict
from memwarden.ledger import conflicts, undo
from memwarden_services.imports import clearing, committing
from tests.support.desk import ALL, OWNER

BEES, CELLO, VAN = "I keep bees", "Tomas plays cello", "Our van is blue"
PORTO, LISBON, FARO = "I live in Porto", "I live in Lisbon", "I live in Faro"


async def timeline(desk):
    query = """
        SELECT m.text, substr(m.valid_from, 1, 4), substr(m.valid_until, 1, 4), next.text
        FROM memories AS m LEFT JOIN memories AS next ON next.id = m.superseded_by
        ORDER BY m.valid_from
    """
    return await desk.ledger.read(lambda db: db.execute(query).fetchall())


async def test_only_the_chosen_are_committed_and_the_rest_can_follow(desk):
    found = await desk.preview(BEES, CELLO, VAN)
    shown = await desk.items(found)

    for _ in range(2):
        after = await desk.commit(found, shown[BEES])
        assert (after.status, after.committed_count, after.open_count) == ("committed", 1, 2)
    memory = await desk.memory((await desk.card(shown[BEES])).claim_id)
    assert (memory.review_status, memory.sources[0].kind) == ("approved", "import")

    await desk.commit(found)
    assert await desk.believed() == sorted([BEES, CELLO, VAN])
    assert len(await desk.events("CLAIM_CREATED")) == 3


async def test_an_edit_is_what_gets_committed(desk):
    found = await desk.preview(BEES)
    (item,) = await desk.item_list(found)

    edited = await desk.edit(found, item, text="I keep wasps", confidence=0.65, category="Projects")
    await desk.commit(found, selected=True)

    assert (edited.original_text, edited.band, edited.category) == (BEES, "medium", "Projects")
    memory = await desk.memory((await desk.card(item)).claim_id)
    assert (memory.text, memory.confidence) == ("I keep wasps", 0.65)
    with pytest.raises(Conflict):
        await desk.edit(found, item, selected=False)


@pytest.mark.parametrize("order", list(permutations([PORTO, LISBON, FARO])))
async def test_a_history_comes_out_the_same_in_any_order_of_commits(desk, order):
    desk.relate(PORTO, "update", LISBON)
    desk.relate(LISBON, "update", FARO)
    found = await desk.preview((FARO, "2024-02-01"), (LISBON, "2021-02-01"), (PORTO, "2019-02-01"))
    shown = await desk.items(found)

    for text in order:
        await desk.commit(found, shown[text])

    assert await timeline(desk) == [
        (PORTO, "2019", "2021", LISBON),
        (LISBON, "2021", "2024", FARO),
        (FARO, "2024", None, None),
    ]


@pytest.mark.parametrize("order", [1, -1])
async def test_moving_back_is_not_a_repeat(desk, order):
    desk.relate(PORTO, "update", LISBON)
    moves = [(PORTO, "2019-02-01"), (LISBON, "2021-02-01"), (PORTO, "2024-02-01")]
    found = await desk.preview(*moves[::order])

    (selected,) = await desk.item_list(found, selected=True)
    await desk.commit(found)

    assert (selected.claim_text, selected.said_at.year) == (PORTO, 2024)
    assert await timeline(desk) == [
        (PORTO, "2019", "2021", LISBON),
        (LISBON, "2021", "2024", PORTO),
        (PORTO, "2024", None, None),
    ]


async def test_a_repeat_of_a_memory_becomes_its_source_at_the_commit(desk):
    memory_id = (await desk.believe(BEES)).claim_id
    found = await desk.preview(BEES)
    assert (await desk.items(found))[BEES].duplicate_of == memory_id
    assert len((await desk.memory(memory_id)).sources) == 1

    await desk.commit(found)
    assert [s.kind for s in (await desk.memory(memory_id)).sources] == ["user", "import"]

    await desk.undo_import(found)
    assert [s.kind for s in (await desk.memory(memory_id)).sources] == ["user"]


async def test_a_repeat_of_a_waiting_claim_takes_it_out_of_the_queue(desk):
    await desk.say(BEES)
    found = await desk.commit(await desk.preview(BEES))
    assert (await desk.believed(), await desk.pending()) == ([BEES], [])

    await desk.undo_import(found)
    assert [proposal.claim_text for proposal in await desk.pending()] == [BEES]


async def test_a_duplicate_whose_original_has_changed_stands_alone(desk):
    waiting = await desk.say(BEES)
    found = await desk.preview(BEES)
    await desk.decide(waiting, "EDIT", new_text=CELLO)

    await desk.commit(found)

    assert await desk.believed() == [BEES, CELLO]


async def test_the_commit_checks_for_conflicts_again(desk):
    desk.relate(PORTO, "contradiction", LISBON)
    found = await desk.preview(PORTO)
    await desk.believe(LISBON)

    await desk.commit(found, selected=True)

    page = await desk.ledger.read(conflicts.contradictions, "default", ALL, status="open")
    assert [(each.new.text, each.existing.text) for each in page.items] == [(PORTO, LISBON)]


async def test_a_commit_goes_in_steps_and_can_be_cancelled_between_them(desk):
    found = await desk.preview(*(f"Shelf {n} holds jar{n}" for n in range(10)))
    await desk.begin_commit(found)
    await desk.ledger.write(committing.step, found.id)
    midway = await desk.summary(found.id)

    cancelled = await desk.act(clearing.cancel, found)

    assert (midway.status, midway.progress.total) == ("processing", 10)
    assert 0 < cancelled.committed_count == midway.progress.done < 10
    assert (await desk.commit(found)).committed_count == 10


async def test_undo_returns_every_commit_to_the_preview(desk):
    desk.relate(PORTO, "update", LISBON)
    found = await desk.preview((PORTO, "2019-02-01"), (LISBON, "2021-02-01"), BEES, CELLO, VAN)
    await desk.commit(found, selected=True)
    await desk.commit(found)

    undone = await desk.undo_import(found)

    assert (undone.status, undone.open_count, undone.selected_count) == ("preview", 5, 4)
    assert (await desk.believed(), await desk.pending()) == ([], [])
    await desk.commit(found)
    assert await desk.believed() == sorted([LISBON, BEES, CELLO, VAN])


async def test_undo_does_not_take_away_what_was_said_since(desk):
    found = await desk.commit(await desk.preview(BEES))
    assert (await desk.say(BEES)).status == "MERGED"

    await desk.undo_import(found)

    assert [proposal.claim_text for proposal in await desk.pending()] == [BEES]


async def test_undo_is_refused_whole_while_a_later_decision_depends_on_it(desk):
    desk.relate(PORTO, "update", LISBON)
    found = await desk.commit(await desk.preview(PORTO, BEES))
    later = await desk.decide(await desk.say(LISBON), "SUPERSEDE")

    with pytest.raises(Conflict, match=later.id):
        await desk.undo_import(found)
    assert await desk.believed() == [BEES, LISBON]


async def test_the_id_of_an_import_is_also_a_batch_to_undo(desk):
    found = await desk.commit(await desk.preview(BEES))

    await desk.ledger.write(undo.undo, "default", found.id, OWNER.actor)

    assert (await desk.summary(found.id)).status == "preview"
