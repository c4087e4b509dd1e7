"""Submit text, and learn what became of it."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from itertools import accumulate
from typing import Annotated

import structlog
from fastapi import APIRouter, Header, Query
from sse_starlette import EventSourceResponse

from memwarden.db.paging import Window
from memwarden.db.rows import ClaimRow, SubmissionRow, TurnRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, NotFound
from memwarden.http.context import Labelled, Member, Paged, Reviewer, Wait
from memwarden.ledger import cards, claims, extractions, submissions, tokens, versions, work
from memwarden.model.access import Caller
from memwarden.model.base import Page, Record, Reference
from memwarden.model.proposal import MemoryProposal
from memwarden.model.submission import (
    Ingest,
    IngestProgress,
    IngestStatus,
    KeptTurn,
    Quotation,
    Receipt,
    Submission,
)
from memwarden.rules.passages import MAX_MESSAGE_ID_CHARS, prepare
from memwarden_services.intake import progress

_PROPOSALS_ON_A_PAGE = 300
_TAKEN_IN = "AND (status != 'failed' OR EXISTS (SELECT 1 FROM turns WHERE submission_id = s.id))"
_OF_REF = (
    "AND (ref = :ref OR EXISTS (SELECT 1 FROM turns WHERE submission_id = s.id AND ref = :ref))"
)
_SHORT_TEXT = 1_000
_JUDGING_SECONDS = 10

router = APIRouter(prefix="/api", tags=["in"])
log = structlog.get_logger()


class Accepted(Record):
    ingest: Receipt


class IngestAnswer(Record):
    ingest: Ingest


class Proposed(Record):
    proposal: MemoryProposal


@router.post("/ingest", status_code=202)
async def ingest(
    call: Member,
    submission: Submission,
    idempotency_key: Annotated[str | None, Header(max_length=MAX_MESSAGE_ID_CHARS)] = None,
    traceparent: Annotated[str | None, Header(description="Carried through to its events.")] = None,
) -> Accepted:
    """Answers once the submission is on disk, before any of it is read."""
    arguments = (submission, call.caller, call.ledger.clock())
    # Redacting a short text takes less time than handing it to a thread.
    texts = [
        submission.text or "",
        *(f"{c.text}{c.excerpt}{c.reasoning}" for c in submission.claims or ()),
    ]
    short = not submission.messages and len(texts) < 10 and sum(map(len, texts)) <= _SHORT_TEXT
    intake = prepare(*arguments) if short else await asyncio.to_thread(prepare, *arguments)
    receipt = await call.write(
        submissions.accept, intake, call.caller, message_id=idempotency_key, traceparent=traceparent
    )
    told = partial(log.info, "accepted", stage="gateway", submission_id=receipt.id)
    asyncio.get_running_loop().call_soon(told)  # after the answer has gone out
    return Accepted(ingest=receipt)


@router.get("/ingests")
async def list_ingests(
    call: Member,
    window: Paged,
    status: IngestStatus | None = None,
    label: Labelled = None,
    ref: Reference | None = None,
    refused: Annotated[bool, Query(description="False leaves out what intake refused.")] = True,
) -> Page[Ingest]:
    """Newest first. Others than reviewers see only their own."""
    return await call.read(_listed, window, call.caller, status, label, ref, refused=refused)


@router.get("/ingests/{ingest_id}")
async def get_ingest(call: Member, ingest_id: str, wait: Wait = 0) -> IngestAnswer:
    async def finished() -> bool:
        return (await call.read(_receipt, ingest_id, call.caller)).status.finished

    if wait:
        await call.wait_until(finished, wait)
    return IngestAnswer(ingest=await call.read(_ingest, ingest_id, call.caller))


@router.get("/ingests/{ingest_id}/progress", response_class=EventSourceResponse)
async def stream_progress(call: Member, ingest_id: str) -> EventSourceResponse:
    """How far it has got, whenever that changes. The stream ends when it has finished."""
    await call.read(_submission, ingest_id, call.caller)

    async def updates() -> AsyncIterator[str]:
        sent = None
        async for _ in call.ledger.changes(at_least_every=5, pause=0.25):
            if not (now := await call.read(_progress, ingest_id, call.caller)):
                return
            if sent != (sent := (now.done, now.status)):
                yield now.model_dump_json()
            if now.status.finished:
                return

    return EventSourceResponse(updates())


@router.post("/ingests/{ingest_id}/retry", status_code=202)
async def retry_ingest(call: Member, ingest_id: str) -> Accepted:
    """Try again the parts of a failed submission that failed."""
    return Accepted(ingest=await call.write(_retry, ingest_id, call.caller))


@router.get("/ingests/{ingest_id}/turns")
async def list_turns(call: Reviewer, ingest_id: str, window: Paged) -> Page[KeptTurn]:
    """What was submitted, less its secrets, and with the turns that were skipped."""
    return await call.read(_turns, ingest_id, call.caller, window)


@router.post("/ingests/{ingest_id}/proposals", status_code=201)
async def propose_quotation(call: Reviewer, ingest_id: str, picked: Quotation) -> Proposed:
    """Make a proposal of words that were skipped. It is judged like any other, and then waits."""
    submission = await call.read(_submission, ingest_id, call.caller)
    proposal_id = await call.ledger.write(extractions.record_quotation, submission, picked)

    async def is_judged() -> bool:
        return bool((await call.ledger.read(claims.get, proposal_id))["processed"])

    await call.wait_until(is_judged, _JUDGING_SECONDS)
    return Proposed(proposal=await call.read(cards.get, proposal_id, call.caller))


def _turns(
    db: Snapshot, workspace: str, submission_id: str, viewer: Caller, window: Window
) -> Page[KeptTurn]:
    rows = db.select(
        TurnRow,
        """
        SELECT * FROM turns WHERE submission_id = :id AND position > :after
        ORDER BY position LIMIT :limit
        """,
        id=_submission(db, workspace, submission_id, viewer)["id"],
        after=window.after(-1)[0],
        limit=window.fetch,
    )
    return window.page(rows, lambda row: KeptTurn(**row), "position")


def _progress(
    db: Snapshot, workspace: str, submission_id: str, viewer: Caller
) -> IngestProgress | None:
    """None once it has been erased, or the token revoked."""
    row = db.find(SubmissionRow, id=submission_id, workspace=workspace)
    return progress.of(db, row) if row and tokens.is_valid(db, viewer) else None


def _receipt(db: Snapshot, workspace: str, submission_id: str, viewer: Caller) -> Receipt:
    return Receipt(**_submission(db, workspace, submission_id, viewer))


def _ingest(db: Snapshot, workspace: str, submission_id: str, viewer: Caller) -> Ingest:
    return _shown(db, _submission(db, workspace, submission_id, viewer), viewer)


def _shown(db: Snapshot, submission: SubmissionRow, viewer: Caller) -> Ingest:
    rows = db.select(
        ClaimRow,
        """
        SELECT * FROM claims WHERE submission_id = :id AND processed
        ORDER BY turn_id, span_start, number
        """,
        id=submission["id"],
    )
    so_far = None if submission["finished_at"] else progress.of(db, submission)
    proposals = [cards.card(db, row, viewer) for row in rows]
    return Ingest(**submission, proposals=proposals, progress=so_far)


def _listed(
    db: Snapshot,
    workspace: str,
    window: Window,
    viewer: Caller,
    status: IngestStatus | None,
    label: list[str] | None,
    ref: str | None = None,
    *,
    refused: bool = True,
) -> Page[Ingest]:
    """A page ends early once it holds many proposals. An import tells of its own submissions."""
    query = f"""
        SELECT * FROM submissions AS s WHERE workspace = :name AND import_id IS NULL
            {_OF_REF if ref is not None else ""} {"" if refused else _TAKEN_IN}
            AND (:label IS NULL OR {submissions.LABELLED})
            AND (:status IS NULL OR status = :status) AND (:sender IS NULL OR token_id = :sender)
    """
    sender = None if viewer.is_reviewer else viewer.id
    rows = window.newest(
        db, SubmissionRow, query, name=workspace, status=status, sender=sender, label=label, ref=ref
    )
    count = "SELECT count(*) FROM proposals WHERE submission_id = :id"
    totals = accumulate(db.value(count, id=row["id"]) for row in rows[: window.limit])
    fitting = Window(max(sum(total <= _PROPOSALS_ON_A_PAGE for total in totals), 1))
    return fitting.page(rows, lambda row: _shown(db, row, viewer))


def _retry(tx: Transaction, workspace: str, submission_id: str, caller: Caller) -> Receipt:
    submission = _submission(tx, workspace, submission_id, caller)
    if versions.is_replaced(tx, workspace, submission["ref"], submission["number"]):
        raise Conflict("A later version of its ref has taken its place.")
    work.retry(tx, submission, caller.actor)
    return _receipt(tx, workspace, submission_id, caller)


def _submission(db: Snapshot, workspace: str, submission_id: str, viewer: Caller) -> SubmissionRow:
    row = db.find(SubmissionRow, id=submission_id, workspace=workspace)
    if row is None or not (viewer.is_reviewer or row["token_id"] == viewer.id):
        raise NotFound(f"The workspace {workspace} has no submission of yours with that id.")
    return row
