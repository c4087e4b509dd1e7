"""Zero the bytes of the ledger's file that hold no row, in place and between transactions.

`secure_delete` zeroes a row when it is deleted, but not the copies that it left behind when it
was moved from page to page. VACUUM drops those, at the price of writing every row again while all
other writes wait. This reads the file in short steps, and writes only where SQLite ignores the
content, so a crash at any point leaves a sound file.

The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import asyncio
import os
import sqlite3
import struct
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

Maintain = Callable[[Callable[[sqlite3.Connection], object]], Awaitable[object]]

_PAGES_IN_A_STEP = 1_024
_READER_PATIENCE_MS = 250
_FILE_HEADER, _LOG_HEADER, _FRAME_HEADER = 100, 32, 24
_PAGE_HEADERS = {2: 12, 5: 12, 10: 8, 13: 8}
"""The header's length for each type of b-tree page, which its first byte gives."""
_MOST_PAGES = 1 << 24
"""Other pages begin with a page's number. In a far larger file, that could look like a type."""


class Wipe:
    """One pass. All of it runs on the writer's thread, which alone ever changes the file."""

    def __init__(self, path: Path, descriptor: int) -> None:
        self._log, self._file = path.with_name(f"{path.name}-wal"), descriptor
        self._size = self._pages = self._checkpoint_after = 0
        self._changed: set[int] = set()

    async def run(self, maintain: Maintain) -> None:
        try:
            await maintain(self._begin)
            for first in range(1, self._pages + 1, _PAGES_IN_A_STEP):
                await maintain(partial(self._step, first=first))
            # The reader may be another process, such as a backup, so there is no event to wait for.
            while not await maintain(self._finish):  # noqa: ASYNC110
                await asyncio.sleep(0.25)
        finally:
            await maintain(self._end)

    def _begin(self, writer: sqlite3.Connection) -> None:
        """Until the end, the log keeps every page that changes, and so tells which those were."""
        self._size, self._checkpoint_after = (
            _pragma(writer, name) for name in ("page_size", "wal_autocheckpoint")
        )
        writer.execute("PRAGMA wal_autocheckpoint = 0")
        if _pragma(writer, "auto_vacuum") or _pragma(writer, "page_count") >= _MOST_PAGES:
            writer.execute("VACUUM")
        else:
            self._pages = os.fstat(self._file).st_size // self._size

    def _step(self, _writer: sqlite3.Connection, first: int) -> None:
        self._clear_gaps(first, _PAGES_IN_A_STEP)

    def _finish(self, writer: sqlite3.Connection) -> bool:
        """False while a reader still needs the log, which holds old pages."""
        self._changed |= self._logged()
        if not _empty_log(writer):
            return False
        if self._pages:
            for number in self._changed:
                self._clear_gaps(number, 1)
            self._clear_free_pages()
            os.fsync(self._file)
        # Or a cached page would bring its old bytes back when it is next written.
        writer.execute("PRAGMA shrink_memory")
        return True

    def _end(self, writer: sqlite3.Connection) -> None:
        writer.execute(f"PRAGMA wal_autocheckpoint = {self._checkpoint_after}")

    def _logged(self) -> set[int]:
        with suppress(FileNotFoundError), self._log.open("rb") as log:
            frames = range(_LOG_HEADER, self._log.stat().st_size, _FRAME_HEADER + self._size)
            return {int.from_bytes(os.pread(log.fileno(), 4, frame)) for frame in frames} - {0}
        return set()

    def _clear_gaps(self, first: int, count: int) -> None:
        """In a b-tree page, what lies between the list of its cells and the cells themselves."""
        pages = self._read(first, count)
        for number, start in enumerate(range(0, len(pages), self._size), first):
            page, header = pages[start : start + self._size], _FILE_HEADER if number == 1 else 0
            if length := _PAGE_HEADERS.get(page[header]):
                cells, content = struct.unpack_from(">HH", page, header + 3)
                self._zero(number, page, header + length + 2 * cells, content or self._size)

    def _clear_free_pages(self) -> None:
        """One can hold what a change wrote there before it was rolled back."""
        (trunk,) = struct.unpack_from(">I", self._read(1), 32)
        while trunk:
            page = self._read(trunk)
            following, count = struct.unpack_from(">II", page)
            for leaf in struct.unpack_from(f">{count}I", page, 8):
                self._zero(leaf, self._read(leaf), 0, self._size)
            self._zero(trunk, page, 8 + 4 * count, self._size)
            trunk = following

    def _read(self, first: int, count: int = 1) -> bytes:
        return os.pread(self._file, count * self._size, (first - 1) * self._size)

    def _zero(self, number: int, page: bytes, start: int, end: int) -> None:
        unused = page[start:end]
        if unused != (zeros := bytes(len(unused))):
            os.pwrite(self._file, zeros, (number - 1) * self._size + start)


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
