"""The copies of what is remembered: back them up, restore, mirror, and erase them all."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memwarden.errors import Conflict, InvalidInput, MemwardenError, NotFound
from memwarden.model.erasure import ErasePreview, Erasure
from memwarden.model.mirror import Mirror
from memwarden.runtime.folder import DataFolder, hold_lock
from memwarden_services.cli.phrases import counted
from memwarden_services.cli.projects import projects_at, reach_of
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import Styled, at_terminal, plain, say, warn
from memwarden_services.launcher.instance import Instance

if TYPE_CHECKING:
    from memwarden_services.backups.archive import Contents, Restored

app = Commands()
mirrors = app.group("mirror", "Keep a workspace as Markdown files, for Obsidian and git.")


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
        session.require_owner(offline=True)
    folder.create()
    with hold_lock(instance.lock, f"the data folder {folder.root}"):
        restored = archive.restore(folder, path)
    session.show(asdict(restored), lambda _: _say_restored(restored))


def _say_restored(restored: "Restored") -> None:
    say(f"Restored {_summary(restored.contents)}.")
    if restored.replaced:
        say(f"The ledger that was there is now {restored.replaced}.")
    if restored.erasures_kept:
        say(f"What was erased since stays erased: {counted(restored.erasures_kept, 'erase')}.")


def _summary(contents: "Contents") -> str:
    memories = counted(contents.memories, "memory", "memories")
    return f"{memories} and {counted(contents.waiting, 'waiting proposal')}"


@mirrors.command()
@mirrors.default
def status(session: Session) -> None:
    """Show where the mirror is, and which files were edited. The default."""
    _show_mirror(session, session.client.mirror())


@mirrors.command()
def on(
    session: Session,
    folder: Annotated[
        Path | None, typer.Argument(help="Empty. By default in the data folder.")
    ] = None,
    git: Annotated[bool, typer.Option("--git", help="Commit each decision or batch.")] = False,
) -> None:
    """Write the files, and keep them up to date."""
    path = str(folder.absolute()) if folder else None
    _show_mirror(session, session.connection.start_mirror(path, git=git))


@mirrors.command()
def off(session: Session) -> None:
    """Stop. The files stay."""
    _show_mirror(session, session.client.stop_mirror())


@mirrors.command()
def rules(
    session: Session,
    file: Annotated[Path, typer.Argument(help="AGENTS.md, CLAUDE.md or GEMINI.md.")] = Path(
        "AGENTS.md"
    ),
    stop: Annotated[bool, typer.Option("--off", help="Stop. The block stays.")] = False,
) -> None:
    """Keep the project's approved rules in a block of that file. Edits there become proposals."""
    path = file.parent.resolve() / file.name
    # Never `default` unasked: it holds the person's own life, and the file is for a team.
    if not session.named and not (projects := projects_at(path.parent)):
        raise InvalidInput("That file is in no repository. Name the workspace with -w.")
    client = session.connection
    name = (
        session.named
        or reach_of(
            projects, session.data, lambda: [each.name for each in client.workspaces()]
        ).own[0]
    )
    mirror = client.in_workspace(name).mirror_rules(str(path), active=not stop)
    told = f"{path} is no longer updated." if stop else f"The rules of {name} are kept in {path}."
    session.show({"mirror": mirror}, lambda _: say(told))


def _show_mirror(session: Session, mirror: Mirror) -> None:
    if mirror.active and mirror.error and not session.json:
        raise MemwardenError(f"The mirror in {mirror.path} is behind: {mirror.error}")
    session.show({"mirror": mirror}, lambda _: _say_mirror(session, mirror))


def _say_mirror(session: Session, mirror: Mirror) -> None:
    for file in mirror.rules_files:
        say(f"The rules are kept in {file}")
    if not mirror.active:
        return say(f"The mirror is off. Turn it on with `{session.spelled('mirror on')}`.")
    say(f"Mirrored{' with git' * mirror.git} in {mirror.path}")
    for file in mirror.edited:
        say(Styled("  edited by hand  ", "yellow"), file)
    return None


@app.command()
def erase(
    session: Session,
    target: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="Of a memory, a proposal, a submission or an import."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--everything", help="Erase the whole workspace.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
) -> None:
    """Show all that would go, then destroy it and every copy. This cannot be undone."""
    if everything == (target is not None):
        raise InvalidInput("Give the id of what to erase, or --everything for the workspace.")
    if target:
        session = session.holder(lambda client: client.preview_erase(target))
    client, name = session.client, target or session.workspace
    preview = (client.preview_erase if target else client.preview_erase_workspace)(name)
    if dry_run or not session.json:
        session.show({"preview": preview}, lambda _: _show(preview))
    if dry_run:
        return
    if at_terminal() and not (yes or session.json):
        typer.confirm(f"Erase the {preview.kind} {plain(name)} for good?", abort=True)
    elif preview.confirm and not yes:
        raise Conflict("Nothing was erased: more would go than you named. Pass --yes to agree.")
    erasure = (client.erase if target else client.erase_workspace)(name, confirm=preview.confirm)
    session.show({"erasure": erasure}, lambda _: _report(erasure))


def _show(preview: ErasePreview) -> None:
    for heading, lines in preview.sections().items():
        say(Styled(f"{heading}:", "bold"))
        for line in lines:
            say(f"  {' '.join(line.split())}")


def _report(erasure: Erasure) -> None:
    say(f"Erased the {erasure.kind} {erasure.target_id}: {counted(erasure.claim_count, 'claim')}.")
    if erasure.purged_at is None:
        warn(
            "It is in no answer, but some files still hold it. memwarden keeps trying; see its log."
        )
    for place in erasure.remains_in:
        warn(f"The words remain in {place}, which was left alone.")
    say(Styled("Out of memwarden's reach:", "dim"))
    for place in erasure.out_of_reach:
        say(Styled(f"  {place}", "dim"))
