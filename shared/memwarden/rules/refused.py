"""Make a refused message safe to keep. It has no known shape, so every text in it is scrubbed."""

import json
import math
import re
from contextlib import suppress
from typing import Any

from memwarden.model.chat import text_of
from memwarden.model.claims import Turn
from memwarden.rules.privacy import TurnScrubber, scrub
from memwarden.rules.redaction import REDACTED, redact

_DEEPEST = 32
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\([nrt/])")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "/": "/"}


def redacted(payload: bytes) -> dict[str, Any] | str:
    """A JSON object stays one. Anything else becomes text."""
    try:
        if isinstance(body := json.loads(payload), dict):
            kept: dict[str, Any] = _clean(body, _DEEPEST)
            return kept
    except (ValueError, RecursionError):
        pass
    # A secret must not hide behind an escape, or between the zero bytes of UTF-16.
    text = payload.replace(b"\0", b"").decode(errors="replace")
    return _text(_ESCAPE.sub(lambda m: _ESCAPED.get(m[2]) or chr(int(m[1], 16)), text))


def _clean(value: Any, depth: int, name: str = "") -> Any:
    if depth == 0:
        raise RecursionError
    if isinstance(value, dict):
        return {scrub(_sound(key)): _clean(each, depth - 1, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_clean(each, depth - 1, name) for each in _conversation(value)]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if not isinstance(value, str):
        return value
    # Only its name tells that the value of "password" is a secret.
    pair = f'"{_sound(name)}": "{(text := _text(value))}"'
    return text if len(text.split()) != 1 or redact(pair) == pair else REDACTED


def _conversation(items: list[Any]) -> list[Any]:
    """One message can take the one before or after it off the record."""
    items = [_as_text(item) for item in items]
    turns = {
        place: Turn(
            content=_sound(item["content"]),
            role="user" if item.get("role", "user") in ("user", "human") else "assistant",
            ref=str(place),
        )
        for place, item in enumerate(items)
        if isinstance(item, dict) and isinstance(item.get("content"), str)
    }
    kept = {int(turn.ref or 0): turn.content for turn in TurnScrubber().kept(turns.values())}
    return [
        item | {"content": kept[place]} if place in kept else item
        for place, item in enumerate(items)
        if place in kept or place not in turns
    ]


def _as_text(item: Any) -> Any:
    """A message keeps only what intake would store: its text, and none of a system or a tool."""
    if isinstance(item, dict) and "role" in item and "content" in item:
        if item["role"] in ("system", "developer", "tool", "function"):
            return item | {"content": None}
        with suppress(ValueError):
            return item | {"content": text_of(item["content"])}
    return item


def _text(text: str) -> str:
    return "".join(turn.content for turn in TurnScrubber().kept([Turn(content=_sound(text))]))


def _sound(text: str) -> str:
    """Without half an emoji, which cannot be stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
