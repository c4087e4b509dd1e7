"""Reviewing inside an assistant, through the official client."""

import re
from pathlib import Path

import pytest
from mcp.types import ElicitResult

from tests.support.assistant import Person, over_http, over_stdio

GRAVE = "I was diagnosed with epilepsy and take medication for it every day."
PLAIN = "The office printer is on the second floor."
REFUSALS = [
    ElicitResult(action="decline"),
    ElicitResult(action="cancel"),
    ElicitResult(action="accept", content={"confirm": False}),
]


def waiting(api, text, risk):
    proposal = api.propose(text, confidence=0.9)
    assert proposal["risk_level"] == risk
    return [proposal["id"]]


@pytest.mark.parametrize(
    ("transport", "mode"), [("http", "auto"), ("http", "legacy"), ("stdio", "legacy")]
)
async def test_a_high_claim_needs_the_persons_own_yes(api, transport, mode):
    ids, person = waiting(api, GRAVE, "HIGH"), Person()
    options = {"mode": mode, "elicitation_callback": person}
    stdio = transport == "stdio"
    async with over_stdio(api, api.token, **options) if stdio else over_http(api, **options) as ai:
        assert not stdio or "1 claim waits" in ai.client.instructions
        for person.answer in REFUSALS:
            assert "did not confirm" in await ai.refusal("promote", ids=ids)
        assert api.texts() == []

        person.answer = Person.YES
        decision = await ai.call("promote", ids=ids)
    assert (decision["actor"], api.texts()) == ("reviewer:owner", [GRAVE])
    assert [GRAVE in question for question in person.questions] == [True] * 4


async def test_a_client_that_cannot_ask_commits_only_what_is_not_high(api):
    grave, plain = waiting(api, GRAVE, "HIGH"), waiting(api, PLAIN, "MEDIUM")
    async with over_http(api) as ai:
        for tool, arguments in [
            ("promote", {"ids": grave}),
            ("promote", {"ids": grave, "reply": {"confirm": True}, "cards": []}),
            ("promote", {"ids": plain + grave}),
            ("promote", {"ids": plain, "text": GRAVE}),
            ("supersede", {"ids": grave, "replaces": plain}),
            ("split", {"ids": grave, "parts": [GRAVE, PLAIN]}),
            ("erase", {"claim_id": grave[0]}),
            ("add_entity", {"entity_type": "Person", "name": "Ana"}),
            ("link", {"source": "me", "target": "Ana"}),
        ]:
            assert f"{api.product.url}/?workspace=" in await ai.refusal(tool, **arguments)
        assert f"#/review/{grave[0]}" in await ai.refusal("promote", ids=grave)
        memory_id = (await ai.call("promote", ids=plain))["claim_id"]
        assert "this link" in await ai.refusal("update_memory", memory_id=memory_id, text=GRAVE)
        proposed = await ai.call("remember", claims=[{"text": "It rained.", "confidence": 0.1}])
    assert proposed["committed"] == []
    assert api.texts() == [PLAIN]


async def test_a_yes_covers_only_the_card_that_was_shown(api):
    ids, person = waiting(api, GRAVE, "HIGH"), Person()
    person.meanwhile = lambda: api.decide({"id": ids[0]}, "defer")
    async with over_http(api, mode="legacy", elicitation_callback=person) as ai:
        assert "has changed" in await ai.refusal("promote", ids=ids)
    assert api.texts() == []


async def test_the_queue_is_searched_and_siblings_are_found_and_superseded(api):
    old, person = api.believe("The office printer takes A3 paper.", confidence=0.9), Person()
    card = api.propose("The office printer jams on glossy paper.", confidence=0.9, tags=["kit"])
    api.propose("I keep bees.", confidence=0.9)
    async with over_http(api, elicitation_callback=person) as ai:
        for wanted in ({"q": "printers"}, {"tag": "kit", "since": "2020-01-01T00:00:00Z"}):
            assert [c["id"] for c in (await ai.call("list_proposals", **wanted))["items"]] == [
                card["id"]
            ]
        promoted = await ai.call("promote", ids=[card["id"]])
        assert [each["id"] for each in promoted["linked_memories"]] == [old]
        new = await ai.call("get_memory", memory_id=promoted["claim_id"])
        assert "printer" in new["linked_memories"][0]["metadata"]["keywords"]
        hits = (await ai.call("recall", query=card["claim_text"]))["items"]
        assert 1 >= hits[0]["similarity"] > hits[1]["similarity"] > 0
        await ai.call("update_memory", memory_id=old, superseded_by=new["id"])
        assert "A3" in person.questions[-1]
        assert (await ai.call("get_memory", memory_id=old))["superseded_by"] == new["id"]


async def test_a_whole_review(api):
    old, person = api.believe("Deliveries come to the north gate."), Person()
    texts = [PLAIN, "Parcels are left with the porter.", "Tea is free and coffee costs a euro."]
    api.set_policy("strict")
    first, second, third = ([api.propose(text)["id"]] for text in texts)
    async with over_http(api, elicitation_callback=person) as ai:
        spaces = {each["name"]: each for each in (await ai.call("list_workspaces"))["items"]}
        assert spaces[api.workspace]["pending"] == 3
        clusters = (await ai.call("list_review_clusters"))["clusters"]
        assert {m["claim_text"] for each in clusters for m in each["members"]} == set(texts)

        await ai.call("defer", ids=first)
        assert len((await ai.call("list_proposals", view="deferred"))["items"]) == 1
        dismissal = await ai.call("dismiss", ids=first)
        assert api.proposal(first[0])["status"] == "DISMISSED"
        await ai.call("undo", decision_id=dismissal["id"])
        assert api.proposal(first[0])["status"] == "DEFERRED"
        await ai.call("contradict", ids=first, against=[old])
        (record,) = (await ai.call("list_contradictions"))["items"]
        await ai.call("resolve_contradiction", contradiction_id=record["id"], keep="existing")
        assert api.proposal(first[0])["status"] == "REJECTED"

        cleared = await ai.call("not_a_conflict", ids=second, others=[old])
        assert old not in [each["id"] for each in api.proposal(second[0])["conflicts"]]
        await ai.call("undo", decision_id=cleared["id"])
        new = (await ai.call("supersede", ids=second, replaces=[old]))["claim_id"]
        assert "north gate" in person.questions[-1]
        await ai.call("update_memory", memory_id=new, metadata={"tags": ["post"]})
        (memory,) = (await ai.call("list_memories", tag="post"))["items"]
        assert api.texts() == [memory["text"]] == [texts[1]]

        parts = await ai.call("split", ids=third, parts=["Tea is free.", "Coffee costs a euro."])
        await ai.call("erase", claim_id=parts["part_ids"][0])
        assert [each["claim_text"] for each in api.pending()] == ["Coffee costs a euro."]

        await ai.call("forget", memory_id=new)
        (request,) = (await ai.call("list_forget_requests"))["items"]
        await ai.call("answer_forget_request", request_id=request["id"], answer="confirm")
        assert texts[1] in person.questions[-1]
    assert api.texts() == []


async def test_memory_is_arranged_tidied_and_mirrored(api):
    memory_id = api.believe(PLAIN)
    async with over_http(api) as ai:
        for room in ("Attic", "Hall"):
            await ai.call("build_palace", plan={"name": "Home", "rooms": [{"name": room}]})
        await ai.call("place_memory", palace="Home", memory_id=memory_id, room="Hall")
        (stop,) = (await ai.call("walk_palace", palace="Home"))["rooms"]
        assert (stop["room"], [each["text"] for each in stop["memories"]]) == ("Hall", [PLAIN])

        api.call("PATCH", f"/api/memories/{memory_id}", {"expires_at": "2001-01-01T00:00:00Z"})
        report = await ai.call("hygiene")
        assert [finding["kind"] for finding in report["findings"]] == ["expired"]
        assert [run["id"] for run in (await ai.call("list_upkeep_runs"))["items"]] == [report["id"]]

        folder = Path((await ai.call("mirror", active=True))["path"])
        assert any(PLAIN in page.read_text() for page in folder.rglob("*.md"))
        await ai.call("mirror", active=False)
    assert not api.get("/api/mirror")["mirror"]["active"]


async def test_the_prompt_names_only_what_the_tools_offer(api):
    async with over_http(api) as ai:
        prompt = await ai.client.get_prompt("review_memories")
        offered = str(await ai.tools())
    named = set(re.findall(r"`(\w+)`", prompt.messages[0].content.text))
    assert {"list_review_clusters", "promote", "supersede", "dismiss"} <= named
    assert [name for name in named if f"'{name}'" not in offered] == []
