"""A mirror's folder on disk."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memwarden.model.ids import digest
from memwarden.runtime.folder import write_private
from memwarden.runtime.text import decode
from memwarden_services.mirror import layout, pages

QUIET_SECONDS = 3.0
"""Editors save as one types, so an edit is read only once the file has lain still this long."""

_EDITS = "edits"
_SET_ASIDE = f"{_EDITS}/*.{'[0-9a-f]' * 8}.md"
_LARGEST_READ = 8 * 2**20
_IGNORED = f"/{layout.STATE}\n/{_EDITS}/\n/.obsidian/\n*.tmp\n"
_LOGGED = re.compile(rb"^(\d+) \d{4}-", re.MULTILINE)
_TAIL_BYTES = 8_192

Stamp = tuple[int, int]


def is_quiet(path: Path) -> bool:
    return abs(time.time() - path.stat().st_mtime) >= QUIET_SECONDS


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._untouched: dict[str, Stamp] = {}

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.root / layout.AUDIT_LOG).parent.mkdir(parents=True, exist_ok=True)
        (self.root / layout.AUDIT_LOG).touch(mode=0o600)
        if not (self.root / ".gitignore").exists():
            write_private(self.root / ".gitignore", _IGNORED)

    def pages(self, patterns: tuple[str, ...] = layout.PATTERNS) -> set[str]:
        found = (path for pattern in patterns for path in self.root.glob(pattern))
        return {path.relative_to(self.root).as_posix() for path in found}

    def missing(self, files: set[str]) -> set[str]:
        return files - self.pages()

    def edited(self) -> dict[str, str]:
        """The content of every page that is not as it was written."""
        found = {file: self.edit_of(file) for file in {*self.pages(), layout.STATE}}
        return {file: content for file, content in found.items() if content is not None}

    def edit_of(self, file: str) -> str | None:
        try:
            status = (self.root / file).stat()
            if self._untouched.get(file) == (stamp := (status.st_mtime_ns, status.st_size)):
                return None
            content = pages.normalised(decode((self.root / file).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not pages.is_untouched(content):
            return content
        self._untouched[file] = stamp
        return None

    def write(self, file: str, content: str | None) -> bool:
        """With no content, remove it. False if it was edited, and so was left alone."""
        path = self.root / file
        if file.endswith(".md") and self.edit_of(file) is not None:
            return False
        if content is None:
            path.unlink(missing_ok=True)
        elif not path.exists() or path.read_bytes() != content.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_private(path, content)
        return True

    def write_overviews(self, contents: dict[str, str]) -> set[str]:
        """Any other overview goes. Returns the files that are now as they should be."""
        files = {*contents, *self.pages(layout.OVERVIEWS)}
        return {file for file in files if self.write(file, contents.get(file))}

    def set_aside(self, file: str, content: str) -> None:
        """Keep the file as its editor left it, since its layout and its headings are theirs too."""
        (self.root / _EDITS).mkdir(exist_ok=True)
        kept = self.root / _EDITS / f"{Path(file).stem}.{digest(content)[:8]}.md"
        (self.root / file).replace(kept)

    def log(self, lines: list[str]) -> None:
        with (self.root / layout.AUDIT_LOG).open("a", encoding="utf-8") as log:
            log.writelines(f"{line}\n" for line in lines)

    def last_logged(self) -> int | None:
        """The log is also the mirror's bookmark, so the two cannot disagree."""
        with (self.root / layout.AUDIT_LOG).open("rb") as log:
            log.seek(max(log.seek(0, 2) - _TAIL_BYTES, 0))
            ids = _LOGGED.findall(log.read())
        return int(ids[-1]) if ids else None

    def clear(self, *, log_too: bool) -> None:
        """Remove what we wrote and nobody has touched. Each page's checksum is the proof."""
        for file in (*self.pages(), layout.STATE):
            self.write(file, None)
        self.write_overviews({})
        for pattern in (*layout.PATTERNS, *layout.OVERVIEWS, layout.STATE, _SET_ASIDE):
            for leftover in self.root.glob(f"{pattern}.[0-9]*.tmp"):
                leftover.unlink()
        if log_too and (self.root / layout.AUDIT_LOG).exists() and self.last_logged():
            (self.root / layout.AUDIT_LOG).unlink()

    def edited_or_set_aside(self) -> dict[str, str]:
        files = (path.relative_to(self.root).as_posix() for path in self.root.glob(_SET_ASIDE))
        return self.edited() | {file: self.edit_of(file) or "" for file in files}

    def others(self) -> Iterator[tuple[str, str]]:
        """The owner's own files, with their text."""
        ours = {*self.pages(), *self.edited_or_set_aside(), layout.STATE, layout.AUDIT_LOG}
        overviews = self.pages(layout.OVERVIEWS)
        ours |= {each for each in overviews if not (each.endswith(".md") and self.edit_of(each))}
        for folder, inner, names in os.walk(self.root):
            inner[:] = set(inner) - {".git"}
            for path in (Path(folder, name) for name in names):
                file = path.relative_to(self.root).as_posix()
                with suppress(OSError):
                    if file not in ours and path.is_file() and path.stat().st_size < _LARGEST_READ:
                        yield file, f"{file}\n{decode(path.read_bytes())}"
