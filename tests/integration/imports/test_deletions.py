"""A sync asks to forget what was deleted from its notes, and forgets nothing itself."""

import pytest

from memwarden.ledger.journal import Author
from memwarden.model.ids import random_id
from memwarden_services.imports import inputs
from memwarden_services.memories import forgetting
from tests.support.desk import ALL, OWNER

BEES, CELLO, VAN = "I keep bees.", "Tomas plays cello.", "Our van is blue."


@pytest.fixture
async def notes(desk):
    folder = desk.folder / "notes"
    folder.mkdir()
    (folder / "home.md").write_text(f"{BEES} {CELLO}\n")
    (folder / "van.md").write_text(f"{VAN}\n")
    given = [inputs.Input(random_id("inp"), "notes", str(folder))]
    import_id = await desk.ledger.write(inputs.open_import, desk.workspace, OWNER, given)
    await desk.commit(await desk.finish(import_id))
    return folder


async def requests_after_sync(desk):
    (source,) = (await desk.ledger.read(inputs.known_sources, desk.workspace, ALL, OWNER)).items
    await desk.finish(await desk.ledger.write(inputs.sync, desk.workspace, source.id, OWNER))
    waiting = await desk.ledger.read(forgetting.waiting, desk.workspace, ALL)
    return {request.text: request for request in waiting.items}


async def test_a_deleted_note_is_asked_about_once_and_again_if_it_came_back(desk, notes):
    believed = await desk.believed()
    assert await requests_after_sync(desk) == {}
    (notes / "van.md").unlink()
    (request,) = (await requests_after_sync(desk)).values()
    assert ("van" in request.text, await desk.believed()) == (True, believed)

    answer = (desk.workspace, Author.person(OWNER), request.id)
    await desk.ledger.write(forgetting.answer, *answer, confirmed=False)
    assert await requests_after_sync(desk) == {}
    for present, asked in ((VAN, 0), ("", 1), (VAN, 0)):
        (notes / "van.md").write_text(present)
        assert len(await requests_after_sync(desk)) == asked


async def test_a_line_that_moved_or_whose_paragraph_grew_is_not_deleted(desk, notes):
    (notes / "van.md").unlink()
    (notes / "home.md").write_text(f"{BEES} {CELLO} {VAN}\n")
    for _ in range(2):
        assert await requests_after_sync(desk) == {}


async def test_what_cannot_be_read_or_was_also_said_is_not_deleted(desk, notes):
    await desk.say(VAN)
    (notes / "van.md").unlink()
    assert await requests_after_sync(desk) == {}
    notes.rename(notes.with_name("unmounted"))
    assert await requests_after_sync(desk) == {}


async def test_one_line_of_a_paragraph_is_deleted_alone(desk, notes):
    (notes / "home.md").write_text(f"{CELLO}\n")
    (asked,) = await requests_after_sync(desk)
    assert "bees" in asked
