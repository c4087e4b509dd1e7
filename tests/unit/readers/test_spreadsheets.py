import io
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from openpyxl import Workbook

PEOPLE = "Name,Team,City\nAna Ruiz,Design,Porto\nOlu,,Lagos\nZoë,Ops,Ghent\n"
STATEMENTS = [
    "Ana Ruiz (Team: Design; City: Porto)",
    "Olu (City: Lagos)",
    "Zoë (Team: Ops; City: Ghent)",
]


@pytest.mark.parametrize("name", ["people.csv", "people.txt", "upload"])
@pytest.mark.parametrize(
    "saved",
    [
        PEOPLE,
        PEOPLE.replace(",", ";"),
        f"```csv\n{PEOPLE}```\n",
        "Team,Name,City\nDesign,Ana Ruiz,Porto\n-,Olu,Lagos\nOps,Zoë,Ghent\n",
        PEOPLE.replace(",", "\t").encode("utf-16"),
        "sep=;\r\n" + PEOPLE.replace(",", ";"),
        "Our people\n\n" + PEOPLE,
        "Our people,,\nExported,2024-01-01,\n,,\n" + PEOPLE,
        PEOPLE.replace("\n", "\n,,\n\n"),
    ],
)
def test_rows_become_statements_however_they_were_saved(read, saved, name):
    assert read(saved, name).texts == STATEMENTS


def test_a_text_column_is_taken_with_its_speaker_and_date(read):
    outcome = read(
        'text,speaker,date,tags\n"I row, daily",Ana,2024-03-05,"a, b"\nHello,assistant,,', "a.csv"
    )
    first, second = outcome.items
    assert (first.content, first.speaker, first.tags) == ("I row, daily", "Ana", ["a", "b"])
    assert first.said_at == datetime(2024, 3, 5, tzinfo=UTC)
    assert (second.role, second.speaker, second.said_at) == ("assistant", None, None)


@pytest.mark.parametrize(
    "day",
    [
        "25/03/2024",
        "3/25/24",
        "25-Mar-24",
        "25.03.24",
        "2024/3/25",
        "25 March 2024",
        "45376",
        "March 25th, 2024",
        "Monday, March 25, 2024",
        "3/25/2024 12:00:00 AM",
        "2024年3月25日",
    ],
)
def test_dates_as_people_write_them(read, day):
    outcome = read(f"memory;date\nI row;{day}", "a.csv")
    assert outcome.items[0].said_at == datetime(2024, 3, 25, tzinfo=UTC)


@pytest.mark.parametrize(("other", "month"), [("25/03/2024", 2), ("03/25/2024", 1)])
def test_another_row_settles_the_order_of_day_and_month(read, other, month):
    outcome = read(f"memory,date\nI row,01/02/2024\nI swim,{other}", "a.csv")
    assert outcome.items[0].said_at.month == month


def test_a_header_alone_is_not_a_statement(read):
    outcome = read("Name,Team,City\n", "a.csv")
    assert (outcome.items, outcome.passed_over("without text")) == ([], 1)


def test_an_ambiguous_date_is_left_unknown_and_counted(read):
    outcome = read("memory,date\nI row,01/02/2024", "a.csv")
    assert outcome.items[0].said_at is None
    assert outcome.passed_over("ambiguous") == 1


@pytest.mark.parametrize("header", ["", "memory\n", "My facts\n\nmemory\n"])
def test_a_single_column_keeps_its_commas(read, header):
    facts = ["Keeps bees", "Rows, and swims", "Lives in Ghent"]
    assert read(header + "\n".join(facts), "a.csv").texts == facts


def test_a_quote_that_never_closes_is_named(read):
    outcome = read(PEOPLE.replace("Olu", '"Olu'), "a.csv")
    assert outcome.texts == STATEMENTS[:1]
    assert "line 3" in outcome.failures[0].cause


def test_prose_with_commas_is_not_a_table_unless_the_caller_says_so(read):
    text = "Tea, coffee\nBees, wasps\nOars, sails"
    assert read(text).formats == {"text"}
    assert read(text, hint="csv").formats == {"csv"}
    assert read([{"id": 1, "memory": "Rows"}], hint="csv").formats == {"mem0"}


def test_a_row_is_about_the_person_that_it_names(read):
    sheet = "person,fact\nBen,Is allergic to nuts\nAna,I row\nOlu,Olu swims\n,Keeps bees"
    outcome = read(sheet, "a.csv", me=["ana"])
    assert [(item.about, item.content, item.caution) for item in outcome.items] == [
        ("Ben", "Ben: Is allergic to nuts", None),
        (None, "I row", None),
        ("Olu", "Olu swims", None),
        (None, "Keeps bees", "whose"),
    ]
    assert outcome.layout.columns == {"person": "about", "fact": "text"}


@pytest.mark.parametrize(
    ("columns", "text", "details", "caution"),
    [
        ({}, "I smoke a pipe", "status: no longer true", "column"),
        ({"Status": "other"}, "I smoke a pipe", "status: no longer true", None),
        ({"status": "text"}, "I smoke a pipe (status: no longer true)", None, None),
        ({"status": "ignore"}, "I smoke a pipe", None, None),
    ],
)
def test_a_column_that_is_not_placed_stays_visible(read, columns, text, details, caution):
    (item,) = read("fact,status\nI smoke a pipe,no longer true", "a.csv", columns=columns).items
    assert (item.content, item.details, item.caution) == (text, details, caution)


@pytest.mark.parametrize("header", ["date,note,mood\n", "Fecha,Nota,Ánimo\n", ""])
def test_a_note_beside_other_columns_is_still_prose_with_its_date(read, header):
    outcome = read(f"{header}2024-03-25,I live in Porto. My sister is Eva.,good", "a.csv")
    (item,) = outcome.items
    assert (item.content, item.atomic) == ("I live in Porto. My sister is Eva.", False)
    assert (outcome.days, item.details[-6:]) == (["2024-03-25"], ": good")


def test_a_sheet_without_a_header_loses_no_row(read):
    sheet = "Ana,Porto,Design\nBen,Leeds,Sales"
    assert [(item.about, item.content) for item in read(sheet, "a.csv").items] == [
        ("Ana", "Ana (Porto; Design)"),
        ("Ben", "Ben (Leeds; Sales)"),
    ]
    assert read(sheet, "a.csv", header=True).texts == ["Ben (Porto: Leeds; Design: Sales)"]
    assert len(read(PEOPLE, "a.csv", header=False).texts) == 4


def test_a_role_that_is_not_the_users_is_never_the_owner(read):
    roles = ["Human", "model", "GPT-4o", "system", "doctor", ""]
    outcome = read("role,content\n" + "".join(f"{role},I am {role}.\n" for role in roles), "a.csv")
    assert outcome.voices == [
        (None, "I am Human."),
        ("doctor", "I am doctor."),
        ("Unknown", "I am ."),
    ]


def test_the_order_of_day_and_month_is_settled_from_anywhere_or_stated(read):
    sheet = "memory,date\n" + "I row,01/02/2024\n" * 5_000
    assert read(sheet + "I swim,03/25/2024", "a.csv").days[0] == "2024-01-02"
    assert read(sheet[:29], "a.csv", day_first=True).days == ["2024-02-01"]


@pytest.mark.parametrize(
    ("cell", "instant"),
    [
        ("2024-03-25 23:30", "2024-03-25T23:30:00-04:00"),
        ("1/25/24 11:30 PM", "2024-01-25T23:30:00-05:00"),
        ("45376.5", "2024-03-25T12:00:00-04:00"),
        ("2024-03-25T23:30:00Z", "2024-03-25T23:30:00+00:00"),
        ("2024-03-25", "2024-03-25T00:00:00+00:00"),
    ],
)
def test_a_time_without_a_zone_is_in_the_workspaces(read, cell, instant):
    (item,) = read(f"memory,date\nI row,{cell}", "a.csv", zone=ZoneInfo("America/New_York")).items
    assert item.said_at.isoformat() == instant


def test_a_workbook_gives_what_its_sheets_would_as_csv(read):
    workbook, saved = Workbook(), io.BytesIO()
    for row in (["Our people"], [], ["Person", "Fact", "Date"], ["Ben", "Rows", date(2024, 3, 25)]):
        workbook.active.append(row)
    for row in (["Name", "Age"], ["Olu", 41.0]):
        (workbook["Ages"] if "Ages" in workbook else workbook.create_sheet("Ages")).append(row)
    workbook.create_sheet("Old").sheet_state = "hidden"
    workbook.save(saved)
    outcome = read(saved.getvalue())
    assert (outcome.texts, outcome.days) == (["Ben: Rows", "Olu (Age: 41)"], ["2024-03-25", None])
    assert (outcome.formats, outcome.passed_over("hidden sheets")) == ({"xlsx"}, 1)
