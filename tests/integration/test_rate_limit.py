import asyncio
from types import SimpleNamespace

import httpx
import pytest
from starlette.responses import PlainTextResponse

from memwarden.http.context import Callers
from memwarden.model.access import Caller
from memwarden.runtime.settings import Settings
from memwarden_services.gateway.guards import Guards
from memwarden_services.gateway.limits import MAX_STREAMS, Limits, RateLimit


def caller_of(desk, limit):
    core = SimpleNamespace(settings=Settings(rate_limit=limit), ledger=desk.ledger)
    transport = httpx.ASGITransport(
        Guards(Limits(PlainTextResponse("ok"), core), core, Callers(desk.ledger))
    )

    async def get(token, path="/api/whoami"):
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as http:
            return await http.get(path, headers={"Authorization": f"Bearer {token}"})

    return get


@pytest.mark.parametrize("role", ["app", "agent", "main-agent"])
async def test_a_token_past_its_limit_is_told_when_to_return(desk, role):
    get, eager, calm = caller_of(desk, 3), await desk.token(role), await desk.token(role)
    assert [(await get(eager.token)).status_code for _ in range(3)] == [200] * 3

    for path in ("/api/whoami", "/mcp"):
        refused = await get(eager.token, path)
        assert refused.status_code == 429
        assert 1 <= int(refused.headers["Retry-After"]) <= 60
        assert "3 requests a minute" in refused.json()["detail"]
    assert (await get(calm.token)).status_code == 200


@pytest.mark.parametrize(("role", "limit"), [("reviewer", 1), ("agent", 0)])
async def test_reviewers_have_no_limit_and_zero_means_none(desk, role, limit):
    get, issued = caller_of(desk, limit), await desk.token(role)
    assert {(await get(issued.token)).status_code for _ in range(5)} == {200}


def test_the_delay_is_exact_and_refusals_do_not_prolong_it():
    moments = iter([0, 20, 30, 59.5, 60, 61])
    limit = RateLimit(2, clock=lambda: next(moments))
    assert [limit.delay_for("t") for _ in range(6)] == [0, 0, 30, 1, 0, 19]


async def test_the_streams_of_an_apps_users_leave_room_for_its_backend(desk):
    admitted = []

    async def stream(scope, _receive, _send):
        admitted.append(scope["state"]["caller"].role)
        await asyncio.sleep(0)

    limits = Limits(stream, SimpleNamespace(settings=Settings(), ledger=desk.ledger))
    request = {"type": "http", "method": "GET", "path": "/api/events"}
    request |= {"headers": [], "query_string": b""}
    roles = ["reviewer"] * MAX_STREAMS + ["viewer"]
    callers = (Caller(id=str(n), name="user", role=role) for n, role in enumerate(roles))
    await asyncio.gather(*(limits(request | {"state": {"caller": c}}, None, None) for c in callers))
    assert admitted == roles
