"""An operator's checker: a claim that holds a number of 1,000 or more must wait.

Usage: python checker.py "$(memwarden token --nats --only check)"

memwarden asks it when started with MEMWARDEN_CHECKER=true.
"""

import asyncio
import json
import re
import sys

import nats


async def main(url: str) -> None:
    async with await nats.connect(url) as connection:
        # In a queue group, any number of copies share the work.
        requests = await connection.subscribe("memwarden.check.*", queue="checkers")
        await connection.flush()
        print("Listening.", flush=True)

        async for request in requests.messages:
            reply = {"risk_level": "LOW"}
            if re.search(r"\d{4}|\d,\d{3}", json.loads(request.data)["claim_text"]):
                reply = {"risk_level": "HIGH", "reason": "It holds a large number."}
            await request.respond(json.dumps(reply).encode())


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
