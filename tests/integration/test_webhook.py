import asyncio
import base64
import hashlib
import hmac
import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from memwarden.errors import StartupError
from memwarden.ledger import events
from memwarden.runtime.background import keeping_alive
from memwarden.runtime.settings import Settings
from memwarden_services.notifier import service

KEY = b"a key that both sides know"


@pytest.fixture
def receiver():
    """Answers with each status in `statuses`, and with 204 after those."""
    received, statuses = queue.Queue(), []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.put((self.headers, self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(statuses.pop(0) if statuses else 204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{server.server_port}/",
            statuses=statuses,
            next=lambda: asyncio.to_thread(received.get, timeout=30),
        )
        server.shutdown()


@pytest.fixture
async def notifying(desk, receiver, monkeypatch):
    monkeypatch.setattr(service, "_RETRY_DELAYS", (0.01, 0.01))
    secret = f"whsec_{base64.b64encode(KEY).decode()}"
    settings = Settings(webhook_url=receiver.url, webhook_secret=secret)
    core = SimpleNamespace(settings=settings, ledger=desk.ledger, loops=[])
    service.attach(core)
    await desk.ledger.write(events.start_reading, "webhook")
    async with keeping_alive(core.loops):
        yield desk


async def test_a_high_proposal_is_posted_signed_and_retried(notifying, receiver):
    receiver.statuses.append(500)
    await notifying.say("I like figs")
    high = await notifying.say("I have asthma", traits={"sensitivity": "identity"})
    (_, refused), (headers, body) = await receiver.next(), await receiver.next()
    assert refused == body
    assert json.loads(body)["proposal_id"] == high.id
    assert b"asthma" not in body
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = base64.b64encode(hmac.new(KEY, signed, hashlib.sha256).digest()).decode()
    assert headers["webhook-signature"] == f"v1,{expected}"


async def test_a_notification_that_never_gets_through_is_put_on_record(notifying, receiver):
    receiver.statuses.extend([503] * 3)
    for text in ("I have asthma", "I am a Quaker"):
        last = await notifying.say(text, traits={"sensitivity": "identity"})
    *_, (_, body) = [await receiver.next() for _ in range(4)]
    assert json.loads(body)["proposal_id"] == last.id
    assert [event.reason for event in await notifying.events("WEBHOOK_FAILED")] == ["HTTP 503"]


def test_a_webhook_needs_a_secret():
    with pytest.raises(StartupError, match="MEMWARDEN_WEBHOOK_SECRET"):
        service.attach(SimpleNamespace(settings=Settings(webhook_url="http://127.0.0.1:9/")))
