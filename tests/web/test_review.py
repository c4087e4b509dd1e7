"""Reviewing in the browser, by keyboard."""

from playwright.async_api import expect

CHORES = ["The boiler is in the attic", "Bins go out on Tuesdays", "The ladder hangs in the shed"]


async def test_approve_undo_and_edit_with_one_key_each(api, browser):
    api.propose(CHORES[0], confidence=0.9)
    await browser.open("review")
    await expect(browser.page).to_have_title("(1) Review · memwarden")

    await browser.press("a")
    await browser.shows("Nothing is waiting")
    assert api.texts() == CHORES[:1]

    await browser.press("u")
    await browser.tells("Undone")
    await expect(browser.card).to_contain_text(CHORES[0])
    assert api.texts() == []

    await browser.shows("A reviewer left it")
    await browser.press("e")
    await browser.page.get_by_label("Claim", exact=True).fill("The boiler is in the loft")
    await browser.page.keyboard.press("Enter")
    await browser.shows("Nothing is waiting")
    assert api.texts() == ["The boiler is in the loft"]


async def test_the_reviewer_picks_among_conflicts_and_keeps_older_detail(api, browser):
    for text in ("I swim 2 km at the lido on Mondays", "I only ever swim on Tuesdays"):
        api.believe(text)
    api.propose("I swim on Sundays now, not Mondays")
    await browser.open("review")
    await browser.card.get_by_label("I swim 2 km at the lido on Mondays").click()
    await browser.press("o")
    await browser.shows("Replace, in these words")
    await browser.press("i")
    await browser.shows("Nothing is waiting")
    assert api.texts() == ["I only ever swim on Tuesdays", "I swim 2 km at the lido on Sundays"]


async def test_a_live_update_never_moves_the_card_and_markup_stays_text(api, browser):
    markup = "The <img src=x onerror=alert(1)> tag is <b>banned</b>"
    api.propose(markup, confidence=0.9)
    await browser.open("review")
    await expect(browser.card.locator("h2")).to_have_text(markup)
    api.propose("I have epilepsy")
    await expect(browser.page).to_have_title("(2) Review · memwarden")
    await browser.shows("I have epilepsy")
    await expect(browser.card.locator("h2")).to_have_text(markup)
    assert await browser.page.locator("main img, main b").count() == 0


async def test_a_card_shows_its_end_date_and_the_reviewer_changes_it(api, browser):
    api.propose("I am on antibiotics until Friday", confidence=0.9)
    await browser.open("review")
    await expect(browser.card).to_contain_text("Ends ")
    await browser.press("e")
    await browser.page.get_by_label("Last day that it holds").fill("2099-03-04")
    await browser.text("Save and approve").click()
    await browser.shows("Nothing is waiting")
    (memory,) = api.memories()
    assert memory["valid_until"][:10] in ("2099-03-04", "2099-03-05")


async def test_a_failed_action_rolls_back_and_a_lost_connection_heals(api, browser):
    api.propose(CHORES[0], confidence=0.9)
    await browser.open("review")
    await expect(browser.card).to_be_visible()
    await browser.page.context.set_offline(True)
    await browser.shows("Connection lost")
    await browser.press("a")
    await expect(browser.page.get_by_text("Could not approve")).to_be_visible()
    await expect(browser.card).to_contain_text(CHORES[0])

    api.propose(CHORES[1], confidence=0.9)
    await browser.page.context.set_offline(False)
    await browser.shows("2 claims wait")
    await expect(browser.text("Connection lost")).to_be_hidden()


async def test_a_first_visit_offers_the_policy_and_leads_to_a_first_memory(api, browser):
    await browser.open()
    await browser.page.get_by_role("radio", name="Flow").click()
    await expect(browser.page.get_by_role("radio", name="Flow")).to_be_checked()
    await browser.text("Try a sentence").click()
    await browser.page.get_by_label("Something to remember").fill(f"{CHORES[0]}.")
    await browser.page.keyboard.press("Enter")
    await expect(browser.page.locator(".outcome")).to_contain_text(CHORES[0])
    await expect(browser.page.get_by_role("link", name="Memories 1")).to_be_visible()


async def test_a_link_opens_its_card_and_one_key_changes_where_it_holds(api, browser):
    api.workspace = f"{api.workspace}-0123abcd"
    api.set_policy("strict")
    *_, last = [api.propose(text, confidence=0.9) for text in CHORES]
    await browser.open(f"review/{last['id']}")
    await expect(browser.card).to_contain_text(CHORES[-1])
    await browser.press("w")
    await expect(browser.button("Every project")).to_have_attribute("aria-pressed", "true")
    await browser.press("a")
    await browser.shows("2 claims wait")
    (memory,) = api.memories()
    api.call("DELETE", f"/api/memories/{memory['id']}")
    assert (memory["text"], memory["metadata"]["everywhere"]) == (CHORES[-1], True)
