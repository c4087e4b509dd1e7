"""Decay and hygiene, on a clock that the test moves."""

import asyncio
import random

import pytest

from memwarden.errors import Conflict
from memwarden.ledger import claims
from memwarden.model.claims import Relation
from memwarden_services.recall.service import mark_stale
from memwarden_services.upkeep import clock, runs
from memwarden_services.upkeep.consumer import carry_out
from tests.support.desk import ALL, OWNER
from tests.support.erasing import erase, holding, preview
from tests.support.upkeep import run, texts

TEA, BOILER = "I had tea this morning", "The boiler is in the attic"
KEY = "The spare shed key hangs behind the green kitchen door frame"
KEYS = [f"{KEY} upstairs", f"{KEY} safely"]


async def test_a_year_of_use(desk, shelf):
    chance, began = random.Random(7), desk.clock.now
    allergy = await shelf.keep("I am allergic to walnuts", traits={"sensitivity": "identity"})
    pinned = (await desk.say("The safe opens to the left", 0.3)).claim_id
    await shelf.edit(pinned, pinned=True)
    in_use = (await desk.say("The bus leaves from stand four", 0.3)).claim_id
    await desk.set_policy("flow")
    trusted = (await desk.say(BOILER)).claim_id
    trivia = {}
    for day in range(365):
        desk.clock.advance(days=1)
        if chance.random() < 0.3:
            trivia[(await desk.say(f"Crate{day} was damp{day}", 0.3)).claim_id] = day
        if day % 20 == 0:
            await desk.ledger.write(claims.record_accesses, {in_use: 1})
        if day % 7 == 0:
            await desk.ledger.write(runs.schedule, 24)
            for run_id in await desk.ledger.read(runs.pending_ids):
                await carry_out(desk.ledger, run_id)

    archived = {i for i in trivia if (await desk.memory(i)).state == "archived"}
    assert {i for i, day in trivia.items() if day < 270} <= archived
    assert not {i for i, day in trivia.items() if day > 273} & archived
    for memory_id in (allergy, pinned, in_use, trusted):
        assert (await desk.memory(memory_id)).state == "live"
    assert await shelf.found("allergic to walnuts") == ["I am allergic to walnuts"]
    assert {allergy, pinned, trusted} <= {*(await shelf.context()).memory_ids}
    assert [(await desk.memory(i)).relevance < 0.05 for i in (allergy, pinned)] == [True, False]
    ended = await desk.events("CLAIM_ENDED")
    assert {(e.claim_id, e.actor) for e in ended} == {(i, "system:decay") for i in archived}
    for memory_id in archived:
        assert [s.type for s in await shelf.history(memory_id)] == ["said", "committed", "archived"]
    (last, *_) = (await desk.ledger.read(runs.log, "default", ALL, OWNER, "hygiene")).items
    assert texts(last, "faded") == ["I am allergic to walnuts", BOILER]
    assert (last.requested_at - began).days >= 364


async def test_a_dry_run_tells_what_a_run_does_and_changes_nothing(desk):
    await desk.say(TEA, 0.3)
    for text in KEYS:
        await desk.believe(text)
    desk.clock.advance(days=100)
    before = await desk.events()

    dry = await run(desk, "hygiene", dry_run=True)
    assert [event.type for event in (await desk.events())[len(before) :]] == ["UPKEEP_DONE"]
    assert (dry.batch_id, dry.health.by_band["archived"], await desk.pending()) == (None, 1, [])

    real = await run(desk, "hygiene")
    assert dry.counts == real.counts == {"archived": 1, "near_duplicate": 1}
    assert (real.health.memories, real.health.archived, real.health.pending) == (2, 1, 1)


async def test_what_is_brought_back_is_not_archived_again_at_once(desk):
    await desk.say(TEA, 0.3)
    desk.clock.advance(days=100)
    await desk.undo((await run(desk, "hygiene")).batch_id)
    assert (await run(desk, "hygiene")).counts == {}
    assert await desk.believed() == [TEA]


async def test_saying_it_again_keeps_it_fresh(desk):
    await desk.say(TEA, 0.3)
    desk.clock.advance(days=80)
    await desk.say(TEA, 0.3)
    desk.clock.advance(days=80)
    assert (await run(desk, "hygiene")).counts == {}


async def test_twins_become_one_memory_with_both_sources_until_that_is_undone(desk):
    first = await desk.believe(BOILER)
    second = await desk.say(BOILER)
    await desk.undo(second.decision_id)
    await desk.decide(second, "APPROVE")

    report = await run(desk, "hygiene")
    assert await desk.believed() == [BOILER]
    assert len((await desk.memory(first.claim_id)).sources) == 2

    await desk.undo(report.batch_id)
    await run(desk, "hygiene")
    assert await desk.believed() == [BOILER, BOILER]


async def proposed_merge(desk):
    old = [(await desk.believe(text)).claim_id for text in KEYS]
    await run(desk, "hygiene")
    (draft,) = await desk.pending()
    return old, draft


async def test_near_duplicates_are_merged_only_by_a_person(desk):
    await desk.set_policy("strict")
    old, draft = await proposed_merge(desk)
    assert (draft.affected_claim_ids, [cited.text for cited in draft.cites]) == (old, KEYS)

    decision = await desk.decide(draft, "APPROVE")
    assert await desk.believed() == [f"{KEYS[0]}. {KEYS[1]}."]
    assert [cited.id for cited in (await desk.memory(decision.claim_id)).cites] == old

    await desk.undo(decision)
    await desk.decide(draft, "REJECT")
    await run(desk, "hygiene")
    assert (await desk.believed(), await desk.pending()) == (sorted(KEYS), [])


async def test_a_merge_does_not_overrule_a_later_edit(desk, shelf):
    old, draft = await proposed_merge(desk)
    await shelf.edit(old[0], text="The spare key is lost")
    with pytest.raises(Conflict, match="reworded since"):
        await desk.decide(draft, "APPROVE")


async def test_erasing_one_part_of_a_merge_brings_the_other_back(desk):
    old, draft = await proposed_merge(desk)
    await desk.decide(draft, "APPROVE")
    await erase(desk, "memory", old[0], confirm=(await preview(desk, "memory", old[0])).confirm)
    assert (await desk.believed(), await holding(desk, "upstairs")) == ([KEYS[1]], [])


async def test_erasing_a_merge_erases_its_parts(desk):
    _, draft = await proposed_merge(desk)
    await erase(desk, "memory", (await desk.decide(draft, "APPROVE")).claim_id)
    assert (await desk.believed(), await holding(desk, "kitchen")) == ([], [])


async def test_conflicts_and_expiries_are_listed_and_never_merged(desk):
    desk.relate(KEYS[0], Relation.CONTRADICTION, KEYS[1])
    for text in KEYS:
        await desk.believe(text)
    await desk.believe(BOILER, claim={"expires_at": "2030-01-20T00:00:00Z"})
    desk.clock.advance(days=10)

    report = await run(desk, "hygiene")

    assert report.counts == {"conflict": 1, "expired": 1}
    assert (report.health.contradictions, await desk.believed()) == (1, sorted([*KEYS, BOILER]))


async def test_what_a_person_asked_to_have_remembered_never_fades(desk):
    asked = ["I put the passport in the drawer", "Please remember I parked on level two", TEA]
    await desk.say(asked[0], 0.3, keep=True)
    for text in (*asked[1:], "I remember seeing a heron"):
        await desk.say(text, 0.3)
    await desk.say(TEA, 0.3, keep=True)
    desk.clock.advance(days=400)

    assert texts(await run(desk, "hygiene"), "archived") == ["I remember seeing a heron"]
    assert await desk.believed() == sorted(asked)


async def test_a_clock_that_jumps_ahead_and_back_does_no_lasting_harm(desk, shelf):
    await desk.believe(BOILER, claim={"expires_at": "2030-02-14T00:00:00Z"})
    await desk.believe(KEY, claim={"expires_at": "2030-01-16T00:00:00Z"})
    await desk.say(TEA, 0.3)
    desk.clock.advance(days=402)
    await desk.ledger.write(mark_stale)
    await run(desk, "hygiene")
    assert await shelf.listed() == []

    watching = asyncio.create_task(clock.watch(desk.ledger))
    await asyncio.sleep(0)
    await desk.drain()
    desk.clock.advance(days=-400)
    async for _ in desk.ledger.changes(at_least_every=1):
        if await shelf.listed():
            break
    watching.cancel()

    assert await shelf.listed() == [TEA, BOILER]
    assert await shelf.found("boiler attic") == [BOILER]
    assert ("default", "hygiene") in await desk.ledger.read(runs.overdue, 24)
