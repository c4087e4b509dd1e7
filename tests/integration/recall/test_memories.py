from datetime import timedelta

import pytest

from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.recalled import blank_out
from memwarden.rules.prompts import Prompt, estimate_tokens
from memwarden_services.memories import queries
from memwarden_services.recall import context, service
from tests.support.desk import Desk
from tests.support.graph_desk import GraphDesk
from tests.support.shelf import Shelf

AHO, BRANDT = "My dentist is Dr Aho.", "My dentist is now Dr Brandt."


async def replace_dentist(desk, shelf):
    desk.relate(AHO, "update", BRANDT)
    old = await shelf.keep(AHO, said_at="2028-01-10T09:00:00Z")
    new = await desk.decide(await desk.say(BRANDT, said_at="2029-06-01T09:00:00Z"), "SUPERSEDE")
    return old, new.claim_id


async def test_a_superseded_memory_is_in_history_and_under_as_of(desk, shelf):
    old, new = await replace_dentist(desk, shelf)
    for as_of, texts in [
        (None, [BRANDT]),
        ("2027-01-01T00:00:00Z", []),
        ("2029-06-01T08:59:59Z", [AHO]),
        ("2029-06-01T09:00:00Z", [BRANDT]),
    ]:
        assert await shelf.found("dentist", as_of=as_of) == await shelf.listed(as_of=as_of) == texts
    story = await shelf.history(old)
    assert [step.type for step in story] == ["said", "committed", "superseded"]
    assert story[-1].related_ids == [new]
    assert (await shelf.history(new))[-1].related_ids == [old]


async def test_restoring_returns_a_memory_to_what_it_was_and_checks_it_again(desk, shelf):
    old, _ = await replace_dentist(desk, shelf)
    await shelf.archive(old)
    assert await shelf.listed(as_of="2028-05-01T00:00:00Z") == []
    assert (await shelf.restore(old)).memory.state == "superseded"
    revived = (await shelf.restore(old, reason="Both treat me.")).memory
    assert (revived.state, revived.valid_until, revived.superseded_by) == ("live", None, None)
    await desk.drain()
    assert (await shelf.history(old))[-1].type == "contradicted"


async def test_expiry_follows_the_clock_and_confirming_can_be_undone(desk, shelf):
    text, then = "I am on call.", desk.clock() + timedelta(hours=1)
    memory_id = await shelf.keep(text, claim={"expires_at": then + timedelta(days=1)})
    await shelf.edit(memory_id, pinned=True)
    desk.clock.advance(days=2)
    for _ in ("before the loop has run", "after"):
        assert await shelf.found("call") == await shelf.listed() == []
        assert (await shelf.context()).text == ""
        assert await shelf.found("call", review_status="stale") == [text]
        assert await shelf.found("call", as_of=then) == [text]
        await desk.ledger.write(service.mark_stale)
    assert [event.claim_id for event in await desk.events("CLAIM_EXPIRED")] == [memory_id]
    with pytest.raises(InvalidInput, match="future"):
        await shelf.confirm(memory_id, expires_at=then)
    confirmed = await shelf.confirm(memory_id)
    assert (confirmed.memory.review_status, confirmed.memory.expires_at) == ("approved", None)
    assert await shelf.found("call") == [text]
    await desk.undo(confirmed.decision)
    assert (await shelf.listed(), await shelf.listed(review_status="stale")) == ([], [text])
    kinds = [step.type for step in await shelf.history(memory_id)]
    assert kinds == ["said", "committed", "changed", "expired", "confirmed", "undone"]


@pytest.mark.parametrize(
    "edit",
    [
        {"text": "I had tea.", "confidence": 0.9},
        {"metadata": {"tags": ["drinks"], "title": "Drinks"}},
        {"store": "procedural"},
        {"pinned": True},
        {"valid_until": "2020-01-01T00:00:00Z"},
    ],
)
async def test_every_edit_can_be_undone(desk, shelf, edit):
    memory_id = (await desk.say("I had coffee.", 0.3)).claim_id
    before = (await desk.memory(memory_id)).model_dump(exclude={"version", "relevance"})
    changed = await shelf.edit(memory_id, **edit)
    assert changed.memory.model_dump(exclude={"version", "relevance"}) != before
    await desk.undo(changed.decision)
    assert (await desk.memory(memory_id)).model_dump(exclude={"version", "relevance"}) == before


async def test_an_assigned_store_follows_confidence_and_a_chosen_one_stays(desk, shelf):
    memory_id = (await desk.say("The boiler is in the attic.", 0.3)).claim_id
    for edit, store in [
        ({"confidence": 0.9}, "semantic"),
        ({"pinned": True}, "vault"),
        ({"confidence": 0.2}, "vault"),
        ({"pinned": False}, "semantic"),
    ]:
        assert (await shelf.edit(memory_id, **edit)).memory.store == store


async def test_changes_that_do_not_fit_are_refused_and_repeats_are_harmless(desk, shelf):
    card = await desk.say("I had coffee.", 0.3)
    memory_id = card.claim_id
    with pytest.raises(InvalidInput, match="needs text"):
        await shelf.edit(memory_id, reason="Why not.")
    with pytest.raises(Conflict, match="version"):
        await shelf.edit(memory_id, text="I had tea.", version=99)
    with pytest.raises(Conflict, match="nothing to restore"):
        await shelf.restore(memory_id)
    with pytest.raises(NotFound):
        await Shelf(Desk(desk.ledger, desk.clock, "other")).archive(memory_id)
    first = await shelf.archive(memory_id)
    assert (await shelf.archive(memory_id)).decision == first.decision
    with pytest.raises(Conflict, match="restore it first"):
        await shelf.edit(memory_id, text="I had tea.")
    await shelf.restore(memory_id)
    await desk.decide(card, "REJECT")
    with pytest.raises(Conflict, match="withdrawn"):
        await shelf.restore(memory_id)
    assert await shelf.found("coffee", review_status="rejected") == ["I had coffee."]
    with pytest.raises(NotFound):
        await shelf.history(memory_id, await desk.token("agent"))


async def test_only_a_reviewer_sees_words_that_were_edited_out_or_split_off(desk, shelf):
    agent = await desk.token("agent")
    edited = await shelf.keep("I see Dr Aho about my psoriasis.")
    await shelf.edit(edited, text="I see Dr Aho.", reason="The psoriasis is private.")
    whole = await desk.say("I row daily and I have psoriasis.")
    split = await desk.decide(whole, "SPLIT", texts=["I row daily.", "I have psoriasis."])
    part = (await desk.decide(split.part_ids[0], "APPROVE")).claim_id
    for memory_id in (edited, part):
        assert "psoriasis" in str(await shelf.history(memory_id))
        assert "psoriasis" not in str(await shelf.history(memory_id, agent))
        seen = await desk.ledger.read(queries.get, desk.workspace, memory_id, agent)
        assert "psoriasis" not in seen.model_dump_json()
    assert await shelf.found("psoriasis", viewer=agent) == []


async def test_context_holds_what_was_reviewed_or_trusted_within_its_budget(desk, shelf):
    identity = {"sensitivity": "identity"}
    await shelf.keep("I saw a heron.", confidence=0.3)
    desk.clock.advance(days=8)
    await shelf.keep("I saw an otter.", confidence=0.3, said_at="2030-01-22T23:30:00-05:00")
    await shelf.keep("The boiler is old.", by=await desk.token("agent"))
    pinned = await shelf.keep("The stopcock is\nunder the stairs.")
    await shelf.keep("I am a midwife.", traits=identity)
    await shelf.keep("I am a welder.", traits=identity, speaker="Piet")
    await desk.say("I am vegan.", traits=identity)
    await desk.say("I had coffee.", 0.3)
    await shelf.edit(pinned, pinned=True)
    await desk.set_policy("flow")
    await desk.say("I prefer tabs.", None, traits={"kind": "preference", "confidence": 0.9})
    whole = await shelf.context()
    assert whole.text.splitlines()[2:-1] == [
        "# Pinned",
        "- The stopcock is under the stairs. [said 2030-01-23]",
        "# About the user",
        "- I am a midwife. [said 2030-01-23]",
        "# Preferences",
        "- I prefer tabs. [said 2030-01-23, unreviewed]",
        "# Piet",
        "- Piet: I am a welder. [said 2030-01-23]",
        "# Other facts",
        "- The boiler is old. [said 2030-01-23, from an agent]",
        "- I saw an otter. [said 2030-01-22]",
    ]
    assert (whole.pending, blank_out(whole.text).strip()) == (1, "")
    for budget in range(1, whole.tokens + 1, 7):
        part = await shelf.context(budget)
        assert estimate_tokens(part.text) <= budget
        assert part.omitted == len({*whole.memory_ids[:4]} - {*part.memory_ids})


async def test_context_reads_as_a_profile_whose_lines_stand_alone(desk, shelf):
    graph, close = GraphDesk(desk), {"told": {"sensitivity": "relationship", "confidence": 0.9}}
    await graph.believe("My sister Ana rows", name="Ana", role="sister", **close)
    await shelf.keep(
        "Answer briefly", traits={"kind": "instruction", "confidence": 0.9}, confidence=None
    )
    await graph.believe("She is a nurse", name="Ana", **close)
    await graph.believe("He snores", role="someone else", **close)
    await shelf.keep("I am a midwife", traits={"sensitivity": "identity"})
    profile = await shelf.context()
    assert [line.partition(" [said")[0] for line in profile.text.splitlines()[2:-1]] == [
        "# Standing rules",
        "- Answer briefly",
        "# About the user",
        "- I am a midwife",
        "# Ana",
        "- She is a nurse [about Ana, said 2030-01-15]",
        "- My sister Ana rows",
    ]
    assert profile.omitted == 0


async def test_a_projects_session_starts_with_its_rules_and_not_its_small_talk(desk):
    shop = Desk(desk.ledger, desk.clock, "shop-3f9a01c2")
    said = {"Use pnpm": "convention", "never do it": "instruction", "We bake weekly": "pattern"}
    for text, kind in said.items():
        await shop.believe(text, confidence=None, traits={"kind": kind, "confidence": 0.9})
    await shop.believe("My wife is away", traits={"sensitivity": "relationship"})
    prompt = Prompt(1000)
    await desk.ledger.read(
        context.fill, prompt, shop.workspace, reviewed_only=False, standing_only=True
    )
    assert [line.text for line in prompt.lines] == ["Use pnpm"]
