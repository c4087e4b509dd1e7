"""Putting an import right: its failed files, and its items."""

import pytest

from memwarden.errors import Conflict
from memwarden.model.ids import random_id
from memwarden_services.imports import inputs
from tests.support.importing import facts_csv

BEES, VAN = "I keep bees in São Paulo", "Our van is blue"


async def mend(desk, found, name, content):
    path = desk.folder / random_id("file")
    path.write_text(content)
    return await desk.act(inputs.retry, found, [inputs.Input(random_id("inp"), name, str(path))])


async def test_a_mended_file_of_another_name_clears_the_failure(desk):
    failed = await desk.preview_file("{]", "report.json")
    found = await mend(desk, failed, "facts.csv", facts_csv(VAN))
    assert (found.status, found.errors, found.name) == ("preview", [], "facts.csv")


async def test_an_empty_file_mends_nothing(desk):
    content = '[{"title": "Torn", "mapping": 1}, {"id": "c", "title": "Whole", "mapping": %s}]'
    said = '{"author": {"role": "user"}, "content": {"content_type": "text", "parts": ["I ski."]}}'
    partly = await desk.preview_file(content % f'{{"n": {{"message": {said}}}}}', "chats.json")
    found = await mend(desk, partly, "chats.json", "")
    assert (found.status, found.conversations) == ("partial", partly.conversations)
    assert "Torn" in [error.conversation for error in found.errors]


async def test_a_known_fact_that_is_said_twice_is_one_item(desk):
    await desk.believe(VAN)
    found = await desk.preview((VAN, "2020-01-01"), (VAN, "2021-01-01"))
    (item,) = await desk.item_list(found)
    assert (len(item.sources), bool(item.duplicate_of)) == (2, True)
    await desk.commit(found)
    assert len((await desk.memory(item.duplicate_of)).sources) == 3


async def test_an_edit_is_refused_if_it_is_stale_or_repeats_another_item(desk):
    found = await desk.preview(BEES, VAN)
    (bees,) = await desk.item_list(found, q="SAO")
    with pytest.raises(Conflict, match="already says"):
        await desk.edit(found, bees, text=VAN)
    await desk.edit(found, bees, text="I keep wasps", seen_text=BEES)
    with pytest.raises(Conflict, match="has changed"):
        await desk.edit(found, bees, text="I keep ants", seen_text=BEES)


async def test_a_type_that_was_chosen_becomes_a_tag(desk):
    found = await desk.preview(VAN)
    (item,) = await desk.item_list(found)
    await desk.edit(found, item, category="Projects")
    await desk.commit(found)
    assert (await desk.memory((await desk.card(item)).claim_id)).metadata.tags[-1] == "projects"
