"""The daily runs and decay on a clock that the test moves, and reflection through an endpoint."""

import json
import math

import httpx
import pytest

from memwarden.language.endpoint import Endpoint
from memwarden.ledger import claims
from memwarden_services.upkeep import runs
from memwarden_services.upkeep.consumer import carry_out
from tests.support.upkeep import run


async def tick(desk, **span):
    """Let time pass, and do what the schedule then asks for. Returns how many runs that were."""
    desk.clock.advance(**span)
    await desk.ledger.write(runs.schedule, 24)
    due = await desk.ledger.read(runs.pending_ids)
    for run_id in due:
        await carry_out(desk.ledger, run_id)
    return len(due)


async def test_both_chores_run_once_a_day_and_catch_up_once(desk):
    await desk.say("The van is dirty", 0.3)
    waits = [{"hours": 23}, {"hours": 1}, {"hours": 23}, {"days": 30}, {"minutes": 1}]
    assert [await tick(desk, **span) for span in waits] == [0, 2, 0, 2, 0]


async def test_a_run_by_hand_puts_off_the_next_but_a_dry_run_does_not(desk):
    await desk.say("The van is dirty", 0.3)
    desk.clock.advance(hours=12)
    await run(desk, "hygiene")
    await run(desk, "reflection", dry_run=True)
    desk.clock.advance(hours=12)
    assert await desk.ledger.read(runs.overdue, 24) == [("default", "reflection")]


async def test_trivia_fades_by_the_clock_until_the_schedule_archives_it(desk):
    faded, recalled = [
        (await desk.say(f"The {it} is dirty", 0.3)).claim_id for it in ("van", "rug")
    ]
    await tick(desk, days=60)
    assert (await desk.memory(faded)).relevance == pytest.approx(0.8 * math.exp(-1.8), abs=1e-3)
    await desk.ledger.write(claims.record_accesses, {recalled: 1})

    await tick(desk, days=40)
    assert [(await desk.memory(each)).state for each in (faded, recalled)] == ["archived", "live"]


async def test_reflection_sends_only_episodes_and_its_insight_waits(desk, monkeypatch):
    await desk.believe("The boiler is in the attic")
    for text in ("I had soup today", "I had a salad for lunch"):
        await desk.say(text, 0.3)
    sent, insight = [], {"text": "I eat lightly", "episodes": [1, 2]}

    async def answer(_transport, request):
        sent.extend(json.loads(json.loads(request.content)["messages"][-1]["content"]))
        message = {"content": json.dumps({"insights": [insight]})}
        return httpx.Response(200, json={"choices": [{"message": message}]})

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", answer)
    endpoint = Endpoint("http://127.0.0.1:1/v1", "tiny", None, 30)
    await run(desk, "reflection", dry_run=True, endpoint=endpoint)
    assert sent == []

    report = await run(desk, "reflection", endpoint=endpoint)
    await endpoint.close()
    assert [each["text"] for each in sent] == ["I had soup today", "I had a salad for lunch"]
    (waiting,) = await desk.pending()
    assert (waiting.claim_text, len(waiting.cites), report.degraded) == ("I eat lightly", 2, False)
