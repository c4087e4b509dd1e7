"""Write exported claims as JSON Lines, Markdown, CSV or the MCP memory server's file."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import ClassVar

from memwarden.model.export import ExportedClaim, ExportedMemory
from memwarden.model.imports import ExportFormat

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=]|(?<=\d)[.)](?=\s)")
_FORMULA = re.compile(r"[\s\u200b-\u200f\ufeff]*[=+\-@＝＋－＠]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


class Writer:
    """Is given the claims a page at a time."""

    media_type: ClassVar[str]
    suffix: ClassVar[str]
    complete: ClassVar[bool] = False
    """Whether it takes every claim with its history, or only current memories."""

    def opening(self, _workspace: str) -> str:
        return ""

    def page(self, claims: list[ExportedClaim]) -> str:
        raise NotImplementedError

    def closing(self) -> Iterable[str]:
        return ()


class JsonLines(Writer):
    media_type, suffix, complete = "application/jsonl", "jsonl", True

    def page(self, claims: list[ExportedClaim]) -> str:
        return "".join(_json_line(claim.model_dump(mode="json")) for claim in claims)


class Markdown(Writer):
    media_type, suffix = "text/markdown", "md"

    def opening(self, workspace: str) -> str:
        return f"# Memories of {_literal(workspace)}\n\n"

    def page(self, claims: list[ExportedClaim]) -> str:
        return "".join(f"- {_literal(c.text)} *({_literal(_note(c))})*\n" for c in claims)


class Spreadsheet(Writer):
    media_type, suffix = "text/csv", "csv"

    def opening(self, _workspace: str) -> str:
        # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
        headings = "id memory about speaker date confidence review_status tags expires_at sources"
        return "\ufeff" + _csv([headings.split()])

    def page(self, claims: list[ExportedClaim]) -> str:
        return _csv(_cells(claim, claim.memory) for claim in claims if claim.memory)


class McpMemory(Writer):
    """Its file has one line for each entity, so it is written only at the end."""

    media_type, suffix = "application/jsonl", "mcp.jsonl"

    def __init__(self) -> None:
        self._observations: dict[str, list[str]] = {}
        self._types: dict[str, str] = {}

    def page(self, claims: list[ExportedClaim]) -> str:
        for claim in claims:
            self._observations.setdefault(claim.entity_name, []).append(claim.text)
            self._types[claim.entity_name] = claim.entity_type
        return ""

    def closing(self) -> Iterable[str]:
        for name, observations in self._observations.items():
            kind = self._types[name]
            yield _json_line(
                {"type": "entity", "name": name, "entityType": kind, "observations": observations}
            )


WRITERS: dict[ExportFormat, type[Writer]] = {
    "jsonl": JsonLines,
    "markdown": Markdown,
    "csv": Spreadsheet,
    "mcp": McpMemory,
}


def _json_line(value: object) -> str:
    """Readable in any script, but with nothing that a line splitter or a terminal acts on."""
    line = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _CONTROLS.sub(lambda found: json.dumps(found[0])[1:-1], line) + "\n"


def _note(claim: ExportedClaim) -> str:
    own = claim.sources[0]
    facts = (
        claim.memory.review_status if claim.memory else None,
        own.speaker and f"said by {own.speaker}",
        own.said_at.date().isoformat() if own.said_at else None,
        f"{own.kind}: {own.ref}" if own.ref else own.kind,
    )
    return ", ".join(filter(None, facts))


def _literal(text: str) -> str:
    return _MARKUP.sub(lambda found: f"\\{found[0]}", _CONTROLS.sub(" ", text).strip())


def _cells(claim: ExportedClaim, memory: ExportedMemory) -> list[object]:
    own = claim.sources[0]
    return [
        claim.id,
        claim.text,
        claim.entity_name,
        own.speaker,
        own.said_at and own.said_at.isoformat(),
        memory.confidence,
        memory.review_status,
        ", ".join(memory.metadata.tags),
        memory.expires_at and memory.expires_at.isoformat(),
        ", ".join(dict.fromkeys(source.ref or source.kind for source in claim.sources)),
    ]


def _csv(rows: Iterable[Iterable[object]]) -> str:
    """Every cell is quoted, so that none falls apart where the separator is a semicolon."""
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(map(_inert, row) for row in rows)
    return buffer.getvalue()


def _inert(cell: object) -> str:
    text = _CONTROLS.sub(" ", "" if cell is None else str(cell))
    return f"'{text}" if _FORMULA.match(text) else text
