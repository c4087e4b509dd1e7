"""Markdown, with Obsidian's additions: front matter, wiki links, callouts, comments and tags."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice, takewhile

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from memwarden_services.imports.readers import html_text, limits
from memwarden_services.imports.readers.files import Broken, File, Thread
from memwarden_services.imports.readers.formats import plain_text
from memwarden_services.imports.readers.prose import (
    day_in,
    items_from,
    table_blocks,
    unwrapped,
)
from memwarden_services.imports.readers.results import Block, Item, Kind
from memwarden_services.imports.readers.values import (
    Fields,
    clean,
    fields_of,
    label_of,
    tags_of,
)

# In notes, an indented line is nearly always a nested thought, not code.
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
_SUFFIXES = (".md", ".markdown", ".mdx", ".mdown")
_SIGNS = re.compile(r"\A---\n\w+:|^#{1,6} \S|^```|\]\(\S|\[\[\w|\*\*\w|^\|.+\|$", re.MULTILINE)
_FENCE = re.compile(r"\s*(`{3,}+|~{3,}+)([^`]*)$")
_PROPERTY = re.compile(r"[\w -]{1,40}:(?:\s|$)")
_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|]*)(?:\|([^\[\]]*))?\]\]")
_MARKS = re.compile(
    r"^\[![\w-]+\][+-]?|\[\^\w+\]:?| \^[\w-]+$|==(?=\S)(?<!\S==)|(?<=\S)==(?!\w)", re.MULTILINE
)
_OWN_CALLOUT = re.compile(r"\[!(?!quote\]|cite\])", re.IGNORECASE)
_COMMENT = re.compile(r"%%.*?%%", re.DOTALL)
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_TRAILING_TAGS = re.compile(rf"(?:^|(?<=[.!?。:)]))(?:\s*+{_TAG.pattern}){{1,{limits.TAGS}}}$")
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
    dates = (file.moment(properties.get(key)) for key in ("date", "created", "created_at"))
    marks = {
        "said_at": next(filter(None, dates), None) or day_in(file.path.stem, file),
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
    for section, line in _sections(lines):
        source, found = clean(section), dict[str, Fields]()
        tokens = _PARSER.parse(source, found)
        file.pass_over("links and images", len(found.get("references", ())))
        if line and tokens and tokens[-1].type == "fence" and tokens[-1].content.strip():
            cause = f"the code block on line {line} is never closed, so the rest was passed over"
            file.note(Broken(f"line {line}", cause))
        yield from _blocks(iter(tokens), source.split("\n"), file)


def _blocks(tokens: Iterator[Token], lines: list[str], file: File) -> Iterator[Block]:
    level, lists = 0, list[Kind]()
    for token in tokens:
        if token.type == "inline":
            apart = bool(token.map and not lines[token.map[0] - 1].strip())
            like = Block("", lists[-1] if lists else "prose", depth=len(lists), apart=apart)
            # A rule right under several lines is meant as a rule, and not as their underline.
            is_heading = level and "\n" not in token.content
            yield from _paragraph(
                token, Block("", "heading", level=level) if is_heading else like, file
            )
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
        level = int(token.tag[1]) if token.type == "heading_open" else 0


def _front_matter(lines: Iterator[str]) -> tuple[Fields, Iterator[str]]:
    head = list(islice(lines, _FRONT_MATTER_LINES))
    filled = [n for n, line in enumerate(head) if line.strip()]
    rules = [n for n in filled if head[n].strip() == "---"]
    if len(rules) > 1 and rules[0] == filled[0] and _PROPERTY.match(head[filled[1]]):
        properties = properties_in("".join(head[rules[0] + 1 : rules[1]]))
        return properties, chain(["\n"] * (rules[1] + 1), head[rules[1] + 1 :], lines)
    return {}, chain(head, lines)


def _sections(lines: Iterable[str]) -> Iterator[tuple[str, int | None]]:
    """Cut a long text at blank lines outside code, so that it is never held whole.

    With the last part comes the line on which a code block opens that is never closed.
    """
    held: list[str] = []
    size, fence, opened = 0, "", 0
    for number, line in enumerate(lines, 1):
        held.append(line)
        size += len(line)
        if (
            (mark := _FENCE.match(line))
            and mark[1].startswith(fence)
            and not (fence and mark[2].strip())
        ):
            fence, opened = "" if fence else mark[1], number
        if size > limits.MB or (size > _SECTION_CHARS and not fence and not line.strip()):
            yield "".join(held), None
            held, size = [f"{fence}\n"], 0
    yield "".join(held), opened if fence else None


def _callout(opening: Token, tokens: Iterator[Token], file: File) -> Iterator[Block]:
    """What is quoted is someone else's. Obsidian's callouts look the same, but are the writer's."""
    inside = takewhile(lambda token: token.level > opening.level, tokens)
    paragraphs = [token for token in inside if token.type == "inline"]
    if paragraphs and _OWN_CALLOUT.match(paragraphs[0].content):
        yield from (block for each in paragraphs for block in _paragraph(each, Block(""), file))
    else:
        file.pass_over("quotations")


def _paragraph(token: Token, like: Block, file: File) -> Iterator[Block]:
    if _only_links(token):
        file.pass_over("links and images")
        return
    text = _plain(token)
    for line in unwrapped(text.split("\n")):
        tags = () if "private>" in line.lower() else tuple(_TAG.findall(line))
        # A tag inside a sentence may be its value, as the name of a channel is.
        yield replace(like, text=_TRAILING_TAGS.sub("", line) if tags else line, tags=tags)


def _only_links(token: Token) -> bool:
    depth, found = 0, False
    for child in token.children or ():
        depth += {"link_open": 1, "link_close": -1}.get(child.type, 0)
        found = found or child.type in ("link_open", "image")
        if not depth and child.type in ("text", "code_inline") and child.content.strip():
            return False
    return found


def _plain(token: Token) -> str:
    """The words without their markup."""
    pieces, opened = list(_pieces(token)), list[int]()
    for end, (kind, mark) in enumerate(pieces):
        if kind == "open":
            opened.append(end)
        elif kind == "close" and opened:
            start = opened.pop()
            before = pieces[start - 1][1][-1:] if start and pieces[start - 1][0] == "text" else " "
            after = "".join(text[:2] for its, text in pieces[end + 1 : end + 2] if its == "text")
            if _is_value(before, mark, pieces[start + 1][1], after):
                pieces[start] = pieces[end] = ("code", mark)
    words = []
    for kind, run in groupby((p for p in pieces if p[0] in ("text", "code")), lambda p: p[0]):
        text = "".join(text for _, text in run)
        words.append(text if kind == "code" else _MARKS.sub("", _WIKI_LINK.sub(_link_text, text)))
    return _COMMENT.sub("", "".join(words)).strip()


def _pieces(token: Token) -> Iterator[tuple[str, str]]:
    """Text, code and the marks of emphasis. What is struck out was taken back, and is left out."""
    struck = 0
    for child in token.children or ():
        struck += {"s_open": 1, "s_close": -1}.get(child.type, 0)
        is_words = child.type == "html_inline" and not _HTML_TAG.match(child.content)
        if struck:
            continue
        if child.tag in ("em", "strong"):
            yield child.type.rpartition("_")[2], child.markup
        elif child.type in ("softbreak", "hardbreak") or child.content.startswith("<br"):
            yield "text", "\n"
        elif child.content and (is_words or child.type in ("text", "code_inline")):
            yield "code" if child.type == "code_inline" else "text", child.content


def _is_value(before: str, mark: str, inside: str, after: str) -> bool:
    """Marks within a word, a number or a path are part of it: 5*3*2, src/*.py, __init__."""
    if mark == "**":
        return before == "/" or (before.isdigit() and inside[:1].isdigit())
    is_identifier = mark == "__" and inside.isidentifier() and inside.islower()
    return is_identifier or bool(
        re.match("[a-zA-Z0-9/]", before) or re.match(r"\.?[a-zA-Z0-9]", after)
    )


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
