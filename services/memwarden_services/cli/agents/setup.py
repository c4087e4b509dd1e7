"""Connect a host: give it a token, an MCP server and hooks. Or take all of that out again."""

import json
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from memwarden.errors import InvalidInput, Unauthorized
from memwarden.model.access import Caller, Role
from memwarden.model.ids import digest
from memwarden.runtime.folder import write_private
from memwarden_services.cli.agents.config_file import ConfigFile
from memwarden_services.cli.agents.hosts import Host
from memwarden_services.cli.client import Client
from memwarden_services.cli.session import Session

_TOKEN = "MEMWARDEN_TOKEN"  # noqa: S105 - the variable's name


def program() -> list[str]:
    """By its full path, because a desktop program does not get the shell's PATH."""
    script = Path(sys.executable).with_name("memwarden")
    if script.exists():
        return [str(script)]
    return [sys.executable, "-P", "-m", "memwarden_services.cli"]


@dataclass(frozen=True)
class Setup:
    session: Session
    host: Host
    hooks: bool = True
    role: Role = Role.AGENT
    workspace: str | None = None
    """With None, there is one for each project."""

    @property
    def paths(self) -> list[Path]:
        hooks = self.host.hooks_file if self.hooks else None
        return list(dict.fromkeys([self.host.servers_file, hooks or self.host.servers_file]))

    def configuration(self) -> str:
        """For a person to copy from: one document, unless the files are in two languages."""
        files = {path.suffix: ConfigFile.of(path) for path in self.paths}
        self._adder(None, None)(files[self.paths[0].suffix], files[self.paths[-1].suffix])
        return "\n".join(file.text for file in files.values())

    def write(self) -> dict[Path, bool]:
        """Whether each file changed. One that cannot take it stops all, before a token is made."""
        files = self._read()
        earlier = self._tokens_in(files)
        self._adder(*earlier, issue=False)(files[0], files[-1])
        add = self._adder(*earlier)
        # Read again: starting the service took time, and Claude Code rewrites its file often.
        files = self._read()
        for file in files:
            if file.path.exists() and (empty := self.host.empty_parts(file)):
                self.session.data.create()
                write_private(self._note_on(file), json.dumps(empty))
        add(files[0], files[-1])
        return {file.path: file.save(holds_secret=_TOKEN in file.text) for file in files}

    def undo(self) -> dict[Path, bool]:
        """Its tokens are revoked first, since afterwards nothing would tell which they were."""
        files = [file for file in self._read() if file.path.exists()]
        for secret in self._tokens_in(self._read()):
            holder = self._holder(secret)
            if holder and holder.name in (self.host.name, f"{self.host.name}-hook"):
                self.session.connection.revoke_token(holder.id)
        changed = {}
        for file in files:
            note = self._note_on(file)
            file = ConfigFile.read(file.path)  # noqa: PLW2901 - as it stands now
            self.host.remove(file, json.loads(note.read_bytes()) if note.exists() else [])
            changed[file.path] = file.save(holds_secret=False)
            note.unlink(missing_ok=True)
        return changed

    def _read(self) -> list[ConfigFile]:
        return [ConfigFile.read(path) for path in self.paths]

    def _note_on(self, file: ConfigFile) -> Path:
        """Of what was empty in it before, and so is not ours to take out."""
        return self.session.data.root / f"connected-{digest(file.path)[:12]}.json"

    def _tokens_in(self, files: list[ConfigFile]) -> tuple[object, object]:
        hook = self.host.hook_token(files[-1]) if self.hooks and self.host.hooks_file else None
        return files[0].get([*self.host.server, "env"], dict).get(_TOKEN), hook

    def _adder(
        self, earlier: object, earlier_hook: object, *, issue: bool = True
    ) -> Callable[[ConfigFile, ConfigFile], None]:
        host, session, has_hooks = self.host, self.session, self.hooks and self.host.hooks_file
        choice = [f"--workspace={self.workspace}"] if self.workspace else []
        place = {"MEMWARDEN_URL": session.url}
        if session.is_local:
            port = str(urlsplit(session.url).port)
            place = {"MEMWARDEN_DATA_DIR": str(session.data.root), "MEMWARDEN_PORT": port}
        server = {_TOKEN: self._token(host.name, self.role, earlier) if issue else ""} | place
        # People share their settings file, so a local hook keeps its token in the data folder.
        if has_hooks and issue and not session.is_local:
            place[_TOKEN] = self._token(f"{host.name}-hook", Role.APP, earlier_hook)
        variables = [f"{name}={shlex.quote(value)}" for name, value in place.items()]
        hook, status_line = (
            " ".join([*variables, shlex.join([*program(), *words, *choice])])
            for words in (["hook", f"--host={host.name}"], ["statusline"])
        )

        def add(servers: ConfigFile, hooks: ConfigFile) -> None:
            host.add_server(servers, [*program(), "mcp", *(choice or ["--per-project"])], server)
            if has_hooks:
                host.add_hooks(hooks, hook, status_line)

        return add

    def _holder(self, secret: object) -> Caller | None:
        if isinstance(secret, str) and secret.strip():
            with suppress(Unauthorized, InvalidInput), Client(self.session.url, secret) as client:
                return None if (holder := client.whoami()).is_reviewer else holder
        return None

    def _token(self, name: str, role: Role, earlier: object) -> str:
        """An earlier token of ours is kept if it fits, and else revoked: it is still one agent."""
        # Projects come and go, so it is the server and the hook that confine an agent to its own.
        limits, holder = [self.workspace] if self.workspace else None, self._holder(earlier)
        if holder and (holder.name, holder.role, holder.workspaces) == (name, role, limits):
            return str(earlier)
        issued = self.session.connection.create_token(name, role, workspaces=limits)
        if holder and holder.name == name:
            self.session.connection.revoke_token(holder.id)
        return issued.token
