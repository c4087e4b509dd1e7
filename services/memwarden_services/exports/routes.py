"""Take a workspace's memories out."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from memwarden.db.transaction import Snapshot
from memwarden.http.context import RequestContext, Reviewer
from memwarden.model.imports import ExportFormat
from memwarden_services.exports import queries
from memwarden_services.exports.formats import WRITERS, Writer

router = APIRouter(prefix="/api", tags=["out"])


@router.get("/export", response_class=StreamingResponse)
async def export(
    call: Reviewer, export_format: Annotated[ExportFormat, Query(alias="format")] = "jsonl"
) -> StreamingResponse:
    """`jsonl` is complete, and importing it restores it. The others hold the current memories."""
    writer = WRITERS[export_format]()
    name = f"memwarden-{call.workspace}.{writer.suffix}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(_written(call, writer), headers=headers, media_type=writer.media_type)


async def _written(call: RequestContext, writer: Writer) -> AsyncIterator[str]:
    def page(db: Snapshot, after: int) -> tuple[str, int | None]:
        claims, last = queries.page(db, call.workspace, after, complete=writer.complete)
        return writer.page(claims), last

    yield writer.opening(call.workspace)
    after: int | None = 0
    while after is not None:
        text, after = await call.ledger.read(page, after)
        yield text
    for line in writer.closing():
        yield line
