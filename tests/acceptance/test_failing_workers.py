"""Processes started one by one against an outside broker, with failing or missing models."""

import subprocess
import sys

import pytest

from tests.support.nats import nats_server
from tests.support.product import COMMAND, Product
from tests.support.waiting import wait_until

THREE = ["I keep bees", "The walrus poster hangs in the hall", "Bins go out on Tuesdays"]


class Processes(Product):
    def __init__(self, folder, **settings):
        super().__init__(folder, **settings)
        self.running = {}

    def marker(self, stage):
        return self.log_file.with_name(f"{stage}-fails-on")

    def serve(self, stage, **settings):
        faulty = [sys.executable, "-m", "tests.support.faulty_worker", stage, self.marker(stage)]
        command = [*COMMAND, "serve", stage, "--no-fetch"] if stage == "core" else faulty
        env = self.env | {name: str(value) for name, value in settings.items()}
        with self.log_file.open("ab") as log:
            self.running[stage] = subprocess.Popen(command, env=env, stderr=log)

    def kill(self, stage):
        self.running[stage].kill()
        self.running[stage].wait()


@pytest.fixture(scope="module")
def processes(tmp_path_factory, product):
    """Depends on `product` only so that the models have been fetched."""
    folder = tmp_path_factory.mktemp("processes")
    with nats_server(folder) as server:
        processes = Processes(folder, MEMWARDEN_NATS_URL=server.url)
        try:
            for stage in ("core", "extractor", "classifier"):
                processes.serve(stage)
            wait_until(processes.is_ready, "the processes to be ready")
            yield processes
        finally:
            for stage in processes.running:
                processes.kill(stage)


def test_extraction_that_keeps_failing_is_visible_and_can_be_retried(processes):
    api, marker = processes.api(), processes.marker("extractor")
    marker.write_text("walrus")
    failed = api.ingest(claims=[{"text": text} for text in THREE])
    assert (failed["status"], failed["proposals"]) == ("failed", [])
    assert "Extraction kept failing: RuntimeError" in failed["error"]
    assert [ingest["id"] for ingest in api.items("/api/ingests", status="failed")] == [failed["id"]]
    assert api.ingest("I play the oboe")["status"] == "done"

    marker.unlink()
    api.post(f"/api/ingests/{failed['id']}/retry")
    assert [p["claim_text"] for p in api.finished(failed["id"])["proposals"]] == THREE


def test_each_claim_is_there_once_though_the_model_fails_and_the_worker_is_killed(processes):
    api, marker = processes.api(), processes.marker("classifier")
    marker.write_text("walrus")
    ingest_id = api.submit(claims=[{"text": text, "confidence": 0.3} for text in THREE])
    wait_until(marker.with_suffix(".hit").exists, "the model to fail")
    processes.kill("classifier")
    processes.serve("classifier")
    proposals = api.finished(ingest_id)["proposals"]
    assert [(p["claim_text"], p["status"], p["unchecked"]) for p in proposals] == [
        (THREE[0], "APPROVED", None),
        (THREE[1], "PENDING", "retries"),
        (THREE[2], "APPROVED", None),
    ]
    assert len(api.events("CLAIM_CREATED")) == 2
    marker.unlink()


def test_without_the_models_all_is_queued_until_they_return(processes, tmp_path):
    api = processes.api()
    for stage in ("extractor", "classifier"):
        processes.kill(stage)
        processes.serve(stage, MEMWARDEN_CACHE_DIR=tmp_path)
    ingest = api.ingest("I had coffee this morning. I'm a parent now.")
    assert ingest["degraded"]
    assert {(p["status"], p["unchecked"]) for p in ingest["proposals"]} == {("PENDING", "models")}
    assert wait_until(lambda: api.get("/api/status")["problems"], "the status to say why")

    processes.kill("classifier")
    processes.serve("classifier")
    wait_until(lambda: not any(p["unchecked"] for p in api.pending()), "the claims to be checked")
    assert [p["risk_level"] for p in api.pending()] == ["HIGH"]
    assert [text.rstrip(".") for text in api.texts()] == ["I had coffee this morning"]
