"""The data folder: what lies in it, its locks, and that only its owner can read it."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memwarden.errors import StartupError

_RETRY_SECONDS = 0.02


class DataFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.database = root / "ledger.db"
        self.reviewer_token = root / "reviewer.token"
        self.projects = root / "projects.json"
        """The workspaces that each project has adopted."""
        self.pauses = root / "pauses.json"
        self.sessions = root / "sessions"
        self.unsent = root / "unsent"
        """What was typed to an agent while the service was down."""
        self.broker = root / "nats"
        self.backups = root / "backups"
        """Those taken before a migration or a restore, and what a restore must keep."""
        self.mirrors = root / "mirrors"

    def shared_token(self, role: str) -> Path:
        """The one token of this role that all commands use which agents run without their own."""
        return self.root / f"{role}.token"

    def owner_secret(self) -> str:
        return self.reviewer_token.read_text(encoding="utf-8").strip()

    def shared_secret(self, role: str, issue: Callable[[str, str], str]) -> str:
        """There is one for each role, so that an agent cannot form a quorum by starting twice.

        `issue` takes a name and a role. A revoked token is not replaced while its file exists.
        """
        path = self.shared_token(role)
        if not path.exists():
            with hold_lock(path.with_suffix(".lock"), str(path), patience=30):
                if not path.exists():
                    write_private(path, f"{issue('local', role)}\n")
        return path.read_text(encoding="utf-8").strip()

    def create(self) -> None:
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self.root.chmod(0o700)
        except OSError as error:
            raise StartupError(
                f"Cannot use {self.root} as the data folder: {error.strerror}."
            ) from error


def write_private(path: Path, text: str) -> None:
    """Replace a file atomically; at no moment can anyone but its owner read it."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def hold_lock(path: Path, what: str, *, patience: float = 1.0) -> Iterator[int]:
    """Lock `path`, or raise StartupError naming `what` and the process that holds it.

    Waits `patience` seconds for a holder that is dying or only looking. Yields the descriptor:
    a child process that inherits it keeps the lock for as long as it lives.
    """
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise StartupError(f"Cannot open {path}: {error.strerror}.") from error
    try:
        deadline = time.monotonic() + patience
        while not _try_lock(descriptor, fcntl.LOCK_EX):
            if time.monotonic() >= deadline:
                raise StartupError(_in_use(what, descriptor))
            time.sleep(_RETRY_SECONDS)
        os.ftruncate(descriptor, 0)
        os.pwrite(descriptor, f"{os.getpid()}\n".encode(), 0)
        yield descriptor
    finally:
        os.close(descriptor)


def lock_holder(path: Path) -> int | None:
    """The pid of the process that took the lock, or None while the lock is free."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        return None if _try_lock(descriptor, fcntl.LOCK_SH) else _recorded_pid(descriptor)
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _recorded_pid(descriptor: int) -> int | None:
    recorded = os.pread(descriptor, 32, 0).strip()
    return int(recorded) if recorded.isdigit() else None


def _in_use(what: str, descriptor: int) -> str:
    pid = _recorded_pid(descriptor)
    holder = "another memwarden process" + (f" (pid {pid})" if pid else "")
    return f"{what[:1].upper()}{what[1:]} is in use by {holder}."
