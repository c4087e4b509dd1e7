"""`<memwarden-review>` on a page that is not ours. test_apps.py has it on another origin."""

import json

from playwright.async_api import expect

BOILER, BINS = "The boiler is in the attic", "Bins go out on Tuesdays"
PAGE = """<!doctype html><html lang="en"><title>Shop</title><style>h2 { display: none }</style>
<script type="module" src="/embed/review.js"></script>
<main><h1>Shop</h1><memwarden-review token-url="/memory-token"></memwarden-review></main>"""


async def embed(api, page):
    """Opens the page. Returns the list of the tokens that its backend issues."""
    issued = []

    async def issue(route):
        assert route.request.method == "POST"
        wanted = {"name": "shop", "role": "reviewer", "workspaces": [api.workspace]}
        issued.append(api.post("/api/tokens", wanted | {"expires_in": 300}))
        await route.fulfill(body=json.dumps({"token": issued[-1]["token"]}))

    await page.route("**/memory-token", issue)
    await page.route("**/shop", lambda route: route.fulfill(body=PAGE, content_type="text/html"))
    await page.add_init_script(
        "heard = []; for (const type of ['waiting', 'decided', 'undone'])"
        "addEventListener(type, ({ detail }) => heard.push(detail.count ?? type))"
    )
    await page.goto(f"{api.product.url}/shop")
    return issued


async def test_it_follows_the_queue_decides_and_undoes_across_a_new_token(api, browser):
    page = browser.page
    api.propose(BOILER, confidence=0.9)
    issued = await embed(api, page)
    await expect(browser.card.locator("h2")).to_be_visible()
    assert await browser.faults() == []
    await page.keyboard.press("r")  # the focus is outside, so the key is the page's own

    api.call("DELETE", f"/api/tokens/{issued[0]['id']}")
    await browser.button("Approve").click()
    await browser.shows("All clear")
    assert (api.texts(), len(issued)) == ([BOILER], 2)
    await browser.press("u")
    await expect(browser.card).to_contain_text(BOILER)
    api.propose(BINS, confidence=0.9)
    await expect(browser.card).to_contain_text("of 2")
    await page.wait_for_function("heard.at(-1) === 2")
    assert await page.evaluate("heard") == [1, "decided", 0, "undone", 1, 2]
    assert await page.evaluate("localStorage.length + sessionStorage.length") == 0

    await page.route("**/signed-out", lambda route: route.fulfill(status=403))
    element = page.locator("memwarden-review")
    await element.evaluate("it => it.setAttribute('token-url', '/signed-out')")
    await browser.shows("/signed-out gave no token. It answered 403.")
    await expect(browser.card).to_be_hidden()
