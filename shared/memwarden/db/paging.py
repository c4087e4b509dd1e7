"""Keyset paging: a cursor is the sort key of the last row, so deep pages cost no more."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from memwarden.db.transaction import R, Snapshot
from memwarden.errors import InvalidInput
from memwarden.model.base import Page

T = TypeVar("T")

MAX_LIMIT = 1_000
LAST = 2**63 - 1
"""Where a list that runs from newest to oldest starts."""


@dataclass(frozen=True)
class Window:
    limit: int = 100
    cursor: str | None = None

    @property
    def fetch(self) -> int:
        """One row more than is shown tells whether another page follows."""
        return self.limit + 1

    def after(self, *start: int) -> tuple[int, ...]:
        """The key to go on from, or `start` on the first page."""
        if not self.cursor:
            return start
        parts = self.cursor.split(".")
        if len(parts) != len(start) or not all(re.fullmatch("[0-9]{1,18}", p) for p in parts):
            raise InvalidInput("cursor: pass the next_cursor of an earlier page of this list")
        return tuple(map(int, parts))

    def newest(self, db: Snapshot, row_type: type[R], query: str, /, **values: object) -> list[R]:
        """The rows for this page, from a query that ends in its WHERE clause."""
        query += " AND number < :after ORDER BY number DESC LIMIT :limit"
        return db.select(row_type, query, after=self.after(LAST)[0], limit=self.fetch, **values)

    def page(self, rows: list[R], show: Callable[[R], T], *key: str) -> Page[T]:
        shown = rows[: self.limit]
        more = len(rows) > self.limit
        cursor = ".".join(str(shown[-1][name]) for name in key or ("number",)) if more else None
        return Page(items=[show(row) for row in shown], next_cursor=cursor)

    def of(self, items: list[T]) -> Page[T]:
        """A page of a list that is short enough to be read whole."""
        (start,) = self.after(0)
        end = start + self.limit
        return Page(items=items[start:end], next_cursor=str(end) if end < len(items) else None)
