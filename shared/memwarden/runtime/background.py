"""Loops that run for as long as a process does."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager

import structlog

from memwarden.runtime.logs import describe_failure

Loop = Callable[[], Awaitable[None]]

_RESTART_DELAY = 1.0

log = structlog.get_logger()


@asynccontextmanager
async def keeping_alive(loops: Iterable[Loop]) -> AsyncIterator[None]:
    """Run each loop, and start it again when it fails, as it will while a disk is full."""
    tasks = [asyncio.create_task(_keep_alive(loop)) for loop in loops]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _keep_alive(loop: Loop) -> None:
    while True:
        try:
            return await loop()
        except Exception as error:  # noqa: BLE001 - logged, and the loop must go on
            log.error("background loop failed", failure=describe_failure(error))
            await asyncio.sleep(_RESTART_DELAY)
