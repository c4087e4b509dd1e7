"""Write memories out for a prompt, within a budget of tokens, and say how much awaits review."""

import math
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from urllib.parse import quote

from memwarden.recalled import mark

_HEADING = 'Memory ("I" is the user, or whoever is named):'
_DISPUTED = "disputed: a correction awaits review"
_SHORTEST_LINE = 4
_HEADING_CHARS = 60
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))
_PIECE = re.compile(r"(?P<word>[A-Za-z]+)|(?P<number>[0-9]+)|[^ ]")


@dataclass(frozen=True)
class Line:
    memory_id: str
    text: str
    speaker: str | None = None
    notes: tuple[str, ...] = ()
    disputed: bool = False
    group: str = ""
    """The person or topic under which it stands."""

    def __str__(self) -> str:
        return f"- {self.words}"

    @property
    def words(self) -> str:
        said = f"{self.speaker}: {self.text}" if self.speaker else self.text
        remarks = [*self.notes, *[_DISPUTED] * self.disputed]
        notes = f" [{', '.join(remarks)}]" if remarks else ""
        # On one line, so that a memory cannot pass itself off as several, or as a heading.
        return f"{' '.join(said.split())}{notes}"


class Prompt:
    def __init__(self, budget: int) -> None:
        self.lines: list[Line] = []
        self._groups = {""}
        self._left = budget - estimate_tokens(mark(_HEADING))

    @property
    def room(self) -> int:
        """How many more lines could fit at most."""
        return max(self._left, 0) // _SHORTEST_LINE

    def offer(self, line: Line) -> bool:
        """Add a line if it fits. One that is too long is left out whole, never cut."""
        heading = "" if line.group in self._groups else f"\n{_heading(line.group)}"
        if (cost := estimate_tokens(f"{heading}\n{line}")) > self._left:
            return False
        self._groups.add(line.group)
        self.lines.append(line)
        self._left -= cost
        return True


def within(budget: int, lines: Iterable[Line]) -> list[Line]:
    return list(filter(Prompt(budget).offer, lines))


def render(lines: list[Line]) -> str:
    """Groups come in the order of their first lines, after the lines that are in none."""
    groups: dict[str, list[str]] = {"": [_HEADING]}
    for line in lines:
        groups.setdefault(line.group, [_heading(line.group)]).append(str(line))
    return mark("\n".join(chain(*groups.values()))) if lines else ""


def _heading(group: str) -> str:
    return f"# {' '.join(group.split())[:_HEADING_CHARS]}"


def estimate_tokens(text: str) -> int:
    """Every model counts in its own way, so this errs on the high side of the common ones."""
    return sum(map(_tokens_in, _PIECE.finditer(text)))


def _tokens_in(piece: re.Match[str]) -> int:
    if piece["word"]:
        return math.ceil((len(piece[0]) + 1) / 4)
    if piece["number"]:
        return math.ceil((len(piece[0]) + 1) / 2)
    return max(len(piece[0].encode(errors="replace")) - 1, 1)


def reminder(
    workspace: str, pending: int, oldest_at: datetime | None, forget_requests: int = 0
) -> str:
    """One or two sentences; none if nothing waits."""
    kinds = ((pending, "claim", ""), (forget_requests, "request", " to forget"))
    what = " and ".join(f"{_counted(n, noun)}{rest}" for n, noun, rest in kinds if n)
    if not what:
        return ""
    verb = "waits" if pending + forget_requests == 1 else "wait"
    age = f", the oldest for {_age(oldest_at)}" if oldest_at else ""
    option = "" if workspace == "default" else f" --workspace {shlex.quote(workspace)}"
    return f"{what} {verb} for review{age}. A person decides with `memwarden review{option}`."


def card_link(site: str, workspace: str, proposal_id: str) -> str:
    """Opens a proposal in the web app. It holds no token."""
    return f"{site.rstrip('/')}/?workspace={quote(workspace, safe='')}#/review/{proposal_id}"


def _age(since: datetime) -> str:
    seconds = (datetime.now(UTC) - since).total_seconds()
    spans = (_counted(int(seconds // size), unit) for unit, size in _UNITS if seconds >= size)
    return next(spans, "less than a minute")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
