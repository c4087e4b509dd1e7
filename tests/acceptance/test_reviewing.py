"""Deciding through the decider, over HTTP."""

from concurrent.futures import ThreadPoolExecutor

CHORES = ["The boiler is in the attic", "Bins go out on Tuesdays", "The ladder hangs in the shed"]


def attempt(api, proposal, action, **body):
    return api.request("POST", f"/api/mrq/proposals/{proposal['id']}/{action}", json=body or None)


def waiting(api, texts):
    return api.ingest(claims=[{"text": text, "confidence": 0.9} for text in texts])["proposals"]


def test_each_decision_answers_as_documented(api):
    kept, refused, later = waiting(api, CHORES)
    answers = [
        attempt(api, kept, "edit", new_text="The boiler is in the loft", new_confidence=0.7),
        attempt(api, refused, "reject", reason="Not accurate"),
        attempt(api, later, "defer"),
    ]
    expected = [
        {"decision": "EDIT", "edited_text": "The boiler is in the loft", "edited_confidence": 0.7},
        {"decision": "REJECT", "reason": "Not accurate"},
        {"decision": "DEFER", "proposal_id": later["id"], "decided_by": "USER"},
    ]
    for answer, fields in zip(answers, expected, strict=True):
        assert answer.json()["success"] is True
        assert fields.items() <= answer.json()["decision"].items()
    assert [api.proposal(p["id"])["status"] for p in (kept, refused)] == ["EDITED", "REJECTED"]
    for view in ("pending", "deferred"):
        assert [p["id"] for p in api.items(f"/api/mrq/{view}")] == [later["id"]]
    assert api.texts() == ["The boiler is in the loft"]
    rejections = api.items("/api/mrq/decisions", decision="REJECT", decided_by="USER")
    assert [decision["claim_text"] for decision in rejections] == [CHORES[1]]


def test_a_repeat_returns_the_first_decision_while_it_stands(api):
    (proposal,) = waiting(api, CHORES[:1])
    first = api.decide(proposal, "approve", version=1)
    assert api.decide(proposal, "approve", version=1) == first
    assert attempt(api.as_role("reviewer"), proposal, "approve").status_code == 409
    assert api.undo(first["id"])["undone_at"]
    assert attempt(api, proposal, "approve", version=1).status_code == 409
    assert api.decide(proposal, "approve")["id"] != first["id"]


def test_two_different_decisions_at_once_give_one_decision_and_one_409(api):
    (proposal,) = waiting(api, CHORES[:1])
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda action: attempt(api, proposal, action), ["approve", "reject"])
    assert sorted(answer.status_code for answer in answers) == [200, 409]
    assert len(api.items("/api/mrq/decisions")) == 1


def test_a_bad_id_fails_alone_and_a_batch_is_undone_as_one(api):
    first, second, stale = [proposal["id"] for proposal in waiting(api, CHORES)]
    ids = [first, "nope", second, stale]
    body = {"decision": "APPROVE", "proposal_ids": ids, "versions": {stale: 9}}
    batch = api.post("/api/mrq/batch", body)
    assert [result["status"] for result in batch["results"]] == [200, 404, 200, 409]
    assert api.post("/api/mrq/batch", body) == batch
    assert api.texts() == sorted(CHORES[:2])
    api.undo(batch["batch_id"])
    assert (api.texts(), len(api.pending())) == ([], 3)


def test_requests_with_one_key_are_one_batch_and_each_is_answered(api):
    first, second = [proposal["id"] for proposal in waiting(api, CHORES[:2])]
    answers = [
        api.post("/api/mrq/batch", {"decision": "APPROVE", "proposal_ids": [each], "key": "k"})
        for each in (first, second, second)
    ]
    assert answers[1] == answers[2]
    assert api.texts() == sorted(CHORES[:2])
    api.undo(answers[0]["batch_id"])
    assert api.texts() == []


def test_the_queue_pages_without_gaps(api):
    waiting(api, [*CHORES, "I have type 1 diabetes"])
    assert api.items("/api/mrq/pending", limit=1) == api.pending()
    assert api.pending()[0]["claim_text"] == "I have type 1 diabetes"


def test_after_a_supersession_only_the_new_side_is_current(api):
    old = api.believe("My dentist is Dr Aho")
    new = api.decide(api.propose("My dentist is now Dr Brandt"), "supersede")["claim_id"]
    assert api.texts() == ["My dentist is now Dr Brandt"]
    assert api.get(f"/api/memories/{old}")["memory"]["superseded_by"] == new


def test_a_card_that_went_stale_shows_its_new_conflict_and_refuses_the_old_version(api):
    api.believe("Standup is at 9")
    first, second = api.propose("Standup is at 10"), api.propose("Standup is at 11")
    replaced = api.decide(first, "supersede")["claim_id"]
    assert attempt(api, second, "supersede", version=second["version"]).status_code == 409
    second = api.proposal(second["id"])
    assert [conflict["id"] for conflict in second["conflicts"]] == [replaced]
    api.decide(second, "supersede", version=second["version"])
    assert api.texts() == ["Standup is at 11"]


def test_one_thing_said_three_ways_is_one_card(api):
    for said in ("I moved to Ghent", "I've moved to Ghent.", "I relocated to Ghent"):
        api.ingest(said)
    (card,) = api.pending()
    assert len(card["sources"]) == 3


def test_moving_back_is_a_new_conflict_and_no_merge_into_the_past(api):
    api.believe("I live in Porto")
    lisbon = api.decide(api.propose("I live in Lisbon"), "supersede")["claim_id"]
    again = api.propose("I live in Porto")
    assert (again["status"], again["duplicate_of"]) == ("PENDING", None)
    assert again["affected_claim_ids"] == [lisbon]


def test_similar_proposals_are_decided_as_one(api):
    similar = [f"The nightly database backup is {done}" for done in ("encrypted", "compressed")]
    waiting(api, [*similar, CHORES[0]])
    cluster, single = api.get("/api/mrq/clusters")["items"]
    assert (cluster["member_count"], single["member_count"]) == (2, 1)
    body = {"ids": cluster["ids"], "decision": "APPROVE", "metadata": {"title": "Backups"}}
    api.post("/api/mrq/clusters/decide", body)
    (memory,) = api.memories()
    assert all(text in memory["text"] for text in similar)
    assert (memory["metadata"]["title"], len(memory["sources"])) == ("Backups", 2)
    assert memory["metadata"]["themes"]


def test_an_end_date_follows_the_words_and_the_reviewer(api):
    def end_of(decision):
        return api.get(f"/api/memories/{decision['claim_id']}")["memory"]["valid_until"]

    api.set_policy("strict")
    parts = ["I am on antibiotics until Tuesday", "I have Crohn's disease"]
    whole = api.propose("I am on antibiotics until Tuesday because of my Crohn's disease.")
    passing, lasting = map(api.proposal, api.decide(whole, "split", texts=parts)["part_ids"])
    assert whole["valid_until"] == passing["valid_until"] is not None
    assert end_of(api.decide(lasting, "approve")) is None
    assert end_of(api.decide(passing, "edit", valid_until="never")) is None

    job = api.propose("I am working at Acme until Friday")
    edit = api.decide(job, "edit", new_text="I work at Acme permanently")
    assert end_of(edit) is None
    api.undo(edit["id"])
    assert api.proposal(job["id"])["valid_until"] == job["valid_until"]

    chosen = api.decide(job, "edit", valid_until="2999-01-01T00:00:00Z")
    for text, end in [
        ("I'm working at Acme until Friday", "2999-01-01T00:00:00Z"),
        ("I own Acme", None),
    ]:
        api.call("PATCH", f"/api/memories/{chosen['claim_id']}", {"text": text})
        assert end_of(chosen) == end


def test_a_batch_does_not_trip_over_the_versions_that_it_raised(api):
    texts = [
        "I live in Bristol",
        *(f"Crate {n} is full" for n in range(20)),
        "I moved to Cardiff in June",
    ]
    api.ingest(claims=[{"text": text, "confidence": 0.9} for text in texts])
    cards = sorted(api.pending(), key=lambda card: texts.index(card["claim_text"]))
    assert cards[0]["conflicts"]
    versions = {card["id"]: card["version"] for card in cards}
    versions[cards[1]["id"]] += 1
    batch = {"decision": "APPROVE", "proposal_ids": list(versions), "versions": versions}

    answer = api.post("/api/mrq/batch", batch)
    assert [each["status"] for each in answer["results"]] == [200, 409, *[200] * 20]
    assert api.post("/api/mrq/batch", batch) == answer


def test_the_list_of_submissions_shows_their_proposals(api):
    ingest = api.ingest("I keep bees.")
    assert api.items("/api/ingests") == [ingest]
    assert len(ingest["proposals"]) == 1
