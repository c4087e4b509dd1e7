"""What the gate and the reviewer's actions make of corrections, retractions and added detail."""

from memwarden.ledger import conflicts
from tests.support.desk import ALL

PARTY, SLIP = "The party is on the 8th", "oh wait it's the 9th not the 8th"
DOSE, CHANGE = "I take 50 mcg of thyroxine every morning", "I now take the thyroxine at night"


async def on_record(desk):
    page = await desk.ledger.read(conflicts.contradictions, "default", ALL, status="open")
    return page.items


async def test_a_correction_of_what_waits_is_one_card_and_refusing_it_brings_the_other_back(desk):
    desk.relate(PARTY, "update", SLIP)
    first, second = await desk.say(PARTY), await desk.say(SLIP)
    (card,) = await desk.pending()
    assert (card.id, card.claim_text) == (second.id, "The party is on the 9th")
    (conflict,) = card.conflicts
    assert conflict.disagreement.model_dump() == {
        "about": "The party is on the …",
        "theirs": "8th",
        "ours": "9th",
    }
    assert await on_record(desk) == []

    refusal = await desk.decide(card, "REJECT")
    assert [each.id for each in await desk.pending()] == [first.id]
    await desk.undo(refusal)
    await desk.drain()
    memory = await desk.memory((await desk.decide(card, "SUPERSEDE")).claim_id)
    assert [source.excerpt for source in memory.sources] == [SLIP, PARTY]
    assert (await desk.believed(), await desk.pending()) == (["The party is on the 9th"], [])
    assert await on_record(desk) == []


async def test_a_correction_that_overtakes_what_it_corrects_is_still_one_card(desk):
    desk.relate(PARTY, "update", SLIP)
    await desk.submit(PARTY)
    await desk.submit(SLIP)
    first, second = await desk.extract()
    for message in (second, first):
        await desk.apply_verdict(await desk.judge(message))
    await desk.drain()
    assert [each.claim_text for each in await desk.pending()] == ["The party is on the 9th"]


async def test_an_agents_correction_neither_hides_nor_reads_what_a_person_said(desk):
    desk.relate(PARTY, "update", SLIP)
    agent = await desk.token("agent")
    await desk.say(PARTY)
    own = await desk.say(SLIP, by=agent)
    assert len(await desk.pending()) == 2
    assert "party" not in (await desk.card(own, agent)).model_dump_json()


async def test_the_merged_wording_keeps_the_detail_and_both_sources_until_it_is_undone(desk):
    desk.relate(DOSE, "update", CHANGE)
    await desk.believe(DOSE)
    card = await desk.say(CHANGE)
    assert card.suggestion.text == "I take 50 mcg of thyroxine at night"
    decision = await desk.decide(card, "SUPERSEDE", new_text=card.suggestion.text)
    memory = await desk.memory(decision.claim_id)
    assert [source.excerpt for source in memory.sources] == [CHANGE, DOSE]

    await desk.undo(decision)
    await desk.drain()
    assert (await desk.card(card)).cites == []
    await desk.decide(card, "APPROVE")
    assert await desk.believed() == [CHANGE, DOSE]


async def test_not_a_conflict_holds_for_the_pair_alone_and_can_be_undone(desk):
    texts = ["I use Vim", "I use Emacs", "I use Zed"]
    for text in texts[:2]:
        desk.relate(text, "contradiction", texts[2])
    vim, emacs = [await desk.believe(text) for text in texts[:2]]
    card = await desk.say(texts[2])
    cleared = await desk.decide(card, "COMPATIBLE", claim_ids=[vim.claim_id])
    assert [other.id for other in (await desk.card(card)).conflicts] == [emacs.claim_id]
    await desk.undo(cleared)
    assert len((await desk.card(card)).conflicts) == 2

    await desk.decide(card, "COMPATIBLE")
    assert (await desk.card(card)).risk_level == "MEDIUM"
    desk.relate(texts[0], "contradiction", "I use Zed daily")
    await desk.decide(card, "EDIT", new_text="I use Zed daily")
    await desk.drain()
    assert await on_record(desk) == []


async def test_a_retraction_waits_for_a_person_and_leaves_no_memory_of_its_own(desk):
    retraction = "the boat thing wasn't true, I made it up"
    desk.relate("I own a boat", "update", retraction)
    await desk.believe("I own a boat")
    card = await desk.say(retraction, 0.3)
    assert (card.suggestion.action, await desk.believed()) == ("supersede", ["I own a boat"])
    decision = await desk.decide(card, "SUPERSEDE")
    assert (await desk.believed(), await desk.pending()) == ([], [])
    await desk.undo(decision)
    assert await desk.believed() == ["I own a boat"]
    assert (await desk.say("forget what I said about the yacht")).status == "DISMISSED"


async def test_added_detail_waits_and_replaces_the_memory_unless_both_are_kept(desk):
    fuller = "I have a dog called Juno"
    desk.relate("I have a dog", "refinement", fuller)
    old = await desk.believe("I have a dog")
    card = await desk.say(fuller, 0.3)
    assert (card.status, card.conflicts, card.cites[0].id) == ("PENDING", [], old.claim_id)
    decision = await desk.decide(card, "APPROVE")
    assert await desk.believed() == [fuller]
    assert len((await desk.memory(decision.claim_id)).sources) == 2

    await desk.undo(decision)
    await desk.drain()
    await desk.decide(card, "COMPATIBLE")
    await desk.decide(card, "APPROVE")
    assert await desk.believed() == ["I have a dog", fuller]


async def test_in_a_chain_of_corrections_the_oldest_value_does_not_come_back(desk):
    again = "no wait it's the 10th not the 9th"
    desk.relate(PARTY, "update", SLIP)
    desk.relate("The party is on the 9th", "update", again)
    for text in (PARTY, SLIP, again):
        await desk.say(text)
    (card,) = await desk.pending()
    assert await on_record(desk) == []
    await desk.decide(card, "SUPERSEDE")
    assert (await desk.believed(), await desk.pending()) == (["The party is on the 10th"], [])


async def test_a_rejected_correction_is_not_asked_again_from_the_same_source(desk):
    desk.relate(PARTY, "update", SLIP)
    await desk.believe(PARTY)
    await desk.decide(await desk.say(SLIP, source={"ref": "chat:2"}), "REJECT")
    assert await desk.say(SLIP, source={"ref": "chat:2"}) is None
