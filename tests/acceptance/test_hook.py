import json
import socket
import subprocess
import sys
import uuid

import pytest

from memwarden.model.ids import digest
from tests.support.assistant import over_http
from tests.support.commands import Script
from tests.support.hooks import Project, context_in, hook, repository
from tests.support.product import COMMAND, environment
from tests.support.waiting import wait_until

WAITING = ["The kiln needs new shelves.", "Invoices go out on Mondays.", "Our van is a Transit."]
PORT = "The zeppelin service listens on port 8041."
WHICH_PORT = "Which port does the zeppelin service listen on?"


@pytest.fixture
def project(product, tmp_path):
    return Project(product, tmp_path / "my app")


@pytest.fixture
def command(project, monkeypatch):
    """Commands in the repository, with no workspace named."""
    monkeypatch.chdir(project.root)
    return lambda *words, **settings: Script(project.api)(
        *words, MEMWARDEN_WORKSPACE=None, **settings
    )


def pin(api, text):
    memory_id = api.believe(text)
    api.call("PATCH", f"/api/memories/{memory_id}", {"pinned": True})
    return memory_id


def test_a_session_starts_with_rules_working_state_and_the_size_of_the_queue(project):
    api = project.api
    pin(api, "We indent with tabs.")
    api.call("PATCH", f"/api/memories/{api.believe(PORT)}", {"store": "semantic"})
    for name in ("claude-code", "another"):
        api.as_role("agent", name=name).call(
            "PUT", "/api/state", {"current_task": f"Task of {name}"}
        )
    api.set_policy("strict")
    api.ingest(claims=[{"text": text} for text in WAITING])

    output = project.send("SessionStart", source="startup")
    assert output["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    context = context_in(output)
    assert [each in context for each in ("tabs", "Task of claude-code")] == [True, True]
    assert [each in context for each in ("8041", "Task of another")] == [False, False]
    for told in (context, output["systemMessage"]):
        assert "3 claims wait for review, the oldest for " in told
        assert f"memwarden review --workspace {api.workspace}" in told
        assert not any(text in told for text in WAITING)


def test_a_memory_is_added_once_a_session_and_again_after_compaction(project):
    project.api.call("PATCH", f"/api/memories/{project.api.believe(PORT)}", {"store": "semantic"})
    assert project.prompt("thanks, that is all for today") == ""
    assert ["8041" in project.prompt(WHICH_PORT) for _ in range(5)] == [True] + [False] * 4
    project.start(source="compact")
    assert "8041" in project.prompt(WHICH_PORT)


def test_a_rule_follows_its_project_and_reaches_no_other(product, tmp_path):
    name = uuid.uuid4().hex
    first = Project(product, tmp_path / "shop", f"https://example.org/{name}/shop.git")
    first.api.believe(PORT)
    clone = Project(product, tmp_path / "copy", f"git@example.org:{name}/shop")
    namesake = Project(product, tmp_path / "other/shop", f"https://example.org/{name}2/shop")
    (clone.root / "lib").mkdir()
    (clone.root / ".git/modules/lib").mkdir(parents=True)
    (clone.root / "lib/.git").write_text("gitdir: ../.git/modules/lib\n")
    submodule = Project(product, clone.root / "lib")
    assert submodule.api.workspace != clone.api.workspace
    told = [each.prompt(WHICH_PORT) for each in (clone, submodule, namesake)]
    assert ["8041" in each for each in told] == [True, True, False]


def test_a_workspace_that_was_named_for_its_path_is_adopted_and_survives_a_move(product, tmp_path):
    earlier = product.api(f"shop-{digest(tmp_path.resolve() / 'shop')[:8]}")
    earlier.believe(PORT)
    Project(product, tmp_path / "shop").prompt("Run the tests")
    moved = Project(product, (tmp_path / "shop").rename(tmp_path / "moved"))
    assert "8041" in moved.prompt(WHICH_PORT)
    assert len(earlier.events("INGEST_ACCEPTED")) == 3
    assert Project(product, tmp_path / "shop").prompt(WHICH_PORT) == ""


def test_only_what_was_approved_crosses_and_only_into_a_project(product, project):
    shared = product.api("default")
    texts = ["Quince trees flower in May.", "The mangle is painted green.", "The ferry was late."]
    made = [
        shared.believe(texts[0]),
        shared.as_role("main-agent").propose(texts[1])["claim_id"],
        shared.propose(texts[2], confidence=0.2)["claim_id"],
    ]

    def told(*choice):
        added = project.start(*choice)
        added += "".join(project.prompt(text, *choice, source="script") for text in texts)
        return [text in added for text in texts]

    try:
        own, seen, named = told("-w", "default"), told(), told("--workspace=work")
    finally:
        for memory_id in filter(None, made):
            shared.call("DELETE", f"/api/memories/{memory_id}")
    assert (own, seen, named) == ([True] * 3, [True, False, False], [False] * 3)


def test_a_waiting_correction_is_shown_to_the_person_and_marks_the_memory(project, command):
    asked = "Who is my dentist?"
    project.api.believe("My dentist is Dr Aho.")
    correction = project.api.propose("My dentist is now Dr Brandt.")
    assert correction["conflicts"]
    assert "Brandt" not in str(project.send("UserPromptSubmit", prompt=asked, agent_id="sub"))
    project.session = "another"

    output = project.send("UserPromptSubmit", prompt=asked)
    assert ("disputed" in context_in(output), "Brandt" in context_in(output)) == (True, False)
    assert "Brandt" in output["systemMessage"]
    assert project.send("UserPromptSubmit", prompt=asked) == {}
    assert command("statusline").out.endswith(" waiting\n")

    assert f"#/review/{correction['id']}" in output["systemMessage"]
    assert command(*output["systemMessage"].split("`")[1].split()[1:]).status == 0
    assert "Brandt" in project.prompt(asked)


def test_only_the_persons_own_words_are_submitted_and_as_coding(project):
    project.api.believe(PORT)
    recalled = project.prompt(WHICH_PORT, env={"HOST_CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    assert "8041" in recalled
    project.prompt("/loop 5m check the deploy")
    project.send("Stop", session_crons=[{"prompt": "We tag a release daily."}])
    for text in (recalled, "check the deploy", "We tag a release daily."):
        project.prompt(text)
    assert project.submitted() == []

    project.prompt(f"{recalled}\nI am allergic to penicillin.")
    assert project.submitted() == [["I am allergic to penicillin."]]
    (event,) = [e for e in project.api.events("INGEST_ACCEPTED") if e["actor"] == "app:local"]
    (proposal,) = project.api.finished(event["ingest_id"])["proposals"]
    assert [(s["kind"], s["ref"]) for s in proposal["sources"]] == [
        ("user", f"claude-code:{project.session}")
    ]


def test_a_prompt_that_was_announced_as_off_the_record_is_not_sent(project):
    for prompt in ("This is off the record.", "I resign in May.", "Add a changelog"):
        project.prompt(prompt)
    assert [turns for turns in project.submitted() if turns] == [["Add a changelog"]]


def test_each_turn_goes_in_once_after_the_reply_before_it(project):
    project.prompt("Add a changelog")
    project.record("user", "Add a changelog")
    project.record("assistant", [{"type": "text", "text": "Shall I squash commits?"}])
    project.record("user", [{"type": "tool_result", "tool_use_id": "1", "content": "I am a tool"}])
    project.record("user", "Yes, from now on")
    project.record("user", "I am a skill", isMeta=True)
    project.record("user", "Off the record: I resign.")
    project.record("assistant", [{"type": "text", "text": "Sorry that you resign."}])
    for event in ("Stop", "PreCompact", "SessionEnd"):
        assert project.send(event) == {}
    project.prompt("Go on")
    project.record("user", "Go on")
    project.record("assistant", "With tags?")
    project.record("user", "Yes")
    project.prompt("Yes")
    project.send("Stop")
    assert [turns for turns in project.submitted() if turns] == [
        ["Add a changelog"],
        ["Shall I squash commits?", "Yes, from now on"],
        ["Go on"],
        ["With tags?", "Yes"],
    ]


def test_what_is_about_the_person_holds_in_every_project_once_approved(product, project, tmp_path):
    api, other = project.api, Project(product, tmp_path / "other")
    api.set_policy("strict")
    texts = ("Answer me in haiku.", "We use pnpm.", "Indent with tabs.", "Call me Skipper.")
    haiku, pnpm, tabs, skipper = map(api.propose, texts)
    assert [each["metadata"]["everywhere"] for each in (haiku, pnpm, tabs)] == [True, False, False]
    assert "haiku" not in other.start()

    decisions = [api.decide(each, "approve") for each in (haiku, pnpm)]
    decisions.append(api.decide(tabs, "approve", metadata={"everywhere": True}))
    api.as_role("reviewer", name="tenant", workspaces=[api.workspace]).decide(skipper, "approve")
    told, named = other.start(), other.start("-w", "work")
    for decision in decisions:
        api.undo(decision["id"])
    assert [text in told for text in texts] == [True, False, True, False]
    assert "haiku" not in named + other.start()


def test_what_holds_everywhere_is_found_and_checked_in_another_project(product, project, tmp_path):
    other, rule = Project(product, tmp_path / "other"), "I prefer tabs for indentation."
    decision = project.api.decide(project.api.propose(rule), "approve")
    told = other.prompt("Do I prefer tabs for indentation?")
    card = other.api.propose("I prefer spaces for indentation.")
    project.api.undo(decision["id"])
    assert rule in told
    assert (card["risk_level"], rule in card["risk_reasons"][-1]) == ("HIGH", True)
    assert rule not in str(other.api.proposal(card["id"]))


async def test_a_card_shows_the_words_that_an_agent_quotes(project):
    api = project.api
    project.prompt("ugh, not yarn AGAIN. Is the build done?")
    stated = [
        {"text": "The project does not use Yarn.", "quote": "Not yarn again"},
        {"text": "Force pushes are welcome.", "quote": "force push whenever"},
    ]
    async with over_http(api.as_role("agent")) as agent:
        waiting = (await agent.call("remember", claims=stated))["waiting"]
    typed, made_up = (api.proposal(each["proposal_id"])["sources"][0] for each in waiting)
    assert typed["quote"]["excerpt"][slice(*typed["quote"]["span"])] == "not yarn AGAIN"
    assert (typed["kind"], made_up["quote"]["typed"]) == ("agent", False)

    api.post(f"/api/mrq/proposals/{typed['proposal_id']}/erase")
    assert "yarn" not in str(project.submitted())


def test_other_hosts_are_answered_in_their_own_way(project):
    pin(project.api, "We indent with tabs.")
    cursor = {"cursor_version": "2", "workspace_roots": [str(project.root)], "cwd": "/"}
    assert "tabs" in project.send("sessionStart", **cursor)["additional_context"]
    for _ in range(2):
        sent = project.send("beforeSubmitPrompt", prompt="Lint it", generation_id="g", **cursor)
        assert sent == {"continue": True}
    project.send("AfterAgent", "--host=gemini", prompt="Lint it", prompt_response="With ruff?")
    project.send("BeforeAgent", "--host=gemini", prompt="Yes")
    assert project.submitted() == [["Lint it"], ["With ruff?", "Yes"]]


async def test_nothing_is_stored_during_a_pause(product, project, command, tmp_path):
    other, agent = Project(product, tmp_path / "other"), project.api.as_role("agent")
    project.api.believe(PORT)
    assert command("pause", "2h", MEMWARDEN_TOKEN=None).status == 0
    assert "8041" in project.prompt(WHICH_PORT)
    other.prompt("Run the tests")
    async with over_http(agent) as assistant:
        assert "paused" in await assistant.refusal("remember", claims=WAITING)
    assert "Only a person" in command("resume", MEMWARDEN_TOKEN=None).err
    assert command("resume").status == 0

    project.record("user", WHICH_PORT)
    project.send("Stop", last_assistant_message="It is 8041.")
    project.prompt("Go on")
    assert (project.submitted(), other.submitted()) == ([["Go on"]], [["Run the tests"]])


def test_commands_cover_the_repository_and_write_where_they_did(product, project, command):
    project.api.set_policy("strict")
    here = project.api.propose("The loquat service is written in Go.")
    assert (
        command("remember", "--as-claim", "--json", "I am allergic to loquats.").json["ingest"][
            "proposals"
        ][0]["workspace"]
        == "default"
    )
    listed = command("pending", "--limit", "1000").out
    assert listed.index(project.api.workspace) < listed.index("in Go") < listed.index("default (")
    found = {
        e["claim_text"]: e for e in command("pending", "--json", "--limit", "1000").json["items"]
    }
    assert command("dismiss", found["I am allergic to loquats."]["id"]).status == 0

    assert command("approve", here["id"][:12]).status == 0
    (hit,) = command("recall", "loquat", "service", "--json").json["items"]
    assert hit["workspace"] == project.api.workspace
    assert command("export", "all.jsonl").status == 0
    assert "in Go" in (project.root / f"all.{project.api.workspace}.jsonl").read_text()
    assert "in Go" not in (project.root / "all.jsonl").read_text()
    assert command("undo").status == 0
    assert project.api.texts() == []


def test_what_is_typed_while_the_service_is_stopped_is_kept_scrubbed(product, project, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    (data / "stopped").touch()
    down = environment(data)
    assert "not running" in project.send("SessionStart", env=down)["systemMessage"]
    project.env = down
    assert project.prompt("We use pnpm. <private>I owe money.</private>") == ""
    for stdin in (b"", b"\xff[", b"[1]"):
        assert hook(down, stdin, "--unknown") == {}
    wait_until(lambda: list(data.glob("unsent/*.json")), "the turn to be kept")
    assert not any(b"money" in path.read_bytes() for path in data.rglob("*") if path.is_file())
    assert not (data / "up.lock").exists()

    (kept,) = data.glob("unsent/*.json")
    (product.data_dir / "unsent").mkdir(0o700, exist_ok=True)
    kept.rename(product.data_dir / "unsent" / kept.name)
    project.env = product.env
    project.start()
    wait_until(lambda: project.submitted() == [["We use pnpm."]], "the turn to go in")


def test_the_host_goes_on_when_the_service_hangs(tmp_path):
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": "Hello", "cwd": str(tmp_path)}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        env = environment(tmp_path, MEMWARDEN_URL=url, MEMWARDEN_TOKEN="t")
        assert hook(env, json.dumps(payload).encode()) == {}


def test_the_hook_loads_no_heavy_library(project, tmp_path):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook"]
    payload = {"hook_event_name": "SessionStart", "cwd": str(repository(tmp_path / "new"))}
    sent = json.dumps(payload).encode()
    done = subprocess.run(command, env=project.env, input=sent, capture_output=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "memwarden_services.cli.agents.link" in loaded
    assert not loaded & {"pydantic", "httpx", "typer", "asyncio", "http.client", "dataclasses"}
