"""Importing in the browser, through each of its states."""

import sqlite3
from contextlib import closing

from playwright.async_api import expect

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

    await browser.open("import")
    await browser.upload(notes_md=NOTES, conversations_json=BROKEN)
    await browser.shows("Partly read")

    await browser.open("import")
    await browser.upload(conversations_json=BROKEN)
    await browser.shows("This source could not be read")
    assert await browser.faults() == []
    await browser.upload(mended_md="The van is blue.\n")
    await expect(browser.button("The van is blue")).to_be_visible()


async def test_a_long_list_is_paged_and_selected_as_a_whole(browser):
    await browser.open("import")
    await browser.upload(crates_csv=facts_csv(*(f"Crate {n} is in bay {n * 7}" for n in range(60))))
    await browser.shows("1–50 of 60")
    await browser.page.get_by_label("Select all 60").set_checked(True)
    await browser.page.get_by_label("Select all 60").set_checked(False)
    await expect(browser.button("Approve & import 0")).to_be_disabled()
    await browser.press("k")
    await expect(browser.page.locator("tbody")).to_have_count(10)
    await expect(browser.page.locator("tbody :checked")).to_have_count(0)
    await expect(browser.page.locator("tbody").first).to_be_in_viewport()


async def test_a_dump_of_several_users_asks_whose_to_take(browser):
    await browser.open("import")
    await browser.upload(dump_csv="user_id,memory\nana,The van is blue\nbo,The kiln is cold\n")
    await browser.page.get_by_label("Whose memories to take").select_option("ana")
    assert await browser.faults() == []
    await browser.button("Read theirs").click()
    await expect(browser.button("The van is blue")).to_be_visible()
    await expect(browser.page.locator("tbody")).to_have_count(1)


async def test_a_dump_gives_each_user_a_preview_in_their_own_workspace(api, browser):
    rows = f"{api.workspace}a,The van is blue\n{api.workspace}b,The kiln is cold\n"
    await browser.open("import")
    await browser.upload(dump_csv=f"user_id,memory\n{rows}")
    await browser.page.get_by_label("Whose memories to take").select_option(index=1)
    await browser.button("Read theirs").click()
    await browser.text(f"{api.workspace}b").click()
    await expect(browser.button("The kiln is cold")).to_be_visible()


async def test_private_items_are_selected_by_one_action(api, product, browser):
    await browser.open("import")
    await browser.upload(facts_csv=facts_csv("The boiler is in the attic", "I speak Dutch"))
    await expect(browser.button("Approve & import 2")).to_be_visible()
    # Which claims are private is a model's judgement, and not what is tested here.
    with closing(sqlite3.connect(product.data_dir / "ledger.db", timeout=30)) as ledger, ledger:
        ledger.execute(
            """UPDATE import_items SET cautions = '["private"]'
            WHERE number IN (SELECT number FROM proposals WHERE workspace = ?)""",
            [api.workspace],
        )
    await browser.page.reload()
    await expect(browser.button("Approve & import 0")).to_be_disabled()
    await browser.button("Select private items").click()
    await expect(browser.button("Approve & import 2")).to_be_enabled()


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
