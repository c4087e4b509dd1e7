"""A producer publishes with its own credentials, and learns from events what became of it."""

import json

import nats
import pytest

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
