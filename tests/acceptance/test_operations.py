"""Metrics and an operator's commands, on the running product."""

import json
import socket

from prometheus_client.parser import text_string_to_metric_families

from tests.support.waiting import wait_until


def test_metrics_cover_every_stage_and_name_nobody(product, api):
    api.decide(api.propose("Our van is a blue Transit", confidence=0.9), "defer")

    def scrape():
        text = product.http.get("/metrics").text
        assert api.workspace not in text
        families = text_string_to_metric_families(text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    stages = ("extractor-live", "classifier-live", "queuer", "decider")
    wait_until(
        lambda: {("memwarden_stage_seconds_count", stage) for stage in stages} <= set(scrape()),
        "every stage to report",
    )
    values = scrape()
    assert sum(values["memwarden_queue_size", risk] for risk in ("HIGH", "MEDIUM")) >= 1
    assert values["memwarden_queue_age_seconds",] > 0
    assert values["memwarden_http_seconds_count", "ingest", "2xx"] >= 1
    assert values["memwarden_workers", "loaded", "classifier"] == 1


def test_a_reader_that_stalls_holds_nobody_up_and_misses_nothing(product, api):
    proposal = api.propose("Our van is a blue Transit", confidence=0.9)
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", int(product.env["MEMWARDEN_PORT"])))
        stalled.sendall(
            f"GET /api/events?workspace={api.workspace} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Authorization: Bearer {api.token}\r\nLast-Event-ID: 0\r\n\r\n".encode()
        )
        for _ in range(20):
            api.undo(api.decide(proposal, "reject")["id"])
        # An open stream must not pin a snapshot of the ledger, or this could never finish.
        assert api.post(f"/api/mrq/proposals/{proposal['id']}/erase")["erasure"]["purged_at"]

        expected, heard = [event["id"] for event in api.events()], []
        stalled.settimeout(60)
        with stalled.makefile("rb") as lines:
            while len(heard) < len(expected):
                if (line := lines.readline()).startswith(b"id: "):
                    heard.append(int(line[4:]))
    assert heard == expected


def test_backup_and_doctor_work_while_it_runs_and_restore_does_not(product, api, tmp_path):
    api.believe("Our van is a blue Transit")

    made = json.loads(product.run("backup", str(tmp_path), "--json", "--token", api.token).stdout)
    refused = product.run("restore", made["path"])
    restored = product.run("restore", made["path"], MEMWARDEN_DATA_DIR=tmp_path / "new")
    examined = product.run("doctor")

    assert made["memories"] >= 1
    assert (refused.returncode, "memwarden down" in refused.stderr) == (1, True)
    assert restored.stdout.startswith(f"Restored {made['memories']} memor")
    assert (examined.returncode, "integrity checked" in examined.stdout) == (0, True), examined
