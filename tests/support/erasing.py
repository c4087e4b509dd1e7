"""Erase on a desk's ledger, and look for a word in every byte of its folder."""

import asyncio
import sys

from memwarden.model.erasure import Erasable
from memwarden_services.backups import integrity
from memwarden_services.erasure import erase as erasure
from memwarden_services.erasure import plan
from memwarden_services.erasure.purging import Purger

SECRET = "My locker word is quillfern"
SCAN = """
import pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    if path.is_file() and sys.argv[2].encode() in path.read_bytes().lower():
        print(path.name)
"""


async def holding(desk, word):
    """In another process: closing a ledger's file in its own would drop SQLite's locks."""
    scan = await asyncio.create_subprocess_exec(
        sys.executable,
        "-S",
        "-c",
        SCAN,
        desk.ledger.path.parent,
        word,
        stdout=asyncio.subprocess.PIPE,
    )
    return (await scan.communicate())[0].decode().split()


async def preview(desk, kind, target_id):
    planned = await desk.ledger.read(plan.of, desk.workspace, Erasable(kind), target_id)
    return planned.preview(kind, target_id, [], [])


async def erase(desk, kind, target_id, **options):
    made = await desk.ledger.write(
        erasure.erase, desk.workspace, Erasable(kind), target_id, "owner", **options
    )
    await Purger(desk.ledger).purge()
    assert integrity.faults_in(desk.ledger.path) == []
    return await desk.ledger.read(erasure.recorded, made.id)
