"""Change a value in another program's configuration, and leave the rest as it was saved.

Editors accept comments and trailing commas in such files, so people write them.
"""

import codecs
import json
import os
import re
import stat
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from memwarden.errors import InvalidInput

Key = str | int

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_INDENTATION = re.compile(r"^[ \t]+(?=\S)", re.MULTILINE)
_TOML_PAIRS = r"(?:(?:[ \t]*(?:#.*|\r)?\n)*+[ \t]*[^\s#\[].*\n?)*"
_DECODER = json.JSONDecoder()

Container = TypeVar("Container", dict[str, Any], list[Any])

# These codecs keep a byte order mark as a character, so it is written back as it was found.
_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_MARK = "\ufeff"
_OWNER_ONLY = 0o600


@dataclass(frozen=True)
class _Member:
    key: Key
    start: int
    value_start: int
    end: int


def parse(text: str) -> Any:
    """Raises json.JSONDecodeError, whose line and column are those of the text as given."""
    return json.loads(_strict(text))


def put(text: str, path: Sequence[Key], value: object) -> str:
    """Set the value at `path`, making what is missing. An index past the end appends."""
    strict = _strict(text)
    start, end = len(strict) - len(strict.lstrip()), len(strict.rstrip())
    for depth, key in enumerate(path):
        if strict[start:end] == "null":
            value = _nested(path[depth:], value)
            break
        members = list(_members(strict, start))
        # Of two equal keys, the last is the one that a parser keeps.
        found = next((member for member in reversed(members) if member.key == key), None)
        if found is None:
            return _add(text, (start, end), members, key, _nested(path[depth + 1 :], value))
        start, end = found.value_start, found.end
    return text[:start] + _render(text, value, _indent_at(text, start)) + text[end:]


def remove(text: str, path: Sequence[Key]) -> str:
    """The reverse of a `put` that added it."""
    strict = _strict(text)
    start = len(strict) - len(strict.lstrip())
    for key in path:
        opening, members = start, list(_members(strict, start))
        found = next(member for member in reversed(members) if member.key == key)
        start = found.value_start
    plain, closing = _COMMENT.sub(_blank, text), _skip(strict, members[-1].end)
    point = len(text[: found.start].rstrip())
    comma = plain.find(",", found.end, _skip(strict, found.end))
    before = text[opening:point]
    if comma < 0 and (earlier := plain.rfind(",", opening, point)) >= 0:
        before = text[opening:earlier] + text[earlier + 1 : point]
    after = text[found.end : closing].replace(",", "", comma >= 0)
    if "\n" not in before and plain[opening:point] == text[opening:point]:
        after = after.removeprefix(_newline(text) + _indent_at(text, opening))
    elif "\n" not in after[: len(after) - len(after.lstrip())] and "//" in before.split("\n")[-1]:
        before += _newline(text)
    return text[:opening] + before + after + text[closing:]


def _strict(text: str) -> str:
    """Plain JSON in which every value is at the same offset as in `text`."""
    return _TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text))


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0]


def _members(strict: str, start: int) -> Iterator[_Member]:
    position, index = _skip(strict, start + 1), 0
    while strict[position] not in "]}":
        key, value_start = index, position
        if strict[start] == "{":
            key, after_key = _DECODER.raw_decode(strict, position)
            value_start = _skip(strict, after_key)
        end = _DECODER.raw_decode(strict, value_start)[1]
        yield _Member(key, position, value_start, end)
        position, index = _skip(strict, end), index + 1


def _skip(strict: str, position: int) -> int:
    separators = _SEPARATORS.match(strict, position)
    return separators.end() if separators else position


def _nested(path: Sequence[Key], value: object) -> object:
    for key in reversed(path):
        value = {key: value} if isinstance(key, str) else [value]
    return value


def _add(text: str, span: tuple[int, int], members: list[_Member], key: Key, value: object) -> str:
    """The new member goes last, after any comment that follows the one before it."""
    start, closing = span[0], span[1] - 1
    outer, newline = _indent_at(text, start), _newline(text)
    on_own_line = members and "\n" in text[start : members[-1].start]
    indent = _indent_at(text, members[-1].start) if on_own_line else outer + _step(text)
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    point = len(text[:closing].rstrip())
    before, after = text[:point], text[point:]
    trailing = "," * bool(members and "," in _COMMENT.sub(_blank, text[members[-1].end : point]))
    if members and not trailing:
        before = f"{text[: members[-1].end]},{text[members[-1].end : point]}"
    if "\n" not in text[point:closing]:
        after = newline + outer + after
    return before + newline + indent + label + _render(text, value, indent) + trailing + after


def _render(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_step(text)).replace("\n", _newline(text) + indent)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    first = _INDENTATION.search(_strict(text))
    return first[0] if first else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


class ConfigFile:
    """Changes are made in memory. Nothing reaches the disk before `save`."""

    _EMPTY = "{}\n"

    def __init__(self, path: Path, content: bytes = b"") -> None:
        self.path = path
        self._found = content
        self._encoding = _ENCODINGS.get(content[:2], "utf-8")
        try:
            text = content.decode(self._encoding)
        except UnicodeDecodeError:
            raise self._refusal("it is neither UTF-8 nor UTF-16") from None
        self._mark = _MARK if text.startswith(_MARK) else ""
        self.text = text.removeprefix(_MARK)
        if not self.text.strip():
            self.text = self._EMPTY
        self.get([], dict)

    @staticmethod
    def of(path: Path, content: bytes = b"") -> "ConfigFile":
        return (TomlFile if path.suffix == ".toml" else ConfigFile)(path, content)

    @classmethod
    def read(cls, path: Path) -> "ConfigFile":
        """Refuses a file that could not be changed safely."""
        if path.exists() and not os.access(path, os.W_OK):
            raise cls(path)._refusal("it is read-only")
        try:
            return cls.of(path, path.read_bytes())
        except FileNotFoundError:
            return cls.of(path)
        except OSError as error:
            raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None

    def get(self, path: Sequence[str], kind: type[Container]) -> Container:
        """The object or array at `path`; an empty one if it is missing or null."""
        value = self.get(path[:-1], dict).get(path[-1]) if path else self._document()
        if value is None and path:
            return kind()
        if not isinstance(value, kind):
            name = ".".join(path) or "its content"
            raise self._refusal(f"{name} is not {'an object' if kind is dict else 'a list'}")
        return value

    def put(self, path: Sequence[Key], value: object) -> None:
        self.text = put(self.text, path, value)

    def remove(self, path: Sequence[Key]) -> None:
        """With no path, the file itself, unless it has comments."""
        if path:
            self.text = remove(self.text, path)
        elif _strict(self.text) == self.text and not self.path.is_symlink():
            self.text, self._mark = "", ""

    def save(self, *, holds_secret: bool) -> bool:
        """Replace the file in one step, through any symbolic link. False if nothing changed."""
        content = (self._mark + self.text).encode(self._encoding)
        if content == self._found:
            return False
        try:
            if content or self.path.is_symlink():
                self._document()
                _replace(self.path.resolve(), content, private=holds_secret)
            else:
                self.path.unlink()
        except OSError as error:
            raise self._refusal(error.strerror or "it cannot be written") from None
        return True

    def _document(self) -> Any:
        try:
            return parse(self.text or self._EMPTY)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise self._refusal(f"it is not valid JSON ({error.msg}, {place})") from None

    def _refusal(self, cause: str) -> InvalidInput:
        return InvalidInput(
            f"{self.path} was left untouched: {cause}. Mend it, or leave out --write and add "
            "the printed lines by hand."
        )


class TomlFile(ConfigFile):
    """Takes a whole table, which goes at the end. Libraries move the comments around it."""

    _EMPTY = ""

    def put(self, path: Sequence[Key], value: object) -> None:
        assert isinstance(value, dict)  # noqa: S101 - only tables are put
        self.remove(path)
        lines = [f"[{'.'.join(map(str, path))}]", *_toml_pairs(value), ""]
        self.text += _newline(self.text).join([""] * bool(self.text) + lines)
        self._document()

    def remove(self, path: Sequence[Key]) -> None:
        """A table and its inner ones, but not the comments after them."""
        name = r"\s*\.\s*".join(f"[\"']?{key}[\"']?" for key in path)
        table = rf"(?m)(?:\r?\n)?^[ \t]*\[\s*{name}\s*[.\]].*\n?{_TOML_PAIRS}"
        while path and (found := re.search(table, self.text)):
            before, after = self.text[: found.start()], self.text[found.end() :]
            joined = before and after and not before.endswith("\n")
            self.text = before + _newline(self.text) * bool(joined) + after
        if path and path[-1] in self.get([str(key) for key in path[:-1]], dict):
            raise self._refusal(f"{path[-1]} is not a table with a heading of its own")

    def _document(self) -> Any:
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise self._refusal(f"it is not valid TOML, or cannot take a table ({error})") from None


def _toml_pairs(table: dict[str, Any]) -> Iterator[str]:
    """JSON's strings, numbers and lists are TOML's too."""
    for key, value in table.items():
        name = key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key)
        inline = f"{{ {', '.join(_toml_pairs(value))} }}" if isinstance(value, dict) else None
        yield f"{name} = {inline or json.dumps(value, ensure_ascii=False)}"


def _replace(path: Path, content: bytes, *, private: bool) -> None:
    keeps_mode = path.exists() and not private
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".memwarden-") as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(stat.S_IMODE(path.stat().st_mode) if keeps_mode else _OWNER_ONLY)
        draft.replace(path)
