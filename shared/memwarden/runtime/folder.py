"""The data folder: what lies in it, and that only its owner can read it."""

import os
from dataclasses import dataclass
from pathlib import Path

from memwarden.errors import StartupError


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "ledger.db"

    @property
    def reviewer_token(self) -> Path:
        return self.root / "reviewer.token"

    @property
    def broker(self) -> Path:
        return self.root / "nats"

    @property
    def backups(self) -> Path:
        """Those that memwarden takes by itself, before a migration or a restore."""
        return self.root / "backups"

    @property
    def mirrors(self) -> Path:
        return self.root / "mirrors"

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
