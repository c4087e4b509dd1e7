"""The hook and the status line. They run at every prompt, so they load little and never fail."""

import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from threading import Thread
from typing import NoReturn
from urllib.parse import quote

from memwarden.errors import Conflict, MemwardenError, Unauthorized
from memwarden.model.ids import digest, random_id
from memwarden.runtime.pauses import Pauses
from memwarden_services.cli.agents import conversation, unsent
from memwarden_services.cli.agents.conversation import Conversation
from memwarden_services.cli.agents.link import Link
from memwarden_services.cli.agents.payloads import Event, Json, own_words
from memwarden_services.cli.projects import SHARED, Reach, project_folder, projects_at, reach_of
from memwarden_services.launcher.instance import Instance

_END_CHARS = 1_000
_PATIENCE_SECONDS = 8


class Hook:
    def __init__(self, event: Event, named: str | None) -> None:
        self._event, self._named, self._link = event, named, Link.from_environment()
        self._projects = [] if named else projects_at(project_folder(event.folder))
        self._pauses = Pauses(self._link.data)
        own, shared = self._reach(ask=False)
        self._likely = own + [name for name in shared if name != SHARED]
        """The workspaces whose pause holds here."""

    def answer(self) -> Json:
        event, link = self._event, self._link
        name = digest(event.session or random_id("none"), self._named)
        context, notice, is_behind = "", "", False
        with conversation.opened(link.data, name, tidy=event.moment == "start") as state:
            state.begin(event)
            # The service works on this while the turns are read and stored.
            briefing = _meanwhile(partial(self._briefing, state))
            exchanges = state.follow(event, lambda at: self._pauses.cover(self._likely, at))
            try:
                self._send(exchanges)
                if told := briefing():
                    state.known, state.needs_start = state.known + told["told"], False
                    context, notice = told["context"], told["notice"]
            except MemwardenError as error:
                is_behind = not isinstance(error, Unauthorized)
                notice = self._explain(error) if event.moment == "start" else ""
        with suppress(MemwardenError):
            briefing()  # no thread may run at a fork
        if is_behind or unsent.exist(link):
            unsent.see_to(link, self._named, self._projects, exchanges if is_behind else [])
        if event.moment == "start" and self._pauses.cover(self._likely):
            notice = f"It is paused, and stores nothing until `memwarden resume`. {notice}".strip()
        return event.answer(context, notice and f"memwarden: {notice}")

    def status(self) -> str:
        parts = ["paused"] * self._pauses.cover(self._likely)
        try:
            own, shared = self._reach()
            counts = [
                self._link.call(f"/api/mrq/counts?workspace={quote(n)}") for n in own + shared
            ]
            waiting = sum(each["pending"] + each["forget_requests"] for each in counts)
            parts += [f"{waiting:,} waiting"] * bool(waiting)
        except MemwardenError:
            parts.append("not reachable")
        return f"memwarden: {', '.join(parts)}" if parts else ""

    def _send(self, exchanges: list[Json]) -> None:
        """Each leaves the list once the service has it."""
        workspace = self._reach().own[0]
        # Even with nothing to send, so that a hook whose token was revoked adds nothing.
        for exchange in list(exchanges) or [{}]:
            with suppress(Conflict):
                unsent.send(self._link, workspace, exchange)
            del exchanges[:1]

    def _briefing(self, state: Conversation) -> Json:
        event, (own, shared) = self._event, self._reach()
        prompt = own_words(event.get("prompt"))
        if len(prompt) > 2 * _END_CHARS:
            # What is asked stands before or after what was pasted.
            prompt = f"{prompt[:_END_CHARS]}\n{prompt[-_END_CHARS:]}"
        if not (event.takes_context and (prompt or state.needs_start)):
            return {}
        asked = {
            "prompt": prompt,
            "start": state.needs_start,
            "attended": event.is_attended,
            "agent": event.host,
            "also": own[1:],
            "shared": shared,
            "known": state.known,
        }
        return dict(
            self._link.call(f"/api/briefing?workspace={quote(own[0])}", asked, for_person=True)
        )

    def _reach(self, *, ask: bool = True) -> Reach:
        if self._named:
            return Reach([self._named], [])
        return reach_of(self._projects, self._link.data, self._link.workspaces if ask else None)

    def _explain(self, error: MemwardenError) -> str:
        if isinstance(error, Unauthorized):
            return f"This session is not remembered. {error}"
        if self._link.remote or Instance(self._link.data.root).state():
            return f"{error} What you type goes in later."
        if Instance(self._link.data.root).stopped.exists():
            return "It is not running. What you type goes in after `memwarden up`."
        return "It was not running, and is starting now."


def _meanwhile(work: Callable[[], Json]) -> Callable[[], Json]:
    """Start it in a thread, and return what waits for it. `concurrent.futures` loads slowly."""
    outcome: list[Json | Exception] = []

    def attempt() -> None:
        try:
            outcome.append(work())
        except Exception as error:  # noqa: BLE001 - raised again below
            outcome.append(error)

    def result() -> Json:
        thread.join()
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    (thread := Thread(target=attempt, daemon=True)).start()
    return result


def run(command: str, arguments: Sequence[str]) -> None:
    """Always returns: a host discards the person's prompt if a hook exits with status 2."""
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(_PATIENCE_SECONDS)
    try:
        options = dict(pairwise(part for each in arguments for part in each.split("=", 1)))
        named = options.get("--workspace") or options.get("-w")
        content = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        event = Event.read(content or b"{}", options.get("--host", "claude-code"))
        if command == "statusline" or event.moment:
            hook = Hook(event, named or os.environ.get("MEMWARDEN_WORKSPACE"))
            if output := hook.status() if command == "statusline" else hook.answer():
                sys.stdout.write(f"{output if isinstance(output, str) else json.dumps(output)}\n")
                sys.stdout.flush()
    except Exception as error:  # noqa: BLE001 - whatever it is, the session must go on
        # The type only: a message could quote the prompt.
        sys.stderr.write(f"memwarden {command}: gave up on {type(error).__name__}\n")
    finally:
        signal.alarm(0)


def _give_up(*_: object) -> NoReturn:
    raise TimeoutError
