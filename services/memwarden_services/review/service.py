"""Wake deferred proposals when their time comes, and remind of those that wait too long."""

import asyncio
from datetime import timedelta
from functools import partial

from memwarden.hosting.core import Core
from memwarden_services.review import queue


async def watch_the_clock(core: Core, patience: timedelta) -> None:
    while True:
        await core.ledger.write_low_priority(queue.wake_deferred)
        await core.ledger.write_low_priority(queue.remind, patience)
        await asyncio.sleep(1)


def attach(core: Core) -> None:
    patience = timedelta(hours=core.settings.remind_after_hours)
    core.loops.append(partial(watch_the_clock, core, patience))
