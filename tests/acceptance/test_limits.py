"""Past a limit the refusal is quick, names it, and holds nobody else up."""

import json
import socket
import tracemalloc
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from memwarden import Client
from memwarden.errors import InvalidInput
from memwarden.model.recall import MAX_QUERY_CHARS
from memwarden.model.submission import Submission
from memwarden_services.gateway.limits import MAX_NESTING, MAX_STREAMS, BodyLimit, check_shape
from tests.support.waiting import wait_until

JSON = {"Content-Type": "application/json"}
TEXTS = st.text('[]{}"\\a:,')
VALUES = st.recursive(TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner))


def keys(count):
    return "{" + ",".join(f'"{number:x}":0' for number in range(count)) + "}"


def measure(value):
    """Its depth, and how many keys it has."""
    if isinstance(value, str):
        return 0, 0
    inner = [measure(each) for each in (value.values() if isinstance(value, dict) else value)]
    own = len(value) if isinstance(value, dict) else 0
    return 1 + max((depth for depth, _ in inner), default=0), own + sum(n for _, n in inner)


@given(VALUES)
def test_the_shape_is_measured_without_being_fooled_by_strings(value):
    depth, count = measure(value)

    def check(levels, most_keys):
        body = "[" * (levels - depth) + json.dumps(value) + "]" * (levels - depth)
        check_shape(body.encode(), BodyLimit(0, most_keys, 10_000))

    check(MAX_NESTING, count)
    with pytest.raises(InvalidInput, match="levels"):
        check(MAX_NESTING + 1, count)
    with pytest.raises(InvalidInput, match="keys"):
        check(MAX_NESTING, count - 1)


def test_a_long_text_may_hold_any_punctuation():
    check_shape(json.dumps({"text": '[:"' * 200_000, "tags": [[]]}).encode(), BodyLimit(0, 2, 3))


@pytest.mark.parametrize("unit", [b'"ab",', b"{},", b'"a":0,', b"[]", b'"\\"",'])
def test_a_refusal_takes_memory_in_proportion_to_the_body(unit):
    body = b"[" + unit * (8 * 2**20 // len(unit))
    tracemalloc.start()
    with pytest.raises(InvalidInput, match="limit"):
        check_shape(body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * len(body)


@pytest.mark.parametrize(
    "body",
    [keys(90_000), json.dumps({"claims": [{"a": 0, "b": 0}] * 10_000})],
    ids=["keys", "items"],
)
def test_faults_are_not_all_listed(body):
    with pytest.raises(ValidationError) as refusal:
        Submission.model_validate_json(body)
    assert refusal.value.error_count() <= 3


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/api/ingest", json.dumps({"text": "a" * 9 * 2**20}), 413, "8 MiB"),
        ("/api/ingest", json.dumps({"text": "a" * 200_001}), 413, "200000"),
        ("/api/ingest", "[" * 500_000, 422, f"{MAX_NESTING} levels"),
        ("/mcp", "[" * 500_000, 422, f"{MAX_NESTING} levels"),
        ("/api/ingest", json.dumps({"claims": [{"text": "a"}] * 10_001}), 422, "10000"),
        (
            "/api/mrq/batch",
            json.dumps({"decision": "APPROVE", "proposal_ids": ["a"] * 1_001}),
            422,
            "1000",
        ),
        ("/api/ingest", keys(600_000), 422, "100,000 keys"),
        ("/api/ingest", json.dumps({"tags": [0] * 600_000}), 422, "500,000 values"),
        ("/mcp", keys(10_001), 422, "10,000 keys"),
        ("/api/harvest/preview", keys(600_000), 422, "600,000 fields"),
        ("/api/harvest/preview", " " * 33 * 2**20, 413, "32 MiB"),
        ("/api/search", json.dumps({"q": "a" * (MAX_QUERY_CHARS + 1)}), 422, "10000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_past_a_limit_the_answer_names_it(api, path, body, status, named):
    response = api.request("POST", path, content=body, headers=JSON)
    assert (response.status_code, named in response.json()["detail"]) == (status, True)


def test_a_body_in_chunks_has_the_same_limit(api):
    chunks = (b" " * 2**20 for _ in range(9))
    response = api.request("POST", "/api/ingest", content=chunks, headers=JSON)
    assert (response.status_code, "8 MiB" in response.json()["detail"]) == (413, True)


def opened(api, target):
    connection = HTTPConnection(api.product.url.removeprefix("http://"), timeout=60)
    connection.request("GET", target, headers={"Authorization": f"Bearer {api.token}"})
    return connection


@pytest.mark.parametrize("letter", ["蜂", "𠜎"])
def test_the_longest_query_works_in_any_script(api, letter):
    api.believe("I keep bees")
    query = ("bees " + letter * MAX_QUERY_CHARS)[:MAX_QUERY_CHARS]
    target = f"/api/search?{urlencode({'workspace': api.workspace, 'q': query})}"
    with closing(opened(api, target)) as connection:
        found = json.load(connection.getresponse())
    with Client(api.product.url, api.token, workspace=api.workspace) as client:
        assert [hit.id for hit in client.recall(query).items] == [h["id"] for h in found["items"]]


def test_endless_headers_are_refused(product):
    with socket.create_connection(("127.0.0.1", int(product.env["MEMWARDEN_PORT"])), 60) as peer:
        peer.sendall(b"GET /healthz HTTP/1.1\r\nX: ".ljust(256 * 1024 + 1, b"a"))
        response = HTTPResponse(peer)
        response.begin()
        assert (response.status, "256 KiB" in json.load(response)["detail"]) == (431, True)


def test_streams_are_limited_for_each_token_and_in_all_but_a_reviewer_gets_in(api):
    first, second, third = (api.as_role("agent") for _ in range(3))
    with ExitStack() as stack:

        def listen(holder):
            connection = opened(holder, f"/api/events?workspace={api.workspace}")
            return stack.enter_context(stack.enter_context(closing(connection)).getresponse())

        answers = [listen(first) for _ in range(70)]
        assert [each.status for each in answers] == [200] * 64 + [429] * 6
        assert "64 open streams" in json.load(answers[-1])["detail"]
        assert answers[-1].will_close
        assert first.request("GET", "/api/whoami").is_success

        assert 200 in [listen(second).status for _ in range(64)]
        assert f"{MAX_STREAMS} open streams" in json.load(listen(third))["detail"]
        assert listen(api).status == 200
    with ExitStack() as stack:
        wait_until(lambda: listen(first).status == 200, "the streams' places to be free again")


def test_one_token_cannot_take_every_mcp_session(api):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    options = {
        "json": {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
        "headers": {"Accept": "application/json, text/event-stream"},
    }
    eager = api.as_role("agent")
    answers = [eager.request("POST", "/mcp", **options).status_code for _ in range(257)]
    assert answers == [200] * 256 + [429]
    assert api.as_role("agent").request("POST", "/mcp", **options).status_code == 200
