"""Gemini's activity in Google Takeout, as JSON or HTML. Rows name no conversation."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

from memwarden_services.imports.readers import html_text, limits
from memwarden_services.imports.readers.files import File, Thread, Unreadable
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import Fields, fields_of, list_of, text_of

_PRODUCT = re.compile(r"Gemini|\bBard\b")
_ENGLISH_PREFIX = re.compile(r"(?:Prompted|Asked)\s")
_TRANSLATED_PREFIX = re.compile(r"[^:：\n]{1,40}[:：]\s*")
_ROW = re.compile(r'<div class="outer-cell')
_CELL = re.compile(r'<div class="content-cell[^>]*>')
_CLOCK = re.compile(r"\b20\d\d\b.{0,20}\d:\d\d:\d\d")
_OFFSET = re.compile(r"(?:UTC|GMT)([+-])(0?\d|1[0-4])(?::([0-5]\d))?")
# Only abbreviations with one meaning. With any other, the time is in the workspace's zone.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}


def recognises(record: Fields) -> bool:
    names = [record.get("header"), *list_of(record.get("products"))]
    return "title" in record and any(_PRODUCT.search(text_of(name)) for name in names)


def read(record: Fields, file: File) -> Iterator[Thread]:
    answers = (text_of(fields_of(one).get("html")) for one in list_of(record.get("safeHtmlItem")))
    answer = "\n".join(block.text for block in html_text.blocks_of(answers))
    return _exchange(text_of(record["title"]), answer, file.moment(record.get("time")), file)


def recognises_html(file: File) -> bool:
    """The rows may start after a long style sheet, so the path has to vouch for those files."""
    if not file.head.lstrip().startswith("<"):
        return False
    if row := _ROW.search(file.head):
        return bool(_PRODUCT.search(file.head, row.end(), row.end() + 500))
    return "mdl-" in file.head and (not file.neighbours or bool(_PRODUCT.search(str(file.path))))


def read_html(file: File) -> Iterator[Thread]:
    found = False
    for row in _rows(file):
        header, *cells = _CELL.split(row)
        if not cells or not _PRODUCT.search(header):
            file.pass_over("records of an unknown kind")
            continue
        found = True
        lines = [block.text for block in html_text.blocks_of(cells[:1])]
        dated = (n for n, line in enumerate(lines) if len(line) < 60 and _CLOCK.search(line))
        at = next(dated, 1)
        said_at = _moment("".join(lines[at : at + 1]), file)
        yield from _exchange("\n".join(lines[:at]), "\n".join(lines[at + 1 :]), said_at, file)
    if not found:
        raise Unreadable("unknown format: this page holds no Gemini activity")


def _rows(file: File) -> Iterator[str]:
    chunks = [""]
    while chunk := file.text.read(max(limits.MB, len(chunks[-1]))):
        if len(chunks[-1]) > limits.RECORD_CHARS:
            raise Unreadable("one entry of the page is larger than the limit")
        chunks = _ROW.split(chunks[-1] + chunk)
        yield from filter(_CELL.search, chunks[:-1])
    yield from filter(_CELL.search, chunks[-1:])


def _moment(text: str, file: File) -> datetime | None:
    clock, _, zone = text.rpartition(" ")
    if not (moment := file.moment(clock)) or not (zone in _ZONE_HOURS or _OFFSET.fullmatch(zone)):
        return moment
    offset = timedelta(hours=_ZONE_HOURS.get(zone, 0))
    if match := _OFFSET.fullmatch(zone):
        offset = int(match[1] + "1") * timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return moment.replace(tzinfo=timezone(offset))


def _exchange(title: str, answer: str, said_at: datetime | None, file: File) -> Iterator[Thread]:
    if not (prompt := _prompt_in(title, bool(answer), file)):
        file.pass_over("activity other than prompts")
        return
    items = [
        Item(content=prompt, said_at=said_at),
        Item(content=answer, role="assistant", said_at=said_at),
    ]
    # Rows come newest first, so an answer must not be taken as context for the next row's prompt.
    yield Thread(prompt[:80], items, str(said_at))


def _prompt_in(title: str, answered: bool, file: File) -> str | None:
    """The word "Prompted" is translated. Only prompts have answers, so those rows teach it."""
    if english := _ENGLISH_PREFIX.match(title):
        return title[english.end() :].strip()
    prefix = _TRANSLATED_PREFIX.match(title)
    if not prefix:
        return title if answered else None
    key = f"gemini prefix {prefix[0].strip()}"
    if answered:
        file.context.seen.add(key)
    return (
        title[prefix.end() :] if key in file.context.seen or "prompt" in prefix[0].lower() else None
    )
