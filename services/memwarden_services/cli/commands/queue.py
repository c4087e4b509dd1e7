"""Look at what waits."""

from typing import Annotated

import typer

from memwarden.client.review import View
from memwarden.errors import InvalidInput
from memwarden.model.proposal import Clusters, MemoryProposal, ProposalStatus, RiskLevel
from memwarden_services.cli import lookup, times
from memwarden_services.cli.phrases import counted, note_more, risk
from memwarden_services.cli.review import layout
from memwarden_services.cli.review.cards import Card
from memwarden_services.cli.session import Cursor, Limit, Session, with_session
from memwarden_services.cli.terminal import Part, Styled, say, say_json, say_table

app = typer.Typer()


@app.command()
@with_session
def pending(
    session: Session,
    view: Annotated[
        View, typer.Option(help="Or what was put off, flowed through, or was refused.")
    ] = "pending",
    risk_level: Annotated[
        RiskLevel | None, typer.Option("--risk", case_sensitive=False, help="Only this risk.")
    ] = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> None:
    """List the proposals that wait, HIGH first."""
    if risk_level and view != "pending":
        raise InvalidInput("--risk applies only to the view `pending`.")
    page = session.client.pending(view, risk_level=risk_level, limit=limit, cursor=cursor)
    if session.json:
        return say_json(page)
    if page.items:
        say_table(map(_row, page.items), ("id", "risk", "note", "claim"))
    else:
        say("Nothing waits." if view == "pending" else f"Nothing is {view}.")
    if view == "pending" and (asked := session.client.forget_requests().items):
        wishes = counted(len(asked), "request")
        say(Styled(f"Also {wishes} to forget; see `{session.spelled('review')}`.", "yellow"))
    return note_more(page.next_cursor)


@app.command()
@with_session
def clusters(session: Session) -> None:
    """List what waits in groups of similar claims."""
    session.show(session.client.clusters(), _groups)


@app.command()
@with_session
def show(
    session: Session,
    typed: Annotated[str, typer.Argument(metavar="ID", help="Or the start of it.")],
) -> None:
    """Show one proposal, with its sources and conflicts."""
    (whole,) = lookup.proposal_ids(session.client, [typed], "pending", "unreviewed", "dismissed")
    proposal = session.client.proposal(whole)
    session.show({"proposal": proposal}, lambda _: layout.draw(Card.of(proposal), proposal.status))


def _row(proposal: MemoryProposal) -> tuple[Part, ...]:
    return (
        Styled(proposal.id, "dim"),
        risk(proposal.risk_level),
        _note(proposal),
        proposal.claim_text,
    )


def _note(proposal: MemoryProposal) -> Part:
    if proposal.wake_at:
        return f"until {times.local(proposal.wake_at)}"
    if proposal.claim_id:
        return f"confidence {proposal.confidence:.2f}"
    if proposal.status is not ProposalStatus.PENDING:
        return proposal.status.lower()
    return (
        Styled("conflict", "red") if proposal.conflicts else "unchecked" * bool(proposal.unchecked)
    )


def _groups(found: Clusters) -> None:
    for note in layout.caveats(found):
        say(Styled(note, "yellow"))
    groups = [cluster for cluster in found.items if cluster.member_count > 1]
    for cluster in groups:
        say(Styled(f"{cluster.member_count} similar: ", "bold"), cluster.draft)
        say_table(("", Styled(each.id, "dim"), each.claim_text) for each in cluster.members)
    alone = len(found.items) - len(groups)
    say(f"{counted(len(groups), 'group')}, and {counted(alone, 'proposal')} in none.")
