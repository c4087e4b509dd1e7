"""Write a workspace's memories to a file."""

import os
import shutil
import sys
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import IO, Annotated

import typer

from memwarden.errors import InvalidInput
from memwarden_services.cli.session import Session, with_session
from memwarden_services.cli.terminal import say, say_lines

app = typer.Typer()


class Format(StrEnum):
    JSONL = "jsonl"
    MARKDOWN = "markdown"
    CSV = "csv"
    MCP = "mcp"


_BY_SUFFIX = {".md": Format.MARKDOWN, ".markdown": Format.MARKDOWN, ".csv": Format.CSV}


@app.command()
@with_session
def export(
    session: Session,
    path: Annotated[Path | None, typer.Argument(help="Leave it out for standard output.")] = None,
    *,
    chosen: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="By default from the file's name, or else jsonl."),
    ] = None,
) -> None:
    """Export the memories. `jsonl` is complete: importing it restores sources and history too."""
    chosen = chosen or _BY_SUFFIX.get(path.suffix.lower() if path else "", Format.JSONL)
    # An export that breaks off must not look whole, so it is passed on only once it has all come.
    with tempfile.TemporaryFile() as draft:
        session.client.export(draft, chosen.value)
        size = draft.tell()
        draft.seek(0)
        if path and str(path) != "-":
            _save(draft, path)
            result = {"path": str(path), "format": chosen, "bytes": size}
            session.show(result, lambda _: say(f"Wrote {path}: {chosen}, {size:,} bytes."))
        elif sys.stdout.isatty():
            say_lines(draft.read().decode("utf-8-sig"))
        else:
            shutil.copyfileobj(draft, sys.stdout.buffer)


def _save(draft: IO[bytes], path: Path) -> None:
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            shutil.copyfileobj(draft, file)
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.") from None
