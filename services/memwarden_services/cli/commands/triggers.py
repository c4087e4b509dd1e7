"""Tell memwarden what to do in plain words."""

from contextlib import suppress
from typing import Annotated

import typer

from memwarden import Client
from memwarden.errors import InvalidInput
from memwarden.model.proposal import ProposalStatus
from memwarden.model.triggers import Reaction
from memwarden_services.cli.session import Session, with_session
from memwarden_services.cli.standing import session_token
from memwarden_services.cli.terminal import Styled, at_terminal, say

app = typer.Typer()

_PHRASES = (
    '"remember…", "forget…", "scratch that", "what do I know about…", "link X to Y", "reflect", '
    '"clean memory" or "memory health"'
)


@app.command("say", help=f"Act on a phrase: {_PHRASES}.")
@with_session
def say_phrase(
    session: Session, words: Annotated[list[str], typer.Argument(metavar="TEXT")]
) -> None:
    # A reviewer's link is committed at once, so without a person the words only propose.
    client = session.client if session.given_token or at_terminal() else _as_app(session)
    body = {"text": " ".join(words)}
    reaction = Reaction(**client.request("POST", "/api/triggers", params={"wait": 60}, json=body))
    if reaction.trigger is None:
        raise InvalidInput(f"Nothing was done. Begin with {_PHRASES}.")
    session.show(reaction, _describe)
    if session.may_ask and client.whoami().is_reviewer:
        _offer(client, reaction)


def _as_app(session: Session) -> Client:
    return Client(session.url, session_token(session, "app"), workspace=session.workspace)


def _describe(reaction: Reaction) -> None:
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
    from memwarden_services.cli.review.offers import offer_requests
    from memwarden_services.cli.review.session import review_now

    if reaction.requests:
        with single_keys(), suppress(EOFError, KeyboardInterrupt):
            offer_requests(client)
    said = reaction.ingest.proposals if reaction.ingest else reaction.proposals
    if waiting := [each for each in said if each.status is ProposalStatus.PENDING]:
        review_now(client, waiting)
