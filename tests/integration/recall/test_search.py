import pytest

from memwarden.bus.messages import Verdict
from memwarden.errors import Forbidden
from memwarden.ledger import claims
from memwarden.model.claims import Traits
from memwarden.model.lifecycle import ClaimState
from memwarden_services.recall import candidates
from memwarden_services.recall.service import embed_pending
from tests.support.desk import Desk
from tests.support.shelf import BAG, Bag, Shelf


async def test_words_are_found_in_any_script_and_spelling(shelf):
    cases = {
        "Zoë runs a café in Łódź.": ["zoe", "CAFE", "lodz", "running"],
        "我每周二去游泳馆": ["游泳", "周二去哪里", "馆"],
        "我养了一只猫": ["我的猫是什么"],
        "週末はラーメンを作ります": ["ラーメン", "週末は何をしますか", "ﾗｰﾒﾝ"],
        "The proxy logs ERR_CONN_42 at dawn.": ["ERR_CONN_42", "conn", '"ERR_CONN_42" OR NEAR(*'],
        "Я работаю в больнице": ["больница", "работает"],
        "Ich habe eine Katze": ["Katzen"],
        "J'adore les chevaux": ["cheval"],
        "Mi hermana trabaja en dos hospitales": ["¿dónde trabajan?", "hospital"],
        "제 차는 흰색이에요": ["내 차가 뭐야"],
        "My manager likes short reports.": ["who is my boss", "Supervisor"],
        "We bought a canoe.": ["buy", "canoes", "text:canoe^ -{'"],
    }
    for text in cases:
        await shelf.keep(text)
    for text, queries in cases.items():
        for query in queries:
            assert await shelf.found(query, model=None) == [text], query
    for query in ['"', "AND OR NOT", "*", "\x00", "quantum", "我的天气", "雨が降りますか"]:
        assert await shelf.found(query, model=None) == [], query


async def test_the_whole_identifier_goes_before_its_parts(shelf):
    await shelf.keep("ERR_CONN_42 means a full pool.")
    await shelf.keep("ERR_CONN_43 means 42 retries.")
    assert (await shelf.found("ERR_CONN_42"))[0] == "ERR_CONN_42 means a full pool."


async def test_speaker_time_and_tags_find_what_the_text_does_not_say(shelf):
    await shelf.keep("I tried archery.", speaker="Noor", said_at="2029-03-04T10:00:00Z")
    await shelf.keep("I tried fencing.", speaker="Piet", said_at="2029-08-20T10:00:00Z")
    await shelf.keep("Backups run nightly.", claim={"tags": ["ops-runbook"]})
    assert (await shelf.found("What did Noor try?"))[0] == "I tried archery."
    assert await shelf.found("Piet") == ["I tried fencing."]
    assert await shelf.found("in March") == ["I tried archery."]
    assert await shelf.found("on 20 August 2029") == ["I tried fencing."]
    await shelf.keep("I am tall.")
    for query in ("Who am I?", "What do you know about the user?"):
        assert "I am tall." in await shelf.found(query)
    assert await shelf.found("runbook") == ["Backups run nightly."]
    assert await shelf.found("Noor's opinion of quasars") == []
    await shelf.keep("I owe Noor money.", speaker="Piet")
    assert await shelf.found("Tell me about Noor") == ["I tried archery.", "I owe Noor money."]


async def test_the_explanation_adds_up_to_the_score(shelf):
    faded = await shelf.keep("I collect old maps.", speaker="Noor")
    shelf.desk.clock.advance(days=60)
    await shelf.keep("I collect old coins.", speaker="Noor")
    fresh, old = (await shelf.search("What does Noor collect?")).items
    why = old.explanation
    assert (old.id, why.matched) == (faded, ["Noor", "collect"])
    assert old.score == pytest.approx(sum(why.parts.values()) * why.factors["relevance"], abs=1e-3)
    assert fresh.score > old.score


async def test_the_question_before_lifts_an_answer_but_matches_nothing_itself(desk, shelf):
    cards = await shelf.talk(
        ("Piet", "How is the pottery going?"),
        ("Noor", "[I finished three last week.]"),
        ("Piet", "And the marathons?"),
        ("Noor", "[I finished two last year.]"),
    )
    for card in cards:
        await desk.decide(card, "APPROVE")
    assert (await shelf.found("finished pottery", model=None))[0] == cards[0].claim_text
    assert (await shelf.found("finished marathons", model=None))[0] == cards[1].claim_text
    assert await shelf.found("pottery") == await shelf.found("Noor pottery") == []


async def test_words_that_wait_or_were_rejected_change_no_score(desk, shelf):
    secret, plain = await shelf.talk(("Piet", "[I take lithium.]"), ("Noor", "[I grow leeks.]"))
    await desk.decide(plain, "APPROVE")
    for _ in ("waiting", "rejected"):
        guessed, missed = [
            await shelf.search(f"leeks {w}", model=None) for w in ("lithium", "zinc")
        ]
        assert guessed.items == missed.items != []
        assert await shelf.found("lithium") == []
        if guessed.pending:
            assert guessed.oldest_pending_at == secret.created_at
            await desk.decide(secret, "REJECT")


async def test_the_index_follows_edit_archive_undo_and_deletion(desk, shelf):
    memory_id = await shelf.keep("I drive a Volvo.")
    edited = await shelf.edit(memory_id, text="I ride a tandem.")
    assert (await shelf.found("Volvo"), await shelf.found("tandem")) == ([], ["I ride a tandem."])
    await desk.undo(edited.decision)
    assert (await shelf.found("Volvo"), await shelf.found("tandem")) == (["I drive a Volvo."], [])
    await shelf.archive(memory_id)
    assert await shelf.found("Volvo") == []
    assert await shelf.found("Volvo", state="archived") == ["I drive a Volvo."]
    await shelf.ledger.write(lambda tx: tx.execute("DELETE FROM memories").rowcount)
    assert await shelf.ledger.read(lambda db: db.column("SELECT text FROM memory_words")) == []


async def test_terms_gained_from_a_sibling_last_only_while_it_has_them(shelf):
    await shelf.keep("The staging database runs Postgres.")
    sibling = await shelf.keep("The staging database runs Postgres with pgbouncer.")
    assert len(await shelf.found("pgbouncer", model=None)) == 2
    await shelf.edit(sibling, text="The staging database is small.")
    assert await shelf.found("pgbouncer", model=None) == []


async def test_one_workspace_changes_nothing_in_another(desk, shelf):
    await shelf.keep("I keep bees.")
    await shelf.keep("I keep goats and sell honey.")
    before = await shelf.search("Noor bees honey")
    other = Shelf(Desk(desk.ledger, desk.clock, "other"))
    for number in range(5):
        await other.keep(f"Hive {number} has bees.", speaker="Noor")
    await other.desk.say("I fear wasps.")
    assert await shelf.search("Noor bees honey") == before
    assert await shelf.found("hive") == await other.found("goats") == []


async def test_filters_hold_for_lists_and_for_search(desk, shelf):
    agent = await desk.token("agent")
    await shelf.keep("Tea is at four.", claim={"tags": ["Home"]})
    await shelf.keep("Tea comes from Assam.", by=agent, confidence=0.7)
    await desk.say("Tea was cold today.", 0.3)
    about_noor = await desk.believe("I sell tea.", speaker="Noor")
    await shelf.keep("Tea is sold loose.", confidence=None)
    cases = [
        ({"tag": "home"}, "Tea is at four."),
        ({"source_kind": "agent"}, "Tea comes from Assam."),
        ({"agent_id": "agent", "min_confidence": 0.7}, "Tea comes from Assam."),
        ({"confidence_level": "medium"}, "Tea comes from Assam."),
        ({"confidence_level": "low"}, "Tea was cold today."),
        ({"confidence_level": "unknown"}, "Tea is sold loose."),
        ({"review_status": "unreviewed", "store": "episodic"}, "Tea was cold today."),
        ({"entity_id": about_noor.entity_id}, "I sell tea."),
        ({"perspective_id": "speaker:Noor"}, "I sell tea."),
    ]
    for filters, text in cases:
        assert await shelf.listed(**filters) == await shelf.found("tea", **filters) == [text]
    with pytest.raises(Forbidden):
        await shelf.search("tea", viewer=agent, review_status="rejected")


async def test_common_words_are_bounded_yet_hide_nothing(desk, shelf, monkeypatch):
    monkeypatch.setattr(candidates, "_MOST_POSTINGS", 4)
    await shelf.keep("The green boat leaks.", claim={"tags": ["first"]})
    for number in range(6):
        await desk.say(f"Boat {number} sank.", 0.3)
        await desk.say(f"Door {number} is green.", 0.3)
    assert (await shelf.found("green boat", model=None))[0] == "The green boat leaks."
    assert await shelf.found("boat", model=None, tag="first") == ["The green boat leaks."]
    first = await shelf.search("sank", limit=4)
    rest = await shelf.search("sank", limit=4, cursor=first.next_cursor)
    assert (len({hit.id for hit in first.items + rest.items}), rest.next_cursor) == (6, None)


@pytest.mark.parametrize("model", [Bag("same size"), Bag("twice the size", 2)])
async def test_another_model_degrades_search_until_all_is_indexed_again(desk, shelf, model):
    await shelf.keep("I keep bees.")
    await desk.say("I fear wasps.")
    assert not (await shelf.search("bees")).degraded
    assert (await shelf.search("bees", model=None)).degraded
    meanwhile = await shelf.search("bees", model=model)
    assert meanwhile.degraded
    assert meanwhile.items[0].explanation.similarity is None
    assert await embed_pending(desk.ledger, model) == 2
    after = await shelf.search("bees", model=model)
    assert not after.degraded
    assert after.items[0].explanation.similarity > 0.5
    assert not await desk.ledger.read(
        lambda db: db.index.has_other_models(desk.workspace, model.name, ClaimState)
    )


async def test_a_memory_committed_without_models_gets_a_vector(desk, shelf):
    await desk.submit("I keep bees.")
    (message,) = await desk.extract()
    await desk.apply_verdict(message.model_copy(update={"verdict": Verdict(traits=Traits())}))
    await desk.decide(message.id, "APPROVE")
    assert (await shelf.search("bees")).degraded
    assert await embed_pending(desk.ledger, BAG) == 1
    assert not (await shelf.search("bees")).degraded


async def test_accesses_add_up_with_the_commit_as_the_first(desk, shelf):
    memory_id = await shelf.keep("I keep bees.")
    for count in (2, 3):
        await desk.ledger.write(claims.record_accesses, {memory_id: count, "mem_gone": 1})
    assert await desk.ledger.read(lambda db: db.column("SELECT count FROM accesses")) == [1 + 5]


async def test_default_finds_what_holds_in_every_project_but_not_where_it_was_said(desk, shelf):
    shop = Shelf(Desk(desk.ledger, desk.clock, "shop-3f9a01c2"))
    await shop.keep("We deploy on Fridays.")
    memory_id = await shop.keep("I prefer short answers.")
    await shop.edit(memory_id, metadata={"everywhere": True})
    (hit,) = (await shelf.search("short answers")).items
    assert (hit.id, hit.origin, len(hit.sources)) == (memory_id, shop.desk.workspace, 1)
    (hit,) = (await shelf.search("short answers", viewer=await desk.token("agent"))).items
    assert (hit.id, hit.origin, hit.sources) == (memory_id, None, [])
    assert await shelf.found("deploy") == await shelf.found("answers", tag="other") == []
    await shop.edit(memory_id, metadata={"everywhere": False})
    assert await shelf.found("short answers") == []
