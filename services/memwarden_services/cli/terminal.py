"""All that commands print. Every character passes through `plain`, so no text can act as code."""

import json
import os
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from rich.cells import cell_len

_EMPHASES = {"bold": "1", "dim": "2", "underline": "4", "reverse": "7"}
_COLOURS = {"red": "31", "green": "32", "yellow": "33", "cyan": "36"}
# Controls, format characters (bidi overrides, invisible tags) and halves of surrogate pairs.
_UNSAFE = ("Cc", "Cf", "Cs", "Zl", "Zp")
# Emoji and several scripts cannot be written without the joiners.
_JOINERS = "\u200c\u200d"
_BREAKS = str.maketrans(dict.fromkeys("\n\r\t", " "))


class Styled(NamedTuple):
    text: str
    style: str
    """Emphases and a colour, with spaces between them."""


Part = str | Styled


def plain(text: str) -> str:
    """One line that shows as it reads: what a terminal would obey or hide is spelled out."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if _is_unsafe(c) else c for c in text.translate(_BREAKS))


def say(*parts: Part) -> None:
    """Print one line."""
    _write(sys.stdout, parts)


def say_lines(text: str) -> None:
    """Print a text that has line breaks of its own."""
    for line in text.splitlines():
        say(line.expandtabs())


def warn(*parts: Part) -> None:
    """Print one line on stderr, where it stays out of a pipe."""
    _write(sys.stderr, parts)


def hint(text: str, style: str = "dim") -> None:
    warn(Styled(text, style))


def say_table(rows: Iterable[Sequence[Part]], headings: Sequence[str] = ()) -> None:
    """Align all columns but the last, which is for long text."""
    table = [[Styled(heading, "dim") for heading in headings]] if headings else []
    table += [[styled(cell) for cell in row] for row in rows]
    widths = [max(width(cell.text) for cell in column) for column in zip(*table, strict=True)]
    for *cells, last in table:
        gaps = (
            " " * (most - width(cell.text) + 2) for cell, most in zip(cells, widths, strict=False)
        )
        say(*(part for pair in zip(cells, gaps, strict=True) for part in pair), last)


def say_json(value: object) -> None:
    """Print models, or data that holds them, as JSON that is as safe to show as any other line."""
    from pydantic_core import to_jsonable_python

    as_ascii = (sys.stdout.encoding or "").lower() != "utf-8"
    text = json.dumps(to_jsonable_python(value), indent=2, ensure_ascii=as_ascii)
    for line in text.split("\n"):
        safe = line.isprintable()
        say(line if safe else "".join(json.dumps(c)[1:-1] if _is_unsafe(c) else c for c in line))


def at_terminal() -> bool:
    """Whether a person is there. An agent's shell has pipes; a person may redirect one stream."""
    return sum(bool(each and each.isatty()) for each in (sys.stdin, sys.stdout, sys.stderr)) > 1


def styled(part: Part) -> Styled:
    return part if isinstance(part, Styled) else Styled(part, "")


def width(text: str) -> int:
    """How many cells `text` takes when it is printed."""
    return cell_len(plain(text))


def _is_unsafe(character: str) -> bool:
    return unicodedata.category(character) in _UNSAFE and character not in _JOINERS


def _write(stream: TextIO, parts: Iterable[Part]) -> None:
    able = stream.isatty() and os.environ.get("TERM") != "dumb"
    styles = {} if not able else _EMPHASES if os.environ.get("NO_COLOR") else _EMPHASES | _COLOURS
    line = "".join(_painted(styled(part), styles) for part in parts)
    encoding = stream.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def _painted(part: Styled, styles: dict[str, str]) -> str:
    codes = ";".join(styles[name] for name in part.style.split() if name in styles)
    return f"\x1b[{codes}m{plain(part.text)}\x1b[0m" if codes else plain(part.text)
