"""Every format that can be read. To add one, write a module in `formats` and list it here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from memwarden_services.imports.readers.files import Broken, File, Thread
from memwarden_services.imports.readers.formats import (
    chatgpt,
    claude,
    claude_code,
    gemini,
    markdown,
    mcp,
    mem0,
    memwarden,
    notion,
    plain_text,
    spreadsheet,
)
from memwarden_services.imports.readers.values import Fields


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
    TextFormat("csv", spreadsheet.recognises, spreadsheet.read),
    TextFormat("markdown", markdown.recognises, markdown.read),
    TextFormat("text", plain_text.recognises, plain_text.read),
)
