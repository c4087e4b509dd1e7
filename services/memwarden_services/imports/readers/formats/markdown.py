"""Markdown, with Obsidian's additions: front matter, wiki links, callouts, comments and tags."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from memwarden_services.imports.readers import html_text, limits
from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.formats import plain_text
from memwarden_services.imports.readers.prose import (
    Block,
    Kind,
    day_in,
    items_from,
    table_blocks,
    unwrapped,
)
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import (
    Fields,
    clean,
    fields_of,
    label_of,
    moment_of,
    tags_of,
)

# In notes, an indented line is nearly always a nested thought, not code.
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
_SUFFIXES = (".md", ".markdown", ".mdx", ".mdown")
_SIGNS = re.compile(r"\A---\n\w+:|^#{1,6} \S|^```|\]\(\S|\[\[\w|\*\*\w|^\|.+\|$", re.MULTILINE)
_FENCE = re.compile(r"\s*(?:```|~~~)[^`]*$")
_PROPERTY = re.compile(r"[\w -]{1,40}:(?:\s|$)")
_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|]*)(?:\|([^\[\]]*))?\]\]")
_MARKS = re.compile(
    r"^\[![\w-]+\][+-]?|\[\^\w+\]:?| \^[\w-]+$|==(?=\S)(?<!\S==)|(?<=\S)==(?!\w)", re.MULTILINE
)
_OWN_CALLOUT = re.compile(r"\[!(?!quote\]|cite\])", re.IGNORECASE)
_COMMENT = re.compile(r"%%.*?%%", re.DOTALL)
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_HTML_TAG = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|span|font|mark|su[bp]|kbd|img|aside)\b|<!--", re.IGNORECASE
)
_FRONT_MATTER_LINES = 200
_SECTION_CHARS = 64 * 1024


def recognises(file: File) -> bool:
    if file.suffix in _SUFFIXES:
        return True
    marked = file.hint == "markdown" or (file.hint != "text" and bool(_SIGNS.search(file.head)))
    return marked and plain_text.recognises(file)


def read(file: File, like: Item | None = None) -> Iterator[Thread]:
    properties, lines = _front_matter(file.lines())
    dates = (moment_of(properties.get(key)) for key in ("date", "created", "created_at"))
    marks = {
        "said_at": next(filter(None, dates), None) or day_in(file.path.stem),
        "tags": tags_of(properties.get("tags")),
    }
    like = (like or Item(content="")).model_copy(update=marks)
    title = label_of(properties.get("title")) or file.path.stem
    yield Thread(title, items_from(blocks_of(lines, file), file, like))


def items_in(text: str, file: File, like: Item) -> Iterator[Item]:
    """The items of a Markdown text that lies inside another format."""
    _, lines = _front_matter(iter(text.splitlines(keepends=True)))
    return items_from(blocks_of(lines, file), file, like)


def properties_in(front_matter: str) -> Fields:
    try:
        # This loader builds nothing but strings, lists and dictionaries.
        loaded = yaml.load(front_matter[:_SECTION_CHARS], yaml.BaseLoader)  # noqa: S506
    except (yaml.YAMLError, RecursionError, ValueError):
        return {}
    return {key.lower(): value for key, value in fields_of(loaded).items()}


def blocks_of(lines: Iterable[str], file: File) -> Iterator[Block]:
    for section in _sections(lines):
        tokens = iter(_PARSER.parse(clean(section)))
        previous, lists = "", list[Kind]()
        for token in tokens:
            if token.type == "inline":
                kind = "heading" if previous == "heading_open" else lists[-1] if lists else "prose"
                yield from _paragraph(token, kind, len(lists), file)
            elif token.type.endswith("_list_open"):
                lists.append("step" if token.tag == "ol" else "entry")
            elif token.type.endswith("_list_close"):
                lists.pop()
            elif token.type == "blockquote_open":
                yield from _callout(token, tokens, file)
            elif token.type == "table_open":
                yield from table_blocks(_rows(tokens))
            elif token.type == "html_block":
                yield from _within_html(token.content)
            elif token.type == "fence":
                file.pass_over("code blocks")
            previous = token.type


def _front_matter(lines: Iterator[str]) -> tuple[Fields, Iterator[str]]:
    head = list(islice(lines, _FRONT_MATTER_LINES))
    filled = [n for n, line in enumerate(head) if line.strip()]
    rules = [n for n in filled if head[n].strip() == "---"]
    if len(rules) > 1 and rules[0] == filled[0] and _PROPERTY.match(head[filled[1]]):
        properties = properties_in("".join(head[rules[0] + 1 : rules[1]]))
        return properties, chain(head[rules[1] + 1 :], lines)
    return {}, chain(head, lines)


def _sections(lines: Iterable[str]) -> Iterator[str]:
    """Cut a long text at blank lines outside code, so that it is never held whole."""
    held: list[str] = []
    size, fence = 0, ""
    for line in lines:
        held.append(line)
        size += len(line)
        if _FENCE.match(line) and line.lstrip().startswith(fence):
            fence = "" if fence else line.lstrip()[:3]
        if size > limits.MB or (size > _SECTION_CHARS and not fence and not line.strip()):
            yield "".join(held)
            held, size = [f"{fence}\n"], 0
    yield "".join(held)


def _callout(opening: Token, tokens: Iterator[Token], file: File) -> Iterator[Block]:
    """What is quoted is someone else's. Obsidian's callouts look the same, but are the writer's."""
    inside = takewhile(lambda token: token.level > opening.level, tokens)
    paragraphs = [token for token in inside if token.type == "inline"]
    if paragraphs and _OWN_CALLOUT.match(paragraphs[0].content):
        yield from (block for each in paragraphs for block in _paragraph(each, "prose", 0, file))
    else:
        file.pass_over("quotations")


def _paragraph(token: Token, kind: Kind, depth: int, file: File) -> Iterator[Block]:
    if _only_links(token):
        file.pass_over("links and images")
        return
    text = _plain(token)
    for line in [text] if kind == "heading" else unwrapped(text.split("\n")):
        words = line.split()
        while words and _TAG.fullmatch(words[-1]):
            words.pop()
        prose = _TAG.sub(r"\1", " ".join(words))
        tags = () if "private>" in line.lower() else tuple(_TAG.findall(line))
        yield Block(prose, kind, tags=tags, depth=depth)


def _only_links(token: Token) -> bool:
    depth, found = 0, False
    for child in token.children or ():
        depth += {"link_open": 1, "link_close": -1}.get(child.type, 0)
        found = found or child.type in ("link_open", "image")
        if not depth and child.type in ("text", "code_inline") and child.content.strip():
            return False
    return found


def _plain(token: Token) -> str:
    """The words without their markup. What is struck out was taken back, so it is left out."""
    pieces, struck = [], 0
    for child in token.children or ():
        struck += {"s_open": 1, "s_close": -1}.get(child.type, 0)
        if struck:
            continue
        if child.type in ("softbreak", "hardbreak") or child.content.startswith("<br"):
            pieces.append("\n")
        elif child.type in ("text", "code_inline") or (
            child.type == "html_inline" and not _HTML_TAG.match(child.content)
        ):
            pieces.append(child.content)
    text = _COMMENT.sub("", "".join(pieces))
    return _MARKS.sub("", _WIKI_LINK.sub(_link_text, text)).strip()


def _link_text(link: re.Match[str]) -> str:
    embedded, target, alias = link.groups()
    return "" if embedded else alias or target.partition("#")[0].rpartition("/")[2]


def _within_html(html: str) -> Iterator[Block]:
    for block in html_text.blocks_of([html]):
        yield replace(block, text=_plain(_PARSER.parseInline(block.text)[0]))


def _rows(tokens: Iterator[Token]) -> list[list[str]]:
    rows: list[list[str]] = []
    for token in tokens:
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_plain(token))
    return rows
