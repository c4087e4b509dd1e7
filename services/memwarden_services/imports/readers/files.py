"""A file as a format's reader sees it, and what the reader hands back."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO

from memwarden_services.imports.readers import decoding, limits
from memwarden_services.imports.readers.results import Item

_HEAD_BYTES = 64 * 1024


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
class File:
    """An open file. Its name may break a tie between formats, but its content decides."""

    path: PurePosixPath
    stream: IO[bytes]
    seen: Seen
    hint: str | None = None
    neighbours: frozenset[PurePosixPath] = frozenset()
    """All files of the folder or archive that holds it; empty for a file given by itself."""
    passed_over: Counter[str] = field(default_factory=Counter)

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
        return decoding.encoding_of(self.start)

    @cached_property
    def head(self) -> str:
        """The first 64 KB, as text."""
        text = self.start.decode(self.encoding, decoding.errors_for(self.encoding))
        return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def text(self) -> IO[str]:
        """The content as text, with every kind of line end read as a newline."""
        return io.TextIOWrapper(self.stream, self.encoding, decoding.errors_for(self.encoding))

    def lines(self) -> Iterator[str]:
        while line := self.text.readline(limits.LINE_CHARS):
            # Files that were joined end to end have a byte-order mark in the middle.
            yield line.lstrip("\ufeff")

    def pass_over(self, reason: str, count: int = 1) -> None:
        if count:
            self.passed_over[reason] += count
