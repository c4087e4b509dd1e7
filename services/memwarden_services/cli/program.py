"""Find the command that was asked for, run it, and turn any failure into one line."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from memwarden.errors import MemwardenError, StartupError
from memwarden_services.cli import commands
from memwarden_services.cli.terminal import say, warn

MODULES = {
    "access": "token workspaces policy timezone open",
    "agents": "connect disconnect pause resume mcp hook statusline",
    "bulk": "bulk",
    "copies": "backup restore mirror erase",
    "decisions": "approve reject edit defer supersede contradict compatible dismiss split reopen "
    "undo decisions",
    "exports": "export",
    "graph": "graph",
    "holds": "hold",
    "imports": "import imports",
    "memory": "recall context forget memory",
    "queue": "pending clusters show review contradictions resolve rules",
    "said": "said keep-turns",
    "service": "up down autostart serve status doctor",
    "submit": "remember submissions propose retry say state",
    "upkeep": "health hygiene reflect runs palace",
}
"""Each module of `commands`, and what it holds. A command loads only its own, to start soon."""
SECTIONS = {
    "Every day": "remember review recall said context memory graph forget open",
    "See what waits": "pending clusters show contradictions submissions propose",
    "Decide": "approve reject edit defer supersede contradict compatible dismiss split reopen "
    "resolve undo",
    "Govern": "decisions rules hold workspaces policy timezone keep-turns token",
    "Look after memory": "health hygiene reflect runs palace bulk",
    "Move data": "import imports export mirror backup restore erase",
    "Connect agents": "connect disconnect pause resume mcp hook statusline say state",
    "Run the service": "up down autostart status doctor retry serve",
}

_FAILED = 1
_CANNOT_START = 2
_INTERRUPTED = 130


class Overview(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        shown = self.commands
        column = max(map(len, shown), default=0)
        room = formatter.width - column - 4
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (name.ljust(column), shown[name].get_short_help_str(room))
                        for name in names.split()
                    ]
                )


def run(arguments: list[str]) -> int:
    """Returns the exit status."""
    arguments = arguments or ["--help"]
    try:
        with _without_collecting():
            program = typer.main.get_group(build(arguments[0]))
        return program.main(arguments, "memwarden", standalone_mode=False) or 0
    except StartupError as error:
        return _fail(str(error), _CANNOT_START)
    except MemwardenError as error:
        return _fail(str(error), _FAILED)
    except typer.TyperException as error:
        return _misused(error)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        return _fail(cause, _FAILED)
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED


def build(wanted: str | None = None) -> typer.Typer:
    """The whole program; or, as that starts sooner, just the module that has `wanted`."""
    root = typer.Typer(
        cls=Overview,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    root.callback()(_memwarden)
    if wanted == "--version":
        return root
    for module in [each for each, names in MODULES.items() if wanted in names.split()] or MODULES:
        root.add_typer(import_module(f"{commands.__name__}.{module}").app)
    return root


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Modules are never garbage, and searching them for it is a fifth of a short command."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"memwarden {version('memwarden')}")
        raise typer.Exit


def _memwarden(
    _version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Long-term memory for people and their AI agents, with a person in charge."""


def _misused(error: typer.TyperException) -> int:
    message, context = error.format_message(), getattr(error, "ctx", None)
    if context and not message.startswith("Usage:"):
        message = f"{' '.join(message.split()).rstrip('.')}. See `{context.command_path} --help`."
    return _fail(message.replace("?.", "?"), error.exit_code)


def _fail(message: str, status: int) -> int:
    for line in f"memwarden: {message}".split("\n"):
        warn(line)
    return status
