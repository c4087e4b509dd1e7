"""What each host sends to a hook and takes back, and which of it a person typed."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from memwarden.rules import transcripts

Json = dict[str, Any]
Moment = Literal["start", "prompt", "reply", "compact", "end"]

_CLAUDE: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "reply",
    "PreCompact": "compact",
}
EVENTS: dict[str, dict[str, Moment]] = {
    "claude-code": _CLAUDE | {"SessionEnd": "end"},
    "codex": _CLAUDE,
    "vscode": {"SessionStart": "start", "UserPromptSubmit": "prompt"},
    "gemini": {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterAgent": "reply",
        "PreCompress": "compact",
    },
    "cursor": {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "afterAgentResponse": "reply",
    },
}
"""The events of each host that has hooks, by what they mean here."""

_NOT_SPEECH = (
    r"\s*(?:/[\w:-]+(?:\s|$)|!|\[SYSTEM NOTIFICATION"
    r"|<(?:task-notification|cross-session-message|teammate-message|command-|hook_prompt))"
)
# The host wraps what it adds or what was pasted in tags such as <system-reminder>.
_WRAPPER = r"<([a-z]+[-_][\w-]+)(?:\s[^<>]*)?>"
_LOOP = r"(?s)\s*/loop\s+(?:\d+\s*[a-z]+\s+)?(.+)"
_HEAD_BYTES = 65_536


class Said(NamedTuple):
    role: str
    text: str
    at: str | None = None


class Event(NamedTuple):
    host: str
    fields: Json

    @classmethod
    def read(cls, content: bytes, host: str) -> "Event":
        """Cursor and VS Code also run the hooks in Claude Code's settings."""
        fields = json.loads(content)
        host = "cursor" if "cursor_version" in fields else host
        return cls("vscode" if "hookEventName" in fields else host, fields)

    def get(self, *names: str) -> str:
        """The first of these fields that holds a text."""
        values = map(self.fields.get, names)
        return next((value for value in values if value and isinstance(value, str)), "")

    @property
    def name(self) -> str:
        return self.get("hook_event_name", "hookEventName")

    @property
    def moment(self) -> Moment | None:
        # Gemini sends this one before it looks whether there is anything to compress.
        if self.name == "PreCompress" and self.get("trigger") != "manual":
            return None
        return next((each[self.name] for each in EVENTS.values() if self.name in each), None)

    @property
    def session(self) -> str:
        return self.get("conversation_id", "session_id", "sessionId")

    @property
    def folder(self) -> str:
        """The status line's payload tells the project's, and Cursor's tells several."""
        project = (self.fields.get("workspace") or {}).get("project_dir")
        return str(project or next(iter(self.fields.get("workspace_roots") or ()), self.get("cwd")))

    @property
    def reply(self) -> str:
        return self.get("last_assistant_message", "prompt_response", "text")

    @property
    def schedules(self) -> list[str]:
        """Prompts that the host will submit by itself, and that then look like typed ones."""
        crons = [str(each.get("prompt", "")) for each in self.fields.get("session_crons") or ()]
        loop = re.match(_LOOP, self.get("prompt"))
        return [*crons, *(loop.groups() if loop else ())]

    @property
    def is_attended(self) -> bool:
        """Not under `claude -p`, an SDK or `codex exec`, or in a subagent."""
        origin = self.get("source") if self.moment == "prompt" else ""
        if self.get("agent_id") or origin not in ("", "user"):
            return False
        if self.host == "codex":
            with suppress(OSError), Path(self.get("transcript_path")).open("rb") as file:
                return not re.search(rb'"source": ?"exec"', file.readline(_HEAD_BYTES))
        if attended := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
            return attended != "0"
        return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")

    @property
    def takes_context(self) -> bool:
        adds_to_prompts = self.host not in ("cursor", "vscode")
        return self.moment == "start" or (self.moment == "prompt" and adds_to_prompts)

    def answer(self, context: str, notice: str) -> Json:
        """The context is for the agent, and the notice for the person alone."""
        if self.host == "cursor":
            if self.moment == "prompt":
                return {"continue": True}
            return {"additional_context": context} if context else {}
        added = {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": context}}
        return (added if context else {}) | ({"systemMessage": notice} if notice else {})


def own_words(prompt: str) -> str:
    """Empty for a slash command, a shell escape or a notification."""
    if re.match(_NOT_SPEECH, prompt) or prompt.lstrip().startswith(transcripts.NOTICES):
        return ""
    if set(prompt).isdisjoint("<&\\"):
        return readable(prompt).strip()
    from memwarden.recalled import blank_out  # only a text with markup can hold its marker

    text, kept, done = blank_out(readable(prompt)), [], 0
    closed = {tag[1]: tag.start() for tag in re.finditer(r"</([\w-]+)", text)}
    for tag in re.finditer(_WRAPPER, text):
        # A tag that is never closed is the person's own, as in "why is <my-list> empty?".
        if done <= tag.start() < closed.get(tag[1], 0):
            kept.append(text[done : tag.start()])
            done = text.find(">", text.find(f"</{tag[1]}", tag.end())) + 1 or len(text)
    return "".join([*kept, text[done:]]).strip()


def readable(text: str) -> str:
    """Half of a surrogate pair is valid in JSON, but in no request."""
    return text.encode(errors="replace").decode()


def turns_in(transcript: BinaryIO) -> Iterator[Said]:
    """From where the file stands to its last whole line, where it is left."""
    for line in iter(transcript.readline, b""):
        with suppress(ValueError, AttributeError):
            # The results of tools are most of a transcript.
            record = {} if b'"tool_use_id":' in line else json.loads(line)
            role, content = transcripts.said_in(record)
            blocks: list[Json] = content if isinstance(content, list) else [{"text": content}]
            text = "\n\n".join(b["text"] for b in blocks if isinstance(b.get("text"), str))
            text = own_words(text) if role == "user" else text
            if text and not (record.get("isSidechain") or transcripts.is_automatic(record)):
                yield Said(str(role), text, record.get("timestamp"))
            continue
        if not line.endswith(b"\n"):
            transcript.seek(-len(line), os.SEEK_CUR)
            return
