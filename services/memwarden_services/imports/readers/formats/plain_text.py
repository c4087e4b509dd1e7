"""Plain text: paragraphs, lists, or one note to a line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.prose import day_in, items_from, unwrapped
from memwarden_services.imports.readers.results import Block, Item, Kind
from memwarden_services.imports.readers.values import tidy

_BULLET = re.compile(r"(?P<indent>\s*)(?:[-*+•◦▪–]|(?P<number>\d{1,3})[.)])\s+")
_MARKUP = re.compile(r"\s*<[?!a-zA-Z][^>]*>\s*<")
_SYMBOLS = re.compile(r"[{}\[\]<>=_\\|()$;/\d]")
_DEEPEST = 20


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
    like = Item(content="", said_at=day_in(file.path.stem, file))
    blocks = (
        replace(block, text=text)
        for block, lines in _paragraphs(map(tidy, file.lines()))
        for text in unwrapped(lines)
    )
    yield Thread(file.path.stem, items_from(blocks, file, like))


def _paragraphs(lines: Iterable[str]) -> Iterator[tuple[Block, list[str]]]:
    """The lines of each paragraph or bullet, and a block that has all but their text."""
    block, held, size, indents = Block(""), list[str](), 0, list[int]()
    for line in lines:
        bullet = _BULLET.match(line)
        if bullet or not line.strip() or size > limits.LINE_CHARS:
            yield block, held
            block, apart = Block(""), not "".join(held).strip()
            held, size = [], 0
        if bullet:
            indent = len(bullet["indent"].expandtabs(4))
            indents = [*(outer for outer in indents[:_DEEPEST] if outer < indent), indent]
            kind: Kind = "step" if bullet["number"] else "entry"
            block = Block("", kind, depth=len(indents), apart=apart)
        elif line.strip() and not line[0].isspace() and block.depth and line[0].isupper():
            yield block, held
            block, held = Block(""), []
        held.append(line[bullet.end() :] if bullet else line)
        size += len(line)
    yield block, held
