"""Copy the ledger out, and back in."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memwarden.errors import Conflict, NotFound
from memwarden.runtime.folder import DataFolder, hold_lock
from memwarden_services.cli.phrases import counted
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import say
from memwarden_services.launcher.instance import Instance

if TYPE_CHECKING:
    from memwarden_services.backups.archive import Contents, Restored

app = Commands()


@app.command()
def backup(
    session: Session,
    path: Annotated[Path, typer.Argument(help="The file to write, or its folder.")] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
) -> None:
    """Copy every workspace of this data folder into one file. memwarden may be running."""
    from memwarden_services.backups import archive

    session.require_owner()
    if path.is_dir():
        path /= f"memwarden-{datetime.now().astimezone():%Y%m%d-%H%M%S}.db"
    if not path.parent.is_dir():
        raise NotFound(f"There is no folder {path.parent}.")
    if path.exists() and not force:
        raise Conflict(f"{path} exists. Choose another name, or pass --force.")
    made = archive.back_up(DataFolder(session.settings.data_dir), path)
    session.show(asdict(made), lambda _: say(f"Wrote {made.path}: {_summary(made)}."))


@app.command()
def restore(session: Session, path: Annotated[Path, typer.Argument(help="A backup.")]) -> None:
    """Replace every workspace with a backup. The ledger that was there is kept beside it."""
    from memwarden_services.backups import archive

    folder = DataFolder(session.settings.data_dir)
    instance = Instance(folder.root)
    if instance.pid():
        raise Conflict("memwarden is running. Stop it with `memwarden down`, then restore.")
    if folder.database.exists():
        session.require_owner()
    folder.create()
    with hold_lock(instance.lock, f"the data folder {folder.root}"):
        restored = archive.restore(folder, path)
    session.show(asdict(restored), lambda _: _report(restored))


def _report(restored: "Restored") -> None:
    say(f"Restored {_summary(restored.contents)}.")
    if restored.replaced:
        say(f"The ledger that was there is now {restored.replaced}.")
    if restored.erasures_kept:
        say(f"What was erased since stays erased: {counted(restored.erasures_kept, 'erase')}.")


def _summary(contents: "Contents") -> str:
    memories = "1 memory" if contents.memories == 1 else f"{contents.memories:,} memories"
    return f"{memories} and {counted(contents.waiting, 'waiting proposal')}"
