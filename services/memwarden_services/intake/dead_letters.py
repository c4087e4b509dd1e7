"""Keep what intake refuses over NATS, so that a reviewer can correct it and send it in again."""

import asyncio
import json
from functools import partial
from itertools import accumulate
from typing import Any

from fastapi import APIRouter
from pydantic import ValidationError

from memwarden.bus import subjects
from memwarden.db.paging import Window
from memwarden.db.rows import SubmissionRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.http.context import Paged, Reviewer
from memwarden.ledger import submissions, versions
from memwarden.model.access import NATS_PRODUCER, Caller, WorkspaceName
from memwarden.model.base import Page, Record, explain
from memwarden.model.dead_letters import DeadLetter
from memwarden.model.events import EventType
from memwarden.model.submission import Receipt, Submission
from memwarden.rules.passages import Intake, prepare
from memwarden.rules.refused import redacted
from memwarden_services.intake.routes import Accepted

_CHARS_ON_A_PAGE = 4_000_000
_LETTERS = """
    SELECT * FROM (
        SELECT d.*, s.message_id, s.created_at, s.traceparent
        FROM dead_letters AS d JOIN submissions AS s ON s.id = d.id
    ) WHERE workspace = :workspace
"""

router = APIRouter(prefix="/api/dead-letters", tags=["in"])


class LetterAnswer(Record):
    dead_letter: DeadLetter


@router.get("")
async def list_dead_letters(call: Reviewer, window: Paged) -> Page[DeadLetter]:
    """Newest first. One whose subject names no workspace is in `default`."""
    return await call.read(_listed, window)


@router.get("/{letter_id}")
async def get_dead_letter(call: Reviewer, letter_id: str) -> LetterAnswer:
    return LetterAnswer(dead_letter=_shown(await call.read(_row, letter_id)))


@router.put("/{letter_id}")
async def correct_dead_letter(call: Reviewer, letter_id: str, body: Submission) -> LetterAnswer:
    """Put a valid submission in place of its body."""
    kept = await asyncio.to_thread(redacted, body.model_dump_json(exclude_unset=True).encode())
    return LetterAnswer(dead_letter=await call.write(_correct, letter_id, kept))


@router.post("/{letter_id}/replay", status_code=202)
async def replay_dead_letter(
    call: Reviewer,
    letter_id: str,
    body: Submission | None = None,
    into: WorkspaceName | None = None,
) -> Accepted:
    """Take it in as from its producer: as it is kept, or with this body, or `into` a workspace."""
    call.require_access(into or call.workspace)
    letter = _shown(await call.read(_row, letter_id))
    intake = await asyncio.to_thread(_prepared, letter, body)
    return Accepted(ingest=await call.write(_replay, letter_id, intake, call.caller, into))


def keep(
    tx: Transaction,
    workspace: str,
    subject: str,
    message_id: str,
    body: dict[str, Any] | str,
    reason: str,
    traceparent: str | None = None,
) -> None:
    """A redelivery changes nothing, even after the letter was replayed or erased."""
    content = submissions.keyed(tx, subject, body)
    letter_id = submissions.refuse(
        tx, workspace, NATS_PRODUCER, message_id, reason, content, traceparent
    )
    if letter_id:
        where = {"workspace": workspace, "subject": subject}
        tx.insert("dead_letters", id=letter_id, reason=reason, **where, **_columns(body))
        tx.count_up("refused")


def _columns(body: dict[str, Any] | str) -> Row:
    return {"body": None, "raw": body} if isinstance(body, str) else {"body": body, "raw": None}


def _row(db: Snapshot, workspace: str, letter_id: str) -> Row:
    if row := db.row(f"{_LETTERS} AND id = :id", workspace=workspace, id=letter_id):
        return row
    raise NotFound(f"The workspace {workspace} has no dead letter with that id.")


def _shown(row: Row) -> DeadLetter:
    return DeadLetter(**row | {"body": row["raw"] if row["body"] is None else row["body"]})


def _listed(db: Snapshot, workspace: str, window: Window) -> Page[DeadLetter]:
    """A page ends early once its bodies are long."""
    sized = "SELECT length(coalesce(body, raw)) AS size FROM dead_letters WHERE workspace = :name"
    totals = accumulate(row["size"] for row in window.newest(db, Row, sized, name=workspace))
    fitting = max(sum(total <= _CHARS_ON_A_PAGE for total in totals), 1)
    window = Window(min(fitting, window.limit), window.cursor)
    return window.page(window.newest(db, Row, _LETTERS, workspace=workspace), _shown)


def _correct(
    tx: Transaction, workspace: str, letter_id: str, body: dict[str, Any] | str
) -> DeadLetter:
    tx.update("dead_letters", _row(tx, workspace, letter_id)["id"], reason=None, **_columns(body))
    return _shown(_row(tx, workspace, letter_id))


def _prepared(letter: DeadLetter, corrected: Submission | None) -> Intake:
    """As of when it first came, so that its "today" is still that day."""
    kept = letter.body if isinstance(letter.body, str) else json.dumps(letter.body)
    try:
        submission = corrected or Submission.model_validate_json(kept)
    except ValidationError as error:
        raise InvalidInput(f"It would be refused again; correct it: {explain(error)}") from None
    return prepare(submission, NATS_PRODUCER, letter.created_at)


def _replay(
    tx: Transaction, workspace: str, letter_id: str, intake: Intake, by: Caller, into: str | None
) -> Receipt:
    row, target = _row(tx, workspace, letter_id), into or workspace
    if not into and subjects.workspace_in(row["subject"], subjects.INTAKE.subject) is None:
        raise InvalidInput("into: its subject names no workspace, so say which it is for")
    refused = tx.get(SubmissionRow, id=letter_id)
    if versions.is_replaced(tx, target, intake.origin.ref, refused["number"]):
        raise Conflict("A later version of that ref has come since. Erase this one instead.")
    accept = partial(
        submissions.accept, tx, target, intake, NATS_PRODUCER, traceparent=row["traceparent"]
    )
    try:
        # Under its own id, the producer knows its events, and its own resending is a repeat.
        receipt = accept(message_id=row["message_id"])
    except Conflict:
        receipt = accept(message_id=letter_id)
    tx.execute("DELETE FROM dead_letters WHERE id = :id", id=letter_id)
    ids = {"ingest_id": letter_id, "replayed_as": receipt.id}
    tx.emit(workspace, EventType.INGEST_REPLAYED, by.actor, **ids)
    return receipt
