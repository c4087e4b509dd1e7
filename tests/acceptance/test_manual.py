"""The manual's examples run and print what it says, its commands exist, and its links hold."""

import json
import re
import subprocess
import sys

import pytest
import typer

from memwarden_services.cli.program import build
from tests.support.commands import Script
from tests.support.hooks import Project
from tests.support.manual import ROOT, blocks, follow
from tests.unit.readers.builders import chatgpt, said, zipped

COMMAND = re.compile(r"(?:`|^(?:\$ )?|&& )memwarden ([a-z][^`#|&\n]*)", re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def test_the_readme(api):
    script = Script(api)
    follow("README.md", script)
    code = blocks("README.md", "python").replace("Client()", f"Client(workspace={api.workspace!r})")
    program = [sys.executable, "-c", code]
    env = script.env | {"MEMWARDEN_URL": api.product.url}
    assert "Lisbon last week approved" in subprocess.check_output(program, env=env, text=True)


def test_the_guide_to_a_coding_agent(product, home, monkeypatch):
    project = Project(product, home / "shop")
    monkeypatch.chdir(project.root)
    own = {"HOME": home, "CLAUDE_CONFIG_DIR": None, "MEMWARDEN_WORKSPACE": None}

    def type_to_agent(prompt):
        project.prompt(prompt)
        (accepted,) = project.api.events("INGEST_ACCEPTED")
        project.api.finished(accepted["ingest_id"])

    follow("docs/guides/coding-agent.md", lambda *a: Script(project.api)(*a, **own), type_to_agent)
    assert "We use pnpm" in Project(product, project.root).start()


def test_the_guide_to_chat_history(api, home):
    typed = {
        1.62e9: "I bake sourdough every Sunday. Why is my loaf flat?",
        1.63e9: "I live in Porto. Which parks are good for running?",
        1.72e9: "I moved to Lisbon last month. Find me a dentist.",
        1.73e9: "I have type 2 diabetes. Suggest a breakfast.",
    }
    chats = [chatgpt(str(at), said("user", text, create_time=at)) for at, text in typed.items()]
    (home / "Downloads").mkdir()
    export = zipped({"conversations.json": json.dumps(chats)})
    (home / "Downloads/chatgpt-export.zip").write_bytes(export)
    follow("docs/guides/chat-history.md", Script(api))
    assert api.memories() == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_command_and_option_that_a_page_shows_exists(page):
    program = typer.main.get_group(build())
    for words in map(str.split, COMMAND.findall(in_code(page))):
        command = program
        while words and hasattr(command, "commands") and words[0].islower() and words[0][0] != "-":
            assert words[0] in command.commands, words
            command = command.commands[words.pop(0)]
        taken = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {w.split("=")[0] for w in words if w.startswith("--")} <= {"--help", *taken}, words


def in_code(page):
    text = page.read_text()
    return "\n".join(re.findall(r"```(?:sh|console)\n.*?```|`[^`\n]+`", text, re.DOTALL))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    for path, _, anchor in re.findall(r"\]\((?!http)([^)#]*)(#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
