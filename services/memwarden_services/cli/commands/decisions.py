"""Decide on proposals, look back, and undo. Several ids make a batch, undone as one."""

from functools import partial
from typing import Annotated, Unpack

import typer

from memwarden.client.review import Options, View
from memwarden.errors import InvalidInput, NotFound
from memwarden.model.decision import Action, DecidedBy, MemoryDecision
from memwarden.model.proposal import Subtype
from memwarden_services.cli import lookup, times
from memwarden_services.cli.across import across
from memwarden_services.cli.client import Client
from memwarden_services.cli.phrases import say_decided, say_undone, subject_of
from memwarden_services.cli.session import Commands, Cursor, Everywhere, Limit, Reason, Session
from memwarden_services.cli.terminal import Part, Styled, say_json, warn

app = Commands()

Id = Annotated[str, typer.Argument(metavar="ID", help="A proposal's id, or the start of it.")]
Ids = Annotated[list[str], typer.Argument(metavar="ID", help="Proposals' ids, or their starts.")]
Version = Annotated[
    int | None,
    typer.Option("--if-version", metavar="N", help="Refuse if the proposal has changed since."),
]


@app.command()
def approve(session: Session, ids: Ids, reason: Reason = None, version: Version = None) -> None:
    """Commit proposals, beside anything they conflict with.

    Also confirms a memory that was committed without asking.
    """
    _decide(session, Action.APPROVE, ids, reason=reason, version=version)


@app.command()
def reject(session: Session, ids: Ids, reason: Reason = None, version: Version = None) -> None:
    """Refuse proposals as wrong.

    Also withdraws a memory that was committed without asking.
    """
    _decide(session, Action.REJECT, ids, reason=reason, version=version)


@app.command()
def dismiss(session: Session, ids: Ids, reason: Reason = None, version: Version = None) -> None:
    """Take proposals out of the queue as noise or obsolete."""
    _decide(session, Action.DISMISS, ids, reason=reason, version=version)


@app.command()
def defer(
    session: Session,
    ids: Ids,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="When to ask again: 4h, 3d, 2w or a date.")
    ] = None,
    reason: Reason = None,
    version: Version = None,
) -> None:
    """Put proposals off, until a time if you like."""
    wake_at = None if until is None else times.ahead(until)
    _decide(session, Action.DEFER, ids, wake_at=wake_at, reason=reason, version=version)


@app.command()
def reopen(session: Session, ids: Ids, reason: Reason = None) -> None:
    """Put dismissed or rejected proposals back in the queue."""
    _decide(session, Action.RESTORE, ids, reason=reason)


@app.command()
def supersede(
    session: Session,
    ids: Ids,
    replaces: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A memory to replace, by default its conflicts."),
    ] = None,
    text: Annotated[
        str | None,
        typer.Option("--text", metavar="TEXT", help="A wording that keeps older detail."),
    ] = None,
    reason: Reason = None,
    version: Version = None,
) -> None:
    """Commit a proposal in place of what it conflicts with."""
    options: Options = {"claim_ids": replaces, "new_text": text, "reason": reason}
    _decide(session, Action.SUPERSEDE, ids, **options | {"version": version})


@app.command()
def compatible(
    session: Session,
    ids: Ids,
    others: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="ID", help="One of its conflicts, by default all."),
    ] = None,
    version: Version = None,
) -> None:
    """Say that a conflict is none, so that the pair is never raised again."""
    _decide(session, Action.COMPATIBLE, ids, claim_ids=others, version=version)


@app.command()
def contradict(
    session: Session,
    ids: Ids,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A memory it contradicts, by default its conflicts."),
    ] = None,
    reason: Reason = None,
    version: Version = None,
) -> None:
    """Commit nothing, and put a conflict on record for later."""
    _decide(session, Action.CONTRADICT, ids, claim_ids=against, reason=reason, version=version)


@app.command()
def split(
    session: Session,
    proposal: Id,
    parts: Annotated[
        list[str] | None, typer.Argument(metavar="PART", help="By default, those suggested.")
    ] = None,
    version: Version = None,
) -> None:
    """Replace a proposal with one for each claim in it."""
    if parts and len(parts) < 2:
        raise InvalidInput("Give at least two parts, each in quotes; or use `memwarden edit`.")
    _decide(session, Action.SPLIT, [proposal], texts=parts or None, version=version)


@app.command()
def edit(
    session: Session,
    proposal: Id,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="The new wording.")] = None,
    confidence: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="NUMBER", help="How far to rely on it.")
    ] = None,
    valid_until: Annotated[
        str | None, typer.Option(metavar="TIME", help="As 30d, a date, or never.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="A short title.")] = None,
    subtype: Annotated[Subtype | None, typer.Option(help="What sort of memory it is.")] = None,
    keyword: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Repeatable.")] = None,
    theme: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Repeatable.")] = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Repeatable.")] = None,
    repo: Annotated[str | None, typer.Option(metavar="NAME", help="Empty to clear it.")] = None,
    everywhere: Everywhere = None,
    reason: Reason = None,
    version: Version = None,
) -> None:
    """Commit a proposal with other words, confidence, end date or metadata."""
    fields = {"title": title, "subtype": subtype, "repo": repo, "everywhere": everywhere}
    terms = {"keywords": keyword, "themes": theme, "tags": tag}
    metadata = {name: value for name, value in (fields | terms).items() if value is not None}
    if text is None and confidence is None and not (metadata or valid_until):
        raise InvalidInput("Give the new text, or an option such as --confidence or --title.")
    _decide(
        session,
        Action.EDIT,
        [proposal],
        new_text=text,
        new_confidence=confidence,
        valid_until=times.end(valid_until) if valid_until else None,
        metadata=metadata or None,
        reason=reason,
        version=version,
    )


def _decide(session: Session, action: Action, typed: list[str], **options: Unpack[Options]) -> None:
    views: list[View] = ["dismissed"] if action is Action.RESTORE else ["pending", "unreviewed"]
    session, ids = lookup.proposals(session, typed, *views)
    client = session.client
    if len(ids) == 1:
        decision = client.decide(ids[0], action, **options)
        return session.show({"decision": decision}, lambda _: say_decided(decision))
    if options.get("version") is not None or options.get("claim_ids") or options.get("new_text"):
        raise InvalidInput(
            "--if-version, --replaces, --against, --with and --text go with a single proposal."
        )
    batch = client.decide_batch(
        ids, action, reason=options.get("reason"), wake_at=options.get("wake_at")
    )
    if session.json:
        say_json(batch)
    for result in batch.results:
        if not result.decision:
            warn(f"memwarden: {result.proposal_id}: {result.error}")
        elif not session.json:
            say_decided(result.decision)
    raise typer.Exit(0 if all(result.success for result in batch.results) else 1)


@app.command()
def undo(
    session: Session,
    typed: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="A decision, a batch, or a proposal or memory."),
    ] = None,
) -> None:
    """Reverse a decision, by default a person's last one.

    If that was part of a batch, the whole batch is reversed.
    """
    session, target = _target(session, typed)
    decision = session.client.undo(target)
    session.show(
        {"decision": decision}, lambda _: say_undone(decision, batch=target == decision.batch_id)
    )


@app.command()
@across
def decisions(
    session: Session,
    action: Annotated[
        Action | None, typer.Option(case_sensitive=False, metavar="NAME", help="Such as reject.")
    ] = None,
    by: Annotated[
        DecidedBy | None, typer.Option(case_sensitive=False, help="A person, or the gate.")
    ] = None,
    actor: Annotated[str | None, typer.Option(metavar="ROLE:NAME", help="Whose token.")] = None,
    proposal: Annotated[str | None, typer.Option(metavar="ID", help="On which proposal.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="As 3d, or a date.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="As 3d, or a date.")] = None,
    undone: Annotated[
        bool | None, typer.Option("--undone/--standing", help="Only those.", show_default=False)
    ] = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> None:
    """List past decisions, newest first."""
    page = session.client.decisions(
        decision=action,
        decided_by=by,
        actor=actor,
        proposal_id=proposal,
        since=times.behind(since) if since else None,
        until=times.behind(until) if until else None,
        undone=undone,
        limit=limit,
        cursor=cursor,
    )
    session.show_page(page, ("id", "when", "decision", "by", "claim"), _row)


def _target(session: Session, typed: str | None) -> tuple[Session, str]:
    if typed is None:
        latest = [
            (each, decision)
            for each in session.covered
            for decision in each.client.decisions(
                decided_by=DecidedBy.USER, undone=False, limit=1
            ).items
        ]
        if not latest:
            raise NotFound(f"No person's decision stands in the workspace {session.workspace}.")
        session, last = max(latest, key=lambda pair: pair[1].timestamp)
        return session, last.batch_id or last.id
    if typed.startswith(("prop_", "mem_")):
        session, (whole,) = lookup.proposals(session, [typed], "pending", "unreviewed", "dismissed")
        if standing := session.client.proposal(whole).decision_id:
            return session, standing
        raise NotFound("No decision stands on that proposal.")

    def whole_id(client: Client, *, look: bool = False) -> str:
        standing = partial(client.decisions, undone=False, limit=lookup.SEARCHED)
        found = lookup.completed(typed, lambda: lookup.all_of(standing()), "decision")
        if look and not any(found in (each.id, each.batch_id) for each in standing().items):
            raise NotFound(found)
        return found

    session = session.holder(partial(whole_id, look=True))
    return session, whole_id(session.client)


def _row(decision: MemoryDecision) -> tuple[Part, ...]:
    what = decision.decision.lower() + " (undone)" * bool(decision.undone_at)
    subject = subject_of(decision)
    why = f"  ({decision.reason})" if decision.reason not in (None, subject) else ""
    when = times.local(decision.timestamp)
    return Styled(decision.id, "dim"), when, what, decision.actor, subject + why
