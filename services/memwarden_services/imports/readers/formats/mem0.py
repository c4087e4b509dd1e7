"""Dumps of mem0: the answer of `get_all`, and the Markdown export of its plugin."""

import re
from collections.abc import Iterator

from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.formats import markdown
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import (
    Fields,
    label_of,
    reference,
    tags_of,
    text_of,
)

_OWN_KEYS = {"user_id", "agent_id", "hash", "categories"}
_BLOCK = re.compile(r"^---\nid: .*\n(?:\w+:.*\n)*?created_at:.*\n(?:\w+:.*\n)*---$", re.MULTILINE)


def recognises(record: Fields) -> bool:
    if isinstance(record.get("memory"), str):
        return len(record) == 1 or not {"id", "created_at", *_OWN_KEYS}.isdisjoint(record)
    # Chat logs and feedback files also have an id and content, but with a role or a rating.
    return (
        isinstance(record.get("content"), str)
        and "id" in record
        and not _OWN_KEYS.isdisjoint(record)
        and {"role", "rating", "conversation_id"}.isdisjoint(record)
    )


def read(record: Fields, file: File) -> Iterator[Thread]:
    if not (text := text_of(record.get("memory")) or text_of(record.get("content"))):
        file.pass_over("blank memories")
        return
    item = Item(
        content=text,
        speaker=label_of(record.get("user_id")),
        user=label_of(record.get("user_id")),
        said_at=file.moment(record.get("updated_at")) or file.moment(record.get("created_at")),
        ref=reference("mem0", record.get("id")),
        atomic=True,
        by_assistant=True,
        tags=tags_of(record.get("categories")),
        expires_at=file.moment(record.get("expiration_date")),
    )
    yield Thread("Memories", [item])


def recognises_markdown(file: File) -> bool:
    """A single block cannot be told from a note with front matter, unless the caller says so."""
    return len(_BLOCK.findall(file.head)) >= (1 if file.hint == "mem0" else 2)


def read_markdown(file: File) -> Iterator[Thread]:
    fields: Fields = {}
    for section in _sections(file):
        if section.startswith("id: "):
            fields = markdown.properties_in(section)
        elif fields:
            yield from read({**fields, "memory": section}, file)


def _sections(file: File) -> Iterator[str]:
    lines: list[str] = []
    for line in file.lines():
        if line.rstrip() == "---":
            yield "".join(lines)
            lines = []
        else:
            lines.append(line)
    yield "".join(lines)
