import inspect
import os
import shutil
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.support.browsing import Browser

expect.set_options(timeout=30_000)

# Or a full Chromium starts further processes in each test, for an address bar that nobody sees.
UNSEEN = "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup"
LEAN = ["--disable-gpu", f"--disable-features={UNSEEN},SpareRendererForSitePerProcess"]


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector, obj):
    """The tests here share one Chromium, and so its event loop."""
    if collector.path.parent == Path(__file__).parent and inspect.iscoroutinefunction(obj):
        pytest.mark.asyncio(loop_scope="session")(obj)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def chromium():
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on PATH.")
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=program, args=LEAN)
        yield launched
        await launched.close()


@pytest.fixture
def zone():
    """West of UTC, unless a test has a parameter of this name."""
    return "America/Los_Angeles"


@pytest_asyncio.fixture(loop_scope="session")
async def browser(chromium, api, zone):
    """A fresh profile, signed in to the test's workspace. An error in a page fails the test."""
    size = {"width": 1280, "height": 860}
    context = await chromium.new_context(
        viewport=size, timezone_id=zone, locale="en-US", reduced_motion="reduce"
    )
    browser = Browser(await context.new_page(), api)
    yield browser
    await context.close()
    assert browser.errors == []
