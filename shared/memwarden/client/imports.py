"""Preview an import, choose among its items, and commit them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TypedDict, Unpack

from memwarden.client.calls import Call, Operation, route, segment, stated
from memwarden.model.base import Page
from memwarden.model.imports import (
    Band,
    Category,
    Caution,
    ColumnRole,
    Import,
    ImportItem,
    ItemPage,
    ItemState,
    KnownSource,
)

File = IO[bytes] | bytes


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


class Options(TypedDict, total=False):
    """How to read the files, in place of what would be guessed or asked."""

    user: str | None
    per_user: bool | None
    me: Sequence[str]
    columns: Mapping[str, ColumnRole | str]
    header: bool | None
    day_first: bool | None
    encoding: str | None


class ImportOperations:
    @Operation
    def preview_files(
        self,
        files: Mapping[str, File] | Iterable[tuple[str, File]],
        *,
        source: str | None = None,
        **options: Unpack[Options],
    ) -> Call[Import]:
        """Upload files, by name. Nothing in them becomes memory before a commit.

        If they hold several users' memories, the import's `errors` ask for a `user`. With
        `per_user`, each gets an import in the workspace of their name: see `user_imports`.
        """
        named = files.items() if isinstance(files, Mapping) else files
        fields = [(name, (None, value)) for name, value in stated(source=source).items()]
        return _preview(options, files=[*(("file", each) for each in named), *fields])

    @Operation
    def preview_path(
        self, path: str, *, source: str | None = None, **options: Unpack[Options]
    ) -> Call[Import]:
        """Have the service read a file or folder of its own machine, and keep it for syncing."""
        return _preview(options, stated(path=path, source=source))

    @Operation
    def preview_data(
        self,
        data: object,
        *,
        name: str | None = None,
        source: str | None = None,
        **options: Unpack[Options],
    ) -> Call[Import]:
        """Preview a file's text, or its parsed JSON."""
        return _preview(options, stated(data=data, name=name, source=source))

    @route("GET", "/api/harvest/imports/{import_id}", "import")
    def import_outcome(self, import_id: str, *, wait: float = 60) -> Import:
        """How an import stands. Waits up to `wait` seconds while it is being processed."""

    @route("GET", "/api/harvest/imports")
    def imports(self, *, limit: int | None = None, cursor: str | None = None) -> Page[Import]:
        """Imports, newest first."""

    @route("GET", "/api/harvest/imports/{import_id}/users")
    def user_imports(
        self, import_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[Import]:
        """Those that an import with `per_user` made, each in its user's workspace."""

    @route("GET", "/api/harvest/imports/{import_id}/items")
    def import_items(
        self,
        import_id: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        offset: int | None = None,
        **filters: Unpack[Filters],
    ) -> ItemPage:
        """What an import would add."""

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

    @route("POST", "/api/harvest/imports/{import_id}/reject", "import")
    def reject_import_items(self, import_id: str, ids: Sequence[str]) -> Import:
        """Their source is not asked about them again."""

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

    @route("POST", "/api/harvest/imports/{import_id}/undo", "import")
    def undo_import(self, import_id: str, *, wait: float = 30) -> Import:
        """Return all that an import committed to its preview."""

    @route("POST", "/api/harvest/imports/{import_id}/cancel", "import")
    def cancel_import(self, import_id: str) -> Import:
        """Stop it. What it has found so far stays as a preview."""

    @route("POST", "/api/harvest/imports/{import_id}/retry", "import")
    def retry_import(self, import_id: str) -> Import:
        """Try again what failed, or was cancelled."""

    @route("DELETE", "/api/harvest/imports/{import_id}")
    def discard_import(self, import_id: str) -> None:
        """Delete all of an import that is neither committed nor rejected."""

    @route("GET", "/api/harvest/sources")
    def sources(self, *, limit: int | None = None, cursor: str | None = None) -> Page[KnownSource]:
        """The files and folders that have been imported."""

    @route("PATCH", "/api/harvest/sources/{source_id}")
    def rename_source(self, source_id: str, name: str) -> KnownSource:
        """Give a known source another name."""

    @route("DELETE", "/api/harvest/sources/{source_id}")
    def remove_source(self, source_id: str) -> None:
        """Take a source off the list. Its imports and their memories stay."""

    @route("POST", "/api/harvest/sources/{source_id}/sync", "import")
    def sync_source(self, source_id: str) -> Import:
        """Read a source again, as a new import of only what is new."""


def _preview(options: Options, body: object = None, files: object = None) -> Call[Import]:
    column = [f"{name}={role}" for name, role in options.get("columns", {}).items()]
    params = {**options, "columns": None, "column": column}
    return Call("POST", "/api/harvest/preview", Import, "import", params, body, files=files)


def _path(import_id: str) -> str:
    return f"/api/harvest/imports/{segment(import_id)}"
