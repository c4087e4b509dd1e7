"""Counts, selections and order are of the whole queue, of which a screen loads fifty."""

from playwright.async_api import expect


async def test_more_than_a_page_is_counted_selected_and_undone_as_one(api, browser):
    api.ingest(claims=[{"text": f"Crate{n} weighs {n}kg", "confidence": 0.9} for n in range(55)])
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
    await browser.press("u")
    await browser.shows("56 claims wait")
