"""The programs that agents run in: where each keeps its settings, and our entries in them."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from memwarden_services.cli.agents.config_file import ConfigFile, Key
from memwarden_services.cli.agents.payloads import EVENTS

Json = dict[str, Any]
HostName = Literal["claude-code", "claude-desktop", "codex", "cursor", "gemini", "vscode"]

_OURS = re.compile(r"\bmemwarden(?:_services\.cli)?['\"]? (?:hook|statusline)\b")
_STATUS_LINE = ["statusLine"]


@dataclass(frozen=True)
class Host:
    name: HostName
    title: str
    servers_file: Path
    hooks_file: Path | None = None
    servers_key: str = "mcpServers"
    states_type: bool = False
    """Whether a server's entry says that it is of the type `stdio`."""
    groups_hooks: bool = True
    """Whether an event lists groups of hooks, and not the hooks themselves."""
    timeout: int | None = 10
    """In the host's own unit."""

    @property
    def server(self) -> list[str]:
        return [self.servers_key, "memwarden"]

    def add_server(self, file: ConfigFile, command: list[str], environment: Json) -> None:
        """What the person added to an earlier entry stays."""
        earlier = file.get(self.server, dict)
        kept = {
            k: v for k, v in file.get([*self.server, "env"], dict).items() if k != "MEMWARDEN_URL"
        }
        typed = {"type": "stdio"} if self.states_type else {}
        entry = typed | {"command": command[0], "args": command[1:], "env": kept | environment}
        if earlier | entry != earlier:
            file.put(self.server, earlier | entry)

    def add_hooks(self, file: ConfigFile, hook: str, status_line: str) -> None:
        """Each in place of an earlier one of ours, or else after everyone else's."""
        entry: Json = {"type": "command", "command": hook}
        entry |= {"timeout": self.timeout} if self.timeout else {}
        if self.name == "cursor" and "version" not in file.get([], dict):
            file.put(["version"], 1)
        for event in EVENTS[self.name]:
            if not (ours := _hooks_in(file, event)):
                place = len(file.get(["hooks", event], list))
                file.put(
                    ["hooks", event, place], {"hooks": [entry]} if self.groups_hooks else entry
                )
            for path, earlier in ours:
                if earlier != entry:
                    file.put(path, entry)
        # There is only one, so the person's own stays.
        earlier = file.get(_STATUS_LINE, dict) if self.name == "claude-code" else {"command": ""}
        if (not earlier or _is_ours(earlier)) and earlier.get("command") != status_line:
            file.put(_STATUS_LINE, earlier | {"type": "command", "command": status_line})

    def hook_token(self, file: ConfigFile) -> str | None:
        """The token that an earlier hook of ours was given."""
        hooks = (hook for event in EVENTS[self.name] for _, hook in _hooks_in(file, event))
        found = re.search(r"MEMWARDEN_TOKEN=(\S+)", " ".join(hook["command"] for hook in hooks))
        return found[1] if found else None

    def empty_parts(self, file: ConfigFile) -> list[list[str]]:
        """Those of the lists and objects that we add to which are there, and hold nothing."""
        top, events = file.get([], dict), file.get(["hooks"], dict)
        empty = [["hooks", each] for each in EVENTS.get(self.name, ()) if events.get(each) == []]
        empty += [[key] for key in ("hooks", self.servers_key) if top.get(key) == {}]
        return empty + [[]] * (top in ({}, {"version": 1}))

    def remove(self, file: ConfigFile, keep: list[list[str]]) -> None:
        """Take out our entries, and what they leave empty unless it is in `keep`."""
        keep = keep + self.empty_parts(file)
        if file.get(self.server, dict):
            file.remove(self.server)
        if _is_ours(file.get([], dict).get("statusLine")):
            file.remove(_STATUS_LINE)
        for event in EVENTS.get(self.name, ()):
            for path, _ in reversed(_hooks_in(file, event)):
                group = file.get(["hooks", event], list)[int(path[2])]
                file.remove(path[:3] if len(group.get("hooks", ())) == 1 else path)
        while parts := [each for each in self.empty_parts(file) if each not in keep]:
            file.remove(parts[0])
            keep.append(parts[0])


def host_named(name: HostName) -> Host:
    home = Path.home()

    def folder(variable: str, usual: Path) -> Path:
        return Path(os.environ.get(variable) or usual)

    settings = folder("XDG_CONFIG_HOME", home / ".config")
    settings = home / "Library/Application Support" if sys.platform == "darwin" else settings
    claude, codex = (
        folder("CLAUDE_CONFIG_DIR", home / ".claude"),
        folder("CODEX_HOME", home / ".codex"),
    )
    gemini = folder("GEMINI_CLI_HOME", home) / ".gemini/settings.json"
    hosts = (
        Host(
            "claude-code",
            "Claude Code",
            folder("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            claude / "settings.json",
            states_type=True,
        ),
        Host("claude-desktop", "Claude Desktop", settings / "Claude/claude_desktop_config.json"),
        Host("codex", "Codex", codex / "config.toml", codex / "hooks.json", "mcp_servers"),
        Host("gemini", "Gemini CLI", gemini, gemini, timeout=10_000),
        Host(
            "cursor",
            "Cursor",
            home / ".cursor/mcp.json",
            home / ".cursor/hooks.json",
            states_type=True,
            groups_hooks=False,
            timeout=None,
        ),
        Host(
            "vscode",
            "VS Code",
            settings / "Code/User/mcp.json",
            folder("COPILOT_HOME", home / ".copilot") / "hooks/memwarden.json",
            "servers",
            states_type=True,
            groups_hooks=False,
        ),
    )
    return next(host for host in hosts if host.name == name)


def _hooks_in(file: ConfigFile, event: str) -> list[tuple[list[Key], Json]]:
    found: list[tuple[list[Key], Any]] = []
    for number, entry in enumerate(file.get(["hooks", event], list)):
        path: list[Key] = ["hooks", event, number]
        group = entry.get("hooks") if isinstance(entry, dict) else None
        inner = enumerate(group if isinstance(group, list) else ())
        found += [(path, entry), *(([*path, "hooks", place], hook) for place, hook in inner)]
    return [(path, hook) for path, hook in found if _is_ours(hook)]


def _is_ours(entry: object) -> bool:
    return isinstance(entry, dict) and bool(_OURS.search(str(entry.get("command"))))
