"""Write a small ledger in today's format, which every later version must open.

Run when a format is released: python -m tests.support.format_fixture
Never change or remove the fixture of a format that has been released.
"""

import asyncio
import gzip
import tempfile
from pathlib import Path

from memwarden.db import copies, schema
from memwarden.model.claims import Relation
from memwarden_services.launcher.core import open_ledger
from tests.support.desk import Clock, Desk

FOLDER = Path(__file__).parent.parent / "fixtures" / "ledgers"

BELIEVED = ["I had tea this morning", "My dentist is Dr Brandt", "The van is dark blue"]
WAITING = ["I keep bees", "Standup is at nine"]
UNREAD = "The boiler is in the attic"


async def fill(desk):
    """One claim in each state that a ledger can be found in."""
    await desk.token("agent")
    await desk.say("I had tea this morning", 0.3)
    await desk.believe("My dentist is Dr Aho")
    desk.relate("My dentist is Dr Aho", Relation.UPDATE, "My dentist is Dr Brandt")
    await desk.decide(await desk.say("My dentist is Dr Brandt"), "SUPERSEDE")
    await desk.decide(await desk.say("The van is blue"), "EDIT", new_text="The van is dark blue")
    await desk.decide(await desk.say("I dislike rowing"), "REJECT", reason="Not so.")
    await desk.decide(await desk.say("Standup is at nine"), "DEFER")
    await desk.say("I keep bees")
    await desk.say("I keep bees")
    await desk.submit(UNREAD)


async def write(target):
    with tempfile.TemporaryDirectory() as scratch:
        path, plain, clock = Path(scratch, "ledger.db"), Path(scratch, "plain.db"), Clock()
        async with open_ledger(path, clock=clock) as ledger:
            await fill(await Desk.open(ledger, clock))
            await ledger.maintain(lambda connection: connection.execute("VACUUM"))
        copies.copy(path, plain)
        target.write_bytes(gzip.compress(plain.read_bytes(), mtime=0))


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    fixture = FOLDER / f"format-{schema.CURRENT}.db.gz"
    asyncio.run(write(fixture))
    print(f"Wrote {fixture}")
