"""Look at what waits: proposals, contradictions and the rules on offer."""

from typing import Annotated, Literal

import typer

from memwarden.client.review import QueueFilters, View
from memwarden.errors import InvalidInput
from memwarden.model.base import Page
from memwarden.model.decision import Contradiction, Keep, Rule, Side
from memwarden.model.proposal import Clusters, MemoryProposal, ProposalStatus, RiskLevel, SourceKind
from memwarden_services.cli import lookup, times
from memwarden_services.cli.across import across
from memwarden_services.cli.phrases import counted, risk
from memwarden_services.cli.review import layout
from memwarden_services.cli.review.cards import Card
from memwarden_services.cli.review.layout import marked
from memwarden_services.cli.session import Commands, Cursor, Limit, Reason, Session
from memwarden_services.cli.terminal import Part, Styled, say, say_json, say_table

app = Commands()

_KEPT = {"new": "the new side", "existing": "the existing side", "both": "both sides"}
rules = app.group("rules", "List, accept and revoke rules that commit without asking.")

RuleId = Annotated[str, typer.Argument(metavar="ID", help="A rule's id, or the start of it.")]


@app.command()
@across
def pending(
    session: Session,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORDS", help="Only claims with these words.")
    ] = None,
    view: Annotated[
        View, typer.Option(help="Or what was put off, flowed through, or was refused.")
    ] = "pending",
    risk_level: Annotated[
        RiskLevel | None, typer.Option("--risk", case_sensitive=False, help="Only this risk.")
    ] = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="Only with this tag.")] = None,
    source: Annotated[SourceKind | None, typer.Option(help="Only from this kind.")] = None,
    agent: Annotated[str | None, typer.Option(metavar="ID", help="Only from this agent.")] = None,
    ref: Annotated[str | None, typer.Option(help="Only from the source with this ref.")] = None,
    entity: Annotated[str | None, typer.Option(metavar="NAME", help="Only about them.")] = None,
    perspective: Annotated[str | None, typer.Option(metavar="ID", help="Only theirs.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Said since: a date, or as 3d (ago).")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Said before then.")] = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> None:
    """List the proposals that wait, HIGH first."""
    wanted: QueueFilters = {
        "q": " ".join(words) if words else None,
        "risk_level": risk_level,
        "tag": tag,
        "source_kind": source,
        "agent_id": agent,
        "ref": ref,
        "entity": entity,
        "perspective_id": perspective,
        "since": times.behind(since) if since else None,
        "until": times.behind(until) if until else None,
    }
    page = session.client.pending(view, **(wanted | {"limit": limit, "cursor": cursor}))
    if session.json:
        return session.show(page, say_json)
    if page.items:
        say_table(map(_row, page.items), ("id", "risk", "note", "claim"))
    elif any(wanted.values()):
        say("Nothing matches.")
    else:
        say("Nothing waits." if view == "pending" else f"Nothing is {view}.")
    if view == "pending" and (asked := session.client.forget_requests().items):
        wishes = counted(len(asked), "request")
        say(Styled(f"Also {wishes} to forget; see `{session.spelled('review')}`.", "yellow"))
    return session.note_more(page.next_cursor)


@app.command()
@across
def clusters(session: Session) -> None:
    """List what waits in groups of similar claims."""
    session.show(session.client.clusters(), _groups)


@app.command()
def show(
    session: Session,
    typed: Annotated[str, typer.Argument(metavar="ID", help="Or the start of it.")],
) -> None:
    """Show one proposal, with its sources and conflicts."""
    session, (whole,) = lookup.proposals(session, [typed], "pending", "unreviewed", "dismissed")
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


@app.command()
@across
def review(
    session: Session,
    view: Annotated[
        Literal["pending", "deferred", "low-confidence", "unreviewed"],
        typer.Option(help="Or what was put off, or what was committed without asking."),
    ] = "pending",
) -> None:
    """Go through what waits, one card and one key at a time.

    With --json, prints the cards and decides nothing.
    """
    if session.json:
        cards = session.client.clusters() if view == "pending" else session.client.pending(view)
        return session.show(cards, say_json)
    if not session.may_ask:
        raise InvalidInput(
            "Reviewing needs a terminal. In a script, use `pending --json`, `approve` and `reject`."
        )
    from memwarden_services.cli.review.session import review_queue

    if not review_queue(session.client, view):
        raise typer.Exit
    return None


@app.command()
@across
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
    session.show(page, _say_contradictions)
    session.note_more(None if session.json else page.next_cursor)
    if page.items and not (resolved or session.json):
        say(Styled(f"Settle one: `{session.spelled('resolve ID new|existing|both')}`.", "dim"))


@app.command()
def resolve(
    session: Session,
    typed: Annotated[str, typer.Argument(metavar="ID", help="A contradiction.")],
    keep: Annotated[Keep, typer.Argument(metavar="KEEP", help="The side that is true.")],
    reason: Reason = None,
) -> None:
    """Resolve a contradiction: keep one side, or both.

    The other side is superseded if it was a memory, and rejected if not.
    """
    client, whole = lookup.listed(
        session, typed, lambda c: c.every(c.contradictions), "contradiction"
    )
    decision = client.resolve(whole, keep, reason=reason)
    session.show({"decision": decision}, lambda _: say(f"Resolved: kept {_KEPT[keep]}."))


def _say_contradictions(page: Page[Contradiction]) -> None:
    if not page.items:
        say("There are none.")
    for record in page.items:
        existing, new = marked(record.existing.text, record.new.text)
        say(Styled(record.id, "bold"), f"  kept {_KEPT[record.kept]}" if record.kept else "")
        say("  existing  ", *existing, _about(record.existing))
        say("  new       ", *new, _about(record.new))


def _about(side: Side) -> Styled:
    said = f", said {times.ago(side.said_at)}" if side.said_at else ""
    return Styled(f"  ({'a memory' if side.is_memory else 'not committed'}{said})", "dim")


@rules.command("list")
@rules.default
@across
def list_rules(session: Session) -> None:
    """List the rules that were offered, accepted or revoked. The default."""
    found = session.client.rules()
    session.show({"items": found}, lambda _: _say_rules(found))


@rules.command()
def accept(session: Session, typed: RuleId) -> None:
    """Let a kind of harmless claim be committed without asking, from now on."""
    client, whole = lookup.listed(session, typed, lambda client: client.rules(), "rule")
    rule = client.accept_rule(whole)
    session.show({"rule": rule}, lambda _: say(Styled("Accepted: ", "green"), rule.description))


@rules.command()
def revoke(session: Session, typed: RuleId) -> None:
    """Revoke a rule, or decline an offer for good."""
    client, whole = lookup.listed(session, typed, lambda client: client.rules(), "rule")
    rule = client.revoke_rule(whole)
    session.show({"rule": rule}, lambda _: say(Styled("Revoked: ", "yellow"), rule.description))


def _say_rules(found: list[Rule]) -> None:
    if not found:
        return say("There are none. One is offered after a run of approvals of one harmless kind.")
    rows = ((Styled(rule.id, "dim"), rule.status, rule.description) for rule in found)
    return say_table(rows, ("id", "status", "rule"))
