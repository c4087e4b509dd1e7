"""A dump of several users, each into their own workspace."""

import json

from memwarden.ledger import tokens
from memwarden.model.access import TokenRequest
from memwarden.model.erasure import Erasable
from memwarden_services.erasure import erase
from memwarden_services.imports import per_user, phases
from tests.support.desk import ALL, OWNER

INES, BO = "ines+a@example.invalid", "auth0|42"
SAID = [(INES, "Keeps bees"), (BO, "Plays the oboe"), (INES, "Likes tea"), (None, "Opens at nine")]


def dump(said=SAID):
    return json.dumps([{"id": f"m{n}", "memory": t, "user_id": u} for n, (u, t) in enumerate(said)])


async def shares_of(desk, import_id):
    page = await desk.ledger.read(per_user.listed, desk.workspace, import_id, ALL, OWNER)
    return {
        each.workspace: await desk.beside(each.workspace).finish(each.id) for each in page.items
    }


async def test_each_user_gets_a_preview_in_a_workspace_of_their_own(desk):
    found = await desk.preview_file(dump(), "mem0.json", per_user=True)
    shares = await shares_of(desk, found.id)

    assert (found.user_count, list(await desk.items(found))) == (2, ["Opens at nine"])
    hers = desk.beside(INES)
    assert {item.speaker for item in await hers.item_list(shares[INES])} == {None}
    await hers.commit(shares[INES])
    assert await hers.believed() == ["Keeps bees", "Likes tea"]
    assert await desk.believed() == await desk.beside(BO).believed() == []
    assert list(await desk.beside(BO).items(shares[BO])) == ["Plays the oboe"]

    again = await desk.preview_file(dump(), "mem0.json", per_user=True)
    assert (await shares_of(desk, again.id))[INES].known == 2
    await desk.ledger.write(erase.erase, INES, Erasable.WORKSPACE, INES, OWNER.actor)
    assert list(await shares_of(desk, found.id)) == [BO]


async def test_a_reading_that_is_cut_short_resumes_and_holds_the_shares_back_until_then(desk):
    import_id = await desk.begin(dump(), "mem0.json", per_user=True)
    await desk.read(import_id, stop_after=2)
    assert await desk.ledger.read(phases.under_way) == [import_id]
    await desk.finish(import_id)
    assert len(await desk.ledger.read(phases.under_way)) == 2
    shares = await shares_of(desk, import_id)
    assert {name: each.item_count for name, each in shares.items()} == {INES: 2, BO: 1}


async def test_a_token_writes_only_where_it_may_enter(desk):
    asked = TokenRequest(name="x", role="reviewer", workspaces=["default", BO])
    confined = await desk.ledger.write(tokens.issue, asked, OWNER)
    said = dump([*SAID, ("../up", "Has a cat")])
    found = await desk.preview_file(said, "mem0.json", by=confined, per_user=True)
    assert list(await shares_of(desk, found.id)) == [BO]
    assert found.skipped == {
        "items of users whose workspace this token may not enter": 2,
        "items of users whose id cannot name a workspace": 1,
    }
