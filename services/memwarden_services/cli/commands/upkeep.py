"""Look after memory: its health, hygiene, reflection and palaces."""

from typing import Annotated

import typer

from memwarden.errors import MemwardenError
from memwarden.model.base import Page
from memwarden.model.palace import Palace, PalaceChanged, Walk
from memwarden.model.upkeep import Chore, Health, Report, UpkeepFinding
from memwarden_services.cli import lookup, times
from memwarden_services.cli.across import across
from memwarden_services.cli.phrases import shortened
from memwarden_services.cli.session import Commands, Cursor, Limit, Session
from memwarden_services.cli.terminal import Styled, hint, say, say_table

app = Commands()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and stop there.")]
group = app.group("palace", "Arrange memories in rooms, and walk through them.")

Name = Annotated[str, typer.Argument(metavar="PALACE", help="Its name.")]
RoomName = Annotated[str, typer.Argument(metavar="ROOM")]
Rooms = Annotated[list[str], typer.Argument(metavar="ROOM...")]


@app.command()
@across
def health(session: Session) -> None:
    """Show what memory holds, and how far it has faded."""
    found = session.client.health()
    session.show({"health": found}, lambda _: _say_health(found))


@app.command()
def hygiene(session: Session, dry_run: DryRun = False) -> None:
    """Archive faded trivia, merge repeats, and list what needs you."""
    _finish(session, session.client.hygiene(dry_run=dry_run))


@app.command()
def reflect(session: Session, dry_run: DryRun = False) -> None:
    """Propose patterns, consolidations and changes to core memory."""
    _finish(session, session.client.reflect(dry_run=dry_run))


@app.command()
def runs(
    session: Session,
    kind: Annotated[Chore | None, typer.Option(help="Only runs of this kind.")] = None,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> None:
    """List past hygiene and reflection, and what you made of it."""
    page = session.client.upkeep_runs(kind, limit=limit, cursor=cursor)
    session.show(page, _say_log)
    session.note_more(None if session.json else page.next_cursor)


def _finish(session: Session, report: Report) -> None:
    while report.status == "due":
        report = session.client.upkeep_run(report.id)
    if report.error:
        raise MemwardenError(report.summary)
    session.show({"report": report}, lambda _: _say_report(session, report))


def _say_report(session: Session, report: Report) -> None:
    say(report.summary)
    say_table(map(_row, report.findings))
    for violation in report.violations:
        say(Styled("graph  ", "yellow"), violation.message)
    if report.degraded:
        hint("The LLM endpoint failed, so this went by recurrence alone.")
    if report.batch_id:
        session.offer_undo(report.batch_id)
    if any(finding.proposal_id for finding in report.findings):
        hint(f"Decide with `{session.spelled('review')}`.")


def _say_log(page: Page[Report]) -> None:
    if not page.items:
        say("Nothing has run yet.")
    for report in page.items:
        say(Styled(f"{times.local(report.requested_at)}  {report.kind}  ", "bold"), report.summary)
        say_table(("", *_row(finding)) for finding in report.findings if finding.proposal_id)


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


@group.command("list")
def list_palaces(session: Session) -> None:
    """List the palaces, with their rooms and paths."""
    found = session.client.palaces()
    session.show({"items": found}, lambda _: _say_plans(found))


@group.command()
def build(session: Session, name: Name, rooms: Rooms) -> None:
    """Build a palace with these rooms, in this order."""
    plan = {"name": name, "rooms": [{"name": room} for room in rooms]}
    _changed(session, session.connection.build_palace(plan))


@group.command()
def room(
    session: Session,
    name: Name,
    room: RoomName,
    theme: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Draw in the memories that match this.")
    ] = None,
) -> None:
    """Add a room, or change its theme."""
    _amend(session, name, "rooms", {"name": room, "theme": theme})


@group.command()
def path(
    session: Session, name: Name, path: Annotated[str, typer.Argument(metavar="PATH")], rooms: Rooms
) -> None:
    """Name a path that leads through these rooms."""
    _amend(session, name, "paths", {"name": path, "rooms": rooms})


@group.command()
def place(
    session: Session,
    name: Name,
    typed: Annotated[str, typer.Argument(metavar="ID", help="A memory's id, or the start of it.")],
    room: Annotated[str | None, typer.Argument(metavar="[ROOM]")] = None,
) -> None:
    """Put a memory into a room. With no room, take it out of the palace."""
    _changed(session, session.client.place(name, lookup.memory(session, typed)[1], room))


@group.command()
def walk(
    session: Session,
    name: Name,
    path: Annotated[str | None, typer.Argument(metavar="[PATH]")] = None,
) -> None:
    """Recall the memories room by room: along a path, or through every room."""
    session.show(session.client.walk(name, path), _say_walk)


@group.command()
def remove(session: Session, name: Name) -> None:
    """Remove a palace. Its memories stay."""
    decision = session.client.remove_palace(name)
    undo = session.spelled(f"undo {decision.id}")
    session.show({"decision": decision}, lambda _: say(f"Removed. To take it back: {undo}"))


def _amend(session: Session, name: str, part: str, new: dict[str, object]) -> None:
    """Add a room or a path, or change the one of that name."""
    client = session.client
    plan = client.palace(name).model_dump(exclude={"id"})
    parts = {each["name"].casefold(): each for each in plan[part]}
    parts.setdefault(str(new["name"]).casefold(), {}).update(new)
    _changed(session, client.rebuild_palace(name, plan | {part: list(parts.values())}))


def _changed(session: Session, changed: PalaceChanged) -> None:
    session.show(changed, lambda _: _say_plans([changed.palace]))
    session.offer_undo(changed.decision.id)


def _say_plans(palaces: list[Palace]) -> None:
    if not palaces:
        say("There are none. Make one with `memwarden palace build`.")
    for palace in palaces:
        say(Styled(palace.name, "bold"))
        rooms = [
            ("  room", r.name, f"{len(r.memory_ids)} placed{f'; theme: {r.theme}' * bool(r.theme)}")
            for r in palace.rooms
        ]
        say_table([*rooms, *(("  path", p.name, " → ".join(p.rooms)) for p in palace.paths)])


def _say_walk(walk: Walk) -> None:
    for number, stop in enumerate(walk.stops, 1):
        say(Styled(f"{number}. {stop.room}", "bold"))
        for memory in stop.memories:
            say("   ", memory.text, Styled(f"  {memory.review_status}  {memory.id}", "dim"))
