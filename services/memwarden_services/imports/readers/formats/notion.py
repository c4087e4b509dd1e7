"""Notion's export: pages as Markdown or HTML, and databases as CSV."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, islice, takewhile
from pathlib import PurePosixPath

from memwarden.model.imports import Category
from memwarden_services.imports.readers import html_text, limits
from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.formats import markdown, spreadsheet
from memwarden_services.imports.readers.prose import items_from, row_statement
from memwarden_services.imports.readers.results import Block, Item

_ID = re.compile(r" ?[0-9a-f]{32}(?:_all)?$")
_ARTICLE = re.compile(r'<article id="[0-9a-f-]{36}" class="page')
_PROPERTY = re.compile(r"([^\W_][^:\n]{0,40}): (.+)")
_RELATION = re.compile(r" \((?:[^\s()]|\([^\s()]*+\))*?[0-9a-f]{32}(?:\.\w+|\?[\w=]+)?\)")
_DATABASES = {"task": Category.TASKS, "project": Category.PROJECTS, "decision": Category.DECISIONS}
_TITLE_KEY_CHARS = 30
_HEAD_LINES = 200


def recognises(file: File) -> bool:
    if _is_html(file):
        return True
    named = bool(_ID.search(file.path.stem)) or file.hint == "notion"
    return named and file.suffix in (".md", ".csv")


def read(file: File) -> Iterator[Thread]:
    title = _title(file.path.stem)
    if _is_html(file):
        blocks = html_text.blocks_of(iter(partial(file.text.read, limits.MB), ""))
        yield Thread(title, items_from(blocks, file))
    elif file.suffix == ".csv":
        yield from _database(title, file)
    else:
        yield from _page(title, file)


def _is_html(file: File) -> bool:
    return file.head.lstrip().startswith("<") and bool(_ARTICLE.search(file.head))


def _page(title: str, file: File) -> Iterator[Thread]:
    lines = file.lines()
    head = list(islice(lines, _HEAD_LINES))
    if head and head[0].startswith("# "):
        title = head.pop(0)[2:].strip()
    while head and not head[0].strip():
        del head[0]
    opening = list(takewhile(str.strip, head))
    properties = [match for line in opening if (match := _PROPERTY.match(line))]
    if properties and len(properties) == len(opening):
        names = ["", *(match[1] for match in properties)]
        row = row_statement(names, [title, *(_plain(match[2]) for match in properties)])
        like = Item(content="", category=_category(file.path.parent.name))
        yield Thread(title, items_from([Block(row, "row")], file, like))
        del head[: len(opening)]
    yield Thread(title, items_from(markdown.blocks_of(chain(head, lines), file), file))


def _database(title: str, file: File) -> Iterator[Thread]:
    if file.path.with_name(f"{file.path.stem}_all.csv") in file.neighbours:
        file.pass_over("views of a database that is there in full")
        return
    pages = _page_titles(file.neighbours)
    rows = spreadsheet.rows_of(file)
    header = next(rows, [])
    for row in rows:
        if _title_key(row[0]) in pages:
            file.pass_over("database rows that are read from their own page")
        else:
            text = row_statement(header, [_plain(cell) for cell in row])
            yield Thread(title, [Item(content=text, atomic=True, category=_category(title))])


@lru_cache(maxsize=1)
def _page_titles(paths: frozenset[PurePosixPath]) -> frozenset[str]:
    pages = (path for path in paths if path.suffix in (".md", ".html") and _ID.search(path.stem))
    return frozenset(_title_key(_title(page.stem)) for page in pages) - {""}


def _title_key(title: str) -> str:
    """In a file's name, a title is cut short and has lost its punctuation."""
    return "".join(filter(str.isalnum, title.casefold()))[:_TITLE_KEY_CHARS]


def _title(name: str) -> str:
    return _ID.sub("", name) or "Untitled"


def _category(database: str) -> Category | None:
    return _DATABASES.get(_title(database).lower().removesuffix("s"))


def _plain(value: str) -> str:
    return _RELATION.sub("", value).replace(" → ", " to ")
