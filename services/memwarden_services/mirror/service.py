"""Keep every mirror in step, and make an erase reach all of them."""

import asyncio
import time
from asyncio import to_thread
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from subprocess import TimeoutExpired

import structlog

from memwarden.db.database import Ledger
from memwarden.db.transaction import Row
from memwarden.errors import MemwardenError
from memwarden.hosting.core import Core
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.erasure import Erasable, Erasure
from memwarden.model.mirror import RULES_FILES, MirrorNews
from memwarden.model.names import alias
from memwarden.rules.privacy import scrub, without_private
from memwarden.rules.words import hash_text
from memwarden.runtime.folder import write_private
from memwarden_services.mirror import block, edits, layout, overviews, pages, queries
from memwarden_services.mirror.edits import Edit
from memwarden_services.mirror.folder import Folder, is_quiet
from memwarden_services.mirror.git import History, kept_histories, log_line
from memwarden_services.mirror.queries import Change
from memwarden_services.working_state import routes as working_state

_RETRY_SECONDS = 10
_QUICK_SECONDS, _REST = 0.25, 20
"""Overviews are made whole. If that is not quick, it rests so many times as long afterwards."""

log = structlog.get_logger()


def attach(core: Core) -> None:
    mirrors = Mirrors(core.ledger, core.mirror_news)
    core.loops.append(mirrors.keep_in_step)
    core.erasers.append(mirrors.erase)


def remains(places: list[Row], gone: set[str], holds: Callable[[str], bool]) -> list[str]:
    """The owner's own files and git histories at these mirrors that an erase leaves its words in.

    `gone` has the ids of the erased memories, and the hashes of their texts.
    """

    def is_erased(line: Edit) -> bool:
        return line.memory_id in gone or hash_text(line.text or "") in gone

    def quotes(text: str) -> bool:
        return any(map(holds, set(text.replace("\\", "").splitlines())))

    found = []
    for root in (Path(place["path"]) for place in places):
        if root.name in RULES_FILES:
            found += [str(root)] * quotes(block.without(block.read(root), is_erased))
            continue
        folder = Folder(root)
        edited = folder.edited_or_set_aside()
        left = ((file, pages.without(content, is_erased)) for file, content in edited.items())
        found += [str(root / file) for file, text in chain(left, folder.others()) if quotes(text)]
        found += [str(history) for history in kept_histories(root, quotes)]
    return found


class Copy:
    """Keeps one folder in step with one workspace."""

    def __init__(self, ledger: Ledger, workspace: str, root: Path, *, git: bool) -> None:
        self.git = git
        self.edited: dict[str, str] = {}
        """The files that were edited by hand, with their content."""
        self._ledger = ledger
        self._workspace = workspace
        self._folder = Folder(root)
        self._history = History(root)
        self._layout = layout.Layout()
        self._seen: int | None = None
        self._behind: set[str] = set()
        """Out of date, but left alone because they were edited."""
        self._written: set[str] = set()
        self._taken: dict[tuple[str, str], list[str]] = {}
        self._overviewed: int | None = None
        self._rests_until = 0.0

    async def sync(self) -> None:
        unchecked: set[str] = set()
        if self._seen is None:
            self._seen = await self._open()
            unchecked = self._layout.files | await to_thread(self._folder.pages)
            unchecked |= await to_thread(self._history.tracked) if self.git else set()
        released = await self._take_edits() | await to_thread(self._folder.missing, self._written)
        while True:
            found, self._seen = await self._ledger.read(queries.since, self._workspace, self._seen)
            for change in found:
                await self._apply(change, released, is_last=change is found[-1])
                released = set()
            if not found:
                break
        await self._catch_up(
            {file for file in released | unchecked if not layout.is_overview(file)}
        )
        working = await self._ledger.read(working_state.states_in, self._workspace)
        await to_thread(self._folder.write, layout.STATE, layout.state_page(working).render())

    async def _take_edits(self) -> set[str]:
        """Propose what was edited. Returns the files whose edits have all been decided since."""
        self.edited = await to_thread(self._folder.edited)
        released = set()
        for file, content in list(self.edited.items()):
            if not is_quiet(self._folder.root / file):
                continue
            if (file, content) not in self._taken:
                self._taken[file, content] = await self._propose(file, content)
            made = self._taken[file, content]
            if (made or file in self._behind) and not await self._ledger.read(
                edits.any_waits, made
            ):
                await to_thread(self._folder.set_aside, file, content)
                del self.edited[file]
                released.add(file)
        self._taken = {key: ids for key, ids in self._taken.items() if key in self.edited.items()}
        # Also a file whose edit was taken back, or that was deleted to be rid of one.
        return (released | (self._behind - self.edited.keys())) - {layout.STATE}

    async def clear(self, *, log_too: bool) -> None:
        """Pages that are as we wrote them go whole. One that was edited loses only erased lines."""
        await to_thread(self._folder.clear, log_too=log_too)
        for file, content in (await to_thread(self._folder.edited_or_set_aside)).items():
            gone = await self._ledger.read(edits.erased, self._workspace, pages.lines_in(content))
            if (left := pages.without(content, gone.__contains__)) != content:
                await to_thread(write_private, self._folder.root / file, left)
        await to_thread(self._history.erase, ours_if_empty=self.git)

    async def _open(self) -> int:
        """Returns the id of the last event that needs no commit of its own."""
        await to_thread(self._folder.create)
        if self.git:
            await to_thread(self._history.begin)
        if (seen := self._folder.last_logged()) and not (self.git and self._history.is_empty):
            await self._reload()
            return seen
        seen = await self._log_the_past(seen or 0)
        await self._catch_up({*await self._reload(), layout.AUDIT_LOG, ".gitignore"})
        return seen

    async def _log_the_past(self, seen: int) -> int:
        """What happened before there was a history makes no commits."""
        while True:
            found, seen = await self._ledger.read(queries.since, self._workspace, seen)
            if not found:
                return seen
            await to_thread(self._folder.log, [log_line(e) for c in found for e in c.events])

    async def _reload(self) -> set[str]:
        self._layout, after = layout.Layout(), 0
        while memories := await self._ledger.read(queries.page, self._workspace, after):
            for memory in memories:
                self._layout.update(memory["id"], memory)
            after = memories[-1]["number"]
        return self._layout.files | await to_thread(self._folder.pages)

    async def _apply(self, change: Change, files: set[str], *, is_last: bool) -> None:
        if change.merges_entities:
            files = files | await self._reload()
        found = await self._ledger.read(queries.among, self._workspace, change.memory_ids)
        by_id = {memory["id"]: memory for memory in found}
        files = files.union(*(self._layout.update(i, by_id.get(i)) for i in change.memory_ids))
        written = await self._write(files) | (await self._write_overviews() if is_last else set())
        await to_thread(self._folder.log, [log_line(event) for event in change.events])
        if self.git:
            await to_thread(self._history.record, change, [*written, layout.AUDIT_LOG])

    async def _catch_up(self, files: set[str]) -> None:
        others = {file for file in files if not file.endswith(".md")}
        written = await self._write(files - others) | others | await self._write_overviews()
        if self.git and written:
            await to_thread(self._history.catch_up, written)

    async def _write_overviews(self) -> set[str]:
        latest = await self._ledger.read(overviews.latest_event, self._workspace)
        if latest == self._overviewed or (started := time.monotonic()) < self._rests_until:
            return set()
        contents = await self._ledger.read(overviews.of, self._workspace)
        written = await to_thread(self._folder.write_overviews, contents)
        if (took := time.monotonic() - started) > _QUICK_SECONDS:
            self._rests_until = time.monotonic() + took * _REST
        self._overviewed = latest
        return written

    async def _write(self, files: set[str]) -> set[str]:
        self._behind |= files
        for file in files:
            relations: list[str] = []
            if self._layout.holds(file) and (entity_id := layout.entity_of(file)):
                relations = await self._ledger.read(queries.relations, entity_id)
            page = self._layout.page(file, relations)
            if await to_thread(self._folder.write, file, page.render() if page else None):
                self._behind.discard(file)
                (self._written.add if page else self._written.discard)(file)
        return files - self._behind

    async def _propose(self, file: str, content: str) -> list[str]:
        found = [
            replace(edit, text=edit.text and scrub(edit.text)[:MAX_CLAIM_CHARS])
            for edit in await to_thread(pages.edits_in, without_private(content)[0])
        ]
        store = layout.store_of(file)
        return await self._ledger.write_low_priority(
            edits.take, self._workspace, file, store, found
        )


class Mirrors:
    def __init__(self, ledger: Ledger, news: dict[str, MirrorNews]) -> None:
        self._ledger = ledger
        self._news = news
        self._copies: dict[str, Copy | block.Block] = {}
        self._turn = asyncio.Lock()

    async def keep_in_step(self) -> None:
        async for _ in self._ledger.changes(at_least_every=1, pause=0.5):
            if not await self.sync():
                await asyncio.sleep(_RETRY_SECONDS)

    async def sync(self) -> bool:
        """Returns whether all went well. One folder's trouble leaves the others alone."""
        async with self._turn:
            active = [p for p in await self._ledger.read(queries.everywhere) if p["active"]]
            kept, self._copies = self._copies, {}
            for place in active:
                copy = kept.get(place["path"])
                await self._sync(place, copy if copy and copy.git == place["git"] else None)
            return len(self._copies) == len(active)

    async def erase(self, erasure: Erasure) -> None:
        """Take the erased text out of all that is ours there, and write the mirror afresh."""
        async with self._turn:
            for place in await self._ledger.read(queries.everywhere):
                if erasure.workspace not in (place["mirrored"], alias(place["mirrored"])):
                    continue
                path, whole = place["path"], erasure.kind is Erasable.WORKSPACE
                old = self._copies.pop(path, None) or self._copy_of(place)
                await old.clear(log_too=whole)
                if whole:
                    await self._ledger.write_low_priority(queries.forget, path)
                elif place["active"]:
                    await self._sync(place, None)

    async def _sync(self, place: Row, copy: Copy | block.Block | None) -> None:
        path, copy = place["path"], copy or self._copy_of(place)
        try:
            await copy.sync()
        except (OSError, MemwardenError, TimeoutExpired) as error:
            cause = getattr(error, "strerror", None)
            told = f"Its files cannot be written: {cause.lower()}." if cause else str(error)
            if (news := MirrorNews(error=told)) != self._news.get(path):
                log.error("the mirror failed", workspace=place["mirrored"], error=news.error)
        else:
            self._copies[path] = copy
            news = MirrorNews(synced_at=self._ledger.clock(), edited=sorted(copy.edited))
        self._news[path] = news

    def _copy_of(self, place: Row) -> Copy | block.Block:
        if (path := Path(place["path"])).name in RULES_FILES:
            return block.Block(self._ledger, place["mirrored"], path)
        return Copy(self._ledger, place["mirrored"], path, git=bool(place["git"]))
