"""The handler behind both the approver and the queuer.

A worker's routing is only advice. The ledger also knows of rules, quorums, merges and later
conflicts, so either consumer may end up committing, merging or queueing a claim.
"""

import structlog

from memwarden.bus.connection import reader_of
from memwarden.bus.delivery import Handler
from memwarden.bus.messages import ProposalMessage
from memwarden.db.database import Ledger
from memwarden.ledger import gate, work

log = structlog.get_logger()


def settling(ledger: Ledger) -> Handler[ProposalMessage]:
    async def settle(proposal: ProposalMessage) -> None:
        state = await ledger.write_low_priority(gate.apply_verdict, proposal)
        log.info("settled", proposal_id=proposal.id, state=str(state or "unchanged"))

    async def give_up(proposal: ProposalMessage, reason: str) -> None:
        await ledger.write_low_priority(
            work.fail, proposal.id, f"Recording a claim failed: {reason}"
        )

    return Handler(parse=reader_of(ProposalMessage), handle=settle, give_up=give_up)
