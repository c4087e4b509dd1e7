"""Whatever can be made can be found and corrected."""

import json

import nats
from playwright.async_api import expect

from memwarden.hosting.nats_server import producer_url
from memwarden.runtime.folder import DataFolder

BOILER = "The boiler is in the attic"


async def test_a_contradiction_is_counted_and_a_dismissed_claim_is_restored(api, browser):
    api.believe("I live in Porto")
    api.decide(api.propose("I live in Lisbon now"), "contradict")
    api.decide(api.propose(BOILER, confidence=0.9), "dismiss")
    await browser.open("review/dismissed")
    await expect(browser.page.get_by_role("link", name="Contradictions 1")).to_be_visible()
    await browser.button("Restore").click()
    await browser.shows("Nothing dismissed")
    assert [each["claim_text"] for each in api.pending()] == [BOILER]


async def test_a_room_is_renamed_moved_and_put_on_a_path(api, browser):
    page, memory_id = browser.page, api.believe(BOILER, confidence=0.9)
    rooms = [{"name": "Hall"}, {"name": "Kitchn", "memory_ids": [memory_id]}]
    plan = {"name": "Home", "rooms": rooms, "paths": [{"name": "Tea", "rooms": ["Kitchn"]}]}
    palace_id = api.post("/api/palaces", plan)["palace"]["id"]
    await browser.open(f"memory/palaces/{palace_id}")
    await browser.press("e")
    await page.get_by_label("Room 2").fill("Kitchen")
    await browser.button("Move up: Kitchen").click()
    await page.get_by_label("Then").select_option("Hall")
    assert await browser.faults() == []
    await browser.button("Save").click()
    await browser.shows("1. Kitchen · 1 memory")
    (palace,) = api.items("/api/palaces")
    assert palace["paths"] == [{"name": "Tea", "rooms": ["Kitchen", "Hall"]}]
    stale = api.request("PUT", f"/api/palaces/{palace_id}", json=plan | {"version": 1})
    assert stale.status_code == 409


async def test_skipped_words_are_found_selected_and_proposed(api, browser):
    page, said = browser.page, "👍 As you said, the boiler is in the attic. Anything else?"
    turns = [("user", "Hello!"), ("assistant", said)]
    api.ingest(messages=[{"role": role, "content": text} for role, text in turns])
    await browser.open("memory/said")
    await page.get_by_label("Search what was said").fill("boiler")
    await expect(page.locator(".turns > li").first).to_contain_text(said)
    await browser.shows("Passed over: the assistant’s words")
    await page.locator("blockquote").first.evaluate(
        """(quote) => {
            const text = [...quote.childNodes].find((node) => node.data?.includes("boiler"));
            const [start, end] = [text.data.indexOf("the"), text.data.indexOf(".")];
            getSelection().setBaseAndExtent(text, start, text, end);
        }"""
    )
    await browser.button("Propose these words").click()
    await expect(browser.card.locator("mark")).to_have_text("the boiler is in the attic")
    await browser.text("In context").click()
    await browser.shows("Hello!")


async def test_entities_are_merged_split_and_corrected(api, browser):
    page = browser.page
    for source, target in (("Ana", "Globex"), ("Ana", "Initech"), ("Annie", "Hooli")):
        link = {"source": source, "relation": "works_at", "target": target, "create": True}
        written = api.post("/api/graph/relate", link)
    await browser.open(f"memory/entities/{written['entity_id']}")
    await browser.button("Merge…").click()
    await browser.button("Merge with Ana").click()
    await browser.tells("Merged Ana into Annie")
    await browser.press("u")
    await browser.tells("Undone")

    await browser.open("memory/entities")
    await page.get_by_role("link", name="Ana", exact=True).click()
    await browser.button("Split…").click()
    await page.get_by_role("checkbox", name="Initech").check()
    await browser.button("Split off 1 memory").click()
    await browser.tells("Split Ana in two")
    await browser.button("Correct: Ana works at Globex").click()
    await page.get_by_label("Relation", exact=True).select_option("owns")
    await browser.button("Save").click()
    await expect(browser.button("Correct: Ana owns Globex")).to_be_visible()
    await browser.press("e")
    await page.get_by_label("Name", exact=True).fill("Ana Reis")
    await browser.button("Save").click()
    await expect(page.get_by_role("heading", name="Ana Reis")).to_be_visible()
    edges = api.get("/api/graph/entities/Ana Reis")["edges"]
    assert [edge["relation"] for edge in edges] == ["owns"]


async def test_a_refused_message_is_corrected_and_taken_in(api, product, browser):
    await browser.open("overview")
    producer = await nats.connect(producer_url(DataFolder(product.data_dir)))
    await producer.jetstream().publish(f"memwarden.ingest.{api.workspace}", b'{"txt": "Hi"}')
    await producer.close()
    await browser.button("Correct").click()
    await browser.page.get_by_label("as JSON").fill(json.dumps({"claims": [{"text": BOILER}]}))
    assert await browser.faults() == []
    await browser.button("Take it in").click()
    await expect(browser.page).to_have_title("(1) Overview · memwarden")
    await expect(browser.text("Refused messages")).to_be_hidden()
    await expect(browser.button("Retry")).to_be_hidden()


async def test_a_hold_rule_is_tried_and_added_and_undo_does_not_slip_past_it(api, browser):
    api.believe("Ann skis", confidence=0.9)
    api.propose("I had a sandwich today", confidence=0.3)
    await browser.open("review/rules")
    await browser.page.get_by_label("Words").fill("sandwiches, soup")
    await browser.button("Dry run").click()
    await browser.shows("It matches 1 claim so far. Of those, 1 went into memory unasked")
    assert api.items("/api/mrq/hold-rules") == []
    await browser.button("Add the rule").click()
    await browser.shows("sandwiches, soup")
    await browser.press("u")
    await browser.tells("Your latest decision: Approved Ann skis")
    assert "Ann skis" in api.texts()
    assert api.propose("I had soup today", confidence=0.3)["risk_level"] == "HIGH"
