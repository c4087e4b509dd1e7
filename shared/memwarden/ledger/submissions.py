"""Write down what was submitted, and queue its extraction in the same transaction."""

import re
from collections.abc import Iterator
from datetime import MAXYEAR, MINYEAR, datetime, time

from memwarden.db.rows import SubmissionRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict
from memwarden.ledger import quotes, work, workspaces
from memwarden.ledger.histories import History
from memwarden.model.access import Caller
from memwarden.model.events import EventType
from memwarden.model.ids import derived_id, digest, random_id
from memwarden.model.proposal import SourceKind
from memwarden.model.submission import IngestStatus, Lane, Passage, Receipt
from memwarden.rules import decay
from memwarden.rules.passages import MAX_PASSAGE_CHARS, Intake
from memwarden.rules.privacy import SKIP_REASON

TURNS_PER_JOB = {Lane.LIVE: 4, Lane.BULK: 12}
"""Live text is spread over the workers to be read soon. Bulk text saves on messages."""
_LIVE_PASSAGES, _LIVE_CHARS = 40, MAX_PASSAGE_CHARS
"""A longer transcript or text is bulk work, however it was sent."""

_TRACEPARENT = re.compile(
    r"(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}"
)

LABELLED = """NOT EXISTS (
    SELECT value FROM json_each(:label)
    EXCEPT SELECT key || ':' || value FROM json_each(s.labels)
)"""
"""That a submission `s` has each `key:value` of the list `:label`."""


def accept(
    tx: Transaction,
    workspace: str,
    intake: Intake,
    caller: Caller,
    *,
    message_id: str | None = None,
    import_id: str | None = None,
    traceparent: str | None = None,
) -> Receipt:
    """With a `message_id`, a repeat returns the first receipt and changes nothing."""
    submission_id = _id_for(workspace, caller, message_id)
    body = keyed(tx, intake.digest)
    if earlier := tx.find(SubmissionRow, id=submission_id):
        if earlier["digest"] != body:
            raise Conflict("That idempotency key or message id was already used for another body.")
        return Receipt(**earlier)
    _insert(
        tx,
        workspace,
        caller,
        id=submission_id,
        message_id=message_id,
        digest=body,
        import_id=import_id,
        source_kind=intake.origin.kind,
        agent_id=intake.origin.agent_id,
        perspective_id=intake.perspective_id,
        labels=intake.labels,
        ref=None if import_id else intake.origin.ref,
        replaces=intake.replaces and not import_id,
        traceparent=_valid_trace(traceparent),
        status=IngestStatus.ACCEPTED,
    )
    if import_id is None:
        tx.emit(
            workspace,
            EventType.INGEST_ACCEPTED,
            caller.actor,
            ingest_id=submission_id,
            message_id=message_id,
        )
    has_work = _add_turns(tx, workspace, submission_id, intake)
    if intake.taken_back is not None and not intake.replaces:
        tx.notify(work.TakingBack(tx, tx.get(SubmissionRow, id=submission_id), intake.taken_back))
    if intake.replaces and not import_id:
        work.park(tx, submission_id)
    elif not has_work:
        work.finish(tx, submission_id, error=None)
    is_done = not has_work and tx.get(SubmissionRow, id=submission_id)["finished_at"]
    return Receipt(id=submission_id, status=IngestStatus.DONE if is_done else IngestStatus.ACCEPTED)


def refuse(
    tx: Transaction,
    workspace: str,
    caller: Caller,
    message_id: str,
    reason: str,
    content: str = "",
    traceparent: str | None = None,
) -> str | None:
    """Record a message that could not be taken. Returns its id, or None if it is on record."""
    submission_id = derived_id("sub", workspace, caller.id, message_id, reason, content)
    if tx.value("SELECT 1 FROM submissions WHERE id = :id", id=submission_id):
        return None
    _insert(
        tx,
        workspace,
        caller,
        id=submission_id,
        message_id=message_id,
        source_kind=SourceKind.USER,
        status=IngestStatus.ACCEPTED,
        traceparent=_valid_trace(traceparent),
    )
    work.finish(tx, submission_id, error=reason)
    return submission_id


def fingerprint(db: Snapshot, workspace: str, passage: Passage) -> str:
    """Names a source by its own id and its words, whichever file or request brought it."""
    return keyed(db, workspace, passage.ref, passage.speaker, passage.content)


def is_forgotten(db: Snapshot, name: str | None) -> bool:
    return bool(db.value("SELECT 1 FROM forgotten WHERE digest = :digest", digest=name))


def keyed(db: Snapshot, *parts: object) -> str:
    return digest(*parts, key=db.value("SELECT secret FROM keys WHERE name = 'fingerprints'"))


def _add_turns(tx: Transaction, workspace: str, submission_id: str, intake: Intake) -> bool:
    """Returns whether there is anything to extract. What was erased is not written down again."""
    imported = intake.origin.kind is SourceKind.IMPORT
    history = History(tx, workspace, intake)
    known, earlier_id = history.known(tx)
    if earlier_id:
        tx.update("submissions", submission_id, continues=earlier_id)
    if any(intake.marks[known:]):
        history.record(tx, submission_id)
    passages = intake.passages[known:]
    names = [fingerprint(tx, workspace, p) if imported or p.ref else None for p in passages]
    kept = [
        (position, passage)
        for position, passage in enumerate(passages)
        if not (names[position] and is_forgotten(tx, names[position]))
    ]
    counts = {
        "erased_before": len(names) - len(kept),
        "read_before": known,
        SKIP_REASON: intake.off_the_record,
    }
    if skipped := {reason: count for reason, count in counts.items() if count}:
        tx.update("submissions", submission_id, skipped=skipped)
    size = sum(len(passage.content) for _, passage in kept)
    lane = Lane.BULK if imported or len(kept) > _LIVE_PASSAGES or size > _LIVE_CHARS else Lane.LIVE
    for number, job in enumerate(_jobs(kept, TURNS_PER_JOB[lane])):
        job_id = f"{submission_id}.{number}"
        for position, passage in job:
            tx.insert(
                "turns",
                submission_id=submission_id,
                position=position,
                job_id=job_id,
                fingerprint=names[position],
                keep=intake.keep or decay.asks_to_keep(passage.content),
                quote=passage.quote and quotes.locate(tx, workspace, passage.quote, passage.ref),
                # A file says where a passage was found, but is no part of its fingerprint.
                ref=passage.ref or intake.origin.ref,
                said_at=passage.said_at and _as_spoken(tx, workspace, passage.said_at).isoformat(),
                # Nothing reads an app's own prompt or its tools' results, and its users must not.
                content="" if passage.role in ("system", "tool") else passage.content,
                **passage.model_dump(exclude={"ref", "said_at", "content"}),
            )
        work.add(tx, job_id, "extract", lane, submission_id, workspace)
    return bool(kept)


def _as_spoken(db: Snapshot, workspace: str, said_at: datetime) -> datetime:
    """An offset tells the speaker's calendar, and UTC does not. A bare date keeps its day."""
    if said_at.utcoffset() or said_at.time() == time() or not MINYEAR < said_at.year < MAXYEAR:
        return said_at
    return workspaces.local_time(db, workspace, said_at)


def _valid_trace(header: str | None) -> str | None:
    """W3C Trace Context says to ignore one that is malformed."""
    return header if header and _TRACEPARENT.fullmatch(header) else None


def _id_for(workspace: str, caller: Caller, message_id: str | None) -> str:
    return derived_id("sub", workspace, caller.id, message_id) if message_id else random_id("sub")


def _insert(tx: Transaction, workspace: str, caller: Caller, **fields: object) -> None:
    workspaces.ensure(tx, workspace)
    tx.insert(
        "submissions",
        workspace=workspace,
        token_id=caller.id,
        role=caller.role,
        actor=caller.actor,
        created_at=tx.now,
        **fields,
    )


def _jobs(passages: list[tuple[int, Passage]], most: int) -> Iterator[list[tuple[int, Passage]]]:
    job: list[tuple[int, Passage]] = []
    for position, passage in passages:
        size = sum(len(each.content) for _, each in job) + len(passage.content)
        if job and (len(job) == most or size > MAX_PASSAGE_CHARS):
            yield job
            job = []
        job.append((position, passage))
    if job:
        yield job
