"""What an agent gets when it is given nothing: a shared token, and its project's workspace."""

import re
from collections.abc import Callable
from pathlib import Path

from memwarden.model.ids import digest
from memwarden.runtime.folder import DataFolder, hold_lock, write_private

_NAME_CHARS = 40
_HASH_CHARS = 8


def shared_token(data_dir: Path, role: str, issue: Callable[[str, str], str]) -> str:
    """The data folder's one token of a role, so an agent cannot form a quorum by starting twice.

    `issue` takes a name and a role. A revoked token is not replaced while its file exists.
    """
    path = DataFolder(data_dir).shared_token(role)
    if not path.exists():
        with hold_lock(path.with_suffix(".lock"), str(path), patience=30):
            if not path.exists():
                write_private(path, f"{issue('local', role)}\n")
    return path.read_text(encoding="utf-8").strip()


def workspace_of(folder: Path) -> str | None:
    """The repository's name and a hash of its place; None outside any repository."""
    root = _repository_of(folder.resolve())
    if root is None:
        return None
    name = re.sub(r"[^A-Za-z0-9_]+", "-", root.name).strip("-")[:_NAME_CHARS] or "project"
    return f"{name}-{digest(root)[:_HASH_CHARS]}"


def _repository_of(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        marker = candidate / ".git"
        if marker.is_dir():
            return candidate
        if marker.is_file():
            return _main_checkout(marker) or candidate
    return None


def _main_checkout(marker: Path) -> Path | None:
    """All worktrees of a repository are one project. A submodule has no `commondir`."""
    try:
        own = marker.parent / marker.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        common = (own / (own / "commondir").read_text(encoding="utf-8").strip()).resolve()
    except (OSError, ValueError):
        return None
    return common.parent if common.name == ".git" else common
