from datetime import UTC, datetime

import pytest

from memwarden_services.imports.readers import Category, limits
from tests.unit.readers.builders import NOTION_ID, docx, word_paragraph, zipped

NOTE = """\
---
tags: [home]
date: 2024-02-03
---
# Notes

I live in **Ghent** with [[People/Zoe|Zoë]], near [the park](https://example.invalid) which is
lovely. ![[map.png]] %%check this%% #places

> [!note]
> The boiler is in the ~~cellar~~ attic.

- [ ] Call the plumber
- [x] Pay the rent
- I keep bees
    - Two hives

```sh
echo "I am code"
```

| Name | City |
|---|---|
| Ana | Porto |

## Decisions

We use `Vec<u8>` for buffers.
"""


def test_markdown_becomes_clean_prose(read):
    outcome = read(NOTE, "note.md")
    assert [(item.content, item.category) for item in outcome.items] == [
        ("I live in Ghent with Zoë, near the park which is lovely.", None),
        ("The boiler is in the attic.", None),
        ("To do: Call the plumber", Category.TASKS),
        ("Done: Pay the rent", Category.TASKS),
        ("I keep bees", None),
        ("I keep bees\n- Two hives", None),
        ("Ana (City: Porto)", None),
        ("## Decisions\nWe use Vec<u8> for buffers.", Category.DECISIONS),
    ]
    assert outcome.items[0].tags == ["home", "places"]
    assert {(item.said_at, item.ref) for item in outcome.items} == {
        (datetime(2024, 2, 3, tzinfo=UTC), None)
    }
    assert read(NOTE).items == outcome.items


def test_only_a_daily_note_takes_a_date_from_its_name(read):
    assert read("I sold the canoe.", "2022-03-10.md").items[0].said_at.day == 10
    assert read("I sold the canoe.", "canoe.md").items[0].said_at is None


@pytest.mark.parametrize("start", ["[[Ana]] rows.", "[ ] Ana rows.", "{{title}} Ana rows."])
def test_a_note_that_starts_with_a_bracket_is_not_json(read, start):
    assert read(start, "note.md").texts[0].endswith("Ana rows.")


def test_text_is_unwrapped_but_separate_notes_stay_apart(read):
    text = "My sister, who moved to Ghent last May, now\nplays cello.\n\nlikes tea\n• has a *cat*"
    assert read(text, "notes.txt").texts == [
        "My sister, who moved to Ghent last May, now plays cello.",
        "likes tea",
        "has a *cat*",
    ]


@pytest.mark.parametrize("name", ["chat.txt", "chat.md"])
def test_a_pasted_chat_keeps_its_speakers(read, name):
    chat = "User: Any ideas?\nAssistant: Some.\n\nI prefer night trains.\n\nUser: Hmm."
    roles = [role for role, _ in read(chat, name).turns]
    assert roles == ["user", "assistant", "assistant", "user"]


def test_a_huge_document_is_split_and_loses_nothing(read):
    paragraphs = [f"Fact number {n} holds." for n in range(5_000)] + ["word " * 30_000]
    outcome = read("\n\n".join(paragraphs), "big.md")
    assert " ".join(outcome.texts).split() == " ".join(paragraphs).split()
    assert max(map(len, outcome.texts)) <= limits.ITEM_CHARS
    assert max(len(one.items) for one in outcome.conversations) <= limits.CONVERSATION_ITEMS


def test_notion_gives_each_database_row_once(read):
    link = f"Heron (../Projects%20{NOTION_ID}/Heron%20{NOTION_ID}.md)"
    part = {
        f"Tasks {NOTION_ID}.csv": "Name\r\nPaint: hall\r\nMow\r\n",
        f"Tasks {NOTION_ID}_all.csv": "\ufeffName,Status\r\nPaint: hall,Done\r\nMow,Open\r\n",
        f"Tasks {NOTION_ID}/Paint hall {NOTION_ID}.md": (
            f"# Paint: hall\n\nStatus: Done\nProject: {link}\n\n"
            "<aside>\nWe chose **blue**.\n</aside>"
        ),
    }
    outcome = read(zipped({"Export-Part-1.zip": zipped(part)}))
    assert outcome.formats == {"notion"}
    assert [(item.content, item.category) for item in outcome.items] == [
        ("Paint: hall (Status: Done; Project: Heron)", Category.TASKS),
        ("We chose blue.", None),
        ("Mow (Status: Open)", Category.TASKS),
    ]


def test_notion_as_html(read):
    page = (
        f'<html><style>p {{}}</style><article id="{"0" * 36}" class="page"><h1>Hall</h1>'
        '<table class="properties"><tr><th>Status</th><td>Open</td></tr></table>'
        '<p>We chose <b>blue</b>.</p><li><div class="checkbox checkbox-off"></div> Paint</li>'
    )
    assert read(page).texts == [
        "Hall (Status: Open)",
        "## Hall\nWe chose blue.",
        "To do: Paint (Hall)",
    ]


def test_a_word_document_gives_what_is_shown(read):
    rows = (("Name", "City"), ("Ana", "Porto"))
    cells = ("".join(f"<w:tc>{word_paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    body = (
        '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Home</w:t></w:r></w:p>'
        "<w:p><w:r><w:t>I live in </w:t></w:r><w:del><w:r><w:t>Oslo</w:t></w:r></w:del>"
        "<w:ins><w:r><w:t>Ghent.</w:t></w:r></w:ins></w:p>"
        f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"
    )
    assert read(docx(body)).texts == ["I live in Ghent.", "Ana (City: Porto)"]


def test_a_word_document_with_entities_is_refused(read):
    outcome = read(docx(word_paragraph("&a;"), '<!DOCTYPE d [<!ENTITY a "boom">]>'))
    assert not outcome.items
    assert "entities" in outcome.failures[0].cause


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("Our Slack channel is #general", None),
        ("The #ops channel is for alerts. #work #slack", "The #ops channel is for alerts."),
        ("My budget is 5*3*2 euros.", None),
        (r"My budget is 5\*3\*2 euros.", "My budget is 5*3*2 euros."),
        ("The init file is __init__.py", None),
        ("We lint src/*.py and lib/*.js", None),
        ("The key is `a[[0]]` or 2**3**4", "The key is a[[0]] or 2**3**4"),
        ("I *never* eat __red meat__ or **5** eggs.", "I never eat red meat or 5 eggs."),
        ("我住在**北京**市", "我住在北京市"),
    ],
)
def test_tags_and_emphasis_never_change_a_value(read, typed, value):
    assert read(typed, "a.md").texts == [value or typed]


@pytest.mark.parametrize(
    ("note", "last"),
    [
        ("## Allergies\n- peanuts", "## Allergies\n- peanuts"),
        ("## Allergies\n- peanuts\n\n- Ben\n  - lives in Leeds", "## Ben\n- lives in Leeds"),
        ("## Allergies\n- Ben\n  - peanuts", "## Ben (Allergies)\n- peanuts"),
        ("# Ben\n## Allergies\n- peanuts", "## Ben (Allergies)\n- peanuts"),
        ("# Ben\n## Notes\n- vegan", "## Ben\n- vegan"),
        ("## Ben\n- vegan\n## Notes\n- bees", "bees"),
        ("- ben\n\t- kids\n\t\t- two\n\t- vegan", "## ben\n- vegan"),
        ("- My sister moved to Leeds.\n  - two kids", "My sister moved to Leeds:\n- two kids"),
        ("## Ben\n- [x] renew passport", "Done: renew passport (Ben)"),
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_bullet_keeps_its_heading_and_its_parent(read, note, last, name):
    assert read(note, name).texts[-1] == last


@pytest.mark.parametrize(
    ("note", "days"),
    [
        (
            "# 2024-03-25\nI live in Porto.\n\n# March 26, 2025\nI moved.\n\n# Ideas\nA dog.",
            ["2024-03-25", "2025-03-26", None],
        ),
        ("## Mon 25/03/2024: Trip\n### Lunch\nI ate.\n## 1.2.10\nI row.", ["2024-03-25", None]),
        ("25 March 2024\nI row.\n\n1.4.2024\nI swim.", ["2024-03-25", "2024-04-01"]),
        ("# 01/04/2024\nI swim.\n# 25/04/2024\nI row.", ["2024-04-01", "2024-04-25"]),
        ("- 2024-03-25\n  - I row.\n- I swim.", ["2024-03-25", None]),
    ],
)
def test_a_date_belongs_to_its_own_section(read, note, days):
    assert read(note, "a.md").days == days


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize(
    "notes",
    [
        ["I decided which team to go with", "My sister is Eva"],
        ["likes long walks on the beach with the dog", "hates mornings"],
        [
            "The spare key to the shed is under the big blue flower pot by the gate",
            "My car is red.",
        ],
    ],
)
def test_one_note_to_a_line_stays_so(read, notes, name):
    assert read("\n".join(notes), name).texts == notes


def test_a_code_block_that_never_closes_is_named_with_its_line(read):
    outcome = read("---\ntags: a\n---\nI row.\n\n```\nx\n```\n\n```sh\nls\n\nI swim.", "a.md")
    assert outcome.texts == ["I row."]
    assert ["line 10" in failure.cause for failure in outcome.failures] == [True]
