"""A workspace's own rules for what must wait."""

from typing import Annotated, Literal

import typer

from memwarden.errors import InvalidInput
from memwarden.model.holds import Conditions, HoldResult, HoldRule
from memwarden_services.cli import lookup
from memwarden_services.cli.phrases import counted
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import Part, Styled, say, say_table

app = Commands()
hold = app.group("hold", "List, add and remove rules that make claims wait.")

Some = list[str] | None


@hold.command()
def add(
    session: Session,
    word: Annotated[Some, typer.Option(metavar="TEXT", help="A word or a phrase.")] = None,
    theme: Annotated[Some, typer.Option(metavar="NAME", help="A theme, such as money.")] = None,
    tag: Annotated[Some, typer.Option(metavar="NAME", help="A tag.")] = None,
    source: Annotated[Some, typer.Option(metavar="NAME", help="A kind, agent or ref.")] = None,
    label: Annotated[Some, typer.Option(metavar="KEY:VALUE", help="A label.")] = None,
    risk: Annotated[
        Literal["HIGH", "MEDIUM"], typer.Option(case_sensitive=False, help="The least it gets.")
    ] = "HIGH",
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Shown on each card that it holds.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what it would have caught.")
    ] = False,
) -> None:
    """Make claims wait that match each kind of option given. Each can be repeated, for "or"."""
    if not all(":" in each for each in label or ()):
        raise InvalidInput("--label takes KEY:VALUE.")
    result = session.connection.add_hold_rule(
        words=word,
        themes=theme,
        tags=tag,
        sources=source,
        labels=dict(each.partition(":")[::2] for each in label or ()),
        risk_level=risk,
        reason=reason,
        dry_run=dry_run,
    )
    session.show(result, _caught)


@hold.command("list")
def list_rules(session: Session) -> None:
    """List the hold rules."""
    found, headings = session.client.hold_rules(), ("id", "risk", "holds", "reason")
    session.show({"items": found}, lambda _: say_table(map(_row, found), headings))


@hold.command()
def remove(
    session: Session, typed: Annotated[str, typer.Argument(metavar="ID", help="Or its start.")]
) -> None:
    """Remove a hold rule. What it held keeps waiting."""
    client = session.client
    rule = client.remove_hold_rule(lookup.completed(typed, client.hold_rules, "hold rule"))
    session.show({"rule": rule}, lambda _: say(f"Removed {rule.id}."))


def _caught(result: HoldResult) -> None:
    say("Nothing was added." if result.dry_run else f"Added {result.rule.id}.")
    so_far = counted(result.matched, "claim")
    say(f"It matches {so_far} so far, {result.automatic} committed without asking.")
    if result.items:
        say_table((Styled(c.proposal_id, "dim"), c.state, c.claim_text) for c in result.items)


def _row(rule: HoldRule) -> tuple[Part, ...]:
    given = rule.model_dump(include=set(Conditions.model_fields))
    given["labels"] = [f"{key}:{value}" for key, value in rule.labels.items()]
    holds = "; ".join(f"{name} {', '.join(values)}" for name, values in given.items() if values)
    return Styled(rule.id, "dim"), rule.risk_level, holds, rule.reason or ""
