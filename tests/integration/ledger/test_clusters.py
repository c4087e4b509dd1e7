import pytest

from memwarden.errors import Conflict
from memwarden.ledger.journal import Author
from memwarden.model.decision import ClusterRequest
from memwarden_services.decider import decisions
from memwarden_services.review import clusters
from tests.support.desk import OWNER

SIMILAR = [f"Nightly backups upload to cold storage {how}" for how in ("zipped", "signed", "twice")]


async def grouped(desk):
    return await desk.ledger.read(clusters.waiting_clusters, "default", OWNER)


async def decide(desk, ids, decision, **options):
    request = ClusterRequest(ids=ids, decision=decision, **options)
    return await desk.ledger.write(
        decisions.decide_cluster, "default", Author.person(OWNER), request
    )


async def test_a_cluster_becomes_one_memory_and_undo_parts_it_again(desk):
    await desk.say("I like figs")
    for number, text in enumerate(SIMILAR):
        await desk.say(text, claim={"tags": [f"m{number}"]})
    found = await grouped(desk)
    assert [cluster.member_count for cluster in found.items] == [3, 1]
    assert not found.truncated
    assert not found.degraded

    decision = await decide(desk, found.items[0].ids, "APPROVE")
    memory = await desk.memory(decision.claim_id)
    assert memory.text == found.items[0].draft
    assert all(text in memory.text for text in SIMILAR)
    assert (len(memory.sources), memory.metadata.tags) == (3, ["m0", "m1", "m2"])
    assert {(await desk.card(each)).duplicate_of for each in decision.absorbed_ids} == {memory.id}

    await desk.undo(decision)
    await desk.drain()
    assert [cluster.ids for cluster in (await grouped(desk)).items] == [c.ids for c in found.items]


async def test_one_absorbed_member_can_be_taken_back_out(desk):
    ids = [(await desk.say(text)).id for text in SIMILAR]
    await decide(desk, ids, "EDIT", new_text="Backups upload nightly")
    await desk.decide(ids[2], "RESTORE")
    assert [p.claim_text for p in await desk.pending()] == [SIMILAR[2]]
    assert await desk.believed() == ["Backups upload nightly"]


async def test_claims_that_conflict_are_never_merged(desk):
    desk.relate(SIMILAR[0], "contradiction", SIMILAR[2])
    ids = [(await desk.say(text)).id for text in SIMILAR]
    assert all(not {ids[0], ids[2]} <= set(c.ids) for c in (await grouped(desk)).items)
    with pytest.raises(Conflict, match="cannot be merged"):
        await decide(desk, ids, "APPROVE")
    assert len(await desk.pending()) == 3


async def test_a_cluster_is_decided_whole_or_not_at_all(desk):
    ids = [(await desk.say(text)).id for text in SIMILAR]
    with pytest.raises(Conflict, match="has changed"):
        await decide(desk, ids, "DISMISS", versions={ids[2]: 9})
    assert len(await desk.pending()) == 3
    await decide(desk, ids, "DISMISS")
    assert await desk.pending() == []


async def test_truncation_and_degradation_are_reported(desk, monkeypatch):
    monkeypatch.setattr(clusters, "MAX_CLUSTERED", 2)
    await desk.say(SIMILAR[0])
    await desk.say(SIMILAR[1])
    await desk.say(SIMILAR[2], traits={"unchecked": "models"})
    found = await grouped(desk)
    assert (found.truncated, found.degraded) == (True, True)
    assert sorted(cluster.draft for cluster in found.items) == sorted(SIMILAR[1:])
