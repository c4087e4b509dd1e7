"""Opening ledgers of older, newer and foreign formats."""

import asyncio
import gzip
import re
import sqlite3
from contextlib import closing

import pytest

from memwarden.db import rows, schema
from memwarden.errors import StartupError
from memwarden.model.decision import DecisionFilter
from memwarden.runtime.folder import DataFolder
from memwarden_services.backups import archive, integrity
from memwarden_services.launcher.core import open_ledger
from memwarden_services.recall import embeddings
from memwarden_services.review import queue
from tests.support import format_fixture
from tests.support.desk import ALL, Clock, Desk
from tests.support.erasing import erase, holding
from tests.support.upkeep import run

CURRENT, OLDEST = schema.CURRENT, schema.OLDEST
RELEASED = sorted(int(re.findall("[0-9]+", f.name)[0]) for f in format_fixture.FOLDER.glob("*.gz"))


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


async def open_and_close(path):
    async with open_ledger(path):
        pass


def released(version, folder):
    path = folder / "ledger.db"
    fixture = format_fixture.FOLDER / f"format-{version}.db.gz"
    path.write_bytes(gzip.decompress(fixture.read_bytes()))
    return path


def definitions(path):
    """Each table, index, view and trigger, less its comments, quotes and spacing."""
    with closing(sqlite3.connect(path)) as connection:
        found = connection.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
        return {name: re.findall(r'\w+|[^\s"]', re.sub("--.*", "", sql)) for name, sql in found}


@pytest.mark.parametrize("version", RELEASED)
async def test_the_migrations_add_up_to_the_schema_file(version, tmp_path):
    upgraded, new = released(version, tmp_path), tmp_path / "new.db"

    await open_and_close(upgraded)
    await open_and_close(new)

    assert definitions(upgraded) == definitions(new), "schema.sql and migrations/ must agree"


@pytest.mark.parametrize("version", RELEASED)
async def test_every_released_format_opens_and_carries_on(version, tmp_path):
    path, clock = released(version, tmp_path), Clock()
    clock.advance(minutes=1)
    async with open_ledger(path, clock=clock) as ledger:
        desk = Desk(ledger, clock)
        assert await desk.believed() == format_fixture.BELIEVED
        await desk.drain()
        waiting = {card.claim_text: card for card in await desk.pending()}
        assert set(waiting) == {*format_fixture.WAITING, format_fixture.UNREAD}
        assert len(waiting["I keep bees"].sources) == 2

        replacing = DecisionFilter(decision="SUPERSEDE")
        (decision,) = (await ledger.read(queue.history, "default", ALL, replacing)).items
        await desk.undo(decision)
        assert "My dentist is Dr Aho" in await desk.believed()
    assert integrity.faults_in(path) == []


def test_each_typed_row_has_the_columns_of_its_table():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(schema.SCHEMA)
        assert {*rows.TABLES} == {kind for name, kind in vars(rows).items() if name.endswith("Row")}
        for row_type, table in rows.TABLES.items():
            columns = connection.execute(f"SELECT name FROM pragma_table_xinfo('{table}')")
            assert set(row_type.__annotations__) == {column for (column,) in columns}, table


async def test_the_oldest_format_is_backed_up_and_then_upgraded(tmp_path):
    path = released(OLDEST, tmp_path)

    await open_and_close(path)

    assert schema.version_of(path) == CURRENT
    assert schema.version_of(tmp_path / "backups" / f"ledger-format-{OLDEST}.db") == OLDEST


async def test_a_migration_that_fails_leaves_the_old_format_whole(tmp_path, monkeypatch):
    path = released(OLDEST, tmp_path)
    monkeypatch.setitem(schema.MIGRATIONS, CURRENT, "DROP TABLE rules; SELECT no_such_column;")

    with pytest.raises(StartupError, match="no_such_column"):
        await open_and_close(path)

    assert schema.version_of(path) == OLDEST
    run_sql(path, "SELECT * FROM rules")


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        (f"PRAGMA journal_mode = WAL; PRAGMA user_version = {CURRENT + 1}", "upgrade memwarden"),
        ("CREATE TABLE recipes (name)", "some other program"),
        (
            "CREATE TABLE proposals (id); CREATE TABLE events (id); PRAGMA user_version = 7",
            "before the first release",
        ),
    ],
)
async def test_what_we_could_only_damage_is_refused_untouched(tmp_path, script, complaint):
    path = tmp_path / "ledger.db"
    run_sql(path, script)
    before = path.read_bytes()

    with pytest.raises(StartupError, match=complaint):
        await open_and_close(path)

    assert path.read_bytes() == before


@pytest.mark.parametrize("version", RELEASED)
async def test_an_erase_holds_when_a_backup_of_an_older_format_is_restored(version, tmp_path):
    folder = DataFolder(tmp_path / "data")
    folder.create()
    backup, clock = released(version, tmp_path), Clock()
    async with open_ledger(released(version, folder.root), clock=clock) as ledger:
        desk = await Desk.open(ledger, clock)
        first = "SELECT id, text FROM memories WHERE state = 'live' AND workspace = 'default'"
        memory = await ledger.read(lambda db: db.row(first))
        await erase(desk, "memory", memory["id"])

    await asyncio.to_thread(archive.restore, folder, backup)

    assert schema.version_of(folder.database) == CURRENT
    assert await holding(desk, memory["text"].lower()) == []


async def test_a_ledger_that_took_in_a_vector_of_the_wrong_length_opens_again(tmp_path):
    path = released(8, tmp_path)
    run_sql(path, "UPDATE vectors SET vector = zeroblob(12) WHERE number = 1")
    async with open_ledger(path) as ledger:
        sizes = await ledger.read(lambda db: db.column("SELECT length(vector) FROM vectors"))
    assert set(sizes) == {4 + 384}


async def test_what_a_reviewer_said_in_format_8_does_not_fade(tmp_path):
    clock = Clock()
    clock.advance(days=400)
    async with open_ledger(released(8, tmp_path), clock=clock) as ledger:
        desk = Desk(ledger, clock)
        await run(desk, "hygiene")
        assert await desk.believed() == format_fixture.BELIEVED


async def test_only_what_was_in_another_language_is_embedded_again(tmp_path):
    path = released(8, tmp_path)
    run_sql(
        path,
        """
        UPDATE vectors SET model = 'current';
        UPDATE proposals SET unchecked = 'language'
        WHERE number = (SELECT number FROM claims WHERE text = 'Standup is at nine');
        """,
    )
    async with open_ledger(path) as ledger:
        due = await ledger.read(embeddings.pending, "current", 100)
    assert "Standup is at nine" in {row["text"] for row in due}
    assert "I keep bees" not in {row["text"] for row in due}
