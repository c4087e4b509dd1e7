"""The example app, started as its README says; and from its origin, the TypeScript client."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.async_api import expect

from tests.support.ports import free_port
from tests.support.product import environment

ROOT = Path(__file__).parents[2]
CLIENT = ROOT / "clients" / "typescript"


@pytest.fixture(scope="module")
def app():
    """Its address. It has a memwarden of its own, which lets that origin call."""
    port = str(free_port())
    command = [sys.executable, "examples/chat_app/run.py", port]
    with subprocess.Popen(
        command, cwd=ROOT, env=environment("unused"), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert any(line.startswith("The chat is at") for line in process.stdout)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


async def say(page, text):
    """Returns the app's answer."""
    async with page.expect_response("**/chat") as answered:
        await page.get_by_label("Message").fill(text)
        await page.keyboard.press("Enter")
    return await (await answered.value).json()


async def test_two_users_chat_and_each_reviews_only_their_own_cards(app, browser):
    ines = browser.page
    bo = await ines.context.browser.new_page()
    said = {ines: "I keep bees", bo: "I play the oboe"}
    await ines.goto(f"{app}/as/ines")
    await bo.goto(f"{app}/as/bo")
    for page, text in said.items():
        assert await say(page, f"{text}.") == "Tell me more."
    for page, other in ((ines, bo), (bo, ines)):
        cards = page.locator("memwarden-review")
        await expect(cards).to_contain_text(said[page])
        await expect(cards).not_to_contain_text(said[other])

    async with ines.expect_response("**/approve?*"):
        await ines.get_by_role("button", name="Approve").click()
    assert said[ines] in await say(ines, "What do you know about my bees?")
    assert await say(bo, "What do you know about my bees, or my oboe?") == "Tell me more."


def check_scenario(result):
    assert result["minted"] == 2
    assert result["heard"] == ["INGEST_ACCEPTED", "PROPOSAL_QUEUED", "INGEST_DONE"]
    assert result["found"] == ["I keep bees", {"run": "r2"}]
    assert result["refusals"] == [403, 422, "TypeError"]
    assert "I keep bees" in result["exported"]
    assert result["erased"] == 1


async def test_the_typescript_client_in_a_browser(app, browser):
    page = browser.page
    await page.route(
        "**/client/**",
        lambda route: route.fulfill(path=CLIENT / route.request.url.partition("/client/")[2]),
    )
    await page.goto(f"{app}/as/ines")
    source = await page.locator("script[src]").get_attribute("src")
    given = {"url": source.removesuffix("/embed/review.js"), "workspace": "ines+a@example.invalid"}
    given |= httpx.post(f"{app}/memory-token").json()
    result = await page.evaluate(
        """async (given) => {
            const { Memwarden } = await import("/client/dist/index.js");
            await new Memwarden(given).eraseWorkspace().catch(() => {});
            return (await import("/client/test/scenario.js")).scenario(given);
        }""",
        given,
    )
    check_scenario(result)


def test_the_typescript_client_in_node(product, api):
    if (node := shutil.which("node")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Node on PATH.")
    program = """
        import { scenario } from "./test/scenario.js";
        console.log(JSON.stringify(await scenario(JSON.parse(process.argv[1]))));
    """
    given = {"url": product.url, "token": api.token, "workspace": f"auth0|{api.workspace}/é"}
    command = [node, "--input-type=module", "--eval", program, json.dumps(given)]
    check_scenario(json.loads(subprocess.check_output(command, cwd=CLIENT)))
