"""Walk a file, folder or archive, and turn whatever goes wrong into a named failure."""

import codecs
import mimetypes
import re
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cache, partial
from pathlib import Path, PurePosixPath

from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.imports import ReadOptions
from memwarden_services.imports.readers import containers, dispatch, limits
from memwarden_services.imports.readers.containers import Allowance, Entry, Listing
from memwarden_services.imports.readers.files import (
    Context,
    File,
    Thread,
    UnknownFormat,
    Unreadable,
)
from memwarden_services.imports.readers.formats import docx, spreadsheet
from memwarden_services.imports.readers.results import (
    Conversation,
    Failure,
    Item,
    Layout,
    PassedOver,
    Result,
)
from memwarden_services.imports.readers.values import clean, label_of

_READABLE = (
    "memwarden reads exports of ChatGPT, Claude, Gemini, Notion, WhatsApp, Telegram, Slack, mem0 "
    "and the MCP memory server, the sessions of Claude Code, Codex and Gemini CLI, and .docx, "
    ".xlsx, Markdown, text and CSV files"
)
# Slack's members are needed before its messages, and a list of prompts repeats the sessions.
_READ_ORDER = {"users.json": -1, "org_users.json": -1, "history.jsonl": 1, "logs.json": 1}
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_OFFICE_MARKERS = {"[Content_Types].xml", "mimetype"}
_CHATGPT_UPLOAD = re.compile(r"file(-[A-Za-z0-9]{22,}|_[0-9a-f]{32})")


def read_path(
    path: Path,
    *,
    name: str | None = None,
    hint: str | None = None,
    options: ReadOptions | None = None,
    zone: tzinfo | None = None,
) -> Iterator[Result]:
    """Read a file, folder or archive lazily. Bad input yields a `Failure` and never raises.

    `name` is what the user calls an uploaded file. `hint` is the name of a format, and counts
    only where the content fits more than one. `zone` is that of the times which name none.
    """
    root = PurePosixPath(PurePosixPath((name or path.name).replace("\\", "/")).name or "import")
    begin = partial(Context, hint, options or ReadOptions(), zone)

    @cache
    def ahead() -> Context:
        deque(_Reading(context := begin(None)).of(path.resolve(), root), maxlen=0)
        return context

    try:
        yield from _Reading(begin(ahead)).of(path.resolve(strict=True), root)
    except (OSError, ValueError, RuntimeError, Unreadable) as error:
        yield Failure(origin=_origin(root), cause=_cause(error))


@dataclass(frozen=True)
class _Place:
    """Where an entry lies: in which share of the whole input, and inside what."""

    start: float = 0.0
    end: float = 1.0
    neighbours: frozenset[PurePosixPath] = frozenset()
    depth: int = 0
    allowance: Allowance | None = None

    def at(self, done: int, total: int) -> float:
        return min(self.end, self.start + (self.end - self.start) * done / max(total, 1))


class _Batch:
    """The conversation that is being filled."""

    def __init__(self, format_name: str, file: File, progress: Callable[[], float]) -> None:
        self._format = format_name
        self._file = file
        self._progress = progress
        self._title: str | None = None
        self._key: str | None = None
        self._items: list[Item] = []
        self._chars = 0
        self._continued = False

    def add(self, thread: Thread) -> Iterator[Conversation]:
        """Take a thread's items, and yield the conversations that this completes."""
        if (thread.title, thread.key) != (self._title, self._key):
            yield from self.flush()
            self._title, self._key = thread.title, thread.key
            self._continued = False
        for item in (piece for whole in thread.items for piece in _pieces(whole)):
            self._file.items += 1
            self._file.pass_over(
                "characters that the encoding does not have", item.content.count("\ufffd")
            )
            self._items.append(item)
            self._chars += len(item.content)
            if (
                len(self._items) >= limits.CONVERSATION_ITEMS
                or self._chars > limits.CONVERSATION_CHARS - limits.ITEM_CHARS
            ):
                yield from self.flush()

    def flush(self) -> Iterator[Conversation]:
        items, self._items, self._chars = self._items, [], 0
        if items:
            yield Conversation(
                format=self._format,
                origin=_origin(self._file.path),
                title=label_of(self._title),
                items=items,
                continued=self._continued,
                progress=self._progress(),
            )
            self._continued = True


class _Reading:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._known_files = 0
        self._unknown_files = 0

    def of(self, path: Path, root: PurePosixPath) -> Iterator[Result]:
        if path.is_dir():
            results = self._listing(containers.list_folder(path, root), root, _Place())
        else:
            entry = Entry(root, path.stat().st_size, partial(containers.open_file, path))
            results = self._entry(entry, _Place())
        failed = False
        for result in results:
            failed = failed or isinstance(result, Failure)
            yield result
        if self._unknown_files and not self._known_files and not failed:
            raise UnknownFormat("a folder or archive in which no file has a known format")

    def _listing(self, listing: Listing, root: PurePosixPath, place: _Place) -> Iterator[Result]:
        neighbours = frozenset(entry.path for entry in listing.entries)
        total, done = sum(map(_work_in, listing.entries)), 0
        for entry in sorted(
            listing.entries, key=lambda e: (_READ_ORDER.get(e.path.name, 0), e.path)
        ):
            start, done = place.at(done, total), done + _work_in(entry)
            share = replace(place, start=start, end=place.at(done, total), neighbours=neighbours)
            if _CHATGPT_UPLOAD.match(entry.path.name):
                self._unknown_files += 1
                listing.passed_over["files uploaded to a chat"] += 1
                continue
            try:
                yield from self._entry(entry, share)
            except UnknownFormat:
                self._unknown_files += 1
                listing.passed_over["files in no known format"] += 1
        yield from _counts(root, listing.passed_over)

    def _entry(self, entry: Entry, place: _Place) -> Iterator[Result]:
        try:
            with entry.open() as stream:
                file = File(entry.path, stream, self._context, place.neighbours)
                if file.start.startswith(_ZIP_SIGNATURES):
                    yield from self._archive(file, entry.size, place)
                else:
                    name, parts = dispatch.open_format(file)
                    self._known_files += dispatch.EMPTY not in file.passed_over
                    batch = _Batch(name, file, lambda: place.at(stream.tell(), entry.size))
                    yield from _conversations(parts, batch, file, file.encoding)
        except UnknownFormat:
            raise
        except Exception as error:  # noqa: BLE001 - parsers raise all kinds on damaged input
            yield Failure(origin=_origin(entry.path), cause=_cause(error))

    def _archive(self, file: File, size: int, place: _Place) -> Iterator[Result]:
        with ExitStack() as stack:
            stream = file.stream
            if place.depth:
                # A zip is read from its end, and seeking in a packed entry unpacks it anew.
                stream = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(file.stream, stream)
            archive = stack.enter_context(zipfile.ZipFile(stream))
            allowance = place.allowance or Allowance(size)
            allowance.charge(archive)
            if docx.recognises(archive):
                self._known_files += 1
                body = archive.getinfo(docx.BODY)
                xml = stack.enter_context(containers.open_entry(archive, body))
                batch = _Batch("docx", file, lambda: place.at(xml.tell(), body.file_size))
                yield from _conversations(docx.read(xml, file), batch, file)
            elif spreadsheet.WORKBOOK in archive.namelist():
                self._known_files += 1
                for info in archive.infolist():
                    containers.open_entry(archive, info).close()
                batch = _Batch("xlsx", file, lambda: place.at(stream.tell(), size))
                yield from _conversations(
                    spreadsheet.read_workbook(archive, stream, file), batch, file
                )
            elif _OFFICE_MARKERS.intersection(archive.namelist()):
                raise UnknownFormat("an office file of another kind (save it as .docx or .xlsx)")
            elif place.depth >= limits.ARCHIVE_DEPTH:
                raise Unreadable(f"archives are nested past the limit of {limits.ARCHIVE_DEPTH}")
            else:
                inside = replace(place, depth=place.depth + 1, allowance=allowance)
                listing = containers.list_archive(archive, file.path)
                yield from self._listing(listing, file.path, inside)


def _conversations(
    parts: dispatch.Parts, batch: _Batch, file: File, encoding: str = "utf-8"
) -> Iterator[Result]:
    origin = _origin(file.path)
    try:
        for part in parts:
            if isinstance(part, Thread):
                yield from batch.add(part)
            else:
                file.note(part)
    except Exception as error:  # noqa: BLE001 - what was read before the damage is kept
        yield Failure(origin=origin, cause=_cause(error))
    else:
        file.pass_over("files without text", not (file.items or file.broken or file.passed_over))
    yield from batch.flush()
    yield from (Failure(origin=origin, conversation=b.name, cause=b.cause) for b in file.broken)
    yield from _counts(file.path, file.passed_over)
    is_usual = codecs.lookup(encoding).name.startswith("utf-8")
    if file.columns or not is_usual:
        yield Layout(encoding=None if is_usual else encoding, columns=file.columns)


def _counts(path: PurePosixPath, counts: Counter[str]) -> Iterator[PassedOver]:
    for reason, count in counts.items():
        yield PassedOver(origin=_origin(path), reason=reason, count=count)


def _work_in(entry: Entry) -> int:
    """Pictures and sound are most of an export's bytes, but take no time to pass over."""
    kind = mimetypes.types_map.get(entry.path.suffix.lower(), "")
    return 0 if kind.startswith(("image/", "audio/", "video/")) else entry.size


def _origin(path: PurePosixPath) -> str:
    return " ".join(clean(str(path)).split())


def _cause(error: Exception) -> str:
    """Libraries quote the input in their messages, so only our own are passed on."""
    match error:
        case UnknownFormat():
            return f"unknown format: this is {error}; {_READABLE}"
        case Unreadable():
            return str(error)
        case zipfile.BadZipFile() | zlib.error() | EOFError() | NotImplementedError():
            return "the archive is damaged or incomplete"
        case OSError(strerror=str(reason)):
            return f"it cannot be read: {reason}"
        case _:
            return f"it is damaged in an unexpected way ({type(error).__name__})"


def _pieces(item: Item) -> Iterator[Item]:
    text = clean(item.content)
    atomic = item.atomic and len(text) <= MAX_CLAIM_CHARS
    start = 0
    while start < len(text):
        end = _end_of_piece(text, start)
        piece = text[start:end].strip()
        if (piece, atomic) == (item.content, item.atomic):
            yield item
        elif piece:
            yield item.model_copy(update={"content": piece, "atomic": atomic})
        start = end


def _end_of_piece(text: str, start: int) -> int:
    end = start + limits.ITEM_CHARS
    if end >= len(text):
        return len(text)
    for boundary in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(boundary, start + limits.ITEM_CHARS // 2, end)) >= 0:
            return found + len(boundary)
    return end
