"""What was said can be searched, apart from what is believed."""

from memwarden.db.paging import Window
from memwarden.ledger import workspaces
from memwarden.model.access import WorkspaceChange
from memwarden.model.erasure import Erasable
from memwarden_services.erasure.erase import erase
from memwarden_services.recall import passages, said
from memwarden_services.recall.service import index_passages
from tests.support.desk import OWNER, Desk
from tests.support.shelf import BAG, Shelf


async def search(shelf, text, *, model=BAG, skipped=False, workspace="default"):
    while await index_passages(shelf.ledger, model, None):
        pass
    return await shelf.ledger.read(said.search, workspace, text, Window(), model, skipped=skipped)


async def texts(shelf, text, **options):
    return [turn.text for turn in (await search(shelf, text, **options)).items]


async def test_turns_are_found_whatever_became_of_them(desk, shelf):
    await shelf.talk(("Piet", "Where is the ladder?"), ("Noor", "[I lent the ladder to Olu.]"))
    await Shelf(Desk(desk.ledger, desk.clock, "other")).talk(("Kim", "The ladder is rusty."))
    for model in (None, BAG):
        found = await search(shelf, "Who has the ladder that Noor lent?", model=model)
        assert [[c.state for c in turn.claims] for turn in found.items] == [["waiting"], []]
        assert found.degraded == (model is None)
    assert await texts(shelf, "ladder", skipped=True) == ["Where is the ladder?"]
    assert await texts(shelf, "quasars") == await texts(shelf, "ladder", workspace="none") == []


async def test_a_hit_points_at_the_passage_that_matches(shelf):
    await shelf.talk(("Noor", "The weather was dull all day. " * 30 + "The stopcock is upstairs."))
    (hit,) = (await search(shelf, "stopcock")).items
    assert hit.text[slice(*hit.span)].endswith("The stopcock is upstairs.")
    assert hit.span[0] > 600


async def test_erasing_reaches_a_turn_even_while_it_is_being_indexed(desk, shelf):
    (card,) = await shelf.talk(("Noor", "Good morning. [I take lithium daily.]"))
    await shelf.talk(("Piet", "So you take lithium daily. Lovely weather."))
    stale = passages.indexed(await desk.ledger.read(passages.pending, BAG.name), BAG)
    await desk.ledger.write(erase, desk.workspace, Erasable.PROPOSAL, card.id, OWNER.actor)
    await desk.ledger.write(passages.store, BAG.name, stale)
    assert await texts(shelf, "lithium") == []
    assert len(await texts(shelf, "weather")) == 1


async def test_only_turns_without_claims_go_when_their_time_is_up(desk, shelf):
    await shelf.talk(("Piet", "Where is the ladder?"), ("Noor", "[I lent the ladder to Olu.]"))
    assert await desk.ledger.read(said.retention) == []
    change = WorkspaceChange(keep_turns_days=30)
    await desk.ledger.write(workspaces.configure, desk.workspace, change, OWNER)
    (setting,) = await desk.ledger.read(said.retention)
    for days, left in ((29, 2), (2, 1)):
        desk.clock.advance(days=days)
        await desk.ledger.write(said.clear, await desk.ledger.read(said.outdated, **setting))
        assert len(await texts(shelf, "ladder")) == left
    assert await texts(shelf, "ladder") == ["I lent the ladder to Olu."]


async def test_what_a_producer_stated_goes_with_its_turn(desk):
    entry = {"source": {"ref": "day-1"}, "replaces": True}
    await desk.say("I row", **entry)
    await desk.say("I row", claim={"excerpt": "I row, and drink"}, **entry)
    await desk.ledger.write(said.clear, await desk.ledger.read(said.outdated, "default", 0))
    assert await desk.ledger.read(lambda db: db.column("SELECT excerpt FROM turns")) == [None] * 2
