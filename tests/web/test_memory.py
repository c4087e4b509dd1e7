"""Searching and changing memory in the browser, and a scan of every screen."""

from playwright.async_api import expect

from tests.support.household import SCREENS, furnish
from tests.support.waiting import wait_until

BOILER = "The boiler is in the attic"
BY_LOOK = ["color-contrast", "scrollable-region-focusable", "button-name", "link-name"]
"""The rules of axe that another width or theme can break."""


async def test_search_pin_archive_undo_and_erase(api, browser):
    page, memory_id = browser.page, api.believe(BOILER, confidence=0.9)
    api.believe("Bins go out on Tuesdays", confidence=0.9)
    await browser.open("memory")
    await browser.press("/")
    await page.keyboard.type("where is the boiler?")
    await expect(page.locator(".memories > li")).to_have_count(1)
    await browser.text(BOILER).click()

    await browser.press("p")
    await expect(browser.button("Unpin")).to_be_visible()
    await browser.press("x")
    await expect(page.locator(".timeline")).to_contain_text("Archived")
    await browser.press("u")
    await expect(browser.button("Unpin")).to_be_visible()
    assert api.get(f"/api/memories/{memory_id}")["memory"]["store"] == "vault"

    await browser.button("Erase…").click()
    await browser.shows("This goes:")
    assert await browser.faults() == []
    await browser.button("Erase for good").click()
    await browser.button("Done").click()
    await browser.shows("Nothing matches")
    assert api.texts(state="any") == ["Bins go out on Tuesdays"]


async def test_a_stale_memory_is_confirmed(api, browser):
    api.believe(BOILER, confidence=0.9, expires_at="2020-01-01T00:00:00Z")
    wait_until(lambda: api.events("CLAIM_EXPIRED"), "the expiry, which makes a new version")
    await browser.open("review/stale")
    await browser.press("a")
    await browser.shows("Nothing has expired")
    assert api.texts() == [BOILER]


async def test_a_palace_is_built_and_hygiene_is_run(api, browser):
    api.believe(BOILER, confidence=0.9)
    await browser.open("memory/palaces")
    await browser.page.get_by_label("Name", exact=True).fill("Home/Garden")
    await browser.button("Build").click()
    await browser.tells("The name must not hold a slash.")
    await browser.page.get_by_label("Name", exact=True).fill("Home")
    await browser.button("Build").click()
    await browser.text("Home").click()
    await browser.page.get_by_label("Theme").fill("boiler")
    await browser.page.get_by_label("Name", exact=True).fill("Attic")
    await browser.button("Add").click()
    await browser.shows(BOILER)
    await browser.open("upkeep/hygiene")
    await browser.button("Tidy now").click()
    await browser.shows("Nothing needs tidying")


async def test_every_screen_passes_the_accessibility_scan(api, browser):
    """Light at a desk's width, and dark at a phone's."""
    page, found = browser.page, {}
    for place, route in enumerate(SCREENS + furnish(api)):
        await browser.open(route)
        part = "main" if place else "html"  # the rest is the same on each
        await page.emulate_media(color_scheme="light")
        await page.set_viewport_size({"width": 1280, "height": 860})
        found[route, "desk"] = await browser.faults(part)
        await page.emulate_media(color_scheme="dark")
        await page.set_viewport_size({"width": 390, "height": 860})
        found[route, "phone"] = await browser.faults(part, BY_LOOK)
    assert {where: faults for where, faults in found.items() if faults} == {}
