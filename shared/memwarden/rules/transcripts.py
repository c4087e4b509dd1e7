"""Who said what in a record of Claude Code's transcripts."""

from typing import Any

NOTICES = (
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued from",
    "Stop hook feedback:",
    "Base directory for this skill:",
)
"""How the texts begin that the program itself puts into the user's turn."""

_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")


def said_in(record: dict[str, Any]) -> tuple[object, object]:
    """The role and the content. What the user types while the assistant works is an attachment."""
    attachment = _inner(record, "attachment")
    if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
        return "user", attachment.get("prompt")
    return record.get("type"), _inner(record, "message").get("content")


def is_automatic(record: dict[str, Any]) -> bool:
    origin = _inner(record, "origin").get("kind") or "human"
    return any(map(record.get, _NOT_TYPED)) or origin != "human"


def _inner(record: dict[str, Any], name: str) -> dict[str, Any]:
    return inner if isinstance(inner := record.get(name), dict) else {}
