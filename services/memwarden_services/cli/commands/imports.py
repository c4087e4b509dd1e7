"""Import chats and notes, and look after earlier imports."""

import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import IO, Annotated, Any, get_args

import typer

from memwarden.client.imports import Filters, Options
from memwarden.errors import InvalidInput
from memwarden.model.imports import (
    Caution,
    ColumnRole,
    Import,
    ImportItem,
    ImportStatus,
    ItemPage,
    Phase,
    Progress,
)
from memwarden_services.cli.client import Client
from memwarden_services.cli.phrases import counted, tallied
from memwarden_services.cli.session import Commands, Cursor, Limit, Session, pick
from memwarden_services.cli.terminal import Styled, say, say_json, say_table, warn

app = Commands()
group = app.group("imports", "List, commit, undo and sync imports.")

ImportId = Annotated[str, typer.Argument(metavar="IMPORT")]
SourceId = Annotated[str, typer.Argument(metavar="SOURCE")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Commit what is selected, without asking.")]
Everything = Annotated[bool, typer.Option("--all", help="Commit unselected items too.")]

_SAMPLE = 15
_ROLES = f"How to take a column of a sheet: {', '.join(get_args(ColumnRole))}."

_CAUTIONS = {
    Caution.PRIVATE: "private",
    Caution.LOW_CONFIDENCE: "passing or uncertain",
    Caution.CONFLICT: "in conflict",
    Caution.HISTORY: "replaced by a newer item",
    Caution.INSTRUCTION: "reads as an instruction",
    Caution.ATTACHMENT: "from an attached document",
    Caution.UNCHECKED: "unchecked",
    Caution.RESEMBLES_REJECTED: "like one you rejected",
    Caution.COLUMN: "has a column that was not placed",
    Caution.WHOSE: "perhaps someone else's",
    Caution.MAYBE_DELETED: "perhaps deleted in ChatGPT",
}
_SHOWN = 5


@app.command("import")
def import_(
    session: Session,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders, or -.")],
    *,
    source: Annotated[str | None, typer.Option(help="A format, for content that fits two.")] = None,
    user: Annotated[
        str | None, typer.Option(help="Whose memories, if it holds several users'.")
    ] = None,
    per_user: Annotated[
        bool, typer.Option("--per-user", help="Put each of several users in their own workspace.")
    ] = False,
    me: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Your name in a chat or a sheet.")
    ] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="NAME=ROLE", help=_ROLES)] = None,
    header: Annotated[bool | None, typer.Option(help="Whether a sheet has one.")] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How 01/02/2024 is meant.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as windows-1250.")] = None,
    yes: Yes = False,
    everything: Everything = False,
    upload: Annotated[bool, typer.Option("--upload", help="Send the file, not its path.")] = False,
    wait: Annotated[bool, typer.Option(help="Stay until the preview is ready.")] = True,
) -> None:
    """Preview an export or a folder of notes. Nothing becomes memory until you commit it."""
    if yes:
        session.require_person()
    client = session.connection
    in_place = session.is_local and not upload and client.whoami().reviews_everything
    columns = dict(each.rpartition("=")[::2] for each in column or ())
    options = Options(
        user=user,
        per_user=per_user,
        me=me or [],
        columns=columns,
        header=header,
        day_first=day_first,
        encoding=encoding,
    )
    send = partial(_send, client, paths, source, options, in_place=in_place)
    found = send()
    if not (wait or yes):
        return session.show({"import": found}, lambda _: say(found.id))
    if session.may_ask and not yes and all(path.is_file() or path.is_dir() for path in paths):
        found = _followed(session, found, only=Phase.READING)
        if answers := _ask(found):
            client.discard_import(found.id)
            options.update(answers)
            found = send()
    return _preview(session, found, yes=yes, everything=everything)


def _ask(found: Import) -> Options:
    """What only the person knows. It is asked before the wait for extraction."""
    if users := list(_users_in(found)):
        say("It holds the memories of these users:")
        chosen = pick([*users, "All, each in a workspace of their own"], "Whose are to be taken?")
        return {"user": users[chosen]} if chosen < len(users) else {"per_user": True}
    if _asks_for_owner(found):
        say("These people speak in it:")
        with suppress(typer.Exit):
            return {"me": [list(found.speakers)[pick(list(found.speakers), "Which is you?")]]}
    return {}


def _asks_for_owner(found: Import) -> bool:
    is_dump = found.options.user or found.source in ("mem0", "memwarden")
    return bool(found.speakers) and not (found.options.me or is_dump)


@group.command("list")
def list_imports(session: Session, limit: Limit = 100, cursor: Cursor = None) -> None:
    """List the imports, newest first."""
    session.show_page(
        session.client.imports(limit=limit, cursor=cursor),
        ("id", "status", "items", "committed", "name"),
        lambda i: (i.id, i.status, f"{i.item_count:,}", f"{i.committed_count:,}", i.name),
    )


@group.command()
def show(
    session: Session,
    import_id: ImportId,
    *,
    search: Annotated[str | None, typer.Option(help="Only items with these words.")] = None,
    category: Annotated[str | None, typer.Option(help="Only this category.")] = None,
    caution: Annotated[Caution | None, typer.Option(help="Only those left out for this.")] = None,
    left_out: Annotated[bool, typer.Option("--left-out", help="Only unselected items.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=1_000)] = 100,
    offset: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Show an import and its items."""
    found = session.client.import_outcome(import_id, wait=0)
    wanted: Any = {"q": search, "category": category and category.title(), "caution": caution}
    wanted |= {"selected": False, "state": "open"} if left_out else {}
    page = session.client.import_items(import_id, limit=limit, offset=offset, **wanted)
    if session.json:
        say_json({"import": found, **dict(page)})
    else:
        _say_import(found)
        _say_items(page)


@group.command()
def commit(
    session: Session,
    import_id: ImportId,
    item_ids: Annotated[list[str] | None, typer.Argument(metavar="[ITEM]...")] = None,
    *,
    everything: Everything = False,
    caution: Annotated[
        Caution | None, typer.Option(help="Commit the group that was left out for this.")
    ] = None,
) -> None:
    """Commit the items named, or else those that are selected."""
    if sum(map(bool, (item_ids, everything, caution))) > 1:
        raise InvalidInput("Give only one of items, --all and --caution.")
    dump = session.client.import_outcome(import_id, wait=0)
    if dump.user_count and not (item_ids or caution):
        _preview(session, dump, yes=True, everything=everything)
        return
    where: Filters | None = {"caution": caution} if caution else {} if everything else None
    found = session.client.commit_import(import_id, ids=item_ids or None, where=where, wait=0)
    _report(session, found)


@group.command()
def reject(
    session: Session,
    import_id: ImportId,
    item_ids: Annotated[list[str], typer.Argument(metavar="ITEM...")],
) -> None:
    """Reject items, so that their source is not asked about them again."""
    _report(session, session.client.reject_import_items(import_id, item_ids))


@group.command()
def undo(session: Session, import_id: ImportId) -> None:
    """Return all that an import committed to its preview."""
    _report(session, session.client.undo_import(import_id, wait=0))


@group.command()
def cancel(session: Session, import_id: ImportId) -> None:
    """Stop an import. What it has found so far stays as a preview."""
    _report(session, session.client.cancel_import(import_id))


@group.command()
def retry(session: Session, import_id: ImportId) -> None:
    """Try again what failed, or was cancelled."""
    _preview(session, session.client.retry_import(import_id))


@group.command()
def discard(session: Session, import_id: ImportId) -> None:
    """Delete all of an import that is neither committed nor rejected."""
    session.client.discard_import(import_id)
    session.show({"discarded": import_id}, lambda _: say("Discarded."))


@group.command()
def sources(session: Session, limit: Limit = 100, cursor: Cursor = None) -> None:
    """List the files and folders that have been imported."""
    session.show_page(
        session.client.sources(limit=limit, cursor=cursor),
        ("id", "name", "format", "last read", "path"),
        lambda s: (
            s.id,
            s.name,
            s.source or "",
            str(s.last_read_at.date()),
            s.path or "(upload)",
        ),
    )


@group.command()
def rename_source(session: Session, source_id: SourceId, name: str) -> None:
    """Give a known source another name."""
    session.show(session.client.rename_source(source_id, name), lambda _: say("Renamed."))


@group.command()
def remove_source(session: Session, source_id: SourceId) -> None:
    """Take a source off the list. Its imports and their memories stay."""
    session.client.remove_source(source_id)
    session.show({"removed": source_id}, lambda _: say("Removed."))


@group.command()
def sync(
    session: Session,
    source_id: SourceId,
    *,
    yes: Yes = False,
) -> None:
    """Read a known source again, and preview only what is new."""
    _preview(session, session.client.sync_source(source_id), yes=yes)


def _preview(
    session: Session, found: Import, *, yes: bool = False, everything: bool = False
) -> None:
    found = _followed(session, found)
    if found.user_count:
        _each_user(session, found, yes=yes, everything=everything)
        return
    size = found.open_count if everything else found.selected_count
    if not yes and not session.json and found.open_count:
        _say_import(found)
        if session.client.whoami().is_reviewer:
            _say_items(session.client.import_items(found.id, limit=_SAMPLE, state="open"))
        yes = bool(size) and session.may_ask and typer.confirm(f"Commit {size:,} of them?")
        if not yes:
            say(f"Nothing is committed yet. See `{session.spelled(f'imports show {found.id}')}`,")
            say(f"then `{session.spelled(f'imports commit {found.id}')}`; or use `memwarden open`.")
            return
    if yes and size:
        found = session.client.commit_import(found.id, where={} if everything else None, wait=0)
    _report(session, found)
    if found.status == "error":
        raise typer.Exit(1)


def _each_user(session: Session, dump: Import, *, yes: bool, everything: bool) -> None:
    """What has no user stays with the dump's own import."""
    client, shares = session.client, []
    for each in [dump, *client.every(client.user_imports, dump.id)]:
        theirs = client.in_workspace(each.workspace)
        found = _follow(theirs, each, None, quietly=True)
        if yes and (found.open_count if everything else found.selected_count):
            found = theirs.commit_import(found.id, where={} if everything else None, wait=0)
        shares.append(_follow(theirs, found, None, quietly=True))
    if session.json:
        say_json({"import": shares[0], "users": shares[1:]})
        return
    _say_import(shares[0])
    rows = [
        (i.id, i.status, f"{i.item_count:,}", f"{i.committed_count:,}", i.workspace)
        for i in shares[1:]
    ]
    say_table(rows, ("id", "status", "items", "committed", "workspace"))
    if not yes:
        say(f"To commit them all: `{session.spelled(f'imports commit {dump.id}')}`.")


def _report(session: Session, found: Import) -> None:
    found = _followed(session, found)
    session.show({"import": found}, lambda _: _say_import(found))


def _followed(session: Session, found: Import, only: Phase | None = None) -> Import:
    try:
        return _follow(session.client, found, only, quietly=session.json)
    except KeyboardInterrupt:
        say(f"It goes on. To stop it: `{session.spelled(f'imports cancel {found.id}')}`.")
        raise typer.Exit(130) from None


def _send(
    client: Client, paths: list[Path], source: str | None, options: Options, *, in_place: bool
) -> Import:
    """A path that the server reads for itself becomes a source that can be synced."""
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise InvalidInput(f"There is no file or folder {path}.")
    if in_place and len(paths) == 1 and (paths[0].is_file() or paths[0].is_dir()):
        return client.preview_path(str(paths[0].resolve()), source=source, **options)
    with ExitStack() as stack:
        files = [stack.enter_context(_opened(path)) for path in paths]
        return client.preview_files(files, source=source, **options)


def _follow(client: Client, found: Import, only: Phase | None, *, quietly: bool) -> Import:
    """Wait until the import is idle, or past the phase `only`, with a bar on a terminal."""
    if found.status is not ImportStatus.PROCESSING:
        return found
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = (TextColumn("{task.description:<10}"), BarColumn(), TextColumn("{task.fields[note]}"))
    hidden = quietly or not sys.stderr.isatty()
    with Bar(*columns, console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task(found.progress.phase, total=1, note="")
        for now in client.progress(found.id):
            if now.phase is Phase.IDLE or only not in (None, now.phase):
                break
            bar.update(task, description=now.phase, completed=now.share, note=_pace(now))
    return client.import_outcome(found.id, wait=0)


def _say_import(found: Import) -> None:
    read = f"{counted(found.conversations, 'conversation')} read"
    say(Styled(found.name, "bold"), f": {found.status}, {read}", Styled(f"  {found.id}", "dim"))
    for error in found.errors[:_SHOWN]:
        place = ", ".join(filter(None, (error.origin, error.conversation)))
        warn(Styled("Failed: ", "red"), f"{place}: {error.cause}")
    if found.error_count > _SHOWN:
        warn(f"And {found.error_count - _SHOWN:,} more; --json lists the first hundred.")
    if users := _users_in(found):
        warn(f"Choose one with --user: {', '.join(f'{name} ({n:,})' for name, n in users.items())}")
        warn("Or give each a workspace of their own with --per-user.")
    _say_how_read(found)
    if found.item_count:
        say(f"{counted(found.item_count, 'item')}: {tallied(found.types)}")
        states = {
            "committed": found.committed_count,
            "rejected": found.rejected_count,
            "selected": found.selected_count,
            "left out": found.open_count - found.selected_count,
        }
        say(tallied(states))
    if found.cautions:
        cautions = {_CAUTIONS[name]: size for name, size in found.cautions.items()}
        say(Styled(f"Not preselected: {tallied(cautions)}", "dim"))
    if Caution.PRIVATE in found.cautions:
        say(Styled("To take the private ones too: `imports commit` with --caution private.", "dim"))
    if found.skipped:
        say(Styled(f"Passed over: {tallied(found.skipped)}", "dim"))
    if found.known:
        earlier = f", in {', '.join(found.earlier_import_ids)}" if found.earlier_import_ids else ""
        say(f"Already known: {counted(found.known, 'message')}{earlier}.")


def _say_how_read(found: Import) -> None:
    if found.encodings:
        say(f"Read as {', '.join(found.encodings)}.", Styled(" To change that: --encoding", "dim"))
    if found.columns:
        roles = ", ".join(f"{name}={role}" for name, role in found.columns.items())
        say(f"Columns: {roles}.", Styled(" To change one: --column NAME=ROLE", "dim"))
    if _asks_for_owner(found):
        names = ", ".join(list(found.speakers)[:10])
        say(f"Speakers: {names}.", Styled(" If one is you: --me NAME", "dim"))


def _users_in(found: Import) -> dict[str, int]:
    return next((error.users for error in found.errors if error.users), {})


def _say_items(page: ItemPage) -> None:
    rows = [
        (_mark(item), Styled(item.id, "dim"), item.category, item.band, _described(item))
        for item in page.items
    ]
    if rows:
        say_table(rows, ("", "id", "category", "confidence", "claim"))
    if page.total > len(rows):
        say(Styled(f"{len(rows):,} of {page.total:,} are shown.", "dim"))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        with tempfile.TemporaryFile() as packed:
            _pack(path, packed)
            packed.flush()
            yield f"{path.resolve().name}.zip", packed
    elif path.is_file():
        with path.open("rb") as file:
            yield path.name, file
    else:
        # A pipe does not tell its length, and an upload must.
        opened = nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb")
        with opened as source, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            yield "pasted", copy


def _pack(folder: Path, packed: IO[bytes]) -> None:
    """Hidden files and links would be passed over on the other side, so they are not sent."""
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(parent, name) for name in names if not name.startswith(".")):
                if path.is_file() and not path.is_symlink():
                    archive.write(path, path.relative_to(folder))


def _pace(now: Progress) -> str:
    count = f"{now.done:,}" if now.total is None else f"{now.done:,} of {now.total:,}"
    if now.seconds_left is None:
        return count
    return f"{count}, {timedelta(seconds=round(now.seconds_left))} left"


def _mark(item: ImportItem) -> str:
    return ("[x]" if item.selected else "[ ]") if item.state == "open" else item.state


def _described(item: ImportItem) -> str:
    notes = [note for note in (item.speaker and f"said by {item.speaker}", item.details) if note]
    notes += [_CAUTIONS[caution] for caution in item.cautions]
    notes += ["repeats a known claim"] if item.duplicate_of else []
    notes += [f"was {item.restores_as}"] if item.restores_as not in (None, "live") else []
    return f"{item.claim_text}  ({'; '.join(notes)})" if notes else item.claim_text
