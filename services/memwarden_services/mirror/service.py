"""Keep every mirror in step, and make an erase reach all of them."""

import asyncio
from pathlib import Path
from subprocess import TimeoutExpired

import structlog

from memwarden.db.database import Ledger
from memwarden.db.transaction import Row
from memwarden.errors import MemwardenError
from memwarden.hosting.core import Core
from memwarden.model.erasure import Erasable, Erasure
from memwarden.model.mirror import MirrorNews
from memwarden_services.mirror import places
from memwarden_services.mirror.copy import Copy

_RETRY_SECONDS = 10

log = structlog.get_logger()


def attach(core: Core) -> None:
    mirrors = Mirrors(core.ledger, core.mirror_news)
    core.loops.append(mirrors.keep_in_step)
    core.erasers.append(mirrors.erase)


class Mirrors:
    def __init__(self, ledger: Ledger, news: dict[str, MirrorNews]) -> None:
        self._ledger = ledger
        self._news = news
        self._copies: dict[str, Copy] = {}
        self._turn = asyncio.Lock()

    async def keep_in_step(self) -> None:
        async for _ in self._ledger.changes(at_least_every=1, pause=0.5):
            if not await self.sync():
                await asyncio.sleep(_RETRY_SECONDS)

    async def sync(self) -> bool:
        """Returns whether all went well. One folder's trouble leaves the others alone."""
        async with self._turn:
            active = [p for p in await self._ledger.read(places.everywhere) if p["active"]]
            kept, self._copies = self._copies, {}
            for place in active:
                copy = kept.get(place["path"])
                await self._sync(place, copy if copy and copy.git == place["git"] else None)
            return len(self._copies) == len(active)

    async def erase(self, erasure: Erasure) -> None:
        """Write the mirror afresh. What was edited into it is first made safe as proposals."""
        async with self._turn:
            for place in await self._ledger.read(places.everywhere):
                if place["mirrored"] != erasure.workspace:
                    continue
                path, whole = place["path"], erasure.kind is Erasable.WORKSPACE
                old = self._copies.pop(path, None) or self._copy_of(place)
                if not whole:
                    await old.take_edits(at_once=True)
                await old.clear()
                if whole:
                    await self._ledger.write_low_priority(places.forget, path)
                elif place["active"]:
                    await self._sync(place, None)

    async def _sync(self, place: Row, copy: Copy | None) -> None:
        path, copy = place["path"], copy or self._copy_of(place)
        try:
            await copy.sync()
        except (OSError, MemwardenError, TimeoutExpired) as error:
            if (news := MirrorNews(error=str(error))) != self._news.get(path):
                log.error("the mirror failed", workspace=place["mirrored"], error=news.error)
        else:
            self._copies[path] = copy
            news = MirrorNews(synced_at=self._ledger.clock(), edited=sorted(copy.edited))
        self._news[path] = news

    def _copy_of(self, place: Row) -> Copy:
        return Copy(self._ledger, place["mirrored"], Path(place["path"]), git=bool(place["git"]))
