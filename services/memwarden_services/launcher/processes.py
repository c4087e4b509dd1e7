"""Run one of the three kinds of process until it is told to stop."""

import asyncio
import os
import signal

import uvloop

from memwarden.bus.connection import Bus
from memwarden.runtime.background import keeping_alive
from memwarden.runtime.logs import configure_logging
from memwarden.runtime.settings import Settings


def serve(process: str, settings: Settings) -> None:
    os.umask(0o077)
    configure_logging(process, settings.log_level)
    uvloop.run(_run(process, settings))


async def _run(process: str, settings: Settings) -> None:
    bus = Bus(settings, process)
    if process == "core":
        from memwarden_services.launcher.core import run_core

        return await run_core(settings, bus)
    if process == "extractor":
        from memwarden_services.extractor.consumer import attach
    else:
        from memwarden_services.classifier.consumer import attach
    loops = await attach(bus, settings)
    async with bus.running(), keeping_alive(loops):
        return await _until_stopped()


async def _until_stopped() -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    await stopped.wait()
