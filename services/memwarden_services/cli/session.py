"""What a client command works with: the shared options, and a connection to the service."""

import inspect
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, TypeVar
from urllib.parse import urlsplit

import typer

from memwarden.errors import Forbidden, InvalidInput, NotFound, Unauthorized
from memwarden.model.names import checked_name
from memwarden.runtime.folder import DataFolder
from memwarden_services.cli.projects import SHARED, projects_at, reach_of
from memwarden_services.cli.terminal import (
    Part,
    at_terminal,
    hint,
    say,
    say_json,
    say_table,
)

if TYPE_CHECKING:
    from memwarden.model.base import Page
    from memwarden.runtime.settings import Settings
    from memwarden_services.cli.client import Client

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., None])

WorkspaceOption = Annotated[
    str | None,
    typer.Option(
        "--workspace",
        "-w",
        metavar="NAME",
        envvar="MEMWARDEN_WORKSPACE",
        help="The workspace, in place of `default` and the repository's.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and ask nothing.")]
TokenOption = Annotated[
    str | None,
    typer.Option("--token", metavar="TOKEN", help="The token to send, as MEMWARDEN_TOKEN."),
]
Cursor = Annotated[
    str | None, typer.Option("--cursor", metavar="CURSOR", help="Go on from an earlier list.")
]
Limit = Annotated[int, typer.Option(min=1, max=1_000, metavar="N", help="How many to list.")]
Everywhere = Annotated[
    bool | None, typer.Option("--everywhere/--here", help="In every project.", show_default=False)
]
Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the history.")]


class Existing:
    """Whether a workspace is there, asked by name, since an application has a great many."""

    def __init__(self, client: "Client") -> None:
        self._find = cache(lambda name: client.workspaces(name=name))

    def __contains__(self, name: object) -> bool:
        return bool(self._find(name))


@dataclass
class Session:
    named: str | None = None
    """The workspace that was asked for."""
    json: bool = False
    token: str | None = None
    results: list[object] | None = None
    """Where JSON is gathered, while a command runs in one of several workspaces."""

    @property
    def workspace(self) -> str:
        return self.named or SHARED

    @cached_property
    def settings(self) -> "Settings":
        from memwarden.runtime.settings import load_settings

        return load_settings()

    @property
    def data(self) -> DataFolder:
        return DataFolder(self.settings.data_dir.absolute())

    @cached_property
    def url(self) -> str:
        """MEMWARDEN_URL, else the local instance, which is started if none runs."""
        from memwarden_services.launcher.background import ensure_running

        return self.settings.url or ensure_running(self.settings)

    @cached_property
    def connection(self) -> "Client":
        """For what may be a workspace's first write, or is about no workspace."""
        from memwarden_services.cli.client import Client

        try:
            checked_name(self.workspace)
        except ValueError as error:
            raise InvalidInput(f"A workspace's name {error}.") from None
        secret = self.agent_token() if self.is_unattended else self.given_token
        return Client(self.url, secret or self.stored_token(), workspace=self.workspace)

    @cached_property
    def client(self) -> "Client":
        """For a workspace that exists, so that a misspelt one does not pass for an empty one."""
        client = self.connection
        if self.workspace != SHARED and not client.workspaces(name=self.workspace):
            client.counts()  # refused if the token is what hides it
            names = [each.name for each in client.workspaces(limit=1_000)]
            nearest = get_close_matches(self.workspace, names, n=1)
            advice = f"Did you mean {nearest[0]}?" if nearest else "See `memwarden workspaces`."
            raise NotFound(f"There is no such workspace: {self.workspace}. {advice}")
        return client

    @cached_property
    def covered(self) -> list["Session"]:
        """The workspaces of the repository that the command is run in, if any, and `default`."""
        if self.named or not (projects := projects_at(Path(), mark=False)):
            return [self]
        exist = Existing(self.connection)
        own, shared = reach_of(projects, self.data, lambda: exist)
        covered = [replace(self, named=name) for name in own + shared if name in exist]
        for each in covered:
            each.url = self.url
            each.connection = each.client = self.connection.in_workspace(each.workspace)
        return covered if any(each.workspace != SHARED for each in covered) else [self]

    @property
    def title(self) -> str:
        return f"{self.workspace} ({'everywhere' if self.workspace == SHARED else 'this project'})"

    def holder(self, look_up: "Callable[[Client], object]") -> "Session":
        """The covered workspace in which something that was named by its id is found."""
        found = []
        for each in self.covered if self.covered[0] is not self else ():
            with suppress(NotFound):
                look_up(each.client)
                found.append(each)
        if len(found) > 1:
            places = " and ".join(each.workspace for each in found)
            raise InvalidInput(f"That is in {places}. Type more of it, or choose one with -w.")
        return found[0] if found else self

    @property
    def is_unattended(self) -> bool:
        """Agents have shells, so a command with no terminal and no token has an agent's rights."""
        return not (self.given_token or at_terminal())

    @property
    def given_token(self) -> str | None:
        from_environment = self.settings.token
        return self.token or (from_environment.get_secret_value() if from_environment else None)

    def require_person(self) -> None:
        """For what uses the stored token or the data folder, which the service cannot guard."""
        if self.is_unattended:
            raise Forbidden("Only a person may do this.")

    def require_owner(self, *, offline: bool = False) -> None:
        """For what reaches every workspace. Only a running service can vouch for other tokens."""
        self.require_person()
        stored = self.data.reviewer_token
        if not stored.exists() or self.given_token in (None, self.data.owner_secret()):
            return
        if offline:
            raise Forbidden(f"This takes a terminal and no token, or the token in {stored}.")
        if not (self.is_local and self.connection.whoami().reviews_everything):
            raise Forbidden("Only a reviewer of every workspace may do this.")

    def agent_token(self) -> str:
        from memwarden_services.cli.client import Client

        owner = self.stored_token()

        def issue(name: str, role: str) -> str:
            with Client(self.url, owner) as client:
                return client.create_token(name, role).token

        return self.data.shared_secret("agent", issue)

    def stored_token(self) -> str:
        """The owner's token. It goes to this data folder's instance and nowhere else."""
        if not self.is_local:
            raise Unauthorized(
                "MEMWARDEN_URL is not an instance that runs on this data folder, so the stored "
                "token is not sent there. Pass one with --token or MEMWARDEN_TOKEN."
            )
        return self.data.owner_secret()

    @property
    def is_local(self) -> bool:
        from memwarden_services.launcher.background import service_url

        wanted = self.url
        if not self.settings.url:
            return True
        running = service_url(self.settings)
        return running is not None and _site(running) == _site(wanted)

    @property
    def may_ask(self) -> bool:
        """Whether a person would see a question and could answer it."""
        return not self.json and at_terminal() and sys.stdin.isatty() and sys.stdout.isatty()

    def spelled(self, command: str) -> str:
        """A command to suggest, as it would be typed for this workspace."""
        elsewhere = self.workspace != SHARED
        return f"memwarden {command}{f' -w {shlex.quote(self.workspace)}' if elsewhere else ''}"

    def note_more(self, cursor: str | None) -> None:
        if cursor:
            where = f"-w {shlex.quote(self.workspace)} " * (self.workspace != SHARED)
            hint(f"There are more: continue with {where}--cursor {cursor}")

    def offer_undo(self, decision_id: str) -> None:
        if not self.json:
            hint(f"To take it back: {self.spelled(f'undo {decision_id}')}")

    def show(self, value: T, as_text: Callable[[T], object]) -> None:
        """Print a result: as JSON if that was asked for."""
        if not self.json:
            as_text(value)
        elif self.results is None:
            say_json(value)
        else:
            self.results.append(value)

    def show_page(
        self, page: "Page[T]", headings: Sequence[str], row: Callable[[T], Sequence[Part]]
    ) -> None:
        if self.json:
            self.show(page, say_json)
        elif page.items:
            say_table(map(row, page.items), headings)
            self.note_more(page.next_cursor)
        else:
            say("There are none.")


class Commands(typer.Typer):
    """A group of commands. One whose first parameter is `session` gets the shared options."""

    def command(self, *names: Any, **options: Any) -> Callable[[F], F]:
        register = super().command(*names, **options)

        def add(command: F) -> F:
            is_client = "session" in inspect.signature(command).parameters
            register(with_session(command) if is_client else command)
            return command

        return add

    def group(self, name: str, summary: str) -> "Commands":
        self.add_typer(group := Commands(help=summary, no_args_is_help=True), name=name)
        return group

    def default(self, command: F) -> F:
        """Also run this command when the group is called by itself."""

        def bare(session: Session, context: typer.Context) -> None:
            if is_bare(context):
                command(session)

        self.callback(invoke_without_command=True, no_args_is_help=False)(with_session(bare))
        return command


def with_session(command: Callable[Concatenate[Session, ...], None]) -> Callable[..., None]:
    """Give a command the shared options, gathered in its first parameter."""

    def shared(
        *,
        workspace: WorkspaceOption = None,
        json: JsonOption = False,
        token: TokenOption = None,
    ) -> None: ...

    @wraps(command)
    def run(*, workspace: str | None, json: bool, token: str | None, **arguments: Any) -> None:
        session = Session(workspace, json, token)
        try:
            command(session, **arguments)
        except Forbidden as error:
            if not session.is_unattended:
                raise
            raise Forbidden(
                f"{error} As there is no terminal, the command has an agent's rights. Run it in "
                "one, or pass a token with --token or MEMWARDEN_TOKEN."
            ) from None
        except Unauthorized as error:
            if not (session.is_unattended and session.is_local):
                raise
            stored = session.data.shared_token("agent")
            raise Unauthorized(f"{error} Delete {stored} to get a new one.") from None

    _, *own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [*own, *inspect.signature(shared).parameters.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def pick(choices: Sequence[str], question: str) -> int:
    """The index of what the person chooses. If they choose nothing, the command ends."""
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    say_table(numbered.items())
    answer = typer.prompt(f"{question} (Enter for none)", default="", show_default=False).strip()
    if answer not in numbered:
        say("None was chosen.")
        raise typer.Exit
    return int(answer) - 1


def is_bare(context: typer.Context) -> bool:
    """Whether a group was called with no subcommand, which would not see the group's options."""
    sources = map(context.get_parameter_source, context.params)
    if context.invoked_subcommand and any(each and each.name == "COMMANDLINE" for each in sources):
        raise InvalidInput(f"Put the options after `{context.invoked_subcommand}`.")
    return context.invoked_subcommand is None


def _site(url: str) -> tuple[str, str] | None:
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return None
    return parts.scheme, re.sub(r"^localhost(?=:|$)", "127.0.0.1", parts.netloc)
