"""Counts, selections and order are of the whole queue, of which a screen loads fifty."""

from playwright.async_api import expect

from tests.support.household import unlike_facts


async def test_more_than_a_page_is_counted_selected_and_undone_as_one(api, browser):
    api.ingest(claims=[{"text": text, "confidence": 0.9} for text in unlike_facts(55)])
    await browser.open("review")
    await expect(browser.card).to_contain_text("1 of 55")
    await browser.press("v")
    await expect(browser.page.locator(".bulk li")).to_have_count(50)
    for box in await browser.page.get_by_label("Select all").all():
        await box.check()
    await browser.shows("55 selected")
    late = api.propose("Bins go out on Tuesdays", confidence=0.9)
    await browser.shows("56 claims wait")
    await browser.press("d")
    await browser.tells("Deferred 55 claims")

    await browser.press("v")
    await browser.page.reload()
    await expect(browser.card).to_contain_text(late["claim_text"])
    await expect(browser.page).to_have_title("(1) Review · memwarden")
    async with browser.holding("/undo"):
        await browser.press("u")
        await browser.tells("Undoing… Deferred 55 claims")
    await browser.shows("56 claims wait")


async def test_a_search_and_a_filter_narrow_what_is_counted_and_decided(api, browser):
    claims = [("Ann skis", "sport"), ("Ann owes rent", "money"), ("Bo rows", "sport")]
    api.ingest(claims=[{"text": text, "confidence": 0.9, "tags": [tag]} for text, tag in claims])
    await browser.open("review")
    await browser.press("/")
    await browser.page.keyboard.type("ann\n")
    await expect(browser.card).to_contain_text("1 of 2")
    await browser.button("Filters").click()
    await browser.page.get_by_label("Tag", exact=True).fill("sport")
    await expect(browser.card).to_contain_text("1 of 1")
    await browser.button("Bulk").click()
    await browser.page.get_by_label("Select all").check()
    assert await browser.faults() == []
    await browser.press("a")
    await browser.shows("Nothing matches")
    assert api.texts() == ["Ann skis"]


async def test_memories_are_moved_as_previewed_and_forgotten_with_one_undo(api, browser):
    page, other = browser.page, api.product.api()
    for text in ("The kiln is cold", "The kiln is gas-fired", "Ann skis"):
        api.believe(text, confidence=0.9)
    await browser.open("memory/forget")
    await page.get_by_label("Topic").fill("kiln")
    await browser.button("Preview").click()
    await page.get_by_label("The kiln is cold").uncheck()
    api.believe("The kiln stands in the yard", confidence=0.9)
    await browser.shows("3 memories fit")
    await page.get_by_label("Or to").fill(other.workspace)
    assert await browser.faults() == []
    await browser.button("Move 1").click()
    await browser.shows("2 memories fit")
    assert other.texts() == ["The kiln is gas-fired"]

    await page.get_by_label("Select all").check()
    await browser.button("Forget 2").click()
    await browser.shows("No memory fits")
    assert api.texts() == ["Ann skis"]
    await browser.press("u")
    await browser.shows("2 memories fit")
