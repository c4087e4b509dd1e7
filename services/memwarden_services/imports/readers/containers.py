"""The files in a folder or a zip archive. Entries are only read: none is written by its name."""

import os
import stat
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import Unreadable

_LITTER = {"__MACOSX", "node_modules", "Thumbs.db", "desktop.ini"}
_HIDDEN_BUT_WANTED = {".", "..", ".claude", ".codex", ".gemini", ".aim"}
_HIDDEN = "hidden and system files"
_LINKS = "links and special files"
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)


class Allowance:
    """What one archive may expand to, together with all the archives inside it."""

    def __init__(self, packed_bytes: int) -> None:
        self._by_ratio = max(limits.FREE_EXPANSION_BYTES, packed_bytes * limits.EXPANSION_RATIO)
        self._bytes = 0
        self._files = 0

    def charge(self, archive: zipfile.ZipFile) -> None:
        """Declared sizes can be trusted, because `zipfile` reads no entry beyond its own."""
        self._bytes += sum(info.file_size for info in archive.infolist())
        self._files += len(archive.infolist())
        if self._files > limits.FILES:
            raise Unreadable(f"the archive holds more than the limit of {limits.FILES:,} files")
        if self._bytes > limits.EXPANDED_BYTES:
            gigabytes = limits.EXPANDED_BYTES // (1024 * limits.MB)
            raise Unreadable(f"the archive expands to more than the limit of {gigabytes} GB")
        if self._bytes > self._by_ratio:
            raise Unreadable(
                f"the archive expands to more than the limit of {limits.EXPANSION_RATIO} times "
                "its size"
            )


def list_archive(archive: zipfile.ZipFile, root: PurePosixPath) -> Listing:
    listing = Listing()
    for info in archive.infolist():
        if info.filename.endswith(("/", "\\")):
            continue
        parts = [part for part in _name_of(info).replace("\\", "/").split("/") if part]
        if any(map(_is_hidden, parts)):
            listing.passed_over[_HIDDEN] += 1
        elif stat.S_ISLNK(info.external_attr >> 16):
            listing.passed_over[_LINKS] += 1
        else:
            path = root.joinpath(*(part for part in parts if part != ".."))
            listing.entries.append(Entry(path, info.file_size, partial(open_entry, archive, info)))
    return listing


def open_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("it is protected by a password: unpack the archive first")
    # With the other methods, `zipfile` expands each block in memory without any bound.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it is packed by a method other than deflate: unpack the archive first")
    return archive.open(info)


def _name_of(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    try:
        declared = info.flag_bits & _UTF8_NAME
        return info.filename if declared else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def list_folder(folder: Path, root: PurePosixPath) -> Listing:
    listing = Listing()
    waiting = [(folder, root)]
    while waiting:
        here, shown = waiting.pop()
        try:
            with os.scandir(here) as children:
                found = [(child.name, child.stat(follow_symlinks=False)) for child in children]
        except OSError as error:
            listing.entries.append(Entry(shown, 0, partial(_fail, error)))
            continue
        for name, status in found:
            if _is_hidden(name):
                listing.passed_over[_HIDDEN] += 1
            elif stat.S_ISDIR(status.st_mode):
                waiting.append((here / name, shown / name))
            elif stat.S_ISREG(status.st_mode):
                opener = partial(open_file, here / name)
                listing.entries.append(Entry(shown / name, status.st_size, opener))
            else:
                listing.passed_over[_LINKS] += 1
        if len(listing.entries) + len(waiting) > limits.FILES:
            raise Unreadable(f"the folder holds more than the limit of {limits.FILES:,} files")
    return listing


def open_file(path: Path) -> IO[bytes]:
    """Open a regular file, even if a link or a pipe has taken its place since it was listed."""
    guards = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    stream = open(path, "rb", opener=lambda name, flags: os.open(name, flags | guards))  # noqa: SIM115
    if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
        stream.close()
        raise Unreadable("it is not a regular file")
    return stream


def _fail(error: OSError) -> IO[bytes]:
    raise error


def _is_hidden(name: str) -> bool:
    return name in _LITTER or (name.startswith((".", "~$")) and name not in _HIDDEN_BUT_WANTED)
