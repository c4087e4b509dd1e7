"""Submit text, phrases and working state, and see what became of them."""

import sys
from contextlib import suppress
from typing import Annotated, get_args

import typer

from memwarden.errors import InvalidInput, MemwardenError, TooLarge
from memwarden.model.chat import MAX_TEXT_CHARS
from memwarden.model.proposal import MemoryProposal, ProposalStatus
from memwarden.model.state import StatePart, WorkingState
from memwarden.model.submission import Ingest, IngestStatus, KeptTurn
from memwarden.model.triggers import Reaction
from memwarden_services.cli import lookup, times
from memwarden_services.cli.across import across
from memwarden_services.cli.client import Client
from memwarden_services.cli.phrases import counted, risk, tallied
from memwarden_services.cli.session import Commands, Cursor, Limit, Session
from memwarden_services.cli.terminal import Part, Styled, say, say_table, warn

app = Commands()

_MOST_BYTES = 4 * MAX_TEXT_CHARS + 4

_PHRASES = (
    '"remember…", "forget…", "scratch that", "what do I know about…", "link X to Y", "reflect", '
    '"clean memory" or "memory health"'
)
group = app.group("state", "Show, save and propose working state.")

Lines = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Repeatable.")]

_QUIET_SECONDS = 15
_DEGRADED = (
    "Degraded: a model or the LLM endpoint was missing, so this was read or checked only in part. "
    "`memwarden status` says more."
)


@app.command()
def remember(
    session: Session,
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Or `-` for standard input.")],
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Return as soon as the text is on disk.")
    ] = False,
    as_claim: Annotated[
        bool, typer.Option("--as-claim", help="Take the text as one claim: not split or skipped.")
    ] = False,
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help='Who "I" is, if not you.')
    ] = None,
    said_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it was said: a date, or as 3d (ago).")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option("--tag", metavar="TAG", help="A tag; can be repeated.")
    ] = None,
) -> None:
    """Submit text, and see what becomes of each claim in it.

    At a terminal, the claims that need a decision are offered at once.
    """
    said = _standard_input() if text == ["-"] else " ".join(text)
    if not said.strip():
        raise InvalidInput("There is nothing to remember: the text is empty.")
    moment = times.behind(said_at) if said_at else None
    receipt = session.connection.ingest(
        None if as_claim else said,
        claims=[{"text": said.strip()}] if as_claim else None,
        speaker=speaker,
        said_at=moment,
        tags=tag,
        keep=True,
    )
    if no_wait:
        return session.show({"ingest": receipt}, lambda _: say(f"Accepted as {receipt.id}."))
    ingest = _await_outcome(session, receipt.id)
    waiting = [each for each in ingest.proposals if each.status is ProposalStatus.PENDING]
    if waiting and session.may_ask and session.connection.whoami().is_reviewer:
        from memwarden_services.cli.review.session import review_now

        review_now(session.connection, waiting)
    elif waiting and not session.json:
        say(Styled(f"Decide with `{session.spelled('review')}`.", "dim"))
    return None


def _standard_input() -> str:
    from memwarden.runtime.text import decode
    from memwarden_services.imports.readers.files import binary_kind

    data = sys.stdin.buffer.read(_MOST_BYTES + 1) if sys.stdin else b""
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    if kind := binary_kind(data, text):
        raise InvalidInput(f"The input is not text: it looks like {kind}.")
    if len(data) > _MOST_BYTES or len(text) > MAX_TEXT_CHARS:
        raise TooLarge(
            f"The text is over {MAX_TEXT_CHARS:,} characters. `memwarden import` takes any size."
        )
    return text


@app.command()
@across
def submissions(
    session: Session,
    failed: Annotated[bool, typer.Option("--failed", help="Only those that failed.")] = False,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> None:
    """List submissions, newest first, and how each ended."""
    status = IngestStatus.FAILED if failed else None
    page = session.client.ingests(status=status, limit=limit, cursor=cursor)
    session.show_page(page, ("id", "submitted", "status", "note"), _submission_row)


@app.command("propose")
def propose_words(
    session: Session,
    typed: Annotated[str, typer.Argument(metavar="ID", help="From `memwarden submissions`.")],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORDS]", help="Without them, shows the text.")
    ] = None,
) -> None:
    """Make a proposal of words that were skipped in a submission."""
    client, ingest_id = lookup.listed(
        session, typed, lambda client: client.ingests(limit=lookup.SEARCHED).items, "submission"
    )
    if words:
        proposal = client.propose(ingest_id, " ".join(words))
        session.show({"proposal": proposal}, lambda _: _say_fate(proposal))
        return
    turns = list(client.every(client.turns, ingest_id))
    session.show({"items": turns}, lambda _: _say_turns(turns))


@app.command()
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
        _await_outcome(session, receipt.id)
        return
    receipts = [client.retry(each.id) for each in failed()]
    told = f"Trying {counted(len(receipts), 'submission')} again." if receipts else "None failed."
    session.show({"items": receipts}, lambda _: say(told))


def _say_turns(turns: list[KeptTurn]) -> None:
    for turn in turns:
        say(Styled(f"{turn.speaker or turn.role}: ", "dim"), turn.content)


def _submission_row(ingest: Ingest) -> tuple[str, ...]:
    skipped = f"skipped {tallied(ingest.skipped)}" if ingest.skipped else ""
    note = "; ".join(filter(None, [ingest.error, "degraded" * ingest.degraded, skipped]))
    return ingest.id, times.local(ingest.created_at), ingest.status, note


@app.command("say", help=f"Act on a phrase: {_PHRASES}.")
def say_phrase(
    session: Session, words: Annotated[list[str], typer.Argument(metavar="TEXT")]
) -> None:
    client = session.connection
    reaction = client.say(" ".join(words))
    if reaction.trigger is None:
        raise InvalidInput(f"Nothing was done. Begin with {_PHRASES}.")
    session.show(reaction, _say_reaction)
    if session.may_ask and client.whoami().is_reviewer:
        _offer(client, reaction)


def _say_reaction(reaction: Reaction) -> None:
    say(reaction.summary)
    said = reaction.ingest.proposals if reaction.ingest else reaction.proposals
    for proposal in said:
        _item(proposal.claim_text, proposal.id)
    for memory in reaction.memories:
        _item(memory.text, f"{memory.review_status}  {memory.id}")
    for request in reaction.requests:
        _item(request.text, request.memory_id)
    if reaction.link:
        _item(reaction.link.text, reaction.link.decision_id or reaction.link.proposal_id or "")
    if reaction.graph:
        names = {node.id: node.name for node in reaction.graph.nodes}
        for edge in reaction.graph.edges:
            _item(f"{names[edge.source]} {edge.relation} {names[edge.target]}", "graph")


def _item(text: str, note: str) -> None:
    say("  ", text, Styled(f"  {note}", "dim"))


def _offer(client: Client, reaction: Reaction) -> None:
    """Ask at once what would otherwise wait for the next review."""
    from memwarden_services.cli.review.keyboard import single_keys
    from memwarden_services.cli.review.questions import offer_requests
    from memwarden_services.cli.review.session import review_now

    if reaction.requests:
        with single_keys(), suppress(EOFError, KeyboardInterrupt):
            offer_requests(client)
    said = reaction.ingest.proposals if reaction.ingest else reaction.proposals
    if waiting := [each for each in said if each.status is ProposalStatus.PENDING]:
        review_now(client, waiting)


@group.command()
@group.default
@across
def show(
    session: Session,
    everyone: Annotated[bool, typer.Option("--all", help="Every agent's.")] = False,
) -> None:
    """Show this token's working state. The default."""
    client = session.client
    found = client.states() if everyone else [client.state()]
    session.show({"items": found} if everyone else found[0], lambda _: _say_states(*found))


@group.command()
def save(
    session: Session,
    task: Annotated[str | None, typer.Option(metavar="TEXT", help="The current task.")] = None,
    context: Lines = None,
    action: Lines = None,
) -> None:
    """Replace it with a task, key context and pending actions. With none, clear it."""
    session.show(session.connection.save_state(task, context or (), action or ()), _say_states)


@group.command()
def propose(session: Session) -> None:
    """Propose its task and its key context as memories."""
    _await_outcome(session, session.client.propose_state(wait=0).id)


def _say_states(*states: WorkingState) -> None:
    shown = [state for state in states if any(map(state.lines, get_args(StatePart)))]
    if not shown:
        say("There is no working state.")
    for state in shown:
        saved = f"  saved {times.ago(state.updated_at)}" if state.updated_at else ""
        say(Styled(state.agent or "", "bold"), Styled(saved, "dim"))
        say_table(
            (Styled("" if place else part.replace("_", " "), "dim"), line)
            for part in get_args(StatePart)
            for place, line in enumerate(state.lines(part))
        )


def _await_outcome(session: Session, ingest_id: str) -> Ingest:
    """Wait until it is finished, and print it. Raises if it failed."""
    ingest = session.connection.outcome(ingest_id, wait=_QUIET_SECONDS)
    if not ingest.status.finished:
        warn(f"{ingest_id} is on disk and still being read. Ctrl-C stops only the waiting.")
    while not ingest.status.finished:
        ingest = session.connection.outcome(ingest_id)
    session.show({"ingest": ingest}, lambda _: _say_outcome(ingest))
    if ingest.status is IngestStatus.FAILED:
        raise MemwardenError(
            f"The submission failed: {(ingest.error or 'no cause is known').rstrip('.')}. "
            f"Nothing is lost: try `{session.spelled(f'retry {ingest.id}')}`."
        )
    return ingest


def _say_fate(proposal: MemoryProposal) -> None:
    label, details = _fate(proposal)
    say(Styled(f"{label.text:<11}", label.style), proposal.claim_text)
    say(" " * 11, *details)
    for conflict in proposal.conflicts:
        say(" " * 11, Styled("Conflicts with: ", "red"), conflict.text)


def _say_outcome(ingest: Ingest) -> None:
    for proposal in ingest.proposals:
        _say_fate(proposal)
    if not ingest.proposals and ingest.status is IngestStatus.DONE:
        say("Nothing in it was kept. To keep it as it is, use --as-claim.")
    if ingest.skipped:
        say(Styled(f"{'Skipped':<11}{tallied(ingest.skipped)}", "dim"))
    if ingest.degraded:
        say(Styled(_DEGRADED, "yellow"))


def _fate(proposal: MemoryProposal) -> tuple[Styled, list[Part]]:
    match proposal.status:
        case ProposalStatus.PENDING | ProposalStatus.DEFERRED:
            why = Styled(f"  {proposal.id}  {' '.join(proposal.risk_reasons)}", "dim")
            return Styled("Waits", "yellow"), [risk(proposal.risk_level), why]
        case ProposalStatus.MERGED:
            note = f"It was said before, and is now one more source of {proposal.duplicate_of}."
            return Styled("Known", "cyan"), [Styled(note, "dim")]
        case ProposalStatus.APPROVED | ProposalStatus.EDITED:
            note = f"  {proposal.claim_id}  Committed without asking."
            return Styled("Remembered", "green"), [risk(proposal.risk_level), Styled(note, "dim")]
    return Styled(proposal.status.capitalize(), ""), [Styled(proposal.id, "dim")]
