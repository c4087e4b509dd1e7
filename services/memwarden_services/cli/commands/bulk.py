"""Forget, move or copy many memories at once."""

from collections.abc import Callable
from typing import Annotated

import typer

from memwarden.errors import InvalidInput
from memwarden.model.bulk import BulkResult, Selected
from memwarden_services.cli import times
from memwarden_services.cli.phrases import counted
from memwarden_services.cli.session import Commands, Reason, Session
from memwarden_services.cli.terminal import Styled, hint, say, say_table

app = Commands()
group = app.group("bulk", "Forget, move or copy memories by topic, source, person or dates.")

Topic = Annotated[str | None, typer.Option(metavar="WORDS", help="As in a search.")]
Source = Annotated[
    str | None,
    typer.Option(metavar="ID|REF", help="An import, source, submission or agent; a ref's start."),
]
Person = Annotated[str | None, typer.Option(metavar="NAME", help="Who says it, or is spoken of.")]
Day = Annotated[str | None, typer.Option(metavar="DAY", help="When it was said: 3d, or a date.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Target = Annotated[str, typer.Argument(metavar="WORKSPACE", help="Where they are to go.")]

_SHOWN = 200


@group.command()
def forget(
    session: Session,
    topic: Topic = None,
    source: Source = None,
    person: Person = None,
    since: Day = None,
    until: Day = None,
    yes: Yes = False,
    reason: Reason = None,
) -> None:
    """Show the memories that fit, then archive them in one decision."""
    found = _select(session, topic, source, person, since, until)
    act = session.client.forget_memories
    _decide(session, found, ("Forget", "Archived"), lambda: act(found.ids, reason=reason), yes=yes)


def _add_transfer(name: str, done: str, summary: str) -> None:
    @group.command(name, help=summary)
    def transfer(
        session: Session,
        to: Target,
        topic: Topic = None,
        source: Source = None,
        person: Person = None,
        since: Day = None,
        until: Day = None,
        yes: Yes = False,
        reason: Reason = None,
    ) -> None:
        found, client = _select(session, topic, source, person, since, until), session.client
        act = client.move_memories if name == "move" else client.copy_memories
        verbs = (f"{name.title()} to {to}", f"{done} to {to}")
        _decide(session, found, verbs, lambda: act(found.ids, to, reason=reason), yes=yes)


_add_transfer("move", "Moved", "Move memories to another workspace, with their sources.")
_add_transfer("copy", "Copied", "Copy memories to another workspace, with their sources.")


def _select(
    session: Session, topic: str | None, source: str | None, person: str | None, *days: str | None
) -> Selected:
    if not any((topic, source, person, *days)):
        raise InvalidInput("Say which: with --topic, --source, --person, --since or --until.")
    since, until = (times.behind(day).date() if day else None for day in days)
    return session.client.select_memories(
        topic=topic, source=source, person=person, since=since, until=until, limit=_SHOWN
    )


def _decide(
    session: Session,
    found: Selected,
    verbs: tuple[str, str],
    act: Callable[[], BulkResult],
    *,
    yes: bool,
) -> None:
    """Without a terminal or --yes, the preview is all."""
    many = counted(len(found.ids), "memory", "memories")
    if not (session.json and yes and found.ids):
        session.show(found, _say_preview)
    if not found.ids:
        return
    if not (yes or (session.may_ask and typer.confirm(f"{verbs[0]}: {many}?"))):
        hint("Nothing was changed." + " Pass --yes to go ahead." * (not session.may_ask))
        return
    done = act()
    session.show(done, lambda _: say(Styled(f"{verbs[1]}: ", "green"), many))
    session.offer_undo(done.decision_id)


def _say_preview(found: Selected) -> None:
    if not found.ids:
        say("No memory fits.")
        return
    say_table((Styled(memory.id, "dim"), memory.line) for memory in found.items)
    if more := len(found.ids) - len(found.items):
        say(f"… and {more:,} more.")
    if found.truncated:
        hint("Still more fit than one decision takes. Run it again for the rest.", "yellow")
