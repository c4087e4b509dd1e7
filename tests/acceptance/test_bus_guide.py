"""The commands of docs/bus.md, on a real broker and with the credentials that they make."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import nats

from memwarden.hosting.nats_server import read_access
from memwarden.runtime.folder import DataFolder
from tests.acceptance.test_examples import output_of
from tests.support.manual import pattern_of
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]


def test_the_guide(product, tmp_path):
    page = (ROOT / "docs" / "bus.md").read_text()
    steps = re.split(
        r"^\$ ", "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)), flags=re.MULTILINE
    )
    env = product.env | {"MEMWARDEN_TOKEN": product.token, "MEMWARDEN_URL": product.url}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    journal, sent = product.api("journal"), 0
    for step in steps[1:]:
        command, *expected = step.splitlines()
        assigned = re.fullmatch(r"(\w+)=\$\((.*)\)", command)
        shell = ["bash", "-o", "pipefail", "-c", assigned[2] if assigned else command]
        printed = subprocess.check_output(shell, env=env, cwd=tmp_path, text=True)
        if assigned:
            env[assigned[1]] = printed.strip()
        for line, shown in zip(expected, printed.splitlines(), strict="ui_backend" in command):
            assert re.fullmatch(pattern_of(line), shown), (command, printed)
        sent += "nats_producer" in command
        wait_until(lambda sent=sent: len(journal.events("INGEST_DONE")) == sent, "the entries")
    (memory,), (card,) = journal.texts(), journal.pending()
    assert ("walnuts" in memory, "Money waits." in str(card["risk_reasons"])) == (True, True)


async def test_a_backend_makes_good_what_the_stream_has_dropped(product, api, tmp_path):
    asked = ("token", "--nats", "--only", "feed", "-w", api.workspace, "--name", "ui", "--json")
    feed = json.loads(product.run(*asked, MEMWARDEN_TOKEN=product.token).stdout)
    events = f"memwarden.events.{api.workspace}.*"
    async with await nats.connect(read_access(DataFolder(product.data_dir)).service_url) as service:
        done = await service.subscribe(f"memwarden.events.{api.workspace}.INGEST_DONE")
        await service.flush()
        card = api.propose("I keep bees", confidence=0.9)
        await done.next_msg(timeout=60)
        await service.jetstream().purge_stream(feed["stream"], subject=events, keep=1)
    output_of(api, "ui_backend.py", feed["url"], tmp_path / "inbox.db", "--once")
    with closing(sqlite3.connect(tmp_path / "inbox.db")) as db:
        assert db.execute("SELECT id FROM waiting").fetchall() == [(card["id"],)]
