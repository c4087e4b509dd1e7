"""What the hook does for each of Claude Code's events."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from memwarden.errors import Forbidden, InvalidInput, MemwardenError, TooLarge
from memwarden.recalled import blank_out
from memwarden.rules import prompts
from memwarden.rules.outcomes import reminder
from memwarden_services.cli.hook.service import Service
from memwarden_services.cli.projects import workspace_of

_NOT_SPEECH = re.compile(
    r"\s*(?:/[\w:-]+(?:\s|$)|!|\[SYSTEM NOTIFICATION"
    r"|<(?:task-notification|cross-session-message|teammate-message|command-))"
)
# The host wraps what it adds or what was pasted in tags such as <system-reminder>.
_WRAPPED = re.compile(r"<([a-z]+[-_][\w-]+)(?:\s[^<>]*)?>.*?</\1(?:\s[^<>]*)?>", re.DOTALL)

Json = dict[str, Any]

# Claude Code passes on 10,000 characters of a hook's context, and of more only a short preview.
_CORE_TOKENS = 2_200
_RECALL_TOKENS = 800
_RECALLED = 5
_QUERY_CHARS = 1_000
_SHARED = "default"


def own_words(prompt: str) -> str:
    """Empty for a slash command, a shell escape or a notification."""
    if _NOT_SPEECH.match(prompt):
        return ""
    # Half of a surrogate pair is valid in JSON, but in no request.
    readable = prompt.encode(errors="replace").decode()
    return _WRAPPED.sub("", blank_out(readable)).strip()


def typed_by_person(payload: dict[str, object]) -> bool:
    """Scripts, schedules and subagents submit prompts too. Older versions do not say which."""
    return payload.get("source", "user") == "user" and not payload.get("agent_id")


def answer(payload: Json, arguments: Sequence[str]) -> Json:
    event = payload.get("hook_event_name")
    if event == "SessionStart":
        try:
            context, notice = _start(Service.find(), _workspaces(payload, arguments))
        except MemwardenError as error:
            return {"systemMessage": f"memwarden is not remembering this session. {error}"}
        shown = {"systemMessage": f"memwarden: {notice}"} if notice else {}
        return _added(event, f"{context}\n{notice}".strip()) | shown
    if event == "UserPromptSubmit" and (words := own_words(payload["prompt"])):
        service, workspaces = Service.find(), _workspaces(payload, arguments)
        if typed_by_person(payload):
            _submit(service, workspaces[0], words, payload.get("session_id"))
        return _added(event, _relevant(service, workspaces, words))
    return {}


def _workspaces(payload: Json, arguments: Sequence[str]) -> list[str]:
    """The one to write to, then the shared one."""
    words = [part for argument in arguments for part in argument.split("=", 1)]
    named = (value for flag, value in pairwise(words) if flag in ("--workspace", "-w"))
    # The session's `cwd` follows the agent's `cd`; its project stays the same.
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or "."
    own = next(named, None) or os.environ.get("MEMWARDEN_WORKSPACE") or workspace_of(Path(folder))
    return list(dict.fromkeys([own or _SHARED, _SHARED]))


def _start(service: Service, workspaces: list[str]) -> tuple[str, str]:
    texts, notices, left = [], [], _CORE_TOKENS
    for place, name in enumerate(workspaces):
        with suppress(Forbidden):
            core = service.call("/api/context", name, budget=left // (len(workspaces) - place))
            texts.append(core["text"])
            left -= core["tokens"]
            queue = service.call("/api/mrq/counts", name)
            since = queue["oldest_at"] and datetime.fromisoformat(queue["oldest_at"])
            notices.append(reminder(name, queue["pending"], since, queue["forget_requests"]))
    return "\n".join(filter(None, texts)), " ".join(filter(None, notices))


def _submit(service: Service, workspace: str, words: str, session_id: object) -> None:
    body = {"text": words, "source": {"kind": "user", "ref": f"claude-code:{session_id or ''}"}}
    with suppress(Forbidden, InvalidInput, TooLarge):
        service.call("/api/ingest", workspace, body)


def _relevant(service: Service, workspaces: list[str], words: str) -> str:
    hits: list[Json] = []
    for name in workspaces:
        with suppress(Forbidden):
            found = service.call("/api/search", name, q=words[:_QUERY_CHARS], limit=_RECALLED)
            hits += found["items"]
    best = sorted(hits, key=lambda hit: -hit["score"])[:_RECALLED]
    return prompts.render(prompts.within(_RECALL_TOKENS, map(_line, best)))


def _line(hit: Json) -> prompts.Line:
    source: Json = next(iter(hit["sources"]), {})
    said = f"said {source['said_at'][:10]}" if source.get("said_at") else ""
    origin = f"from {source['kind']}" if source.get("kind", "user") != "user" else ""
    notes = tuple(filter(None, (hit["review_status"], origin, said)))
    return prompts.Line(hit["id"], hit["text"], hit["speaker"], notes)


def _added(event: str, context: str) -> Json:
    if not context:
        return {}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
