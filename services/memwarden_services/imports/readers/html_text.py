"""The prose in HTML."""

from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import Unreadable
from memwarden_services.imports.readers.prose import table_blocks
from memwarden_services.imports.readers.results import Block, Kind

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BREAKS = _HEADINGS | {"p", "div", "li", "br", "summary", "figure", "table", "hr"}
_SILENT = {"script", "style", "title", "nav", "svg", "pre", "math", "del", "blockquote"}
_SILENT_CLASSES = {"link-to-page", "source", "icon", "bookmark", "equation"}
_LISTS: dict[str, Kind] = {"ul": "entry", "ol": "step"}
_VOID = {"br", "hr", "img", "input", "link", "meta"}
_BOXES = {"checkbox-on": "[x] ", "checkbox-off": "[ ] "}


def blocks_of(chunks: Iterable[str]) -> Iterator[Block]:
    parser = _Parser()
    for chunk in chunks:
        parser.feed(chunk)
        if len(parser.rawdata) > 16 * limits.MB:
            raise Unreadable("the HTML has a tag that never ends")
        yield from parser.take()
    # A last tag pushes out the text that is held back; `close` is slow on unfinished markup.
    parser.feed("<p>")
    yield from parser.take()


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[Block] = []
        self._words: list[str] = []
        self._rows: list[list[str]] | None = None
        self._are_properties = False
        self._box = ""
        self._lists: list[Kind] = []
        self._silent_tag = ""
        self._silent_depth = 0

    def take(self) -> list[Block]:
        blocks, self._blocks = self._blocks, []
        return blocks

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Browsers read `<![` as a comment, where the base class raises."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = set((dict(attrs).get("class") or "").split())
        if self._silent_depth:
            self._silent_depth += tag == self._silent_tag
        elif tag in _SILENT or (classes & _SILENT_CLASSES and tag not in _VOID):
            self._silent_tag, self._silent_depth = tag, 1
        elif tag == "private":
            self._words.append("<private>")
        elif boxes := classes & _BOXES.keys():
            self._mark(_BOXES[min(boxes)])
        elif tag == "table" and self._rows is None:
            self._end_block(tag)
            self._rows, self._are_properties = [], "properties" in classes
        elif tag == "tr" and self._rows is not None:
            self._rows.append([])
        elif tag in _LISTS:
            self._end_block("")
            self._lists.append(_LISTS[tag])
        elif tag in _BREAKS:
            self._end_block("")

    def handle_endtag(self, tag: str) -> None:
        if self._silent_depth:
            self._silent_depth -= tag == self._silent_tag
        elif tag == "private":
            self._words.append("</private>")
        elif tag in ("td", "th") and self._rows:
            self._rows[-1].append(self._text())
        elif tag == "table" and self._rows is not None:
            self._end_table(self._rows)
        elif tag in _LISTS:
            self._end_block(tag)
            del self._lists[-1:]
        elif tag in _BREAKS:
            self._end_block(tag)

    def handle_data(self, data: str) -> None:
        if not self._silent_depth:
            self._words.append(data)

    def _mark(self, box: str) -> None:
        if self._rows is None:
            self._box = box
        else:
            self._words.append("Yes" if "x" in box else "No")

    def _text(self) -> str:
        words, self._words = self._words, []
        return " ".join("".join(words).split())

    def _end_block(self, tag: str) -> None:
        if self._rows is not None:
            self._words.append(" ")
        elif text := self._text():
            kind = "heading" if tag in _HEADINGS else self._lists[-1] if self._lists else "prose"
            level = int(tag[1]) if tag in _HEADINGS else 0
            self._blocks.append(Block(self._box + text, kind, depth=len(self._lists), level=level))
            self._box = ""

    def _end_table(self, rows: list[list[str]]) -> None:
        if self._are_properties:
            # A page's properties are one row lying on its side, and the page's title leads it.
            title = self._blocks[-1].text if self._blocks else ""
            pairs = [["", title], *(row for row in rows if len(row) == 2)]
            rows = [list(column) for column in zip(*pairs, strict=True)]
        self._blocks.extend(table_blocks(rows))
        self._rows = None
