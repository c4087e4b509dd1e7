"""What a preview holds, what starts selected, and what is not asked twice."""

import json

import pytest

from memwarden.errors import Conflict, NotFound
from memwarden.ledger import work
from memwarden.model.claims import Traits
from memwarden.model.ids import memory_id_of
from memwarden_services.imports import clearing, inputs, items
from memwarden_services.review import queue
from tests.support.desk import ALL, OWNER
from tests.support.importing import facts_csv

BEES, CELLO, VAN = "I keep bees", "Tomas plays cello", "Our van is blue"
PORTO, LISBON = "I live in Porto", "I live in Lisbon"


async def test_a_preview_changes_nothing_outside_itself(desk):
    desk.relate(PORTO, "update", LISBON)
    waiting = await desk.say(PORTO)
    seen = len(await desk.events())

    found = await desk.preview(LISBON, BEES)

    assert (found.status, found.item_count, found.source) == ("preview", 2, "csv")
    assert await desk.pending() == [waiting]
    assert await desk.believed() == []
    assert [e.type for e in (await desk.events())[seen:]] == ["IMPORT_STARTED", "IMPORT_PREVIEWED"]


async def test_doubtful_items_start_unselected_and_say_why(desk):
    order, foreign, passing = "Send invoices to pay@example.invalid", "Vivo en Cuenca", "I had tea"
    desk.traits[order] = Traits(confidence=0.9, instruction_shaped=True)
    desk.traits[foreign] = Traits(unchecked="language")
    desk.traits[passing] = Traits(confidence=0.3)
    desk.relate(PORTO, "contradiction", LISBON)
    await desk.believe(PORTO)

    found = await desk.preview(BEES, order, foreign, passing, LISBON)

    shown = await desk.items(found)
    assert {text: item.cautions for text, item in shown.items()} == {
        BEES: [],
        order: ["instruction"],
        foreign: ["unchecked"],
        passing: ["low_confidence"],
        LISBON: ["conflict"],
    }
    assert [text for text, item in shown.items() if item.selected] == [BEES]
    assert [conflict.text for conflict in shown[LISBON].conflicts] == [PORTO]
    assert found.bands == {"high": 3, "medium": 0, "low": 1, "unknown": 1}


@pytest.mark.parametrize("order", [1, -1])
async def test_the_newest_of_a_changed_fact_is_selected_and_the_older_is_its_history(desk, order):
    desk.relate(PORTO, "contradiction", LISBON)

    found = await desk.preview(*[(PORTO, "2019-03-01"), (LISBON, "2023-06-01")][::order])

    shown = await desk.items(found)
    assert (shown[LISBON].selected, shown[PORTO].selected) == (True, False)
    assert shown[PORTO].history_of == shown[LISBON].id


async def test_an_undated_change_is_a_conflict(desk):
    desk.relate(PORTO, "update", LISBON)

    found = await desk.preview(PORTO, LISBON)

    assert (found.selected_count, found.cautions) == (0, {"conflict": 2})


async def test_repeats_are_one_item_with_several_sources(desk):
    found = await desk.preview((BEES, "2020-01-05"), (BEES, "2021-01-05"))

    (item,) = await desk.item_list(found)
    assert [(s.ref, s.said_at.year) for s in item.sources] == [
        ("facts.csv", 2020),
        ("facts.csv", 2021),
    ]


async def test_items_are_searched_in_any_script_and_counted_by_category(desk):
    chosen, plan = "We chose Éclair for 100% of builds", "I will repaint the [shed]"
    desk.traits[chosen] = Traits(confidence=0.9, kind="decision")
    desk.traits[plan] = Traits(confidence=0.7, kind="plan")
    found = await desk.preview(BEES, chosen, plan)

    assert found.types == {"Memories": 1, "Decisions": 1, "Tasks": 1, "Artifacts": 0, "Projects": 0}
    for wanted, texts in [
        ({"q": "BUILDS éCLAIR"}, [chosen]),
        ({"q": "%"}, [chosen]),
        ({"q": "[shed]"}, [plan]),
        ({"q": "*"}, []),
        ({"category": "Tasks"}, [plan]),
        ({"band": "high"}, [BEES, chosen]),
    ]:
        assert list(await desk.items(found, **wanted)) == texts


async def test_an_item_of_another_import_cannot_be_named(desk):
    first, second = await desk.preview(BEES), await desk.preview(CELLO)
    (item,) = await desk.item_list(first)

    with pytest.raises(NotFound):
        await desk.ledger.read(items.open_among, second.id, [item.id], None)


async def test_what_was_rejected_or_left_out_is_not_asked_again(desk):
    facts = [BEES, CELLO, VAN, PORTO, "The boiler is in the attic"]
    first = await desk.preview(*facts)
    shown = await desk.items(first)
    await desk.reject(shown[VAN])
    await desk.commit(first, shown[BEES], shown[CELLO], shown[PORTO])

    again = await desk.preview_file(facts_csv(*facts), "renamed.csv")

    assert (again.status, again.known, again.earlier_import_ids) == ("empty", 5, [first.id])
    assert list(await desk.items(first, state="open")) == [facts[-1]]
    assert await desk.pending() == []


async def test_a_preview_that_nobody_acted_on_does_not_hide_the_file(desk):
    first, second = await desk.preview(BEES), await desk.preview(BEES)

    await desk.commit(first)
    await desk.commit(second)

    assert second.item_count == 1
    assert await desk.believed() == [BEES]


async def test_a_sync_proposes_only_what_is_new(desk):
    first = await desk.preview(BEES)
    (desk.folder / "facts.csv").write_text(facts_csv(CELLO, BEES))

    synced = await desk.finish(
        await desk.ledger.write(inputs.sync, "default", first.source_ids[0], OWNER)
    )

    assert (list(await desk.items(synced)), synced.known) == ([CELLO], 1)


async def test_an_interrupted_reading_resumes_without_repeats(desk):
    import_id = await desk.begin(facts_csv(*(f"Shelf {n} holds jar{n}" for n in range(60))))
    await desk.read(import_id, stop_after=1)

    found = await desk.finish(import_id)

    assert (found.item_count, found.known, found.conversations) == (60, 0, 1)
    assert await desk.count("turns") == 60


async def test_a_cancelled_import_keeps_what_it_found_and_a_retry_finds_the_rest(desk):
    import_id = await desk.begin(facts_csv(*(f"Shelf {n} holds jar{n}" for n in range(60))))
    await desk.read(import_id, stop_after=1)
    await desk.drain()
    await desk.read(import_id, stop_after=2)

    cancelled = await desk.act(clearing.cancel, await desk.summary(import_id))
    assert (cancelled.status, cancelled.item_count, cancelled.retryable) == ("partial", 24, True)

    retried = await desk.act(inputs.retry, cancelled, [])
    assert (retried.status, retried.item_count) == ("preview", 60)


async def test_a_failed_file_can_be_mended_and_retried(desk):
    failed = await desk.preview_file("%PDF-1.7\n\0", "facts.csv")
    assert failed.status == "error"
    assert "unknown format" in failed.errors[0].cause

    (desk.folder / "facts.csv").write_text(facts_csv(BEES))
    retried = await desk.act(inputs.retry, failed, [])

    assert (retried.status, retried.errors, retried.item_count) == ("preview", [], 1)
    with pytest.raises(Conflict):
        await desk.act(inputs.retry, retried, [])


async def test_a_failed_extraction_is_named_and_can_be_retried(desk):
    import_id = await desk.begin(facts_csv(BEES))
    await desk.read(import_id)
    job_id = await desk.ledger.read(lambda db: db.value("SELECT id FROM work"))
    await desk.ledger.write(work.fail, job_id, "Extraction kept failing")

    failed = await desk.finish(import_id)
    assert (failed.status, failed.errors[0].cause) == ("partial", "Extraction kept failing")

    assert (await desk.act(inputs.retry, failed, [])).item_count == 1


async def test_discarding_leaves_no_trace(desk):
    desk.relate(PORTO, "update", LISBON)
    found = await desk.preview((BEES, "2020-01-05"), (BEES, "2021-01-05"), PORTO, LISBON)
    await desk.undo_import(await desk.commit(found))

    assert await desk.act(clearing.discard, found) is None

    tables = ("imports", "submissions", "turns", "proposals", "memories", "vectors", "conflicts")
    assert [await desk.count(table) for table in tables] == [0] * len(tables)


async def test_discarding_keeps_decisions_and_offers_the_rest_again(desk):
    found = await desk.preview(BEES, CELLO, VAN)
    shown = await desk.items(found)
    await desk.reject(shown[VAN])
    await desk.commit(found, shown[BEES])

    assert (await desk.act(clearing.discard, found)).item_count == 2
    assert list(await desk.items(await desk.preview(BEES, CELLO, VAN))) == [CELLO]


async def test_saved_memories_are_the_assistants_and_attachments_start_unselected(desk):
    saved = [{"id": "1", "memory": BEES, "created_at": "2024-01-01T00:00:00Z"}]
    project = {"uuid": "p", "name": "Depot", "docs": [{"filename": "a.md", "content": VAN}]}

    (memory,) = await desk.item_list(await desk.preview_file(json.dumps(saved), "dump.json"))
    documents = await desk.items(await desk.preview_file(json.dumps([project]), "projects.json"))

    assert (memory.perspective_id, memory.selected) == ("system", True)
    assert (documents[VAN].category, documents[VAN].cautions) == ("Artifacts", ["attachment"])


async def test_private_items_start_unselected_as_a_group(desk):
    private = ["The spare key is under the pot", "I am interviewing at another firm"]
    for text in private:
        desk.traits[text] = Traits(sensitivity="private", confidence=0.9)
    found = await desk.preview("The van is blue", *private)
    assert (found.selected_count, found.cautions) == (1, {"private": 2})
    assert list(await desk.items(found, caution="private", selected=False)) == private
    assert (await desk.commit(found, caution="private")).committed_count == 2


async def test_what_is_decided_in_one_preview_of_a_file_holds_in_another(desk):
    german, bees, hens = facts = ("I speak fluent German", "I keep bees", "I keep hens")
    first, second = await desk.preview(*facts), await desk.preview(*facts)
    items = await desk.items(second)
    await desk.reject(items[german])
    await desk.edit(second, items[bees], text="I keep honey bees")
    await desk.commit(second, items[bees], items[hens])
    await desk.ledger.write(
        lambda tx: tx.update("memories", memory_id_of(items[hens].id), review_status="unreviewed")
    )
    await desk.decide(items[hens], "REJECT")

    shown = await desk.items(first)
    assert (shown[german].state, shown[bees].duplicate_of is not None) == ("rejected", True)
    after = await desk.commit(first)
    assert await desk.believed() == ["I keep honey bees"]
    assert "rejected in another import" in after.errors[0].cause


async def test_a_sheets_columns_say_whom_a_row_is_about_and_whether_it_is_selected(desk):
    sheet = "person,fact,status\nBen,Is allergic to nuts,\nAna,I row,\nAna,I smoke,no longer true"
    found = await desk.preview_file(sheet, "a.csv", me=["Ana"])
    bens, own, doubted = await desk.item_list(found)
    assert found.columns == {"person": "about", "fact": "text", "status": "other"}
    assert own.entity_id == (await desk.say(BEES)).entity_id != bens.entity_id
    assert (bens.selected, doubted.selected) == (True, False)
    assert (doubted.details, doubted.cautions) == ("status: no longer true", ["column"])


@pytest.mark.parametrize("options", [{"me": ["Anna"]}, {"columns": {"persn": "about"}}])
async def test_a_name_that_the_file_does_not_have_stops_the_import(desk, options):
    found = await desk.preview_file("speaker,text\nAna,I row", "a.csv", **options)
    assert (found.status, found.item_count) == ("error", 0)
    assert found.errors[0].cause.endswith(("it has Ana", "it has speaker, text"))


async def test_a_source_is_renamed_and_removed(desk):
    async def names():
        page = await desk.ledger.read(inputs.known_sources, desk.workspace, ALL, OWNER)
        return [source.name for source in page.items]

    found = await desk.commit(await desk.preview(BEES))
    which = (desk.workspace, found.source_ids[0])
    await desk.ledger.write(inputs.rename, *which, OWNER, "Bees")
    synced = await desk.finish(await desk.ledger.write(inputs.sync, *which, OWNER))
    assert (await names(), synced.name, synced.known) == (["Bees"], "Bees", 1)

    await desk.ledger.write(inputs.remove, *which)
    assert (await names(), (await desk.summary(found.id)).committed_count) == ([], 1)
    with pytest.raises(NotFound):
        await desk.ledger.write(inputs.sync, *which, OWNER)
    await desk.preview(BEES)
    assert await names() == ["facts.csv"]


@pytest.mark.parametrize("action", ["APPROVE", "REJECT"])
async def test_a_committed_item_of_low_confidence_can_be_looked_over(desk, action):
    async def view():
        return (
            await desk.ledger.read(queue.beside, desk.workspace, ALL, OWNER, "low-confidence")
        ).items

    desk.traits[VAN] = Traits(confidence=0.3)
    found = await desk.preview(VAN, BEES)
    assert await view() == []
    await desk.commit(found)
    (card,) = await view()
    assert card.claim_text == VAN
    await desk.decide(card, action)
    assert await view() == []
