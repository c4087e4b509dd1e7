"""A mirror's git history: one commit for each change, with its decisions as a note."""

import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from memwarden.db.transaction import Row
from memwarden.errors import MemwardenError
from memwarden.model.events import EventType
from memwarden_services.mirror import layout
from memwarden_services.mirror.queries import Change

_MIRROR = "system:mirror"
_EMAIL = "memwarden@localhost"
_NOTED = ("decision_id", "decision", "proposal_id", "actor", "decided_by", "reason", "timestamp")
_PATIENCE = 120
# A hook or a monitor is a program that whoever can write to the folder could have us run.
_SETTINGS = (
    *("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.autocrlf=false"),
    *("commit.gpgSign=false", "log.showSignature=false"),
    *("gc.autoDetach=false", "maintenance.autoDetach=false"),
)


class History:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._own = root / ".git"

    def begin(self) -> None:
        if not (self._own / "HEAD").exists():
            self._git("init", "--quiet", "--initial-branch=main", "--template=")
        lock = self._own / "index.lock"
        if lock.exists() and time.time() - lock.stat().st_mtime > _PATIENCE:
            lock.unlink()

    @property
    def is_empty(self) -> bool:
        return not self._git("rev-list", "--all", "-1")

    def tracked(self) -> set[str]:
        return set(filter(layout.is_ours, self._git("ls-files", "-z").split("\0")))

    def catch_up(self, files: Collection[str]) -> None:
        """Commit what differs for some other reason than a decision, if anything does."""
        if changed := self._stage(files):
            self._commit(changed, f"Bring the mirror up to date\n\nActor: {_MIRROR}\n", _MIRROR)

    def record(self, change: Change, files: Collection[str]) -> None:
        """A batch that arrives in parts still makes one commit."""
        changed = self._stage(files)
        trailer, earlier, amend = f"Change: {change.key}", "", []
        if change.events[0]["batch_id"] and trailer in self._git("log", "-1", "--format=%B"):
            earlier, amend = self._git("log", "-1", "--format=%N").strip() + "\n", ["--amend"]
        note = earlier + "".join(_note(event) for event in change.events)
        actor, when = _one_line(change.events[0]["actor"]), change.events[-1]["timestamp"]
        message = f"{_subject(change, note)} by {actor}\n\nActor: {actor}\n{trailer}\n"
        self._commit(changed, message, actor, f"--date={when[:19]}Z", *amend)
        self._git("notes", "add", "--force", "--file=-", stdin=note)

    def erase(self, *, ours_if_empty: bool) -> None:
        """Every commit may hold the text, so a history that is all ours starts again."""
        if not self.is_all_ours(if_empty=ours_if_empty):
            return
        self._git(
            "update-index", "--force-remove", "-z", "--stdin", stdin="\0".join(self.tracked())
        )
        deletions = self._git("for-each-ref", "--format=delete %(refname)")
        self._git("update-ref", "--no-deref", "--stdin", stdin=deletions)
        self._git("reflog", "expire", "--expire=all", "--all")
        self._git("gc", "--quiet", "--prune=now")

    def is_all_ours(self, *, if_empty: bool) -> bool:
        """Whether nobody else has made a commit, a stash, a tag or a branch here.

        The record of our commits is their committer, which git changes when anyone rewrites one.
        """
        try:
            listed = self._git("cat-file", "--batch-all-objects", "--batch-check").splitlines()
            if not (commits := [line.split()[0] for line in listed if " commit " in line]):
                return if_empty
            committers = self._git(
                "log", "--no-walk", "--stdin", "--format=%ce", stdin="\n".join(commits)
            )
            refs = self._git("for-each-ref", "--format=%(refname)").split()
            files = self._git("log", "--branches", "--format=", "--name-only").split()
        except (OSError, MemwardenError):
            return False
        named = [ref for ref in refs if not ref.startswith(("refs/remotes/", "refs/notes/"))]
        return (
            set(committers.split()) == {_EMAIL}
            and len(named) <= 1
            and all(map(layout.is_ours, files))
        )

    def text_under(self, folder: Path) -> str:
        """All that was ever committed or staged there."""
        plain = ("--patch", "--no-ext-diff", "--no-textconv", "--", str(folder))
        staged = self._git("diff", "--cached", *plain)
        return staged + self._git("log", "--all", "--reflog", "--format=%B", *plain)

    def _stage(self, files: Collection[str]) -> set[str]:
        """Returns those that differ from the last commit."""
        self._git("update-index", "--add", "--remove", "-z", "--stdin", stdin="\0".join(files))
        differing = self._git("diff", "--cached", "--name-only", "--no-renames", "-z")
        return set(differing.split("\0")).intersection(files)

    def _commit(self, files: set[str], message: str, actor: str, *options: str) -> None:
        """Only these files: what the owner has staged is theirs to commit."""
        only = ("--only", "--allow-empty", "--pathspec-from-file=-")
        self._git(
            "commit", "-q", "-m", message, *only, *options, stdin="\n".join(files), author=actor
        )

    def _git(self, *arguments: str, stdin: str = "", author: str = _MIRROR) -> str:
        inherited = {name: v for name, v in os.environ.items() if not name.startswith("GIT_")}
        identity = {
            f"GIT_{role}_{part}": value
            for role, name in (("AUTHOR", author), ("COMMITTER", "memwarden"))
            for part, value in (("NAME", name), ("EMAIL", _EMAIL))
        }
        settings = [part for each in _SETTINGS for part in ("-c", each)]
        done = subprocess.run(
            [shutil.which("git") or "git", *settings, *arguments],
            cwd=self._root,
            # Named outright, or git could take a repository further up for this one.
            env=inherited
            | identity
            | {"GIT_DIR": str(self._own), "GIT_WORK_TREE": str(self._root)},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE,
            umask=0o077,
            check=False,
        )
        if done.returncode:
            raise MemwardenError(f"git {arguments[0]} failed: {_one_line(done.stderr)[:300]}")
        return done.stdout


def kept_histories(folder: Path, quotes: Callable[[str], bool]) -> Iterator[Path]:
    """The repositories at or around a mirror that are not ours to erase, and hold a quote."""
    for root in (folder, *folder.parents):
        history = History(root)
        if (root / ".git").exists() and not (
            root == folder and history.is_all_ours(if_empty=False)
        ):
            try:
                holds = quotes(history.text_under(folder))
            except (OSError, MemwardenError, subprocess.TimeoutExpired):
                holds = root == folder
            if holds:
                yield root / ".git"


def log_line(event: Row) -> str:
    ids = (event[name] or "-" for name in ("decision", "decision_id", "proposal_id", "batch_id"))
    fields = (event["id"], event["timestamp"], event["type"], *ids, _one_line(event["actor"]))
    return " ".join(map(str, fields))


def _subject(change: Change, note: str) -> str:
    kind = change.events[0]["type"]
    if not change.events[0]["decision"]:
        return f"{kind.removeprefix('CLAIM_')} {len(change.events)}"
    counts = Counter(re.findall(r'^\{[^{]*?"decision": "(\w+)"', note, re.MULTILINE))
    told = ", ".join(f"{name} {count}" if count > 1 else name for name, count in counts.items())
    return f"UNDO {told}" if kind == EventType.DECISION_REVERSED else told


def _note(event: Row) -> str:
    return json.dumps({name: event[name] for name in _NOTED if event[name]}) + "\n"


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() and c not in "<>" else " " for c in text).strip()
