"""Read files in a process of their own, so that parsing never holds the core's interpreter.

It takes its assignments on stdin and writes each reading as its size and its JSON. A full pipe
makes it wait and a closed one ends it, so it neither runs ahead of the core nor outlives it.
"""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncGenerator
from contextlib import suppress

from pydantic import TypeAdapter

from memwarden.runtime.lazy_model import BULK_NICENESS
from memwarden_services.imports.preparation import Assignment, Reading, readings

_ASSIGNMENTS = TypeAdapter(list[Assignment])
_SIZE_BYTES = 4


async def read_apart(assignments: list[Assignment]) -> AsyncGenerator[Reading]:
    """Ends early, with no `last` reading, if the process dies."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        # A traceback could quote the input.
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, BULK_NICENESS)
        if process.stdin is None or process.stdout is None:
            raise RuntimeError("the reader has no pipes")
        process.stdin.write(_ASSIGNMENTS.dump_json(assignments))
        process.stdin.close()
        with suppress(asyncio.IncompleteReadError):
            while True:
                size = int.from_bytes(await process.stdout.readexactly(_SIZE_BYTES))
                yield Reading.model_validate_json(await process.stdout.readexactly(size))
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


def main() -> None:
    # Only the core stops it. Otherwise a shutdown would look like a file that kills its reader.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    for reading in readings(_ASSIGNMENTS.validate_json(sys.stdin.buffer.read())):
        payload = reading.model_dump_json(exclude_defaults=True).encode()
        sys.stdout.buffer.write(len(payload).to_bytes(_SIZE_BYTES) + payload)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
