"""Restricted NATS credentials, on a real server."""

import asyncio
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from types import SimpleNamespace

import nats
import pytest

from memwarden.bus.messages import Proposals
from memwarden.hosting.grants import Grant
from memwarden.hosting.nats_server import keep_feed, set_grant
from memwarden.hosting.verdicts import through_the_gate
from memwarden.model.access import NatsUse
from memwarden.runtime.settings import Settings
from tests.integration.test_broker import new_folder, running

INES, HER_TOKEN = "ines+a@example.invalid", "ines%2Ba%40example%2Einvalid"


class Bench:
    def __init__(self, folder, broker, supervisor, stack):
        self.folder, self.access, self.stack = folder, broker.access, stack
        self.pid, self.refusals = supervisor.pids["broker"], asyncio.Queue()

    def grant(self, use, workspace=None, *, stands=True):
        asked = Grant(NatsUse(use), workspace)
        return self.access.url_for(
            set_grant(self.folder, self.access, self.pid, asked, stands=stands)
        )

    async def connect(self, url):
        connection = await nats.connect(url, error_cb=self.refusals.put, allow_reconnect=False)
        self.stack.push_async_callback(connection.close)
        return connection

    async def refusal(self):
        return str(await asyncio.wait_for(self.refusals.get(), 10))


@pytest.fixture
async def bench(tmp_path):
    folder = new_folder(tmp_path)
    with running(folder) as (broker, supervisor):
        async with AsyncExitStack() as stack:
            bench = Bench(folder, broker, supervisor, stack)
            bench.service = await bench.connect(broker.access.service_url)
            await bench.service.jetstream().add_stream(name="IN", subjects=["memwarden.ingest.*"])
            yield bench


async def test_a_submitter_publishes_and_hears_nothing_but_its_own_acknowledgements(bench):
    producer = await bench.connect(bench.access.producer_url)
    anywhere = await bench.connect(bench.grant("submit"))
    hers = await bench.connect(bench.grant("submit", INES))
    overheard = await hers.subscribe("_INBOX.>")
    await hers.flush()

    assert (await producer.jetstream().publish("memwarden.ingest.bo", b"{}")).seq == 1
    assert (await anywhere.jetstream().publish("memwarden.ingest.bo", b"{}")).seq == 2
    assert (await hers.jetstream().publish(f"memwarden.ingest.{HER_TOKEN}", b"{}")).seq == 3
    assert b'"seq":3' in (await overheard.next_msg(timeout=10)).data

    for subject in ("memwarden.ingest.bo", "$JS.API.STREAM.LIST"):
        await hers.publish(subject, b"{}")
        assert "permissions violation for publish" in await bench.refusal()
    for subject in ("memwarden.events.>", "memwarden.queue.bo", "memwarden.ingest.*", ">"):
        await anywhere.subscribe(subject)
        assert "permissions violation for subscription" in await bench.refusal()


@pytest.mark.parametrize(("name", "token"), [(INES, HER_TOKEN), ("*", "%2A")])
async def test_a_listener_hears_one_workspaces_queue_and_may_say_nothing(bench, name, token):
    listener = await bench.connect(bench.grant("queue", name))
    updates = await listener.subscribe(f"memwarden.queue.{token}")
    for subject in ("memwarden.queue.*", "memwarden.queue.bo", f"memwarden.events.{token}.>"):
        await listener.subscribe(subject)
        assert "permissions violation for subscription" in await bench.refusal()
    for subject in (f"memwarden.ingest.{token}", f"memwarden.queue.{token}"):
        await listener.publish(subject, b"{}")
        assert "permissions violation for publish" in await bench.refusal()

    bench.grant("submit")  # a reload keeps what was there working
    await bench.service.publish("memwarden.queue.bo", b"his")
    await bench.service.publish(f"memwarden.queue.{token}", b"hers")
    assert (await updates.next_msg(timeout=10)).data == b"hers"


async def test_revoking_ends_the_connection_and_the_password(bench):
    url = bench.grant("queue", INES)
    assert bench.grant("queue", INES) == url
    listener = await bench.connect(url)
    bench.grant("queue", INES, stands=False)
    async with asyncio.timeout(10):
        while listener.is_connected:
            await asyncio.sleep(0.01)
    assert bench.grant("queue", INES) != url
    with pytest.raises(nats.errors.Error, match="Authorization Violation"):
        await bench.connect(url)


async def test_credentials_last_across_a_restart(tmp_path):
    folder = new_folder(tmp_path)
    with running(folder) as (broker, supervisor):
        url = Bench(folder, broker, supervisor, None).grant("submit", INES)
    with running(folder):
        async with await nats.connect(url) as again:
            assert again.is_connected


async def test_a_feed_pulls_its_workspaces_events_and_can_make_no_consumer(bench):
    service = bench.service.jetstream()
    await service.add_stream(name="MEMWARDEN_EVENTS", subjects=["memwarden.events.>"])
    for token in ("bo", HER_TOKEN):
        await service.publish(f"memwarden.events.{token}.INGEST_DONE", token.encode())
    grant = Grant(NatsUse.FEED, INES)
    for each in (grant, grant, Grant(NatsUse.FEED, None)):
        await keep_feed(bench.access, each, stands=True)
    hers = await bench.connect(bench.grant("feed", INES))
    feed = await hers.jetstream(prefix="FEED").pull_subscribe_bind(grant.user, "MEMWARDEN_EVENTS")
    (event,) = await feed.fetch(timeout=10)
    await event.ack_sync(timeout=10)
    assert (event.data.decode(), (await feed.consumer_info()).num_pending) == (HER_TOKEN, 0)
    for verb in ("MSG.NEXT.MEMWARDEN_EVENTS.feed-all", f"CREATE.MEMWARDEN_EVENTS.{grant.user}"):
        await hers.publish(f"FEED.CONSUMER.{verb}", b"{}")
        assert "permissions violation for publish" in await bench.refusal()
    await keep_feed(bench.access, grant, stands=False)
    assert [each.name for each in await service.consumers_info("MEMWARDEN_EVENTS")] == ["feed-all"]


async def test_a_claim_waits_if_the_checker_objects_or_does_not_answer(bench, desk):
    settings, bus = Settings(checker=True, checker_timeout=10), SimpleNamespace(nats=bench.service)
    core = SimpleNamespace(ledger=desk.ledger, settings=settings, bus=bus)

    async def checked(text):
        await desk.submit(text, 0.3)
        (message,) = await desk.extract()
        await through_the_gate(core, Proposals(items=[await desk.judge(message)]))
        card = await desk.card(message.id)
        return card.status, card.risk_level, " ".join(card.risk_reasons)

    *outcome, reasons = await checked("It rained")
    assert (outcome, "did not answer" in reasons) == (["PENDING", "MEDIUM"], True)
    program = Path(__file__).parents[2] / "examples" / "checker.py"
    checker = await asyncio.create_subprocess_exec(
        sys.executable, program, bench.grant("check"), stdout=asyncio.subprocess.PIPE
    )
    try:
        await checker.stdout.readline()
        assert (await checked("Lunch was late"))[:2] == ("APPROVED", "LOW")
        *outcome, reasons = await checked("The roof cost 90,000")
        assert (outcome, "large number" in reasons) == (["PENDING", "HIGH"], True)
    finally:
        checker.kill()
        await checker.wait()
