"""Queue a proposal that needs consent, and keep subscribers told of the queue."""

from functools import partial

from memwarden.bus.subjects import QUEUER, queue_subject
from memwarden.hosting.core import Core
from memwarden.hosting.settling import settling
from memwarden.ledger import events, workspaces
from memwarden.model.events import QueueUpdate


async def broadcast_counts(core: Core) -> None:
    """One update for each burst of changes. It holds totals, so a missed one does no harm."""
    seen = await core.ledger.read(events.latest_id)
    announced: dict[str, QueueUpdate] = {}
    async for _ in core.ledger.changes(at_least_every=5, pause=0.05):
        if not core.bus.connected:
            continue
        seen, active = await core.ledger.read(events.workspaces_active_since, seen)
        for name in active:
            update = QueueUpdate.of(await core.ledger.read(workspaces.queue_counts, name))
            if announced.get(name) != update:
                await core.bus.broadcast(queue_subject(name), update)
                announced[name] = update


def attach(core: Core) -> None:
    core.bus.consume(QUEUER, settling(core.ledger), concurrency=4)
    core.loops.append(partial(broadcast_counts, core))
