"""The Markdown mirror of a workspace."""

from pathlib import Path
from typing import Annotated

import typer

from memwarden.errors import MemwardenError
from memwarden.model.mirror import Mirror
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import Styled, say

app = Commands()
group = app.group("mirror", "Keep a workspace as Markdown files, for Obsidian and git.")


@group.command()
@group.default
def status(session: Session) -> None:
    """Show where the mirror is, and which files were edited. The default."""
    _report(session, session.client.mirror())


@group.command()
def on(
    session: Session,
    folder: Annotated[
        Path | None, typer.Argument(help="Empty. By default in the data folder.")
    ] = None,
    git: Annotated[bool, typer.Option("--git", help="Commit each decision or batch.")] = False,
) -> None:
    """Write the files, and keep them up to date."""
    path = str(folder.absolute()) if folder else None
    _report(session, session.connection.start_mirror(path, git=git))


@group.command()
def off(session: Session) -> None:
    """Stop. The files stay."""
    _report(session, session.client.stop_mirror())


def _report(session: Session, mirror: Mirror) -> None:
    if mirror.active and mirror.error and not session.json:
        raise MemwardenError(f"The mirror in {mirror.path} is behind: {mirror.error}")
    session.show({"mirror": mirror}, lambda _: _say(session, mirror))


def _say(session: Session, mirror: Mirror) -> None:
    if not mirror.active:
        return say(f"The mirror is off. Turn it on with `{session.spelled('mirror on')}`.")
    say(f"Mirrored{' with git' * mirror.git} in {mirror.path}")
    for file in mirror.edited:
        say(Styled("  edited by hand  ", "yellow"), file)
    return None
