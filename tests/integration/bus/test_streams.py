"""Streams on a server that is shared: whose they are, and how large."""

import nats
import pytest

from memwarden.bus.connection import Bus, Outgoing
from memwarden.bus.streams import Owner, provision
from memwarden.bus.subjects import EVENT_STREAM, INGEST_STREAM, WORK_STREAM
from memwarden.errors import StartupError
from memwarden.runtime.settings import Settings
from tests.support.nats import local_nats_server

STRICT_ACCOUNT = """
accounts { A {
  jetstream {max_mem: 32MB, max_file: 200MB, max_bytes_required: true}
  users: [{user: a, password: a}]
} }
no_auth_user: a
"""


@pytest.fixture
async def jetstream(tmp_path):
    with local_nats_server(tmp_path, STRICT_ACCOUNT) as server:
        async with await nats.connect(server.url) as connection:
            yield connection.jetstream()


async def sizes(jetstream):
    names = (INGEST_STREAM, WORK_STREAM, EVENT_STREAM)
    return [(await jetstream.stream_info(name)).config.max_bytes >> 20 for name in names]


async def test_an_account_that_requires_sizes_works_and_they_can_be_set(jetstream):
    await provision(jetstream, Settings(), Owner("led_1"))
    assert await sizes(jetstream) == [64, 16, 64]
    await provision(jetstream, Settings(nats_ingest_mb=2, nats_events_days=30), Owner("led_1"))
    assert await sizes(jetstream) == [2, 16, 64]
    assert (await jetstream.stream_info(EVENT_STREAM)).config.max_age == 30 * 24 * 3600
    with pytest.raises(StartupError, match="MEMWARDEN_NATS_EVENTS_MB"):
        await provision(jetstream, Settings(nats_events_mb=500), Owner("led_1"))


async def test_a_full_stream_refuses_a_message_and_drops_none(jetstream):
    await provision(jetstream, Settings(nats_ingest_mb=2), Owner("led_1"))
    for _ in range(2):
        await jetstream.publish("memwarden.ingest.home", b"x" * 900_000)
    with pytest.raises(nats.js.errors.APIError):
        await jetstream.publish("memwarden.ingest.home", b"x" * 900_000)
    assert (await jetstream.stream_info(INGEST_STREAM)).state.messages == 2


async def test_another_ledger_refuses_the_streams_until_they_are_handed_over(jetstream):
    await provision(jetstream, Settings(), Owner("led_1"))
    with pytest.raises(StartupError, match=r"led_1.*MEMWARDEN_NATS_PREFIX"):
        await provision(jetstream, Settings(), Owner("led_2"))
    for info in await jetstream.streams_info():
        await jetstream.update_stream(info.config.evolve(description=""))
    await provision(jetstream, Settings(), Owner("led_2"))
    await provision(jetstream, Settings(), Owner("led_3", has_own_broker=True))
    with pytest.raises(StartupError, match="led_3"):
        await provision(jetstream, Settings(), Owner("led_2"))


async def test_messages_are_stored_once_and_in_order_though_some_were_there(tmp_path):
    def numbered(*numbers):
        subject = "memwarden.events.home.INGEST_DONE"
        return [Outgoing(subject, b"%d" % n, {"Nats-Msg-Id": str(n)}) for n in numbers]

    with local_nats_server(tmp_path) as server:
        bus = Bus(Settings(nats_url=server.url), "core")
        async with bus.running(Owner("led_1")):
            # In the third, 3 is a repeat, so the stream refuses 5 as coming after 4 and not 3.
            for run in ((1, 2), (1, 2, 3, 4), (3, 5, 6), (7,)):
                await bus.publish_in_order(EVENT_STREAM, numbered(*run))
            count = (await bus.jetstream.stream_info(EVENT_STREAM)).state.messages
            stored = [await bus.jetstream.get_msg(EVENT_STREAM, n + 1) for n in range(count)]
    assert [int(each.data) for each in stored] == [1, 2, 3, 4, 5, 6, 7]
