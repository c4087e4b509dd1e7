"""Erasing, on a real ledger. The proof is always the same: no file holds the words."""

import asyncio
import random
import sqlite3
from contextlib import closing

import pytest

from memwarden.bus.messages import Extracted
from memwarden.db import copies
from memwarden.errors import Conflict, NotFound
from memwarden.ledger import extractions, submissions, tokens, work
from memwarden.model.access import TokenRequest
from memwarden.model.claims import Claim, Extraction, Relation, Subject
from memwarden.model.erasure import Erasable
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden_services.erasure import erase as erasure
from memwarden_services.erasure import purging, removal
from memwarden_services.erasure.purging import Purger
from memwarden_services.erasure.removal import FREE_TEXT
from memwarden_services.intake import routes
from tests.support.desk import OWNER, Desk, whole_turns
from tests.support.erasing import SECRET, erase, holding, preview
from tests.support.shelf import Shelf

# Every table must be listed here. For a new one, make sure that an erase reaches it.
GO_WITH = {
    "proposals": "proposals memories vectors links contradictions accesses subjects facts "
    "drafts citations passages reassignments",
    "imports": "imports import_inputs",
}
"""A foreign key leads from each to a claim or an import, so their rows go with it."""
CLEARED_BY_NAME = "turns submissions effects perspectives repos work memory_words turn_words"
"""A trigger clears them, or `erase.py`, `removal.py` or `traces.py` does."""
WITHOUT_USERS_TEXT = """
    keys counters workspaces tokens events queue_sizes lessons rules forgotten erasures entities
    neighbours conflicts memory_counts unindexed_memories unindexed_turns unembedded graph_schema
    conflicts_elsewhere
    upkeep_runs mirrors erased_workspaces endings
"""


async def send(desk, **body):
    intake = prepare(Submission(**body), OWNER, desk.clock())
    return await desk.ledger.write(submissions.accept, desk.workspace, intake, OWNER)


async def converse(desk, messages, *claims):
    """Send messages, and find each claim in the turn that holds it to the letter."""
    await send(desk, messages=messages)
    for job in await desk.ledger.write(work.release):
        results = [
            Extraction(
                claims=[claim_in(turn.content, c) for c in claims if text_of(c) in turn.content]
            )
            for turn in job.turns
        ]
        recorded = await desk.ledger.write(
            extractions.record, Extracted(job_id=job.id, results=results)
        )
        for message in recorded.items:
            await desk.apply_verdict(await desk.judge(message))
    return {card.claim_text: card for card in await desk.pending()}


def text_of(claim):
    return claim if isinstance(claim, str) else claim["text"]


def claim_in(content, claim):
    text, more = text_of(claim), {} if isinstance(claim, str) else claim
    start = content.index(text)
    fields = {"text": text, "span": (start, start + len(text)), "confidence": 0.9} | more
    return Claim(**fields, reasoning="Said.")


async def test_every_table_is_accounted_for(desk):
    tables = set(await desk.ledger.read(removal.tables))
    listed = " ".join([*GO_WITH.values(), CLEARED_BY_NAME, WITHOUT_USERS_TEXT]).split()
    assert tables == {*listed, *(table for table, _, _ in FREE_TEXT)}

    def ancestors(db, table, seen=()):
        parents = db.column('SELECT "table" FROM pragma_foreign_key_list(:t)', t=table)
        return {table}.union(*(ancestors(db, p, (*seen, p)) for p in parents if p not in seen))

    for parent, children in GO_WITH.items():
        for table in children.split():
            assert parent in await desk.ledger.read(ancestors, table), table


async def test_a_memory_goes_with_its_versions_duplicates_and_reasons(desk):
    proposal = await desk.say(SECRET)
    first = await desk.decide(proposal, "EDIT", new_text="The word is brackenmoor", reason="tansy")
    await desk.undo(first)
    await desk.drain()
    approval = await desk.decide(proposal, "EDIT", new_text="My locker word is now sorrelwick")
    desk.relate("My locker word is now sorrelwick", Relation.DUPLICATE, "It opens with yarrowgate")
    duplicate = await desk.say("It opens with yarrowgate")
    other = await desk.say("The van is blue")
    await desk.decide(other, "APPROVE", reason="Nothing to do with: my locker word is quillfern")
    assert duplicate.status == "MERGED"
    assert await holding(desk, "quillfern")

    record = await erase(desk, "memory", approval.claim_id)

    assert record.claim_ids == [approval.claim_id, duplicate.id]
    assert record.purged_at
    for word in ("quillfern", "brackenmoor", "tansy", "sorrelwick", "yarrowgate", "locker"):
        assert await holding(desk, word) == [], word
    assert await desk.believed() == ["The van is blue"]
    assert [e.proposal_id for e in await desk.events("CLAIM_ERASED")] == [proposal.id, duplicate.id]
    with pytest.raises(Conflict, match="erased"):
        await desk.undo(approval)
    assert (await erase(desk, "memory", approval.claim_id)).id == record.id


async def test_claims_that_share_the_turn_keep_their_spans_and_echoes_go(desk):
    said = f"I keep bees 🐝. {SECRET}. I row on Sundays."
    echo = "Noted! Quillfern it is. Bees are wonderful."
    messages = [{"role": "user", "content": said}, {"role": "assistant", "content": echo}]
    await converse(desk, [{"role": "assistant", "content": "Your locker word is QUILLFERN. Hi."}])
    cards = await converse(desk, messages, "I keep bees", SECRET, "I row on Sundays")

    await erase(desk, "proposal", cards[SECRET].id)

    assert await holding(desk, "quillfern") == []
    for text in ("I keep bees", "I row on Sundays"):
        (source,) = (await desk.card(cards[text])).sources
        assert source.excerpt[slice(*source.span)] == text
        assert source.excerpt == said.replace(SECRET, "█" * len(SECRET))


async def test_text_without_spaces_goes_too(desk):
    await converse(desk, [{"role": "assistant", "content": "好的，我每周二去游泳馆。明白"}])
    proposal = await desk.say("我每周二去游泳馆")
    await erase(desk, "proposal", proposal.id)
    assert await holding(desk, "游泳") == []


async def test_a_part_takes_the_whole_that_it_was_split_from_but_not_its_siblings(desk):
    whole = await desk.say(f"I keep bees and {SECRET}")
    bees, secret = (await desk.decide(whole, "SPLIT", texts=["I keep bees", SECRET])).part_ids
    await desk.drain()

    await erase(desk, "proposal", secret)

    assert await holding(desk, "quillfern") == []
    (left,) = await desk.pending()
    assert left.id == bees
    assert left.source_excerpt.startswith("I keep bees and")


async def test_a_linked_memory_loses_the_terms_that_it_gained(desk):
    sibling = await desk.believe("My locker word is private")
    secret = await desk.believe(SECRET)
    assert "quillfern" in (await desk.memory(sibling.claim_id)).metadata.keywords

    await erase(desk, "memory", secret.claim_id)

    assert await holding(desk, "quillfern") == []
    assert (await desk.memory(sibling.claim_id)).text == "My locker word is private"


async def test_a_name_goes_with_the_only_claim_that_gave_it(desk):
    named = {"text": "My sister Ysolde sails", "subject": Subject(name="Ysolde", role="sister")}
    unnamed = {"text": "My sister is tall", "subject": Subject(role="sister")}
    cards = await converse(desk, [{"role": "user", "content": named["text"]}], named)
    await desk.decide(cards[named["text"]], "APPROVE")
    await converse(desk, [{"role": "user", "content": unnamed["text"]}], unnamed)

    await erase(desk, "proposal", cards[named["text"]].id)

    assert await holding(desk, "ysolde") == []
    assert [card.claim_text for card in await desk.pending()] == ["My sister is tall"]


async def test_the_other_side_of_a_conflict_or_a_replacement_carries_on(desk):
    old = await desk.believe("My locker word is plain")
    for other in ("My locker word is plain", "I have no locker"):
        desk.relate(SECRET, Relation.UPDATE, other)
    secret = await desk.say(SECRET)
    await desk.decide(secret, "SUPERSEDE")
    rival = await desk.say("I have no locker")
    assert rival.conflicts

    await erase(desk, "proposal", secret.id)

    assert await holding(desk, "quillfern") == []
    after = await desk.card(rival)
    assert (after.conflicts, after.risk_level) == ([], "MEDIUM")
    assert (await desk.memory(old.claim_id)).superseded_by is None


async def test_the_same_words_go_wherever_they_stand_but_other_claims_are_only_named(desk):
    rejected = await desk.say(SECRET)
    await desk.decide(rejected, "REJECT")
    longer = await desk.say(f"{SECRET} at the pool, and I swim daily")
    again = await desk.say(SECRET)

    record = await erase(desk, "proposal", again.id)

    assert set(record.claim_ids) == {rejected.id, again.id}
    assert record.remaining_ids == [longer.id]
    assert (await desk.card(longer)).source_excerpt == longer.claim_text


async def test_work_in_flight_cannot_write_it_back(desk):
    secret = await desk.believe(SECRET)
    await desk.submit(SECRET)
    (being_judged,) = await desk.extract()
    verdict = await desk.judge(being_judged)
    receipts = [await desk.submit(SECRET), await send(desk, text=f"{SECRET}. I keep bees.")]
    being_read = await desk.ledger.write(work.release)

    await erase(desk, "memory", secret.claim_id)
    assert await desk.apply_verdict(verdict) is None
    for job in being_read:
        assert (await desk.ledger.write(extractions.record, whole_turns(job))).items == []
    await desk.drain()

    assert await holding(desk, "quillfern") == []
    for receipt in receipts:
        ingest = await desk.ledger.read(routes._ingest, desk.workspace, receipt.id, OWNER)
        assert ingest.status == "done"
    assert [card.claim_text.strip() for card in ingest.proposals] == ["I keep bees."]


async def test_a_redelivered_submission_stays_erased(desk):
    receipt = await desk.submit(SECRET, message_id="m1")
    (job,) = await desk.ledger.write(work.release)

    await erase(desk, "submission", receipt.id)
    await desk.ledger.write(extractions.record, whole_turns(job))
    again = await desk.submit(SECRET, message_id="m1")

    assert (again.id, again.status) == (receipt.id, "done")
    assert await holding(desk, "quillfern") == []


async def test_a_submission_that_only_repeated_a_memory_leaves_that_memory(desk):
    memory = await desk.believe(SECRET)
    repeat = await desk.say(SECRET)

    record = await erase(desk, "submission", repeat.submission_id)

    assert record.remaining_ids == [memory.claim_id]
    assert len((await desk.memory(memory.claim_id)).sources) == 1


async def test_a_workspace_goes_whole_and_alone(desk):
    elsewhere = Desk(desk.ledger, desk.clock, "elsewhere")
    await elsewhere.believe("The van is blue")
    await desk.believe(SECRET, speaker="Ysolde", tags=["repo:tansy"])
    await desk.submit("Still unread: yarrowgate")

    record = await erase(desk, "workspace", desk.workspace)

    assert record.claim_count == 1
    for word in ("quillfern", "ysolde", "tansy", "yarrowgate"):
        assert await holding(desk, word) == [], word
    assert [event.type for event in await desk.events()] == ["WORKSPACE_ERASED"]
    assert await elsewhere.believed() == ["The van is blue"]
    assert (await desk.believe("I keep bees")).claim_id


async def test_a_workspaces_name_goes_but_still_leads_to_its_record_policy_and_tokens(desk):
    name = "ysolde@example.invalid"
    user = Desk(desk.ledger, desk.clock, name)
    asked = TokenRequest(name=f"page of {name}", role="reviewer", workspaces=[name, "shared"])
    page = await desk.ledger.write(tokens.issue, asked, OWNER)
    await desk.ledger.write(tokens.issue, asked, page)
    await erase(user, "memory", (await user.believe(SECRET)).claim_id)
    await user.set_policy("strict")

    async def erase_them():
        return await desk.ledger.write(erasure.erase, name, Erasable.WORKSPACE, name, page.actor)

    first = await erase_them()
    await Purger(desk.ledger).purge()

    assert await holding(desk, "ysolde") == []
    again = await erase_them()
    assert (again.id, again.target_id, again.actor) == (first.id, name, "reviewer:erased")
    assert [(e.type, e.workspace) for e in await user.events()] == [("WORKSPACE_ERASED", name)]
    holder = await desk.ledger.read(tokens.authenticate, page.token)
    assert [holder.may_enter(each) for each in (name, "shared", "default")] == [True, True, False]

    assert (await user.say("I had tea", 0.3)).status == "PENDING"
    assert (await desk.ledger.read(tokens.authenticate, page.token)).workspaces == asked.workspaces
    assert (await user.events())[0].type == "WORKSPACE_ERASED"


async def test_search_survives_more_erases_than_sqlite_has_index_levels(desk):
    def churn(tx):
        many = " ".join(f"term{n}" for n in range(3_000))
        tx.execute("INSERT INTO turn_words (rowid, text) VALUES (1, :many)", many=many)
        for _ in range(1_100):
            tx.execute("INSERT INTO turn_words (rowid, text) VALUES (2, 'quillfern')")
            tx.execute("DELETE FROM turn_words WHERE rowid = 2")
            purging.merge_word_indexes(tx)
        return tx.column("SELECT rowid FROM turn_words('term7 OR quillfern')")

    assert await desk.ledger.write(churn) == [1]


async def test_no_other_workspace_can_be_reached_by_id(desk):
    memory = await desk.believe(SECRET)
    with pytest.raises(NotFound):
        await erase(Desk(desk.ledger, desk.clock, "elsewhere"), "memory", memory.claim_id)


async def test_the_purge_waits_for_a_reader_and_takes_the_automatic_backups(desk):
    memory = await desk.believe(SECRET)
    copies.copy(desk.ledger.path, copies.automatic(desk.ledger.path, "format-1"))
    with closing(sqlite3.connect(desk.ledger.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM turns").fetchall()
        erasing = asyncio.create_task(erase(desk, "memory", memory.claim_id))
        await asyncio.wait([erasing], timeout=1)
        await desk.say("I keep bees")
        assert len(await desk.ledger.read(purging.pending_erasures)) == 1
    assert (await erasing).purged_at
    assert await holding(desk, "quillfern") == []


async def test_an_erase_stays_owed_until_every_service_has_done_its_part(desk):
    memory = await desk.believe(SECRET)
    await desk.ledger.write(erasure.erase, "default", Erasable.MEMORY, memory.claim_id, "owner")
    told = []

    async def stumbling(record):
        told.append(record.claim_ids)
        if len(told) == 1:
            raise OSError("not now")

    with pytest.raises(OSError, match="not now"):
        await Purger(desk.ledger, [stumbling]).purge()
    assert await desk.ledger.read(purging.pending_erasures)
    await Purger(desk.ledger, [stumbling]).purge()

    assert told == [[memory.claim_id]] * 2
    assert await desk.ledger.read(purging.pending_erasures) == []


async def test_a_full_stop_inside_a_sentence_hides_no_restatement(desk):
    await converse(desk, [{"role": "user", "content": "Would Dr. Aholainen be good as a dentist?"}])
    memory = await desk.believe("My dentist is Dr. Aholainen")
    await erase(desk, "memory", memory.claim_id)
    assert await holding(desk, "aholainen") == []


@pytest.mark.parametrize("kind", ["memory", "submission"])
async def test_a_keyword_goes_from_a_neighbour_that_saved_it_as_its_own(desk, kind):
    shelf = Shelf(desk)
    tram = await shelf.keep("My daughter Mia goes to school by tram")
    school = await desk.believe("My daughter Mia goes to Fenwhistle school")
    borrowed = (await desk.memory(tram)).metadata.keywords
    assert "Fenwhistle" in borrowed
    await shelf.edit(tram, metadata={"keywords": [*borrowed, "commute"]})

    await erase(desk, kind, school.claim_id if kind == "memory" else school.submission_id)

    assert await holding(desk, "fenwhistle") == []
    assert {"Mia", "commute"} <= {*(await desk.memory(tram)).metadata.keywords}


async def test_erasing_a_workspace_keeps_its_policy(desk):
    await desk.set_policy("strict")
    await erase(desk, "workspace", desk.workspace)
    assert (await desk.say("I had tea", 0.3)).status == "PENDING"


CLAIMS = [
    "My {thing} is Dr. {Name}",
    "{Name} St. John fixed the {thing} at 5 p.m. on Monday",
    "I keep the {thing} under the {name}",
    "Our {thing} (model no. 7, i.e. {Name}) costs approx. 40 euros",
    "The {thing} broke. {Name} mended it",
    "我的{thing}在{name}旁边",
]
RESTATEMENTS = [
    "{claim}",
    "So, to be clear: {CLAIM}! Anything else?",
    "Would Prof. {Name} know about the {thing}? {claim}.",
    "You said:\n- {claim}\n- that is all",
    "{shuffled}?",
    '"{claim}," I told them.',
]


async def test_no_file_holds_the_erased_words_wherever_they_were_repeated(desk):
    chance, shelf = random.Random(47), Shelf(desk)
    names, kept = [], []
    for number in range(36):
        name = "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(5))
        words = {"name": name, "Name": name.title(), "thing": f"gadget{number}"}
        claim = CLAIMS[number % len(CLAIMS)].format(**words)
        parts = claim.split()
        chance.shuffle(parts)
        words |= {"claim": claim, "CLAIM": claim.upper(), "shuffled": " ".join(parts)}
        forms = [form for form in RESTATEMENTS if claim.isascii() or "Prof" not in form]
        echo, other, note = (form.format(**words) for form in chance.sample(forms, 3))
        neighbour = f"The {words['thing']} is insured"
        messages = [("user", f"{neighbour}. {claim}."), ("assistant", echo)]
        cards = await converse(
            desk, [{"role": r, "content": c} for r, c in messages], neighbour, claim
        )
        await converse(desk, [{"role": chance.choice(["user", "assistant"]), "content": other}])
        kept.append((await desk.decide(cards[neighbour], "APPROVE", reason=note)).claim_id)
        if action := chance.choice(["APPROVE", "REJECT", "DEFER", None]):
            await desk.decide(cards[claim], action)
        keywords = (await desk.memory(kept[-1])).metadata.keywords
        await shelf.edit(kept[-1], metadata={"keywords": keywords})
        await desk.drain()
        shown = await preview(desk, "proposal", cards[claim].id)
        assert ({each.text for each in shown.claims}, shown.kept) == ({claim}, [])
        await desk.ledger.write(
            erasure.erase, desk.workspace, Erasable.PROPOSAL, cards[claim].id, "owner"
        )
        names.append(name)

    await Purger(desk.ledger).purge()

    assert [name for name in names if await holding(desk, name)] == []
    for memory_id in kept:
        (source,) = (memory := await desk.memory(memory_id)).sources
        assert source.excerpt[slice(*source.span)] == memory.text
