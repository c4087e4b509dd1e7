"""Destroy for good."""

from typing import Annotated

import typer

from memwarden.errors import InvalidInput
from memwarden.model.erasure import Erasure
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import Styled, at_terminal, plain, say, warn

app = Commands()


@app.command()
def erase(
    session: Session,
    target: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="Of a memory, a proposal, a submission or an import."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--everything", help="Erase the whole workspace.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Destroy something, and every copy in the data folder. This cannot be undone."""
    if everything == (target is not None):
        raise InvalidInput("Give the id of what to erase, or --everything for the workspace.")
    client, name = session.client, target or f"the workspace {session.workspace}"
    if at_terminal() and not (yes or session.json):
        typer.confirm(f"Erase {plain(name)} for good?", abort=True)
    erasure = client.erase(target) if target else client.erase_workspace(session.workspace)
    session.show({"erasure": erasure}, lambda _: _report(erasure))


def _report(erasure: Erasure) -> None:
    claims = "1 claim" if erasure.claim_count == 1 else f"{erasure.claim_count:,} claims"
    say(f"Erased the {erasure.kind} {erasure.target_id}: {claims}.")
    if erasure.purged_at is None:
        warn(
            "It is in no answer, but some files still hold it. memwarden keeps trying; see its log."
        )
    if erasure.remaining_ids:
        say(f"These hold the same words, and were kept: {', '.join(erasure.remaining_ids)}")
    say(Styled("Out of memwarden's reach:", "dim"))
    for place in erasure.out_of_reach:
        say(Styled(f"  {place}", "dim"))
