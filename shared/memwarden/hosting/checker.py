"""Ask the operator's own checker about a claim, just before the gate takes its verdict."""

import secrets

import structlog
from nats.aio.client import NO_RESPONDERS_STATUS
from nats.errors import Error as NatsError
from nats.errors import NoRespondersError

from memwarden.bus import subjects
from memwarden.bus.messages import ProposalMessage
from memwarden.db.transaction import Snapshot
from memwarden.hosting.core import Core
from memwarden.ledger import cards, claims, tokens, work
from memwarden.model.holds import Hold
from memwarden.model.proposal import MemoryProposal
from memwarden.rules.privacy import scrub

_REASON_CHARS = 500

log = structlog.get_logger()


async def objection_to(core: Core, proposal: ProposalMessage) -> Hold | None:
    """No transaction is open while the checker is waited for."""
    card = await core.ledger.read(_card, proposal)
    return await _ask(core, card) if card else _unchecked("was not asked")


def _card(db: Snapshot, proposal: ProposalMessage) -> MemoryProposal | None:
    """With what the classifier found, which the ledger has yet to record. None for a repeat."""
    if proposal.verdict is None or work.pending(db, proposal.id) is None:
        return None
    card = cards.card(db, claims.get(db, proposal.id), tokens.OWNER)
    themes = card.metadata.themes or proposal.verdict.themes
    return card.model_copy(
        update={
            "risk_level": proposal.risk_level,
            "risk_reasons": proposal.risk_reasons,
            "metadata": card.metadata.model_copy(update={"themes": themes}),
        }
    )


async def _ask(core: Core, card: MemoryProposal) -> Hold | None:
    try:
        hold = Hold.model_validate_json(await _request(core, card))
    except (NatsError, TimeoutError, ValueError) as error:
        log.warning("the checker failed", proposal_id=card.id, failure=type(error).__name__)
        how = "gave no readable answer" if isinstance(error, ValueError) else "did not answer"
        return _unchecked(how)
    if hold.risk_level == "LOW":
        return None
    reason = scrub(hold.reason or "It objects.")[:_REASON_CHARS]
    return Hold(risk_level=hold.risk_level, reason=f"The operator's checker: {reason}")


def _unchecked(how: str) -> Hold:
    return Hold(risk_level="MEDIUM", reason=f"It is unchecked: the operator's checker {how}.")


async def _request(core: Core, card: MemoryProposal) -> bytes:
    nats, subject = core.bus.nats, subjects.of(subjects.CHECKS, card.workspace)
    inbox = subjects.of(subjects.CHECK_REPLIES, card.workspace, secrets.token_hex(16))
    replies = await nats.subscribe(inbox)
    try:
        await nats.publish(subject, card.model_dump_json().encode(), reply=inbox)
        reply = await replies.next_msg(timeout=core.settings.checker_timeout)
    finally:
        await replies.unsubscribe()
    if (reply.headers or {}).get("Status") == NO_RESPONDERS_STATUS:
        raise NoRespondersError
    return reply.data
