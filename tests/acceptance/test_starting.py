"""Starting and stopping, as a user does it: from the checkout, and from an installed wheel."""

import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from memwarden.ledger.tokens import new_secret
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.settings import Settings
from memwarden_services.launcher.background import service_url
from memwarden_services.launcher.instance import Instance
from memwarden_services.launcher.run import down, findable, welcome
from tests.support.assistant import launched
from tests.support.hooks import hook
from tests.support.ports import free_port
from tests.support.product import COMMAND, Product
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]


@pytest.fixture
def idle(tmp_path):
    """A data folder on which nothing runs yet."""
    product = Product(tmp_path)
    yield product
    down(Settings(data_dir=product.data_dir))
    product.http.close()


def living(pids):
    listed = subprocess.run(["ps", "-eo", "pid=,stat="], capture_output=True, text=True, check=True)
    processes = (line.split() for line in listed.stdout.splitlines())
    return {int(pid) for pid, state in processes if not state.startswith("Z")} & set(pids)


async def test_two_racing_commands_start_one_instance_that_dies_whole(idle, tmp_path):
    assert idle.run("status").returncode == 3
    assert not idle.data_dir.exists()

    # While the person has it stopped, an agent is still answered, and no prompt is lost.
    idle.data_dir.mkdir()
    idle.run("down")
    typed = {"hook_event_name": "UserPromptSubmit", "prompt": "Lint it", "cwd": str(tmp_path)}
    assert hook(idle.env, json.dumps(typed).encode(), "-w", "typed") == {}
    async with launched([*COMMAND, "mcp"], idle.env) as agent:
        assert "remember" in await agent.tools()
    assert Instance(idle.data_dir).pid() is None

    racers = [
        subprocess.Popen(
            [*COMMAND, "remember", "--json", "--as-claim", text],
            env=idle.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for text in ("I keep bees.", "The boiler is in the attic.")
    ]
    outputs = [racer.communicate(timeout=280) for racer in racers]
    assert [json.loads(out)["ingest"]["status"] for out, _ in outputs] == ["done", "done"]
    assert sum("Starting memwarden" in err for _, err in outputs) == 1

    wait_until(lambda: idle.api("typed").events("INGEST_ACCEPTED"), "the prompt to go in")

    state = Instance(idle.data_dir).state()
    second = idle.run("up", MEMWARDEN_PORT=free_port())
    assert (second.returncode, f"pid {state.pid}" in second.stderr) == (2, True)

    assert len(living(state.children.values())) >= 4
    os.kill(state.pid, signal.SIGKILL)
    wait_until(lambda: not living(state.children.values()), "the children to die")
    assert "was not running" in idle.run("down").stdout


def test_a_port_in_use_is_one_line_and_status_2(idle):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = idle.run("up", MEMWARDEN_PORT=taken.getsockname()[1])
    (line,) = ran.stderr.splitlines()
    assert ran.returncode == 2
    assert "MEMWARDEN_PORT" in line


def test_only_a_token_that_memwarden_made_is_in_the_sign_in_link(tmp_path):
    folder, made = DataFolder(tmp_path), new_secret()
    for token, supplied, shown in [
        (made, False, True),
        (made, True, False),
        ("sesame", False, False),
    ]:
        folder.reviewer_token.write_text(token)
        assert (token in welcome(folder, "http://127.0.0.1:8420", supplied=supplied)) == shown


def test_a_core_that_runs_alone_is_found_while_it_lives(tmp_path):
    settings = Settings(data_dir=tmp_path, port=free_port(), nats_url="nats://127.0.0.1:1")
    with findable(settings):
        assert service_url(settings) == f"http://127.0.0.1:{settings.port}"
    assert service_url(settings) is None
    with socket.create_server(("127.0.0.1", settings.port)), findable(settings):
        assert service_url(settings) is None


def install_wheel(folder):
    """Into an environment of its own, with the locked run-time dependencies and no others."""
    program = shutil.which("uv", path=f"{ROOT / '.tools/bin'}{os.pathsep}{os.environ['PATH']}")
    assert program, "uv is missing; run `make setup`"
    env = os.environ | {"UV_PROJECT_ENVIRONMENT": str(folder / "env"), "UV_COMPILE_BYTECODE": "0"}

    def uv(*arguments):
        subprocess.run([program, "--quiet", *arguments], cwd=ROOT, env=env, check=True)

    uv("build", "--wheel", "--out-dir", folder)
    uv("sync", "--frozen", "--no-dev", "--no-install-project", "--python", COMMAND[0])
    uv("pip", "install", "--no-deps", "--python", folder / "env", *folder.glob("*.whl"))
    return folder / "env/bin/memwarden"


def test_the_installed_wheel_remembers_keeps_its_schedule_and_stops(idle, tmp_path):
    installed = install_wheel(tmp_path)
    # Or each of its processes would compile every library anew.
    idle.env.pop("PYTHONDONTWRITEBYTECODE", None)
    idle.env["MEMWARDEN_UPKEEP_HOURS"] = "0.0003"

    def memwarden(*arguments):
        ran = subprocess.run(
            [installed, *arguments], cwd=tmp_path, env=idle.env, capture_output=True, check=False
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.decode()

    assert memwarden("--version").startswith("memwarden 0.")
    ingest = json.loads(memwarden("remember", "--json", "I'm a parent now"))["ingest"]
    assert not ingest["degraded"]
    assert [each["risk_level"] for each in ingest["proposals"]] == ["HIGH"]

    def ran():
        return {(each["kind"], each["actor"]) for each in idle.api("default").events("UPKEEP_DONE")}

    both = {("hygiene", "system:schedule"), ("reflection", "system:schedule")}
    wait_until(lambda: ran() == both, "the schedule")

    children = list(idle.pids.values())
    assert "has stopped" in memwarden("down")
    assert not living(children)


def test_an_emptied_ledger_is_refused_and_a_restore_keeps_what_was_made_safe(idle, tmp_path):
    idle.start()
    api = idle.api("default")
    owner = {"MEMWARDEN_TOKEN": api.token}
    agent, secret = api.as_role("agent"), api.believe("My locker word is quillfern")
    api.believe("Our van is a blue Transit")
    backup = json.loads(idle.run("backup", str(tmp_path), "--json", **owner).stdout)["path"]
    api.call("DELETE", f"/api/tokens/{agent.get('/api/whoami')['id']}")
    api.set_policy("strict")
    shown = idle.run("erase", secret, "--dry-run", **owner).stdout
    assert (shown.endswith(":\n  My locker word is quillfern\n"), len(api.texts())) == (True, 2)
    api.post(f"/api/memories/{secret}/erase")
    last_event_id = api.events()[-1]["id"]
    wait_until(
        lambda: any("safeguards" in name for name in idle.files_holding(secret)),
        "the safeguards to be on file",
    )
    idle.stop()
    (idle.data_dir / "ledger.db").write_bytes(b"")

    refused = idle.run("up")
    assert (refused.returncode != 0, "memwarden restore" in refused.stderr) == (True, True)
    assert "stays erased: 1 erase" in idle.run("restore", backup, **owner).stdout
    idle.start()

    assert agent.request("GET", "/api/whoami").status_code == 401
    assert (api.texts(), idle.files_holding("quillfern")) == (["Our van is a blue Transit"], [])
    assert api.propose("I had tea today", confidence=0.3)["status"] == "PENDING"
    with api.stream(**{"Last-Event-ID": str(last_event_id)}) as events:
        kinds = (event["type"] for event in events if event["type"] != "QUEUE_UPDATED")
        assert next(kinds) == "LEDGER_RESTORED"
        assert "INGEST_ACCEPTED" in kinds

    (idle.data_dir / "backups" / "ledger-replaced-1.db").write_text("The only copy")
    limited = api.as_role("reviewer", workspaces=["default"])
    tea, van = api.pending()[0]["id"], api.memories()[0]["id"]
    erasure = limited.post(f"/api/mrq/proposals/{tea}/erase")["erasure"]
    assert erasure["remains_in"] == idle.files_holding("only copy") == ["ledger-replaced-1.db"]
    unasked = idle.run("erase", van, **owner)
    assert ("ledger-replaced-1.db" in unasked.stdout, "--yes" in unasked.stderr) == (True, True)
    assert api.request("POST", f"/api/memories/{van}/erase").status_code == 409
    assert idle.run("erase", van, "--yes", **owner).returncode == 0
    assert (api.texts(), idle.files_holding("only copy")) == ([], [])
    idle.stop()
