"""Every route and every tool, with every role and with none.

What is expected stands in docs/access.md. The routes come from the OpenAPI document and the tools
from the server, so one that is added without a row there fails.
"""

import re
from pathlib import Path

import pytest
from mcp.shared.exceptions import MCPError

from tests.support.assistant import Person, over_http

ROLES = ("reviewer", "viewer", "app", "agent", "main-agent")

TABLE = Path(__file__).parents[2] / "docs/access.md"

# A tenant is a reviewer of this workspace only; an outsider and a stray agent, of another only.
LIMITED = {"tenant": "reviewer", "outsider": "reviewer", "stray agent": "agent"}
ADMITTED = {
    "Anyone": {*ROLES, *LIMITED, "unknown", "none"},
    "Any token": {*ROLES, *LIMITED},
    "Any token of the workspace": {*ROLES, "tenant"},
    "An app or a reviewer of the workspace": {"reviewer", "app", "tenant"},
    "A reviewer or a viewer of the workspace": {"reviewer", "viewer", "tenant"},
    "A reviewer of the workspace": {"reviewer", "tenant"},
    "Any reviewer": {"reviewer", "tenant", "outsider"},
    "A reviewer of every workspace": {"reviewer"},
}


def rows_under(heading):
    """Who is admitted, for each thing in backticks in the table under a heading."""
    section = TABLE.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (.+?) \| (.*`.*) \|$", section, re.MULTILINE)
    return {name: ADMITTED[who] for who, cell in rows for name in re.findall("`(.+?)`", cell)}


def spelled_out(route):
    """`GET /a/(b,c)` stands for `GET /a/b` and `GET /a/c`."""
    before, choices, after = re.fullmatch(r"([^(]*)(?:\((.*)\))?(.*)", route).groups("")
    return [tuple(f"{before}{each.strip()}{after}".split()) for each in choices.split(",")]


ROUTES = {each: who for route, who in rows_under("Routes").items() for each in spelled_out(route)}
TOOLS = rows_under("MCP tools")

ARGUMENTS = {
    "remember": {"text": "Thanks!"},
    "recall": {"query": "key"},
    "context": {},
    "forget": {"memory_id": "mem_0"},
    "queue_status": {},
    "get_memory": {"memory_id": "mem_0"},
    "find_entities": {},
    "neighbours": {"entity": "Kite"},
    "dependencies": {"entity": "Kite"},
    "add_entity": {"entity_type": "NoSuchType", "name": "Kite"},
    "link": {"source": "Kite", "target": "Heron"},
    "get_state": {},
    "save_state": {"current_task": "Sorting the shed"},
    "walk_palace": {},
    "reflect": {},
    "memory_health": {},
    "list_workspaces": {},
    "list_review_clusters": {},
    "list_proposals": {},
    "list_memories": {},
    "list_contradictions": {},
    "list_forget_requests": {},
    "promote": {"ids": ["prop_0"]},
    "supersede": {"ids": ["prop_0"]},
    "contradict": {"ids": ["prop_0"]},
    "not_a_conflict": {"ids": ["prop_0"]},
    "dismiss": {"ids": ["prop_0"]},
    "defer": {"ids": ["prop_0"]},
    "split": {"ids": ["prop_0"], "parts": ["a", "b"]},
    "undo": {"decision_id": "dec_0"},
    "update_memory": {"memory_id": "mem_0", "metadata": {"tags": []}},
    "resolve_contradiction": {"contradiction_id": "con_0", "keep": "both"},
    "answer_forget_request": {"request_id": "req_0", "answer": "decline"},
    "erase": {"claim_id": "mem_0"},
    "hygiene": {"dry_run": True},
    "list_upkeep_runs": {},
    "build_palace": {"plan": {"name": "Home"}},
    "place_memory": {"palace": "Home", "memory_id": "mem_0", "room": "Hall"},
    "mirror": {},
}


def headers_of(api, holder):
    if holder in ("none", "unknown"):
        return {"Authorization": "Bearer mw_unknown"} if holder == "unknown" else {}
    return {"Authorization": f"Bearer {as_holder(api, holder).token}"}


def as_holder(api, holder):
    if holder not in LIMITED:
        return api.as_role(holder)
    return api.as_role(LIMITED[holder], workspaces=[api.workspace if holder == "tenant" else "far"])


def status_of(api, method, path, headers):
    """Sent with no body and an id that names nothing. A stream is left as soon as it opens."""
    address, params = path.replace("{id}", api.workspace), {"workspace": api.workspace}
    body = {"policy": "strict"} if path == "/api/workspaces/{id}" else None
    with api.product.http.stream(method, address, params=params, headers=headers, json=body) as got:
        return got.status_code


def test_every_route_has_an_expectation(product):
    paths = product.http.get("/openapi.json").json()["paths"]
    served = {(m.upper(), re.sub(r"{\w+}", "{id}", path)) for path in paths for m in paths[path]}
    assert sorted(served ^ ROUTES.keys()) == []


@pytest.mark.parametrize("holder", sorted(ADMITTED["Anyone"]))
def test_routes(api, holder):
    headers, wrong = headers_of(api, holder), {}
    refusal = 401 if holder in ("none", "unknown") else 403
    for (method, path), admitted in ROUTES.items():
        status = status_of(api, method, path, headers)
        let_in = status < 500 and status not in (401, 403, 405)
        writes = method != "GET" and path not in ("/api/search", "/api/briefing")
        may = holder in admitted and not (holder == "viewer" and writes)
        if not (let_in if may else status == refusal):
            wrong[method, path] = status
    assert wrong == {}


@pytest.mark.parametrize("role", [*(role for role in ROLES if role != "viewer"), "tenant"])
async def test_tools(api, role):
    offered = {name for name, admitted in TOOLS.items() if role in admitted}
    async with over_http(as_holder(api, role)) as assistant:
        tools, client = await assistant.tools(), assistant.client
        assert (tools.keys(), ARGUMENTS.keys()) == (offered, TOOLS.keys())
        assert all(t.description and t.annotations and t.output_schema for t in tools.values())
        for name, arguments in ARGUMENTS.items():
            result = await client.call_tool(name, arguments)
            error = result.content[0].text if result.is_error else ""
            assert ("Unknown tool" not in error) == (name in offered), name
            assert not re.search(
                "Only a reviewer|may not use|Error executing|Field required", error
            ), name

        prompts = [prompt.name for prompt in (await client.list_prompts()).prompts]
        assert prompts == (["review_memories"] if "promote" in offered else [])
        if not prompts:
            with pytest.raises(MCPError):
                await client.get_prompt("review_memories")


@pytest.mark.parametrize("holder", ["outsider", "stray agent"])
async def test_tools_keep_out_a_token_of_another_workspace(api, holder):
    async with over_http(as_holder(api, holder), elicitation_callback=Person()) as assistant:
        for name in await assistant.tools():
            if holder in TOOLS[name]:
                assert api.workspace not in str(await assistant.call(name, **ARGUMENTS[name]))
            else:
                assert "may not use" in await assistant.refusal(name, **ARGUMENTS[name]), name


@pytest.mark.parametrize("holder", ["none", "unknown"])
def test_no_tool_answers_without_a_valid_token(api, holder):
    headers = headers_of(api, holder)
    for name, arguments in ARGUMENTS.items():
        call = {"method": "tools/call", "params": {"name": name, "arguments": arguments}}
        message = {"jsonrpc": "2.0", "id": 1, **call}
        assert api.product.http.post("/mcp", json=message, headers=headers).status_code == 401


@pytest.mark.parametrize("role", ["app", "agent"])
def test_what_was_forgotten_is_for_reviewers_only(api, role):
    holder, text = api.as_role(role), "The boiler is in the attic."
    memory_id = api.believe(text)
    rival = holder.propose("The boiler is not in the attic.")
    assert text in str(rival)
    api.call("DELETE", f"/api/memories/{memory_id}")

    assert api.texts(state="archived") == [text]
    ways = [{"state": "archived"}, {"state": "any"}, {"as_of": "2100-01-01T00:00:00Z"}]
    ways += [{"review_status": "approved", **way} for way in ways]
    answers = [holder.request("GET", "/api/memories", params=way) for way in ways]
    answers += [holder.request("GET", "/api/search", params={"q": "boiler", **way}) for way in ways]
    for path in (
        f"memories/{memory_id}",
        f"memories/{memory_id}/history",
        f"mrq/proposals/{rival['id']}",
    ):
        answers.append(holder.request("GET", f"/api/{path}"))
    answers.append(holder.request("POST", f"/api/memories/{memory_id}/forget"))
    assert [each.url for each in answers if text in each.text or each.status_code == 422] == []
