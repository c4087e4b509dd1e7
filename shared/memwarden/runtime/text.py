"""From bytes to text, for files saved in whatever encoding was at hand."""

import io
from functools import partial
from itertools import dropwhile
from typing import IO

import chardet

_CHUNK_BYTES = 64 * 1024


def decode(data: bytes) -> str:
    return data.decode(encoding_of(io.BytesIO(data)), "replace")


def encoding_of(stream: IO[bytes]) -> str:
    """Judged from the first lines that are not ASCII. Those can come late, and others are noise."""
    chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
    telling = dropwhile(_is_plain, chunks)
    lines = (next(telling, b"") + next(telling, b"")).splitlines(keepends=True)
    sample = b"".join(line for line in lines if not _is_plain(line))
    stream.seek(0)
    found = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return found["encoding"] or "utf-8"


def _is_plain(chunk: bytes) -> bool:
    return chunk.isascii() and b"\0" not in chunk
