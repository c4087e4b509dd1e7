"""Stream uploads to the data folder. They are not yet redacted, so none outlives its reading."""

import asyncio
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from fastapi import Request
from pydantic import ValidationError
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from memwarden.db.database import Ledger
from memwarden.errors import Forbidden, InvalidInput, TooLarge, Unavailable
from memwarden.http.context import RequestContext
from memwarden.model.base import explain
from memwarden.model.ids import random_id
from memwarden.model.imports import PreviewRequest
from memwarden_services.imports import inputs
from memwarden_services.imports.inputs import Input

_arriving: set[str] = set()
"""Uploads of this process that the ledger has not been told of yet."""

MAX_FILES = 1_000
_LONGEST_FIELD = 2_000


class Arrival:
    """The files of one request."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files: dict[str, BinaryIO] = {}

    def create(self) -> tuple[str, BinaryIO]:
        input_id = random_id("inp")
        _arriving.add(input_id)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        self.files[input_id] = os.fdopen(os.open(self._folder / input_id, flags, 0o600), "wb")
        return input_id, self.files[input_id]


class Uploads:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir.absolute() / "uploads"

    def path_of(self, input_id: str) -> Path:
        return self._folder / input_id

    @contextmanager
    def arrival(self) -> Iterator[Arrival]:
        """Record the files in the ledger inside this block. If it fails, they are deleted."""
        arrival = Arrival(self._folder)
        try:
            yield arrival
        except BaseException:
            self.remove(*arrival.files)
            for file in arrival.files.values():
                file.close()
            raise
        finally:
            _arriving.difference_update(arrival.files)

    def remove(self, *input_ids: str) -> None:
        for input_id in input_ids:
            self.path_of(input_id).unlink(missing_ok=True)

    async def sweep(self, ledger: Ledger) -> None:
        """Delete what no import is going to read: after a crash, cancel, discard or erase."""
        names = await asyncio.to_thread(lambda: {path.name for path in self._folder.glob("*")})
        if stored := names - _arriving:
            wanted = await ledger.read(inputs.still_due, list(stored))
            await asyncio.to_thread(self.remove, *stored - wanted)


async def inputs_of(request: Request, call: RequestContext, arrival: Arrival) -> list[Input]:
    media_type, options = parse_options_header(request.headers.get("content-type"))
    is_form = media_type == b"multipart/form-data"
    if not is_form and media_type != b"application/json":
        raise InvalidInput("Send files as multipart/form-data under the name `file`, or JSON.")
    with _explained():
        if not is_form:
            return [await asyncio.to_thread(_from_json, await request.body(), call, arrival)]
        form = _Form(options.get(b"boundary", b""), arrival)
        async for chunk in request.stream():
            await asyncio.to_thread(form.parser.write, chunk)
        return form.inputs()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InvalidInput(explain(error)) from None
    except FormParserError:
        raise InvalidInput("The body is not valid multipart/form-data.") from None
    except OSError as error:
        raise Unavailable(f"The upload cannot be stored: {error.strerror}.") from None


def _from_json(body: bytes, call: RequestContext, arrival: Arrival) -> Input:
    asked = PreviewRequest.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    if asked.path is not None:
        path = _readable(asked.path, call)
        return Input(random_id("inp"), asked.name or path.name or "import", str(path), asked.source)
    text = asked.data if isinstance(asked.data, str) else json.dumps(asked.data)
    input_id, file = arrival.create()
    file.write(text.encode())
    _make_durable(file)
    return Input(input_id, asked.name or "pasted", hint=asked.source)


def _readable(named: str, call: RequestContext) -> Path:
    call.require_server_paths()
    try:
        path = Path(named).expanduser()
        if not path.is_absolute():
            raise InvalidInput("path: must be absolute")
        path = path.resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        raise InvalidInput(
            "path: the server has no file or folder there that it may read"
        ) from None
    if not (path.is_file() or path.is_dir()):
        raise InvalidInput("path: is neither a file nor a folder")
    if path.is_relative_to(call.core.settings.data_dir.resolve()):
        raise Forbidden("The data folder holds tokens and other workspaces, and is not imported.")
    return path


def _make_durable(file: BinaryIO) -> None:
    with file:
        file.flush()
        os.fsync(file.fileno())


class _Form:
    def __init__(self, boundary: bytes, arrival: Arrival) -> None:
        self._arrival = arrival
        self._inputs: list[Input] = []
        self._header = bytearray()
        self._field: bytes | None = None
        self._file: BinaryIO | None = None
        self._source = bytearray()
        self._complete = False
        self.parser = MultipartParser(
            boundary,
            {
                "on_header_field": self._on_header,
                "on_header_value": self._on_header,
                "on_header_end": self._on_header_end,
                "on_part_data": self._on_data,
                "on_part_end": self._on_part_end,
                "on_end": self._on_end,
            },
        )

    def inputs(self) -> list[Input]:
        if not self._complete:
            raise InvalidInput("The upload was cut off before its end.")
        if not self._inputs:
            raise InvalidInput("file: send at least one")
        hint = self._source.decode(errors="replace").strip() or None
        return [replace(each, hint=hint) for each in self._inputs]

    def _on_header(self, data: bytes, start: int, end: int) -> None:
        self._header += _bounded(self._header, data[start:end])

    def _on_header_end(self) -> None:
        header, self._header = bytes(self._header), bytearray()
        name = b"content-disposition"
        if not header.lower().startswith(name) or self._field is not None:
            return
        _, options = parse_options_header(header[len(name) :])
        self._field = options.get(b"name", b"")
        if self._field == b"file":
            self._open(options.get(b"filename", b"").decode(errors="replace"))
        elif self._field != b"source":
            raise InvalidInput("The form may hold only `file`, once or more, and `source`.")

    def _open(self, filename: str) -> None:
        if len(self._inputs) == MAX_FILES:
            raise TooLarge(f"One request takes up to {MAX_FILES:,} files. Send them as a zip.")
        input_id, self._file = self._arrival.create()
        name = " ".join(filename.replace("\\", "/").rpartition("/")[2].split())[-200:]
        self._inputs.append(Input(input_id, name or "upload"))

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        if self._file:
            self._file.write(data[start:end])
        else:
            self._source += _bounded(self._source, data[start:end])

    def _on_part_end(self) -> None:
        if self._file:
            _make_durable(self._file)
        self._file = self._field = None

    def _on_end(self) -> None:
        self._complete = True


def _bounded(held: bytearray, more: bytes) -> bytes:
    if len(held) + len(more) > _LONGEST_FIELD:
        raise InvalidInput("A header or a field of the form is too long.")
    return more
