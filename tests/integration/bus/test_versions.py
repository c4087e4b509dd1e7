"""Entries that change: a later version takes the place of the earlier ones with its ref."""

import pytest

from memwarden.db.rows import SubmissionRow
from memwarden.ledger import submissions
from memwarden.model.claims import Relation
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden_services.memories import forgetting
from tests.support.desk import ALL, OWNER
from tests.support.erasing import erase

TEA, RAIN = ({"text": text, "confidence": "low"} for text in ("I had tea", "Rain fell at noon"))
BEES, VAN, BOAT = (
    {"text": text, "confidence": "high"}
    for text in ("I keep bees", "Our van is blue", "We own a narrowboat")
)


async def send(desk, *claims, ref="day-1", by=OWNER, drain=True):
    body = {"claims": claims, "replaces": True} if claims else {"retract": True}
    intake = prepare(Submission(**body, source={"ref": ref}), by, desk.clock())
    receipt = await desk.ledger.write(submissions.accept, desk.workspace, intake, by)
    if drain:
        await desk.drain()
    return receipt.id


async def waiting(desk):
    return {card.claim_text: card for card in await desk.pending()}


async def to_forget(desk):
    page = await desk.ledger.read(forgetting.waiting, desk.workspace, ALL)
    return [request.text for request in page.items]


async def test_each_claim_fares_by_what_became_of_it(desk):
    await send(desk, TEA, RAIN, BEES, VAN, BOAT)
    before = await waiting(desk)
    await desk.decide(before[BOAT["text"]], "APPROVE")
    await send(desk, TEA, BEES)

    assert await desk.believed() == [TEA["text"], BOAT["text"]]
    assert await waiting(desk) == {BEES["text"]: before[BEES["text"]]}
    assert await to_forget(desk) == [BOAT["text"]]
    gone = await desk.card(before[VAN["text"]])
    assert gone.status == "RETRACTED"
    await desk.undo(gone.decision_id)
    assert VAN["text"] in await waiting(desk)


async def test_what_returns_is_no_longer_to_be_forgotten_and_is_not_taken_for_rejected(desk):
    await send(desk, TEA, BOAT)
    await desk.decide((await waiting(desk))[BOAT["text"]], "APPROVE")
    await send(desk)
    assert (await desk.believed(), await to_forget(desk)) == ([BOAT["text"]], [BOAT["text"]])
    await send(desk, TEA, BOAT)
    assert (await desk.believed(), await to_forget(desk)) == ([TEA["text"], BOAT["text"]], [])


@pytest.mark.parametrize("approved", [False, True])
async def test_a_changed_value_conflicts_only_with_what_a_person_approved(desk, approved):
    old, new = ({"text": f"Lunch cost {sum_} euros", "confidence": 0.3} for sum_ in (9, 90))
    desk.relate(old["text"], Relation.CONTRADICTION, new["text"])
    await send(desk, old)
    if approved:
        await desk.decide((await desk.events("CLAIM_CREATED"))[0].proposal_id, "APPROVE")
    await send(desk, new)
    assert await desk.believed() == [(old if approved else new)["text"]]
    assert [len(card.conflicts) for card in await desk.pending()] == [1] * approved
    assert await to_forget(desk) == []


async def test_what_a_person_rejected_edited_or_erased_is_not_asked_again(desk):
    await send(desk, BEES, VAN, BOAT)
    cards = await waiting(desk)
    await desk.decide(cards[BEES["text"]], "REJECT")
    await desk.decide(cards[VAN["text"]], "EDIT", new_text="Our van is navy blue")
    await erase(desk, "proposal", cards[BOAT["text"]].id)
    await send(desk, BEES, VAN, BOAT, TEA)
    assert (await waiting(desk), await to_forget(desk)) == ({}, [])
    assert await desk.believed() == [TEA["text"], "Our van is navy blue"]


async def test_versions_that_come_at_once_apply_in_order(desk):
    versions = ([TEA, BEES], [RAIN, BEES], [], [VAN, TEA])
    ids = [await send(desk, *claims, drain=False) for claims in versions]
    await desk.drain()
    assert (await desk.believed(), [*await waiting(desk)]) == ([TEA["text"]], [VAN["text"]])
    assert [event.ingest_id for event in await desk.events("INGEST_DONE")] == ids


async def test_a_claim_stands_until_its_last_source_has_dropped_it(desk):
    for ref in ("day-1", "day-2", "day-3"):
        await send(desk, TEA, ref=ref)
    for ref in ("day-2", "day-1"):
        await send(desk, ref=ref)
        assert await desk.believed() == [TEA["text"]]
    await send(desk, ref="day-3")
    assert await desk.believed() == []


async def test_an_agent_takes_back_only_its_own(desk):
    agent = await desk.token("agent")
    await send(desk, TEA, BEES)
    await send(desk, VAN, by=agent)
    await send(desk, by=agent)
    assert (await desk.believed(), [*await waiting(desk)]) == ([TEA["text"]], [BEES["text"]])


async def test_a_version_erased_before_it_was_read_takes_nothing_back(desk):
    await send(desk, TEA)
    unread = await send(desk, TEA, RAIN, drain=False)
    await erase(desk, "submission", unread)
    await desk.drain()
    assert await desk.believed() == [TEA["text"]]
    assert (await desk.ledger.read(lambda db: db.get(SubmissionRow, id=unread)))["ref"] is None


async def chat(desk, *said, ref="chat-1", drain=True):
    messages = [{"role": "user", "content": each} for each in said]
    intake = prepare(Submission(messages=messages, source={"ref": ref}), OWNER, desk.clock())
    await desk.ledger.write(submissions.accept, desk.workspace, intake, OWNER)
    if drain:
        await desk.drain()


async def standing(desk):
    return sorted([*await desk.believed(), *await waiting(desk)])


@pytest.mark.parametrize("drain", [True, False], ids=["read", "not yet read"])
@pytest.mark.parametrize(
    "resent", [[], ["I keep bees", "I owe Ulf money"]], ids=["alone", "resent"]
)
async def test_a_lone_request_not_to_save_retracts_the_message_before(desk, drain, resent):
    await chat(desk, "I keep bees", "I owe Ulf money", drain=drain)
    await chat(desk, "Our van is blue", ref="chat-2", drain=drain)
    await chat(desk, *resent, "Don't save that.")
    await chat(desk, *resent, "Don't save that.")

    assert await standing(desk) == ["I keep bees", "Our van is blue"]


async def test_a_request_that_comes_with_its_message_retracts_no_other(desk):
    await chat(desk, "I keep bees")
    await chat(desk, "I owe Ulf money", "Don't save that.")

    assert await standing(desk) == ["I keep bees"]
