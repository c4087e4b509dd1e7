"""How far the hook has got in one session, so that each turn and each memory passes once.

It is kept in a file, since it must hold while the service is down. The file has no text.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from memwarden.model.ids import digest
from memwarden.rules.off_record import is_off_record, request_in
from memwarden.runtime.folder import DataFolder, hold_lock
from memwarden_services.cli.agents.payloads import Event, Json, Said, own_words, readable, turns_in

_KEPT_SECONDS = 30 * 86_400
_MOST_MARKS = 500
_PROMPT_CHARS = 200_000
_REPLY_CHARS = 4_000
_SCHEDULE_CHARS = 200
"""The host cuts a long prompt where it lists its schedules."""


class Conversation:
    def __init__(self) -> None:
        self.known: list[str] = []
        """What the agent and the person have been told."""
        self.needs_start = False
        """The agent lacks the standing rules."""
        self.read_to: int | None = None
        """In the transcript."""
        self.prompts: list[tuple[str, bool]] = []
        """Those that the transcript has yet to show, and whether each was withheld."""
        self.schedules: list[str] = []
        self.withheld = False
        """The last prompt was, and so is the reply, which may repeat it."""
        self.announces = False
        """The last prompt said that the next is off the record."""
        self.announced = ""
        """The mark of that next one."""

    def begin(self, event: Event) -> None:
        """Note what the agent has forgotten by this event."""
        if event.moment in ("start", "compact"):
            self.needs_start = event.get("source") != "resume" or not self.known
            if event.moment == "compact" or event.get("source") not in ("", "resume"):
                self.known = []

    def follow(self, event: Event, was_paused: Callable[[str | None], bool]) -> list[Json]:
        """The exchanges that the service has not had: each a prompt, a reply, or both."""
        marks = [_mark(own_words(each)[:_SCHEDULE_CHARS]) for each in event.schedules]
        self.schedules = list(dict.fromkeys(self.schedules + marks))[-_MOST_MARKS:]
        attended = event.is_attended

        def is_kept(said: Said) -> bool:
            scheduled = _mark(said.text[:_SCHEDULE_CHARS]) in self.schedules
            is_announced = _mark(said.text) == self.announced
            return attended and not (scheduled or is_announced or was_paused(said.at))

        typed = Said("user", own_words(event.get("prompt")) if event.moment == "prompt" else "")
        withheld = False
        if typed.text:
            self.announced = _mark(typed.text) if self.announces else self.announced
            self.announces = request_in(typed.text) == "next"
            withheld = not is_kept(typed) or is_off_record(typed.text)
            self.prompts = [*self.prompts[-_MOST_MARKS:], (_mark(typed.text), withheld)]
        exchanges, reply = self._unseen(event, is_kept, is_typed=bool(typed.text))
        reply = event.reply if event.moment == "reply" and event.reply else reply
        reply = "" if self.withheld or not attended else reply
        if typed.text:
            self.withheld = withheld
        if typed.text and is_kept(typed):
            # A host that runs the hook twice gives both the same turn.
            turn = event.get("generation_id", "timestamp")
            name = digest(event.session, turn, typed.text) if turn else None
            exchanges.append(_exchange(reply, typed, name))
        elif reply and not typed.text:
            exchanges.append(_exchange(reply))
        ref = f"{event.host}:{event.session}"
        return [] if was_paused(None) else [each | {"ref": ref} for each in exchanges]

    def _unseen(
        self, event: Event, is_kept: Callable[[Said], bool], *, is_typed: bool
    ) -> tuple[list[Json], str]:
        """The transcript's prompts that came to no hook, and the reply that it ends with."""
        exchanges, reply = [], ""
        for said in self._transcript(event):
            if said.role == "assistant":
                reply = "" if self.withheld else said.text
            elif said.role == "user":
                mark = _mark(said.text)
                if seen := next((each for each in self.prompts if each[0] == mark), None):
                    is_present = is_typed and seen is self.prompts[-1]
                    self.prompts.remove(seen)
                    # The prompt of this very event, which the reply is still to go with.
                    if is_present:
                        continue
                elif is_kept(said):
                    exchanges.append(_exchange(reply, said))
                withheld = seen[1] if seen else not is_kept(said) or is_off_record(said.text)
                reply, self.withheld = "", withheld
        return exchanges, reply

    def _transcript(self, event: Event) -> Iterator[Said]:
        if event.host != "claude-code":
            return
        with suppress(OSError), Path(event.get("transcript_path")).open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            # A session that goes on from another has a copy of its turns.
            is_copy = event.moment == "start" and event.get("source") != "startup"
            file.seek(size * is_copy if self.read_to is None else min(self.read_to, size))
            if event.moment != "start":
                yield from turns_in(file)
            self.read_to = file.tell()


@contextmanager
def opened(data: DataFolder, name: str, *, tidy: bool) -> Iterator[Conversation]:
    """For one hook at a time. `tidy` removes the files of sessions that ended long ago."""
    if not data.sessions.is_dir():
        data.create()
        data.sessions.mkdir(0o700, exist_ok=True)
    for old in data.sessions.iterdir() if tidy else ():
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink()
    path, conversation = data.sessions / name, Conversation()
    path.touch(0o600)
    with hold_lock(path.with_suffix(".lock"), "the session", patience=3):
        with suppress(OSError, ValueError):
            vars(conversation).update(json.loads(path.read_bytes()))
        yield conversation
        path.write_text(json.dumps(vars(conversation)))


def _exchange(reply: str, said: Said | None = None, name: str | None = None) -> Json:
    exchange = {"reply": readable(reply[-_REPLY_CHARS:]) or None}
    if said is None:
        return exchange
    return exchange | {
        "id": name or os.urandom(10).hex(),
        "prompt": said.text[:_PROMPT_CHARS],
        "said_at": said.at or datetime.now(UTC).isoformat(),
    }


def _mark(text: str) -> str:
    """Too short to give away a secret that was typed alone."""
    return digest(*text.split())[:6]
