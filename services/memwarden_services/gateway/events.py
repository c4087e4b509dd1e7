"""The continuity log, as a list and as a stream."""

from collections.abc import AsyncIterator
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header, Query
from pydantic import Field
from sse_starlette import EventSourceResponse, ServerSentEvent

from memwarden.db.paging import Window
from memwarden.db.transaction import Snapshot
from memwarden.http.context import AnyCaller, Paged, RequestContext
from memwarden.ledger import events, tokens, workspaces
from memwarden.model.base import Page
from memwarden.model.events import Event, QueueUpdate

_BATCH = 200
_SEND_PATIENCE = 30
"""A reader that stalls for so long is dropped. It resumes from its last id and misses nothing."""

router = APIRouter(prefix="/api", tags=["out"])


_EventId = Annotated[int, Field(ge=0, lt=10**18)]
After = Annotated[_EventId | None, Query(description="Only events after this id; 410 if unknown.")]
Reach = str | list[str] | None
"""One workspace, several, or None for all."""


async def _reach(
    call: AnyCaller,
    all_workspaces: Annotated[bool, Query(description="All that the token reaches.")] = False,
) -> Reach:
    if all_workspaces:
        return call.caller.workspaces
    call.require_access(call.workspace)
    return call.workspace


Covered = Annotated[Reach, Depends(_reach)]


@router.get("/audit")
async def audit(
    call: AnyCaller,
    reach: Covered,
    window: Paged,
    event_type: Annotated[str | None, Query(alias="type")] = None,
    order: Literal["asc", "desc"] = "asc",
    after: After = None,
) -> Page[Event]:
    if passed := max(after or 0, *window.after(0)):
        await call.ledger.read(events.require_known, passed)
    return await call.ledger.read(
        events.audit,
        reach,
        window,
        after=after or 0,
        event_type=event_type,
        newest_first=order == "desc",
    )


@router.get("/events", response_class=EventSourceResponse)
async def stream_events(
    call: AnyCaller,
    reach: Covered,
    after: After = None,
    last_event_id: Annotated[_EventId | None, Header()] = None,
) -> EventSourceResponse:
    """Events from now on, or from `after` an id; and the counts of each queue that changes.

    `Last-Event-ID` outranks `after`, since a browser reconnects to the address that it first had.
    """
    start = after if last_event_id is None else last_event_id
    await call.ledger.read(events.require_known, start or 0)
    cursor = await call.ledger.read(events.latest_id) if start is None else start
    stream = _stream(call, reach, cursor, resumed=start is not None)
    return EventSourceResponse(stream, send_timeout=_SEND_PATIENCE)


async def _stream(
    call: RequestContext, reach: Reach, cursor: int, *, resumed: bool
) -> AsyncIterator[ServerSentEvent]:
    # The first message carries the starting id, so a reader that loses its connection before any
    # event has somewhere to resume from.
    starting_id, announced = None if resumed else str(cursor), dict[str, QueueUpdate]()
    first = call.workspace if call.caller.may_enter(call.workspace) else min(reach or ())
    touched = {first}
    only = reach if isinstance(reach, str) else None
    async for _ in call.ledger.changes(at_least_every=5, pause=0.02, workspace=only, events=True):
        more = True
        while more:
            if (news := await call.ledger.read(_news, call, reach, cursor)) is None:
                return
            page, cursor = news
            for event in page.items:
                yield ServerSentEvent(event.model_dump_json(), event=event.type, id=str(event.id))
                touched.add(event.workspace)
                starting_id = None
            more = page.next_cursor is not None
        for update in await call.ledger.read(_counts, touched) if touched else ():
            if update != announced.get(update.workspace):
                yield ServerSentEvent(update.model_dump_json(), event=update.type, id=starting_id)
                starting_id, announced[update.workspace] = None, update
        touched = {only} if only else set()


def _news(
    db: Snapshot, call: RequestContext, reach: Reach, cursor: int
) -> tuple[Page[Event], int] | None:
    """The next events, and the id to go on from. None once the token has ended."""
    if not tokens.is_valid(db, call.caller):
        return None
    page = events.audit(db, reach, Window(_BATCH), after=cursor)
    return page, page.items[-1].id if page.next_cursor else max(cursor, events.latest_id(db))


def _counts(db: Snapshot, names: set[str]) -> list[QueueUpdate]:
    return [QueueUpdate.of(workspaces.queue_counts(db, name)) for name in sorted(names)]
