"""Zero the bytes of the ledger's file that hold no row, in place and between transactions.

`secure_delete` zeroes a row when it is deleted, but not the copies that it left behind when it
was moved from page to page. VACUUM drops those, at the price of writing every row again while all
other writes wait. This writes only where SQLite ignores the content, so a crash at any point leaves
a sound file. It reads the whole file once, in short steps, and from then on what has changed.

The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import asyncio
import os
import sqlite3
import struct
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path

OnWriter = Callable[[Callable[[sqlite3.Connection], object]], Awaitable[object]]

_PAGES_IN_A_STEP = 1_024
_MOST_CHANGED = 25_000
"""More changed pages than this would hold the writer for long, so the file is read in steps."""
_FRAMES_IN_A_READ = 32
_READER_PATIENCE_MS = 250
_FILE_HEADER, _LOG_HEADER, _FRAME_HEADER = 100, 32, 24
_PAGE_HEADERS = {2: 12, 5: 12, 10: 8, 13: 8}
"""The header's length for each type of b-tree page, which its first byte gives."""
_MOST_PAGES = 1 << 24
"""Other pages begin with a page's number. In a far larger file, that could look like a type."""


class UnusedSpace:
    """But for `wipe`, it runs on the writer's thread, which alone ever changes the file."""

    def __init__(self, path: Path, descriptor: int) -> None:
        self._log, self._file = path.with_name(f"{path.name}-wal"), descriptor
        self._turn = asyncio.Lock()
        self._size = self._data_version = 0
        self._changed: set[int] | None = None
        """Pages written since they were last wiped. None while that may be any."""
        self._is_whole_pass = False
        self._salt, self._logged_to = b"", _LOG_HEADER

    async def wipe(self, on_writer: OnWriter) -> None:
        async with self._turn:
            if not await on_writer(_has_plain_pages):
                await on_writer(lambda writer: writer.execute("VACUUM"))
                while not await on_writer(_empty_log):  # noqa: ASYNC110 - as below
                    await asyncio.sleep(0.25)
                return
            while not await on_writer(self._finish):
                if self._changed is None:
                    await self._pass_over_the_file(on_writer)
                else:  # The reader may be another process, so there is no event to wait for.
                    await asyncio.sleep(0.25)

    def note_commit(self) -> None:
        """Take the numbers of its pages from the log, before a later commit writes over them."""
        if self._changed is None:
            return
        try:
            with self._log.open("rb", buffering=0) as log:
                self._changed.update(self._newly_logged(log.fileno()))
        except OSError:
            self.lose_track()
            return
        if len(self._changed) > _MOST_CHANGED and not self._is_whole_pass:
            self.lose_track()

    def lose_track(self) -> None:
        self._changed = None

    async def _pass_over_the_file(self, on_writer: OnWriter) -> None:
        try:
            while not await on_writer(self._begin):  # noqa: ASYNC110 - as in `wipe`
                await asyncio.sleep(0.25)
            for first in range(1, os.fstat(self._file).st_size // self._size + 1, _PAGES_IN_A_STEP):
                await on_writer(partial(self._step, first=first))
        except BaseException:
            await on_writer(lambda _writer: self.lose_track())
            raise

    def _begin(self, writer: sqlite3.Connection) -> bool:
        if not _empty_log(writer):
            return False
        self._size, self._data_version = (
            _pragma(writer, "page_size"),
            _pragma(writer, "data_version"),
        )
        self._changed, self._is_whole_pass = set(), True
        return True

    def _step(self, _writer: sqlite3.Connection, first: int) -> None:
        self._clear_gaps(first, _PAGES_IN_A_STEP)

    def _finish(self, writer: sqlite3.Connection) -> bool:
        """False if the whole file must be read first, or while a reader needs the log."""
        if _pragma(writer, "data_version") != self._data_version:  # Another program has written.
            self.lose_track()
        if self._changed is None or not _empty_log(writer):
            return False
        for number in self._changed:
            self._clear_gaps(number, 1)
        self._clear_free_pages(self._changed)
        os.fsync(self._file)
        # Or a cached page would bring its old bytes back when it is next written.
        writer.execute("PRAGMA shrink_memory")
        self._changed, self._is_whole_pass = set(), False
        return True

    def _newly_logged(self, log: int) -> Iterator[int]:
        """The log starts afresh under a new salt, and frames with another are left over."""
        if (salt := os.pread(log, 8, 16)) != self._salt:
            self._salt, self._logged_to = salt, _LOG_HEADER
        length, offset = _FRAME_HEADER + self._size, self._logged_to
        while len(frames := os.pread(log, _FRAMES_IN_A_READ * length, offset)) >= length:
            for start in range(0, len(frames) - length + 1, length):
                number, commits, its_salt = struct.unpack_from(">II8s", frames, start)
                if its_salt != salt:
                    return
                yield number
                offset += length
                if commits:  # Frames beyond the last commit were rolled back, and will be reused.
                    self._logged_to = offset

    def _clear_gaps(self, first: int, count: int) -> None:
        """In a b-tree page, what lies between the list of its cells and the cells themselves."""
        pages = self._read(first, count)
        for number, start in enumerate(range(0, len(pages), self._size), first):
            page, header = pages[start : start + self._size], _FILE_HEADER if number == 1 else 0
            if length := _PAGE_HEADERS.get(page[header]):
                cells, content = struct.unpack_from(">HH", page, header + 3)
                self._zero(number, page, header + length + 2 * cells, content or self._size)

    def _clear_free_pages(self, changed: set[int]) -> None:
        """One can hold what a change wrote there before it was rolled back."""
        (trunk,) = struct.unpack_from(">I", self._read(1), 32)
        while trunk:
            page = self._read(trunk)
            following, count = struct.unpack_from(">II", page)
            leaves = struct.unpack_from(f">{count}I", page, 8)
            for leaf in leaves if self._is_whole_pass else changed.intersection(leaves):
                self._zero(leaf, self._read(leaf), 0, self._size)
            self._zero(trunk, page, 8 + 4 * count, self._size)
            trunk = following

    def _read(self, first: int, count: int = 1) -> bytes:
        return os.pread(self._file, count * self._size, (first - 1) * self._size)

    def _zero(self, number: int, page: bytes, start: int, end: int) -> None:
        unused = page[start:end]
        if unused != (zeros := bytes(len(unused))):
            os.pwrite(self._file, zeros, (number - 1) * self._size + start)


def _has_plain_pages(writer: sqlite3.Connection) -> bool:
    """Whether a page's first byte tells if it is a b-tree's."""
    return not _pragma(writer, "auto_vacuum") and _pragma(writer, "page_count") < _MOST_PAGES


def _empty_log(writer: sqlite3.Connection) -> bool:
    usual = _pragma(writer, "busy_timeout")
    writer.execute(f"PRAGMA busy_timeout = {_READER_PATIENCE_MS}")
    try:
        return not _pragma(writer, "wal_checkpoint(TRUNCATE)")
    finally:
        writer.execute(f"PRAGMA busy_timeout = {usual}")


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    value: int = connection.execute(f"PRAGMA {name}").fetchone()[0]
    return value
