"""What a screen gives or opens is of the workspace that it names."""

from playwright.async_api import expect

from tests.support.assistant import connected

BOILER = "The boiler is in the attic"


async def test_an_agent_that_is_set_up_from_the_screen_uses_its_workspace(api, browser):
    page = browser.page
    api.workspace = f"ines+{api.workspace}&co/ü"
    api.believe(BOILER, confidence=0.9)
    await browser.open("settings/agents")
    await page.get_by_label("Token name").fill(api.workspace)
    await page.get_by_label("Expires").select_option("In an hour")
    await browser.button("Create token").dblclick()
    await browser.shows("It is shown only once")
    _, address, secret = await page.locator(".command code").all_inner_texts()

    async with connected(address, secret) as assistant:
        assert BOILER in str(await assistant.call("recall", query="boiler"))
    (token,) = [each for each in api.items("/api/tokens") if each["name"] == api.workspace]
    assert token["expires_at"]


async def test_a_token_for_one_workspace_opens_that_one(api, browser):
    api.propose(BOILER, confidence=0.9)
    own = api.as_role("reviewer", workspaces=[api.workspace])
    await browser.page.goto(api.product.url)
    await browser.page.get_by_label("Link or token").fill(own.token)
    await browser.button("Sign in").click()
    await expect(browser.card).to_contain_text(BOILER)


async def test_what_waits_elsewhere_is_listed_found_by_name_and_followed(api, browser):
    other = api.product.api(f"{api.workspace} two")
    browser.api = api.as_role("reviewer", workspaces=[api.workspace, other.workspace])
    api.believe("Bins go out on Tuesdays", confidence=0.9)
    await browser.page.clock.install()
    await browser.open("review/everywhere")
    await browser.shows("All clear everywhere")
    other.propose(BOILER, confidence=0.9)
    await browser.page.clock.fast_forward("16")
    await browser.text(BOILER).click()
    await expect(browser.card).to_contain_text(BOILER)

    await browser.button(f"Workspace: {other.workspace}").click()
    await browser.page.keyboard.type("TWO")
    await expect(browser.page.get_by_role("dialog").get_by_role("link")).to_have_count(1)
    assert await browser.faults() == []


async def test_a_pause_stops_agents_until_it_is_ended(api, browser):
    agent, said = api.as_role("agent"), {"text": BOILER}
    await browser.open("settings")
    await browser.button("Pause").click()
    await browser.shows("Paused until")
    assert agent.request("POST", "/api/ingest", json=said).status_code == 409
    await browser.button("Resume").click()
    await browser.tells("Resumed")
    assert agent.request("POST", "/api/ingest", json=said).status_code == 202


async def test_a_viewer_reads_and_is_offered_nothing_to_decide(api, browser):
    memory_id = api.believe("My sister Ana keeps bees")
    api.propose(BOILER, confidence=0.9)
    api.post(
        "/api/palaces", {"name": "Home", "rooms": [{"name": "Hall", "memory_ids": [memory_id]}]}
    )
    browser.api, refused = api.as_role("viewer"), []
    browser.page.on("response", lambda got: got.status >= 400 and refused.append(got.url))
    await browser.open("review")
    await expect(browser.card).to_contain_text(BOILER)
    await expect(browser.card.locator("footer")).to_be_empty()
    await browser.open("review/rules")
    await browser.shows("None has been offered")
    await browser.open(f"memory/item/{memory_id}")
    await browser.page.get_by_role("link", name="Ana", exact=True).click()
    await browser.shows("sibling of")
    await expect(browser.page.locator("main").get_by_role("button", name="Correct")).to_have_count(
        0
    )
    await browser.open("memory/palaces")
    await browser.text("Home").click()
    await browser.shows("1. Hall")
    await expect(browser.page.locator("main").get_by_role("button")).to_have_count(0)
    assert refused == []
