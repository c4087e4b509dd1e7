"""The wipe that stands in for VACUUM, on a table whose rows keep moving between pages."""

import asyncio
import random
from contextlib import suppress

from memwarden.db import unused_space
from tests.support.erasing import holding

TABLE = "CREATE TABLE notes (key INTEGER PRIMARY KEY, text TEXT UNIQUE)"


def shuffle(tx, chance, count, words=("quillfern", "kept", "kept")):
    for _ in range(count):
        text = f"{chance.random()} {f'{chance.choice(words)} ' * chance.choice([1, 9, 40, 700])}"
        tx.execute("REPLACE INTO notes VALUES (:key, :text)", key=chance.randrange(900), text=text)


def fail(tx):
    tx.execute("INSERT INTO notes (text) VALUES (:text)", text="quillfern " * 9_000)
    raise LookupError


async def leave_copies(desk, chance):
    await desk.ledger.write(shuffle, chance, 2_500)
    for _ in range(30):
        await desk.ledger.write(shuffle, chance, 20)
    await desk.ledger.write(lambda tx: tx.execute("DELETE FROM notes WHERE text LIKE '%quill%'"))
    with suppress(LookupError):
        await desk.ledger.write(fail)
    await desk.ledger._writer.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")
    assert await holding(desk, "quillfern") == ["ledger.db"], "secure_delete alone is not enough"


async def test_no_copy_of_a_deleted_row_stays_though_writes_go_on(desk, monkeypatch):
    monkeypatch.setattr(unused_space, "_PAGES_IN_A_STEP", 16)
    ledger, chance = desk.ledger, random.Random(3)
    await ledger.write(lambda tx: tx.execute(TABLE))
    await leave_copies(desk, chance)

    wiping, writes = asyncio.create_task(ledger.wipe()), 0
    while not wiping.done():
        await ledger.write(shuffle, chance, 3, ["kept"])
        writes += 1
    await wiping
    assert writes > 10
    assert await holding(desk, "quillfern") == []

    # A later wipe goes by the pages that changed, across restarts of the log.
    monkeypatch.delattr(unused_space.UnusedSpace, "_step")
    await leave_copies(desk, chance)
    rows = await ledger.read(lambda db: db.rows("SELECT * FROM notes"))
    await ledger.wipe()
    assert await ledger.read(lambda db: db.rows("SELECT * FROM notes")) == rows
    await ledger.write(shuffle, chance, 500, ["kept"])
    assert await holding(desk, "quillfern") == []
    assert await ledger.read(lambda db: db.value("PRAGMA integrity_check")) == "ok"
