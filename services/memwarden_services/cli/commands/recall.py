"""Search memory, render it for a prompt, and forget."""

import re
from typing import Annotated

import typer

from memwarden.client.memories import Filters
from memwarden.errors import InvalidInput, NotFound
from memwarden.model.recall import DEFAULT_BUDGET, SearchResults
from memwarden_services.cli import memory_lines
from memwarden_services.cli.memory_options import whole_id, with_filters
from memwarden_services.cli.phrases import counted
from memwarden_services.cli.session import Cursor, Limit, Reason, Session, with_session
from memwarden_services.cli.terminal import Part, Styled, say, say_lines, say_table, warn

app = typer.Typer()

_ID = re.compile(r"mem_[0-9a-f]+|(?=.*\d)[0-9a-f]{6,20}")
_CHOICES = 5


@app.command()
@with_session
@with_filters
def recall(
    session: Session,
    filters: Filters,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words, or a question.")],
    explain: Annotated[bool, typer.Option("--explain", help="Show what each score is.")] = False,
    limit: Limit = 10,
    cursor: Cursor = None,
) -> None:
    """Search memory, by words and by meaning."""
    filters |= {"limit": limit, "cursor": cursor}
    found = session.client.recall(" ".join(query), explain=explain, **filters)
    session.show(found, lambda _: _list(session, found))


@app.command()
@with_session
def context(
    session: Session,
    budget: Annotated[
        int, typer.Option(min=1, metavar="TOKENS", help="The most that it may take.")
    ] = DEFAULT_BUDGET,
) -> None:
    """Print core memory for a prompt: what was pinned, reviewed or trusted."""
    rendered = session.client.context(budget)
    session.show(rendered, lambda _: say_lines(rendered.text))
    if session.json:
        return
    if rendered.omitted:
        warn(
            Styled(f"The budget left out {counted(rendered.omitted, 'memory', 'memories')}.", "dim")
        )
    elif not rendered.text:
        warn(Styled("Core memory is empty.", "dim"))
    memory_lines.note_backlog(session, rendered)


@app.command()
@with_session
def forget(
    session: Session,
    what: Annotated[
        list[str], typer.Argument(metavar="ID|WORDS", help="A memory's id, or words to find it by.")
    ],
    reason: Reason = None,
) -> None:
    """Archive a memory: it leaves recall, and can be restored.

    With a token that is not a reviewer's, this asks a reviewer to do so. To destroy a memory,
    use `memwarden erase`.
    """
    client, typed = session.reviewer, " ".join(what)
    memory_id = whole_id(client, typed) if _ID.fullmatch(typed) else _chosen(session, typed)
    if client.whoami().is_reviewer:
        changed = client.archive(memory_id, reason=reason)
        session.show(changed, lambda _: memory_lines.say_changed(session, "Archived", changed))
    else:
        request = client.ask_to_forget(memory_id, reason=reason)
        session.show(
            {"request": request}, lambda _: say("Asked a reviewer to forget: ", request.text)
        )


def _chosen(session: Session, words: str) -> str:
    """A search is a guess, so nothing is archived on its word alone."""
    hits = session.client.recall(words, limit=_CHOICES).items
    if not hits:
        raise NotFound("No memory matches those words.")
    if not session.may_ask:
        for hit in hits:
            warn(f"{hit.id}  {memory_lines.spoken(hit)}")
        raise InvalidInput("Those are the closest memories. Give the id of the one to forget.")
    say_table((str(place), memory_lines.spoken(hit)) for place, hit in enumerate(hits, 1))
    choices = {str(place): hit.id for place, hit in enumerate(hits, 1)}
    answer = typer.prompt("Forget which? (Enter for none)", default="", show_default=False)
    if answer.strip() not in choices:
        say("Nothing was forgotten.")
        raise typer.Exit
    return choices[answer.strip()]


def _list(session: Session, found: SearchResults) -> None:
    rows: list[tuple[Part, ...]] = []
    for hit in found.items:
        rows.append(memory_lines.row(hit))
        if hit.explanation:
            why = Styled(memory_lines.explained(hit.score, hit.explanation), "dim")
            rows.append((*[""] * (len(memory_lines.HEADINGS) - 1), why))
    if rows:
        say_table(rows, memory_lines.HEADINGS)
    else:
        say("Nothing that is remembered matches.")
    if found.degraded:
        warn(
            Styled(
                "Some memories could be searched by words only. See `memwarden doctor`.", "yellow"
            )
        )
    memory_lines.note_backlog(session, found)
