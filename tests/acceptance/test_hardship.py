"""One product of its own, which these tests starve, damage, stop and kill."""

import json
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from memwarden import Client
from memwarden.errors import UnderWay
from memwarden.language import layout
from memwarden.language.store import fetch_models
from memwarden.runtime.settings import Settings
from tests.benchmarks import faults
from tests.support.importing import facts_csv
from tests.support.product import running_product
from tests.support.waiting import wait_until

SECRET = "My locker word is quillfern."
BACKLOG = 200


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Links to the real cache's files, so that one can be swapped without harming it."""
    real, own = Settings(), tmp_path_factory.mktemp("cache")
    fetch_models(real.cache_dir, real.embedding_model)
    embedder = layout.embedder_folder(real.cache_dir, real.embedding_model)
    encoders = [layout.encoders_folder(real.cache_dir, name) for name in layout.FIRST_DOWNLOAD]
    for folder in (embedder, *encoders, real.cache_dir / "broker"):
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            link = own / file.relative_to(real.cache_dir)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file)
    return own


@pytest.fixture(scope="module")
def product(tmp_path_factory, cache):
    settings = {"MEMWARDEN_CACHE_DIR": cache, "MEMWARDEN_MAX_BACKLOG": BACKLOG}
    with running_product(tmp_path_factory.mktemp("hardship"), **settings) as running:
        yield running


@contextmanager
def frozen(product, process):
    product.kill(process, signal.SIGSTOP)
    try:
        yield
    finally:
        product.kill(process, signal.SIGCONT)


@contextmanager
def unable_to_write(pid):
    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)


def imported(api, answer):
    """Wait for a preview, and return its import and the texts of its items."""
    path = f"/api/harvest/imports/{answer['import']['id']}"
    return api.get(path, wait=60)["import"], [i["claim_text"] for i in api.items(f"{path}/items")]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_refuses_changes_clearly_and_loses_nothing(product, api):
    api.believe("Our van is a blue Transit")
    waiting = api.propose("The kiln is in the shed", confidence=0.9)
    with frozen(product, "classifier"):
        in_flight = api.submit(claims=[{"text": "The loom is upstairs"}])
        wait_until(lambda: api.get("/api/status")["backlog"].get("classify_live"), "extraction")
        core = product.pids["core"]
        with unable_to_write(core):
            product.kill("classifier", signal.SIGCONT)
            refusals = [
                api.request("POST", "/api/ingest", json={"text": "I keep bees."}),
                api.request("POST", f"/api/mrq/proposals/{waiting['id']}/approve"),
            ]
            found = api.get("/api/search", q="van")["items"]
            problems = api.get("/api/status")["problems"]

    assert [(r.status_code, "disk" in r.json()["detail"]) for r in refusals] == [(503, True)] * 2
    assert [memory["text"] for memory in found] == ["Our van is a blue Transit"]
    assert "disk" in problems[0]
    assert api.finished(in_flight)["status"] == "done"
    assert api.decide(waiting, "approve")["claim_id"]
    assert len(api.items("/api/ingests")) == 3
    assert (api.get("/api/status")["problems"], product.pids["core"]) == ([], core)


def test_past_the_backlog_limit_a_sender_is_told_to_wait(product, api):
    def knock():
        return api.request("POST", "/api/ingest", json={}).status_code

    with frozen(product, "extractor"):
        flood = api.submit(claims=[{"text": f"Crate {n} is full"} for n in range(5 * BACKLOG)])
        wait_until(lambda: knock() == 429, "the limit to be noticed")
        refusal = api.request("POST", "/api/ingest", json={"text": "I keep bees."})
        api.post(f"/api/ingests/{flood}/erase")

    assert "MEMWARDEN_MAX_BACKLOG" in refusal.json()["detail"]
    assert refusal.headers["Retry-After"]
    wait_until(lambda: knock() == 422, "room again")
    assert api.ingest(claims=[{"text": "The loom is upstairs"}])["status"] == "done"
    assert product.files_holding("Crate ") == []


def test_with_a_corrupt_model_claims_wait_unchecked_until_it_is_mended(product, api, cache):
    link = layout.encoders_folder(cache, layout.ENGLISH) / layout.encoder_file(layout.PAIRS)
    sound = link.readlink()
    link.unlink()
    link.write_bytes(b"not a model")
    try:
        product.kill("classifier")
        (problem,) = wait_until(lambda: api.get("/api/status")["problems"], "the complaint")
        proposal = api.propose("I had coffee this morning", confidence=0.2)
    finally:
        link.unlink()
        link.symlink_to(sound)

    assert f"{link} is corrupt" in problem
    assert (proposal["status"], proposal["unchecked"]) == ("PENDING", "models")
    wait_until(lambda: api.proposal(proposal["id"])["unchecked"] is None, "the second look")


def test_what_was_erased_stays_gone_through_a_restart_a_new_index_and_a_sync(
    product, api, cache, tmp_path
):
    notes = tmp_path / "notes.md"
    notes.write_text(f"# Pool\n\n- {SECRET}\n- Our van is a blue Transit.\n")
    first, _ = imported(api, api.post("/api/harvest/preview", {"path": str(notes)}))
    ids = [item["id"] for item in api.items(f"/api/harvest/imports/{first['id']}/items")]
    api.post("/api/harvest/commit", {"import_id": first["id"], "selected_ids": ids})
    echo = {"role": "assistant", "content": "I will remember that your locker word is quillfern."}
    api.ingest(messages=[{"role": "user", "content": SECRET}, echo])
    (memory,) = [each for each in api.memories() if "quillfern" in each["text"]]
    assert product.files_holding("quillfern")

    erased = product.run("erase", memory["id"], "-w", api.workspace, "--token", api.token)
    assert "Backups and exports" in erased.stdout, erased
    assert product.files_holding("quillfern") == []

    product.stop()
    product.start(
        MEMWARDEN_EMBEDDING_MODEL=layout.embedder_folder(cache, Settings().embedding_model)
    )
    wait_until(lambda: not api.get("/api/search", q="van")["degraded"], "the new index")
    assert "Transit" in api.get("/api/search", q="which vehicle do we have")["items"][0]["text"]
    assert api.propose("I am allergic to penicillin")["unchecked"] is None
    notes.write_text(f"{notes.read_text()}- The kiln is in the shed.\n")
    (source,) = api.items("/api/harvest/sources")
    _, asked = imported(api, api.post(f"/api/harvest/sources/{source['id']}/sync"))

    assert [text.rstrip(".") for text in asked] == ["Pool: The kiln is in the shed"]
    assert product.files_holding("quillfern") == []
    paths = ("search", "memories", "context", "audit", "mrq/decisions", "mrq/pending", "export")
    for path in paths:
        answer = api.request(
            "GET", f"/api/{path}", params={"q": "locker"} if path == "search" else {}
        )
        assert (answer.status_code, "quillfern" in answer.text) == (200, False), path
    assert memory["id"] in [event.get("claim_id") for event in api.events("CLAIM_ERASED")]


def test_an_import_goes_whole_whether_committed_or_not(product, api):
    data = "- The canoe is called Tansywick.\n- The drone is called Yarrowgate.\n"
    upload = api.request("POST", "/api/harvest/preview", files={"file": ("brackenmoor.md", data)})
    made, _ = imported(api, upload.json())
    first, _ = api.items(f"/api/harvest/imports/{made['id']}/items")
    api.post("/api/harvest/commit", {"import_id": made["id"], "selected_ids": [first["id"]]})

    erasure = api.post(f"/api/harvest/imports/{made['id']}/erase")["erasure"]

    assert (erasure["claim_count"], api.memories()) == (2, [])
    for word in ("Tansywick", "tansywick", "Yarrowgate", "brackenmoor"):
        assert product.files_holding(word) == [], word


def test_a_slow_decision_is_said_to_be_under_way_and_holds(product, api):
    proposal = api.propose("The kiln is in the yard", confidence=0.9)
    with Client(product.url, api.token, workspace=api.workspace) as client:
        with frozen(product, "broker"), pytest.raises(UnderWay) as slow:
            client.decide_batch([proposal["id"]], "approve")
        wait_until(lambda: api.get("/api/mrq/decisions", batch_id=slow.value.id)["items"], "it")
        assert client.decide_batch([proposal["id"]], "approve").batch_id == slow.value.id
    product.wait_until_ready()


def test_a_stop_answers_whoever_waits_and_leaves_the_ledger_closed(product, api):
    core = product.pids["core"]
    with frozen(product, "extractor"), ThreadPoolExecutor() as pool, api.stream() as events:
        ingest_id = api.submit(claims=[{"text": "The loom is upstairs"}])
        waiting = pool.submit(api.request, "GET", f"/api/ingests/{ingest_id}", params={"wait": 60})
        while next(events)["type"] != "INGEST_ACCEPTED":
            pass
        api.get("/api/status")
        product.kill("core", signal.SIGTERM)
        answer = waiting.result()
        wait_until(lambda: product.pids.get("core") != core, "the core to end")

    assert (answer.status_code, "stopping" in json.dumps(answer.json())) == (503, True)
    wait_until(lambda: "core exited with status 0" in product.log, "a clean exit")
    product.wait_until_ready()
    assert api.finished(ingest_id)["status"] == "done"


def test_an_import_its_commit_and_working_state_survive_a_killed_core(product, api):
    def kill_the_core():
        dead = product.pids["core"]
        product.kill("core")
        wait_until(lambda: product.pids.get("core", dead) != dead, "a new core")
        product.wait_until_ready()

    def has_become(status):
        path = f"/api/harvest/imports/{started['id']}"
        wait_until(lambda: api.get(path, wait=60)["import"]["status"] == status, status)

    facts = [f"Pallet {n} is kept in bay {n * 7}" for n in range(12)]
    api.call("PUT", "/api/state", {"current_task": "Mending the kiln"})
    upload = {"file": ("pallets.csv", facts_csv(*facts))}
    started = api.request("POST", "/api/harvest/preview", files=upload).json()["import"]
    kill_the_core()
    has_become("preview")
    api.post("/api/harvest/commit", {"import_id": started["id"], "filter": {}}, wait=0)
    kill_the_core()
    has_become("committed")

    assert sum(len(memory["sources"]) for memory in api.memories()) == len(facts)
    assert list((product.data_dir / "uploads").iterdir()) == []
    assert api.get("/api/state")["current_task"] == "Mending the kiln"


def test_nothing_is_lost_when_each_process_is_killed_and_the_broker_wiped(product):
    result = faults.run(product, submissions=40, kills=4, seed=1)
    assert result["violations"] == []
    assert result["submissions"] == 40
    assert result["decisions"]
