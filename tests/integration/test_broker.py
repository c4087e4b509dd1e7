"""The embedded broker: a real server, run the way `up` runs it."""

import asyncio
import os
import signal
import socket
import stat
from contextlib import ExitStack, contextmanager

import nats
import pytest

from memwarden.errors import StartupError
from memwarden.hosting.nats_binary import Binary
from memwarden.hosting.nats_server import broker_answers, choose_access, configure, producer_url
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.settings import Settings
from memwarden_services.launcher.run import embedded_broker
from memwarden_services.launcher.supervisor import Supervisor
from tests.support.nats import local_nats_server, nats_binary, nats_server


def new_folder(parent):
    folder = DataFolder(parent / 'my "données" $HOME')
    folder.create()
    return folder


@contextmanager
def running(folder):
    nats_binary()
    with (
        embedded_broker(Settings(data_dir=folder.root, nats_port=None), print) as broker,
        Supervisor(report=print) as supervisor,
    ):
        broker.start(supervisor)
        yield broker, supervisor


@pytest.fixture
def folder(tmp_path):
    return new_folder(tmp_path)


@pytest.fixture
def broker(folder):
    with running(folder) as (broker, _):
        yield broker


@pytest.fixture
async def service(broker):
    async with await nats.connect(
        broker.access.service_url, inbox_prefix="_MEMWARDEN_INBOX"
    ) as service:
        await service.jetstream().add_stream(name="INGEST", subjects=["memwarden.ingest.*"])
        yield service


@pytest.fixture
def refusals():
    return asyncio.Queue()


@pytest.fixture
async def producer(folder, broker, refusals):
    async with await nats.connect(producer_url(folder), error_cb=refusals.put) as producer:
        yield producer


async def test_a_producers_publish_is_acknowledged_and_deduplicated(service, producer):
    publish = producer.jetstream().publish
    first = await publish("memwarden.ingest.home", b"{}", headers={"Nats-Msg-Id": "1"})
    again = await publish("memwarden.ingest.home", b"{}", headers={"Nats-Msg-Id": "1"})

    assert (first.seq, again.seq, again.duplicate) == (1, 1, True)
    stored = await service.jetstream().get_msg("INGEST", 1)
    assert (stored.subject, stored.headers["Nats-Msg-Id"]) == ("memwarden.ingest.home", "1")


async def test_a_publish_without_a_reply_is_stored_too(service, producer):
    stored = await service.jetstream().subscribe("memwarden.ingest.*")
    await producer.publish("memwarden.ingest.home", b"{}")
    assert (await stored.next_msg(timeout=10)).data == b"{}"


async def test_a_producer_hears_the_public_subjects(service, producer):
    await service.jetstream().add_stream(name="EVENTS", subjects=["memwarden.events.>"])
    for pattern, subject, publish in [
        ("events.>", "events.home.INGEST_DONE", service.jetstream().publish),
        ("queue.*", "queue.home", service.publish),
        ("progress.home.*", "progress.home.1", service.publish),
    ]:
        subscription = await producer.subscribe(f"memwarden.{pattern}")
        await producer.flush()
        await producer.flush()
        await publish(f"memwarden.{subject}", b"{}")
        assert (await subscription.next_msg(timeout=10)).subject == f"memwarden.{subject}"


async def test_a_producer_is_refused_everything_else(producer, refusals):
    internal = ["memwarden.work.extract", "memwarden.ledger.get", "memwarden.presence.worker"]
    for subject in [*internal, "$JS.API.STREAM.LIST", "memwarden.events.home.CLAIM_CREATED"]:
        await producer.publish(subject, b"{}")
        assert f'publish to "{subject.lower()}"' in str(await asyncio.wait_for(refusals.get(), 10))
    for subject in [*internal, ">", "memwarden.ingest.*", "_MEMWARDEN_INBOX.>"]:
        await producer.subscribe(subject)
        refusal = str(await asyncio.wait_for(refusals.get(), 10))
        assert f'subscription to "{subject.lower()}"' in refusal


async def test_an_acknowledgement_is_never_delivered_to_an_internal_subject(service, producer):
    internal = await service.subscribe("memwarden.work.>")
    await service.flush()
    await service.flush()

    await producer.publish("memwarden.ingest.home", b"{}", reply="memwarden.work.extract")
    assert (await producer.jetstream().publish("memwarden.ingest.home", b"{}")).seq == 2

    await service.publish("memwarden.work.extract", b"ours")
    assert (await internal.next_msg(timeout=10)).data == b"ours"


async def test_nobody_connects_without_credentials(broker):
    with pytest.raises(nats.errors.Error, match="Authorization Violation"):
        await nats.connect(f"nats://127.0.0.1:{broker.access.port}", allow_reconnect=False)


def test_credentials_are_private_and_not_on_the_command_line(folder, broker):
    password = broker.access.service_password
    holders = [p for p in folder.broker.iterdir() if p.is_file() and password in p.read_text()]

    assert {path.name for path in holders} == {"access.json", "nats.conf"}
    assert {stat.S_IMODE(path.stat().st_mode) for path in holders} == {0o600}
    assert password not in " ".join(broker.program.command) + repr(broker)


async def test_a_killed_broker_returns_with_its_messages(folder):
    with running(folder) as (broker, supervisor):
        async with await nats.connect(broker.access.service_url) as client:
            await client.jetstream().add_stream(name="KEPT", subjects=["kept"])
            await client.jetstream().publish("kept", b"one")
        first = supervisor.pids["broker"]
        os.kill(first, signal.SIGKILL)
        supervisor.run_until(lambda: supervisor.pids.get("broker", first) != first)
        supervisor.run_until(lambda: broker_answers(broker.access.port))

        async with await nats.connect(broker.access.service_url) as client:
            assert (await client.jetstream().get_msg("KEPT", 1)).data == b"one"
    assert (folder.broker / "jetstream").is_dir()


def test_a_server_that_outlives_our_lock_still_keeps_the_store(folder):
    nats_binary()
    settings = Settings(data_dir=folder.root, nats_port=None)
    with Supervisor(report=print) as supervisor:
        with embedded_broker(settings, print) as broker:
            broker.start(supervisor)
        with pytest.raises(StartupError, match=r"store .* is in use"), ExitStack() as stack:
            stack.enter_context(embedded_broker(settings, print))


def test_a_server_that_cannot_start_is_quoted(folder):
    folder.broker.mkdir()
    (folder.broker / "jetstream").write_text("not a folder")
    with pytest.raises(StartupError, match=r"(?s)broker exited.*not a directory"), running(folder):
        pass


def test_the_address_is_remembered_until_its_port_is_taken(folder):
    assert producer_url(folder) is None
    first = choose_access(folder, None)
    assert choose_access(folder, None) == first

    with socket.create_server(("127.0.0.1", first.port)):
        moved = choose_access(folder, None)
        with pytest.raises(StartupError, match=f"port {first.port}.*MEMWARDEN_NATS_PORT"):
            choose_access(folder, first.port)

    assert moved.port != first.port
    assert producer_url(folder) == first.producer_url.replace(f":{first.port}", f":{moved.port}")


@pytest.mark.parametrize(("version", "syncs"), [((2, 9, 10), False), ((2, 10, 0), True)])
def test_every_write_is_synced_where_the_server_can(folder, version, syncs):
    configure(folder, choose_access(folder, None), Binary(folder.root / "nats-server", version))
    assert ("sync_interval: always" in (folder.broker / "nats.conf").read_text()) == syncs


async def test_the_test_server_has_jetstream(tmp_path):
    with nats_server(tmp_path) as server:
        async with await nats.connect(server.url) as client:
            assert (await client.jetstream().account_info()).streams == 0


async def test_the_local_test_server_keeps_its_store_until_wiped(tmp_path):
    async def streams():
        async with await nats.connect(server.url) as client:
            return (await client.jetstream().account_info()).streams

    with local_nats_server(tmp_path) as server:
        async with await nats.connect(server.url) as client:
            await client.jetstream().add_stream(name="KEPT", subjects=["kept"])
        server.kill()
        server.start()
        assert await streams() == 1
        server.wipe()
        assert await streams() == 0
