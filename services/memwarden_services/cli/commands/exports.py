"""Export a workspace, to a file or to standard output."""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from memwarden.errors import Conflict
from memwarden.model.imports import ExportFormat
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import say_lines, warn

app = Commands()

_BY_SUFFIX: dict[str, ExportFormat] = {".md": "markdown", ".markdown": "markdown", ".csv": "csv"}


@app.command()
def export(
    session: Session,
    path: Annotated[Path | None, typer.Argument(help="Leave it out for standard output.")] = None,
    *,
    chosen: Annotated[
        ExportFormat | None,
        typer.Option("--format", "-f", help="By default from the file's name, or else jsonl."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
) -> None:
    """Export the memories. `jsonl` is complete: importing it restores sources and history too."""
    chosen = chosen or _BY_SUFFIX.get(path.suffix.lower() if path else "", "jsonl")
    path = None if str(path) == "-" else path
    *projects, last = session.covered
    several, is_stream = bool(projects), path is None or (path.exists() and not path.is_file())
    if projects and is_stream and (path or chosen not in ("jsonl", "markdown")):
        warn(f"This is {last.workspace} alone. Name a file to get {projects[0].workspace} too.")
        projects = []
    # Each has a file of its own, so that an import can put it back in its place.
    targets = [
        (each, path and path.with_stem(f"{path.stem}.{each.workspace}")) for each in projects
    ]
    targets.append((last, path))
    for _, file in targets:
        if file and file.is_file() and not force:
            raise Conflict(f"{file} exists. Choose another name, or pass --force.")
    labelled = several and chosen == "jsonl"
    files = [_export(each, file, chosen, labelled=labelled) for each, file in targets]
    if path:
        lines = (f"Wrote {each['path']}: {chosen}, {each['bytes']:,} bytes." for each in files)
        result = files[-1] | ({"files": files} if several else {})
        session.show(result, lambda _: say_lines("\n".join(lines)))


def _export(
    session: Session, path: Path | None, kind: ExportFormat, *, labelled: bool
) -> dict[str, object]:
    # An export that breaks off must not look whole, so it is passed on only once it has all come.
    with tempfile.TemporaryFile() as draft:
        session.client.export(draft, kind)
        size = draft.tell()
        draft.seek(0)
        label = b'{"workspace": "%b", ' % session.workspace.encode()
        lines = (label + line[1:] for line in draft) if labelled else draft
        if path:
            with open(path, "wb", opener=partial(os.open, mode=0o600)) as file:
                shutil.copyfileobj(draft, file)
        elif sys.stdout.isatty():
            say_lines(b"".join(lines).decode("utf-8-sig"))
        else:
            sys.stdout.buffer.writelines(lines)
    return {"path": str(path), "format": kind, "bytes": size}
