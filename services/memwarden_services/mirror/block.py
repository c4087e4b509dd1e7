"""A team's rules, as a marked block in a file that agents read, such as `AGENTS.md`.

A line is known by a checksum of its words, and not by an id, so colleagues who each run memwarden
write the same block. The closing mark lists the checksums, which shows what was deleted.
"""

import re
from asyncio import to_thread
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from memwarden.db.database import Ledger
from memwarden.db.transaction import Snapshot
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.ids import digest
from memwarden.model.memory import Store
from memwarden.rules.privacy import scrub, without_private
from memwarden_services.memories.queries import CURRENT
from memwarden_services.mirror import edits
from memwarden_services.mirror.edits import Edit
from memwarden_services.mirror.folder import is_quiet
from memwarden_services.mirror.pages import BULLET, NO_STATEMENT

_BEGIN = "<!-- memwarden:begin Approved rules. An edit here is reviewed before it counts. -->"
_BLOCK = re.compile(r"(?ms)^<!-- memwarden:begin [^\n]*\n(.*?)^<!-- memwarden:end([ \w]*)-->")
_ANCHOR = re.compile(r"\s*<!-- ([0-9a-f]{6}) -->")
_UNMERGED = re.compile(r"(?m)^(?:<{7}|>{7}) ")


class Block:
    git = False

    def __init__(self, ledger: Ledger, workspace: str, path: Path) -> None:
        self.edited: dict[str, str] = {}
        self._ledger, self._workspace, self._path = ledger, workspace, path

    async def sync(self) -> None:
        """A file without the marks, as on another branch, is left alone. So is one in a merge."""
        content, self.edited = await to_thread(read, self._path), {}
        if not (block := _BLOCK.search(content)) or _UNMERGED.search(content):
            return
        rules = await self._ledger.read(_rules, self._workspace)
        lines, listed = _lines(without_private(block[1])[0]), block[2].split()
        if changes := await self._ledger.read(_changes, self._workspace, rules, lines, listed):
            self.edited = {self._path.name: content}
            if not is_quiet(self._path):
                return
            made = await self._ledger.write_low_priority(
                edits.take, self._workspace, self._path.name, Store.PROCEDURAL, changes
            )
            if await self._ledger.read(edits.any_waits, made):
                return
        order = [each for each in dict.fromkeys([*listed, *rules]) if each in rules]
        body = [f"- {rules[each].text} <!-- {each} -->" for each in order]
        text = _newline(content).join(
            [_BEGIN, *body, " ".join(["<!-- memwarden:end", *order, "-->"])]
        )
        self.edited = {}
        await to_thread(
            self._write, content, content[: block.start()] + text + content[block.end() :]
        )

    async def clear(self, *, log_too: bool) -> None:
        """Take out the erased lines; with `log_too`, as for a whole workspace, all of ours."""
        content = await to_thread(read, self._path)
        said = [
            Edit(None, text) for block in _BLOCK.findall(content) for _, text in _lines(block[0])
        ]
        gone = await self._ledger.read(edits.erased, self._workspace, said)
        await to_thread(self._write, content, without(content, gone.__contains__, all_ours=log_too))

    def _write(self, found: str, content: str) -> None:
        if content != found and read(self._path) == found:
            self._path.write_bytes(content.encode(errors="surrogateescape"))


def begin(path: Path) -> None:
    """Add an empty block at the end, unless the file has one."""
    if not _BLOCK.search(content := read(path)):
        gap = [""] * (2 - content.endswith("\n")) if content else []
        with path.open("a", newline="") as file:
            file.write(_newline(content).join([*gap, _BEGIN, "<!-- memwarden:end -->", ""]))


def read(path: Path) -> str:
    """Bytes that are not UTF-8 are written back as they were."""
    return path.read_bytes().decode(errors="surrogateescape") if path.is_file() else ""


def without(content: str, is_erased: Callable[[Edit], bool], *, all_ours: bool = False) -> str:
    def stays(line: str) -> bool:
        return not any((all_ours and own) or is_erased(Edit(None, x)) for own, x in _lines(line))

    def cleared(block: re.Match[str]) -> str:
        kept = "".join(filter(stays, block[1].splitlines(keepends=True)))
        gone = set(_ANCHOR.findall(block[1])) - set(_ANCHOR.findall(kept))
        listed = [each for each in block[2].split() if each not in gone]
        opening = content[block.start() : block.start(1)]
        return opening + kept + " ".join(["<!-- memwarden:end", *listed, "-->"])

    return _BLOCK.sub(cleared, content)


def _rules(db: Snapshot, workspace: str) -> dict[str, Edit]:
    """By checksum. What is sensitive, or is about the person, is not the team's."""
    rows = db.execute(
        f"""
        SELECT m.id, m.text FROM memories AS m JOIN proposals AS p USING (number)
        WHERE m.workspace = :workspace AND {CURRENT} AND m.review_status = 'approved'
            AND p.sensitivity = 'none' AND json_extract(m.metadata, '$.everywhere') IS NOT 1
            AND (m.store IN ('procedural', 'vault')
                OR p.kind IN ('instruction', 'convention', 'decision', 'preference'))
        ORDER BY m.number
        """,
        workspace=workspace,
    )
    return {_sum(text): Edit(memory_id, _shown(text)) for memory_id, text in rows}


def _changes(
    db: Snapshot,
    workspace: str,
    rules: dict[str, Edit],
    lines: list[tuple[str, str]],
    listed: list[str],
) -> list[Edit]:
    present = {each for anchor, text in lines for each in (anchor, _sum(text))}
    others = [(anchor, text) for anchor, text in lines if _sum(text) not in rules]
    earlier = _once_believed(db, workspace) if others else set()
    changed = [
        Edit(rules[anchor].memory_id if anchor in rules else None, scrub(text)[:MAX_CLAIM_CHARS])
        for anchor, text in others
        if not (anchor == _sum(text) and anchor in earlier)
        and not edits.erased(db, workspace, [Edit(None, text)])
    ]
    deleted = (rules[each] for each in listed if each in rules and each not in present)
    return changed + [replace(rule, text=None) for rule in deleted]


def _once_believed(db: Snapshot, workspace: str) -> set[str]:
    texts = db.column(
        """
        SELECT json_extract(e.after, '$.text') FROM memories AS m
        JOIN effects AS e ON e.target_id = m.id WHERE m.workspace = :workspace
        """,
        workspace=workspace,
    )
    return set(map(_sum, filter(None, texts)))


def _lines(body: str) -> list[tuple[str, str]]:
    """Each one's anchor, if it has one, and its words."""
    found = []
    for line in body.splitlines():
        text = _shown(BULLET.sub("", _ANCHOR.sub("", line)))
        if not NO_STATEMENT.fullmatch(text):
            found.append((anchor[1] if (anchor := _ANCHOR.search(line)) else "", text))
    return found


def _shown(text: str) -> str:
    """On one line, where it can neither hide anything nor pose as a mark."""
    words = "".join(c if c.isprintable() else " " for c in text).split()
    return " ".join(words).replace("<!--", "&lt;!--")


def _sum(text: str) -> str:
    return digest(_shown(text))[:6]


def _newline(content: str) -> str:
    return "\r\n" if "\r\n" in content else "\n"
