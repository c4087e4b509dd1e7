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
        ("## Hall\nWe chose blue.", None),
        ("Mow (Status: Open)", Category.TASKS),
    ]


def test_notion_as_html(read):
    page = (
        f'<html><style>p {{}}</style><article id="{"0" * 36}" class="page"><h1>Hall</h1>'
        '<table class="properties"><tr><th>Status</th><td>Open</td></tr></table>'
        '<p>We chose <b>blue</b>.</p><li><div class="checkbox checkbox-off"></div> Paint</li>'
    )
    assert read(page).texts == ["Hall (Status: Open)", "We chose blue.", "To do: Paint"]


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
