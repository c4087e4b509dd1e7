"""What a client command works with: the shared options, and a connection to the service."""

import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, TypeVar
from urllib.parse import urlsplit

import typer

from memwarden.errors import Forbidden, InvalidInput, Unauthorized
from memwarden.runtime.folder import DataFolder
from memwarden_services.cli.terminal import at_terminal, say_json

if TYPE_CHECKING:
    from memwarden import Client
    from memwarden.runtime.settings import Settings

T = TypeVar("T")

WorkspaceOption = Annotated[
    str,
    typer.Option(
        "--workspace", "-w", metavar="NAME", envvar="MEMWARDEN_WORKSPACE", help="The workspace."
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
Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the history.")]


@dataclass
class Session:
    workspace: str = "default"
    json: bool = False
    token: str | None = None

    @cached_property
    def settings(self) -> "Settings":
        from memwarden.runtime.settings import load_settings

        return load_settings()

    @cached_property
    def url(self) -> str:
        """MEMWARDEN_URL, else the local instance, which is started if none runs."""
        from memwarden_services.launcher.background import ensure_running

        return self.settings.url or ensure_running(self.settings)

    @cached_property
    def client(self) -> "Client":
        """For reading and submitting."""
        from memwarden import Client
        from memwarden.model.access import WORKSPACE_PATTERN

        if not re.fullmatch(WORKSPACE_PATTERN, self.workspace):
            raise InvalidInput("A workspace's name has 1 to 64 letters, digits, `-` and `_`.")
        return Client(self.url, self.given_token or self.stored_token(), workspace=self.workspace)

    @property
    def reviewer(self) -> "Client":
        """For deciding, erasing and managing tokens."""
        self.require_person()
        return self.client

    @property
    def given_token(self) -> str | None:
        from_environment = self.settings.token
        return self.token or (from_environment.get_secret_value() if from_environment else None)

    def require_person(self) -> None:
        """Agents have shells, so the stored token decides only where a person is typing."""
        if not (self.given_token or at_terminal()):
            raise Forbidden(
                "Only a person may do this, and there is no terminal. Run the command in one, "
                "or pass a reviewer's token with --token or MEMWARDEN_TOKEN."
            )

    def stored_token(self) -> str:
        """The owner's token. It goes to this data folder's instance and nowhere else."""
        if not self.is_local:
            raise Unauthorized(
                "MEMWARDEN_URL is not an instance that runs on this data folder, so the stored "
                "token is not sent there. Pass one with --token or MEMWARDEN_TOKEN."
            )
        path = DataFolder(self.settings.data_dir).reviewer_token
        return path.read_text(encoding="utf-8").strip()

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
        return not self.json and at_terminal() and sys.stdout.isatty()

    def spelled(self, command: str) -> str:
        """A command to suggest, as it would be typed for this workspace."""
        elsewhere = self.workspace != Session.workspace
        return f"memwarden {command}{f' -w {self.workspace}' if elsewhere else ''}"

    def show(self, value: T, as_text: Callable[[T], object]) -> None:
        """Print a result: as JSON if that was asked for."""
        (say_json if self.json else as_text)(value)


def with_session(command: Callable[Concatenate[Session, ...], None]) -> Callable[..., None]:
    """Give a command the shared options, gathered in its first parameter."""

    def shared(
        *,
        workspace: WorkspaceOption = Session.workspace,
        json: JsonOption = False,
        token: TokenOption = None,
    ) -> None: ...

    @wraps(command)
    def run(*, workspace: str, json: bool, token: str | None, **arguments: Any) -> None:
        command(Session(workspace, json, token), **arguments)

    _, *own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [*own, *inspect.signature(shared).parameters.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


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


Limit = Annotated[int, typer.Option(min=1, max=1_000, metavar="N", help="How many to list.")]
