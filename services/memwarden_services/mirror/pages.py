"""Write a page of memories, and read back what someone changed in one.

A page carries its own checksum, and one for each line. So an edit is recognised from the file
alone, and no crash can leave a record elsewhere that disagrees with it.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import yaml

from memwarden.model.ids import digest
from memwarden_services.mirror.edits import Edit

_SPECIAL = re.compile(r"[\\`*\[\]<>#|~^$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|=(?==)|%(?=%)|^[-+]")
_NUMBERED = re.compile(r"^(\d+)([.)])")
_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|<br>")
_FRONT = re.compile(r"\A---\n(.*?)^---$\n?", re.DOTALL | re.MULTILINE)
_CHECKSUM = re.compile(r"\A---\nchecksum: \"(\w+)\"\n")
BULLET = re.compile(r"^\s*(?:[-*+>]|\d+[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?")
_ANCHOR = re.compile(r"\s\^(mem|line)-([0-9a-f]+)\b")
_MEMORY_ID = re.compile(r'(?:\s\^mem-|^  - \{"id": "mem_)([0-9a-f]+)\b')
_ALIAS = re.compile(
    r'^aliases: \[("(?:[^"\\\x00-\x1f]|\\["\\nrt]|\\u[0-9a-f]{4})*")\]$', re.MULTILINE
)
NO_STATEMENT = re.compile(r"#+\s.*|\W*")


@dataclass(frozen=True)
class Line:
    """One list item, with the anchor by which Obsidian can link to it."""

    markdown: str
    about: str | None = None
    """Its row of the front matter, if it is a memory."""

    @classmethod
    def of_memory(cls, memory_id: str, text: str, provenance: dict[str, object]) -> "Line":
        shown = escaped(text)
        about = {"id": memory_id, **provenance, "line": _sum(shown)}
        return cls(f"- {shown} ^{memory_id.replace('_', '-')}", _flow(about))

    @classmethod
    def generated(cls, markdown: str) -> "Line":
        return cls(f"- {markdown} ^line-{_sum(markdown)}")


@dataclass(frozen=True)
class Page:
    title: str
    sections: dict[str, list[Line]]
    properties: dict[str, object] = field(default_factory=dict)

    def render(self) -> str:
        front = [f"{name}: {_flow(value)}" for name, value in self.properties.items()]
        about = [line.about for lines in self.sections.values() for line in lines if line.about]
        front += ["memories:", *(f"  - {each}" for each in about)] if about else []
        body = [f"# {escaped(self.title)}".rstrip()]
        for heading, lines in self.sections.items():
            if lines:
                body += ["", f"## {escaped(heading)}"] if heading else []
                body += ["", *(line.markdown for line in lines)]
        rest = "\n".join([*front, "---", *body, ""])
        return f'---\nchecksum: "{_sum(rest)}"\n{rest}'


def escaped(text: str) -> str:
    """One line that shows as it reads: no link, tag, embed or markup comes of it."""
    lines = (_CONTROL.sub("\ufffd", line) for line in _BREAK.split(text.strip()))
    return _NUMBERED.sub(r"\1\\\2", "<br>".join(_SPECIAL.sub(r"\\\g<0>", line) for line in lines))


def normalised(content: str) -> str:
    """Without the differences that an editor makes by itself when it saves."""
    lines = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return "\n".join(line.rstrip() for line in lines).rstrip() + "\n"


def is_untouched(content: str) -> bool:
    stated = _CHECKSUM.match(content)
    return stated is not None and stated[1] == _sum(content[stated.end() :])


def edits_in(content: str) -> list[Edit]:
    front = _FRONT.match(content)
    written = _line_sums(front[1]) if front else {}
    edits, present = [], set()
    for line in content[front.end() if front else 0 :].split("\n"):
        anchor = _ANCHOR.search(line)
        shown = _shown(line)
        if NO_STATEMENT.fullmatch(shown) and not (anchor and shown):
            continue
        memory_id = f"mem_{anchor[2]}" if anchor and anchor[1] == "mem" else None
        # An editor may drop the anchor and leave the words.
        memory_id = memory_id or next((i for i, s in written.items() if s == _sum(shown)), None)
        present.add(memory_id)
        if _sum(shown) != (written.get(memory_id) if memory_id else anchor and anchor[2]):
            edits.append(Edit(memory_id, _unescaped(shown)))
    return edits + [Edit(memory_id, None) for memory_id in written if memory_id not in present]


def lines_in(content: str) -> list[Edit]:
    return [_read(line) for line in content.split("\n")]


def without(content: str, is_erased: Callable[[Edit], bool]) -> str:
    """An edited page less its erased lines, and less what we derived, which may name anything."""
    alias = _ALIAS.search(content)
    titles = (alias[0], f"# {escaped(json.loads(alias[1]))}") if alias else ()

    def goes(line: str) -> bool:
        anchor = _ANCHOR.search(line)
        derived = anchor and anchor[1] == "line" and anchor[2] == _sum(_shown(line))
        return bool(derived) or line in titles or is_erased(_read(line))

    return "\n".join(line for line in content.split("\n") if not goes(line))


def _read(line: str) -> Edit:
    """Its memory, whether it is a list item or a row of the front matter, and its plain text."""
    own = _MEMORY_ID.search(line)
    return Edit(f"mem_{own[1]}" if own else None, _unescaped(_shown(line)))


def _shown(line: str) -> str:
    return BULLET.sub("", _ANCHOR.sub("", line)).strip()


def _unescaped(shown: str) -> str:
    return _ESCAPED.sub(lambda match: match[1] or "\n", shown)


def _line_sums(front_matter: str) -> dict[str, str]:
    """By memory id. Without them, each line is held against the ledger instead."""
    try:
        listed = yaml.load(front_matter, yaml.BaseLoader)["memories"]  # noqa: S506 - strings only
        return {str(each["id"]): str(each["line"]) for each in listed}
    except (yaml.YAMLError, TypeError, KeyError, RecursionError):
        return {}


def _flow(value: object) -> str:
    """JSON is YAML too, and keeps any text on one line and inside its quotes."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(f"{_CONTROL.pattern}|[\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", text)


def _sum(text: str) -> str:
    return digest(text)[:12]
