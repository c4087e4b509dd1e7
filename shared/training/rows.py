"""Reads the labelled rows, whose format `LABELS.md` describes."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memwarden.language.labels import Being, PairLabel, SkipReason, Weight
from memwarden.model.base import Span
from memwarden.model.claims import ClaimKind, Sensitivity, Setting

DATA = Path(__file__).parent / "data"

_MARK = re.compile(r"\[\[(.+?)\|(\w+) (\w+) (\w+)\]\]", re.DOTALL)
_SKIP = re.compile(r"skip (\w+): ")
_SUBJECT = re.compile(r"\{([^{}]+)\}")
_SETTINGS = {"coding": Setting.CODING, "talk": Setting.PEOPLE}


@dataclass(frozen=True)
class Mark:
    span: Span
    subject: Span | None
    sensitivity: Sensitivity
    weight: Weight
    kind: ClaimKind


@dataclass(frozen=True)
class Message:
    text: str
    marks: tuple[Mark, ...] = ()
    previous: str | None = None
    skip: SkipReason | None = None
    source: str = ""
    setting: Setting = Setting.UNKNOWN

    @property
    def held_out(self) -> bool:
        return self.source.startswith("held_out") or is_held_out(self.text)


@dataclass(frozen=True)
class Pair:
    label: PairLabel
    first: str
    second: str
    source: str = ""

    @property
    def held_out(self) -> bool:
        return is_held_out(self.first)


@dataclass(frozen=True)
class Parallel:
    """A fact, its update and a question about it, each in ten languages with English first."""

    known: list[str]
    update: list[str]
    question: list[str]


def is_held_out(text: str) -> bool:
    """One row in ten, chosen by its text, so that new rows never move old ones across."""
    return zlib.crc32(text.lower().encode()) % 10 == 0


def read_messages() -> list[Message]:
    messages = []
    for path, number, line in _lines("messages"):
        try:
            messages.append(parse_message(line, path.stem))
        except ValueError as error:
            raise ValueError(f"{path}:{number}: {error}") from None
    return messages


def read_pairs() -> list[Pair]:
    pairs = []
    for path, number, line in _lines("pairs"):
        try:
            label, first, second = line.split(" | ")
            pairs.append(Pair(PairLabel(label), first, second, path.stem))
        except ValueError as error:
            raise ValueError(f"{path}:{number}: {error}") from None
    return pairs


def read_parallel() -> list[Parallel]:
    rows = [line.split(" | ") for _, _, line in _lines("parallel")]
    return [Parallel(*rows[start : start + 3]) for start in range(0, len(rows), 3)]


def read_translations() -> list[list[str]]:
    """Each row has English first."""
    facts = [row for fact in read_parallel() for row in (fact.known, fact.update, fact.question)]
    return facts + [line.split(" | ") for _, _, line in _lines("translations")]


def read_lives() -> dict[str, list[str]]:
    """Each life by its file's name. Those whose name starts with `held_out` are not trained on."""
    lives: dict[str, list[str]] = {}
    for path, _, line in _lines("lives"):
        lives.setdefault(path.stem, []).append(line)
    return lives


def read_beings() -> dict[str, Being]:
    lines = (line.split(": ") for _, _, line in _lines("subjects"))
    return {word: Being(being) for being, words in lines for word in words.split()}


def read_topics() -> list[tuple[str, Sensitivity]]:
    lines = (line.split(": ") for _, _, line in _lines("topics"))
    return [(each, Sensitivity(label)) for label, phrases in lines for each in phrases.split("; ")]


def parse_message(line: str, source: str = "") -> Message:
    skip = _SKIP.match(line)
    body = line[skip.end() if skip else 0 :].replace("\\n", "\n")
    previous, _, marked = body.rpartition(" >> ")
    text, marks, done = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[done : match.start()]
        marks.append(_mark(match, len(text)))
        text += _SUBJECT.sub(r"\1", match[1], count=1)
        done = match.end()
    text += marked[done:]
    if bool(skip) == bool(marks) or (marks and "[[" in text):
        raise ValueError("a row has either a skip reason or well-formed claims")
    reason = SkipReason(skip[1]) if skip else None
    setting = _SETTINGS.get(source.partition("_")[0], Setting.UNKNOWN)
    return Message(text, tuple(marks), previous or None, reason, source, setting)


def _mark(match: re.Match[str], start: int) -> Mark:
    braces = _SUBJECT.search(match[1])
    subject = (start + braces.start(), start + braces.end() - 2) if braces else None
    span = start, start + len(match[1]) - (2 if braces else 0)
    return Mark(span, subject, Sensitivity(match[2]), Weight(match[3]), ClaimKind(match[4]))


def _lines(folder: str) -> Iterator[tuple[Path, int, str]]:
    for path in sorted((DATA / folder).glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line.strip() and not line.startswith("#"):
                yield path, number, line.strip()
