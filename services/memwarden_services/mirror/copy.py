"""Keep one folder in step with one workspace."""

from asyncio import to_thread
from dataclasses import replace
from pathlib import Path

from memwarden.db.database import Ledger
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.rules.privacy import scrub
from memwarden_services.mirror import changes, edits, layout, pages
from memwarden_services.mirror.changes import Change
from memwarden_services.mirror.files import Folder
from memwarden_services.mirror.history import History, log_line
from memwarden_services.working_state import routes


class Copy:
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

    async def sync(self) -> None:
        unchecked: set[str] = set()
        if self._seen is None:
            self._seen = await self._open()
            unchecked = self._layout.files | await to_thread(self._folder.pages)
        released = await self.take_edits() | await to_thread(self._folder.missing, self._written)
        while True:
            found, self._seen = await self._ledger.read(changes.since, self._workspace, self._seen)
            for change in found:
                await self._apply(change, released)
                released = set()
            if not found:
                break
        await self._catch_up(released | unchecked)
        working = await self._ledger.read(routes._everyones, self._workspace)
        await to_thread(self._folder.write, layout.STATE, layout.state_page(working).render())

    async def take_edits(self, *, at_once: bool = False) -> set[str]:
        """Propose what was edited. Returns the files whose edits have all been decided since."""
        self.edited = await to_thread(self._folder.edited)
        released = set()
        for file, content in list(self.edited.items()):
            if not (at_once or self._folder.is_quiet(file)):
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

    async def clear(self) -> None:
        await to_thread(self._folder.clear)
        await to_thread(self._history.erase)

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
            found, seen = await self._ledger.read(changes.since, self._workspace, seen)
            if not found:
                return seen
            await to_thread(self._folder.log, [log_line(e) for c in found for e in c.events])

    async def _reload(self) -> set[str]:
        self._layout, after = layout.Layout(), 0
        while memories := await self._ledger.read(changes.page, self._workspace, after):
            for memory in memories:
                self._layout.update(memory["id"], memory)
            after = memories[-1]["number"]
        return self._layout.files | await to_thread(self._folder.pages)

    async def _apply(self, change: Change, files: set[str]) -> None:
        if change.merges_entities:
            files = files | await self._reload()
        found = await self._ledger.read(changes.among, self._workspace, change.memory_ids)
        by_id = {memory["id"]: memory for memory in found}
        files = files.union(*(self._layout.update(i, by_id.get(i)) for i in change.memory_ids))
        written = await self._write(files)
        await to_thread(self._folder.log, [log_line(event) for event in change.events])
        if self.git:
            await to_thread(self._history.record, change, [*written, layout.AUDIT_LOG])

    async def _catch_up(self, files: set[str]) -> None:
        others = {file for file in files if not file.endswith(".md")}
        written = await self._write(files - others) | others
        if self.git and written:
            await to_thread(self._history.catch_up, written)

    async def _write(self, files: set[str]) -> set[str]:
        self._behind |= files
        for file in files:
            relations: list[str] = []
            if self._layout.holds(file) and (entity_id := layout.entity_of(file)):
                relations = await self._ledger.read(changes.relations, entity_id)
            page = self._layout.page(file, relations)
            if await to_thread(self._folder.write, file, page.render() if page else None):
                self._behind.discard(file)
                (self._written.add if page else self._written.discard)(file)
        return files - self._behind

    async def _propose(self, file: str, content: str) -> list[str]:
        found = [
            replace(edit, text=edit.text and scrub(edit.text)[:MAX_CLAIM_CHARS])
            for edit in await to_thread(pages.edits_in, content)
        ]
        store = layout.store_of(file)
        return await self._ledger.write_low_priority(
            edits.take, self._workspace, file, store, found
        )
