"""Look at submissions, and try failed ones again."""

from typing import Annotated

import typer

from memwarden.model.base import Page
from memwarden.model.submission import Ingest, IngestStatus
from memwarden_services.cli import lookup, outcomes, times
from memwarden_services.cli.phrases import counted, note_more, tallied
from memwarden_services.cli.session import Cursor, Limit, Session, with_session
from memwarden_services.cli.terminal import say, say_table

app = typer.Typer()


@app.command()
@with_session
def submissions(
    session: Session,
    failed: Annotated[bool, typer.Option("--failed", help="Only those that failed.")] = False,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> None:
    """List submissions, newest first, and how each ended."""
    status = IngestStatus.FAILED if failed else None
    session.show(session.client.ingests(status=status, limit=limit, cursor=cursor), _list)


@app.command()
@with_session
def retry(
    session: Session,
    typed: Annotated[
        str | None, typer.Argument(metavar="ID", help="By default, all that failed.")
    ] = None,
) -> None:
    """Try failed submissions again."""
    client = session.client

    def failed() -> list[Ingest]:
        return list(client.every(client.ingests, status=IngestStatus.FAILED))

    if typed is not None:
        receipt = client.retry(lookup.completed(typed, failed, "submission"))
        outcomes.report(session, receipt.id)
        return
    receipts = [client.retry(each.id) for each in failed()]
    told = f"Trying {counted(len(receipts), 'submission')} again." if receipts else "None failed."
    session.show({"items": receipts}, lambda _: say(told))


def _list(page: Page[Ingest]) -> None:
    if not page.items:
        return say("There are none.")
    rows = (
        (each.id, times.local(each.created_at), each.status, _note(each)) for each in page.items
    )
    say_table(rows, ("id", "submitted", "status", "note"))
    return note_more(page.next_cursor)


def _note(ingest: Ingest) -> str:
    skipped = f"skipped {tallied(ingest.skipped)}" if ingest.skipped else ""
    return "; ".join(filter(None, [ingest.error, "degraded" * ingest.degraded, skipped]))
