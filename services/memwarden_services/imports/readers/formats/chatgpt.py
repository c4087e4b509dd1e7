"""ChatGPT's `conversations.json`: each conversation is a tree of messages."""

import re
from collections.abc import Iterator
from datetime import datetime

from memwarden.model.imports import Caution
from memwarden_services.imports.readers.branches import visible_branch
from memwarden_services.imports.readers.files import File, Thread, Unreadable
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import (
    Fields,
    fields_of,
    label_of,
    list_of,
    reference,
    text_of,
)

_SNAPSHOT_LINE = re.compile(r"(?:\d+\.\s+)?(?:\[(\d{4}-\d\d-\d\d)\]\.?\s*)?(.*)")
_FORGET = re.compile(
    r"(?:please )?(?:forget|delete|remove)\b|.{0,12}\b(?:wants|asked|requested)\b.*\bforg[eo]t",
    re.IGNORECASE,
)
_DELETED = "saved memories that were deleted or replaced"
# Citations are set between characters of the private use area, or in lenticular brackets.
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】")


def recognises(record: Fields) -> bool:
    marks = {"title", "current_node", "conversation_id", "create_time"}
    nodes = fields_of(record.get("mapping")).values()
    return "mapping" in record and (
        not marks.isdisjoint(record) or any("message" in fields_of(node) for node in nodes)
    )


def read(record: Fields, file: File) -> Iterator[Thread]:
    if record.get("is_do_not_remember") is True:
        file.pass_over("conversations marked as not to be remembered")
        return
    key = label_of(record.get("conversation_id") or record.get("id"))
    began = file.moment(record.get("create_time"))
    items: list[Item] = []
    for message in _visible(record, file):
        said_at = file.moment(message.get("create_time")) or began
        ref = reference("chatgpt", message.get("id"), key)
        if message.get("recipient") == "bio" and (text := _text(message, file)):
            _save(Item(content=text, said_at=said_at, ref=ref), items, file)
        else:
            items += _items(message, said_at, ref, file)
    if not items:
        file.pass_over("blank conversations")
    yield Thread(label_of(record.get("title")), items, key)


def _visible(record: Fields, file: File) -> list[Fields]:
    mapping = record["mapping"]
    if not isinstance(mapping, dict):
        raise Unreadable("its `mapping` is not an object")
    nodes = {key: node for key, node in mapping.items() if isinstance(node, dict)}
    messages = {
        key: node["message"] for key, node in nodes.items() if fields_of(node.get("message"))
    }
    malformed = len(mapping) - len(messages) - sum(not n.get("message") for n in nodes.values())
    if malformed and not messages:
        raise Unreadable("none of its messages is an object")
    file.pass_over("malformed messages", malformed)
    times = {key: file.moment(messages.get(key, {}).get("create_time")) for key in nodes}
    branch = visible_branch(_parents(nodes), times, text_of(record.get("current_node")))
    visible = [messages[key] for key in branch if key in messages]
    file.pass_over("messages on discarded branches", len(messages) - len(visible))
    if visible and not any(fields_of(message.get("content")) for message in visible):
        raise Unreadable("none of its messages has a `content` object")
    return visible


def _parents(nodes: dict[str, Fields]) -> dict[str, str]:
    adopted = {
        text_of(child): key
        for key, node in nodes.items()
        for child in list_of(node.get("children"))
    }
    return {key: text_of(node.get("parent")) or adopted.get(key, "") for key, node in nodes.items()}


def _items(
    message: Fields, said_at: datetime | None, ref: str | None, file: File
) -> Iterator[Item]:
    content = fields_of(message.get("content"))
    kind = content.get("content_type", "text")
    role = fields_of(message.get("author")).get("role")
    if kind == "user_editable_context":
        yield from _new(_custom_instructions(message, said_at), file)
    elif kind == "model_editable_context":
        yield from _new(_snapshot(text_of(content.get("model_set_context")), said_at, file), file)
    elif reason := _reason_to_pass_over(message, role, kind):
        file.pass_over(reason)
    elif text := _text(message, file):
        yield Item(content=text, role=role, said_at=said_at, ref=ref)
    else:
        file.pass_over("messages without text")


def _save(memory: Item, items: list[Item], file: File) -> None:
    """Add what ChatGPT saved, unless it is gone. Then the prompt that led to it is in doubt too."""
    if _FORGET.match(memory.content):
        file.context.saved.note_request(memory.content, memory.said_at)
        file.pass_over("requests to forget a saved memory")
    elif (saved := file.context.at_the_end().saved).is_deleted(memory.content, memory.said_at):
        file.pass_over(_DELETED)
    else:
        # Deleting one in the settings leaves no trace, except in a later list.
        caution = None if saved.is_listed(memory.content) else Caution.MAYBE_DELETED
        marks = {"atomic": True, "by_assistant": True, "caution": caution}
        items += _new(iter([memory.model_copy(update=marks)]), file)
        return
    for at in range(len(items) - 1, max(len(items) - 10, -1), -1):
        if items[at].role == "user" and not items[at].by_assistant:
            items[at] = items[at].model_copy(update={"caution": Caution.MAYBE_DELETED})
            break


def _reason_to_pass_over(message: Fields, role: object, kind: object) -> str | None:
    if role == "tool" or message.get("recipient") not in (None, "all"):
        return "tool calls and results"
    if kind in ("thoughts", "reasoning_recap"):
        return "reasoning"
    hidden = fields_of(message.get("metadata")).get("is_visually_hidden_from_conversation")
    if role == "system" or hidden:
        return "system and hidden messages"
    if role not in ("user", "assistant") or kind not in ("text", "multimodal_text"):
        return "messages of an unknown kind"
    return None


def _text(message: Fields, file: File) -> str:
    content, texts = fields_of(message.get("content")), []
    for part in list_of(content.get("parts")) or [text_of(content.get("text"))]:
        if isinstance(part, str):
            texts.append(part)
        elif fields_of(part).get("content_type") in ("audio_transcription", "text"):
            texts.append(text_of(part.get("text")))
        else:
            file.pass_over("images, sound and other media")
    return _CITATION.sub("", "\n\n".join(filter(None, texts))).strip()


def _custom_instructions(message: Fields, said_at: datetime | None) -> Iterator[Item]:
    """Only what the user typed: ChatGPT wraps it in a preamble and a fence of its own."""
    typed = fields_of(fields_of(message.get("metadata")).get("user_context_message_data"))
    for own, wrapped in (
        ("about_user_message", "user_profile"),
        ("about_model_message", "user_instructions"),
    ):
        whole = text_of(message["content"].get(wrapped))
        fenced = whole.partition("```")[2].rpartition("```")[0]
        if text := text_of(typed.get(own)) or (fenced if "```" in whole else whole).strip():
            yield Item(content=text, said_at=said_at, tags=["custom-instructions"])


def _snapshot(text: str, when: datetime | None, file: File) -> Iterator[Item]:
    lines = (_SNAPSHOT_LINE.match(line.strip()) for line in text.splitlines())
    listed = {match[2]: match[1] for match in lines if match and match[2]}
    file.context.saved.note_list(list(listed), when)
    for memory, day in listed.items():
        if file.context.at_the_end().saved.is_deleted(memory, when):
            file.pass_over(_DELETED, file.context.seen.add(f"chatgpt deleted {memory}"))
        else:
            yield Item(content=memory, said_at=file.moment(day), atomic=True, by_assistant=True)


def _new(items: Iterator[Item], file: File) -> Iterator[Item]:
    for item in items:
        if file.context.seen.add(f"chatgpt context {item.content}"):
            yield item
        else:
            file.pass_over("repeats of custom instructions and saved memories")
