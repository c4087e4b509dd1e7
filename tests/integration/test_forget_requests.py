import pytest

from memwarden.errors import Conflict, NotFound
from memwarden.ledger.journal import Author
from memwarden_services.memories import forgetting
from tests.support.desk import ALL, OWNER

FACT = "The spare key is under the blue pot."


async def ask(desk, memory_id, by, reason=None):
    return await desk.ledger.write(forgetting.request, desk.workspace, memory_id, by, reason)


async def settle(desk, request, *, confirmed, workspace="default"):
    return await desk.ledger.write(
        forgetting.answer, workspace, Author.person(OWNER), request.id, confirmed=confirmed
    )


async def waiting(desk):
    return (await desk.ledger.read(forgetting.waiting, desk.workspace, ALL)).items


@pytest.fixture
async def memory_id(desk):
    return (await desk.believe(FACT)).claim_id


@pytest.fixture
async def asked(desk, memory_id):
    return await ask(desk, memory_id, await desk.token("agent"), "It was moved.")


async def test_no_policy_or_number_of_agents_grants_a_request(desk, memory_id, asked):
    await desk.set_policy("flow")
    for role in ("agent", "main-agent", "app"):
        again = await ask(desk, memory_id, await desk.token(role))
        assert (again.id, again.reason) == (asked.id, None)
    await desk.drain()

    assert await desk.believed() == [FACT]
    assert await waiting(desk) == [asked]
    assert [event.actor for event in await desk.events("FORGET_REQUESTED")] == ["agent:agent"]


@pytest.mark.parametrize(("confirmed", "believed"), [(True, []), (False, [FACT])])
async def test_either_answer_can_be_undone(desk, asked, confirmed, believed):
    decision = await settle(desk, asked, confirmed=confirmed)
    assert (await desk.believed(), await waiting(desk)) == (believed, [])
    with pytest.raises(Conflict, match="already"):
        await settle(desk, asked, confirmed=not confirmed)

    await desk.undo(decision)
    assert (await desk.believed(), await waiting(desk)) == ([FACT], [asked])


async def test_what_was_declined_can_be_asked_anew(desk, memory_id, asked):
    await settle(desk, asked, confirmed=False)
    anew = await ask(desk, memory_id, await desk.token("app"), "Really.")
    assert await waiting(desk) == [anew]


async def test_a_request_lapses_with_its_memory(desk, memory_id, asked):
    await desk.decide(await desk.say("The key is in the shed."), "SUPERSEDE", claim_ids=[memory_id])

    assert await waiting(desk) == []
    with pytest.raises(Conflict, match="lapsed"):
        await settle(desk, asked, confirmed=True)
    with pytest.raises(Conflict, match="superseded"):
        await ask(desk, memory_id, OWNER)


async def test_a_request_is_settled_only_in_its_own_workspace(desk, asked):
    with pytest.raises(NotFound):
        await settle(desk, asked, confirmed=True, workspace="other")
