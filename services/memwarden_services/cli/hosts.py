"""Set up the programs that agents run in: a token each, an MCP server and the hook."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from memwarden import Client
from memwarden.errors import InvalidInput, Unauthorized
from memwarden.model.access import DEFAULT_WORKSPACE, Role
from memwarden_services.cli.config_file import ConfigFile
from memwarden_services.cli.session import Session

Json = dict[str, Any]

SERVER = ("mcpServers", "memwarden")
HOOK_EVENTS = ("SessionStart", "UserPromptSubmit")

_HOOK_TIMEOUT_SECONDS = 10
_OUR_HOOK = re.compile(r"\bmemwarden(?:_services\.cli)?['\"]? hook\b")

_TOKEN = "MEMWARDEN_TOKEN"  # noqa: S105 - the variable's name


class Host(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CURSOR = "cursor"


def servers_file(host: Host) -> Path:
    home = Path.home()
    if host is Host.CLAUDE_CODE:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json"
    if host is Host.CURSOR:
        return home / ".cursor" / "mcp.json"
    if sys.platform == "darwin":
        settings = home / "Library" / "Application Support"
    else:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return settings / "Claude" / "claude_desktop_config.json"


def hooks_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"


def server_entry(host: Host, arguments: Sequence[str], environment: Mapping[str, str]) -> Json:
    command, *rest = _program()
    typed = {} if host is Host.CLAUDE_DESKTOP else {"type": "stdio"}
    return typed | {"command": command, "args": [*rest, "mcp", *arguments], "env": environment}


def hook_entry(arguments: Sequence[str], environment: Mapping[str, str]) -> Json:
    variables = (f"{name}={shlex.quote(value)}" for name, value in environment.items())
    command = " ".join([*variables, shlex.join([*_program(), "hook", *arguments])])
    return {"type": "command", "command": command, "timeout": _HOOK_TIMEOUT_SECONDS}


def add_server(file: ConfigFile, entry: Json) -> None:
    """Variables that the person added to an earlier entry stay."""
    earlier = file.get([*SERVER, "env"], dict)
    kept = {name: value for name, value in earlier.items() if name != "MEMWARDEN_URL"}
    merged = entry | {"env": kept | entry["env"]}
    if file.get(SERVER, dict) != merged:
        file.put(SERVER, merged)


def add_hook(file: ConfigFile, entry: Json) -> None:
    """In place of an earlier one of ours, or else after everyone else's."""
    for event in HOOK_EVENTS:
        ours = _our_hooks(file, event)
        if not ours:
            file.put(["hooks", event, len(file.get(["hooks", event], list))], {"hooks": [entry]})
        for (group, place), hook in ours.items():
            if hook != entry:
                file.put(["hooks", event, group, "hooks", place], entry)


def hook_token(file: ConfigFile) -> str | None:
    """The token that an earlier hook of ours was given."""
    commands = [str(hook["command"]) for e in HOOK_EVENTS for hook in _our_hooks(file, e).values()]
    found = re.search(r"MEMWARDEN_TOKEN=(\S+)", " ".join(commands))
    return found[1] if found else None


def _our_hooks(file: ConfigFile, event: str) -> dict[tuple[int, int], Json]:
    return {
        (number, place): hook
        for number, group in enumerate(file.get(["hooks", event], list))
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for place, hook in enumerate(group["hooks"])
        if isinstance(hook, dict) and _OUR_HOOK.search(str(hook.get("command")))
    }


def _program() -> list[str]:
    """By its full path, because a desktop program does not get the shell's PATH."""
    script = Path(sys.executable).with_name("memwarden")
    if script.exists():
        return [str(script)]
    return [sys.executable, "-P", "-m", "memwarden_services.cli"]


@dataclass(frozen=True)
class Setup:
    session: Session
    host: Host
    role: Role
    workspace: str | None
    """None leaves the choice to the program: a workspace for each project, or `default`."""
    hooks: bool

    def configuration(self) -> Json:
        """All of it as one document, for a person to copy from."""
        document: Json = {SERVER[0]: {SERVER[1]: self._server()}}
        if self.hooks:
            groups = [{"hooks": [self._hook()]}]
            document["hooks"] = dict.fromkeys(HOOK_EVENTS, groups)
        return document

    def write(self) -> dict[Path, bool]:
        """Whether each file changed. One that cannot take it stops all, before a token is made."""
        servers_path, hooks_path = servers_file(self.host), hooks_file()
        earlier = ConfigFile.read(servers_path).get([*SERVER, "env"], dict)
        earlier_hook_token = None
        if self.hooks:
            earlier_hook_token = hook_token(ConfigFile.read(hooks_path))
        server = self._server(earlier.get(_TOKEN))
        hook = self._hook(earlier_hook_token) if self.hooks else None

        # Read again: starting the service took time, and Claude Code rewrites its file often.
        file = ConfigFile.read(servers_path)
        add_server(file, server)
        changed = {servers_path: file.save(holds_secret=True)}
        if hook:
            file = ConfigFile.read(hooks_path)
            add_hook(file, hook)
            changed[hooks_path] = file.save(holds_secret=not self.session.is_local)
        return changed

    def _server(self, earlier_token: object = None) -> Json:
        by_project = ["--per-project"] if self.host is Host.CLAUDE_CODE else []
        token = self._token(self.host, self.role, earlier_token)
        environment = {_TOKEN: token, **self._whereabouts()}
        if self.session.is_local:
            environment["MEMWARDEN_PORT"] = str(urlsplit(self.session.url).port)
        return server_entry(self.host, self._choice() or by_project, environment)

    def _hook(self, earlier_token: object = None) -> Json:
        """People share their settings file, so a local hook keeps its token in the data folder."""
        environment = self._whereabouts()
        if not self.session.is_local:
            environment[_TOKEN] = self._token(f"{self.host}-hook", Role.APP, earlier_token)
        return hook_entry(self._choice(), environment)

    def _choice(self) -> list[str]:
        return [f"--workspace={self.workspace}"] if self.workspace else []

    def _whereabouts(self) -> dict[str, str]:
        if self.session.is_local:
            return {"MEMWARDEN_DATA_DIR": str(self.session.settings.data_dir.absolute())}
        return {"MEMWARDEN_URL": self.session.url}

    def _token(self, name: str, role: Role, earlier: object) -> str:
        """An earlier token of ours is kept if it fits, and else revoked: it is still one agent."""
        # Claude Code has a workspace for each project, to which its server and hook confine it.
        only = self.workspace or (None if self.host is Host.CLAUDE_CODE else DEFAULT_WORKSPACE)
        reviewer, limits = self.session.connection, [only] if only else None
        holder = None
        if isinstance(earlier, str) and earlier.strip():
            with suppress(Unauthorized, InvalidInput), Client(reviewer.url, earlier) as client:
                holder = client.whoami()
        if holder and (holder.name, holder.role, holder.workspaces) == (name, role, limits):
            return str(earlier)
        issued = reviewer.create_token(name, role, workspaces=limits)
        if holder and holder.name == name and not holder.is_reviewer:
            reviewer.revoke_token(holder.id)
        return issued.token
