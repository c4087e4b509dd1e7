"""Claude's export: conversations, projects and memory, in the single and the split layout."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from memwarden.model.claims import TurnRole
from memwarden.model.imports import Category
from memwarden_services.imports.readers.branches import visible_branch
from memwarden_services.imports.readers.files import File, Thread, Unreadable
from memwarden_services.imports.readers.formats import markdown
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import (
    Fields,
    fields_of,
    label_of,
    list_of,
    reference,
    text_of,
)

_MEMORY_KEYS = {"conversations_memory", "project_memories", "memory_files"}
_ROLES: dict[str, TurnRole] = {"human": "user", "user": "user", "assistant": "assistant"}
_IGNORED_BLOCKS = {
    "thinking": "reasoning",
    "redacted_thinking": "reasoning",
    "tool_use": "tool calls and results",
    "tool_result": "tool calls and results",
    "image": "images, sound and other media",
}
_PROSE_SUFFIXES = ("", ".txt", ".md", ".markdown", ".pdf", ".doc", ".docx", ".rtf", ".odt")


def recognises(record: Fields) -> bool:
    return "chat_messages" in record or _is_project(record) or not _MEMORY_KEYS.isdisjoint(record)


def read(record: Fields, file: File) -> Iterator[Thread]:
    """An organisation's export holds the chats, projects and memory of all its members."""
    account = fields_of(record.get("account") or record.get("creator")).get("uuid")
    whose = {"user": label_of(account or record.get("account_uuid"))}
    part = (
        _conversation if "chat_messages" in record else _project if _is_project(record) else _memory
    )
    for thread in part(record, file):
        yield replace(thread, items=(item.model_copy(update=whose) for item in thread.items))


def texts_in(blocks: object, file: File) -> Iterator[str]:
    """What was said in a list of content blocks, as Claude and Claude Code both write them."""
    for block in list_of(blocks):
        kind = text_of(fields_of(block).get("type"))
        if isinstance(block, str):
            yield block
        elif kind in ("text", "voice_note"):
            yield text_of(block.get("text"))
        else:
            file.pass_over(_IGNORED_BLOCKS.get(kind, "blocks of an unknown kind"))


def _is_project(record: Fields) -> bool:
    return "prompt_template" in record or {"uuid", "docs"} <= record.keys()


def _conversation(record: Fields, file: File) -> Iterator[Thread]:
    key = label_of(record.get("uuid"))
    items: list[Item] = []
    for message in _visible(record, file):
        said_at = file.moment(message.get("created_at")) or file.moment(record.get("created_at"))
        if not (role := _ROLES.get(text_of(message.get("sender")))):
            file.pass_over("messages of an unknown kind")
            continue
        text = "\n\n".join(filter(None, texts_in(message.get("content"), file)))
        # Beside blocks, an assistant's `text` also holds its reasoning and its tools' placeholders.
        if not text and (role == "user" or not list_of(message.get("content"))):
            text = text_of(message.get("text")) or text_of(message.get("content"))
        if text:
            ref = reference("claude", message.get("uuid"), key)
            items.append(Item(content=text, role=role, said_at=said_at, ref=ref))
        else:
            file.pass_over("messages without text")
        for attached in map(fields_of, list_of(message.get("attachments"))):
            name, content = attached.get("file_name"), attached.get("extracted_content")
            items.extend(_document(name, content, said_at, file))
    if not items:
        file.pass_over("blank conversations")
    yield Thread(label_of(record.get("name")), items, key)


def _visible(record: Fields, file: File) -> list[Fields]:
    listed = record["chat_messages"]
    if not isinstance(listed, list):
        raise Unreadable("its `chat_messages` is not a list")
    messages = {
        text_of(message.get("uuid")) or f"#{position}": message
        for position, message in enumerate(listed)
        if isinstance(message, dict)
    }
    if listed and not messages:
        raise Unreadable("none of its messages is an object")
    file.pass_over("malformed messages", len(listed) - len(messages))
    parents = {key: text_of(one.get("parent_message_uuid")) for key, one in messages.items()}
    times = {key: file.moment(one.get("created_at")) for key, one in messages.items()}
    branch = visible_branch(parents, times, text_of(record.get("current_leaf_message_uuid")))
    file.pass_over("messages on discarded branches", len(messages) - len(branch))
    return [messages[key] for key in branch]


def _document(name: object, text: object, said_at: datetime | None, file: File) -> Iterator[Item]:
    if PurePosixPath(text_of(name)).suffix.lower() in _PROSE_SUFFIXES:
        like = Item(content="", said_at=said_at, category=Category.ARTIFACTS)
        yield from markdown.items_in(text_of(text), file, like)
    else:
        file.pass_over("attached code and data")


def _project(record: Fields, file: File) -> Iterator[Thread]:
    if record.get("is_starter_project") is True:
        file.pass_over("example projects that come with Claude")
        return
    name, key = label_of(record.get("name")), label_of(record.get("uuid"))
    said_at = file.moment(record.get("updated_at")) or file.moment(record.get("created_at"))
    like = Item(content="", said_at=said_at, category=Category.PROJECTS)
    if description := text_of(record.get("description")):
        text = f"{name}: {description}" if name else description
        described = {"content": text, "ref": reference("claude", key), "atomic": True}
        yield Thread(name, [like.model_copy(update=described)], key)
    yield Thread(name, markdown.items_in(text_of(record.get("prompt_template")), file, like), key)
    for doc in map(fields_of, list_of(record.get("docs"))):
        written = file.moment(doc.get("created_at"))
        yield Thread(name, _document(doc.get("filename"), doc.get("content"), written, file), key)


def _memory(record: Fields, file: File) -> Iterator[Thread]:
    like = Item(content="", by_assistant=True)
    summary = text_of(record.get("conversations_memory"))
    yield Thread("Memory", markdown.items_in(summary, file, like))
    of_project = like.model_copy(update={"category": Category.PROJECTS})
    for key, text in fields_of(record.get("project_memories")).items():
        yield Thread("Project memory", markdown.items_in(text_of(text), file, of_project), key)
    for saved in map(fields_of, list_of(record.get("memory_files"))):
        dated = like.model_copy(update={"said_at": file.moment(saved.get("updated_at"))})
        items = markdown.items_in(text_of(saved.get("content")), file, dated)
        yield Thread(label_of(saved.get("path")), items)
