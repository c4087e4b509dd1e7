"""Destroy for good."""

from typing import Annotated

import typer

from memwarden.errors import Conflict, InvalidInput
from memwarden.model.erasure import ErasePreview, Erasure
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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
) -> None:
    """Show all that would go, then destroy it and every copy. This cannot be undone."""
    if everything == (target is not None):
        raise InvalidInput("Give the id of what to erase, or --everything for the workspace.")
    client, name = session.client, target or session.workspace
    preview = (client.preview_erase if target else client.preview_erase_workspace)(name)
    if dry_run or not session.json:
        session.show({"preview": preview}, lambda _: _show(preview))
    if dry_run:
        return
    if at_terminal() and not (yes or session.json):
        typer.confirm(f"Erase the {preview.kind} {plain(name)} for good?", abort=True)
    elif preview.confirm and not yes:
        raise Conflict("Nothing was erased: more would go than you named. Pass --yes to agree.")
    erasure = (client.erase if target else client.erase_workspace)(name, confirm=preview.confirm)
    session.show({"erasure": erasure}, lambda _: _report(erasure))


def _show(preview: ErasePreview) -> None:
    for heading, lines in preview.sections().items():
        say(Styled(f"{heading}:", "bold"))
        for line in lines:
            say(f"  {' '.join(line.split())}")


def _report(erasure: Erasure) -> None:
    claims = "1 claim" if erasure.claim_count == 1 else f"{erasure.claim_count:,} claims"
    say(f"Erased the {erasure.kind} {erasure.target_id}: {claims}.")
    if erasure.purged_at is None:
        warn(
            "It is in no answer, but some files still hold it. memwarden keeps trying; see its log."
        )
    for place in erasure.remains_in:
        warn(f"The words remain in {place}, which was left alone.")
    say(Styled("Out of memwarden's reach:", "dim"))
    for place in erasure.out_of_reach:
        say(Styled(f"  {place}", "dim"))
