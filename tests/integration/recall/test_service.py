"""Recall in the running product, with the real models."""

import json

import pytest

from tests.support.commands import Script
from tests.support.waiting import wait_until

FACTS = [
    "I am allergic to penicillin.",
    "My daughter plays the violin.",
    "The staging server listens on port 8041.",
    "我每周二去游泳馆",
    "我的猫喜欢吃鱼",
]


@pytest.fixture(scope="module")
def stocked(product):
    api = product.api()
    for proposal in api.ingest(claims=[{"text": text} for text in FACTS])["proposals"]:
        api.decide(proposal, "approve")
    return api


def found(api, query, **options):
    return [hit["text"] for hit in api.get("/api/search", q=query, **options)["items"]]


def test_search_finds_by_meaning_and_else_nothing(stocked):
    assert found(stocked, "Which antibiotics must be avoided?") == [FACTS[0]]
    assert found(stocked, "musical instrument") == [FACTS[1]]
    for query in ("tectonic plates under Iceland", "冰岛地下的板块构造", '"*():^-', "   "):
        assert found(stocked, query) == []
    assert stocked.get("/api/search", q="port")["degraded"] is False


def test_chinese_is_searchable_and_never_taken_for_a_duplicate(stocked):
    assert stocked.texts() == sorted(FACTS)
    assert found(stocked, "游泳") == [FACTS[3]]


def test_another_workspace_sees_none_of_it(product, stocked):
    other, memory_id = product.api(), stocked.memories()[0]["id"]
    assert found(other, "penicillin") == other.memories(state="any") == []
    assert other.get("/api/context")["text"] == ""
    for method, path in [("GET", ""), ("GET", "/history"), ("DELETE", ""), ("POST", "/confirm")]:
        assert other.request(method, f"/api/memories/{memory_id}{path}").status_code == 404


def test_only_a_reviewer_changes_memories_and_bad_input_is_named(stocked):
    agent, path = stocked.as_role("agent"), f"/api/memories/{stocked.memories()[0]['id']}"
    for method, suffix in [
        ("PATCH", ""),
        ("DELETE", ""),
        ("POST", "/restore"),
        ("POST", "/confirm"),
    ]:
        assert agent.request(method, path + suffix, json={}).status_code == 403
    for name, value in [("q", ""), ("as_of", "soon"), ("store", "attic"), ("cursor", "x")]:
        refused = agent.request("GET", "/api/search", params={"q": "port", name: value})
        assert (refused.status_code, refused.json()["detail"].split(":")[0]) == (422, name)


def test_recalled_text_that_comes_back_changes_nothing(api):
    memory_id = api.believe("I work as a midwife in Ghent.")
    before = api.call("PATCH", f"/api/memories/{memory_id}", {"pinned": True})["memory"]
    recalled = api.get("/api/context")["text"]
    assert "midwife" in recalled
    forms = [
        recalled,
        json.dumps({"context": recalled}),
        recalled[:-25],
        " ".join(recalled.split()),
    ]
    sent = [api.submit(messages=[{"role": "user", "content": form}]) for form in forms * 5]
    assert [api.finished(each)["proposals"] for each in sent] == [[]] * 20
    (after,) = api.memories()
    assert (after["sources"], after["confidence"]) == (before["sources"], before["confidence"])


def test_what_expires_is_announced_and_offered_for_confirmation(api):
    memory_id = api.believe("The lift is out of order.", expires_at="2020-01-01T00:00:00Z")
    wait_until(lambda: api.events("CLAIM_EXPIRED"), "the expiry")
    assert [memory["id"] for memory in api.items("/api/memories/stale")] == [memory_id]
    assert api.post(f"/api/memories/{memory_id}/confirm")["success"]
    assert found(api, "lift") == ["The lift is out of order."]


def test_commands(api):
    run, memory_id = Script(api), api.believe("I keep bees.")
    api.propose("I am a midwife.", confidence=0.9)
    recalled = run("recall", "keeping", "bees", "--explain", "--review-status", "approved")
    assert "I keep bees." in recalled.out
    assert "has keeping, bees" in recalled.out
    assert "Awaiting review: 1 claim" in recalled.err
    run("memory", "edit", memory_id[:10], "I keep goats.", "--expires", "30d", "--tag", "farm")
    assert "expires" in run("memory", "show", memory_id).out
    assert run("memory", "store", memory_id, "core", "--json").json["memory"]["store"] == "core"
    assert "- I keep goats." in run("context").out
    assert memory_id in run("memory", "list", "--tag", "farm").out
    assert "Asked a reviewer" in run("forget", memory_id, MEMWARDEN_TOKEN=None).out
    guessed = run("forget", "goats")
    assert (guessed.status, memory_id in guessed.err) == (1, True)
    assert "Asked a reviewer" in Script(api.as_role("agent"))("forget", memory_id).out
    assert "Archived: I keep goats." in run("forget", memory_id).out
    assert "Restored" in run("memory", "restore", memory_id).out
    assert "archived" in run("memory", "history", memory_id).out
