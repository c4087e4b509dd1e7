"""What documents of every format come down to: blocks of prose, and the items made of them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, count, islice, repeat
from typing import Literal

from memwarden.language.shapes import lead_in_of, telling
from memwarden.language.voice import SPEAKS_OF_SELF
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.claims import Setting, TurnRole
from memwarden.model.imports import Category
from memwarden_services.imports.readers.files import File
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import moment_of, tags_of

_CHECKBOX = re.compile(r"(?:\[([ xX/-])\]|([☐☑☒]))\s+")
_SECTIONS = {
    Category.TASKS: re.compile(r"(open )?tasks|to[ -]?dos?|action items|next steps", re.IGNORECASE),
    Category.DECISIONS: re.compile(r"(key )?decisions?( log| made)?", re.IGNORECASE),
    Category.PROJECTS: re.compile(r"(current |active )?projects", re.IGNORECASE),
}
_SENTENCE_HEADING = re.compile(r"^(?:I|We|My|Our)\b(?:\S*\s){3}|\s.*[.!]$")
_SENTENCE_BREAK = re.compile(r"[a-z0-9)]{3}[.!?]\s+[A-Z]")
_USER_NAMES = "user|human|you|me"
_ASSISTANT_NAMES = "assistant|ai|chatgpt|claude|gemini|copilot"
_SPEAKER = re.compile(rf"(?:({_USER_NAMES})|{_ASSISTANT_NAMES})(?: said)?(?::\s*|$)", re.IGNORECASE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_UNFINISHED = re.compile(r"(?:,| (?:an?|and|as|at|but|by|for|from|in|is|my|of|or|the|to|with))$")
_WRAPPED_LINE_CHARS = 40
_FULL_LINE_CHARS = 65
_SUBJECT_COLUMNS = ("name", "full name", "title")
_HEADING_CHARS = 120
_TRANSCRIPT_SAMPLE = 200


Kind = Literal["prose", "heading", "row", "entry", "step"]
"""An entry is part of a list, and a step of a numbered one."""


@dataclass(frozen=True)
class Block:
    text: str
    kind: Kind = "prose"
    role: TurnRole = "user"
    tags: tuple[str, ...] = ()
    depth: int = 0
    """How many lists it lies in."""


def items_from(blocks: Iterable[Block], file: File, like: Item | None = None) -> Iterator[Item]:
    """An item for each block, with the date, tags and other marks of `like`."""
    like = like or Item(content="")
    section, said_at = like.category, like.said_at
    worded = _with_roles(block for block in blocks if any(map(str.isalnum, block.text)))
    for block in worded if like.by_assistant else _under_their_leads(worded):
        if block.kind == "heading":
            section = like.category or _category_of(block.text)
            said_at = day_in(block.text[:10]) or said_at
            if not _SENTENCE_HEADING.search(block.text[:300]):
                file.pass_over("headings")
                continue
        text, is_task = _without_checkbox(block.text)
        saved_claim = like.by_assistant and not _SENTENCE_BREAK.search(text)
        yield like.model_copy(
            update={
                "content": text,
                "role": block.role,
                "setting": Setting.NOTES,
                "said_at": said_at,
                "atomic": block.kind == "row" or is_task or saved_claim,
                "category": Category.TASKS if is_task else section,
                "tags": tags_of([*like.tags, *block.tags]),
            }
        )


def day_in(name: str) -> datetime | None:
    """The date in the name of a daily note, or at the start of a journal's heading."""
    match = _DAY.search(name)
    return moment_of(match[0]) if match else None


def unwrapped(lines: Iterable[str]) -> list[str]:
    """Join the lines of a paragraph that were only wrapped, and keep the others apart."""
    groups: list[list[str]] = []
    for line in filter(None, (" ".join(line.split()) for line in lines)):
        if groups and _continues(groups[-1][-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [" ".join(group) for group in groups]


def _continues(previous: str, line: str) -> bool:
    if previous.endswith((".", "!", "?", ":", "。")) or _SPEAKER.match(line):
        return False
    if _UNFINISHED.search(previous[-8:]):
        return True
    return len(previous) >= _WRAPPED_LINE_CHARS and (
        line[0].islower() or (len(previous) >= _FULL_LINE_CHARS and line.endswith("."))
    )


def row_statement(header: list[str], cells: list[str]) -> str:
    """A table's row in words: "Ana Ruiz (Team: Design; City: Porto)"."""
    names = chain(header, repeat(""))
    pairs = [(name, " ".join(cell.split())) for name, cell in zip(names, cells, strict=False)]
    if header and header[0]:
        pairs.sort(key=lambda pair: pair[0].lower() not in _SUBJECT_COLUMNS)
    facts = [f"{name}: {cell}" if name else cell for name, cell in pairs if cell.strip("-–")]
    if len(facts) < 2 or not any(map(str.isalpha, pairs[0][1])):
        return "; ".join(facts)
    return f"{pairs[0][1]} ({'; '.join(facts[1:])})"


def table_blocks(rows: list[list[str]]) -> Iterator[Block]:
    """A table in a document. One of a single row or column is layout, not data."""
    if len(rows) < 2 or all(len(row) < 2 for row in rows):
        yield from (Block(cell) for row in rows for cell in row)
    else:
        yield from (Block(row_statement(rows[0], row), "row") for row in rows[1:])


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


def _under_their_leads(blocks: Iterator[Block]) -> Iterator[Block]:
    """Repeat the heading or the lead-in above each block, which is then read on its own."""
    heading, lead_ins = "", dict[int, str | None]()
    for block in _whole_procedures(blocks):
        lead_in = lead_ins.get(block.depth - 1)
        lead_ins = {depth: lead for depth, lead in lead_ins.items() if depth < block.depth}
        if block.kind == "heading":
            is_title = telling(block.text) and not _SENTENCE_HEADING.search(block.text[:300])
            heading = f"## {block.text}" if is_title and len(block.text) < _HEADING_CHARS else ""
        elif block.kind != "row" and not _CHECKBOX.match(block.text):
            lead_ins[block.depth] = lead_in_of(block.text.strip())
            lead = lead_in if lead_in and telling(lead_in) else heading
            if lead and (block.depth or not SPEAKS_OF_SELF.match(block.text)):
                mark = "- " if block.kind == "entry" else ""
                yield replace(block, text=f"{lead}\n{mark}{block.text}")
                continue
        yield block


def _whole_procedures(blocks: Iterator[Block]) -> Iterator[Block]:
    """The steps of a numbered list make one block, as far as they fit into one claim."""
    steps: list[Block] = []
    for block in chain(blocks, [Block("")]):
        size = _HEADING_CHARS + sum(len(step.text) + 4 for step in [*steps, block])
        if steps and (block.depth < steps[0].depth or size > MAX_CLAIM_CHARS):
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


def _with_roles(blocks: Iterator[Block]) -> Iterator[Block]:
    """In a pasted chat, what follows "Assistant:" is not the user's word."""
    sample = list(islice(blocks, _TRANSCRIPT_SAMPLE))
    sides = {bool(label[1]) for block in sample if (label := _SPEAKER.match(block.text))}
    is_chat = len(sides) == 2
    role: TurnRole = "user"
    for block in chain(sample, blocks):
        if is_chat and (label := _SPEAKER.match(block.text)):
            role = "user" if label[1] else "assistant"
            if rest := block.text[label.end() :]:
                yield replace(block, text=rest, role=role)
        else:
            yield block if role == "user" else replace(block, role=role)
