"""Search what was said, and choose how long it is kept."""

from typing import Annotated

import typer

from memwarden.errors import InvalidInput
from memwarden.model.said import SaidResults, SaidTurn
from memwarden_services.cli import times
from memwarden_services.cli.across import across
from memwarden_services.cli.phrases import counted
from memwarden_services.cli.session import Commands, Cursor, Limit, Session
from memwarden_services.cli.terminal import Part, Styled, hint, say

app = Commands()


@app.command()
@across
def said(
    session: Session,
    query: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]", help="Without one, the latest.")
    ] = None,
    skipped: Annotated[bool, typer.Option("--skipped", help="Only what gave no claim.")] = False,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> None:
    """Search all that was said, also what never became a memory."""
    words = " ".join(query or ()) or None
    found = session.client.said(words, skipped=skipped, limit=limit, cursor=cursor)
    session.show_page(found, ("submission", "said", "became", "words"), _row)
    if not session.json:
        _advise(session, found)


@app.command("keep-turns")
def keep_turns(
    session: Session,
    days: Annotated[str, typer.Argument(metavar="DAYS", help="A number, or `forever`.")],
) -> None:
    """Set how long turns that gave no claim are kept."""
    if not (days == "forever" or days.isdecimal()):
        raise InvalidInput("Give a number of days, or `forever`.")
    chosen = None if days == "forever" else int(days)
    changed = session.connection.keep_turns(session.workspace, chosen)
    length = "for good" if chosen is None else f"for {counted(chosen, 'day')}"
    session.show(changed, lambda _: say(f"{changed.name} keeps turns without claims {length}."))


def _row(turn: SaidTurn) -> tuple[Part, ...]:
    start, end = turn.span
    words = f"{'…' * (start > 0)}{turn.text[start:end]}{'…' * bool(turn.text[end:].strip())}"
    who = turn.speaker or (turn.role if turn.role != "user" else None)
    fate = ", ".join(sorted({claim.state for claim in turn.claims}))
    why = f" ({', '.join(turn.skipped)})" if turn.skipped else ""
    return (
        Styled(turn.submission_id, "dim"),
        times.local(turn.said_at)[:10] if turn.said_at else "undated",
        fate or Styled(f"nothing{why}", "yellow"),
        f"{who}: {words}" if who else words,
    )


def _advise(session: Session, found: SaidResults) -> None:
    if found.degraded:
        hint("Some turns are not yet indexed by meaning.", "yellow")
    if any(not turn.claims for turn in found.items):
        hint(f"To have some words remembered: {session.spelled('propose SUBMISSION WORDS')}")
