"""Preview an import, choose among its items, and commit them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TypedDict, Unpack

from memwarden.client.calls import Call, Operation, segment, stated
from memwarden.model.base import Page
from memwarden.model.imports import (
    Band,
    Category,
    Caution,
    Import,
    ImportItem,
    ItemPage,
    ItemState,
    KnownSource,
)

File = IO[bytes] | bytes
_PREVIEW = "/api/harvest/preview"


class Filters(TypedDict, total=False):
    """Every field that is given must match."""

    q: str
    category: Category | str
    source: str
    band: Band
    min_confidence: float
    caution: Caution | str
    duplicate: bool
    selected: bool
    state: ItemState


class Edit(TypedDict, total=False):
    text: str
    confidence: float
    category: Category | str
    selected: bool


class ImportOperations:
    @Operation
    def preview_files(
        self,
        files: Mapping[str, File] | Iterable[tuple[str, File]],
        *,
        source: str | None = None,
        user: str | None = None,
    ) -> Call[Import]:
        """Upload files, by name. Nothing in them becomes memory before a commit.

        If they hold several users' memories, the import's `errors` ask for a `user`.
        """
        named = files.items() if isinstance(files, Mapping) else files
        fields = [(name, (None, value)) for name, value in stated(source=source).items()]
        form = [*(("file", each) for each in named), *fields]
        return Call("POST", _PREVIEW, Import, "import", {"user": user}, files=form)

    @Operation
    def preview_path(
        self, path: str, *, source: str | None = None, user: str | None = None
    ) -> Call[Import]:
        """Have the service read a file or folder of its own machine, and keep it for syncing."""
        return Call(
            "POST",
            _PREVIEW,
            Import,
            "import",
            {"user": user},
            body=stated(path=path, source=source),
        )

    @Operation
    def preview_data(
        self,
        data: object,
        *,
        name: str | None = None,
        source: str | None = None,
        user: str | None = None,
    ) -> Call[Import]:
        """Preview a file's text, or its parsed JSON."""
        body = stated(data=data, name=name, source=source)
        return Call("POST", _PREVIEW, Import, "import", {"user": user}, body=body)

    @Operation
    def import_outcome(self, import_id: str, *, wait: float = 60) -> Call[Import]:
        """How an import stands. Waits up to `wait` seconds while it is being processed."""
        return Call("GET", _path(import_id), Import, "import", {"wait": wait})

    @Operation
    def imports(self, *, limit: int | None = None, cursor: str | None = None) -> Call[Page[Import]]:
        """Imports, newest first."""
        params = stated(limit=limit, cursor=cursor)
        return Call("GET", "/api/harvest/imports", Page[Import], params=params)

    @Operation
    def import_items(
        self,
        import_id: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        offset: int | None = None,
        **filters: Unpack[Filters],
    ) -> Call[ItemPage]:
        """What an import would add."""
        params = stated(limit=limit, cursor=cursor, offset=offset, **filters)
        return Call("GET", f"{_path(import_id)}/items", ItemPage, params=params)

    @Operation
    def edit_import_item(
        self, import_id: str, item_id: str, **edit: Unpack[Edit]
    ) -> Call[ImportItem]:
        """Change an item before it is committed."""
        path = f"{_path(import_id)}/items/{segment(item_id)}"
        return Call("PATCH", path, ImportItem, "item", body=edit)

    @Operation
    def select_import_items(
        self,
        import_id: str,
        *,
        ids: Sequence[str] | None = None,
        where: Filters | None = None,
        selected: bool = True,
    ) -> Call[Import]:
        """Select or unselect `ids`, or the items that match `where`."""
        body = stated(selected=selected, ids=ids, filter=where)
        return Call("POST", f"{_path(import_id)}/selection", Import, "import", body=body)

    @Operation
    def reject_import_items(self, import_id: str, ids: Sequence[str]) -> Call[Import]:
        """Their source is not asked about them again."""
        return Call("POST", f"{_path(import_id)}/reject", Import, "import", body={"ids": ids})

    @Operation
    def commit_import(
        self,
        import_id: str,
        *,
        ids: Sequence[str] | None = None,
        where: Filters | None = None,
        wait: float = 30,
    ) -> Call[Import]:
        """Commit `ids`, or the items that match `where`; with neither, those that are selected."""
        body = stated(import_id=import_id, selected_ids=ids, filter=where)
        return Call("POST", "/api/harvest/commit", Import, "import", {"wait": wait}, body)

    @Operation
    def undo_import(self, import_id: str, *, wait: float = 30) -> Call[Import]:
        """Return all that an import committed to its preview."""
        return Call("POST", f"{_path(import_id)}/undo", Import, "import", {"wait": wait})

    @Operation
    def cancel_import(self, import_id: str) -> Call[Import]:
        """Stop it. What it has found so far stays as a preview."""
        return Call("POST", f"{_path(import_id)}/cancel", Import, "import")

    @Operation
    def retry_import(self, import_id: str) -> Call[Import]:
        """Try again what failed, or was cancelled."""
        return Call("POST", f"{_path(import_id)}/retry", Import, "import")

    @Operation
    def discard_import(self, import_id: str) -> Call[None]:
        """Delete all of an import that is neither committed nor rejected."""
        return Call("DELETE", _path(import_id))

    @Operation
    def sources(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> Call[Page[KnownSource]]:
        """The files and folders that have been imported."""
        params = stated(limit=limit, cursor=cursor)
        return Call("GET", "/api/harvest/sources", Page[KnownSource], params=params)

    @Operation
    def sync_source(self, source_id: str) -> Call[Import]:
        """Read a source again, as a new import of only what is new."""
        return Call("POST", f"/api/harvest/sources/{segment(source_id)}/sync", Import, "import")


def _path(import_id: str) -> str:
    return f"/api/harvest/imports/{segment(import_id)}"
