"""Plain text: paragraphs, lists, or one note to a line."""

import re
from collections.abc import Iterable, Iterator

from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.prose import Block, Kind, day_in, items_from, unwrapped
from memwarden_services.imports.readers.results import Item

_BULLET = re.compile(r"\s*(?:[-*+•◦▪–]|(?P<number>\d{1,3})[.)])\s+")
_MARKUP = re.compile(r"\s*<[?!a-zA-Z][^>]*>\s*<")
_SYMBOLS = re.compile(r"[{}\[\]<>=_\\|()$;/\d]")


def recognises(file: File) -> bool:
    """Logs, code and settings are text too, so under another name it has to look like prose."""
    if _MARKUP.match(file.head):
        return False
    if file.suffix in (".txt", ".text"):
        return True
    if file.hint in ("text", "markdown") and not file.neighbours:
        return True
    if file.neighbours or file.suffix in (".json", ".jsonl", ".ndjson"):
        return False
    most_symbols = 0.06 if file.suffix else 0.3
    spaced = " " in file.head.strip() or not file.head.isascii()
    return spaced and len(_SYMBOLS.findall(file.head)) <= most_symbols * len(file.head)


def read(file: File) -> Iterator[Thread]:
    like = Item(content="", said_at=day_in(file.path.stem))
    blocks = (
        Block(text, kind, depth=int(kind != "prose"))
        for kind, lines in _paragraphs(file.lines())
        for text in unwrapped(lines)
    )
    yield Thread(file.path.stem, items_from(blocks, file, like))


def _paragraphs(lines: Iterable[str]) -> Iterator[tuple[Kind, list[str]]]:
    kind: Kind = "prose"
    held: list[str] = []
    size = 0
    for line in lines:
        bullet = _BULLET.match(line)
        if bullet or not line.strip() or size > limits.LINE_CHARS:
            yield kind, held
            held, size = [], 0
            kind = "prose" if not bullet else "step" if bullet["number"] else "entry"
        held.append(line[bullet.end() :] if bullet else line)
        size += len(line)
    yield kind, held
