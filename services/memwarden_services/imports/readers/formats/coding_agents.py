"""The sessions and prompt histories of Codex and Gemini CLI."""

import re
from collections.abc import Iterator

from memwarden.model.claims import Setting, TurnRole
from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.formats.claude_code import typed
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import Fields, fields_of, label_of, list_of, text_of

_ROLES: dict[str, TurnRole] = {
    **dict.fromkeys(("user", "user_message", "UserMessage"), "user"),
    **dict.fromkeys(("gemini", "model", "agent_message", "AgentMessage"), "assistant"),
}
_CODEX_LINES = ("session_meta", "event_msg", "response_item", "turn_context", "compacted")
_GEMINI = ("user", "gemini", "info", "warning", "error")
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"
_ADDED_BY_GEMINI = re.compile(
    r"--- Content from referenced files ---|\AThis is the Gemini CLI\.|\ASystem: Please continue"
    r"|\AHere is (?:the user's editor context|a summary of changes in the user's editor)"
    r"|\AI ran the following shell command"
)
_COMMAND = re.compile(r"!|/[a-z][\w:-]*(?:\s|$)")


def recognises_codex(record: Fields) -> bool:
    is_prompt = {"session_id", "ts", "text"} <= record.keys()
    return is_prompt or ("payload" in record and record.get("type") in _CODEX_LINES)


def read_codex(record: Fields, file: File) -> Iterator[Thread]:
    """Events hold what was typed and shown. Response items repeat it, amid the program's text."""
    payload = fields_of(record.get("payload"))
    if record.get("type") == "session_meta":
        # A subagent's or an MCP client's prompts are stored like a person's.
        source = payload.get("source")
        is_own = not isinstance(source, dict) and source not in ("mcp", "exec")
        file.session = (label_of(payload.get("id")), is_own)
    if "payload" not in record:
        file.session = (label_of(record["session_id"]), True)
        kind, content = "user", record["text"]
    else:
        event = fields_of(payload.get("item")) or payload
        kind = text_of(event.get("type")) if record["type"] == "event_msg" else ""
        content = event.get("message") or event.get("content")
    text = _text(content).rpartition(_AFTER_EDITOR_CONTEXT)[2]
    return _turn("codex", kind, text, record.get("timestamp") or record.get("ts"), file)


def recognises_gemini(record: Fields) -> bool:
    shapes = ({"sessionId", "projectHash"}, {"$set"}, {"$rewindTo"}, {"role", "parts"})
    is_logged = {"sessionId", "messageId"} <= record.keys() and isinstance(
        record.get("message"), str
    )
    is_message = {"id", "timestamp", "content"} <= record.keys() and record.get("type") in _GEMINI
    return is_logged or is_message or any(keys <= record.keys() for keys in shapes)


def read_gemini(record: Fields, file: File) -> Iterator[Thread]:
    """A session as one record or as a line for each message, a saved chat, or `logs.json`."""
    if "sessionId" in record:
        file.session = (label_of(record["sessionId"]), record.get("kind") != "subagent")
    for message in map(fields_of, list_of(record.get("messages")) or [record]):
        fields = ("displayContent", "content", "parts", "message")
        text = _text(next(filter(None, map(message.get, fields)), None))
        kind = text_of(message.get("type") or message.get("role"))
        said = _ADDED_BY_GEMINI.split(text, 1)[0]
        yield from _turn("gemini-cli", kind, said, message.get("timestamp"), file)


def _text(content: object) -> str:
    parts = (part for part in list_of(content) or [content] if not fields_of(part).get("thought"))
    return "\n".join(text_of(part) or text_of(fields_of(part).get("text")) for part in parts)


def _turn(product: str, kind: str, text: str, when: object, file: File) -> Iterator[Thread]:
    (session, is_own), role = file.session, _ROLES.get(kind)
    text = typed(text, file) if role == "user" else text.strip()
    if not role or not text or (role == "user" and _COMMAND.match(text)):
        file.pass_over("records that are not messages")
    elif not is_own:
        file.pass_over("messages between agents")
    # The list of prompts repeats the sessions, and is read after them.
    elif not file.context.seen.add(f"{product} {session} {role} {text}"):
        file.pass_over("repeated records")
    else:
        ref, said_at = session and f"{product}:{session}", file.moment(when)
        item = Item(content=text, role=role, said_at=said_at, ref=ref, setting=Setting.CODING)
        yield Thread(f"Session {session[:8]}" if session else None, [item], session)
