"""The four formats of export, and the way back from JSON Lines."""

import csv
import io
import json
import re

import pytest
from markdown_it import MarkdownIt

from memwarden.ledger import claims, conflicts
from memwarden.ledger.graph import views
from memwarden.ledger.journal import Author
from memwarden.model.graph import EntityMerge, EntitySplit, Link, NewEntity
from memwarden.model.palace import Plan
from memwarden_services.exports import routes
from memwarden_services.exports.formats import WRITERS
from memwarden_services.graph import splitting, writes
from memwarden_services.imports import clearing
from memwarden_services.memories import history, queries
from memwarden_services.palaces import palaces
from tests.support.desk import ALL, OWNER
from tests.support.graph_desk import GraphDesk
from tests.support.upkeep import run

BEES, CELLO, VAN, TEA = "I keep bees", "Tomas plays cello", "Our van is blue", "I had tea"
PORTO, LISBON, RED = "I live in Porto", "I live in Lisbon", "Our van is red"


@pytest.fixture
async def lived_in(desk):
    """A workspace with a claim of every standing."""
    desk.relate(PORTO, "update", LISBON)
    desk.relate(VAN, "contradiction", RED)
    await desk.believe(PORTO, said_at="2019-02-01T10:00:00+01:00", source={"ref": "chat:1"})
    await desk.decide(await desk.say(LISBON, said_at="2021-02-01T10:00:00Z"), "SUPERSEDE")
    await desk.decide(await desk.say(PORTO, said_at="2024-02-01T10:00:00Z"), "SUPERSEDE")
    bees = await desk.say(BEES, tags=["garden"])
    await desk.undo(await desk.decide(bees, "APPROVE"))
    await desk.decide(bees, "EDIT", new_text="I keep honey bees", reason="More exact")
    await desk.believe(CELLO, speaker="Mirela")
    await desk.say(CELLO, speaker="Mirela", by=await desk.token("agent"))
    await desk.say(TEA, 0.3, keep=True)
    await desk.believe(VAN)
    await desk.decide(await desk.say(RED), "CONTRADICT")
    await desk.decide(await desk.say("The boiler is new"), "REJECT")
    await desk.say("The attic is dry")
    await desk.commit(await desk.preview("The shed has a tin roof"))
    router = await desk.believe("The router is in the hall")
    await desk.ledger.write(claims.record_accesses, {router.claim_id: 12})
    await run(desk, "reflection")
    (to_core,) = [card for card in await desk.pending() if card.cites]
    await desk.decide(to_core, "APPROVE")
    plan = Plan(name="Home", rooms=[{"name": "Hall", "memory_ids": [router.claim_id]}])
    await desk.ledger.write(palaces.build, desk.workspace, Author.person(OWNER), plan)
    return desk


async def picture(desk):
    """All that a reviewer can see of a workspace, with each id replaced by its place in it."""

    def look(db):
        query = "SELECT id FROM memories WHERE workspace = :name AND state != 'withdrawn'"
        ids = db.column(f"{query} ORDER BY number", name=desk.workspace)
        seen = [queries.get(db, desk.workspace, each, OWNER) for each in ids]
        seen += [step for each in ids for step in history.of(db, desk.workspace, each, OWNER)]
        opened = conflicts.contradictions(db, desk.workspace, ALL, status="open").items
        seen += palaces.listed(db, desk.workspace)
        uses = db.rows(
            f"""
            SELECT a.count, a.last_at, t.keep FROM claims AS c JOIN turns AS t ON t.id = c.turn_id
            LEFT JOIN accesses AS a ON a.number = c.number WHERE c.memory_id IN ({query})
            """,
            name=desk.workspace,
        )
        # An export holds neither a conversation's title nor how a palace came to be.
        left_out = {"links": True, "relevance": True, "source": {"title"}}
        left_out |= {"sources": {"__all__": {"title"}}}
        shown = [
            each.model_dump_json(exclude={"version"} if hasattr(each, "rooms") else left_out)
            for each in seen + opened
        ]
        return shown + sorted(map(str, uses))

    lines = await desk.ledger.read(look) + [p.claim_text for p in await desk.pending()]
    places = {}
    return [
        re.sub(r"_[0-9a-f]{20}", lambda id_: str(places.setdefault(id_[0], len(places))), line)
        for line in lines
    ]


async def test_a_round_trip_restores_memories_sources_and_history(lived_in):
    first, second = lived_in.beside("first"), lived_in.beside("second")
    await first.set_policy("flow")

    found = await first.preview_file(await lived_in.export(), "export.jsonl")
    assert (found.status, found.source) == ("preview", "memwarden")
    assert await picture(first) == []

    await first.commit(found, selected=True)
    await second.commit(await second.preview_file(await first.export(), "export.jsonl"))

    original = await picture(lived_in)
    assert await picture(first) == original
    assert await picture(second) == original


async def test_a_restore_can_be_made_piecemeal_undone_and_discarded(lived_in):
    copy, decisions = lived_in.beside("copy"), await lived_in.count("decisions WHERE NOT restored")
    found = await copy.preview_file(await lived_in.export(), "export.jsonl")
    for item in reversed(await copy.item_list(found)):
        await copy.commit(found, item)
    assert await picture(copy) == await picture(lived_in)

    await copy.undo_import(found)
    assert await picture(copy) == []
    assert await copy.count("decisions WHERE restored") == 0
    assert await copy.count("decisions WHERE workspace = 'default'") == decisions

    await copy.commit(found)
    assert await picture(copy) == await picture(lived_in)
    assert await copy.act(clearing.discard, await copy.undo_import(found)) is None


async def test_a_round_trip_restores_the_graph(desk):
    async def write(change, request):
        await desk.ledger.write(change, "default", OWNER, request)
        await desk.drain()
        for proposal in await desk.pending():
            await desk.decide(proposal, "APPROVE")

    def entities(db, workspace):
        query = "SELECT id FROM entities WHERE workspace = :name AND merged_into IS NULL"
        found = filter(None, (views.describe(db, e) for e in db.column(query, name=workspace)))
        return sorted(
            (e.name, e.type, e.aliases, e.properties, len(views.edges_at(db, [e.id])))
            for e in found
        )

    await write(writes.create, NewEntity(type="Person", name="Ana", aliases=["Annie"]))
    await write(writes.create, NewEntity(type="Person", name="Ana Ruiz"))
    await write(writes.create, NewEntity(type="Project", name="Heron"))
    await write(writes.relate, Link(source="Ana", target="Heron"))
    await write(writes.merge, EntityMerge(source="Ana", into="Ana Ruiz"))
    copy = desk.beside("copy")

    await copy.commit(await copy.preview_file(await desk.export(), "export.jsonl"))

    original = await desk.ledger.read(entities, "default")
    assert [entity[0] for entity in original] == ["Ana Ruiz", "Heron"]
    assert await desk.ledger.read(entities, "copy") == original


async def test_what_a_workspace_already_has_is_not_restored_twice(lived_in):
    copy, exported = lived_in.beside("copy"), await lived_in.export()
    await copy.commit(await copy.preview_file(exported, "export.jsonl"))

    for desk in (lived_in, copy):
        again = await desk.preview_file(exported, "export.jsonl")
        assert (again.status, again.known) == ("empty", exported.count("\n"))
    assert (await copy.preview("The shed has a tin roof")).status == "empty"


async def test_an_export_is_read_with_the_same_distrust_as_any_file(desk):
    await desk.believe(BEES)
    await desk.believe(CELLO)
    bees, cello = map(json.loads, (await desk.export()).splitlines())
    secret = "ghp_" + "a1B2" * 9
    bees["text"] += f" {secret}"
    cello["sources"][0]["span"] = [0, 999]
    copy, edited = desk.beside("copy"), f"{json.dumps(bees)}\n{json.dumps(cello)}\n"

    found = await copy.preview_file(edited, "export.jsonl")
    refused = await copy.preview_file(edited, "export.jsonl", by=await desk.token("app"))

    (item,) = await copy.item_list(found)
    assert item.claim_text.startswith(f"{BEES} [REDACTED")
    assert "span" in found.errors[0].cause
    assert (refused.status, refused.item_count) == ("error", 0)


async def test_the_other_formats_hold_the_current_memories_and_can_be_imported(lived_in):
    current = await lived_in.believed()

    rows = csv.DictReader(io.StringIO((await lived_in.export("csv")).lstrip("\ufeff")))
    entities = map(json.loads, (await lived_in.export("mcp")).splitlines())
    bullets = re.findall(r"^- (.*) \*\(", await lived_in.export("markdown"), re.MULTILINE)

    assert sorted(row["memory"] for row in rows) == current
    assert sorted(text for entity in entities for text in entity["observations"]) == current
    assert sorted(bullets) == current
    for export_format in ("csv", "mcp"):
        copy = lived_in.beside(export_format)
        found = await copy.preview_file(await lived_in.export(export_format), "export")
        assert found.item_count == len(current)


async def test_text_stays_text_in_a_spreadsheet_and_in_markdown(desk):
    texts = ['=HYPERLINK("x")', "+1 for rye", "@home;=2", "<b>x</b> ![a](b)\n# c", "1. `d` *e*"]
    for text in texts:
        await desk.believe(text, speaker="-Olu")

    rows = list(csv.reader(io.StringIO(await desk.export("csv"))))
    html = MarkdownIt().render(await desk.export("markdown"))

    assert len(rows) == len(texts) + 1
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))]
    assert set(re.findall(r"<(\w+)", html)) == {"h1", "ul", "li", "em"}
    assert html.count("<li>") == html.count("<em>") == len(texts)


async def test_an_export_holds_one_instant(desk, monkeypatch):
    monkeypatch.setattr(routes, "_PAGE", 1)
    await desk.believe(BEES)
    waiting = await desk.say(VAN)
    before = await desk.export()

    with desk.ledger.snapshot() as db:
        pages = routes.written(db, desk.workspace, WRITERS["jsonl"]())
        begun = next(pages) + next(pages)
        await desk.decide(waiting, "APPROVE")
        await desk.believe(CELLO)
        assert begun + "".join(pages) == before


async def test_an_entity_that_was_split_comes_back_as_two(desk):
    graph, copy = GraphDesk(desk), desk.beside("copy")
    await graph.believe("Sam works at Acme", name="Sam")
    other = await graph.believe("Ana reports to Sam", name="Ana")
    await graph.write(splitting.split, EntitySplit(entity="Sam", memory_ids=[other.claim_id]))
    await copy.commit(await copy.preview_file(await desk.export(), "export.jsonl"))
    assert await GraphDesk(copy).names(name="Sam") == ["Sam", "Sam"]
