"""Word documents, which is how Google Docs are downloaded."""

import zipfile
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import File, Thread, Unreadable
from memwarden_services.imports.readers.prose import items_from, table_blocks, unwrapped
from memwarden_services.imports.readers.results import Block, Kind

BODY = "word/document.xml"

_SPACES = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions and moves, formatting, and the second copy that is kept of each text box.
_NOT_SHOWN = ("del", "moveFrom", "pPr", "Fallback")
_DEPTH_OF_BLOCKS = 2
_DEEPEST = 200


def recognises(archive: zipfile.ZipFile) -> bool:
    return BODY in archive.namelist()


def read(xml: IO[bytes], file: File) -> Iterator[Thread]:
    blocks = (block for element in _top_elements(xml) for block in _blocks(element))
    yield Thread(file.path.stem, items_from(blocks, file))


def _top_elements(xml: IO[bytes]) -> Iterator[Element]:
    """Each paragraph or table of the body, dropped from the tree once it has been read."""
    opened: list[Element] = []
    began = 0
    try:
        for event, element in ElementTree.iterparse(xml, ("start", "end"), forbid_dtd=True):
            if len(opened) > _DEEPEST or xml.tell() - began > limits.RECORD_CHARS:
                raise Unreadable("a paragraph or table is too large or too deeply nested")
            if event == "start":
                opened.append(element)
                continue
            opened.pop()
            if len(opened) == _DEPTH_OF_BLOCKS:
                yield element
                opened[-1].remove(element)
                began = xml.tell()
    except (ParseError, DefusedXmlException, LookupError):
        raise Unreadable("the document's XML is damaged, or declares entities") from None


def _blocks(element: Element) -> Iterator[Block]:
    if _name(element) == "tbl":
        rows = element.iterfind("{*}tr")
        cells = [[_text(cell).strip() for cell in row.iterfind("{*}tc")] for row in rows]
        yield from table_blocks(cells)
    elif _name(element) != "p":
        for child in element:
            yield from _blocks(child)
    elif (kind := _kind(element)) == "prose":
        yield from map(Block, unwrapped(_text(element).split("\n")))
    else:
        # Word tells a level in the name of the style, or for a list beside it, from 0.
        rank = int("".join(filter(str.isdecimal, _property(element, "pStyle")))[-1:] or 1)
        indent = _property(element, "numPr/{*}ilvl")[:1]
        depth = int(indent) + 1 if indent.isdecimal() else rank
        depth, level = (0, rank or 1) if kind == "heading" else (depth, 0)
        yield Block(_text(element).strip(), kind, depth=depth, level=level)


def _property(paragraph: Element, name: str) -> str:
    found = paragraph.find(f"{{*}}pPr/{{*}}{name}")
    return "" if found is None else "".join(found.attrib.values()).lower()


def _kind(paragraph: Element) -> Kind:
    name = _property(paragraph, "pStyle")
    if name.startswith(("heading", "title", "subtitle")):
        return "heading"
    if name.startswith("listnumber"):
        return "step"
    in_list = name.startswith("listbullet") or paragraph.find("{*}pPr/{*}numPr") is not None
    return "entry" if in_list else "prose"


def _text(element: Element) -> str:
    name = _name(element)
    if name == "t":
        return element.text or ""
    if name in _NOT_SHOWN or (name == "r" and _is_struck(element)):
        return ""
    return _SPACES.get(name, "") + "".join(map(_text, element)) + ("\n" if name == "p" else "")


def _is_struck(run: Element) -> bool:
    strike = run.find("{*}rPr/{*}strike")
    return strike is not None and {"0", "false", "off"}.isdisjoint(strike.attrib.values())


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
