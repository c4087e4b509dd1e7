"""Claims that travel together."""

from memwarden.bus.messages import BATCH, Registration
from memwarden.ledger import claims, registry, submissions, work
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from tests.support.desk import OWNER, bag_of_words


async def submit(desk, texts):
    stated = Submission(claims=[{"text": text, "confidence": 0.9} for text in texts])
    await desk.ledger.write(
        submissions.accept, desk.workspace, prepare(stated, OWNER, desk.clock()), OWNER
    )


async def test_long_neighbours_are_answered_in_parts_that_fit_a_message(desk):
    await submit(desk, [f"{n} " + '倉庫"' * 660 for n in range(40)])
    asked = [
        Registration(proposal_id=c.id, text=c.claim_text, model="bag", vector=vector.tobytes())
        for c in await desk.extract()
        for vector in [bag_of_words(c.claim_text)]
    ]
    places = await desk.ledger.write(lambda tx: [registry.register(tx, each) for each in asked])
    reply = await desk.ledger.read(registry.neighbourhoods, asked[-BATCH:], places[-BATCH:])
    assert 1 < len(reply.items) < BATCH
    assert len(reply.model_dump_json().encode()) < 2**20
    assert {n.text for n in reply.items[0].neighbours} == {each.text for each in asked[:-BATCH]}


async def test_two_claims_are_neighbours_whichever_passes_the_gate_first(desk):
    await submit(desk, ["The shed roof leaks badly", "The shed roof is tin"])
    first, second = [await desk.judge(each) for each in await desk.extract()]
    for each in (second, first):
        await desk.apply_verdict(each)
    for own, other in ((first, second), (second, first)):
        row = await desk.ledger.read(claims.get, own.id)
        assert [each["id"] for each in await desk.ledger.read(claims.closest, row)] == [other.id]


async def test_the_window_widens_with_the_workers_up_to_a_limit(desk, monkeypatch):
    await submit(desk, [f"Shelf {n} is full" for n in range(200)])
    released = await desk.extract()
    assert work.WINDOW - BATCH < len(released) <= work.WINDOW
    assert not await desk.ledger.read(work.has_releasable)
    while more := await desk.ledger.write(work.release, 1):
        released += more
    assert work.WINDOW + 4 * BATCH < len(released) <= work.WINDOW + 5 * BATCH
    monkeypatch.setattr(work, "MOST_WORKERS", 1)
    assert not await desk.ledger.read(work.has_releasable, 64)
