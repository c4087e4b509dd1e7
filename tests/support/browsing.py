"""The web app in a real browser."""

import asyncio
from contextlib import asynccontextmanager
from urllib.parse import quote

from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

SCAN = """async ([part, runOnly]) => {
    const lean = { resultTypes: ["violations"], preload: false };
    const { violations } = await axe.run(part, runOnly ? { ...lean, runOnly } : lean);
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}"""


class Browser:
    def __init__(self, page, api, errors=None):
        self.page, self.api, self.errors = page, api, [] if errors is None else errors
        self.card = page.get_by_role("article", name="Card in focus")
        self.notices = page.get_by_role("complementary", name="Notices")
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note_violation)

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    async def open(self, route=""):
        if self.page.url == "about:blank":
            address = f"{self.api.product.url}/?workspace={quote(self.api.workspace)}"
            await self.page.goto(f"{address}&token={self.api.token}#/{route}")
        else:
            await self.page.evaluate("route => { location.hash = route }", f"#/{route}")
        await expect(self.page.locator("h1")).to_be_visible()

    async def tab(self, route="", api=None):
        """Another tab of the same browser."""
        other = Browser(await self.page.context.new_page(), api or self.api, self.errors)
        await other.open(route)
        return other

    @asynccontextmanager
    async def holding(self, path, *, then="go on"):
        """Hold a request until the block ends. Then it goes on, is dropped, or loses its answer."""
        released = asyncio.Event()

        async def hold(route):
            await released.wait()
            if then == "lose the answer":
                await route.fetch()
            await (route.continue_() if then == "go on" else route.abort())

        await self.page.route(f"**/api/**{path}?*", hold, times=1)
        yield
        released.set()

    async def tells(self, text):
        await expect(self.notices).to_contain_text(text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def text(self, text):
        return self.page.locator("main").get_by_text(text).first

    async def shows(self, text):
        await expect(self.text(text)).to_be_visible()

    async def press(self, key):
        await expect(self.page.locator(f"[aria-keyshortcuts='{key}']").first).to_be_enabled()
        await self.page.keyboard.press(key)

    async def upload(self, **files):
        await self.page.locator("input[type=file]").set_input_files(
            [
                {"name": name.replace("_", "."), "mimeType": "text/plain", "buffer": text.encode()}
                for name, text in files.items()
            ]
        )

    async def faults(self, part="html", rules=None):
        """What axe finds on the page, and whether the page is wider than the window."""
        await expect(self.page.locator(".loading")).to_have_count(0)
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(Axe().axe_script)
        faults = await self.page.evaluate(SCAN, [part, rules])
        if await self.page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append("it scrolls sideways")
        return faults
