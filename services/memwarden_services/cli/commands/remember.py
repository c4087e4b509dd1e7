"""Submit text, and show what became of it."""

import sys
from typing import Annotated

import typer

from memwarden.errors import InvalidInput, TooLarge
from memwarden.model.proposal import ProposalStatus
from memwarden.model.submission import MAX_TEXT_CHARS
from memwarden_services.cli import outcomes, times
from memwarden_services.cli.session import Session, with_session
from memwarden_services.cli.terminal import Styled, say

app = typer.Typer()

_MOST_BYTES = 4 * MAX_TEXT_CHARS + 4
_SAMPLE_BYTES = 65_536


@app.command()
@with_session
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
    said = read_text() if text == ["-"] else " ".join(text)
    if not said.strip():
        raise InvalidInput("There is nothing to remember: the text is empty.")
    moment = times.behind(said_at) if said_at else None
    receipt = session.client.ingest(
        None if as_claim else said,
        claims=[{"text": said.strip()}] if as_claim else None,
        speaker=speaker,
        said_at=moment,
        tags=tag,
        keep=True,
    )
    if no_wait:
        return session.show({"ingest": receipt}, lambda _: say(f"Accepted as {receipt.id}."))
    ingest = outcomes.report(session, receipt.id)
    waiting = [each for each in ingest.proposals if each.status is ProposalStatus.PENDING]
    if waiting and session.may_ask and session.client.whoami().is_reviewer:
        from memwarden_services.cli.review.session import review_now

        review_now(session.reviewer, waiting)
    elif waiting and not session.json:
        say(Styled(f"Decide with `{session.spelled('review')}`.", "dim"))
    return None


def read_text() -> str:
    data = sys.stdin.buffer.read(_MOST_BYTES + 1) if sys.stdin else b""
    text = decoded(data)
    if len(data) > _MOST_BYTES or len(text) > MAX_TEXT_CHARS:
        raise TooLarge(
            f"The text is over {MAX_TEXT_CHARS:,} characters. `memwarden import` takes any size."
        )
    return text


def decoded(data: bytes) -> str:
    text = data.decode("utf-8-sig", "replace")
    if "\ufffd" in text or "\0" in text:
        text = _guessed(data)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _guessed(data: bytes) -> str:
    from memwarden_services.imports.readers.decoding import binary_kind, encoding_of, errors_for

    encoding = encoding_of(data[:_SAMPLE_BYTES])
    text = data.decode(encoding, errors_for(encoding))
    if kind := binary_kind(data, text[:_SAMPLE_BYTES]):
        raise InvalidInput(f"The input is not text: it looks like {kind}.")
    return text
