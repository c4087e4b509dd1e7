"""From bytes to text, for files saved in whatever encoding was at hand."""

import codecs
import re

import charset_normalizer

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # begins with the mark of UTF-16, so it is tried first
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a gzip archive (unpack it, or use zip)",
    b"7z\xbc\xaf": "a 7z archive (unpack it, or use zip)",
    b"Rar!\x1a": "a RAR archive (unpack it, or use zip)",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file (save it as .docx or CSV)",
    b"{\\rtf": "an RTF document (save it as .docx or text)",
    b"SQLite format 3\0": "an SQLite database",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
}
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_ASCII = bytes(range(128))
_WINDOWS_FALLBACK = "memwarden.windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# The first accent may come long after the part that was sampled, so the choice is made per byte.
codecs.register_error(_WINDOWS_FALLBACK, _as_windows_1252)


def errors_for(encoding: str) -> str:
    return _WINDOWS_FALLBACK if encoding.startswith("utf-8") else "replace"


def encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    # Detectors confuse the Latin code pages, so one is asked only about other scripts.
    if len(start.translate(None, _ASCII)) > len(start) / 3 and not _is_mostly_utf8(start):
        guess = charset_normalizer.from_bytes(start).best()
        if guess and not guess.encoding.startswith("utf"):
            return guess.encoding
    return "utf-8"


def _is_mostly_utf8(start: bytes) -> bool:
    return start.decode("utf-8", "replace").count("\ufffd") <= 1 + len(start) / 50


def binary_kind(start: bytes, head: str) -> str | None:
    """What a file is, in words, if it is not text."""
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            return kind
    return "binary data" if len(_NOT_TEXT.findall(head)) > 1 + len(head) / 50 else None
