"""Start programs with their environment and logs, restart what dies, and stop all in order."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, TextIO

from pydantic import SecretStr

from memwarden.errors import StartupError
from memwarden.runtime.settings import Settings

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

# The work is spread over processes; a thread pool in each would only make them compete.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

_LARGEST_BYTES = 20_000_000
_TAIL_BYTES = 4000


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
class _Supervised:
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
        self._tiers: list[list[_Supervised]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pids(self) -> dict[str, int]:
        return {s.program.name: s.child.pid for tier in self._tiers for s in tier if s.child}

    def start(self, *programs: Program) -> None:
        """Start a tier of programs. It is stopped before the tiers that were started earlier."""
        self._tiers.append([_Supervised(program) for program in programs])
        self._tend()

    def run_until(self, condition: Callable[[], bool], *, tick: float = _TICK_SECONDS) -> None:
        while not condition():
            time.sleep(tick)
            self._tend()

    def stop(self) -> None:
        while self._tiers:
            children = [each.child for each in self._tiers.pop() if each.child]
            deadline = time.monotonic() + self._grace
            for child in children:
                child.ask_to_stop()
            for child in children:
                child.finish(max(0, deadline - time.monotonic()))

    def _tend(self) -> None:
        before = self.pids
        for tier in self._tiers:
            for each in tier:
                if each.child is None and time.monotonic() >= each.starts_at:
                    self._launch(each)
                elif each.child and each.child.status() is not None:
                    self._bury(each, each.child.finish())
        if self.pids != before:
            self._on_change(self)

    def _launch(self, each: _Supervised) -> None:
        each.starts_at = time.monotonic()
        try:
            each.child = Child(each.program)
        except OSError as error:
            self._retry_later(each, f"could not be run ({error})", hopeless=True)

    def _bury(self, each: _Supervised, status: int) -> None:
        each.child = None
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        self._retry_later(each, how, hopeless=status == CANNOT_START)

    def _retry_later(self, each: _Supervised, what_happened: str, *, hopeless: bool) -> None:
        now = time.monotonic()
        was_steady = self.ready and now - each.starts_at > _STEADY_AFTER_SECONDS
        each.failures = 1 if was_steady else each.failures + 1
        event = f"{each.program.name} {what_happened}"
        if not self.ready and (hopeless or each.failures >= _ATTEMPTS_AT_STARTUP):
            raise StartupError(f"memwarden could not start: {event}.")
        delay = min(_FIRST_DELAY_SECONDS * 2 ** min(each.failures - 1, 10), _LONGEST_DELAY_SECONDS)
        each.starts_at = now + delay
        self._report(f"{event}; starting it again in {delay:g} s.")


def python_module(module: str, *arguments: str) -> list[str]:
    # -P: a file in the user's working directory must not shadow a module of ours.
    return [sys.executable, "-P", "-m", module, *arguments]


def environment_for(settings: Settings) -> dict[str, str]:
    """This process's environment, changed so that a child reads exactly these settings."""
    ours = {f"MEMWARDEN_{name.upper()}": value for name, value in settings}
    inherited = {name: value for name, value in os.environ.items() if name.upper() not in ours}
    stated = {name: _as_text(value) for name, value in ours.items() if value is not None}
    return inherited | _ONE_THREAD | stated


def _as_text(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return str(value.absolute() if isinstance(value, Path) else value)


def open_log(path: Path) -> TextIO:
    """Empty the file and open it for appending, which lets several processes share it."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600)
    return os.fdopen(descriptor, "w", buffering=1, encoding="utf-8", errors="backslashreplace")


def set_aside(path: Path, *, above: int = _LARGEST_BYTES) -> None:
    """Move the content to `NAME.1`. The file itself stays, since processes hold it open."""
    if path.exists() and path.stat().st_size > above:
        with open_log(path.with_name(f"{path.name}.1")) as older, path.open("rb") as current:
            shutil.copyfileobj(current, older.buffer)
        os.truncate(path, 0)


def last_lines(path: Path, count: int) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        return "\n".join(file.read().decode(errors="replace").strip().splitlines()[-count:])
