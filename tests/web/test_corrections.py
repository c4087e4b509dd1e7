"""Whatever can be made can be found and corrected."""

from playwright.async_api import expect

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
    stale = api.request("PUT", f"/api/palaces/{palace_id}", json=plan, params={"version": 1})
    assert stale.status_code == 409
