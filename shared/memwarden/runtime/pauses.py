"""When nothing is to be stored. It is a file, so that it holds while the service is down."""

import json
import math
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from memwarden.errors import Conflict
from memwarden.model.ids import digest
from memwarden.runtime.folder import DataFolder, write_private

EVERYWHERE = ""
"""No workspace can be called this."""


class Pauses:
    def __init__(self, data: DataFolder) -> None:
        self._data = data
        self._spans: dict[str, tuple[float, float]] = {}
        """Each workspace's last pause. One that has ended still tells which turns were in it.

        They go by a hash of the name, which may be a person's and must not outlive an erase.
        """
        with suppress(FileNotFoundError):
            self._spans = json.loads(data.pauses.read_bytes())

    def cover(self, workspaces: Iterable[str], moment: str | None = None) -> bool:
        at = datetime.fromisoformat(moment).timestamp() if moment else time.time()
        return any(since <= at < until for since, until in self._spans_over(workspaces))

    def until(self, workspaces: Iterable[str]) -> datetime | None:
        """When the pause that covers them ends, if there is one and it has an end."""
        end = max(until for _, until in self._spans_over(workspaces))
        return datetime.fromtimestamp(end, UTC) if time.time() < end < math.inf else None

    def refuse(self, *workspaces: str) -> None:
        if self.cover(workspaces):
            raise Conflict("Nothing was stored: the person has paused memwarden.")

    def begin(self, workspaces: Iterable[str], until: datetime | None) -> None:
        now, end = time.time(), until.timestamp() if until else math.inf
        for name in map(digest, workspaces):
            since, earlier_end = self._spans.get(name, (0, 0))
            self._spans[name] = (since if earlier_end > now else now, end)
        self._save()

    def end(self, workspaces: Iterable[str] | None) -> None:
        """With None, all of them."""
        named = self._spans if workspaces is None else map(digest, workspaces)
        for name in self._spans.keys() & named:
            since, until = self._spans[name]
            self._spans[name] = (since, min(until, time.time()))
        self._save()

    def _spans_over(self, workspaces: Iterable[str]) -> list[tuple[float, float]]:
        return [self._spans.get(digest(name), (0, 0)) for name in (EVERYWHERE, *workspaces)]

    def _save(self) -> None:
        self._data.create()
        write_private(self._data.pauses, json.dumps(self._spans))
