"""Take proposals that the classifier found harmless, and commit each if the gate agrees."""

from functools import partial
from typing import Annotated

from faststream import Context
from faststream.nats import NatsRouter

from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.messages import Proposals
from memwarden.bus.subjects import APPROVER
from memwarden.hosting.core import Core
from memwarden.hosting.verdicts import give_up, through_the_gate

router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up)])


@durable(router, APPROVER, concurrency=4)
async def approve(batch: Proposals, core: Annotated[Core, Context()]) -> None:
    """The gate may queue one after all, if it knows of a conflict or a policy that came later."""
    await through_the_gate(core, batch)
