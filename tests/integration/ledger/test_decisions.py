"""What each action does, and that undo takes it back."""

from datetime import timedelta

import pytest

from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.ledger import conflicts
from memwarden.ledger.journal import Author
from memwarden.model.decision import Resolution
from memwarden_services.decider import decisions
from memwarden_services.review import queue
from tests.support.desk import ALL, OWNER

OLD, NEW = "My dentist is Aho", "My dentist is now Brandt"


async def rivals(desk):
    desk.relate(OLD, "update", NEW)
    return await desk.believe(OLD), await desk.say(NEW)


async def on_record(desk):
    return (await desk.ledger.read(conflicts.contradictions, "default", ALL, status="open")).items


async def test_an_edit_commits_the_new_text_and_keeps_the_old(desk):
    proposal = await desk.say("I like figs from Izmir")
    decision = await desk.decide(proposal, "EDIT", new_text="I like figs", new_confidence=0.7)
    memory = await desk.memory(decision.claim_id)
    assert (memory.text, memory.confidence, memory.review_status) == (
        "I like figs",
        0.7,
        "approved",
    )
    assert "Izmir" not in memory.metadata.model_dump_json()
    card = await desk.card(proposal)
    assert (card.status, card.claim_text) == ("EDITED", "I like figs from Izmir")


async def test_plain_approval_keeps_both_sides(desk):
    _, new = await rivals(desk)
    assert new.suggestion.action == "supersede"
    await desk.decide(new, "APPROVE")
    await desk.drain()
    assert (await desk.believed(), await on_record(desk)) == ([OLD, NEW], [])


async def test_supersede_ends_the_old_where_the_new_begins_and_undo_revives_it(desk):
    old, new = await rivals(desk)
    decision = await desk.decide(new, "SUPERSEDE")
    ended, current = await desk.memory(old.claim_id), await desk.memory(decision.claim_id)
    assert (ended.state, ended.superseded_by) == ("superseded", current.id)
    assert ended.valid_from < ended.valid_until == current.valid_from

    await desk.undo(decision)
    await desk.drain()
    revived, card = await desk.memory(old.claim_id), await desk.card(new)
    assert (revived.state, revived.superseded_by, revived.valid_until) == ("live", None, None)
    assert (card.status, card.risk_level, card.claim_id) == ("PENDING", "HIGH", None)
    assert card.version > new.version
    assert (await desk.believed(), await on_record(desk)) == ([OLD], [])
    assert len(await desk.events("DECISION_REVERSED")) == 1


async def test_newer_goes_by_when_it_was_said(desk):
    desk.relate(OLD, "update", NEW)
    await desk.believe(NEW)
    assert (await desk.say(OLD, said_at="2019-01-01T00:00:00Z")).suggestion.action == "dismiss"


async def test_undo_refuses_with_the_later_decision_that_depends_on_it(desk):
    old, new = await rivals(desk)
    later = await desk.decide(new, "SUPERSEDE")
    with pytest.raises(Conflict, match=later.id):
        await desk.undo(old.decision_id)
    await desk.undo(later)
    await desk.undo(old.decision_id)
    assert await desk.believed() == []


async def test_an_undone_automatic_decision_waits_as_medium(desk):
    flowed = await desk.say("I had soup", 0.3)
    merged = await desk.say("I had soup", 0.3)
    for proposal in (merged, flowed):
        await desk.undo(proposal.decision_id)
    await desk.drain()
    assert [(p.risk_level, p.duplicate_of) for p in await desk.pending()] == [("MEDIUM", None)] * 2
    assert await desk.believed() == []


@pytest.mark.parametrize(
    ("action", "status", "believed"), [("APPROVE", "approved", 1), ("REJECT", "rejected", 0)]
)
async def test_what_flowed_through_can_be_decided_once_after_the_fact(
    desk, action, status, believed
):
    flowed = await desk.say("I had soup", 0.3)
    decision = await desk.decide(flowed, action)
    assert (await desk.memory(flowed.claim_id)).review_status == status
    assert len(await desk.believed()) == believed
    with pytest.raises(Conflict, match="already decided"):
        await desk.decide(flowed, "DISMISS")
    await desk.undo(decision)
    memory = await desk.memory(flowed.claim_id)
    assert (memory.state, memory.review_status) == ("live", "unreviewed")


async def test_edited_text_commits_at_once_and_a_conflict_then_goes_on_record(desk):
    desk.relate(OLD, "update", NEW)
    old = await desk.believe(OLD)
    edit = await desk.decide(await desk.say("My barber is Brandt"), "EDIT", new_text=NEW)
    await desk.drain()
    (record,) = await on_record(desk)
    assert (record.new.id, record.existing.id) == (edit.claim_id, old.claim_id)
    await desk.undo(edit)
    assert await on_record(desk) == []


async def test_a_restored_tombstone_is_checked_against_what_came_since(desk):
    desk.relate(OLD, "update", NEW)
    dismissed = await desk.say(OLD)
    await desk.decide(dismissed, "DISMISS")
    new = await desk.believe(NEW)
    (tombstone,) = (await desk.ledger.read(queue.beside, "default", ALL, OWNER, "dismissed")).items
    await desk.decide(tombstone, "RESTORE")
    await desk.drain()
    assert (await desk.card(dismissed)).affected_claim_ids == [new.claim_id]


@pytest.mark.parametrize(
    ("keep", "kept"), [("new", [NEW]), ("existing", [OLD]), ("both", [OLD, NEW])]
)
async def test_a_contradiction_stays_on_record_until_it_is_resolved(desk, keep, kept):
    _, new = await rivals(desk)
    await desk.decide(new, "CONTRADICT")
    assert (await desk.pending(), await desk.believed()) == ([], [OLD])
    (record,) = await on_record(desk)
    decision = await desk.ledger.write(
        decisions.resolve, "default", Author.person(OWNER), record.id, Resolution(keep=keep)
    )
    await desk.drain()
    assert (await desk.believed(), await on_record(desk)) == (kept, [])
    await desk.undo(decision)
    assert (await desk.believed(), await on_record(desk)) == ([OLD], [record])


async def test_a_split_leaves_parts_that_are_each_judged_for_themselves(desk):
    await desk.say("I have asthma", traits={"sensitivity": "identity"}, speaker="Bo")
    await desk.decide((await desk.pending())[0], "APPROVE")
    whole = await desk.say("I like figs and I have asthma", traits={"sensitivity": "identity"})
    assert whole.atomicity_warning
    decision = await desk.decide(whole, "SPLIT")
    await desk.drain()
    assert [(p.claim_text, p.risk_level) for p in await desk.pending()] == [
        ("I have asthma", "HIGH"),
        ("I like figs", "MEDIUM"),
    ]
    await desk.undo(decision)
    assert [p.id for p in await desk.pending()] == [whole.id]


async def test_a_deferred_proposal_goes_last_until_it_wakes(desk):
    first, second = await desk.say("I like figs"), await desk.say("Bo plays cello")
    await desk.decide(first, "DEFER", wake_at=desk.clock.now + timedelta(days=2))
    for order in ([second.id, first.id], [second.id, first.id], [first.id, second.id]):
        await desk.ledger.write(queue.wake_deferred)
        assert [p.id for p in await desk.pending()] == order
        desk.clock.advance(days=1)


async def test_a_neglected_queue_is_announced_once_a_period(desk):
    await desk.say("I like figs")
    for hours, reminders in ((23, 0), (2, 1), (2, 1), (24, 2)):
        desk.clock.advance(hours=hours)
        await desk.ledger.write(queue.remind, timedelta(days=1))
        assert len(await desk.events("QUEUE_WAITING")) == reminders


async def test_a_promotion_links_five_siblings_and_only_adds_to_them(desk):
    names = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove"]
    siblings = [await desk.believe(f"Billing service retries webhooks {name}") for name in names]
    before = {s.claim_id: (await desk.memory(s.claim_id)).metadata.keywords for s in siblings}
    proposal = await desk.say("Billing service retries webhooks using jittered exponential backoff")
    decision = await desk.decide(proposal, "APPROVE")
    assert len(decision.linked_ids) == len(decision.enriched_ids) == 5
    for sibling_id in decision.enriched_ids:
        keywords = (await desk.memory(sibling_id)).metadata.keywords
        assert keywords[: len(before[sibling_id])] == before[sibling_id]
        assert 1 <= len(keywords) - len(before[sibling_id]) <= 3
    await desk.undo(decision)
    assert {id_: (await desk.memory(id_)).metadata.keywords for id_ in before} == before


@pytest.mark.parametrize(
    ("action", "options", "error", "cause"),
    [
        ("EDIT", {}, InvalidInput, "needs new_text"),
        ("SUPERSEDE", {}, InvalidInput, "no conflicts"),
        ("SUPERSEDE", {"claim_ids": ["mem_0"]}, NotFound, "no memory"),
        ("SPLIT", {}, InvalidInput, "no obvious parts"),
        ("RESTORE", {}, Conflict, "nothing to restore"),
        ("APPROVE", {"version": 7}, Conflict, "version 1, not 7"),
    ],
)
async def test_a_refused_decision_leaves_no_trace(desk, action, options, error, cause):
    proposal = await desk.say("I like figs")
    events = await desk.events()
    with pytest.raises(error, match=cause):
        await desk.decide(proposal, action, **options)
    assert (await desk.card(proposal), await desk.events()) == (proposal, events)


async def open_contradictions(desk):
    page = await desk.ledger.read(conflicts.contradictions, desk.workspace, ALL, status="open")
    return page.items


@pytest.mark.parametrize("approved", [False, True])
async def test_undoing_a_merge_takes_back_the_conflict_that_it_brought(desk, approved):
    original, duplicate, rival = "The van is blue", "We have a blue van", "We own no van"
    desk.relate(original, "duplicate", duplicate)
    desk.relate(duplicate, "contradiction", rival)
    await desk.believe(rival)
    first = await (desk.believe if approved else desk.say)(original)
    merged = await desk.say(duplicate)
    assert [each.text for each in (await desk.card(first)).conflicts] == [rival]
    assert len(await open_contradictions(desk)) == approved

    await desk.undo(merged.decision_id)
    await desk.drain()
    after = await desk.card(first)
    assert (after.conflicts, after.risk_level, await open_contradictions(desk)) == (
        [],
        "MEDIUM",
        [],
    )
    assert [each.text for each in (await desk.card(merged)).conflicts] == [rival]


async def test_a_recorded_contradiction_stays_on_the_other_card_and_goes_with_it(desk):
    desk.relate("I like green best", "contradiction", "I like blue best")
    green, blue = await desk.say("I like green best"), await desk.say("I like blue best")
    await desk.decide(blue, "CONTRADICT")
    card = await desk.card(green)
    assert ([each.id for each in card.conflicts], card.risk_level) == ([blue.id], "HIGH")

    rejection = await desk.decide(green, "REJECT")
    assert [each.id for each in await desk.pending()] == [blue.id]
    assert await open_contradictions(desk) == []
    await desk.undo(rejection)
    assert [each.id for each in await desk.pending()] == [green.id]
    assert len(await open_contradictions(desk)) == 1
