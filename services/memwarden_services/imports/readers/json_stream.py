"""The records of a JSON file, one at a time, whether it is an array, an envelope or JSON Lines.

A streaming parser has to stop at the first fault. Here the standard decoder takes one record at a
time from a sliding window, so that after a damaged record the next sound one can be looked for.
"""

import json
import re
from collections.abc import Callable, Iterator

from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import Broken, File, Unreadable
from memwarden_services.imports.readers.values import Fields, fields_of, label_of

_ENVELOPE_KEYS = ("results", "memories", "conversations")
_STRING = r'"(?:[^"\\]|\\.)*+"'
_SCALARS = rf"(?:{_STRING}\s*+:\s*+(?:{_STRING}|[\w.+-]++)\s*+,\s*+)*+"
_ENVELOPE = re.compile(rf'\{{\s*+{_SCALARS}"(?:{"|".join(_ENVELOPE_KEYS)})"\s*+:\s*+\[')
# Telegram's export is one object, however large: of an account, or of a chat with its messages.
_TELEGRAM = re.compile(
    rf'\{{\s*+(?:{_SCALARS}"(?:personal_information|chats)"\s*+:\s*+\{{'
    rf'|(?="(?:name|type)"){_SCALARS}"messages"\s*+:\s*+\[)'
)
_REMARK = re.compile(r"(?:```|//|#).*")
_TITLE = re.compile(rf'"(?:title|name)"\s*:\s*({_STRING})')
_TOKEN = re.compile(r"[^\s\ufeff\x1a]")
_NEXT_LINE = re.compile(r'\n(?=\{|[ \t]{1,8}\{")')
_NEXT_ELEMENT = re.compile(r',\s{0,64}(?=\{\s{0,64}")')
_CHUNK = 256 * 1024
_LOOKAHEAD = 4096
_DECODER = json.JSONDecoder(strict=False)


class _Damage(Exception):
    """The text at the cursor is not a JSON value. The cursor has not moved."""


class _Window:
    def __init__(self, file: File) -> None:
        self._source = file.text
        self._text = ""
        self._at = 0
        # Work spent on failed attempts is rationed, so that no input takes quadratic time.
        self._patience = 8 * limits.RECORD_CHARS

    def ahead(self) -> str:
        if len(self._text) - self._at < _LOOKAHEAD:
            self._grow()
        return self._text[self._at : self._at + _LOOKAHEAD]

    def advance(self, count: int = 1) -> None:
        self._at += count

    def peek(self) -> str:
        """Move to the next character that is not blank and return it; empty at the end."""
        while not (match := _TOKEN.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._grow():
                return ""
        self._at = match.start()
        return match[0]

    def skip_past(self, pattern: re.Pattern[str]) -> bool:
        while not (match := pattern.search(self._text, self._at)):
            self._at = max(self._at, len(self._text) - _LOOKAHEAD)
            if not self._grow():
                self._at = len(self._text)
                return False
        self._at = match.end()
        return True

    def value(self) -> object:
        self.peek()
        self.ahead()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                self._grow_or_give_up(error)
            except (RecursionError, ValueError):
                self._spend(len(self._text))
                raise _Damage("is nested too deeply, or holds an absurd number") from None
            else:
                return value

    def _grow_or_give_up(self, error: json.JSONDecodeError) -> None:
        open_string = error.msg.startswith("Unterminated")
        self._spend(len(self._text) if open_string else error.pos)
        if not open_string and error.pos < len(self._text) - len("-Infinity"):
            raise _Damage("is not valid JSON")
        if len(self._text) - self._at >= limits.RECORD_CHARS:
            raise _Damage(f"is larger than the limit of {limits.RECORD_CHARS // limits.MB} MB")
        if not self._grow():
            raise _Damage("is cut off, or its JSON has a fault at the very end")

    def _spend(self, chars: int) -> None:
        self._patience -= chars
        if self._patience < 0:
            raise Unreadable("the JSON is too damaged to read any further")

    def _grow(self) -> bool:
        held = len(self._text) - self._at
        more = self._source.read(max(_CHUNK, min(held, limits.RECORD_CHARS - held)))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
            self._patience += 8 * len(more)
        return bool(more)


def _inside(outer: Fields, value: object) -> object:
    """One message of a chat that is streamed, as if it were the whole chat."""
    return outer | {"messages": [value]} if "messages" in outer else value


class RecordStream:
    """Yields each record, or `Broken` in its place. `is_known` tells a record from its parts."""

    def __init__(self, file: File, is_known: Callable[[object], bool]) -> None:
        self._file = file
        self._window = _Window(file)
        self._is_known = is_known
        self.position = 0
        """The number of the record last yielded, from 1."""

    def __iter__(self) -> Iterator[object]:
        window = self._window
        while first := window.peek():
            if first == "[":
                window.advance()
                yield from self._elements({})
            elif first == ",":
                window.advance()
            elif remark := _REMARK.match(window.ahead()):
                window.advance(remark.end())
            else:
                try:
                    yield from self._value({})
                except _Damage as damage:
                    yield self._broken(damage)
                    window.skip_past(_NEXT_LINE)

    def _value(self, outer: Fields) -> Iterator[object]:
        ahead = self._window.ahead()
        if "messages" not in outer and (_ENVELOPE.match(ahead) or _TELEGRAM.match(ahead)):
            return self._envelope(outer, is_telegram=not _ENVELOPE.match(ahead))
        return self._unwrapped(_inside(outer, self._window.value()))

    def _envelope(self, outer: Fields, *, is_telegram: bool) -> Iterator[object]:
        """An object whose lists are too long to hold. Its other fields go with each message."""
        window, fields = self._window, dict(outer)
        window.advance()
        while (mark := window.peek()) not in ("}", ""):
            if mark == ",":
                window.advance()
                continue
            key = window.value()
            if window.peek() != ":" or not isinstance(key, str):
                raise _Damage("is not valid JSON")
            window.advance()
            opening = window.peek()
            if opening == "[" and key in (("list", "messages") if is_telegram else _ENVELOPE_KEYS):
                window.advance()
                yield from self._elements(fields | {key: None} if is_telegram else {})
            elif opening == "{" and is_telegram and key in ("chats", "left_chats"):
                yield from self._envelope(fields, is_telegram=True)
            elif isinstance(value := window.value(), list):
                self._file.pass_over("records of an unknown kind", len(value))
            elif key == "next":
                self._file.pass_over(
                    "further pages that the dump names but does not hold", bool(value)
                )
            elif key in ("personal_information", "name", "type", "id"):
                fields[key] = value
        window.advance(len(mark))

    def _elements(self, outer: Fields) -> Iterator[object]:
        window = self._window
        while (first := window.peek()) != "]":
            if not first:
                yield Broken(f"after record {self.position}", "the file is cut off")
                return
            if first == ",":
                window.advance()
                continue
            try:
                yield from self._value(outer)
            except _Damage as damage:
                yield self._broken(damage)
                if (record := self._next_known(outer)) is None:
                    return
                yield from self._unwrapped(record)
        window.advance()

    def _next_known(self, outer: Fields) -> object:
        while self._window.skip_past(_NEXT_ELEMENT):
            try:
                candidate = self._window.value()
            except _Damage:
                continue
            if "date" in fields_of(candidate) if "messages" in outer else self._is_known(candidate):
                return _inside(outer, candidate)
        return None

    def _unwrapped(self, value: object) -> Iterator[object]:
        lists = (fields_of(value).get(key) for key in _ENVELOPE_KEYS)
        inner = next((found for found in lists if isinstance(found, list)), None)
        for record in [value] if inner is None or self._is_known(value) else inner:
            self.position += 1
            yield record

    def _broken(self, damage: _Damage) -> Broken:
        self.position += 1
        title = _TITLE.search(_NEXT_LINE.split(self._window.ahead(), 1)[0])
        try:
            name = label_of(_DECODER.decode(title[1])) if title else None
        except ValueError:
            name = None
        return Broken(name or f"record {self.position}", f"record {self.position} {damage}")
