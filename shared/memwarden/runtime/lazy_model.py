"""Hold a model that may be missing, and run it without holding up the event loop."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

import structlog

from memwarden.errors import ModelsUnavailable
from memwarden.model.submission import Lane

M = TypeVar("M")
T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
AT_ONCE = min(CORES + 2, 12)
"""Messages that a worker takes in each lane: enough to keep its cores busy while some wait."""

_RETRY_SECONDS = 3.0
BULK_NICENESS = 10

log = structlog.get_logger()


class LazyModel(Generic[M]):
    """Without its model a process works on, degraded, and picks the model up when it appears."""

    def __init__(self, load: Callable[[], M]) -> None:
        self._load = load
        self.model: M | None = None
        self.problem: str | None = None

    async def fill(self) -> None:
        try:
            self.model, self.problem = await asyncio.to_thread(self._load), None
        except ModelsUnavailable as error:
            if self.problem != str(error):
                log.warning("degraded: working without the models", problem=str(error))
            self.problem = str(error)

    async def keep_trying(self) -> None:
        while self.model is None:
            await asyncio.sleep(_RETRY_SECONDS)
            await self.fill()


class ModelThreads:
    """Runs model calls off the event loop, on as many threads as there are cores.

    Each lane has threads of its own, so live work never queues behind bulk work. Bulk threads
    also have a lower priority, so an import takes only the processor time that is left over.
    """

    def __init__(self) -> None:
        self._threads = {
            Lane.LIVE: ThreadPoolExecutor(CORES, "live"),
            Lane.BULK: ThreadPoolExecutor(CORES, "bulk", initializer=_give_way),
        }

    async def run(self, lane: Lane, compute: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads[lane], compute)


def _give_way() -> None:
    # Only on Linux is priority a property of the thread. Elsewhere this would slow live work too.
    if sys.platform == "linux":
        os.nice(BULK_NICENESS)
