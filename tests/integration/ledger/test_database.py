import asyncio
import sqlite3
import stat

import pytest

from memwarden.db.database import Ledger
from memwarden.errors import InvalidInput, StartupError


def add_workspace(tx, name):
    tx.insert("workspaces", name=name, policy="careful", created_at=tx.now)
    if name.startswith("bad"):
        raise InvalidInput(name)


def names(db):
    return db.column("SELECT name FROM workspaces ORDER BY rowid")


async def test_a_failing_change_takes_none_of_its_group_with_it(desk):
    writes = (desk.ledger.write(add_workspace, name) for name in ("bad first", "a", "bad", "c"))
    results = await asyncio.gather(*writes, return_exceptions=True)
    assert [type(result) for result in results] == [
        InvalidInput,
        type(None),
        InvalidInput,
        type(None),
    ]
    assert await desk.ledger.read(names) == ["a", "c"]


async def test_an_urgent_change_goes_before_a_backlog(desk):
    backlog = [desk.ledger.write_low_priority(add_workspace, f"bulk{n}") for n in range(20)]
    await asyncio.gather(*backlog, desk.ledger.write(add_workspace, "urgent"))
    assert (await desk.ledger.read(names))[0] == "urgent"


async def test_commits_are_durable_and_private(desk):
    def pragmas(connection):
        asked = ("journal_mode", "synchronous")
        return [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in asked]

    assert await desk.ledger.maintain(pragmas) == ["wal", 2]
    assert {stat.S_IMODE(f.stat().st_mode) for f in desk.ledger.path.parent.glob("ledger*")} == {
        0o600
    }


async def test_a_reader_cannot_write(desk):
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        await desk.ledger.read(lambda db: db.execute("DELETE FROM tokens"))


async def test_a_ledger_has_one_owner(desk):
    with pytest.raises(StartupError, match="in use"):
        async with Ledger.open(desk.ledger.path):
            pass


async def test_a_file_that_is_no_ledger_is_named_and_left_alone(tmp_path):
    path = tmp_path / "ledger.db"
    path.write_text("my shopping list\n" * 20)
    with pytest.raises(StartupError, match="not a database"):
        async with Ledger.open(path):
            pass
    assert path.read_text() == "my shopping list\n" * 20
