"""What documents of every format come down to: blocks of prose, and the items made of them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, count, pairwise, repeat

from memwarden.language.sentences import sentence_spans
from memwarden.language.shapes import lead_in_of, telling
from memwarden.language.voice import FIRST_PERSON, SPEAKS_OF_SELF
from memwarden.language.words import word_set
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.claims import Setting
from memwarden.model.imports import Category
from memwarden_services.imports.readers.dates import MOMENT
from memwarden_services.imports.readers.files import File
from memwarden_services.imports.readers.results import Block, Item
from memwarden_services.imports.readers.speakers import (
    TIME,
    is_labelled,
    may_be_person,
    with_speakers,
)
from memwarden_services.imports.readers.values import tags_of

PEOPLE_COLUMNS = word_set("name full_name first_name last_name person people who contact member")

_CHECKBOX = re.compile(r"(?:\[([ xX/-])\]|([☐☑☒]))\s+")
_SECTIONS = {
    Category.TASKS: re.compile(r"(open )?tasks|to[ -]?dos?|action items|next steps", re.IGNORECASE),
    Category.DECISIONS: re.compile(r"(key )?decisions?( log| made)?", re.IGNORECASE),
    Category.PROJECTS: re.compile(r"(current |active )?projects", re.IGNORECASE),
}
_SENTENCE_HEADING = re.compile(r"^(?:I|We|My|Our)\b(?:\S*\s){3}|\s.*[.!]$")
_SENTENCE_BREAK = re.compile(r"[a-z0-9)]{3}[.!?]\s+[A-Z]")
# "1.2.10" is a version.
_DATED = re.compile(rf"\W{{0,3}}(?!\d\.\d\d?\.\d\d\b)(?P<moment>{MOMENT})[\s\W]*")
_ISO_DAY = re.compile(r"\d{4}[-_.]\d\d[-_.]\d\d")
_SLACK_TIME = re.compile(rf"(?:\s++|(?=.*M$)){TIME}")
_NEEDS_MORE = re.compile(r"(?:,| (?:an?|and|because|but|my|of|or|our|the))$")
_MAY_NEED_MORE = re.compile(r" (?:as|at|by|for|from|in|is|on|that|to|with)$")
_OPENER = re.compile(r"(?:I|My|We|Our|He|She|It|They|The|This|An?)\b")
_WRAPPED_LINE_CHARS = 40
_FULL_LINE_CHARS = 65
_HEADING_CHARS = 120
_NAME_WORDS = 3
_DATE_LINE_LEVEL, _LIST_LEVEL = 9, 10


@dataclass(frozen=True)
class _Section:
    """What a heading, a lead-in or a parent bullet passes on to the blocks under it."""

    level: int
    said_at: datetime | None = None
    category: Category | None = None
    titles: tuple[str, ...] = ()
    """The nearest two that tell something, the nearer first."""
    lead_in: str | None = None
    """The nearest as it was written, unless it is a heading."""


def items_from(blocks: Iterable[Block], file: File, like: Item | None = None) -> Iterator[Item]:
    """An item for each block, with the date, tags and other marks of `like`."""
    like = like or Item(content="")
    worded = (block for block in blocks if any(map(str.isalnum, block.text)))
    spoken = with_speakers(worded, file)
    whole = spoken if like.by_assistant else _whole_procedures(spoken)
    for block, section in _in_sections(whole, _Section(0, like.said_at, like.category), file):
        text, is_task = _without_checkbox(block.text)
        stands_alone = block.kind == "row" or is_task
        if is_task and section.titles and section.category is not Category.TASKS:
            text = f"{text} ({section.titles[0]})"
        elif not (stands_alone or like.by_assistant or block.kind == "heading"):
            text = _under_its_lead(block, section)
        turn = block.turn or Item(content="", setting=Setting.NOTES)
        saved_claim = like.by_assistant and not _SENTENCE_BREAK.search(text)
        yield like.model_copy(
            update={
                "content": re.sub(r"[^\S\n]+", " ", text),
                "role": turn.role,
                "speaker": turn.speaker,
                "setting": turn.setting,
                "said_at": turn.said_at or section.said_at,
                "about": block.about and file.speaker(block.about),
                "caution": block.caution,
                "details": next(iter(section.titles), None) if block.kind == "row" else None,
                "atomic": (stands_alone or saved_claim) and turn.role == "user",
                "category": Category.TASKS if is_task else like.category or section.category,
                "tags": tags_of([*like.tags, *block.tags]),
            }
        )


def day_in(name: str, file: File) -> datetime | None:
    """The date in the name of a daily note."""
    if day := _ISO_DAY.search(name):
        return file.moment(day[0].replace("_", "-"))
    return file.moment(dated["moment"]) if (dated := _DATED.match(name)) else None


def _in_sections(
    blocks: Iterator[Block], top: _Section, file: File
) -> Iterator[tuple[Block, _Section]]:
    """Each block that says something, with what it inherits. A section ends at its next peer."""
    opened, before = [top], Block("")
    for block, after in pairwise(chain(blocks, [Block("")])):
        dated = _DATED.match(block.text)
        title = block.text[dated.end() if dated else 0 :]
        is_parent = after.depth > block.depth and block.kind != "heading"
        level = block.level or (
            _LIST_LEVEL + block.depth if title or block.depth else _DATE_LINE_LEVEL
        )
        while opened[-1].level >= level or (block.turn is not before.turn and opened[-1].level > 6):
            opened.pop()
        around = opened[-1]
        # After a plain list and a blank line, a bullet with bullets of its own begins a new topic.
        if is_parent and block.apart and block.depth == before.depth == 1:
            around = replace(around, titles=(), lead_in=None)
        own, before = replace(around, level=level), block
        if dated and (block.level or is_parent or not title):
            own = replace(own, said_at=file.moment(dated["moment"]))
        is_statement = bool(title and (not block.level or _SENTENCE_HEADING.search(title[:300])))
        if not is_statement:
            own = _titled(replace(own, category=_category_of(title) or own.category), title)
        elif is_parent and (lead := _lead_in(replace(block, text=title))):
            own = _titled(own, lead, lead_in=lead)
        opened.append(own)
        if is_statement:
            yield block, replace(around, said_at=own.said_at)
        else:
            file.pass_over("headings")


def _lead_in(block: Block) -> str | None:
    """Any bullet leads those nested in it, but a paragraph only if it is worded as a lead-in."""
    text = _without_checkbox(block.text.strip())[0].rpartition("\n")[2]
    if (lead := lead_in_of(text)) or not block.depth:
        return lead
    return f"{text[slice(*sentence_spans(text)[-1])].rstrip('.!')}:"


def _titled(section: _Section, words: str, lead_in: str | None = None) -> _Section:
    if not (title := telling(words)) or (len(title) >= _HEADING_CHARS and not lead_in):
        return section
    return replace(section, titles=(title, *section.titles[:1]), lead_in=lead_in)


def _under_its_lead(block: Block, section: _Section) -> str:
    """Repeat above a block what leads it. A heading also says whom or what it is about."""
    if not section.titles or (not block.depth and SPEAKS_OF_SELF.match(block.text)):
        return block.text
    inner, *outer = section.titles
    outer = [each for each in outer if _is_name(each) and each not in inner]
    if not outer or FIRST_PERSON.search(inner):
        lead = section.lead_in if section.lead_in and not _is_name(inner) else f"## {inner}"
    elif _is_name(inner) and may_be_person(inner):
        lead = f"## {inner} ({outer[0]})"
    else:
        lead = f"## {outer[0]} ({inner})"
    return f"{lead}\n{'- ' if block.kind == 'entry' else ''}{block.text}"


def _is_name(title: str) -> bool:
    is_short = len(title.split()) <= _NAME_WORDS
    return is_short and not FIRST_PERSON.search(title) and not title.endswith((".md", ")"))


def unwrapped(lines: Iterable[str]) -> list[str]:
    """Join the lines of a paragraph that were only wrapped, and keep the others apart."""
    filled = [line.rstrip() for line in lines if line.strip()]
    is_prose = bool(filled) and filled[-1].endswith((".", "!", "?", ":", '"', "”", ")"))
    groups: list[list[str]] = []
    for line in filled:
        if groups and len(groups[-1][-1]) < _WRAPPED_LINE_CHARS and _SLACK_TIME.fullmatch(line):
            groups[-1].append(
                f" {line.strip()}"
            )  # Slack sets the time under the name, or after it.
        elif groups and _continues(groups[-1], line.strip(), is_prose):
            groups[-1].append(line.strip())
        else:
            groups.append([line.strip()])
    return [" ".join(group) for group in groups]


def _continues(group: list[str], line: str, is_prose: bool) -> bool:
    """In doubt a line is a note of its own. Wrapped prose ends in a full stop, and lists do not."""
    previous = group[-1]
    if previous.endswith((".", "!", "?", ":", "。")) or is_labelled(line):
        return False
    if _NEEDS_MORE.search(previous[-9:]):
        return not _OPENER.match(line) or line.startswith("I ")
    is_full = len(previous) >= _FULL_LINE_CHARS
    is_open = bool(_MAY_NEED_MORE.search(previous[-9:]))
    is_long = len(previous) >= _WRAPPED_LINE_CHARS
    if line[0].islower():
        return (
            (is_long or is_open)
            if is_prose
            else is_long and group[0][0].isupper() and (is_full or is_open)
        )
    return is_prose and (is_full or (is_long and is_open)) and not _OPENER.match(line)


def row_statement(header: list[str], cells: list[str], *, keep_order: bool = False) -> str:
    """A table's row in words: "Ana Ruiz (Team: Design; City: Porto)"."""
    names = chain(header, repeat(""))
    pairs = [(name, " ".join(cell.split())) for name, cell in zip(names, cells, strict=False)]
    if header and header[0] and not keep_order:
        pairs.sort(key=lambda pair: not _names_people(pair[0]) and pair[0].lower() != "title")
    facts = [f"{name}: {cell}" if name else cell for name, cell in pairs if cell.strip("-–")]
    if len(facts) < 2 or not any(map(str.isalpha, pairs[0][1])):
        return "; ".join(facts)
    return f"{pairs[0][1]} ({'; '.join(facts[1:])})"


def table_blocks(rows: list[list[str]]) -> Iterator[Block]:
    """A table in a document. One of a single row or column is layout, not data."""
    if len(rows) < 2 or all(len(row) < 2 for row in rows):
        yield from (Block(cell) for row in rows for cell in row)
        return
    for row in rows[1:]:
        people = (cell for name, cell in zip(rows[0], row, strict=False) if _names_people(name))
        yield Block(row_statement(rows[0], row), "row", about=next(people, None))


def _names_people(column: str) -> bool:
    return column.lower().replace(" ", "_") in PEOPLE_COLUMNS


def _category_of(heading: str) -> Category | None:
    name = heading.strip(" :")
    return next((found for found, names in _SECTIONS.items() if names.fullmatch(name)), None)


def _without_checkbox(text: str) -> tuple[str, bool]:
    """Without its state in words, a task would read as a fact."""
    if not (box := _CHECKBOX.match(text)):
        return text, False
    mark = box[1] or box[2]
    state = "Done" if mark in "xX☑☒" else "Cancelled" if mark == "-" else "To do"
    return f"{state}: {text[box.end() :]}", True


def _whole_procedures(blocks: Iterator[Block]) -> Iterator[Block]:
    """The steps of a numbered list make one block, as far as they fit into one claim."""
    steps: list[Block] = []
    for block in chain(blocks, [Block("")]):
        size = _HEADING_CHARS + sum(len(step.text) + 4 for step in [*steps, block])
        if steps and (
            block.depth < steps[0].depth
            or block.turn is not steps[0].turn
            or size > MAX_CLAIM_CHARS
        ):
            numbers = count(1)
            lines = (
                f"{next(numbers)}. {step.text}" if step.depth == steps[0].depth else step.text
                for step in steps
            )
            tags = tuple(tag for step in steps for tag in step.tags)
            yield replace(steps[0], text="\n".join(lines), tags=tags)
            steps = []
        if steps or (block.kind == "step" and not _CHECKBOX.match(block.text)):
            steps.append(block)
        elif block.text:
            yield block
