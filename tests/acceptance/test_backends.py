"""What a backend does over HTTP: rules, searching the queue, the feed, and acting for a user."""

import json

import pytest

from tests.support.product import Api

GUESS = "Maybe the invoice was about 90,000 dollars"
RULES = "/api/mrq/hold-rules"
TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"


def test_a_hold_rule_is_tried_added_and_removed(api):
    flowed = api.propose("The invoice for the paint came today", confidence="low")
    waits = api.propose("Our invoices go out on Mondays", confidence="high")
    rule = {"themes": ["money"], "risk_level": "HIGH", "reason": "Money waits."}
    tried = api.post(RULES, rule, dry_run=True)
    assert [each["proposal_id"] for each in tried["items"]] == [waits["id"], flowed["id"]]
    assert (tried["automatic"], api.items(RULES)) == (1, [])

    added = api.post(RULES, rule)["rule"]
    assert api.post(RULES, rule)["rule"] == added
    assert api.proposal(waits["id"])["risk_level"] == "HIGH"
    assert "Money waits." in str(api.propose(GUESS, confidence=0.3)["risk_reasons"])
    api.call("DELETE", f"{RULES}/{added['id']}")
    assert api.proposal(waits["id"])["risk_level"] == waits["risk_level"]
    assert len(api.pending()) == 2
    for bad in ({"reason": "All."}, {"themes": ["cash"]}, {"words": ["a"], "risk_level": "LOW"}):
        assert api.request("POST", RULES, json=bad).status_code == 422


def test_the_queue_is_searched_and_filtered(api):
    claim = {"text": "Ana keeps bees in Évora", "confidence": 0.9, "entity": "Ana", "tags": ["bio"]}
    source = {"kind": "tool", "agent_id": "scraper", "ref": "page-1"}
    (ana,) = api.ingest(claims=[claim], source=source, said_at="2024-05-01T10:00:00Z")["proposals"]
    api.propose("Our van is a blue Transit", confidence=0.9)
    filters = {"q": "evora bee", "tag": "BIO", "source_kind": "tool", "agent_id": "scraper"}
    filters |= {"ref": "page-1", "entity": "ana", "entity_id": ana["entity_id"]}
    filters |= {"perspective_id": "system", "until": "2024-06-01T00:00:00Z"}
    for one in filters.items():
        assert [card["id"] for card in api.items("/api/mrq/pending", **dict([one]))] == [ana["id"]]
    assert api.items("/api/mrq/pending", q="bees", since="2025-01-01T00:00:00Z") == []
    assert [group["size"] for group in api.items("/api/mrq/outline", **filters)] == [1]
    assert api.as_role("viewer").items("/api/mrq/pending") == api.pending()


def test_an_edited_entry_leaves_one_version(api):
    def write(**body):
        return api.ingest(source={"ref": "day-1"}, **body)

    first = write(text="I keep bees. I am allergic to peanuts.")
    write(text="I keep bees. I am allergic to walnuts.", replaces=True)
    cards = api.items("/api/mrq/pending", ref="day-1")
    assert ("peanuts" in str([c["claim_text"] for c in cards]), len(cards)) == (False, 2)
    assert first["proposals"][0]["id"] in [card["id"] for card in cards]
    memory_id = api.decide(cards[0], "approve")["claim_id"]
    assert [memory["id"] for memory in api.memories(ref="day-1")] == [memory_id]
    write(retract=True)
    assert api.pending() == []
    assert [each["memory_id"] for each in api.items("/api/mrq/forget-requests")] == [memory_id]
    assert (len(api.items("/api/ingests", ref="day-1")), api.memories(ref="day-2")) == (3, [])


def test_one_feed_covers_all_that_a_token_reaches(product):
    first, second, other = (product.api() for _ in range(3))
    token = first.as_role("viewer", workspaces=[first.workspace, second.workspace]).token
    backend = Api(product, "default", token)
    for each in (first, other, second):
        each.set_policy("flow")
    past = backend.items("/api/audit", all_workspaces=True)
    assert [event["workspace"] for event in past] == [first.workspace, second.workspace]
    assert backend.items("/api/audit", all_workspaces=True, after=past[0]["id"]) == past[1:]

    params = {"all_workspaces": True, "after": past[0]["id"]}
    headers = {"Authorization": f"Bearer {token}"}
    with product.http.stream("GET", "/api/events", params=params, headers=headers) as response:
        messages = (json.loads(line[5:]) for line in response.iter_lines() if "data:" in line)
        assert next(messages) == past[1]
        second.submit("I'm a parent now")
        assert next(m for m in messages if m.get("pending"))["workspace"] == second.workspace


@pytest.mark.parametrize("path", ["/api/audit", "/api/events"])
def test_a_cursor_that_is_unknown_is_told_so(api, path):
    refusal = api.request("GET", path, params={"after": 10**15})
    assert (refusal.status_code, "unknown" in refusal.json()["detail"]) == (410, True)


def test_a_long_submission_tells_its_progress_and_keeps_its_trace(api):
    claims = [
        {"text": f"Shelf {n} holds the {n * 7} mm bolts", "confidence": 0.9} for n in range(9)
    ]
    sent = api.request(
        "POST", "/api/ingest", json={"claims": claims}, headers={"traceparent": TRACE}
    )
    with api.stream(f"/api/ingests/{sent.json()['ingest']['id']}/progress") as updates:
        *_, last = updates
    assert (last["status"], last["done"], last["total"], last["share"]) == ("done", 9, 9, 1)
    assert {event["traceparent"] for event in api.events()} == {TRACE}


def test_the_history_names_a_backend_and_its_user(api):
    backend = api.as_role("reviewer")
    decision = backend.decide(
        api.propose("I keep bees", confidence=0.9), "approve", on_behalf_of="ines"
    )
    backend.post(f"/api/mrq/decisions/{decision['id']}/undo", {"on_behalf_of": "rui"})
    steps = api.items(f"/api/memories/{decision['claim_id']}/history")[1:]
    both = [("reviewer:reviewer", "ines"), ("reviewer:reviewer", "rui")]
    assert [(step["actor"], step["on_behalf_of"]) for step in steps] == both
    assert api.events("DECISION_RECORDED")[0]["on_behalf_of"] == "ines"
    assert len(api.items("/api/mrq/decisions", on_behalf_of="ines")) == 1


def test_one_memory_supersedes_another_until_that_is_undone(api):
    texts = ["Builds run on the old cluster", "Standup is at nine"]
    old, new = (api.believe(text, confidence=0.9) for text in texts)
    changed = api.call("PATCH", f"/api/memories/{old}", {"superseded_by": new})
    assert (changed["memory"]["superseded_by"], api.texts()) == (new, texts[1:])
    assert (
        api.request("PATCH", f"/api/memories/{new}", json={"superseded_by": old}).status_code == 409
    )
    api.undo(changed["decision"]["id"])
    assert api.texts() == texts


def test_perspectives_stand_side_by_side(api):
    def say(text, perspective_id):
        claims = [{"text": text, "confidence": 0.9}]
        return api.ingest(claims=claims, perspective_id=perspective_id)["proposals"][0]

    memory_id = api.decide(say("John is a good person", "ana"), "approve")["claim_id"]
    say("John is a good person", "ben")
    say("John is not a good person", "cleo")
    path, holders = f"/api/memories/{memory_id}/perspectives", [("ana", "holds"), ("ben", "holds")]
    for reader, more in ((api, [("cleo", "disputes")]), (api.as_role("agent"), [])):
        assert [(s["perspective_id"], s["stance"]) for s in reader.items(path)] == holders + more
    (memory,) = api.memories(perspective_id="ben")
    assert memory["perspectives"] == api.items("/api/perspectives") == ["ana", "ben"]
