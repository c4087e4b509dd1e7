"""Keeps programs running: restarts what dies, and stops everything in order."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, Self

from memwarden.errors import StartupError

# The tether leads the child's process group and waits on a pipe that only the parent holds open.
# However the parent dies, the pipe closes and the group is killed. Unlike Linux's parent-death
# signal, this also works on macOS and covers grandchildren.
_TETHER = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")

# The exit status of a process that met a StartupError, and has printed it.
CANNOT_START = 2

_ATTEMPTS_AT_STARTUP = 4
_FIRST_DELAY_SECONDS = 0.2
_LONGEST_DELAY_SECONDS = 15.0
_STEADY_AFTER_SECONDS = 30.0
_TICK_SECONDS = 0.05


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] | None = None
    niceness: int = 0
    output: IO[Any] | None = None
    inherited: Sequence[int] = ()


class Child:
    """Runs in a process group of its own: Ctrl-C reaches only the parent, which stops it."""

    def __init__(self, program: Program) -> None:
        self._tether = subprocess.Popen(_TETHER, stdin=subprocess.PIPE, process_group=0, env={})
        try:
            self._process = subprocess.Popen(
                program.command,
                env=program.environment,
                stdin=subprocess.DEVNULL,
                stdout=program.output,
                stderr=program.output,
                pass_fds=program.inherited,
                process_group=self._tether.pid,
            )
        except BaseException:
            self._tether.communicate()
            raise
        if program.niceness:
            with suppress(OSError):
                niceness = os.getpriority(os.PRIO_PROCESS, 0) + program.niceness
                os.setpriority(os.PRIO_PROCESS, self.pid, niceness)

    @property
    def pid(self) -> int:
        return self._process.pid

    def status(self) -> int | None:
        """The exit status, or None while it runs. A child whose tether is gone is killed."""
        if self._tether.poll() is not None:
            self._process.kill()
        return self._process.poll()

    def ask_to_stop(self) -> None:
        self._process.send_signal(signal.SIGTERM)

    def finish(self, grace: float | None = 0) -> int:
        """Wait for the child to end, then kill whatever is left of it and its descendants."""
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(grace)
        finally:
            self._process.kill()
            if self._tether.stdin:
                self._tether.stdin.close()
            self._tether.wait()
        return self._process.wait()


@dataclass
class _Slot:
    program: Program
    child: Child | None = None
    starts_at: float = 0
    failures: int = 0


class Supervisor:
    """Until `ready` is set, a program that cannot start is an error; afterwards it is retried."""

    def __init__(
        self,
        *,
        report: Callable[[str], None],
        on_change: Callable[["Supervisor"], None] = lambda _: None,
        grace: float = 10,
    ) -> None:
        self.ready = False
        self._report = report
        self._on_change = on_change
        self._grace = grace
        self._tiers: list[list[_Slot]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pids(self) -> dict[str, int]:
        return {s.program.name: s.child.pid for tier in self._tiers for s in tier if s.child}

    def start(self, *programs: Program) -> None:
        """Start a tier of programs. It is stopped before the tiers that were started earlier."""
        self._tiers.append([_Slot(program) for program in programs])
        self._tend()

    def run_until(self, condition: Callable[[], bool], *, tick: float = _TICK_SECONDS) -> None:
        while not condition():
            time.sleep(tick)
            self._tend()

    def stop(self) -> None:
        while self._tiers:
            children = [slot.child for slot in self._tiers.pop() if slot.child]
            deadline = time.monotonic() + self._grace
            for child in children:
                child.ask_to_stop()
            for child in children:
                child.finish(max(0, deadline - time.monotonic()))

    def _tend(self) -> None:
        before = self.pids
        for tier in self._tiers:
            for slot in tier:
                if slot.child is None and time.monotonic() >= slot.starts_at:
                    self._launch(slot)
                elif slot.child and slot.child.status() is not None:
                    self._bury(slot, slot.child.finish())
        if self.pids != before:
            self._on_change(self)

    def _launch(self, slot: _Slot) -> None:
        slot.starts_at = time.monotonic()
        try:
            slot.child = Child(slot.program)
        except OSError as error:
            self._retry_later(slot, f"could not be run ({error})", hopeless=True)

    def _bury(self, slot: _Slot, status: int) -> None:
        slot.child = None
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        self._retry_later(slot, how, hopeless=status == CANNOT_START)

    def _retry_later(self, slot: _Slot, what_happened: str, *, hopeless: bool) -> None:
        now = time.monotonic()
        was_steady = self.ready and now - slot.starts_at > _STEADY_AFTER_SECONDS
        slot.failures = 1 if was_steady else slot.failures + 1
        event = f"{slot.program.name} {what_happened}"
        if not self.ready and (hopeless or slot.failures >= _ATTEMPTS_AT_STARTUP):
            raise StartupError(f"memwarden could not start: {event}.")
        delay = min(_FIRST_DELAY_SECONDS * 2 ** min(slot.failures - 1, 10), _LONGEST_DELAY_SECONDS)
        slot.starts_at = now + delay
        self._report(f"{event}; starting it again in {delay:g} s.")
