"""Choose a file's format and run its reader. To add one, write it in `formats` and list it here."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import (
    Broken,
    File,
    Thread,
    UnknownFormat,
    Unreadable,
    binary_kind,
)
from memwarden_services.imports.readers.formats import (
    chat_logs,
    chatgpt,
    claude,
    claude_code,
    coding_agents,
    gemini,
    markdown,
    mcp,
    mem0,
    memwarden,
    notion,
    plain_text,
    spreadsheet,
)
from memwarden_services.imports.readers.json_stream import RecordStream
from memwarden_services.imports.readers.values import Fields, fields_of, label_of

Parts = Iterable[Thread | Broken]

EMPTY = "empty files"
_UNKNOWN_RECORDS = "records of an unknown kind"
_JSON_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+["}]|\s*+\[\s*+(?:\]\s*+\Z|"[^"\n]*+"\s*+[,\]])')
_AGENTS_FOLDERS = {".codex", ".gemini", "tool-outputs", "tool-results"}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class RecordFormat:
    """A format made of JSON records. Each is read by itself, so one that is broken fails alone."""

    name: str
    recognises: Callable[[Fields], bool]
    read: Callable[[Fields, File], Iterable[Thread]]
    uniform: bool = False
    """Its files hold nothing else, so a record that is not recognised is a broken one."""


@dataclass(frozen=True)
class TextFormat:
    """A format that is recognised from the start of a file, and read as a whole."""

    name: str
    recognises: Callable[[File], bool]
    read: Callable[[File], Iterable[Thread | Broken]]


# In both lists the first match wins, so the more particular formats come first.
RECORD_FORMATS = (
    RecordFormat("memwarden", memwarden.recognises, memwarden.read, uniform=True),
    RecordFormat("claude", claude.recognises, claude.read, uniform=True),
    RecordFormat("chatgpt", chatgpt.recognises, chatgpt.read, uniform=True),
    RecordFormat("telegram", chat_logs.recognises_telegram, chat_logs.read_telegram),
    RecordFormat("slack", chat_logs.recognises_slack, chat_logs.read_slack),
    RecordFormat("codex", coding_agents.recognises_codex, coding_agents.read_codex),
    RecordFormat("gemini-cli", coding_agents.recognises_gemini, coding_agents.read_gemini),
    RecordFormat("claude-code", claude_code.recognises, claude_code.read),
    RecordFormat("gemini", gemini.recognises, gemini.read),
    RecordFormat("mcp-memory", mcp.recognises, mcp.read),
    RecordFormat("mem0", mem0.recognises, mem0.read),
)
TEXT_FORMATS = (
    TextFormat("gemini", gemini.recognises_html, gemini.read_html),
    TextFormat("notion", notion.recognises, notion.read),
    TextFormat("claude-code", claude_code.recognises_notes, claude_code.read_notes),
    TextFormat("mem0", mem0.recognises_markdown, mem0.read_markdown),
    TextFormat("whatsapp", chat_logs.recognises_whatsapp, chat_logs.read_whatsapp),
    TextFormat("csv", spreadsheet.recognises, spreadsheet.read),
    TextFormat("markdown", markdown.recognises, markdown.read),
    TextFormat("text", plain_text.recognises, plain_text.read),
)


def open_format(file: File) -> tuple[str, Parts]:
    """The name of the file's format and its parts, which are read as they are asked for."""
    if kind := binary_kind(file.start, file.head):
        raise UnknownFormat(kind)
    if not file.head.strip() and _is_blank(file):
        file.pass_over(EMPTY)
        return "text", ()
    if _JSON_START.match(file.head):
        return _open_records(file)
    # The other texts in an agent's folder are its own: skills, plans and the output of tools.
    if _AGENTS_FOLDERS & {*file.path.parts} and file.path.name not in ("AGENTS.md", "GEMINI.md"):
        raise UnknownFormat("a file that a coding agent wrote")
    for candidate in TEXT_FORMATS:
        if candidate.recognises(file):
            return candidate.name, candidate.read(file)
    if file.suffix in _JSON_SUFFIXES:
        return _open_records(file)
    is_markup = file.head.lstrip().startswith("<")
    raise UnknownFormat("HTML or XML of another kind" if is_markup else "text that is not notes")


def _is_blank(file: File) -> bool:
    blank = not any(line.strip() for line in file.lines())
    file.text.seek(0)
    return blank


def _format_of(record: object, hint: str | None = None) -> RecordFormat | None:
    matches = [known for known in RECORD_FORMATS if known.recognises(fields_of(record))]
    return min(matches, key=lambda known: known.name != hint, default=None)


def _open_records(file: File) -> tuple[str, Parts]:
    stream = RecordStream(file, lambda record: _format_of(record) is not None)
    records = iter(stream)
    # What comes before the first known record can be judged only once the format is known.
    strays: list[Broken] = []
    damaged: list[Broken] = []
    for record in records:
        if known := _format_of(record, file.hint):
            if not known.uniform:
                file.pass_over(_UNKNOWN_RECORDS, stream.position - 1 - len(damaged))
            rest = _read_records(known, chain(iter([record]), records), stream, file)
            return known.name, chain(damaged, strays if known.uniform else (), rest)
        held = damaged if isinstance(record, Broken) else strays
        if len(held) < limits.FAILURES_PER_FILE:
            held.append(record if isinstance(record, Broken) else _stray(record, stream.position))
    if strays:
        raise UnknownFormat("JSON of another kind")
    if not damaged:
        file.pass_over(EMPTY)
    return "json", damaged


def _read_records(
    known: RecordFormat, records: Iterable[object], stream: RecordStream, file: File
) -> Iterator[Thread | Broken]:
    for record in records:
        if isinstance(record, Broken):
            yield record
        elif known.recognises(fields_of(record)):
            before = file.items + file.passed_over.total()
            try:
                yield from known.read(fields_of(record), file)
            except Unreadable as error:
                yield Broken(_name_of(record, stream.position), str(error))
            else:
                file.pass_over(
                    "records without text", file.items + file.passed_over.total() == before
                )
        elif known.uniform:
            yield _stray(record, stream.position)
        else:
            file.pass_over(_UNKNOWN_RECORDS)
        del record  # or two large conversations would be in memory while the next is decoded


def _stray(record: object, position: int) -> Broken:
    return Broken(_name_of(record, position), f"record {position} holds no messages")


def _name_of(record: object, position: int) -> str:
    names = (label_of(fields_of(record).get(key)) for key in ("title", "name", "id", "uuid"))
    return next(filter(None, names), f"record {position}")
