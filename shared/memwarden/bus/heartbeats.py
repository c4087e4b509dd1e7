"""Which workers are alive, and whether they have their models."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import Literal

from memwarden.bus.connection import Bus
from memwarden.bus.messages import Heartbeat
from memwarden.bus.subjects import HEARTBEATS
from memwarden.model.ids import random_id

Stage = Literal["extractor", "classifier"]

_INTERVAL = 0.5
_GONE_AFTER = 5.0


async def send_heartbeats(bus: Bus, stage: Stage, problem: Callable[[], str | None]) -> None:
    worker_id = random_id(stage)
    while True:
        if bus.connected:
            beat = Heartbeat(id=worker_id, stage=stage, problem=problem())
            await bus.broker.publish(beat, HEARTBEATS)
        await asyncio.sleep(_INTERVAL)


class Workers:
    def __init__(self, bus: Bus) -> None:
        self._heard: dict[str, tuple[float, Heartbeat]] = {}
        bus.broker.subscriber(HEARTBEATS, no_reply=True)(self._hear)

    def alive(self, stage: Stage | None = None) -> list[Heartbeat]:
        cutoff = time.monotonic() - _GONE_AFTER
        self._heard = {key: heard for key, heard in self._heard.items() if heard[0] > cutoff}
        return [beat for _, beat in self._heard.values() if stage in (None, beat.stage)]

    def count(self) -> int:
        """Of the stage that has more."""
        return max(Counter(beat.stage for beat in self.alive()).values(), default=0)

    async def _hear(self, beat: Heartbeat) -> None:
        self._heard[beat.id] = (time.monotonic(), beat)
