"""Look back at decisions, and undo them."""

from typing import Annotated

import typer

from memwarden.errors import NotFound
from memwarden.model.base import Page
from memwarden.model.decision import Action, DecidedBy, MemoryDecision
from memwarden_services.cli import lookup, times
from memwarden_services.cli.phrases import note_more, say_undone, subject_of
from memwarden_services.cli.session import Cursor, Limit, Session, with_session
from memwarden_services.cli.terminal import Part, Styled, say, say_table

app = typer.Typer()


@app.command()
@with_session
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
    target = _target(session, typed)
    decision = session.reviewer.undo(target)
    session.show(
        {"decision": decision}, lambda _: say_undone(decision, batch=target == decision.batch_id)
    )


@app.command()
@with_session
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
    session.show(page, _list)


def _target(session: Session, typed: str | None) -> str:
    client = session.reviewer
    if typed is None:
        latest = client.decisions(decided_by=DecidedBy.USER, undone=False, limit=1).items
        if not latest:
            raise NotFound(f"No person's decision stands in the workspace {session.workspace}.")
        return latest[0].batch_id or latest[0].id
    if typed.startswith(("prop_", "mem_")):
        (whole,) = lookup.proposal_ids(client, [typed], "pending", "unreviewed", "dismissed")
        if standing := client.proposal(whole).decision_id:
            return standing
        raise NotFound("No decision stands on that proposal.")
    return lookup.completed(
        typed,
        lambda: lookup.all_of(client.decisions(undone=False, limit=lookup.SEARCHED)),
        "decision",
    )


def _list(page: Page[MemoryDecision]) -> None:
    if not page.items:
        return say("There are none.")
    say_table(map(_row, page.items), ("id", "when", "decision", "by", "claim"))
    return note_more(page.next_cursor)


def _row(decision: MemoryDecision) -> tuple[Part, ...]:
    what = decision.decision.lower() + " (undone)" * bool(decision.undone_at)
    subject = subject_of(decision)
    why = f"  ({decision.reason})" if decision.reason not in (None, subject) else ""
    when = times.local(decision.timestamp)
    return Styled(decision.id, "dim"), when, what, decision.actor, subject + why
