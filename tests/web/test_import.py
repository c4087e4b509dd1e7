"""Importing in the browser, through each of its states."""

import sqlite3
from contextlib import closing

from playwright.async_api import expect

from tests.support.household import unlike_facts
from tests.support.importing import facts_csv

NOTES = "The boiler is in the attic.\n\nI speak Dutch.\n\nI had a sandwich today.\n"
BROKEN = '[{"mapping": {"a": '


async def test_from_a_file_to_memory_and_back(api, browser):
    page = browser.page
    await browser.open("import")
    await browser.upload(notes_md=NOTES)
    await expect(browser.button("Approve & import 2")).to_be_visible()
    await browser.shows("1 item has low confidence")

    await page.get_by_label("Select: I speak Dutch").uncheck()
    await page.get_by_label("Search items").fill("boiler")
    await expect(page.locator("tbody")).to_have_count(1)
    await browser.button("The boiler is in the attic").click()
    await expect(page.locator("mark")).to_have_text("The boiler is in the attic")
    await browser.button("Edit").click()
    assert await browser.faults() == []
    await page.get_by_label("Claim", exact=True).fill("The boiler is in the loft")
    await page.keyboard.press("Enter")
    await expect(browser.button("The boiler is in the loft")).to_be_visible()
    assert api.texts() == []

    await browser.button("Approve & import 1").click()
    await browser.shows("1 item imported")
    assert api.texts() == ["The boiler is in the loft"]
    await browser.button("Undo the import").click()
    await expect(browser.button("Approve & import 1")).to_be_visible()
    assert api.texts() == []


async def test_an_empty_a_broken_and_a_half_broken_source(browser):
    await browser.open("import")
    await browser.upload(hello_txt="Hello! How are you?\n")
    await browser.shows("Nothing to review")

    await browser.upload(conversations_json=BROKEN)
    await browser.shows("This source could not be read")
    assert await browser.faults() == []
    await browser.upload(mended_md="The van is blue.\n", conversations_json=BROKEN)
    await browser.shows("Partly read")
    await expect(browser.button("The van is blue")).to_be_visible()


async def test_a_long_list_is_paged_and_selected_as_a_whole(api, product, browser):
    await browser.open("import")
    await browser.upload(crates_csv=facts_csv(*unlike_facts(52)))
    await browser.shows("1–50 of 52")
    await browser.page.get_by_label("Select all 52").set_checked(True)
    await browser.page.get_by_label("Select all 52").set_checked(False)
    await expect(browser.button("Approve & import 0")).to_be_disabled()
    await browser.press("k")
    await expect(browser.page.locator("tbody")).to_have_count(2)
    await expect(browser.page.locator("tbody :checked")).to_have_count(0)
    await expect(browser.page.locator("tbody").first).to_be_in_viewport()
    for box in await browser.page.locator("tbody input").all():
        await box.check()
    await expect(browser.button("Approve & import 2")).to_be_enabled()
    await expect(browser.page.get_by_label("Select all 52")).to_be_checked(indeterminate=True)

    # Which claims are private is a model's judgement, and not what is tested here.
    with closing(sqlite3.connect(product.data_dir / "ledger.db", timeout=30)) as ledger, ledger:
        ledger.execute(
            """UPDATE import_items SET cautions = '["private"]'
            WHERE number IN (SELECT number FROM proposals WHERE workspace = ?)""",
            [api.workspace],
        )
    await browser.page.reload()
    await browser.button("Select private items").click()
    await expect(browser.button("Approve & import 52")).to_be_enabled()


async def test_how_a_sheet_was_read_is_shown_and_changed(api, browser):
    page = browser.page
    await browser.open("import")
    await browser.upload(
        a_csv="speaker,fact,status\nAna,The van is blue,sold\nBen,The kiln is cold,\n"
    )
    await browser.shows("status: sold")
    await expect(page.get_by_label("Column status")).to_have_value("other")
    await expect(page.get_by_label("Encoding")).to_contain_text("Detected: UTF-8")
    await page.get_by_label("Column status").select_option("text")
    await page.get_by_label("Which speaker is you?").select_option("Ana")
    assert await browser.faults() == []
    await browser.button("Read it again").click()
    await expect(browser.button("The van is blue (status: sold)")).to_be_visible()
    await expect(page.get_by_text("Said by")).to_have_text(["Said by Ben"])


async def test_a_dump_of_several_users_asks_whose_to_take(api, browser):
    rows = f"{api.workspace}a,The van is blue\n{api.workspace}b,The kiln is cold\n"
    await browser.open("import")
    await browser.upload(dump_csv=f"user_id,memory\n{rows}")
    await browser.page.get_by_label("Whose memories to take").select_option(index=1)
    assert await browser.faults() == []
    await browser.button("Read theirs").click()
    await browser.text(f"{api.workspace}b").click()
    await expect(browser.button("The kiln is cold")).to_be_visible()
    await expect(browser.page.locator("tbody")).to_have_count(1)
