"""Bad input gets problem details that name the cause."""

import re

import pytest

from memwarden.model.submission import MAX_TEXT_CHARS

JSON = {"Content-Type": "application/json"}


def cause(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ({"text": ""}, 422, "text: must not be empty"),
        ({"text": " \n\u200b"}, 422, "text: must not be empty"),
        ({"text": "x" * (MAX_TEXT_CHARS + 1)}, 413, str(MAX_TEXT_CHARS)),
        ({}, 422, "exactly one of"),
        ({"text": "a", "claims": [{"text": "b"}]}, 422, "exactly one of"),
        ({"txet": "a"}, 422, "txet"),
        ({"claims": [{"text": "a", "confidence": 1.5}]}, 422, "claims.0.confidence"),
        ({"messages": [{"role": "robot", "content": "a"}]}, 422, "messages.0.role"),
        ({"text": "a", "said_at": "last tuesday"}, 422, "said_at"),
        ({"text": "a", "said_at": "0001-01-01T00:00:00+14:00"}, 422, "said_at"),
    ],
)
def test_a_faulty_submission_is_refused_whole(api, body, status, named):
    assert named in cause(api.request("POST", "/api/ingest", json=body), status)
    assert api.items("/api/ingests") == []


@pytest.mark.parametrize(
    ("content", "status", "named"),
    [
        (b'{"text": "I keep', 422, "not valid JSON"),
        (b'{"text": "\\ud800"}', 422, "text"),
        (b'{"claims": [{"text": "a", "confidence": NaN}]}', 422, "confidence"),
        pytest.param(b" " * (9 << 20), 413, "8 MiB", id="too large"),
    ],
)
def test_a_malformed_body_is_refused(api, content, status, named):
    assert named in cause(api.request("POST", "/api/ingest", content=content, headers=JSON), status)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/api/ingests/nope"),
        ("POST", "/api/ingests/nope/retry"),
        ("GET", "/api/mrq/proposals/nope"),
        ("POST", "/api/mrq/proposals/nope/approve"),
        ("POST", "/api/mrq/decisions/nope/undo"),
        ("POST", "/api/mrq/rules/nope/accept"),
        ("DELETE", "/api/tokens/nope"),
    ],
)
def test_an_unknown_id_is_not_found(api, method, path):
    assert "with that id" in cause(api.request(method, path), 404)


@pytest.mark.parametrize(
    "params", [{"workspace": "../etc"}, {"workspace": "a\nb"}, {"limit": 1001}, {"cursor": "x"}]
)
def test_a_faulty_parameter_is_named(api, params):
    assert next(iter(params)) in cause(api.request("GET", "/api/mrq/pending", params=params), 422)


def test_no_route_ignores_a_parameter_and_every_list_pages(api, product):
    for path, methods in product.http.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items() if path.startswith("/api") else ():
            address = re.sub(r"{\w+}", api.workspace, path)
            refused = api.request(method.upper(), address, params={"user_id": "bo"})
            assert cause(refused, 422).startswith("user_id: "), path
            answer = str(operation["responses"].get("200"))
            if re.search("/(Page_|ItemPage|Clusters|SearchResults)", answer):
                assert {"limit", "cursor"} <= {each["name"] for each in operation["parameters"]}
    assert "user_id" in cause(api.request("POST", "/mcp", params={"user_id": "bo"}), 422)
    assert "once" in cause(api.request("GET", "/api/memories", params={"tag": ["a", "b"]}), 422)


def test_what_a_route_does_not_take_stops_it(api):
    memory_id = api.believe("I keep bees")
    for options in ({"params": {"dryrun": "true"}}, {"json": {"dry_run": True}}):
        assert cause(api.request("POST", f"/api/memories/{memory_id}/erase", **options), 422)
    assert api.texts() == ["I keep bees"]


def test_a_short_list_comes_whole_or_by_the_page(api):
    for name in "ABC":
        api.post("/api/palaces", {"name": name})
    assert len(api.get("/api/palaces", limit=2)["items"]) == 2
    assert api.items("/api/palaces", limit=2) == api.get("/api/palaces")["items"]


def test_a_faulty_filter_is_named(api):
    params = {"since": "0001-01-01T00:00:00+14:00"}
    assert "since" in cause(api.request("GET", "/api/mrq/decisions", params=params), 422)


def test_the_api_needs_a_token_that_stands(api, product):
    assert "Send a token" in cause(product.http.get("/api/mrq/pending"), 401)
    assert "not known" in cause(product.api(token="guess").request("GET", "/api/whoami"), 401)
    agent = api.as_role("agent")
    api.call("DELETE", f"/api/tokens/{agent.get('/api/whoami')['id']}")
    assert "revoked" in cause(agent.request("GET", "/api/whoami"), 401)


def test_a_token_stays_in_its_workspaces_and_cannot_widen_them(api):
    limited = api.as_role("reviewer", workspaces=[api.workspace])
    elsewhere = limited.request("GET", "/api/mrq/pending", params={"workspace": "default"})
    assert "may not use" in cause(elsewhere, 403)
    wider = limited.request("POST", "/api/tokens", json={"name": "x", "role": "reviewer"})
    assert "workspaces" in cause(wider, 403)


def test_no_token_outlives_the_one_that_made_it(api):
    maker, other = api.as_role("reviewer"), api.as_role("agent")
    child = maker.as_role("reviewer")
    holders = (maker, child, child.as_role("agent"), other)
    assert all(each.request("GET", "/api/whoami").is_success for each in holders)
    api.call("DELETE", f"/api/tokens/{maker.get('/api/whoami')['id']}")
    assert [each.request("GET", "/api/whoami").status_code for each in holders] == [401] * 3 + [200]


def test_a_proposal_is_unknown_in_another_workspace(api, product):
    proposal = api.propose("I keep bees")
    approval = product.api().request("POST", f"/api/mrq/proposals/{proposal['id']}/approve")
    assert "no proposal" in cause(approval, 404)


@pytest.mark.parametrize(
    ("header", "value"),
    [("Host", "rebound.example"), ("Origin", "https://other.example"), ("Origin", "null")],
)
def test_other_sites_are_kept_out(api, product, header, value):
    assert header in cause(api.request("GET", "/api/whoami", headers={header: value}), 403)
    assert api.request("GET", "/api/whoami", headers={"Origin": product.url}).is_success
