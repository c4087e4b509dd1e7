"""Send an entry to memwarden over NATS. It takes the place of any earlier one with its name.

Usage: python nats_producer.py "$(memwarden token --nats --only submit)" default day-1 "I keep bees"
"""

import asyncio
import json
import sys
import uuid

import nats


async def main(url: str, workspace: str, entry: str, text: str) -> None:
    submission = {"text": text, "source": {"ref": entry}, "replaces": True}
    async with await nats.connect(url) as connection:
        await connection.jetstream().publish(
            f"memwarden.ingest.{workspace}",
            json.dumps(submission).encode(),
            # Sending again under the same key changes nothing, so it is safe to retry.
            headers={"Idempotency-Key": str(uuid.uuid4())},
        )
    print("Sent.")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
