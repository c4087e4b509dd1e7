import asyncio
import sqlite3
from contextlib import closing

import pytest

from memwarden.errors import InvalidInput, StartupError
from memwarden.model.erasure import Erasable
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.settings import Settings
from memwarden_services.backups import archive, integrity
from memwarden_services.cli import diagnosis
from memwarden_services.erasure import erase
from memwarden_services.launcher.core import open_ledger
from tests.support.desk import Clock, Desk
from tests.support.ports import free_port


@pytest.fixture
def folder(tmp_path):
    made = DataFolder(tmp_path / "data")
    made.create()
    return made


async def at_the_desk(folder, job):
    clock = Clock()
    async with open_ledger(folder.database, clock=clock) as ledger:
        return await job(await Desk.open(ledger, clock))


@pytest.fixture
async def backup(folder, tmp_path):
    await at_the_desk(folder, lambda desk: desk.believe("I keep bees"))
    return archive.back_up(folder, tmp_path / "backup.db").path


async def test_a_backup_taken_amid_writes_holds_one_sound_moment(folder, tmp_path):
    (folder.root / "graph-schema.yaml").write_text("# mine\n")

    async def back_up_while_writing(desk):
        await desk.believe("I keep bees")
        copying = asyncio.create_task(asyncio.to_thread(archive.back_up, folder, tmp_path / "b.db"))
        while not copying.done():
            await desk.say(f"I saw {desk.clock()} on a clock", 0.3)
        return await copying

    made = await at_the_desk(folder, back_up_while_writing)
    elsewhere = DataFolder(tmp_path / "elsewhere")
    restored = archive.restore(elsewhere, made.path)

    assert made.path.stat().st_mode & 0o777 == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.db", "data", "elsewhere"]
    assert restored.replaced is None
    assert integrity.faults_in(elsewhere.database) == []
    believed = await at_the_desk(elsewhere, Desk.believed)
    assert "I keep bees" in believed
    assert len(believed) == made.memories
    assert (elsewhere.root / "graph-schema.yaml").read_text() == "# mine\n"


async def test_a_restore_keeps_what_it_replaces_and_tells_of_erases_that_it_undoes(folder, backup):
    async def move_on(desk):
        await desk.ledger.write(erase.erase, "default", Erasable.WORKSPACE, "default", "owner")
        await desk.believe("The van is blue")

    await at_the_desk(folder, move_on)

    restored = archive.restore(folder, backup)
    assert restored.erasures_undone == 1
    assert await at_the_desk(folder, Desk.believed) == ["I keep bees"]

    archive.restore(folder, restored.replaced)
    assert await at_the_desk(folder, Desk.believed) == ["The van is blue"]


@pytest.mark.parametrize(
    "spoil", [lambda data: data[: len(data) // 2], lambda _: b"not a database" * 99, lambda _: b""]
)
async def test_a_bad_backup_changes_nothing(folder, backup, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(InvalidInput, match="Nothing was changed"):
        archive.restore(folder, backup)
    assert await at_the_desk(folder, Desk.believed) == ["I keep bees"]


async def test_a_ledger_in_use_is_not_replaced(folder, backup):
    async with open_ledger(folder.database):
        with pytest.raises(StartupError, match="in use"):
            await asyncio.to_thread(archive.restore, folder, backup)


def ledger_findings(folder):
    settings = Settings(data_dir=folder.root, cache_dir=folder.root / "none", port=free_port())
    return [(f.level, f.detail) for f in diagnosis.examine(settings) if f.part == "ledger"]


async def test_the_doctor_finds_damage_and_a_restore_mends_it(folder, backup):
    assert [level for level, _ in ledger_findings(folder)] == ["ok"]
    with closing(sqlite3.connect(folder.database)) as connection:
        connection.executescript("UPDATE submissions SET status = 'processing'")
    assert ledger_findings(folder) == [
        ("fault", "1 submissions are unfinished, but no work is pending for them.")
    ]
    with folder.database.open("r+b") as file:
        file.seek(3 * 4096)
        file.write(b"\xff" * 8 * 4096)
    ((level, detail),) = ledger_findings(folder)
    assert (level, "is damaged" in detail) == ("fault", True)

    archive.restore(folder, backup)

    assert [level for level, _ in ledger_findings(folder)] == ["ok"]
