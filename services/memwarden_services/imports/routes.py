"""Preview an import, go through its items, and commit those that are wanted."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Annotated, Any, get_args
from weakref import WeakValueDictionary

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, ValidationError
from sse_starlette import EventSourceResponse, ServerSentEvent

from memwarden.db.paging import MAX_LIMIT, Window
from memwarden.db.transaction import Row
from memwarden.errors import Conflict, InvalidInput
from memwarden.http.context import Member, Owner, Paged, RequestContext, Reviewer, Wait
from memwarden.ledger import tokens
from memwarden.model.base import Page
from memwarden.model.ids import random_id
from memwarden.model.imports import (
    ColumnRole,
    CommitRequest,
    FileOptions,
    Import,
    ImportAnswer,
    ImportStatus,
    ItemAnswer,
    ItemEdit,
    ItemFilter,
    ItemPage,
    KnownSource,
    Phase,
    PreviewRequest,
    Progress,
    ReadOptions,
    RejectRequest,
    SelectionRequest,
    SourceEdit,
)
from memwarden_services.imports import (
    clearing,
    committing,
    inputs,
    items,
    per_user,
    phases,
    summaries,
)
from memwarden_services.imports.uploads import Uploads, inputs_of

_PATIENCE = 30
"""How long a commit, an undo or a discard holds its answer, unless `wait` says otherwise."""
_ROWS_PER_WRITE = 1_000
_SEND_PATIENCE = 30

_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"type": "object", "properties": {"file": _FILES, "source": {"type": "string"}}}
_JSON = PreviewRequest.model_json_schema()
_PREVIEW_BODY: dict[str, Any] = {
    "required": True,
    "content": {"multipart/form-data": {"schema": _FORM}, "application/json": {"schema": _JSON}},
}

router = APIRouter(prefix="/api/harvest", tags=["imports"])
_commit_locks = WeakValueDictionary[str, asyncio.Lock]()
"""Marking takes several writes, and a second request must not overwrite the first one's marks."""


class ItemQuery(ItemFilter):
    workspace: str | None = None
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 100
    cursor: str | None = None
    offset: Annotated[int, Query(ge=0, lt=10**9)] = 0


class PreviewQuery(FileOptions):
    workspace: str | None = None
    retry: str | None = Field(default=None, description="Add the files to this import.")
    column: list[str] = Field(default=[], description="NAME=ROLE, for a column of a sheet.")

    def options(self) -> ReadOptions:
        columns = dict(each.rpartition("=")[::2] for each in self.column)
        try:
            return ReadOptions(
                columns=columns, **self.model_dump(include=set(FileOptions.model_fields))
            )
        except ValidationError:
            roles = ", ".join(get_args(ColumnRole))
            raise InvalidInput(
                f"column: give up to 100 as NAME=ROLE, with one of {roles}"
            ) from None


@router.post("/preview", status_code=202, openapi_extra={"requestBody": _PREVIEW_BODY})
async def preview(
    request: Request,
    call: Member,
    query: Annotated[PreviewQuery, Query()],
) -> ImportAnswer:
    """Answers once the files are on disk. Nothing in them becomes memory before a commit."""
    retry, options = query.retry, query.options()
    which = (call.workspace, retry or "", call.caller)
    if retry:
        await call.ledger.read(phases.idle, *which)
    with _uploads(call).arrival() as arrival:
        given = [replace(each, options=options) for each in await inputs_of(request, call, arrival)]
        if retry:
            await call.ledger.write(inputs.retry, *which, given)
        import_id = retry or await call.write(inputs.open_import, call.caller, given)
    return await _answer(call, import_id)


@router.get("/imports")
async def list_imports(call: Member, window: Paged) -> Page[Import]:
    """Newest first. Others than reviewers see only their own."""
    return await call.read(summaries.listed, window, call.caller)


@router.get("/imports/{import_id}")
async def get_import(call: Member, import_id: str, wait: Wait = 0) -> ImportAnswer:
    return await _answer(call, import_id, wait)


@router.get("/imports/{import_id}/users")
async def list_users_imports(call: Member, import_id: str, window: Paged) -> Page[Import]:
    """With `per_user`: the import that it made in each user's workspace."""
    return await call.read(per_user.listed, import_id, window, call.caller)


@router.get("/imports/{import_id}/items")
async def list_items(
    call: Reviewer, import_id: str, query: Annotated[ItemQuery, Query()]
) -> ItemPage:
    wanted = ItemFilter(**query.model_dump(include=set(ItemFilter.model_fields)))
    which, window = (call.workspace, import_id, call.caller), Window(query.limit, query.cursor)
    return await call.ledger.read(items.listed, *which, wanted, window, query.offset)


@router.patch("/imports/{import_id}/items/{item_id}")
async def edit_item(call: Reviewer, import_id: str, item_id: str, edit: ItemEdit) -> ItemAnswer:
    item = await call.write(items.edit, import_id, item_id, call.caller, edit)
    return ItemAnswer(item=item)


@router.post("/imports/{import_id}/selection")
async def select(call: Reviewer, import_id: str, asked: SelectionRequest) -> ImportAnswer:
    found = await _open_items(call, import_id, asked.ids, asked.filter)
    await _mark(call, found, chosen=asked.selected)
    return await _answer(call, import_id)


@router.post("/imports/{import_id}/reject")
async def reject(call: Reviewer, import_id: str, asked: RejectRequest) -> ImportAnswer:
    """They are never asked again from the same source. Each is a decision that can be undone."""
    batch_id = random_id("batch")
    for item in await _open_items(call, import_id, asked.ids, None):
        await call.write(committing.reject, call.caller, batch_id, item["id"])
    return await _answer(call, import_id)


@router.post("/commit")
async def commit(
    call: Reviewer, asked: CommitRequest, response: Response, wait: Wait = _PATIENCE
) -> ImportAnswer:
    """Commit the open items among those named. 202 if it is still going on after `wait`."""
    import_id, request = asked.import_id, random_id("commit")
    async with _commit_locks.setdefault(import_id, asyncio.Lock()):
        await _wait_out(call, import_id, wait, only=Phase.COMMITTING)
        stored = ItemFilter(selected=True) if asked.selected_ids is None else None
        found = await _open_items(call, import_id, asked.selected_ids, asked.filter or stored)
        if found and asked.count not in (None, len(found)):
            raise Conflict(f"The selection has changed: it now holds {len(found):,} items.")
        if found:
            await _mark(call, found, request=request)
            await call.write(committing.begin, import_id, call.caller, request, len(found))
    return await _outcome(call, import_id, response, wait)


@router.post("/imports/{import_id}/undo")
async def undo(
    call: Reviewer, import_id: str, response: Response, wait: Wait = _PATIENCE
) -> ImportAnswer:
    """Return all that it committed to the preview. 409 names a decision that depends on it."""
    which = (call.workspace, import_id, call.caller)
    await _wait_out(call, import_id, wait, only=Phase.UNDOING)
    if size := await call.ledger.read(committing.check_undo, *which):
        await call.ledger.write(committing.begin_undo, *which, size)
    return await _outcome(call, import_id, response, wait)


@router.post("/imports/{import_id}/cancel")
async def cancel(call: Reviewer, import_id: str, wait: Wait = 0) -> ImportAnswer:
    """Stop what is under way. What was extracted stays a preview; what was committed stays."""
    await call.write(clearing.cancel, import_id, call.caller)
    await _uploads(call).sweep(call.ledger)
    return await _answer(call, import_id, wait)


@router.post("/imports/{import_id}/retry", status_code=202)
async def retry_import(call: Reviewer, import_id: str) -> ImportAnswer:
    """Read failed paths again, and extract again what the workers gave up on."""
    await call.write(inputs.retry, import_id, call.caller, [])
    return await _answer(call, import_id)


@router.delete("/imports/{import_id}", status_code=204)
async def discard(call: Reviewer, import_id: str, wait: Wait = _PATIENCE) -> None:
    """Delete all of it that is neither committed nor rejected."""
    await call.write(clearing.discard, import_id, call.caller)
    await _uploads(call).sweep(call.ledger)
    await _wait_out(call, import_id, wait)


@router.get("/sources")
async def list_sources(call: Reviewer, window: Paged) -> Page[KnownSource]:
    return await call.read(inputs.known_sources, window, call.caller)


@router.patch("/sources/{source_id}")
async def rename_source(call: Reviewer, source_id: str, edit: SourceEdit) -> KnownSource:
    return await call.write(inputs.rename, source_id, call.caller, edit.name)


@router.delete("/sources/{source_id}", status_code=204)
async def remove_source(call: Reviewer, source_id: str) -> None:
    """Take it off the list. Its imports and their memories stay."""
    await call.write(inputs.remove, source_id)


@router.post("/sources/{source_id}/sync", status_code=202)
async def sync(call: Owner, source_id: str) -> ImportAnswer:
    """Read it again, as a new import of only what is new."""
    import_id = await call.write(inputs.sync, source_id, call.caller)
    return await _answer(call, import_id)


@router.get("/progress", response_class=EventSourceResponse)
async def stream_progress(call: Member, import_id: str | None = None) -> EventSourceResponse:
    """IMPORT_PROGRESS for each import that moves, or only for `import_id`, beginning with now."""
    if import_id:
        await call.read(phases.visible, import_id, call.caller)
    messages = (
        ServerSentEvent(progress.model_dump_json(), event="IMPORT_PROGRESS")
        async for progress in _progress(call, import_id)
    )
    return EventSourceResponse(messages, send_timeout=_SEND_PATIENCE)


async def _progress(call: RequestContext, import_id: str | None) -> AsyncIterator[Progress]:
    seen = 0 if import_id else None
    async for _ in call.ledger.changes(at_least_every=5, pause=0.1):
        if not await call.ledger.read(tokens.is_valid, call.caller):
            return
        if import_id and not await call.ledger.read(phases.find, import_id):
            return
        seen, news = await call.ledger.read(phases.news, seen)
        for row, progress in news:
            wanted = row["workspace"] == call.workspace and import_id in (None, row["id"])
            if wanted and phases.may_see(row, call.caller):
                yield progress


async def _open_items(
    call: RequestContext, import_id: str, ids: list[str] | None, wanted: ItemFilter | None
) -> list[Row]:
    await call.read(phases.idle, import_id, call.caller)
    return await call.ledger.read(items.open_among, import_id, ids, wanted)


async def _mark(call: RequestContext, found: list[Row], **values: object) -> None:
    numbers = [item["number"] for item in found]
    for start in range(0, len(numbers), _ROWS_PER_WRITE):
        await call.ledger.write(items.set_all, numbers[start : start + _ROWS_PER_WRITE], **values)


async def _wait_out(
    call: RequestContext, import_id: str, seconds: float, only: Phase | None = None
) -> None:
    async def is_over() -> bool:
        row = await call.ledger.read(phases.find, import_id)
        if row is None or row["workspace"] != call.workspace:
            return True
        return bool(row["phase"] != only if only else row["phase"] == Phase.IDLE)

    if seconds:
        await call.wait_until(is_over, seconds)


async def _answer(call: RequestContext, import_id: str, wait: float = 0) -> ImportAnswer:
    await _wait_out(call, import_id, wait)
    found = await call.read(summaries.get, import_id, call.caller)
    return ImportAnswer.of(found)


async def _outcome(
    call: RequestContext, import_id: str, response: Response, wait: float
) -> ImportAnswer:
    answer = await _answer(call, import_id, wait)
    if answer.import_.status is ImportStatus.PROCESSING:
        response.status_code = 202
    return answer


def _uploads(call: RequestContext) -> Uploads:
    return Uploads(call.core.settings.data_dir)
