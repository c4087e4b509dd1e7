"""Forget, move or copy many memories at once."""

from collections.abc import Sequence
from datetime import date

from memwarden.client.calls import route
from memwarden.model.bulk import BulkResult, Selected


class BulkOperations:
    @route("POST", "/api/bulk/preview", query=("limit",))
    def select_memories(
        self,
        *,
        topic: str | None = None,
        source: str | None = None,
        person: str | None = None,
        since: date | None = None,
        until: date | None = None,
        limit: int | None = None,
    ) -> Selected:
        """The live memories that fit all that is given. Nothing is changed."""

    @route("POST", "/api/bulk/forget")
    def forget_memories(self, ids: Sequence[str], *, reason: str | None = None) -> BulkResult:
        """Archive them all in one decision."""

    @route("POST", "/api/bulk/copy")
    def copy_memories(
        self, ids: Sequence[str], to: str, *, reason: str | None = None
    ) -> BulkResult:
        """Give another workspace the same memories, with their sources."""

    @route("POST", "/api/bulk/move")
    def move_memories(
        self, ids: Sequence[str], to: str, *, reason: str | None = None
    ) -> BulkResult:
        """Copy them, and archive them here. One undo reverses both."""
