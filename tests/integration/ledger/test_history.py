"""What the screens need of the whole record and the whole queue."""

import pytest

from memwarden.db.paging import Window
from memwarden.ledger.journal import Author
from memwarden.model.decision import Action, DecisionOptions, Resolution
from memwarden.model.memory import MemoryEdit
from memwarden_services.decider import decisions
from memwarden_services.memories import revisions
from memwarden_services.review import clusters, history, queue
from tests.support.desk import ALL, OWNER

PORTO, LISBON = "I live in Porto", "I moved to Lisbon"


async def told(desk, window=ALL, **wanted):
    page = await desk.ledger.read(history.listed, "default", window, **wanted)
    return [each.summary.format(*(it.text for it in each.about)) for each in page.items]


async def rival(desk):
    desk.relate(PORTO, "update", LISBON)
    await desk.believe(PORTO)
    return await desk.say(LISBON)


async def test_a_replacement_names_both_sides(desk):
    await desk.decide(await rival(desk), "SUPERSEDE")
    assert await told(desk) == [f"Replaced {PORTO} with {LISBON}", f"Approved {PORTO}"]


@pytest.mark.parametrize(
    ("keep", "summary"),
    [
        ("new", f"Kept {LISBON} and not {PORTO}"),
        ("existing", f"Kept {PORTO} and not {LISBON}"),
        ("both", f"Kept both {LISBON} and {PORTO}"),
    ],
)
async def test_a_resolution_says_which_side_was_kept(desk, keep, summary):
    await desk.decide(await rival(desk), "CONTRADICT")
    record = await desk.ledger.read(lambda db: db.value("SELECT id FROM contradictions"))
    by = Author.person(OWNER)
    await desk.ledger.write(decisions.resolve, "default", by, record, Resolution(keep=keep))
    assert (await told(desk))[0] == summary


async def test_a_batch_is_one_entry_that_counts_what_an_undo_would_reverse(desk):
    await desk.believe(PORTO)
    made = []
    for text in ("The van is blue", "The kiln is cold", "Bins go out on Tuesdays"):
        by, proposal = Author.person(OWNER, batch_id="batch_1"), await desk.say(text)
        how = (Action.APPROVE, proposal.id, DecisionOptions())
        made.append(await desk.ledger.write(decisions.decide, "default", by, *how))
    assert await told(desk, Window(1)) == ["Approved 3 claims"]
    assert await told(desk, q="KILN") == ["Approved The kiln is cold"]

    await desk.undo(made[-1])
    assert await told(desk, mine=OWNER.actor) == ["Approved 2 claims", f"Approved {PORTO}"]
    await desk.undo("batch_1")
    assert await told(desk, mine=OWNER.actor) == [f"Approved {PORTO}"]
    assert await told(desk, mine="reviewer:another") == []


async def test_unpinning_returns_a_memory_to_the_store_that_was_chosen(desk):
    memory_id = (await desk.believe(PORTO)).claim_id
    for edit in ({"store": "core"}, {"pinned": True}, {"pinned": False}):
        await desk.ledger.write(revisions.edit, "default", OWNER, memory_id, MemoryEdit(**edit))
    assert (await desk.memory(memory_id)).store == "core"
    steps = [f"Unpinned {PORTO}", f"Pinned {PORTO}", f"Moved {PORTO} to core memory"]
    assert await told(desk, Window(3)) == steps


async def test_the_outline_and_the_clusters_are_of_the_whole_queue(desk, monkeypatch):
    monkeypatch.setattr(clusters, "MAX_CLUSTERED", 3)
    alike = [await desk.say(f"Backups upload to cold storage {how}") for how in ("zipped", "twice")]
    others = [await desk.say(f"Shelf{n} holds crate{n}") for n in range(4)]
    await desk.decide(others.pop(), "DEFER")

    (group,) = await desk.ledger.read(queue.outline, "default", "pending", versions=True)
    assert (group.size, set(group.versions)) == (5, {each.id for each in alike + others})
    found = await desk.ledger.read(clusters.in_whole_queue, "default", OWNER)
    assert [set(each.ids) for each in found.items] == [{each.id for each in alike}]
