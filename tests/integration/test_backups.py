import asyncio
import sqlite3
from contextlib import closing

import pytest

from memwarden.errors import Conflict, InvalidInput, StartupError
from memwarden.ledger import tokens, workspaces
from memwarden.model.access import WorkspaceChange
from memwarden.model.erasure import Erasable
from memwarden.model.holds import HoldRequest
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.settings import Settings
from memwarden_services.backups import archive, integrity
from memwarden_services.cli import diagnosis
from memwarden_services.erasure import plan, purging
from memwarden_services.launcher.core import open_ledger
from memwarden_services.recall import said
from memwarden_services.review import hold_rules
from tests.support.desk import OWNER, Clock, Desk
from tests.support.erasing import SECRET, erase, holding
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
    folder.projects.write_text('{"projects": {"shop-1": ["shop-0"]}, "taken": ["shop-0"]}')

    async def back_up_while_writing(desk):
        await desk.believe("I keep bees")
        copying = asyncio.create_task(asyncio.to_thread(archive.back_up, folder, tmp_path / "b.db"))
        while not copying.done():
            await desk.say(f"I saw {desk.clock()} on a clock", 0.3)
        return await copying

    made = await at_the_desk(folder, back_up_while_writing)
    elsewhere = DataFolder(tmp_path / "elsewhere")
    restored = await restore(elsewhere, made.path)

    assert made.path.stat().st_mode & 0o777 == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.db", "data", "elsewhere"]
    assert restored.replaced is None
    assert integrity.faults_in(elsewhere.database) == []
    believed = await at_the_desk(elsewhere, Desk.believed)
    assert "I keep bees" in believed
    assert len(believed) == made.memories
    assert (elsewhere.root / "graph-schema.yaml").read_text() == "# mine\n"
    assert elsewhere.projects.read_text() == folder.projects.read_text()


def restore(folder, source):
    return asyncio.to_thread(archive.restore, folder, source)


async def test_a_restore_keeps_what_it_replaces_and_no_erase_takes_that_unasked(folder, backup):
    await at_the_desk(folder, lambda desk: desk.believe("The van is blue"))
    replaced = (await restore(folder, backup)).replaced
    assert await at_the_desk(folder, Desk.believed) == ["I keep bees"]
    (mine := folder.backups / "mine.db").write_bytes(replaced.read_bytes())

    async def erase_something(desk):
        memory = await desk.believe(SECRET)
        ledgers = purging.replaced_ledgers(folder.database)
        with pytest.raises(Conflict, match=replaced.name):
            await erase(desk, "memory", memory.claim_id, replaced_ledgers=ledgers)
        planned = await desk.ledger.read(plan.of, "default", Erasable.MEMORY, memory.claim_id)
        consent = planned.confirmation(ledgers)
        await erase(desk, "memory", memory.claim_id, replaced_ledgers=ledgers, confirm=consent)

    await at_the_desk(folder, erase_something)
    assert list(folder.backups.iterdir()) == [mine]
    await restore(folder, mine)
    assert await at_the_desk(folder, Desk.believed) == ["I keep bees", "The van is blue"]


@pytest.mark.parametrize("kind", ["memory", "submission", "workspace"])
async def test_a_restore_keeps_later_revocations_erasures_policies_and_ids(folder, tmp_path, kind):
    async def before(desk):
        await desk.believe("I keep bees")
        return await desk.token("agent"), await desk.believe(SECRET)

    async def after(desk):
        await desk.ledger.write(tokens.revoke, agent.id, OWNER)
        await desk.set_policy("strict")
        targets = {"memory": secret.claim_id, "submission": secret.submission_id}
        await erase(desk, kind, targets.get(kind, "default"))
        await desk.believe("The van is blue")
        return (await desk.events())[-1].id

    async def check(desk):
        assert not await desk.ledger.read(tokens.is_valid, agent)
        assert await desk.believed() == ([] if kind == "workspace" else ["I keep bees"])
        assert (await desk.say("I had tea", 0.3)).status == "PENDING"
        later = [event.type for event in await desk.events() if event.id > last_event_id]
        assert later.index("LEDGER_RESTORED") < later.index("INGEST_ACCEPTED")
        assert await holding(desk, "quillfern") == []

    agent, secret = await at_the_desk(folder, before)
    backup = archive.back_up(folder, tmp_path / "backup.db").path
    last_event_id = await at_the_desk(folder, after)

    restored = await restore(folder, backup)

    assert (restored.erasures_kept, integrity.faults_in(folder.database)) == (1, [])
    await at_the_desk(folder, check)


async def test_a_restore_does_not_bring_back_an_erased_workspaces_name(folder, tmp_path):
    def user(desk):
        return Desk(desk.ledger, desk.clock, "ysolde@example.invalid")

    async def leave(desk):
        await erase(user(desk), "memory", memory.claim_id)
        await user(desk).set_policy("strict")
        await erase(user(desk), "workspace", user(desk).workspace)

    async def check(desk):
        assert await holding(desk, "ysolde") == await holding(desk, "quillfern") == []
        assert (await user(desk).say("I had tea", 0.3)).status == "PENDING"

    memory = await at_the_desk(folder, lambda desk: user(desk).believe(SECRET))
    backup = archive.back_up(folder, tmp_path / "backup.db").path
    await at_the_desk(folder, leave)

    assert (await restore(folder, backup)).erasures_kept == 2
    await at_the_desk(folder, check)


async def test_what_another_ledger_erased_is_not_erased_from_a_backup(backup, tmp_path):
    other = DataFolder(tmp_path / "other")
    other.create()

    async def empty_it(desk):
        await desk.believe("The van is blue")
        await erase(desk, "workspace", "default")

    await at_the_desk(other, empty_it)
    await restore(other, backup)
    assert await at_the_desk(other, Desk.believed) == ["I keep bees"]


@pytest.mark.parametrize("end", [0, 1, 4096, -4096, -100])
async def test_an_emptied_or_cut_ledger_is_refused_untouched(folder, backup, end):
    folder.reviewer_token.write_text("secret")
    cut = folder.database.read_bytes()[:end]
    folder.database.write_bytes(cut)

    with pytest.raises(StartupError, match="memwarden restore"):
        await at_the_desk(folder, Desk.believed)

    ((level, detail),) = ledger_findings(folder)
    assert (level, "memwarden restore" in detail) == ("fault", True)
    assert folder.database.read_bytes() == cut
    await restore(folder, backup)
    assert await at_the_desk(folder, Desk.believed) == ["I keep bees"]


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
            await restore(folder, backup)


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

    await restore(folder, backup)

    assert [level for level, _ in ledger_findings(folder)] == ["ok"]


async def test_a_restore_keeps_a_later_hold_rule_and_a_shorter_retention(folder, tmp_path):
    async def hold(desk):
        request = HoldRequest(words=["invoice"])
        rule = await desk.ledger.read(hold_rules.drafted, desk.workspace, request, OWNER)
        await desk.ledger.write(hold_rules.add, desk.workspace, rule)
        shorter = WorkspaceChange(keep_turns_days=30)
        await desk.ledger.write(workspaces.configure, desk.workspace, shorter, OWNER)

    await at_the_desk(folder, lambda desk: desk.believe("I keep bees"))
    backup = archive.back_up(folder, tmp_path / "backup.db").path
    await at_the_desk(folder, hold)
    await restore(folder, backup)
    card = await at_the_desk(folder, lambda desk: desk.say("The invoice came", 0.3))
    assert (card.status, card.risk_level) == ("PENDING", "HIGH")
    (kept,) = await at_the_desk(folder, lambda desk: desk.ledger.read(said.retention))
    assert kept["keep_turns_days"] == 30
