"""Claude Code's transcripts, and its notes: `CLAUDE.md`, `MEMORY.md` and the memory files."""

import re
from collections.abc import Iterator

from memwarden.model.claims import Setting
from memwarden.rules import transcripts
from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.formats import claude, markdown
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import (
    Fields,
    label_of,
    reference,
)

_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "ai-title", "attachment")
# The program's own tags have a hyphen or an underscore, unlike the HTML that a user pastes.
_TAG = re.compile(r"[ \t]*+<([a-z]++(?:[-_][a-z]++)++)[^<>\n]*+>")
_INSERTED_TAG = re.compile(rf"^{_TAG.pattern}|<(system-reminder)>", re.MULTILINE)
_MACHINE_TEXT = "machine text in the user's turn"
_MEMORY_TYPE = re.compile(r"^ *type: *(?:user|feedback|project|reference) *$", re.MULTILINE)


def recognises(record: Fields) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant") and isinstance(record.get("message"), dict):
        return True
    marks = {"leafUuid", "messageId", "attachment"}
    return "type" in record and (
        "sessionId" in record or (kind in _BOOKKEEPING and not marks.isdisjoint(record))
    )


def read(record: Fields, file: File) -> Iterator[Thread]:
    session = label_of(record.get("sessionId"))
    ref = reference("claude-code", record.get("uuid"), session)
    role, content = transcripts.said_in(record)
    if role not in ("user", "assistant"):
        file.pass_over("records that are not messages")
    elif record.get("isSidechain"):
        file.pass_over("messages between agents")
    elif transcripts.is_automatic(record):
        file.pass_over(_MACHINE_TEXT)
    elif ref and not file.context.seen.add(ref):
        file.pass_over("repeated records")
    else:
        texts = claude.texts_in([content] if isinstance(content, str) else content, file)
        if role == "user":
            texts = (typed(text, file) for text in texts)
        if text := "\n\n".join(filter(None, texts)):
            said_at = file.moment(record.get("timestamp"))
            item = Item(content=text, role=role, said_at=said_at, ref=ref, setting=Setting.CODING)
            yield Thread(f"Session {session[:8]}" if session else None, [item], session)


def typed(text: str, file: File) -> str:
    """The text without the commands, reminders and output that the program put into it."""
    kept, at = [], 0
    while tag := _TAG.match(text, at) or _INSERTED_TAG.search(text, at):
        kept.append(text[at : tag.start()])
        closing = f"</{tag[tag.lastindex or 0]}>"
        found = text.find(closing, tag.end())
        at = len(text) if found < 0 else found + len(closing)
        file.pass_over(_MACHINE_TEXT)
    rest = "".join([*kept, text[at:]]).strip()
    if rest.startswith(transcripts.NOTICES):
        file.pass_over(_MACHINE_TEXT)
        return ""
    return rest


def recognises_notes(file: File) -> bool:
    return file.path.name in ("CLAUDE.md", "CLAUDE.local.md") or _is_saved_memory(file)


def read_notes(file: File) -> Iterator[Thread]:
    return markdown.read(file, Item(content="", by_assistant=_is_saved_memory(file)))


def _is_saved_memory(file: File) -> bool:
    """A person writes `CLAUDE.md`; the assistant writes `MEMORY.md` and the files beside it."""
    if file.suffix != ".md":
        return False
    front = file.head.partition("\n---")[0] if file.head.startswith("---") else ""
    beside_index = file.path.parent / "MEMORY.md" in file.neighbours
    return (
        file.path.name == "MEMORY.md"
        or (beside_index and file.path.parent.name == "memory")
        or ("\nname:" in front and "\ndescription:" in front and bool(_MEMORY_TYPE.search(front)))
    )
