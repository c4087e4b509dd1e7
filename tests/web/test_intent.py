"""Only what the person meant is decided: the thing, and the version, that they saw."""

from playwright.async_api import expect

from tests.support.importing import facts_csv

BOILER, BINS = "The boiler is in the attic", "Bins go out on Tuesdays"


async def test_a_double_click_or_a_key_on_a_slow_line_decides_one_card(api, browser):
    api.ingest(claims=[{"text": text, "confidence": 0.9} for text in (BOILER, BINS, "Ann skis")])
    await browser.open("review")
    first = await browser.card.locator("h2").inner_text()
    box = await browser.button("Approve").bounding_box()
    await browser.page.mouse.click(box["x"] + 9, box["y"] + 9)
    await browser.shows("2 claims wait")
    await expect(browser.button("Approve")).to_be_enabled()
    await browser.page.mouse.down(click_count=2)
    await browser.page.mouse.up(click_count=2)

    second = await browser.card.locator("h2").inner_text()
    async with browser.holding("/reject"):
        await browser.page.keyboard.type("raa")
        await expect(browser.button("Approve")).to_be_disabled()
        await expect(browser.card).to_contain_text(second)
    await browser.tells(f"Rejected {second}")
    assert (api.texts(), len(api.pending())) == ([first], 1)


async def test_undo_names_its_decision_outlives_a_reload_and_is_safe_to_retry(api, browser):
    api.believe(BOILER, confidence=0.9)
    api.decide(api.propose(BINS, confidence=0.9), "reject")
    await browser.open("review")
    await browser.page.reload()
    undo = browser.button("Undo the latest action")
    await expect(undo).to_have_accessible_description(f"Rejected {BINS}")

    async with browser.holding("/undo", then="drop"):
        await browser.press("u")
    await browser.tells("No answer came")
    await browser.press("u")
    await expect(browser.card).to_contain_text(BINS)
    assert api.texts() == [BOILER]


async def test_undo_pressed_before_the_answer_takes_back_that_decision(api, browser):
    api.believe(BOILER, confidence=0.9)
    api.propose(BINS, confidence=0.9)
    await browser.open("review")
    async with browser.holding("/approve"):
        await browser.press("a")
        await browser.press("u")
    await browser.tells("Undone")
    assert api.texts() == [BOILER]


async def test_an_edit_replaces_in_one_step_and_keeps_its_reason(api, browser):
    api.believe("I live in Porto")
    api.ingest("Thanks! I live in Lisbn now.")
    await browser.open("review")
    await expect(browser.card.locator("del")).to_have_text("Porto")
    await expect(browser.card.locator("mark")).to_have_text("I live in Lisbn now")
    await browser.press("n")
    await browser.page.keyboard.type("checked my lease\n")
    await browser.press("e")
    await browser.page.get_by_label("Claim", exact=True).fill("I live in Lisbon now")
    assert await browser.faults("main") == []
    await browser.button("Cancel").focus()
    await browser.page.keyboard.type("vu")
    await browser.page.get_by_label("Claim", exact=True).press("Enter")
    await browser.tells("Replaced I live in Porto with I live in Lisbon now")
    assert api.texts() == ["I live in Lisbon now"]
    assert api.get("/api/mrq/decisions")["items"][0]["reason"] == "checked my lease"


async def test_an_open_editor_does_not_overwrite_a_newer_edit(api, browser):
    memory_id = api.believe(BOILER, confidence=0.9)
    await browser.open(f"memory/item/{memory_id}")
    await browser.press("e")
    api.call("PATCH", f"/api/memories/{memory_id}", {"text": "The boiler is in the loft"})
    await browser.shows("It was changed while you were editing")
    await browser.page.get_by_role("slider").fill("40")
    await browser.button("Save").click()
    await browser.tells("It changed after you saw it")
    assert [(m["text"], m["confidence"]) for m in api.memories()] == [
        ("The boiler is in the loft", 0.9)
    ]


async def test_an_import_commits_only_the_ticks_and_words_that_are_on_screen(api, browser):
    page = browser.page
    api.believe("Ann skis", confidence=0.9)
    await browser.open("import")
    await browser.upload(facts_csv=facts_csv(BOILER, BINS))
    await page.get_by_label("Select all 2").check()
    await expect(browser.button("Approve & import 2")).to_be_enabled()
    async with browser.holding("/selection", then="drop"):
        await page.get_by_label(f"Select: {BOILER}").uncheck()
        await expect(browser.button("Approve & import 2")).to_be_disabled()
    await expect(page.get_by_label(f"Select: {BOILER}")).to_be_checked()

    await page.get_by_label(f"Select: {BOILER}").uncheck()
    await browser.button(BOILER).click()
    await browser.button("Edit").click()
    await page.get_by_role("slider").fill("20")
    await browser.shows("Save or cancel your edit first")
    await expect(browser.button("Approve & import 1")).to_be_disabled()
    await browser.button("Save").click()
    await browser.shows("20%")
    await expect(page.get_by_label(f"Select: {BOILER}")).not_to_be_checked()

    await browser.button("Reject").click()
    await browser.tells(f"Rejected {BOILER}")
    await browser.press("u")
    await expect(page.get_by_label(f"Select: {BOILER}")).to_be_enabled()
    assert api.texts() == ["Ann skis"]


async def test_on_a_phone_undo_first_names_what_it_would_take_back(api, browser):
    api.believe(BOILER, confidence=0.9)
    await browser.page.set_viewport_size({"width": 390, "height": 800})
    await browser.open("memory")
    await browser.button("Undo the latest action").click()
    await browser.tells(f"Your latest decision: Approved {BOILER}")
    assert api.texts() == [BOILER]
    await browser.button("Undo").click()
    await browser.shows("Nothing is remembered yet")
