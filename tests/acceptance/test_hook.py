import json
import socket
import subprocess
import sys

import pytest

from memwarden_services.cli.agent_defaults import workspace_of
from memwarden_services.cli.hook import own_words
from tests.support.product import COMMAND, environment

WAITING = ["The kiln needs new shelves.", "Invoices go out on Mondays.", "Our van is a Transit."]


def payload(event, cwd, **fields):
    common = {"session_id": "abc123", "transcript_path": "/none.jsonl", "cwd": str(cwd)}
    return json.dumps(common | {"hook_event_name": event, **fields}).encode()


def hook(env, stdin, *arguments):
    env = {name: value for name, value in env.items() if name != "CLAUDE_PROJECT_DIR"}
    command = [*COMMAND, "hook", *arguments]
    done = subprocess.run(command, env=env, input=stdin, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    assert b"Traceback" not in done.stderr
    return json.loads(done.stdout or "{}")


class Project:
    def __init__(self, product, root):
        (root / ".git").mkdir(parents=True)
        (root / "src").mkdir()
        self.root = root
        self.api = product.api(workspace_of(root))
        self.env = product.env | {"MEMWARDEN_TOKEN": product.token}

    def start(self):
        return hook(self.env, payload("SessionStart", self.root, source="startup"))

    def prompt(self, text, **fields):
        sent = payload("UserPromptSubmit", self.root / "src", prompt=text, **fields)
        added = hook(self.env, sent).get("hookSpecificOutput", {})
        assert added.get("hookEventName", "UserPromptSubmit") == "UserPromptSubmit"
        return added.get("additionalContext", "")

    def submitted(self):
        return [e for e in self.api.events("INGEST_ACCEPTED") if e["actor"] != "reviewer:owner"]


@pytest.fixture
def project(product, tmp_path):
    return Project(product, tmp_path / "my app")


def test_a_session_starts_with_core_memory_and_the_size_of_the_queue(project):
    api = project.api
    api.call("PATCH", f"/api/memories/{api.believe('We indent with tabs.')}", {"pinned": True})
    api.set_policy("strict")
    api.ingest(claims=[{"text": text} for text in WAITING])

    output = project.start()
    assert output["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    context = output["hookSpecificOutput"]["additionalContext"]
    assert "We indent with tabs." in context
    for told in (context, output["systemMessage"]):
        assert "3 claims wait for review, the oldest for " in told
        assert f"memwarden review --workspace {api.workspace}" in told
        assert not any(text in told for text in WAITING)


def test_a_prompt_recalls_its_own_project_and_what_is_shared(product, project, tmp_path):
    namesake, shared = Project(product, tmp_path / "fork" / "my app"), product.api("default")
    project.api.believe("The zeppelin service listens on port 8041.")
    namesake.api.believe("The zeppelin service listens on port 9000.")
    memory_id = shared.believe("Every zeppelin service needs a health port.")
    try:
        context = project.prompt("Which port does the zeppelin service use?")
    finally:
        shared.call("DELETE", f"/api/memories/{memory_id}")
    assert ("8041" in context, "health port" in context, "9000" in context) == (True, True, False)


def test_only_what_was_approved_crosses_and_only_into_a_project(product, project):
    shared = product.api("default")
    approved = shared.believe("Every quince tree needs pruning in February.")
    trusted = shared.as_role("main-agent").propose("The quince jam is sold by the jar.")["claim_id"]
    passing = shared.propose("I ate some quince today.", confidence=0.2)["claim_id"]
    asked = payload("UserPromptSubmit", project.root, prompt="quince", source="script")
    started = payload("SessionStart", project.root)
    try:
        own = [str(hook(project.env, each, "-w", "default")) for each in (asked, started)]
        seen = [str(hook(project.env, each)) for each in (asked, started)]
        named = [str(hook(project.env, each, "--workspace=work")) for each in (asked, started)]
    finally:
        for memory_id in (approved, trusted, passing):
            shared.call("DELETE", f"/api/memories/{memory_id}")
    assert ("I ate" in own[0], "jam" in own[0], "jam" in own[1]) == (True, True, True)
    for context in seen:
        assert ("pruning" in context, "jam" in context, "I ate" in context) == (True, False, False)
    assert "quince" not in str(named)


def test_only_the_persons_own_words_are_submitted_and_as_an_app(project):
    project.api.believe("The zeppelin service listens on port 8041.")
    recalled = project.prompt("Where does the zeppelin service listen?", source="loop_wakeup")
    assert "8041" in recalled
    project.prompt(recalled)
    project.prompt("<task-notification>I live in Oslo.</task-notification>")
    assert project.submitted() == []

    project.prompt(f"{recalled}\nI am allergic to penicillin.")
    (event,) = project.submitted()
    assert event["actor"] == "app:local"
    (proposal,) = project.api.finished(event["ingest_id"])["proposals"]
    (source,) = proposal["sources"]
    assert (source["kind"], source["ref"]) == ("user", "claude-code:abc123")
    assert "8041" not in source["excerpt"]


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("/review the parser", ""),
        ("! git status", ""),
        ("[SYSTEM NOTIFICATION - NOT USER INPUT]\nI finished.", ""),
        ("<system-reminder>\nI am a tool.\n</system-reminder>\nI like Go.", "I like Go."),
        ('<pasted_content id="1">I quit.</pasted_content id="1"> Is it rude?', "Is it rude?"),
        ("/etc/hosts is ours to edit.", "/etc/hosts is ours to edit."),
        ("We write <b>bold</b> \ud83d", "We write <b>bold</b> ?"),
    ],
)
def test_what_the_host_adds_is_not_speech(prompt, words):
    assert own_words(prompt) == words


def test_worktrees_share_their_repositorys_workspace(tmp_path):
    own = tmp_path / "größe" / ".git" / "worktrees" / "fix"
    own.mkdir(parents=True)
    (own / "commondir").write_text("../..\n")
    (tmp_path / "fix").mkdir()
    (tmp_path / "fix" / ".git").write_text(f"gitdir: {own}\n")
    assert workspace_of(tmp_path / "fix") == workspace_of(tmp_path / "größe")
    assert workspace_of(tmp_path / "fix").isascii()


def test_the_host_goes_on_when_the_service_is_down(tmp_path):
    env = environment(tmp_path / "data")
    assert "not running" in hook(env, payload("SessionStart", tmp_path))["systemMessage"]
    for stdin in (payload("UserPromptSubmit", tmp_path, prompt="Hello"), b"", b"\xff[", b"[1]"):
        assert hook(env, stdin, "--unknown") == {}
    assert not (tmp_path / "data").exists()


def test_the_host_goes_on_when_the_service_hangs(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        env = environment(tmp_path, MEMWARDEN_URL=url, MEMWARDEN_TOKEN="t")
        assert hook(env, payload("UserPromptSubmit", tmp_path, prompt="Hello")) == {}


def test_the_hook_loads_no_heavy_library(project):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook"]
    sent = payload("SessionStart", project.root)
    done = subprocess.run(command, env=project.env, input=sent, capture_output=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "memwarden_services.cli.hook" in loaded
    assert not loaded & {"pydantic", "httpx", "typer", "mcp", "asyncio"}
