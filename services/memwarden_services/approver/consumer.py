"""Take a proposal that the classifier found harmless, and commit it if the ledger's gate agrees."""

from functools import partial
from typing import Annotated

import structlog
from faststream import Context
from faststream.nats import NatsRouter

from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.messages import ProposalMessage
from memwarden.bus.subjects import APPROVER
from memwarden.db.database import Ledger
from memwarden.hosting.checker import through_the_gate
from memwarden.hosting.core import Core
from memwarden.ledger import work

log = structlog.get_logger()


async def give_up(
    proposal: ProposalMessage, reason: str, ledger: Annotated[Ledger, Context()]
) -> None:
    await ledger.write_low_priority(work.fail, proposal.id, f"Recording a claim failed: {reason}")


router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up)])


@durable(router, APPROVER, concurrency=4)
async def approve(proposal: ProposalMessage, core: Annotated[Core, Context()]) -> None:
    """The gate may queue it after all, if it knows of a conflict or a policy that came later."""
    state = await through_the_gate(core, proposal)
    log.info("verdict applied", proposal_id=proposal.id, state=state or "unchanged")
