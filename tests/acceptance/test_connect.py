"""`memwarden connect`, always under a home folder that the test made."""

import json
import subprocess

import pytest

from tests.support.assistant import launched
from tests.support.commands import Script
from tests.support.hooks import workspace_of


@pytest.fixture
def home(tmp_path):
    (tmp_path / "a home").mkdir()
    return tmp_path / "a home"


@pytest.fixture
def connect(api, home):
    def run(*arguments, command="connect", **settings):
        folders = "XDG_CONFIG_HOME CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME"
        places = dict.fromkeys(folders.split()) | {"HOME": home}
        return Script(api)(command, *arguments, MEMWARDEN_WORKSPACE=None, **places, **settings)

    return run


def server_in(text):
    return json.loads(text)["mcpServers"]["memwarden"]


def holder(product, server):
    return product.api(token=server["env"]["MEMWARDEN_TOKEN"]).request("GET", "/api/whoami")


async def test_what_is_written_for_claude_code_works(product, connect, home):
    (home / ".claude.json").write_text('{"numStartups": 7}')
    (home / "repo" / ".git").mkdir(parents=True)
    api = product.api(workspace_of(home / "repo"))
    assert connect("claude-code", "--write").status == 0

    servers, settings = (home / ".claude.json").read_text(), (home / ".claude/settings.json")
    assert json.loads(servers)["numStartups"] == 7
    assert product.token not in servers
    assert "MEMWARDEN_TOKEN" not in settings.read_text()

    server = server_in(servers)
    command, env = [server["command"], *server["args"]], server["env"] | {"HOME": str(home)}
    async with launched(command, env, cwd=home / "repo") as agent:
        await agent.call("remember", claims=["The linter runs before each commit."])
    assert [event["actor"] for event in api.events("INGEST_ACCEPTED")] == ["agent:claude-code"]

    (group,) = json.loads(settings.read_text())["hooks"]["SessionStart"]
    started = json.dumps({"hook_event_name": "SessionStart", "cwd": str(home / "repo")})
    shell = ["/bin/sh", "-c", group["hooks"][0]["command"]]
    output = subprocess.check_output(shell, input=started, env={"HOME": str(home)}, text=True)
    assert "1 claim waits" in json.loads(output)["systemMessage"]


def test_connecting_again_never_makes_a_second_agent(product, connect, home):
    path = home / ".cursor" / "mcp.json"
    connect("cursor", "--write")
    first = path.read_text()
    assert "already set up" in connect("cursor", "--write").out
    assert path.read_text() == first

    connect("cursor", "--write", "--role", "main-agent", "--workspace", "garden")
    caller = holder(product, server_in(path.read_text())).json()
    assert (caller["role"], caller["workspaces"]) == ("main-agent", ["garden"])
    assert holder(product, server_in(first)).status_code == 401


def test_without_write_it_only_prints(product, connect, home):
    done = connect("claude-desktop")
    assert holder(product, server_in(done.out)).json()["role"] == "agent"
    assert "claude_desktop_config.json" in done.err
    assert list(home.iterdir()) == []


def test_a_refusal_changes_no_file_and_makes_no_token(api, connect, home):
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text('{"hooks": ')
    before = api.items("/api/tokens")
    for done, cause in [
        (connect("claude-code", "--write"), "settings.json was left untouched"),
        (connect("cursor", "--write", "--role", "reviewer"), "--role"),
        (connect("cursor", "--write", MEMWARDEN_TOKEN=None), "Only a person"),
    ]:
        assert done.status != 0
        assert cause in done.err
    assert [path.read_text() for path in home.rglob("*.json")] == ['{"hooks": ']
    assert api.items("/api/tokens") == before


async def test_an_agent_reads_only_what_it_was_connected_to(product, api, connect, home):
    (home / "repo" / ".git").mkdir(parents=True)
    shared, project = product.api("default"), product.api(workspace_of(home / "repo"))
    api.believe("The medlar key is in the shed.")
    project.propose("The medlar build was slow today.", confidence=0.2)
    approved = shared.believe("Every medlar needs bletting.")
    passing = shared.propose("The medlar tree dropped a leaf today.", confidence=0.2)["claim_id"]

    def agent_of(host):
        server = server_in(connect(host).out)
        env = server["env"] | {"HOME": str(home)}
        return launched([server["command"], *server["args"]], env, cwd=home / "repo")

    async def recalled(agent, **where):
        return {
            each["text"] for each in (await agent.call("recall", query="medlar", **where))["items"]
        }

    try:
        async with agent_of("claude-desktop") as agent:
            assert await recalled(agent, workspace="default") == {"Every medlar needs bletting."}
            assert await recalled(agent) == {
                "Every medlar needs bletting.",
                "The medlar build was slow today.",
            }
            assert "may not use" in await agent.refusal(
                "recall", query="key", workspace=api.workspace
            )
            assert "may not use" in await agent.refusal("find_entities", workspace="default")
            assert "no memory" in await agent.refusal(
                "forget", memory_id=passing, workspace="default"
            )
    finally:
        for memory_id in (approved, passing):
            shared.call("DELETE", f"/api/memories/{memory_id}")


@pytest.mark.parametrize(
    ("host", "own", "content", "files"),
    [
        ("claude-code", ".claude/settings.json", '{\n  "hooks": {}\n}\n', 2),
        ("codex", ".codex/config.toml", '# mine\nmodel = "x"\n', 2),
        ("gemini", ".gemini/settings.json", '{\n\t"theme": "dark" // mine\n}', 1),
        (
            "cursor",
            ".cursor/hooks.json",
            '{"version": 1, "hooks": {"stop": [{"command": "x"}]}}',
            2,
        ),
        ("vscode", ".copilot/hooks/mine.json", "{}", 3),
    ],
)
def test_disconnecting_leaves_the_files_as_they_were(api, connect, home, host, own, content, files):
    def found():
        return {path: path.read_text() for path in home.rglob("*") if path.is_file()}

    (home / own).parent.mkdir(parents=True)
    (home / own).write_text(content)
    assert connect(host, "--write").status == 0
    assert len(found()) == files
    assert f"hook --host={host}" in str(found())
    assert connect(host, command="disconnect").status == 0
    assert found() == {home / own: content}
    token = api.items("/api/tokens")[-1]
    assert (token["name"], bool(token["revoked_at"])) == (host, True)


def test_starting_at_login_is_one_file_with_no_token(api, connect, home):
    assert connect(command="autostart").status == 0
    (job,) = {path.read_text() for path in home.rglob("memwarden.*")}
    assert (str(api.product.data_dir) in job, api.token in job) == (True, False)
    assert connect("off", command="autostart").status == 0
    assert list(home.rglob("memwarden.*")) == []
