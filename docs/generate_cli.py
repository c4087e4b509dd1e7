"""Rewrite the reference at the end of cli.md from the commands: `python docs/generate_cli.py`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from memwarden_services.cli.program import SECTIONS, build

PAGE = Path(__file__).with_name("cli.md")
_MARK = "<!-- The rest is written by docs/generate_cli.py. -->"
_SHARED = {"workspace", "json", "token"}


def page() -> str:
    written_by_hand, _, _ = PAGE.read_text(encoding="utf-8").partition(_MARK)
    return written_by_hand + "\n\n".join([_MARK, *_reference()]) + "\n"


def _reference() -> Iterator[str]:
    commands = typer.main.get_group(build()).commands
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in names.split():
            yield from _command(name, commands[name])


def _command(path: str, command: Any) -> Iterator[str]:
    context = typer.Context(command, terminal_width=100)
    is_client = {each.name for each in command.params} >= _SHARED
    own = [each for each in command.params if not (is_client and each.name in _SHARED)]
    arguments = [
        piece.replace("{", "").replace("}", "")
        for each in own
        for piece in each.get_usage_pieces(context)
    ]
    yield f"### `{' '.join([path, *arguments])}`"
    yield inspect.cleandoc(command.help or "")
    records = filter(None, (each.get_help_record(context) for each in own))
    if rows := [f"| `{_cell(name)}` | {_cell(meaning)} |" for name, meaning in records]:
        yield "\n".join(["| Takes | Meaning |", "|---|---|", *rows])
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", subcommand)


def _cell(text: str) -> str:
    bare = re.sub(r"\[required\]| <(str|path|list\[\w+\])>", "", text)
    return " ".join(bare.split()).replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
