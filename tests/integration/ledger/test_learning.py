from memwarden.ledger import learning
from memwarden.ledger.journal import Author
from tests.support.desk import OWNER


async def listed(desk):
    return await desk.ledger.read(learning.listed, "default")


async def approve_a_run(desk, length=learning.RUN, start=0):
    return [await desk.believe(f"item{n} weighs gram{n}") for n in range(start, start + length)]


async def set_status(desk, rule, status):
    await desk.ledger.write(learning.set_status, "default", Author.person(OWNER), rule.id, status)


async def test_what_resembles_a_rejected_claim_stops_flowing(desk):
    rejection = await desk.decide(await desk.say("I drank coffee Monday morning", 0.3), "REJECT")
    held = await desk.say("I drank coffee Tuesday morning", 0.3)
    assert (held.status, held.risk_level, held.suggestion.action) == ("PENDING", "MEDIUM", "reject")
    assert (await desk.say("Bo fixed his bike", 0.3)).status == "APPROVED"
    await desk.undo(rejection)
    assert (await desk.say("I drank coffee Friday morning", 0.3)).status == "APPROVED"


async def test_decisions_reorder_what_waits(desk):
    texts = [
        f"{topic} {n}" for topic in ("Lunch canteen menu", "Parser handles tabs") for n in "xy"
    ]
    lunch, lunch_too, parser, parser_too = [await desk.say(text) for text in texts]
    neutral = await desk.say("Bo plays cello")
    await desk.decide(lunch, "REJECT")
    await desk.decide(parser, "APPROVE")
    queue = await desk.pending()
    assert [p.id for p in queue] == [parser_too.id, neutral.id, lunch_too.id]
    assert any("approved similar" in reason for reason in queue[0].priority_reasons)


async def test_a_rule_is_offered_only_after_an_unbroken_run(desk):
    await approve_a_run(desk, learning.RUN - 1)
    await desk.decide(await desk.say("Bo plays cello"), "REJECT")
    await approve_a_run(desk, learning.RUN - 1, start=20)
    assert await listed(desk) == []
    (last,) = await approve_a_run(desk, 1, start=40)
    assert [(rule.kind, rule.status) for rule in await listed(desk)] == [("fact", "offered")]
    assert (await desk.say("I like figs")).status == "PENDING"
    await desk.undo(last.decision_id)
    assert await listed(desk) == []


async def test_an_accepted_rule_commits_only_harmless_claims_until_it_is_revoked(desk):
    await approve_a_run(desk)
    (rule,) = await listed(desk)
    await set_status(desk, rule, "accepted")
    memory = await desk.memory((await desk.say("I like figs")).claim_id)
    assert (memory.review_status, memory.trusted) == ("unreviewed", True)
    uncovered = [
        await desk.say("I have asthma", traits={"sensitivity": "identity"}),
        await desk.say("Vivo en Cuenca", traits={"unchecked": "language"}),
        await desk.say("Al owns kayaks", source={"kind": "import"}),
        await desk.say("CI runs on push", by=await desk.token("agent")),
    ]
    await set_status(desk, rule, "revoked")
    uncovered.append(await desk.say("Bo plays cello"))
    assert {proposal.status for proposal in uncovered} == {"PENDING"}
