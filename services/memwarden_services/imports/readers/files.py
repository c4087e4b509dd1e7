"""A file as a format's reader sees it, and what the reader hands back."""

import hashlib
import io
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

from memwarden.model.imports import ColumnRole, ReadOptions
from memwarden.runtime.text import encoding_of
from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.dates import readings_of
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.saved_memories import SavedMemories
from memwarden_services.imports.readers.values import label_of

_HEAD_BYTES = 64 * 1024

_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a gzip archive (unpack it, or use zip)",
    b"7z\xbc\xaf": "a 7z archive (unpack it, or use zip)",
    b"Rar!\x1a": "a RAR archive (unpack it, or use zip)",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file (save it as .docx or .xlsx)",
    b"{\\rtf": "an RTF document (save it as .docx or text)",
    b"SQLite format 3\0": "an SQLite database",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
}
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")


class Unreadable(Exception):
    """Input that cannot be read. The message names the cause and quotes none of the input."""


class UnknownFormat(Unreadable):
    """An error for a file given by itself, but only counted inside a folder or an archive."""


@dataclass(frozen=True)
class Thread:
    """Items under one title. Neighbouring threads with the same title and key are joined."""

    title: str | None
    items: Iterable[Item]
    key: str | None = None


@dataclass(frozen=True)
class Broken:
    """A conversation or row that could not be read, in a file that otherwise can."""

    name: str
    cause: str


class Seen:
    """Remembers by digest what one import has met, so that repeats cost little memory."""

    def __init__(self) -> None:
        self._digests: set[bytes] = set()

    def __contains__(self, key: str) -> bool:
        return self._digest(key) in self._digests

    def add(self, key: str) -> bool:
        """Remember `key`, and tell whether it was new."""
        before = len(self._digests)
        self._digests.add(self._digest(key))
        return len(self._digests) > before

    @staticmethod
    def _digest(key: str) -> bytes:
        return hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=12).digest()


@dataclass
class Context:
    """What the files of one input share: the person's choices, and what the readers have met."""

    hint: str | None
    options: ReadOptions
    zone: tzinfo | None
    ahead: "Callable[[], Context] | None"
    """The context as it will be at the end. Asking for it costs one more pass over the input."""
    seen: Seen = field(default_factory=Seen)
    day_first: dict[PurePosixPath, set[bool]] = field(default_factory=lambda: defaultdict(set))
    members: dict[str, str] = field(default_factory=dict)
    saved: SavedMemories = field(default_factory=SavedMemories)

    def at_the_end(self) -> "Context":
        return self.ahead() if self.ahead else self


@dataclass
class File:
    """An open file. Its name may break a tie between formats, but its content decides."""

    path: PurePosixPath
    stream: IO[bytes]
    context: Context
    neighbours: frozenset[PurePosixPath] = frozenset()
    """All files of the folder or archive that holds it; empty for a file given by itself."""
    passed_over: Counter[str] = field(default_factory=Counter)
    broken: list[Broken] = field(default_factory=list)
    items: int = 0
    columns: dict[str, ColumnRole] = field(default_factory=dict)
    session: tuple[str | None, bool] = (None, True)
    """In a log of one: its id, and whether its prompts are a person's."""

    @property
    def hint(self) -> str | None:
        return self.context.hint

    @property
    def options(self) -> ReadOptions:
        return self.context.options

    @property
    def suffix(self) -> str:
        """The extension in lower case. The end of "Notes 3.5 draft" is not one."""
        suffix = self.path.suffix.lower()
        return suffix if suffix[1:].isalnum() and not suffix[1:].isdigit() else ""

    @cached_property
    def start(self) -> bytes:
        start = self.stream.read(_HEAD_BYTES)
        self.stream.seek(0)
        return start

    @cached_property
    def encoding(self) -> str:
        return self.options.encoding or encoding_of(self.stream)

    @cached_property
    def head(self) -> str:
        """The first 64 KB, as text."""
        text = self.start.decode(self.encoding, "replace")
        return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def text(self) -> IO[str]:
        """The content as text, with every kind of line end read as a newline."""
        return io.TextIOWrapper(self.stream, self.encoding, "replace")

    def lines(self) -> Iterator[str]:
        while line := self.text.readline(limits.LINE_CHARS):
            # Files that were joined end to end have a byte-order mark in the middle.
            yield line.lstrip("\ufeff")

    def pass_over(self, reason: str, count: int = 1) -> None:
        if count:
            self.passed_over[reason] += count

    def note(self, broken: Broken) -> None:
        if len(self.broken) < limits.FAILURES_PER_FILE:
            self.broken.append(broken)
        else:
            self.pass_over("further broken records")

    def speaker(self, name: str) -> str | None:
        """A name as it is stored, which for the owner is none."""
        label = label_of(name)
        own = ("me", "you", "myself", *self.options.me)
        return label if label and label.casefold() not in map(str.casefold, own) else None

    def moment(self, value: object) -> datetime | None:
        """The time that a value states. A date such as 25/03/2024 settles a file's 01/02/2024."""
        readings = readings_of(value, self.context.zone)
        if len(readings) == 1:
            ((order, moment),) = readings.items()
            if order is not None:
                self.context.day_first[self.path].add(order)
            return moment
        if readings:
            stated = {self.options.day_first} - {None}
            orders = stated or self.context.day_first[self.path]
            if len(orders := orders or self.context.at_the_end().day_first[self.path]) == 1:
                return readings[next(iter(orders))]
            self.pass_over("dates that are ambiguous (say whether the day comes first)")
        elif value:
            self.pass_over("dates that cannot be read (write them as 2024-12-31)")
        return None


def binary_kind(start: bytes, head: str) -> str | None:
    """What a file is, in words, if it is not text."""
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            return kind
    return "binary data" if len(_NOT_TEXT.findall(head)) > 1 + len(head) / 50 else None
