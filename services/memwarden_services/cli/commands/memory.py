"""Recall memories, look at them, change them and forget them."""

import inspect
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import wraps
from typing import Annotated, Any, Concatenate, Literal, Unpack

import typer

from memwarden.client.calls import stated
from memwarden.client.memories import Edit, Filters
from memwarden.errors import InvalidInput, NotFound
from memwarden.model.memory import (
    ConfidenceLevel,
    Memory,
    MemoryChanged,
    MemoryState,
    ReviewStatus,
    Step,
    Store,
)
from memwarden.model.proposal import Source, SourceKind, Subtype
from memwarden.model.recall import DEFAULT_BUDGET, Backlog, Explanation, SearchResults
from memwarden_services.cli import lookup, times
from memwarden_services.cli.across import across
from memwarden_services.cli.phrases import counted, shortened
from memwarden_services.cli.session import (
    Commands,
    Cursor,
    Everywhere,
    Limit,
    Reason,
    Session,
    pick,
)
from memwarden_services.cli.terminal import Part, Styled, hint, say, say_lines, say_table, warn

State = Literal["live", "superseded", "archived", "withdrawn", "any"]
Id = Annotated[str, typer.Argument(metavar="ID", help="A memory's id, or the start of it.")]

app = Commands()

_ID = re.compile(r"mem_[0-9a-f]+|(?=.*\d)[0-9a-f]{6,20}")
_CHOICES = 5
group = app.group("memory", "List, inspect and change memories.")

End = Annotated[str | None, typer.Option(metavar="TIME", help="As 30d, a date, or never.")]
Terms = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Repeatable.")]

_HEADINGS = ("id", "status", "confidence", "said", "memory")


def _filters(
    *,
    review_status: Annotated[ReviewStatus | None, typer.Option(help="Only those.")] = None,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="0..1", help="At least so reliable.")
    ] = None,
    confidence_level: Annotated[ConfidenceLevel | None, typer.Option(help="Only those.")] = None,
    source_kind: Annotated[SourceKind | None, typer.Option(help="Who said it.")] = None,
    agent_id: Annotated[str | None, typer.Option(metavar="NAME", help="Which agent.")] = None,
    entity_id: Annotated[str | None, typer.Option(metavar="ID", help="About whom.")] = None,
    perspective_id: Annotated[str | None, typer.Option(metavar="ID", help="Whose view.")] = None,
    tag: Annotated[str | None, typer.Option(metavar="TEXT", help="With this tag.")] = None,
    store: Annotated[Store | None, typer.Option(help="In this store.")] = None,
    state: Annotated[State | None, typer.Option(help="By default, what is current.")] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="What was true then: 3d, or a date.")
    ] = None,
) -> None: ...


def with_filters(
    command: Callable[Concatenate[Session, Filters, ...], None],
) -> Callable[Concatenate[Session, ...], None]:
    """Give a command the filter options, gathered in its second parameter."""
    options = inspect.signature(_filters).parameters

    @wraps(command)
    def run(session: Session, /, **arguments: Any) -> None:
        chosen: Any = {name: arguments.pop(name) for name in options}
        chosen["as_of"] = times.behind(chosen["as_of"]) if chosen["as_of"] else None
        command(session, chosen, **arguments)

    session, _, *own = inspect.signature(command).parameters.values()
    run.__signature__ = inspect.Signature([session, *own, *options.values()])  # type: ignore[attr-defined]
    return run


@app.command()
@across
@with_filters
def recall(
    session: Session,
    filters: Filters,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words, or a question.")],
    explain: Annotated[bool, typer.Option("--explain", help="Show what each score is.")] = False,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> None:
    """Search memory, by words and by meaning."""
    filters |= {"limit": limit, "cursor": cursor}
    found = session.client.recall(" ".join(query), explain=explain, **filters)
    session.show(found, lambda _: _say_hits(session, found))


@app.command()
@across
def context(
    session: Session,
    budget: Annotated[
        int, typer.Option(min=1, metavar="TOKENS", help="The most that it may take.")
    ] = DEFAULT_BUDGET,
) -> None:
    """Print core memory for a prompt: what was pinned, reviewed or trusted."""
    rendered = session.client.context(budget)
    session.show(rendered, lambda _: say_lines(rendered.text))
    if session.json:
        return
    if rendered.omitted:
        hint(f"The budget left out {counted(rendered.omitted, 'memory', 'memories')}.")
    elif not rendered.text:
        hint("Core memory is empty.")
    _note_backlog(session, rendered)


@app.command()
def forget(
    session: Session,
    what: Annotated[
        list[str], typer.Argument(metavar="ID|WORDS", help="A memory's id, or words to find it by.")
    ],
    reason: Reason = None,
) -> None:
    """Archive a memory: it leaves recall, and can be restored.

    With a token that is not a reviewer's, this asks a reviewer to do so. To destroy a memory,
    use `memwarden erase`.
    """
    typed = " ".join(what)
    session, memory_id = (lookup.memory if _ID.fullmatch(typed) else _chosen)(session, typed)
    client = session.client
    if client.whoami().is_reviewer:
        _report(session, "Archived", client.archive(memory_id, reason=reason))
    else:
        request = client.ask_to_forget(memory_id, reason=reason)
        session.show(
            {"request": request}, lambda _: say("Asked a reviewer to forget: ", request.text)
        )


def _chosen(session: Session, words: str) -> tuple[Session, str]:
    """A search is a guess, so nothing is archived on its word alone."""
    found = [(e, hit) for e in session.covered for hit in e.client.recall(words).items]
    hits = sorted(found, key=lambda pair: -pair[1].score)[:_CHOICES]
    if not hits:
        raise NotFound("No memory matches those words.")
    if not session.may_ask:
        for _, hit in hits:
            warn(f"{hit.id}  {_spoken(hit)}")
        raise InvalidInput("Those are the closest memories. Give the id of the one to forget.")
    session, hit = hits[pick([_spoken(hit) for _, hit in hits], "Forget which?")]
    return session, hit.id


def _say_hits(session: Session, found: SearchResults) -> None:
    rows: list[tuple[Part, ...]] = []
    for hit in found.items:
        rows.append(_row(hit))
        if hit.origin:
            kept = Styled(f"holds in every project, and is kept in {hit.origin}", "dim")
            rows.append((*[""] * (len(_HEADINGS) - 1), kept))
        if hit.explanation:
            why = Styled(_explained(hit.score, hit.explanation), "dim")
            rows.append((*[""] * (len(_HEADINGS) - 1), why))
    if rows:
        say_table(rows, _HEADINGS)
    else:
        say("Nothing that is remembered matches.")
    if found.degraded:
        hint("Some memories could be searched by words only. See `memwarden doctor`.", "yellow")
    _note_backlog(session, found)


@group.command("list")
@across
@with_filters
def list_memories(
    session: Session, filters: Filters, limit: Limit = 50, cursor: Cursor = None
) -> None:
    """List current memories, newest first."""
    filters |= {"limit": limit, "cursor": cursor}
    session.show_page(session.client.memories(**filters), _HEADINGS, _row)


@group.command()
@across
def stale(session: Session, limit: Limit = 50, cursor: Cursor = None) -> None:
    """List what has expired. Confirm each, or forget it."""
    page = session.client.memories(review_status=ReviewStatus.STALE, limit=limit, cursor=cursor)
    session.show_page(page, _HEADINGS, _row)


@group.command()
def show(session: Session, typed: Id) -> None:
    """Show a memory, with its sources."""
    session, whole = lookup.memory(session, typed)
    memory = session.client.memory(whole)
    session.show({"memory": memory}, lambda _: _say_whole(memory))


@group.command()
def history(session: Session, typed: Id) -> None:
    """Show all that happened to a memory."""
    session, whole = lookup.memory(session, typed)
    steps = session.client.history(whole)
    session.show({"items": steps}, lambda _: _say_story(steps))


@group.command()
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
    everywhere: Everywhere = None,
    expires: End = None,
    valid_until: End = None,
    reason: Reason = None,
) -> None:
    """Change a memory's words, confidence, metadata or end."""
    terms = {"keywords": keyword, "themes": theme, "tags": tag}
    metadata = stated(title=title, subtype=subtype, repo=repo, everywhere=everywhere, **terms)
    changes: Any = stated(text=text, confidence=confidence, metadata=metadata or None)
    ends = {"expires_at": expires, "valid_until": valid_until}
    changes |= {name: _end(when) for name, when in ends.items() if when is not None}
    if not changes:
        raise InvalidInput("Give the new text, or an option such as --confidence or --expires.")
    _change(session, "Edited", typed, **changes, reason=reason)


@group.command()
def pin(session: Session, typed: Id) -> None:
    """Keep a memory in the vault: first in every context, and never faded."""
    _change(session, "Pinned", typed, pinned=True)


@group.command()
def unpin(session: Session, typed: Id) -> None:
    """Take a memory out of the vault."""
    _change(session, "Unpinned", typed, pinned=False)


@group.command()
def store(session: Session, typed: Id, store: Annotated[Store, typer.Argument()]) -> None:
    """Move a memory to another store."""
    _change(session, f"Moved to {store}", typed, store=store)


@group.command()
def restore(session: Session, typed: Id, reason: Reason = None) -> None:
    """Bring back a memory that was forgotten or superseded."""
    session, whole = lookup.memory(session, typed)
    _report(session, "Restored", session.client.restore(whole, reason=reason))


@group.command()
def confirm(session: Session, typed: Id, expires: End = None, reason: Reason = None) -> None:
    """Say that a stale or unreviewed memory holds."""
    (session, whole), until = lookup.memory(session, typed), _end(expires) if expires else None
    changed = session.client.confirm_memory(whole, expires_at=until, reason=reason)
    _report(session, "Confirmed", changed)


def _change(session: Session, verb: str, typed: str, **changes: Unpack[Edit]) -> None:
    session, whole = lookup.memory(session, typed)
    _report(session, verb, session.client.edit_memory(whole, **changes))


def _report(session: Session, verb: str, changed: MemoryChanged) -> None:
    told = shortened(_spoken(changed.memory), 150)
    session.show(changed, lambda _: say(Styled(f"{verb}: ", "green"), told))
    session.offer_undo(changed.decision.id)


def _end(typed: str) -> datetime | None:
    return None if typed.lower() == "never" else times.ahead(typed)


def _row(memory: Memory) -> tuple[Part, ...]:
    said_at = memory.sources[0].said_at
    day = times.local(said_at)[:10] if said_at else "undated"
    return Styled(memory.id, "dim"), _status(memory), memory.confidence_level, day, _spoken(memory)


def _spoken(memory: Memory) -> str:
    return f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text


def _status(memory: Memory) -> Styled:
    if memory.state is not MemoryState.LIVE:
        return Styled(memory.state, "red")
    approved = memory.review_status is ReviewStatus.APPROVED
    return Styled(memory.review_status, "green" if approved else "yellow")


def _explained(score: float, why: Explanation) -> str:
    parts = " + ".join(f"{name} {part:.2f}" for name, part in why.parts.items())
    factors = "".join(f" × {name} {f:.2f}" for name, f in why.factors.items() if f != 1)
    matched = f"; has {', '.join(why.matched)}" if why.matched else ""
    return f"{score:.2f} = {f'({parts})' if factors else parts}{factors}{matched}"


def _say_whole(memory: Memory) -> None:
    say(Styled(_spoken(memory), "bold"))
    moments = {
        "reviewed": memory.reviewed_at,
        "true from": memory.valid_from,
        "true until": memory.valid_until,
        "expires": memory.expires_at,
    }
    described = memory.metadata
    facts: list[tuple[str, Part | None]] = [
        ("id", memory.id),
        ("status", _status(memory)),
        ("reviewer", memory.reviewed_by),
        *((name, times.local(moment)) for name, moment in moments.items() if moment),
        ("replaced by", memory.superseded_by),
        ("confidence", f"{memory.confidence:.2f} ({memory.confidence_level})"),
        ("about", memory.entity_name),
        ("store", f"{memory.store}, relevance {memory.relevance:.2f}"),
        ("keywords", ", ".join(described.keywords)),
        ("themes", ", ".join(described.themes)),
        ("tags", ", ".join(described.tags)),
        ("repo", described.repo),
        *(("source", _cited(source)) for source in memory.sources),
        *(("drawn from", f"{cited.id}: {cited.text}") for cited in memory.cites),
    ]
    say_table((Styled(name, "dim"), value) for name, value in facts if value)


def _say_story(steps: Iterable[Step]) -> None:
    rows = (
        (
            times.local(step.timestamp),
            step.type + " (undone)" * step.undone,
            step.actor,
            _told(step),
        )
        for step in steps
    )
    say_table(rows, ("when", "what", "by", ""))


def _note_backlog(session: Session, backlog: Backlog) -> None:
    if backlog.oldest_pending_at:
        waiting, since = counted(backlog.pending, "claim"), times.ago(backlog.oldest_pending_at)
        advice = session.spelled("review")
        hint(f"Awaiting review: {waiting}, the oldest queued {since}. Run `{advice}`.")


def _cited(source: Source) -> str:
    origin = [
        source.kind,
        source.agent_id,
        source.ref,
        source.said_at and times.local(source.said_at),
    ]
    words = source.excerpt[slice(*source.span)]
    return ", ".join(str(part) for part in origin if part) + (f": “{words}”" if words else "")


def _value(value: object) -> str:
    return "none" if value is None else str(value)


def _told(step: Step) -> str:
    changes = [
        f"{change.field} {_value(change.before)} → {_value(change.after)}"
        for change in step.changes
        if change.field not in ("text", "metadata", "state") and step.type != "committed"
    ]
    parts = [step.text, *changes, step.reason and f"({step.reason})"]
    return "  ".join(part for part in parts if part)
