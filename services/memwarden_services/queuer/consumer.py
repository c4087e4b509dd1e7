"""Queue proposals that need consent, and keep subscribers told of the queue."""

from functools import partial
from typing import Annotated

from faststream import Context
from faststream.nats import NatsRouter

from memwarden.bus.delivery import Delivery, durable
from memwarden.bus.messages import Proposals
from memwarden.bus.subjects import QUEUE_UPDATES, QUEUER
from memwarden.hosting.core import Core
from memwarden.hosting.verdicts import give_up, through_the_gate
from memwarden.ledger import events, workspaces
from memwarden.model.events import QueueUpdate
from memwarden.model.names import subject_token

router = NatsRouter(middlewares=[partial(Delivery, give_up=give_up)])
updates = router.publisher(QUEUE_UPDATES, schema=QueueUpdate)


@durable(router, QUEUER, concurrency=4)
async def enqueue(batch: Proposals, core: Annotated[Core, Context()]) -> None:
    """The gate may merge or commit one after all, if it knows of a repeat, a rule or a quorum."""
    await through_the_gate(core, batch)


async def broadcast_counts(core: Core) -> None:
    """One update for each burst of changes. It holds totals, so a missed one does no harm."""
    seen = await core.ledger.read(events.latest_id)
    sent: dict[str, QueueUpdate] = {}
    async for _ in core.ledger.changes(at_least_every=5, pause=0.05, events=True):
        if not core.bus.connected:
            continue
        seen, active = await core.ledger.read(events.workspaces_active_since, seen)
        for name in active:
            update = QueueUpdate.of(await core.ledger.read(workspaces.queue_counts, name))
            if sent.get(name) != update:
                await updates.publish(update, QUEUE_UPDATES.format(workspace=subject_token(name)))
                sent[name] = update


def attach(core: Core) -> None:
    core.loops.append(partial(broadcast_counts, core))
