"""Reflection without a language model. `test_llm_endpoint.py` has it with one."""

import pytest

from memwarden.errors import Conflict
from memwarden.ledger import claims
from memwarden_services.upkeep import runs
from tests.support.desk import OWNER
from tests.support.erasing import erase, holding, preview
from tests.support.upkeep import run, texts


async def swim(desk, times, *, apart=1):
    for _ in range(times):
        desk.clock.advance(days=apart)
        await desk.say(f"I swam lengths at Quillfern pool, lane{desk.clock.now:%j%H%M%S%f}", 0.3)


async def test_what_recurs_is_proposed_with_its_episodes_and_logged_with_its_fate(desk):
    await desk.set_policy("flow")
    await swim(desk, 3)
    await desk.say("The van is dirty", 0.3)

    report = await run(desk, "reflection")

    (pattern,) = await desk.pending()
    assert (report.read, report.counts, pattern.kind) == (4, {"pattern": 1}, "pattern")
    assert [cited.text[:6] for cited in pattern.cites] == ["I swam"] * 3
    assert "3 days" in pattern.reasoning
    await desk.decide(pattern, "APPROVE")
    logged = await desk.ledger.read(runs.get, "default", report.id, OWNER)
    assert (logged.findings[0].outcome, len(await desk.believed())) == ("APPROVED", 5)


async def test_three_times_in_a_day_is_no_pattern(desk):
    await swim(desk, 3, apart=0)
    assert (await run(desk, "reflection")).findings == []


async def test_it_reads_only_what_is_new_and_does_not_ask_twice(desk):
    await swim(desk, 3)
    await run(desk, "reflection")
    await desk.decide((await desk.pending())[0], "REJECT")
    assert (await run(desk, "reflection")).read == 0

    await swim(desk, 9, apart=5)
    later = await run(desk, "reflection")
    assert (later.read, later.findings) == (9, [])


async def test_a_long_habit_changes_the_self_image_only_through_review(desk, shelf):
    await desk.set_policy("flow")
    await swim(desk, 8, apart=5)
    await run(desk, "reflection")

    (proposal,) = await desk.pending()
    assert (proposal.risk_level, proposal.metadata.tags) == ("HIGH", ["self-image"])
    assert await shelf.listed(store="core") == []
    await desk.decide(proposal, "APPROVE")
    assert await shelf.listed(store="core") == [proposal.claim_text]


async def test_memories_about_one_thing_are_offered_as_one(desk):
    facts = [f"The garden shed roof timber is {how}" for how in ("oak", "tarred", "sagging")]
    for text in facts:
        await desk.believe(text)
    assert texts(await run(desk, "reflection"), "consolidation") == facts
    await desk.decide((await desk.pending())[0], "APPROVE")
    assert await desk.believed() == [" ".join(f"{text}." for text in facts)]


async def test_what_is_recalled_most_is_offered_for_core_memory(desk, shelf):
    await desk.ledger.write(
        claims.record_accesses, {await shelf.keep("Bins go out on Tuesdays"): 12}
    )
    await shelf.keep("The van is blue")
    await run(desk, "reflection")
    (proposal,) = await desk.pending()
    await desk.decide(proposal, "APPROVE")
    assert await shelf.listed(store="core") == ["Bins go out on Tuesdays"]
    assert len(await desk.believed()) == 2


async def test_a_move_to_core_keeps_who_said_it_and_when(desk, shelf):
    said = {"said_at": "2024-09-09T12:00:00Z", "source": {"ref": "diary"}}
    card = await desk.believe("The router is in the hall cupboard", **said)
    before = await desk.memory(card.claim_id)
    await desk.ledger.write(claims.record_accesses, {before.id: 12})
    await run(desk, "reflection")
    after = await desk.memory((await desk.decide((await desk.pending())[0], "APPROVE")).claim_id)

    assert (after.store, after.sources, after.valid_from) == (
        "core",
        before.sources,
        before.valid_from,
    )
    assert await shelf.listed(source_kind="user") == [before.text]
    assert await shelf.listed(as_of="2025-01-01T00:00:00Z") == [before.text]


async def test_an_agent_sees_no_waiting_text_in_the_log(desk):
    await swim(desk, 3)
    report = await run(desk, "reflection")
    seen = await desk.ledger.read(runs.get, "default", report.id, await desk.token("agent"))
    assert (seen.findings[0].proposal_text, seen.findings[0].outcome) == (None, "PENDING")


async def test_a_pattern_goes_when_its_episodes_are_erased(desk):
    await swim(desk, 3)
    report = await run(desk, "reflection")
    for memory in report.findings[0].memories:
        await erase(desk, "memory", memory.id)
    assert (await desk.pending(), await holding(desk, "quillfern")) == ([], [])
    assert (await desk.ledger.read(runs.get, "default", report.id, OWNER)).findings == []


async def pattern_of_three(desk, action, **options):
    """Returns the ids of the approved pattern, and of the remark whose words it began with."""
    for place in ("Quillfern", "Tansy", "Sorrel"):
        desk.clock.advance(days=1)
        await desk.say(f"I swam early lengths in the cold outdoor {place} pool", 0.3)
    await run(desk, "reflection")
    (pattern,) = await desk.pending()
    (quoted,) = [cited for cited in pattern.cites if cited.text in pattern.claim_text]
    return (await desk.decide(pattern, action, **options)).claim_id, quoted


async def test_an_approved_memory_in_ones_own_words_outlives_a_remark_behind_it(desk):
    memory_id, remark = await pattern_of_three(desk, "EDIT", new_text="I swim most mornings")
    shown = await preview(desk, "memory", remark.id)
    assert ([claim.id for claim in shown.claims], shown.confirm) == ([remark.id], None)

    await erase(desk, "memory", remark.id)

    memory = await desk.memory(memory_id)
    assert (memory.text, memory.state, len(memory.cites)) == ("I swim most mornings", "live", 2)
    assert await holding(desk, remark.text.split()[-2].lower()) == []


async def test_one_that_repeats_the_remark_goes_only_once_that_is_confirmed(desk):
    memory_id, remark = await pattern_of_three(desk, "APPROVE")
    with pytest.raises(Conflict, match=memory_id):
        await erase(desk, "memory", remark.id, confirm="guessed")
    shown = await preview(desk, "memory", remark.id)
    assert [claim.id for claim in shown.also_erased] == [memory_id]

    await erase(desk, "memory", remark.id, confirm=shown.confirm)

    assert len(await desk.believed()) == 2
    assert await holding(desk, remark.text.split()[-2].lower()) == []
