"""Look at memories, and change them."""

from datetime import datetime
from typing import Annotated, Any, Unpack

import typer

from memwarden.client.memories import Edit, Filters
from memwarden.errors import InvalidInput
from memwarden.model.base import Page
from memwarden.model.memory import Memory, MemoryChanged, ReviewStatus, Store
from memwarden.model.proposal import Subtype
from memwarden_services.cli import memory_lines, times
from memwarden_services.cli.memory_options import Id, whole_id, with_filters
from memwarden_services.cli.phrases import note_more
from memwarden_services.cli.session import Cursor, Limit, Reason, Session, with_session
from memwarden_services.cli.terminal import say, say_table

app = typer.Typer()
group = typer.Typer(help="List, inspect and change memories.", no_args_is_help=True)
app.add_typer(group, name="memory")

End = Annotated[str | None, typer.Option(metavar="TIME", help="As 30d, a date, or never.")]
Terms = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Repeatable.")]


@group.command("list")
@with_session
@with_filters
def list_memories(
    session: Session, filters: Filters, limit: Limit = 50, cursor: Cursor = None
) -> None:
    """List current memories, newest first."""
    filters |= {"limit": limit, "cursor": cursor}
    session.show(session.client.memories(**filters), _list)


@group.command()
@with_session
def stale(session: Session, limit: Limit = 50, cursor: Cursor = None) -> None:
    """List what has expired. Confirm each, or forget it."""
    page = session.client.memories(review_status=ReviewStatus.STALE, limit=limit, cursor=cursor)
    session.show(page, _list)


@group.command()
@with_session
def show(session: Session, typed: Id) -> None:
    """Show a memory, with its sources."""
    memory = session.client.memory(whole_id(session.client, typed))
    session.show({"memory": memory}, lambda _: memory_lines.say_whole(memory))


@group.command()
@with_session
def history(session: Session, typed: Id) -> None:
    """Show all that happened to a memory."""
    steps = session.client.history(whole_id(session.client, typed))
    session.show({"items": steps}, lambda _: memory_lines.say_story(steps))


@group.command()
@with_session
def edit(
    session: Session,
    typed: Id,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The new wording.")] = None,
    confidence: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="0..1", help="How far to rely on it.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="A short title.")] = None,
    subtype: Annotated[Subtype | None, typer.Option(help="What sort of memory it is.")] = None,
    keyword: Terms = None,
    theme: Terms = None,
    tag: Terms = None,
    repo: Annotated[str | None, typer.Option(metavar="NAME", help="Empty to clear it.")] = None,
    expires: End = None,
    valid_until: End = None,
    reason: Reason = None,
) -> None:
    """Change a memory's words, confidence, metadata or end."""
    terms = {"keywords": keyword, "themes": theme, "tags": tag}
    metadata = _given(title=title, subtype=subtype, repo=repo, **terms)
    changes: Any = _given(text=text, confidence=confidence, metadata=metadata or None)
    ends = _given(expires_at=expires, valid_until=valid_until)
    changes |= {name: _end(when) for name, when in ends.items()}
    if not changes:
        raise InvalidInput("Give the new text, or an option such as --confidence or --expires.")
    _change(session, "Edited", typed, **changes, reason=reason)


@group.command()
@with_session
def pin(session: Session, typed: Id) -> None:
    """Keep a memory in the vault: first in every context, and never faded."""
    _change(session, "Pinned", typed, pinned=True)


@group.command()
@with_session
def unpin(session: Session, typed: Id) -> None:
    """Take a memory out of the vault."""
    _change(session, "Unpinned", typed, pinned=False)


@group.command()
@with_session
def store(session: Session, typed: Id, store: Annotated[Store, typer.Argument()]) -> None:
    """Move a memory to another store."""
    _change(session, f"Moved to {store}", typed, store=store)


@group.command()
@with_session
def restore(session: Session, typed: Id, reason: Reason = None) -> None:
    """Bring back a memory that was forgotten or superseded."""
    client = session.reviewer
    _report(session, "Restored", client.restore(whole_id(client, typed), reason=reason))


@group.command()
@with_session
def confirm(session: Session, typed: Id, expires: End = None, reason: Reason = None) -> None:
    """Say that a stale or unreviewed memory holds."""
    client, until = session.reviewer, _end(expires) if expires else None
    changed = client.confirm_memory(whole_id(client, typed), expires_at=until, reason=reason)
    _report(session, "Confirmed", changed)


def _change(session: Session, verb: str, typed: str, **changes: Unpack[Edit]) -> None:
    client = session.reviewer
    _report(session, verb, client.edit_memory(whole_id(client, typed), **changes))


def _report(session: Session, verb: str, changed: MemoryChanged) -> None:
    session.show(changed, lambda _: memory_lines.say_changed(session, verb, changed))


def _list(page: Page[Memory]) -> None:
    if not page.items:
        return say("There are none.")
    say_table(map(memory_lines.row, page.items), memory_lines.HEADINGS)
    return note_more(page.next_cursor)


def _end(typed: str) -> datetime | None:
    return None if typed.lower() == "never" else times.ahead(typed)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
