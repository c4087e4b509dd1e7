"""The continuity log, as a list and as a stream."""

from collections.abc import AsyncIterator
from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query
from sse_starlette import EventSourceResponse, ServerSentEvent

from memwarden.db.paging import Window
from memwarden.db.transaction import Snapshot
from memwarden.http.context import Member, Paged, RequestContext
from memwarden.ledger import events, tokens, workspaces
from memwarden.model.base import Page
from memwarden.model.events import Event, QueueUpdate

_BATCH = 200
_SEND_PATIENCE = 30
"""A reader that stalls for so long is dropped. It resumes from its last id and misses nothing."""

router = APIRouter(prefix="/api", tags=["out"])


@router.get("/audit")
async def audit(
    call: Member,
    window: Paged,
    event_type: Annotated[str | None, Query(alias="type")] = None,
    order: Literal["asc", "desc"] = "asc",
) -> Page[Event]:
    return await call.read(
        events.audit, window, event_type=event_type, newest_first=order == "desc"
    )


@router.get("/events", response_class=EventSourceResponse)
async def stream_events(
    call: Member, last_event_id: Annotated[int | None, Header(ge=0, lt=10**18)] = None
) -> EventSourceResponse:
    """Continuity events from now on, or from after `Last-Event-ID`; and queue updates."""
    resumed = last_event_id is not None
    start = last_event_id if last_event_id is not None else await call.ledger.read(events.latest_id)
    return EventSourceResponse(_stream(call, start, resumed=resumed), send_timeout=_SEND_PATIENCE)


async def _stream(
    call: RequestContext, cursor: int, *, resumed: bool
) -> AsyncIterator[ServerSentEvent]:
    # The first message carries the starting id, so a reader that loses its connection before any
    # event has somewhere to resume from.
    starting_id, announced = None if resumed else str(cursor), None
    async for _ in call.ledger.changes(at_least_every=5, pause=0.02):
        more = True
        while more:
            news = await call.ledger.read(_news, call, cursor)
            if news is None:
                return
            page, update = news
            for event in page.items:
                yield ServerSentEvent(event.model_dump_json(), event=event.type, id=str(event.id))
                cursor, starting_id = event.id, None
            more = page.next_cursor is not None
        if update != announced:
            yield ServerSentEvent(update.model_dump_json(), event=update.type, id=starting_id)
            starting_id, announced = None, update


def _news(
    db: Snapshot, call: RequestContext, cursor: int
) -> tuple[Page[Event], QueueUpdate] | None:
    """None once the token has been revoked."""
    if not tokens.is_valid(db, call.caller):
        return None
    page = events.audit(db, call.workspace, Window(_BATCH, str(cursor)))
    return page, QueueUpdate.of(workspaces.queue_counts(db, call.workspace))
