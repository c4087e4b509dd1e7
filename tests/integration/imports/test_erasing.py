"""Erasing what was imported, at each stage of an import."""

import json

import pytest

from memwarden.ledger import extractions, submissions, work
from memwarden.model.claims import Relation
from memwarden.rules.words import hash_text
from memwarden_services.imports import inputs
from tests.support.desk import ALL, OWNER, whole_turns
from tests.support.erasing import SECRET, erase, holding
from tests.support.importing import ImportDesk, facts_csv
from tests.unit.readers.builders import chatgpt

VAN, KILN = "The van is blue", "The kiln is in the shed"
STAGING = ("imports", "import_inputs", "import_failures", "import_parts", "import_items")


@pytest.fixture
def desk(desk, tmp_path_factory):
    """With the user's files outside the data folder."""
    return ImportDesk(desk, tmp_path_factory.mktemp("files"))


async def known_sources(desk):
    return (await desk.ledger.read(inputs.known_sources, desk.workspace, ALL, OWNER)).items


async def sync(desk, content):
    (source,) = await known_sources(desk)
    (desk.folder / source.name).write_text(content)
    return await desk.finish(await desk.ledger.write(inputs.sync, desk.workspace, source.id, OWNER))


async def test_an_item_goes_with_its_edit_and_its_twin_in_another_preview(desk):
    first, second = await desk.preview(SECRET, VAN), await desk.preview(SECRET, KILN)
    item = (await desk.items(first))[SECRET]
    await desk.edit(first, item, text="My locker word is brackenmoor")

    record = await erase(desk, "proposal", item.id)

    assert record.import_ids == sorted([first.id, second.id])
    assert await holding(desk, "quillfern") + await holding(desk, "brackenmoor") == []
    await desk.commit(first)
    assert (await desk.believed(), list(await desk.items(second))) == ([VAN], [KILN])


async def test_a_preview_that_repeats_a_memory_goes_with_it(desk):
    memory = await desk.believe(SECRET)
    desk.relate(SECRET, Relation.DUPLICATE, "It opens with quillfern")
    found = await desk.preview("It opens with quillfern", VAN)

    await erase(desk, "memory", memory.claim_id)

    assert await holding(desk, "quillfern") == []
    assert list(await desk.items(found)) == [VAN]


async def test_the_rest_of_an_import_can_still_be_committed_and_undone(desk):
    old = "My locker word is plain"
    desk.relate(old, Relation.UPDATE, SECRET)
    found = await desk.preview((old, "2020-01-01"), (SECRET, "2024-01-01"), VAN)
    items = await desk.items(found)
    await desk.commit(found, items[SECRET], items[VAN])

    await erase(desk, "proposal", items[SECRET].id)

    assert await holding(desk, "quillfern") == []
    assert (await desk.items(found))[old].history_of is None
    await desk.commit(found, items[old])
    assert await desk.believed() == [old, VAN]
    await desk.undo_import(found)
    assert await desk.believed() == []


@pytest.mark.parametrize(
    "edited",
    [f"{SECRET}.\n\n{KILN}.\n", f"{KILN}.\n\n{SECRET.upper()}!\n", f"{KILN}. {SECRET}.\n"],
    ids=["untouched", "restyled", "joined to a new sentence"],
)
async def test_a_sync_does_not_bring_it_back_from_notes_that_were_edited(desk, edited):
    found = await desk.preview_file(f"{SECRET}.\n", "notes.md")
    await desk.commit(found)
    (item,) = await desk.item_list(found)
    await erase(desk, "memory", item.claim_id)

    synced, again = await sync(desk, edited), await sync(desk, edited)

    assert [text.strip() for text in await desk.items(synced)] == [f"{KILN}."]
    assert again.status == "empty"
    assert await holding(desk, "quillfern") == []


async def test_a_sentence_that_format_8_cut_at_an_abbreviation_is_still_passed_over(desk):
    def as_released(tx):
        for piece in ("My dentist is Dr.", "Quillfern of Ghent."):
            digest = submissions.keyed(tx, "sentence", desk.workspace, hash_text(piece))
            tx.insert("forgotten", digest=digest, workspace=desk.workspace)

    await desk.ledger.write(as_released)
    found = await desk.preview_file(f"My dentist is Dr. Quillfern of Ghent. {KILN}.\n", "notes.md")
    assert [text.strip() for text in await desk.items(found)] == [f"{KILN}."]
    assert await holding(desk, "quillfern") == []


async def test_a_title_that_tells_it_goes_from_all_of_the_conversation_and_stays_away(desk):
    def export(*more):
        said = [SECRET, *(f"Crate {n} is full" for n in range(30)), *more]
        return json.dumps([chatgpt("Quillfern reminder", *said, id="c1"), chatgpt("Cars", VAN)])

    found = await desk.preview_file(export(), "conversations.json")
    await erase(desk, "proposal", (await desk.items(found))[SECRET].id)
    assert await holding(desk, "quillfern") == []

    assert list(await desk.items(await sync(desk, export(KILN)))) == [KILN]
    assert await holding(desk, "quillfern") == []
    assert (await desk.items(found))[VAN].title == "Cars"


async def test_said_anew_in_another_message_it_is_asked_again(desk):
    found = await desk.preview_file(f"{SECRET}\n", "notes.md")
    await erase(desk, "import", found.id)
    anew = await desk.preview_file(json.dumps([chatgpt("Pool", SECRET)]), "conversations.json")
    assert list(await desk.items(anew)) == [SECRET]


async def test_an_import_takes_its_staging_its_failures_and_its_known_source(desk):
    export = [chatgpt("Pool", SECRET, VAN), chatgpt("Yarrowgate", mapping=7)]
    found = await desk.preview_file(json.dumps(export), "brackenmoor.json")
    await desk.commit(found, (await desk.items(found))[VAN])
    assert found.status == "partial"
    assert all([await desk.count(table) for table in STAGING])

    await erase(desk, "import", found.id)

    assert [await desk.count(table) for table in (*STAGING, "turns", "submissions")] == [0] * 7
    assert await known_sources(desk) == []
    for word in ("quillfern", "yarrowgate", "brackenmoor", "van is"):
        assert await holding(desk, word) == [], word


async def test_an_import_names_the_same_words_that_came_another_way(desk):
    rejected = await desk.say(SECRET)
    await desk.decide(rejected, "REJECT")
    found = await desk.preview(SECRET)
    assert (await erase(desk, "import", found.id)).remaining_ids == [rejected.id]


async def test_an_import_that_is_under_way_cannot_write_itself_back(desk):
    import_id = await desk.begin(facts_csv(*(f"{SECRET} number {n}" for n in range(30))))
    await desk.read(import_id, stop_after=1)
    being_read = await desk.ledger.write(work.release)
    assert being_read

    await erase(desk, "import", import_id)
    for job in being_read:
        await desk.ledger.write(extractions.record, whole_turns(job))

    assert await desk.finish(import_id) is None
    assert await holding(desk, "quillfern") == []


@pytest.mark.parametrize("committed", [False, True])
async def test_a_restored_export_loses_its_history_too_and_does_not_restore_it_twice(
    desk, committed
):
    await desk.decide(await desk.say(SECRET), "EDIT", new_text="The word is tansy", reason="sorrel")
    await desk.believe(VAN)
    export, other = await desk.export(), desk.beside("other")
    await erase(desk, "workspace", desk.workspace)
    found = await other.preview_file(export, "export.jsonl")
    item = (await other.items(found))["The word is tansy"]
    if committed:
        await other.commit(found)

    await erase(other, "proposal", item.id)
    await other.preview_file(export, "export.jsonl")

    for word in ("quillfern", "tansy", "sorrel"):
        assert await holding(desk, word) == [], word


async def test_a_row_goes_with_its_other_cells_and_stays_out_however_it_is_read(desk):
    sheet = f"person,fact,place\nOttoline,{SECRET},brackenmoor\nBen,{VAN},here"
    found = await desk.preview_file(sheet, "a.csv")

    await erase(desk, "proposal", (await desk.item_list(found))[0].id)
    again = await desk.preview_file(sheet, "a.csv", me=["Ottoline"], columns={"place": "text"})

    assert list(await desk.items(again)) == [f"Ben: {VAN} (place: here)"]
    for word in ("quillfern", "brackenmoor"):
        assert await holding(desk, word) == []
