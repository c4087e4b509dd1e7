"""Opening ledgers of older, newer and foreign formats."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from memwarden.db import schema
from memwarden.errors import StartupError
from memwarden.model.decision import DecisionFilter
from memwarden_services.backups import integrity
from memwarden_services.decider import decisions
from memwarden_services.launcher.ledger import open_ledger
from tests.support import format_fixture
from tests.support.desk import ALL, Clock, Desk

CURRENT = max(schema.migrations())


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


async def open_and_close(path):
    async with open_ledger(path):
        pass


def test_the_current_format_has_a_fixture():
    assert (format_fixture.FOLDER / f"format-{CURRENT}.db.gz").exists(), format_fixture.__doc__


@pytest.mark.parametrize(
    "fixture", sorted(format_fixture.FOLDER.glob("*.gz")), ids=lambda f: f.name
)
async def test_every_released_format_opens_and_carries_on(fixture, tmp_path):
    path, clock = tmp_path / "ledger.db", Clock()
    path.write_bytes(gzip.decompress(fixture.read_bytes()))
    clock.advance(minutes=1)
    async with open_ledger(path, clock=clock) as ledger:
        desk = Desk(ledger, clock)
        assert await desk.believed() == format_fixture.BELIEVED
        await desk.drain()
        waiting = {card.claim_text: card for card in await desk.pending()}
        assert set(waiting) == {*format_fixture.WAITING, format_fixture.UNREAD}
        assert len(waiting["I keep bees"].sources) == 2

        replacing = DecisionFilter(decision="SUPERSEDE")
        (decision,) = (await ledger.read(decisions.history, "default", ALL, replacing)).items
        await desk.undo(decision)
        assert "My dentist is Dr Aho" in await desk.believed()
    assert integrity.faults_in(path) == []


async def test_the_oldest_format_is_backed_up_and_then_upgraded(tmp_path):
    path = tmp_path / "ledger.db"
    run_sql(path, f"{schema.migrations()[1]}; PRAGMA user_version = 1")

    await open_and_close(path)

    assert schema.version_of(path) == CURRENT
    assert schema.version_of(tmp_path / "backups" / "ledger-format-1.db") == 1


async def test_a_migration_that_fails_leaves_the_old_format_whole(tmp_path, monkeypatch):
    path = tmp_path / "ledger.db"
    await open_and_close(path)
    faulty = schema.migrations() | {CURRENT + 1: "DROP TABLE rules; SELECT no_such_column;"}
    monkeypatch.setattr(schema, "migrations", lambda: faulty)

    with pytest.raises(StartupError, match="no_such_column"):
        await open_and_close(path)

    assert schema.version_of(path) == CURRENT
    run_sql(path, "SELECT * FROM rules")


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        (f"PRAGMA journal_mode = WAL; PRAGMA user_version = {CURRENT + 1}", "upgrade memwarden"),
        ("CREATE TABLE recipes (name)", "some other program"),
    ],
)
async def test_what_we_could_only_damage_is_refused_untouched(tmp_path, script, complaint):
    path = tmp_path / "ledger.db"
    run_sql(path, script)
    before = path.read_bytes()

    with pytest.raises(StartupError, match=complaint):
        await open_and_close(path)

    assert path.read_bytes() == before
