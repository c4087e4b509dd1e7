"""schemathesis against every route: whatever is sent, the answer is no server error."""

import os
from collections import defaultdict

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))
MORE_EXAMPLES = 60
LEFT_OUT = {
    "GET /api/events": "it never ends",
    "GET /api/harvest/progress": "it never ends",
    "PUT /api/mirror": "it would make folders at random paths",
    "PUT /api/mirror/rules": "it would write files at random paths",
    "POST /api/harvest/preview": "it would read random paths; the readers have their own fuzzing",
    "POST /api/tokens": "other tests list the tokens",
    "POST /api/workspaces/{name}/erase": "it could erase another test's workspace",
    "PATCH /api/workspaces/{name}": "it could change another test's policy",
}

# What a schema cannot say, such as "exactly one of". The rest of each request stays as generated.
BODIES = {
    "POST /api/ingest": {"text": "I row", "messages": None, "claims": None},
    "POST /api/graph/entities": {"type": "Person", "properties": {}},
    "PATCH /api/graph/entities/{entity}": {"name": "Ana", "type": None},
    "POST /api/harvest/imports/{import_id}/selection": {"ids": None, "filter": {}},
    "POST /api/mrq/batch": {"decision": "DISMISS"},
    "POST /api/mrq/clusters/decide": {"decision": "DISMISS", "ids": ["a", "b"]},
}
QUERIES = {"GET /api/graph/entities": {"where": "{}", "type": "Person"}}


def first_cases(operation, mode, count):
    cases = []

    # With None, because some routes have no faulty form to generate.
    @settings(max_examples=count, phases=[Phase.generate])
    @given(st.none() | operation.as_strategy(generation_mode=mode))
    def collect(case):
        cases.append(case)

    collect()
    return [case for case in cases if case is not None]


class Fuzzer:
    def __init__(self, api):
        self.api = api
        self.statuses = defaultdict(list)
        proposal = api.propose("The boiler is in the attic", confidence=0.9)
        memory_id = api.believe("My sister Ana keeps bees")
        api.post("/api/palaces", {"name": "Home"})
        self.real = {"proposal_id": proposal["id"], "memory_id": memory_id, "palace": "Home"}

    def send(self, case):
        case.query = {**(case.query or {}), "workspace": self.api.workspace}
        case.query.pop("wait", None)
        case.path_parameters = {n: self.real.get(n, v) for n, v in case.path_parameters.items()}
        headers = {"Authorization": f"Bearer {self.api.token}"}
        status = case.call(self.api.product.url, headers=headers).status_code
        label = case.operation.label
        assert status < 500, (label, case.query, case.body)
        assert status not in (401, 403), label
        self.statuses[label].append(status)

    def got_past_validation(self, operation):
        return bool(set(self.statuses[operation.label]) - {413, 422})

    def count(self, *wanted):
        return sum(status in wanted for each in self.statuses.values() for status in each)


def sensible(case):
    case.query = {**(case.query or {}), "cursor": None, **QUERIES.get(case.operation.label, {})}
    if fields := BODIES.get(case.operation.label):
        case.body = case.body | fields
    return case


@pytest.fixture(scope="module")
def operations(product):
    document = product.http.get("/openapi.json").json()
    # A faulty token would keep the rest of a request from being looked at.
    for methods in document["paths"].values():
        for described in methods.values():
            described.pop("security", None)
    every = [each.ok() for each in schemathesis.openapi.from_dict(document).get_all_operations()]
    assert {*LEFT_OUT, *BODIES, *QUERIES} <= {operation.label for operation in every}
    return [o for o in every if o.label not in LEFT_OUT and not o.path.endswith("/erase")]


def test_valid_requests_reach_every_route_and_get_no_server_error(api, operations):
    fuzzer = Fuzzer(api)
    for operation in operations:
        for case in first_cases(operation, GenerationMode.POSITIVE, EXAMPLES):
            fuzzer.send(sensible(case))
        if not fuzzer.got_past_validation(operation):
            api.call("PUT", "/api/state", {"current_task": "Sorting the shed"})
            for case in first_cases(operation, GenerationMode.POSITIVE, MORE_EXAMPLES):
                if not fuzzer.got_past_validation(operation):
                    fuzzer.send(sensible(case))
    assert [each.label for each in operations if not fuzzer.got_past_validation(each)] == []
    assert fuzzer.count(200, 201, 202) > len(operations)


def test_faulty_requests_are_refused_and_get_no_server_error(api, operations):
    fuzzer = Fuzzer(api)
    for operation in operations:
        for case in first_cases(operation, GenerationMode.NEGATIVE, EXAMPLES):
            fuzzer.send(case)
    assert fuzzer.count(422) > len(operations)
