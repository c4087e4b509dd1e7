"""A repository in which a coding agent runs, and the hook as its host would call it."""

import json
import subprocess
import uuid

from memwarden_services.cli.projects import projects_at
from tests.support.product import COMMAND


def hook(env, stdin, *arguments):
    env = {name: value for name, value in env.items() if not name.startswith("CLAUDE")} | {
        name.removeprefix("HOST_"): value for name, value in env.items() if name.startswith("HOST_")
    }
    command = [*COMMAND, "hook", *arguments]
    done = subprocess.run(command, env=env, input=stdin, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    assert b"Traceback" not in done.stderr
    return json.loads(done.stdout or "{}")


def repository(root, remote=None):
    (root / ".git").mkdir(parents=True)
    (root / ".git/HEAD").touch()
    (root / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n' if remote else "")
    return root


def workspace_of(root):
    return projects_at(root)[0].name


class Project:
    def __init__(self, product, root, remote=None):
        self.root = root if root.exists() else repository(root, remote)
        self.api = product.api(workspace_of(root))
        self.env = product.env | {"MEMWARDEN_TOKEN": product.token}
        self.session = uuid.uuid4().hex
        self.transcript = root / "transcript.jsonl"

    def send(self, event, *arguments, env=None, **fields):
        common = {"session_id": self.session, "transcript_path": str(self.transcript)}
        payload = common | {"cwd": str(self.root), "hook_event_name": event, **fields}
        return hook(self.env | (env or {}), json.dumps(payload).encode(), *arguments)

    def start(self, *arguments, source="startup"):
        return context_in(self.send("SessionStart", *arguments, source=source))

    def prompt(self, text, *arguments, **fields):
        return context_in(self.send("UserPromptSubmit", *arguments, prompt=text, **fields))

    def record(self, role, content, **fields):
        with self.transcript.open("a") as file:
            file.write(json.dumps({"type": role, "message": {"content": content}, **fields}) + "\n")

    def submitted(self):
        """The turns of each submission that the hook made."""
        events = [e for e in self.api.events("INGEST_ACCEPTED") if e["actor"] == "app:local"]
        turns = (self.api.items(f"/api/ingests/{event['ingest_id']}/turns") for event in events)
        return [[turn["content"] for turn in each] for each in turns]


def context_in(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")
