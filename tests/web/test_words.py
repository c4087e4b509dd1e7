"""Things, dates and scripts are shown as the person knows them."""

import pytest
from playwright.async_api import expect


async def test_a_refused_undo_names_what_stands_in_its_way_and_offers_to_undo_it(api, browser):
    api.believe("I live in Porto")
    api.decide(api.propose("I live in Lisbon now"), "supersede")
    await browser.open("review/history")
    await browser.page.get_by_label("Search decisions").fill("porto")
    await expect(browser.page.locator(".rows > li")).to_have_count(1)
    await browser.button("Undo").click()
    await browser.tells("Undo that one first: Replaced I live in Porto with I live in Lisbon now")
    await expect(browser.notices).not_to_contain_text("dec_")
    assert await browser.faults() == []
    await browser.button("Undo that").click()
    await browser.tells("Undone")
    assert api.texts() == ["I live in Porto"]


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
async def test_a_stated_date_is_the_same_in_every_zone(api, browser):
    page = browser.page
    api.call("PATCH", f"/api/workspaces/{api.workspace}", {"time_zone": "Europe/Berlin"})
    memory_id = api.believe("I joined the choir on 1 March 2025", said_at="2025-03-14")
    for edit in ({"pinned": True}, {"confidence": 0.5}):
        api.call("PATCH", f"/api/memories/{memory_id}", edit)
    await browser.open(f"memory/item/{memory_id}")
    await browser.shows("Mar 1, 2025")
    steps = ["SaidMar 14, 2025", "Committed", "Pinned", "to 50%"]
    await expect(page.locator(".timeline li")).to_contain_text(steps)

    await browser.open("memory")
    await page.get_by_label("True on").fill("2025-02-28")
    await browser.shows("Nothing matches")
    await page.get_by_label("True on").fill("2025-03-01")
    await browser.shows("the choir")

    api.propose("I am on antibiotics until 4 March 2099", confidence=0.9)
    await browser.open("review")
    await expect(browser.card).to_contain_text("Ends Mar 4, 2099")


async def test_right_to_left_text_is_laid_out_and_marked(api, browser):
    said = "👋 שלום! אני גר בתל אביב (Israel) מאז 2019."
    ingest = api.ingest(messages=[{"role": "assistant", "content": said}])
    api.post(f"/api/ingests/{ingest['id']}/proposals", {"quote": "אני גר בתל אביב"})
    await browser.open("review")
    await expect(browser.card.locator("mark")).to_have_text("אני גר בתל אביב")
    for part in ("h2", "blockquote"):
        await expect(browser.card.locator(part)).to_have_css("direction", "rtl")
