"""Hygiene, reflection, and the health of a workspace's memory."""

from typing import Annotated

import typer

from memwarden.errors import MemwardenError
from memwarden.model.base import Page
from memwarden.model.upkeep import Chore, Health, Report, UpkeepFinding
from memwarden_services.cli import times
from memwarden_services.cli.phrases import note_more, shortened
from memwarden_services.cli.session import Cursor, Limit, Session, with_session
from memwarden_services.cli.terminal import Styled, say, say_table, warn

app = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and stop there.")]


@app.command()
@with_session
def health(session: Session) -> None:
    """Show what memory holds, and how far it has faded."""
    found = session.client.health()
    session.show({"health": found}, lambda _: _say_health(found))


@app.command()
@with_session
def hygiene(session: Session, dry_run: DryRun = False) -> None:
    """Archive faded trivia, merge repeats, and list what needs you."""
    _finish(session, (session.client if dry_run else session.reviewer).hygiene(dry_run=dry_run))


@app.command()
@with_session
def reflect(session: Session, dry_run: DryRun = False) -> None:
    """Propose patterns, consolidations and changes to core memory."""
    _finish(session, session.client.reflect(dry_run=dry_run))


@app.command()
@with_session
def runs(
    session: Session,
    kind: Annotated[Chore | None, typer.Option(help="Only runs of this kind.")] = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> None:
    """List past hygiene and reflection, and what you made of it."""
    session.show(session.client.upkeep_runs(kind, limit=limit, cursor=cursor), _say_log)


def _finish(session: Session, report: Report) -> None:
    while report.status == "due":
        path = f"/api/upkeep/runs/{report.id}"
        report = Report(**session.client.request("GET", path, params={"wait": 60})["report"])
    if report.error:
        raise MemwardenError(report.summary)
    session.show({"report": report}, lambda _: _say_report(session, report))


def _say_report(session: Session, report: Report) -> None:
    say(report.summary)
    say_table(map(_row, report.findings))
    for violation in report.violations:
        say(Styled("graph  ", "yellow"), violation.message)
    hints = {
        "The LLM endpoint failed, so this went by recurrence alone.": report.degraded,
        f"To take it back: {session.spelled(f'undo {report.batch_id}')}": report.batch_id,
        f"Decide with `{session.spelled('review')}`.": any(f.proposal_id for f in report.findings),
    }
    for hint in filter(hints.get, hints):
        warn(Styled(hint, "dim"))


def _say_log(page: Page[Report]) -> None:
    if not page.items:
        say("Nothing has run yet.")
    for report in page.items:
        say(Styled(f"{times.local(report.requested_at)}  {report.kind}  ", "bold"), report.summary)
        say_table(("", *_row(finding)) for finding in report.findings if finding.proposal_id)
    note_more(page.next_cursor)


def _row(finding: UpkeepFinding) -> tuple[Styled, Styled, str]:
    text = finding.proposal_text or " | ".join(memory.text for memory in finding.memories)
    outcome = f" ({finding.outcome.lower()})" if finding.outcome else ""
    return (
        Styled(finding.kind.replace("_", " ") + outcome, "cyan"),
        Styled(finding.proposal_id or finding.memories[0].id, "dim"),
        shortened(text, 120),
    )


def _say_health(found: Health) -> None:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items())

    ended = {"expired": found.expired, "superseded": found.superseded, "archived": found.archived}
    needs = {
        "to review": found.pending,
        "in contradiction": found.contradictions,
        "failed": found.failed_submissions,
    }
    last = {"hygiene": found.last_hygiene_at, "reflection": found.last_reflection_at}
    rows = {
        "memories": f"{found.memories:,}: {tally(found.by_review_status)}",
        "stores": tally(found.by_store),
        "relevance": tally(found.by_band),
        "out of recall": tally(ended),
        "needs you": tally(needs),
        **{f"last {name}": times.ago(at) if at else "never" for name, at in last.items()},
    }
    say_table((Styled(name, "dim"), value) for name, value in rows.items())
