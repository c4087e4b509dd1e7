"""The delivery middleware on a real server, since an in-memory broker's ack and nak do nothing."""

import asyncio
import itertools
import time
from dataclasses import replace
from functools import partial

import pytest
from faststream import ExceptionMiddleware
from faststream.nats import NatsRouter

from memwarden.bus import connection, subjects
from memwarden.bus.connection import WORK, Bus, failure_reply
from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.messages import Failure, Work
from memwarden.bus.streams import Owner
from memwarden.bus.subjects import QUEUER, RECORD_FAILURE, WORK_STREAM
from memwarden.errors import MemwardenError, Unavailable
from memwarden.runtime.settings import Settings
from tests.support.nats import local_nats_server, nats_server

DELAYS = (0.05, 0.1)


def work(name, attempt=1):
    return Work(id=name, submission_id="sub", lane="live", attempt=attempt)


class Recorder:
    """Fails as often as a message's id says, and notes all that happens."""

    def __init__(self, bus, *, pause=0):
        self.pause = pause
        self.attempts = []
        self.ended = asyncio.Queue()
        router = NatsRouter(middlewares=[partial(Delivery, give_up=self.give_up, delays=DELAYS)])
        self.publish = router.publisher(QUEUER.subject, stream=WORK).publish
        durable(router, replace(QUEUER, message=Work), concurrency=2)(self.handle)
        bus.broker.include_router(router)

    async def handle(self, message):
        self.attempts.append(time.monotonic())
        await asyncio.sleep(self.pause)
        if len(self.attempts) <= message.id.count("!"):
            raise RuntimeError("users' text")
        self.ended.put_nowait((message.id, "handled"))

    async def give_up(self, message, reason):
        self.ended.put_nowait((message.id, reason))


@pytest.fixture
def bus(tmp_path):
    with nats_server(tmp_path) as server:
        yield Bus(Settings(nats_url=server.url), "core")


async def drained(bus):
    while (await bus.jetstream.stream_info(WORK_STREAM)).state.messages:
        await asyncio.sleep(0.02)


async def test_a_failure_is_retried_after_a_delay(bus):
    recorder = Recorder(bus)
    async with bus.running(Owner("led_1")):
        await recorder.publish(work("twice!!"))
        assert await recorder.ended.get() == ("twice!!", "handled")
        await drained(bus)
    gaps = [later - earlier for earlier, later in itertools.pairwise(recorder.attempts)]
    assert all(gap >= delay * 0.9 for gap, delay in zip(gaps, DELAYS, strict=True))


async def test_a_message_that_always_fails_ends_visibly_and_without_its_text(bus):
    recorder = Recorder(bus)
    async with bus.running(Owner("led_1")):
        await recorder.publish(work("always" + "!" * 99))
        _, reason = await recorder.ended.get()
        await drained(bus)
    assert reason.startswith("RuntimeError at ")
    assert "users' text" not in reason
    assert len(recorder.attempts) == len(DELAYS) + 1


async def test_heartbeats_keep_slow_work_from_being_delivered_again(bus, monkeypatch):
    monkeypatch.setattr(subjects, "ACK_WAIT", 1.0)
    recorder = Recorder(bus, pause=2.2)
    async with bus.running(Owner("led_1")):
        await recorder.publish(work("slow"))
        await drained(bus)
    assert len(recorder.attempts) == 1


async def test_garbage_and_repeats_do_not_reach_the_handler(bus):
    recorder = Recorder(bus)
    async with bus.running(Owner("led_1")):
        await bus.jetstream.publish(QUEUER.subject, b"\xff{not json")
        for attempt in (1, 1, 2):
            await recorder.publish(work("sound", attempt))
        await drained(bus)
    assert len(recorder.attempts) == 2


async def test_a_sender_cannot_make_a_consumer_publish_elsewhere(bus):
    recorder = Recorder(bus)
    async with bus.running(Owner("led_1")):
        elsewhere = await bus.nats.subscribe("elsewhere")
        await recorder.publish(work("sound"), reply_to="elsewhere")
        await drained(bus)
        await bus.nats.flush()
        assert (len(recorder.attempts), elsewhere.pending_msgs) == (1, 0)


async def test_with_no_way_to_give_up_even_a_refusal_is_retried_until_it_is_recorded(bus):
    reasons = []

    async def refuse(reason: str):
        reasons.append(reason)
        if len(reasons) < len(DELAYS) + 3:
            raise RuntimeError

    router = NatsRouter(middlewares=[partial(Delivery, refuse=refuse, delays=DELAYS)])
    durable(router, QUEUER)(lambda message: None)
    bus.broker.include_router(router)
    async with bus.running(Owner("led_1")):
        await bus.jetstream.publish(QUEUER.subject, b"{not json")
        await drained(bus)
    assert len(reasons) == len(DELAYS) + 3
    assert "Invalid JSON" in reasons[-1]


async def test_a_failure_in_the_ledger_reaches_the_asker(bus):
    router = NatsRouter(
        middlewares=[ExceptionMiddleware(publish_handlers={Exception: failure_reply})]
    )
    ask = router.publisher(RECORD_FAILURE).request

    @router.subscriber(RECORD_FAILURE)
    async def answer(failure: Failure):
        if kind := {"fault": KeyError, "outage": Unavailable}.get(failure.reason):
            raise kind(failure.work_id)
        return failure

    bus.broker.include_router(router)
    async with bus.running(Owner("led_1")):
        reply = await ask(Failure(work_id="日本", reason="fine"))
        assert reply.body.decode() == '{"work_id":"日本","reason":"fine"}'
        with pytest.raises(MemwardenError, match="KeyError"):
            await ask(Failure(work_id="w", reason="fault"))
        with pytest.raises(Unavailable):
            await ask(Failure(work_id="w", reason="outage"))


async def test_a_core_that_is_always_late_is_heard_in_the_end(bus, monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_WAIT", 0.1)
    router = NatsRouter()
    ask = router.publisher(RECORD_FAILURE).request

    @router.subscriber(RECORD_FAILURE, max_workers=8)
    async def answer(failure: Failure):
        await asyncio.sleep(0.3)
        return failure.reason

    bus.broker.include_router(router)
    async with bus.running(Owner("led_1")), asyncio.timeout(30):
        assert (await ask(Failure(work_id="w", reason="late"))).body == b"late"


async def test_streams_and_consumers_come_back_after_the_broker_is_wiped(tmp_path):
    with local_nats_server(tmp_path) as server:
        bus = Bus(Settings(nats_url=server.url), "core")
        recorder = Recorder(bus)
        async with bus.running(Owner("led_1")):
            await asyncio.to_thread(server.wipe)
            await recorder.publish(work("after"))
            assert await recorder.ended.get() == ("after", "handled")
