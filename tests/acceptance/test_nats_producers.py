"""A producer publishes with its own credentials, and learns from events what became of it."""

import asyncio
import json
import re

import nats
import pytest

from memwarden import Client
from memwarden.errors import InvalidInput
from memwarden.hosting.nats_server import producer_url
from memwarden.runtime.folder import DataFolder


@pytest.fixture
async def producer(product):
    connection = await nats.connect(producer_url(DataFolder(product.data_dir)))
    yield connection
    await connection.close()


async def send(producer, workspace, body, message_id, *, told_in=None):
    """Publish, and return the event that ends the message's story."""
    events = await producer.subscribe(f"memwarden.events.{told_in or workspace}.*")
    payload = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Nats-Msg-Id": message_id}
    await producer.jetstream().publish(f"memwarden.ingest.{workspace}", payload, headers=headers)
    while True:
        event = json.loads((await events.next_msg(timeout=60)).data)
        if event.get("message_id") == message_id and event["type"] != "INGEST_ACCEPTED":
            return event


async def test_a_message_reaches_the_queue_and_its_secret_no_file(api, product, producer):
    secret = "vb3" + "Hn8Kd2Qw6Zr1Tc9Xm4Ls7Pj5Fy0Ge"
    updates = await producer.subscribe(f"memwarden.queue.{api.workspace}")
    body = {"text": f"I'm a parent now. export SHIP_TOKEN={secret} <private>Vigdis</private>"}
    done = await send(producer, api.workspace, body, f"{api.workspace}-1")
    assert (done["type"], done["outcomes"]) == ("INGEST_DONE", {"PENDING": 1})
    assert api.events("INGEST_ACCEPTED")[0]["actor"] == "app:nats"
    while (update := json.loads((await updates.next_msg(timeout=60)).data))["pending"] == 0:
        pass
    assert update["counts"]["HIGH"] == 1
    assert product.files_holding(secret) == product.files_holding("Vigdis") == []


async def test_bad_messages_are_reported_and_stall_nothing(api, producer):
    faults = {
        b"{not json": "Invalid JSON",
        b"": "Invalid JSON",
        b'{"text": " "}': "must not be empty",
        b'{"claims": [{"text": "a", "confidence": 2}]}': "claims.0.confidence",
    }
    for number, (body, cause) in enumerate(faults.items()):
        event = await send(producer, api.workspace, body, f"{api.workspace}-{number}")
        assert event["type"] == "INGEST_FAILED"
        assert cause in event["reason"]
    astray = await send(producer, "a%00b", {"text": "x"}, f"{api.workspace}-x", told_in="default")
    assert "workspace" in astray["reason"]
    sound = await send(producer, api.workspace, {"text": "I keep bees"}, f"{api.workspace}-ok")
    assert sound["type"] == "INGEST_DONE"
    assert len(api.items("/api/ingests", status="failed")) == len(faults)


async def test_one_id_serves_in_each_workspace_and_a_repeat_changes_nothing(product, producer):
    first, second = product.api(), product.api()
    body, headers = b'{"claims": [{"text": "I keep bees"}]}', {"Idempotency-Key": "1"}
    ended = await producer.subscribe(f"memwarden.events.{second.workspace}.INGEST_DONE")
    for api in (first, first, second):
        subject = f"memwarden.ingest.{api.workspace}"
        await producer.jetstream().publish(subject, body, headers=headers)
    await ended.next_msg(timeout=60)
    assert [len(api.items("/api/ingests")) for api in (first, second)] == [1, 1]
    await send(producer, first.workspace, {"text": "I sing"}, "2")
    await asyncio.sleep(0.5)  # Until JetStream's own window, which spans workspaces, has passed.
    assert (await send(producer, second.workspace, {"text": "I row"}, "2"))["type"] == "INGEST_DONE"


async def test_a_dead_letter_is_kept_corrected_replayed_and_erased(api, product, producer):
    secret = "qk7" + "Lm2Zx9Rt4Vb6Nc1Hd8Ws3Py5Fj0Ga"
    typo = {"text": f"I have asthma. export SHIP_TOKEN={secret}", "mood": "fine"}
    failed = await send(producer, api.workspace, typo, f"{api.workspace}-1")
    await send(producer, api.workspace, b"{Quillfern", f"{api.workspace}-2")
    with Client(product.url, api.token, workspace=api.workspace) as client:
        broken, letter = client.dead_letters().items
        assert (letter.id, letter.body["mood"]) == (failed["ingest_id"], "fine")
        assert re.search(r"memwarden_dead_letters [1-9]", product.http.get("/metrics").text)
        with pytest.raises(InvalidInput, match="mood"):
            client.replay(letter.id)
        api.call("PUT", f"/api/dead-letters/{letter.id}", {"text": letter.body["text"]})
        assert "asthma" in client.outcome(client.replay(letter.id).id).proposals[0].claim_text
        client.erase(broken.id)
        assert client.dead_letters().items == []
    assert product.files_holding(secret) == product.files_holding("Quillfern") == []


async def test_a_decision_needs_a_reviewer_of_its_workspace(api, producer):
    async def ask(token, **body):
        subject, headers = f"memwarden.decide.{api.workspace}", {"Authorization": f"Bearer {token}"}
        reply = await producer.request(subject, json.dumps(body).encode(), 60, headers=headers)
        return json.loads(reply.data)

    approval = {
        "proposal_id": api.propose("I keep bees", confidence=0.9)["id"],
        "decision": "APPROVE",
    }
    others = (api.as_role("viewer"), api.as_role("reviewer", workspaces=["far"]))
    refused = [await ask(token, **approval) for token in ("", *(each.token for each in others))]
    assert [each["status"] for each in refused] == [401, 403, 403]
    assert (await ask(api.token, **approval, colour="red"))["status"] == 422
    reply = await ask(api.token, **approval)
    assert (api.texts(), "bees" in str(reply)) == (["I keep bees"], False)
    assert await ask(api.token, **approval) == reply
    await ask(api.token, decision="UNDO", decision_id=reply["decision"]["id"])
    assert api.texts() == []
