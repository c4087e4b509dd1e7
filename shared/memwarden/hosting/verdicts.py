"""Hand the classifier's verdicts to the gate, as the approver and the queuer both do."""

import asyncio
from typing import Annotated

import structlog
from faststream import Context

from memwarden.bus.messages import ProposalMessage, Proposals
from memwarden.db.database import Ledger
from memwarden.hosting import checker
from memwarden.hosting.core import Core
from memwarden.ledger import gate, work

log = structlog.get_logger()


async def through_the_gate(core: Core, batch: Proposals) -> None:
    """Each claim is a write of its own, so it fails alone. They still share their commits."""
    one_at_a_time = asyncio.Lock()

    async def apply(proposal: ProposalMessage) -> None:
        objection = None
        if core.settings.checker:
            # Asked about a whole batch at once, a slow checker would answer the last too late.
            async with one_at_a_time:
                objection = await checker.objection_to(core, proposal)
        state = await core.ledger.write_low_priority(gate.apply_verdict, proposal, objection)
        ids = {"proposal_id": proposal.id, "submission_id": proposal.submission_id}
        log.info("verdict applied", **ids, state=state or "unchanged")

    for error in await asyncio.gather(*map(apply, batch.items), return_exceptions=True):
        if error:
            raise error


async def give_up(batch: Proposals, reason: str, ledger: Annotated[Ledger, Context()]) -> None:
    """Those that went through have no work left to fail."""
    for each in batch.items:
        await ledger.write_low_priority(work.fail, each.id, f"Recording a claim failed: {reason}")
