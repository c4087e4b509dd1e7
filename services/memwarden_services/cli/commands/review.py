"""Review in the terminal."""

from typing import Annotated, Literal

import typer

from memwarden.errors import InvalidInput
from memwarden_services.cli.session import Session, with_session
from memwarden_services.cli.terminal import say_json

app = typer.Typer()


@app.command()
@with_session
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
        client = session.client
        return say_json(client.clusters() if view == "pending" else client.pending(view))
    if not session.may_ask:
        raise InvalidInput(
            "Reviewing needs a terminal. In a script, use `pending --json`, `approve` and `reject`."
        )
    from memwarden_services.cli.review.session import review_queue

    return review_queue(session.reviewer, view)
