"""The screen says what is so, in every tab and on a bad line."""

from playwright.async_api import expect

BOILER = "The boiler is in the attic"


async def test_tabs_share_one_stream_and_it_outlives_its_holder(api, browser):
    api.propose(BOILER, confidence=0.9)
    streams = []
    browser.page.context.on("request", lambda sent: streams.extend(["/events" in sent.url]))
    await browser.open("review")
    last = await browser.tab("review")
    await expect(last.card).to_be_visible()
    await browser.press("a")
    await last.shows("This has been settled")
    assert (api.texts(), sum(streams)) == ([BOILER], 1)

    await browser.page.close()
    api.propose("Bins go out on Tuesdays", confidence=0.9)
    await expect(last.page).to_have_title("(1) Review · memwarden")


async def test_a_lost_answer_is_not_called_a_failure(api, browser):
    api.propose(BOILER, confidence=0.9)
    await browser.open("review")
    async with browser.holding("/approve", then="lose the answer"):
        await browser.press("a")
    await browser.tells(f"Approved {BOILER}")
    await expect(browser.notices.get_by_role("alert")).to_be_empty()
    await browser.press("u")
    await browser.shows("1 claim waits")


async def test_an_erased_memory_leaves_another_tab(api, browser):
    memory_id = api.believe(BOILER, confidence=0.9)
    await browser.open(f"memory/item/{memory_id}")
    other = await browser.tab(f"memory/item/{memory_id}")
    await other.shows(BOILER)
    await browser.button("Erase…").click()
    await browser.button("Erase for good").click()
    for tab in (browser, other):
        await expect(tab.page.locator("body")).to_contain_text("This memory is not here")
        await expect(tab.page.locator("body")).not_to_contain_text(BOILER)


async def test_an_old_link_signs_nobody_out(api, browser):
    await browser.open("review/queue")
    other = await browser.tab("memory", api.product.api(api.workspace, token="mw_outdated"))
    await other.tells("That sign-in link was refused")
    await browser.page.reload()
    await browser.shows("No workspace has this name yet")


async def test_what_only_waits_is_not_called_known(api, browser):
    waiting = api.propose("I live in Porto")
    await browser.open("overview")
    await browser.page.get_by_label("Something to remember").fill("I live in Porto.")
    await browser.page.reload()
    await browser.button("Remember").click()
    await browser.text("Already waiting for you").click()
    await expect(browser.card).to_contain_text("I live in Porto")
    assert browser.page.url.endswith(waiting["id"])


async def test_an_open_search_is_one_recall(api, browser):
    api.believe(BOILER, confidence=0.9)
    searches = []
    browser.page.on("request", lambda sent: "/search" in sent.url and searches.append(sent.url))
    await browser.open("memory")
    await browser.page.get_by_label("Search memories").fill("boiler")
    await browser.shows(BOILER)
    api.believe("The boiler was serviced in May", confidence=0.9)
    await browser.page.wait_for_timeout(400)
    await browser.page.reload()
    await browser.shows("serviced in May")
    assert ["peek=false" in url for url in searches] == [True] + [False] * (len(searches) - 1)
    assert len(searches) > 1
