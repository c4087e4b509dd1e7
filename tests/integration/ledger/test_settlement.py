"""The gate, races, merges and conflicts."""

import pytest

from memwarden.errors import Forbidden
from memwarden.ledger import tokens
from tests.support.desk import OWNER

IDENTITY = {"sensitivity": "identity"}


async def test_harmless_claims_flow_and_the_rest_wait_high_first(desk):
    flowed = await desk.say("I had soup", 0.3)
    await desk.say("I like figs")
    await desk.say("I have asthma", traits=IDENTITY)
    assert (flowed.status, flowed.risk_level) == ("APPROVED", "LOW")
    assert (await desk.memory(flowed.claim_id)).review_status == "unreviewed"
    assert [(p.claim_text, p.risk_level) for p in await desk.pending()] == [
        ("I have asthma", "HIGH"),
        ("I like figs", "MEDIUM"),
    ]


async def test_flow_commits_the_users_own_claims_as_trusted_but_unreviewed(desk):
    await desk.set_policy("flow")
    memory = await desk.memory((await desk.say("I like figs")).claim_id)
    assert (memory.review_status, memory.trusted) == ("unreviewed", True)
    assert (await desk.say("Bo likes pears", by=await desk.token("agent"))).status == "PENDING"
    assert (await desk.say("I have asthma", traits=IDENTITY)).status == "PENDING"
    assert (await desk.say("I had soup", 0.3, source={"kind": "import"})).status == "PENDING"


async def test_the_policy_at_the_commit_decides_not_the_one_that_the_worker_saw(desk):
    await desk.submit("I had soup", 0.3)
    judged = await desk.judge((await desk.extract())[0])
    await desk.set_policy("strict")
    assert await desk.apply_verdict(judged) == "waiting"
    assert "strict" in (await desk.card(judged)).risk_reasons[-1]


async def test_of_two_racing_rivals_neither_flows_even_if_the_later_settles_first(desk):
    desk.relate("The gate was open", "contradiction", "The gate was shut")
    await desk.submit("The gate was open", 0.3)
    await desk.submit("The gate was shut", 0.3)
    judged = [await desk.judge(message) for message in await desk.extract()]
    for message in reversed(judged):
        await desk.apply_verdict(message)
    assert [p.risk_level for p in await desk.pending()] == ["HIGH", "HIGH"]


async def test_a_duplicate_waits_for_an_original_in_flight(desk):
    texts = ["Our van is blue", "We have a blue van", "The van we own is blue"]
    desk.relate(texts[0], "duplicate", texts[1])
    desk.relate(texts[1], "duplicate", texts[2])
    for text in texts:
        await desk.submit(text)
    judged = [await desk.judge(message) for message in await desk.extract()]
    assert [await desk.apply_verdict(m) for m in reversed(judged)] == [
        "in_flight",
        "in_flight",
        "waiting",
    ]
    (card,) = await desk.pending()
    assert [source.excerpt for source in card.sources] == texts
    assert len(await desk.events("INGEST_DONE")) == 3


async def test_a_conflict_marks_both_sides_and_raises_the_waiting_one(desk):
    desk.relate("Standup is at 9", "contradiction", "Standup is at 10")
    first = await desk.say("Standup is at 9")
    second = await desk.say("Standup is at 10")
    raised = await desk.card(first)
    assert (first.risk_level, raised.risk_level) == ("MEDIUM", "HIGH")
    assert raised.version > first.version
    assert ([c.id for c in raised.conflicts], [c.id for c in second.conflicts]) == (
        [second.id],
        [first.id],
    )
    await desk.decide(second, "REJECT")
    lowered = await desk.card(first)
    assert (lowered.status, lowered.risk_level, lowered.conflicts) == ("PENDING", "MEDIUM", [])


async def test_a_merge_hides_no_conflict(desk):
    memory = await desk.believe("I am vegan")
    original = await desk.say("I eat steak weekly")
    desk.relate("I eat steak weekly", "duplicate", "Every week I eat meat, a steak")
    desk.relate("I am vegan", "contradiction", "Every week I eat meat, a steak")
    assert (await desk.say("Every week I eat meat, a steak")).duplicate_of == original.id
    card = await desk.card(original)
    assert (card.risk_level, card.affected_claim_ids) == ("HIGH", [memory.claim_id])


async def test_a_finding_about_words_that_were_since_edited_is_dropped(desk):
    original = await desk.say("Our van is blue")
    desk.relate("Our van is blue", "duplicate", "We have a blue van")
    await desk.submit("We have a blue van")
    judged = await desk.judge((await desk.extract())[0])
    await desk.decide(original, "EDIT", new_text="Our van is dented")
    assert await desk.apply_verdict(judged) == "waiting"


async def test_the_same_words_from_another_speaker_or_with_another_expiry_stay_apart(desk):
    await desk.say("I like figs", speaker="Al")
    assert (await desk.say("I like figs", speaker="Bo")).status == "PENDING"
    expiring = {"expires_at": "2040-01-01T00:00:00Z"}
    assert (await desk.say("I like figs", speaker="Al", claim=expiring)).status == "PENDING"
    assert (await desk.say("i like figs.", speaker="Al")).status == "MERGED"


async def test_two_different_unrevoked_agents_make_a_quorum(desk):
    first, second, third = [await desk.token("agent") for _ in range(3)]
    proposal = await desk.say("CI runs on push", 0.1, by=first)
    await desk.say("CI runs on push", by=first)
    await desk.ledger.write(tokens.revoke, first.id, OWNER)
    await desk.say("CI runs on push", by=second)
    assert await desk.believed() == []
    await desk.say("CI runs on push", by=third)
    memory = await desk.memory((await desk.card(proposal)).claim_id)
    assert (memory.review_status, memory.trusted) == ("unreviewed", False)
    assert memory.perspective_id == "system"


async def test_a_quorum_never_commits_what_was_deferred_or_undone(desk):
    agents = [await desk.token("agent") for _ in range(3)]
    await desk.decide(await desk.say("CI runs on push", by=agents[0]), "DEFER")
    await desk.say("CI runs on push", by=agents[1])
    undone = await desk.say("Builds use make", by=await desk.token("main-agent"))
    await desk.undo(undone.decision_id)
    for agent in agents:
        await desk.say("Builds use make", by=agent)
    assert await desk.believed() == []


async def test_what_was_rejected_is_not_asked_again_from_the_same_source(desk):
    await desk.decide(await desk.say("I like figs", source={"ref": "m1"}), "REJECT")
    assert await desk.say("I like figs", source={"ref": "m1"}) is None
    assert (await desk.say("I like figs", source={"ref": "m2"})).status == "PENDING"


async def test_only_a_reviewer_reads_someone_elses_uncommitted_text(desk):
    agent = await desk.token("agent")
    desk.relate("I sold the flat", "contradiction", "User owns a flat")
    private = await desk.say("I sold the flat", traits=IDENTITY)
    own = await desk.card(await desk.say("User owns a flat", by=agent), viewer=agent)
    assert [conflict.text for conflict in own.conflicts] == [private.id]
    assert "sold" not in own.model_dump_json()
    with pytest.raises(Forbidden):
        await desk.card(private, viewer=agent)
