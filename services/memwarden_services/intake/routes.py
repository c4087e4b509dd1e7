"""Submit text, and learn what became of it."""

import asyncio
from typing import Annotated

import structlog
from fastapi import APIRouter, Header

from memwarden.http.context import Member, Paged, Wait
from memwarden.ledger import submissions
from memwarden.model.base import Page, Record
from memwarden.model.submission import Ingest, IngestStatus, Receipt, Submission
from memwarden.rules.passages import MAX_MESSAGE_ID_CHARS, prepare
from memwarden_services.intake import ingests

_SHORT_TEXT = 1_000

router = APIRouter(prefix="/api", tags=["in"])
log = structlog.get_logger()


class Accepted(Record):
    ingest: Receipt


class IngestAnswer(Record):
    ingest: Ingest


@router.post("/ingest", status_code=202)
async def ingest(
    call: Member,
    submission: Submission,
    idempotency_key: Annotated[str | None, Header(max_length=MAX_MESSAGE_ID_CHARS)] = None,
) -> Accepted:
    """Answers once the submission is on disk, before any of it is read."""
    arguments = (submission, call.caller, call.ledger.clock())
    # Redacting a short text takes less time than handing it to a thread.
    texts = [submission.text or "", *(claim.text for claim in submission.claims or ())]
    short = not submission.messages and len(texts) < 10 and sum(map(len, texts)) <= _SHORT_TEXT
    intake = prepare(*arguments) if short else await asyncio.to_thread(prepare, *arguments)
    receipt = await call.ledger.write(
        submissions.accept, call.workspace, intake, call.caller, message_id=idempotency_key
    )
    log.info("accepted", stage="gateway", submission_id=receipt.id, workspace=call.workspace)
    return Accepted(ingest=receipt)


@router.get("/ingests")
async def list_ingests(
    call: Member, window: Paged, status: IngestStatus | None = None
) -> Page[Ingest]:
    """Newest first, without their proposals. Others than reviewers see only their own."""
    return await call.ledger.read(ingests.listed, call.workspace, window, call.caller, status)


@router.get("/ingests/{ingest_id}")
async def get_ingest(call: Member, ingest_id: str, wait: Wait = 0) -> IngestAnswer:
    which = (call.workspace, ingest_id, call.caller)

    async def finished() -> bool:
        return (await call.ledger.read(ingests.receipt, *which)).status.finished

    if wait:
        await call.wait_until(finished, wait)
    return IngestAnswer(ingest=await call.ledger.read(ingests.get, *which))


@router.post("/ingests/{ingest_id}/retry", status_code=202)
async def retry_ingest(call: Member, ingest_id: str) -> Accepted:
    """Try again the parts of a failed submission that failed."""
    receipt = await call.ledger.write(ingests.retry, call.workspace, ingest_id, call.caller)
    return Accepted(ingest=receipt)
