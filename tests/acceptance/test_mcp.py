"""An agent's side of MCP, through the official client."""

import asyncio
import re
from pathlib import Path

import pytest
from mcp.shared.exceptions import MCPError

from tests.acceptance.test_roles import TOOLS
from tests.support.assistant import over_http, over_stdio

FACT = "The staging database is called heron."
WAITING = ["The kiln needs new shelves.", "Invoices go out on Mondays.", "Our van is a Transit."]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_agent_proposes_and_recalls_only_what_a_person_approved(api, mode):
    async with over_http(api.as_role("agent"), mode=mode) as agent:
        result = await agent.call("remember", claims=[{"text": FACT, "confidence": 0.1}], ref="#7")
        assert (result["committed"], len(result["waiting"])) == ([], 1)
        assert result["summary"].startswith("Nothing was committed.")
        assert (await agent.call("recall", query="staging database"))["items"] == []

        api.decide({"id": result["waiting"][0]["proposal_id"]}, "approve")
        (memory,) = (await agent.call("recall", query="staging database"))["items"]
        assert (memory["text"], memory["review_status"]) == (FACT, "approved")
        (source,) = memory["sources"]
        assert (source["kind"], source["ref"], source["words"]) == ("agent", "#7", FACT)

        again = await agent.call("remember", claims=[FACT])
        assert [each["memory_id"] for each in again["committed"]] == [memory["id"]]


async def test_forgetting_waits_for_a_person(api):
    memory_id = api.believe(FACT)
    secret = "ghp_" + "a1B2c3" * 6
    async with over_http(api.as_role("main-agent")) as agent:
        result = await agent.call("forget", memory_id=memory_id, reason=f"Renamed; see {secret}")
        assert "1 request to forget waits" in (await agent.call("queue_status"))["notice"]
    assert result["summary"].startswith("Not forgotten yet")
    assert api.texts() == [FACT]

    (request,) = api.items("/api/mrq/forget-requests")
    assert secret not in request["reason"]
    decision = api.post(f"/api/mrq/forget-requests/{request['id']}/confirm")["decision"]
    assert api.texts() == []
    api.undo(decision["id"])
    assert api.texts() == [FACT]


async def test_an_agent_is_told_how_much_waits_but_not_what(api):
    api.set_policy("strict")
    api.ingest(claims=[{"text": text} for text in WAITING])
    async with over_http(api.as_role("agent")) as agent:
        answers = [
            await agent.call("context"),
            await agent.call("recall", query="kiln shelves"),
            await agent.call("queue_status"),
        ]
    for answer in answers:
        assert answer["pending"] == 3
        assert "3 claims wait for review, the oldest for " in answer["notice"]
        assert not any(text in str(answer) for text in WAITING)


async def test_two_processes_lose_nothing_and_are_one_agent(api):
    async def add(first):
        facts = [
            f"Locker {number} opens with key {number + 300}." for number in range(first, 51, 2)
        ]
        async with over_stdio(api) as agent:
            assert "promote" not in await agent.tools()
            await asyncio.gather(*(agent.call("remember", claims=[fact]) for fact in facts))
        return facts

    odd, even = await asyncio.gather(add(1), add(2))
    for ingest in api.items("/api/ingests"):
        api.finished(ingest["id"])

    assert sorted(each["claim_text"] for each in api.pending()) == sorted(odd + even)
    assert len(odd + even) == 50
    assert {event["actor"] for event in api.events("INGEST_ACCEPTED")} == {"agent:local"}
    made = [t for t in api.items("/api/tokens") if (t["name"], t["role"]) == ("local", "agent")]
    assert len(made) == 1


async def test_the_graph_is_read_by_all_and_written_through_the_gate(api):
    api.post("/api/graph/entities", {"type": "Project", "name": "Kite"})
    async with over_http(api.as_role("agent")) as agent:
        task = {"entity_type": "Task", "name": "Paint", "properties": {"status": "open"}}
        added = await agent.call("add_entity", **task)
        assert added["status"] == "waiting"
        assert (await agent.call("find_entities", entity_type="Task"))["items"] == []
        api.decide({"id": added["proposal_id"]}, "approve")
        (found,) = (await agent.call("find_entities", where={"status": "open"}))["items"]

        linked = await agent.call("link", source="Kite", target="Paint", relation="has_task")
        assert (await agent.call("neighbours", entity="Kite"))["edges"] == []
        api.decide({"id": linked["proposal_id"]}, "approve")
        (edge,) = (await agent.call("neighbours", entity="Kite"))["edges"]
        assert (edge["relation"], edge["target"]) == ("has_task", found["id"])


async def test_a_bad_call_names_its_cause(api):
    async with over_http(api.as_role("agent", workspaces=[api.workspace])) as agent:
        assert "exactly one of" in await agent.refusal("remember")
        assert "must not be empty" in await agent.refusal("remember", text=" ")
        assert "query: Field required" in await agent.refusal("recall")
        assert "no memory with that id" in await agent.refusal("forget", memory_id="mem_0")
        assert "slash" in await agent.refusal("forget", memory_id="../tokens")
        assert "may not use" in await agent.refusal("recall", query="x", workspace="another")
        assert "user_id: this tool has no" in await agent.refusal("recall", query="x", user_id="bo")


async def test_an_argument_reaches_only_workspaces_that_the_token_names(api, product):
    other = product.api()
    other.believe(FACT)
    asked = {"query": "staging database", "workspace": other.workspace}
    async with over_http(api.as_role("agent")) as agent:
        assert "may not use" in await agent.refusal("recall", **asked)
    async with over_http(
        api.as_role("agent", workspaces=[api.workspace, other.workspace])
    ) as agent:
        assert [each["text"] for each in (await agent.call("recall", **asked))["items"]] == [FACT]


async def test_revoking_a_token_ends_its_open_session(api):
    holder = api.as_role("agent")
    async with over_http(holder, mode="legacy") as agent:
        await agent.call("queue_status")
        api.call("DELETE", f"/api/tokens/{holder.get('/api/whoami')['id']}")
        with pytest.raises(MCPError):
            await agent.call("queue_status")


def test_a_session_belongs_to_the_token_that_opened_it(api):
    def send(caller, method, headers, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        accepted = {"Accept": "application/json, text/event-stream"}
        return caller.request("POST", "/mcp", json=message, headers=accepted | headers)

    first, hello = api.as_role("agent"), {"name": "test", "version": "1"}
    opened = send(
        first, "initialize", {}, protocolVersion="2025-06-18", capabilities={}, clientInfo=hello
    )
    session = {"Mcp-Session-Id": opened.headers["Mcp-Session-Id"]}
    assert send(first, "ping", session).status_code == 200
    assert send(api.as_role("agent"), "ping", session).status_code == 404
    assert send(first, "ping", session | {"Origin": "http://example.invalid"}).status_code == 403


async def test_context_dependencies_and_health_show_what_is_there(api):
    api.call("PATCH", f"/api/memories/{api.believe(FACT)}", {"pinned": True})
    for name in ("Paint", "Sand"):
        task = {"type": "Task", "name": name, "properties": {"status": "open"}}
        api.post("/api/graph/entities", task)
    api.post("/api/graph/relate", {"source": "Paint", "target": "Sand", "relation": "depends_on"})
    async with over_http(api.as_role("agent")) as agent:
        assert FACT in (await agent.call("context"))["text"]
        found = await agent.call("dependencies", entity="Sand", direction="needed_by")
        names = {node["id"]: node["name"] for node in found["nodes"]}
        assert [[names[each] for each in chain] for chain in found["chains"]] == [["Sand", "Paint"]]
        health = await agent.call("memory_health")
        assert (health["memories"], health["by_store"]["vault"]) == (len(api.texts()), 1)
        report = await agent.call("reflect")
    (run,) = api.items("/api/upkeep/runs")
    assert (run["id"], run["kind"], run["status"]) == (report["id"], "reflection", "done")


async def test_working_state_outlives_a_connection_and_can_be_proposed(api):
    holder = api.as_role("agent")
    async with over_http(holder) as agent:
        await agent.call("save_state", current_task="Sanding", key_context=[FACT], propose=True)
    async with over_http(holder) as agent, over_http(api.as_role("agent")) as other:
        assert (await agent.call("get_state"))["current_task"] == "Sanding"
        assert (await other.call("get_state"))["current_task"] is None
    assert [each["claim_text"] for each in api.pending()] == [FACT]


def test_every_tool_is_called_for_its_effect():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_mcp*.py"))
    assert TOOLS.keys() - set(re.findall(r'\.call\(\s*"(\w+)"', tests)) == set()
