"""Decide a proposal over NATS, for one of an application's users.

Usage: python nats_decider.py "$(memwarden token --nats --only decide)" default prop_… APPROVE ines

MEMWARDEN_TOKEN is a reviewer's token.
"""

import asyncio
import json
import os
import sys

import nats


async def main(url: str, workspace: str, proposal_id: str, decision: str, user: str) -> None:
    request = {"proposal_id": proposal_id, "decision": decision, "on_behalf_of": user}
    async with await nats.connect(url) as connection:
        answer = await connection.request(
            f"memwarden.decide.{workspace}",
            json.dumps(request).encode(),
            headers={"Authorization": f"Bearer {os.environ['MEMWARDEN_TOKEN']}"},
            timeout=15,
        )
    reply = json.loads(answer.data)
    if not reply["success"]:
        sys.exit(reply["detail"])
    print("{decision} by {actor} for {on_behalf_of}".format(**reply["decision"]))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
