"""Conflicts on record, and resolving them."""

from typing import Annotated

import typer

from memwarden.model.base import Page
from memwarden.model.decision import Contradiction, Keep, Side
from memwarden_services.cli import lookup, times
from memwarden_services.cli.phrases import note_more
from memwarden_services.cli.review.layout import marked
from memwarden_services.cli.session import Cursor, Limit, Reason, Session, with_session
from memwarden_services.cli.terminal import Styled, say

app = typer.Typer()

_KEPT = {"new": "the new side", "existing": "the existing side", "both": "both sides"}


@app.command()
@with_session
def contradictions(
    session: Session,
    resolved: Annotated[bool, typer.Option("--resolved", help="Those already resolved.")] = False,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> None:
    """List the conflicts that are on record."""
    page = session.client.contradictions(
        status="resolved" if resolved else "open", limit=limit, cursor=cursor
    )
    session.show(page, _list)
    if page.items and not (resolved or session.json):
        say(Styled(f"Settle one: `{session.spelled('resolve ID new|existing|both')}`.", "dim"))


@app.command()
@with_session
def resolve(
    session: Session,
    typed: Annotated[str, typer.Argument(metavar="ID", help="A contradiction.")],
    keep: Annotated[Keep, typer.Argument(metavar="KEEP", help="The side that is true.")],
    reason: Reason = None,
) -> None:
    """Resolve a contradiction: keep one side, or both.

    The other side is superseded if it was a memory, and rejected if not.
    """
    client = session.reviewer
    whole = lookup.completed(typed, lambda: client.every(client.contradictions), "contradiction")
    decision = client.resolve(whole, keep, reason=reason)
    session.show({"decision": decision}, lambda _: say(f"Resolved: kept {_KEPT[keep]}."))


def _list(page: Page[Contradiction]) -> None:
    if not page.items:
        say("There are none.")
    for record in page.items:
        existing, new = marked(record.existing.text, record.new.text)
        say(Styled(record.id, "bold"), f"  kept {_KEPT[record.kept]}" if record.kept else "")
        say("  existing  ", *existing, _about(record.existing))
        say("  new       ", *new, _about(record.new))
    note_more(page.next_cursor)


def _about(side: Side) -> Styled:
    said = f", said {times.ago(side.said_at)}" if side.said_at else ""
    return Styled(f"  ({'a memory' if side.is_memory else 'not committed'}{said})", "dim")
