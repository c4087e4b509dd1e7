"""Which workspaces a folder belongs to. A project is known by its remote, wherever it lies."""

import json
import os
import re
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memwarden.model.ids import digest, random_id
from memwarden.runtime.folder import DataFolder, hold_lock, write_private

SHARED = "default"

_NAME_CHARS = 40
_HASH_CHARS = 8
_MARKER = "memwarden-project"
_MOST_CLONES_OF_CLONES = 8
_REMOTE = r'(?m)^\s*\[remote "(.*)"\][^\[]*?^\s*url\s*=\s*"?(.*?)"?\s*$'
_ADDRESS = r"(?:[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/@]*@)?([^/:]+):(?!//))(.+)"
# What some forges put into only one of a repository's two addresses.
_ONLY_IN_ONE_FORM = r"^(?:ssh|www)\.|(?<=/)(?:v3|scm|_git)/|(?:\.git)?/*$"


class Project(NamedTuple):
    name: str
    former: list[str]
    """Workspaces that it may have had: by its path, and from before it had a remote."""


class Reach(NamedTuple):
    own: list[str]
    """It writes to the first, and reads them all."""
    shared: list[str]
    """Of these it reads what a person approved."""


def project_folder(stated: str | None = None) -> Path:
    """A session's own directory follows the agent's `cd`, so what the host says goes first."""
    named = os.environ.get("CLAUDE_PROJECT_DIR") or os.environ.get("WORKSPACE_FOLDER_PATHS", "")
    return Path(named if Path(named).is_absolute() and Path(named).is_dir() else stated or ".")


def projects_at(folder: Path, *, mark: bool = True) -> list[Project]:
    """The repository around a folder, and then each that has it as a submodule.

    With `mark`, one that has no remote is given an id, in its git directory.
    """
    found, folder = [], folder.resolve()
    for root in (folder, *folder.parents):
        if git := _git_directory(root):
            is_submodule = git.name != ".git" and "modules" in git.parts
            home = git.parent if git.name == ".git" else root if is_submodule else git
            by_path, marked = _name(str(home)), _read(git / _MARKER)
            former = [by_path, _name(marked)] if marked else [by_path]
            key = _key(git, home, mark=mark)
            found.append(Project(_name(key) if key else "", former))
            if not is_submodule:
                break
    return found


def reach_of(
    projects: list[Project], data: DataFolder, existing: Callable[[], Container[str]] | None
) -> Reach:
    """`existing` lists the workspaces. Without it, any that a project may adopt counts as its."""
    own, *parents = [_workspaces(each, data, existing) for each in projects] or [[]]
    return Reach(own, [*(n for p in parents for n in p), SHARED]) if own else Reach([SHARED], [])


def _workspaces(
    project: Project, data: DataFolder, existing: Callable[[], Container[str]] | None
) -> list[str]:
    """A former workspace goes to the first project that asks, since a path can be used again."""
    record = json.loads(_read(data.projects) or '{"projects": {}, "taken": []}')
    known: dict[str, list[str]] = record["projects"]
    own = known.get(project.name, [project.name] if project.name else [])
    unseen = [name for name in project.former if name not in (project.name, *record["taken"])]
    adoptable = [name for former in unseen for name in known.get(former, [former])]
    if not (unseen and existing and project.name):
        return list(dict.fromkeys([*own, *adoptable]))
    exist = existing()
    # Writing goes on where there are memories, so that a correction meets what it corrects.
    names = [*(name for name in (*own, *adoptable) if name in exist), project.name]
    data.create()
    with hold_lock(data.projects.with_suffix(".lock"), str(data.projects)):
        record = json.loads(_read(data.projects) or "{}") or record
        record["projects"][project.name] = own = list(dict.fromkeys(names))
        record["taken"] += unseen
        write_private(data.projects, json.dumps(record))
    return own


def _git_directory(root: Path) -> Path | None:
    """The one that all worktrees of the repository share."""
    git = root / ".git"
    if git.is_file():
        git = root / _read(git).removeprefix("gitdir:").strip()
        return (git / _read(git / "commondir")).resolve()
    return git if git.is_dir() else None


def _key(git: Path, home: Path, *, mark: bool, depth: int = 0) -> str:
    remotes = dict(re.findall(_REMOTE, _read(git / "config")))
    url = remotes.get("origin") or next(iter(remotes.values()), "")
    if address := re.fullmatch(_ADDRESS, url):
        place = f"{address[1] or address[2]}/{address[3].lstrip('/')}"
        return re.sub(_ONLY_IN_ONE_FORM, "", place.lower())
    if key := _read(git / _MARKER):
        return key
    source = (home / url.removeprefix("file://")).resolve()
    origin = _git_directory(source) or source
    if url and (origin / "HEAD").exists() and depth < _MOST_CLONES_OF_CLONES:
        key = _key(origin, source, mark=mark, depth=depth + 1)
    elif mark:
        key = f"{random_id('project')}/{home.name}"
    if mark:
        # Of two processes that get here at once, the first decides.
        with suppress(OSError), (git / _MARKER).open("x", errors="surrogateescape") as marker:
            marker.write(f"{key}\n")
        return _read(git / _MARKER) or str(home)
    return key


def _name(key: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]+", "-", key.rpartition("/")[2]).strip("-")[:_NAME_CHARS]
    return f"{name or 'project'}-{digest(key)[:_HASH_CHARS]}"


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape").strip()
    except OSError:
        return ""
