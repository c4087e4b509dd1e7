"""Scale-out: three nodes with TLS, replicated streams, and two of each worker."""

import asyncio
import json
from contextlib import suppress

import pytest
from nats.errors import Error as NatsError

from memwarden.bus import subjects
from memwarden.bus.connection import Bus
from memwarden.bus.messages import Decide, DecisionRequest
from memwarden.errors import StartupError
from memwarden.hosting.grants import Grant
from memwarden.ledger.tokens import OWNER
from memwarden.runtime.settings import Settings
from memwarden_services.backups import integrity
from tests.support.cluster import running_cluster
from tests.support.ordeal import Traffic
from tests.support.waiting import wait_until

STREAMS = (subjects.INGEST_STREAM, subjects.WORK_STREAM, subjects.EVENT_STREAM)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as both:
        yield both


async def quietly(_error):
    pass


async def refused(cluster, user, *, publish, subscribe):
    """Try each subject as `user`, and return those that the server turned down."""
    complaints = []

    async def note(error):
        complaints.append(str(error))

    client = await cluster.connect(user, error_cb=note)
    for subject, payload in publish.items():
        await client.publish(subject, payload)
    for subject in subscribe:
        await client.subscribe(subject)
    await client.flush(30)
    await client.flush(30)
    await client.close()
    return {s for s in [*publish, *subscribe] if any(f'"{s.lower()}"' in c for c in complaints)}


def test_the_compose_files_commands_get_their_models(running):
    api = running[1].api()
    assert api.get("/api/status")["problems"] == []
    ingest = api.ingest("I have epilepsy.")
    assert ([p["risk_level"] for p in ingest["proposals"]], ingest["degraded"]) == (["HIGH"], False)


async def test_only_the_core_can_send_a_decision_and_no_producer_a_verdict(running):
    cluster, product = running
    api = product.api()
    proposal = api.propose("Our van is a blue Transit", confidence=0.9)
    approval = DecisionRequest(
        id="dec_forged",
        workspace=api.workspace,
        caller=OWNER,
        command=Decide(action="APPROVE", proposal_id=proposal["id"]),
    )
    decision = {subjects.DECIDER.subject: approval.model_dump_json().encode()}
    anyone = decision | dict.fromkeys(
        ["memwarden.events.w.CLAIM_CREATED", f"$JS.API.STREAM.DELETE.{subjects.WORK_STREAM}"], b"{}"
    )
    verdicts = dict.fromkeys([subjects.APPROVER.subject, subjects.REGISTER], b"{}")
    private = ["memwarden.work.>", f"{subjects.inbox(worker=False)}.>"]

    for user, publish in {"producer": anyone | verdicts, "worker": anyone}.items():
        turned_down = await refused(cluster, user, publish=publish, subscribe=private)
        assert turned_down == {*publish, *private}, user
    assert api.proposal(proposal["id"])["status"] == "PENDING"

    assert await refused(cluster, "core", publish=decision, subscribe=[]) == set()
    wait_until(lambda: api.proposal(proposal["id"])["status"] == "APPROVED", "the true decision")


async def test_no_node_has_a_producers_text_in_its_raft_log(running):
    cluster, product = running
    api, producer = product.api(), await cluster.connect("producer")
    await publish(producer, api.workspace, 77)
    await producer.close()
    wait_until(lambda: api.items("/api/ingests", status="done"), "the message")

    files = [f for node in cluster.nodes for f in (cluster.folder / node).rglob("*") if f.is_file()]
    assert any("_js_" in file.parts and file.suffix == ".blk" for file in files)
    assert [file for file in files if b"Crate 77" in file.read_bytes()] == []


async def test_a_backend_pulls_the_feed_and_a_checker_answers(running):
    cluster, product = running
    async with (
        await cluster.connect("core") as core,
        await cluster.connect("feed-all") as backend,
        await cluster.connect("checker") as checker,
    ):
        stream, consumer = subjects.EVENT_STREAM, Grant("feed", None).consumer("memwarden")
        await core.jetstream().add_consumer(stream, consumer)
        product.api().set_policy("flow")
        feed = await backend.jetstream(prefix="FEED").pull_subscribe_bind("feed-all", stream)
        for number in (1, 2):
            (event,) = await feed.fetch(timeout=30)
            await event.ack_sync(timeout=30)
            assert json.loads(event.data)["id"] == number

        asked, replies = (
            await checker.subscribe("memwarden.check.*"),
            await core.subscribe("*.checked.>"),
        )
        while not asked.pending_msgs:  # until every node knows of both subscriptions
            await core.publish("memwarden.check.home", b"{}", reply="memwarden.checked.home.1")
            await asyncio.sleep(0.1)
        await (await asked.next_msg()).respond(b"yes")
        while (await replies.next_msg(timeout=30)).data != b"yes":
            pass


async def test_nothing_is_lost_when_the_leading_node_dies_under_load(running):
    cluster, product = running
    observer = await cluster.connect("core")
    infos = {name: await observer.jetstream().stream_info(name) for name in STREAMS}
    await observer.close()
    assert [len(info.cluster.replicas) for info in infos.values()] == [2, 2, 2]

    traffic, published = Traffic(product.api(), 40, seed=2), product.api()
    producer = await cluster.connect("producer", error_cb=quietly, reconnect_time_wait=0.2)
    for number in range(10):
        traffic.allow(number / 10)
        if number == 5:
            cluster.nodes[infos[subjects.WORK_STREAM].cluster.leader].kill()
        await publish(producer, published.workspace, number)
    await producer.close()
    traffic.finish(patience=200)

    def all_done():
        ingests = published.items("/api/ingests")
        return [i["status"] for i in ingests] == ["done"] * 10 and ingests

    ingests = wait_until(all_done, "the producer's messages", timeout=120)
    assert {ingest["message_id"] for ingest in ingests} == {f"crate-{n}" for n in range(10)}
    assert traffic.violations() + integrity.faults_in(product.data_dir / "ledger.db") == []
    assert [worker.poll() for worker in product.workers] == [None] * 4


async def publish(producer, workspace, number):
    """Until it is acknowledged, always under the same id."""
    body = json.dumps({"claims": [{"text": f"Crate {number} is full"}]}).encode()
    headers = {"Nats-Msg-Id": f"crate-{number}"}
    while True:
        with suppress(NatsError):
            subject = f"memwarden.ingest.{workspace}"
            return await producer.jetstream(timeout=1).publish(subject, body, headers=headers)
        await asyncio.sleep(0.1)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"nats_url": "nats://host:port"}, "MEMWARDEN_NATS_URL"),
        ({"nats_user": "core"}, "MEMWARDEN_NATS_PASSWORD"),
        ({"nats_ca": "missing.pem"}, "MEMWARDEN_NATS_CA"),
        ({"nats_cert": __file__}, "MEMWARDEN_NATS_CERT"),
        ({"nats_creds": "missing.creds"}, "MEMWARDEN_NATS_CREDS"),
    ],
)
def test_a_faulty_setting_is_named(settings, complaint):
    with pytest.raises(StartupError, match=complaint):
        Bus(Settings(**{"nats_url": "nats://127.0.0.1:4222"} | settings), "core")
