"""The programs in examples/, run as their docstrings say."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from memwarden.hosting.nats_server import producer_url
from memwarden.runtime.folder import DataFolder

EXAMPLES = Path(__file__).parents[2] / "examples"
GRAVE = "I was diagnosed with epilepsy last year."


@contextmanager
def running(api, name, *arguments):
    env = api.product.env | {"MEMWARDEN_URL": api.product.url, "MEMWARDEN_TOKEN": api.token}
    command, pipe = [sys.executable, EXAMPLES / name, *arguments], subprocess.PIPE
    with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(api, name, *arguments, stdin=""):
    with running(api, name, *arguments) as process:
        output, _ = process.communicate(stdin, timeout=120)
        assert process.returncode == 0
    return output.splitlines()


def test_a_subscriber_hears_of_what_a_producer_sent(product, api):
    address = (producer_url(DataFolder(product.data_dir)), api.workspace)
    with running(api, "queue_subscriber.py", *address) as subscriber:
        assert subscriber.stdout.readline() == "Listening.\n"
        assert output_of(api, "nats_producer.py", *address, "day-1", GRAVE) == ["Sent."]
        assert "1 waiting, 1 HIGH\n" in subscriber.stdout


def test_an_import_is_followed_to_its_end(api, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text(GRAVE)
    assert output_of(api, "import_progress.py", notes, api.workspace)[-1] == "Finished: preview"


def test_a_chat_recalls_and_submits(api):
    api.believe("The spare key hangs in the boiler room.")
    chat = api.as_role("app")
    lines = output_of(chat, "chat_loop.py", api.workspace, stdin="Where is the spare key?\n\n")
    assert "boiler room" in lines[0]
    assert len(chat.items("/api/ingests")) == 1


def test_the_guide_for_an_app_leads_to_its_result(product, tmp_path):
    guide = (EXAMPLES.parent / "docs" / "apps.md").read_text()
    program = "\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL))
    env = product.env | {"MEMWARDEN_URL": product.url, "MEMWARDEN_TOKEN": product.token}
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, env=env, cwd=tmp_path, text=True) == "I keep bees\n"
    assert "I keep bees" in (tmp_path / "ines.jsonl").read_text()
    assert product.api("ines+a@example.invalid").memories() == []
