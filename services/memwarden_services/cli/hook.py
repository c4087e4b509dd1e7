"""Claude Code's hook. It runs before every prompt, so it loads little and never fails."""

import http.client
import json
import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn, Self
from urllib.parse import urlencode, urlsplit

from memwarden.errors import (
    Forbidden,
    InvalidInput,
    MemwardenError,
    TooLarge,
    Unauthorized,
    Unavailable,
    error_for,
)
from memwarden.recalled import blank_out
from memwarden.rules import prompts
from memwarden.runtime.folder import DataFolder
from memwarden_services.cli.agent_defaults import shared_token, workspace_of
from memwarden_services.launcher.instance import Instance

_TIMEOUT_SECONDS = 3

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

_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class Service:
    """Just enough HTTP. The typed client takes several times as long to import."""

    url: str
    token: str

    @classmethod
    def find(cls) -> Self:
        """The running service, with a token that is not the owner's. It is never started here."""
        folder = DataFolder(_data_dir())
        url, given = os.environ.get("MEMWARDEN_URL"), os.environ.get("MEMWARDEN_TOKEN")
        state = Instance(folder.root).state()
        if url and not (state and url.rstrip("/") == state.url):
            if not given:
                raise Unauthorized("With MEMWARDEN_URL, set MEMWARDEN_TOKEN to an app token.")
            return cls(url, given)
        if state is None:
            raise Unavailable("It is not running; `memwarden up` starts it.")
        owner = cls(state.url, folder.reviewer_token.read_text(encoding="utf-8").strip())
        if given and given != owner.token:
            return cls(state.url, given)
        return cls(state.url, shared_token(folder.root, "app", owner.issue))

    def issue(self, name: str, role: str) -> str:
        return str(self.call("/api/tokens", "default", {"name": name, "role": role})["token"])

    def call(self, path: str, workspace: str, body: object = None, **params: object) -> Any:
        """A POST if there is a body. Raises MemwardenError."""
        address = urlsplit(self.url)
        kind = http.client.HTTPSConnection if address.scheme == "https" else None
        connection = (kind or http.client.HTTPConnection)(address.netloc, timeout=_TIMEOUT_SECONDS)
        query = urlencode({"workspace": workspace, **params})
        with closing(connection):
            try:
                connection.request(
                    "GET" if body is None else "POST",
                    f"{address.path.rstrip('/')}{path}?{query}",
                    None if body is None else json.dumps(body).encode(),
                    {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"},
                )
                response = connection.getresponse()
                answer = json.loads(response.read())
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise Unavailable("It does not answer; see `memwarden doctor`.") from error
        if response.status >= http.HTTPStatus.BAD_REQUEST:
            raise error_for(response.status, str(answer.get("detail")))
        return answer


def _data_dir() -> Path:
    if chosen := os.environ.get("MEMWARDEN_DATA_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("memwarden")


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
    """Its own; and after a project's the shared one, of which it reads only what was approved."""
    words = [part for argument in arguments for part in argument.split("=", 1)]
    named = (value for flag, value in pairwise(words) if flag in ("--workspace", "-w"))
    # The session's `cwd` follows the agent's `cd`; its project stays the same.
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or "."
    if chosen := next(named, None) or os.environ.get("MEMWARDEN_WORKSPACE"):
        return [chosen]
    return [project, _SHARED] if (project := workspace_of(Path(folder))) else [_SHARED]


def _start(service: Service, workspaces: list[str]) -> tuple[str, str]:
    texts, notices, left = [], [], _CORE_TOKENS
    for place, name in enumerate(workspaces):
        with suppress(Forbidden):
            budget = left // (len(workspaces) - place)
            core = service.call("/api/context", name, budget=budget, reviewed_only=place > 0)
            texts.append(core["text"])
            left -= core["tokens"]
            queue = service.call("/api/mrq/counts", name)
            since = queue["oldest_at"] and datetime.fromisoformat(queue["oldest_at"])
            notices.append(
                prompts.reminder(name, queue["pending"], since, queue["forget_requests"])
            )
    return "\n".join(filter(None, texts)), " ".join(filter(None, notices))


def _submit(service: Service, workspace: str, words: str, session_id: object) -> None:
    body = {"text": words, "source": {"kind": "user", "ref": f"claude-code:{session_id or ''}"}}
    with suppress(Forbidden, InvalidInput, TooLarge):
        service.call("/api/ingest", workspace, body)


def _relevant(service: Service, workspaces: list[str], words: str) -> str:
    hits: list[Json] = []
    asked: Json = {"q": words[:_QUERY_CHARS], "limit": _RECALLED}
    for place, name in enumerate(workspaces):
        only: Json = {"review_status": "approved"} if place else {}
        with suppress(Forbidden):
            hits += service.call("/api/search", name, **asked, **only)["items"]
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


def run(arguments: Sequence[str]) -> None:
    """Always returns: Claude Code discards the person's prompt if a hook exits with status 2."""
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(_PATIENCE_SECONDS)
    try:
        if output := answer(json.loads(sys.stdin.buffer.read()), arguments):
            sys.stdout.write(json.dumps(output) + "\n")
            sys.stdout.flush()
    except Exception as error:  # noqa: BLE001 - whatever it is, the session must go on
        # The type only: a message could quote the prompt.
        sys.stderr.write(f"memwarden hook: gave up on {type(error).__name__}\n")
    finally:
        signal.alarm(0)


def _give_up(*_: object) -> NoReturn:
    raise TimeoutError
