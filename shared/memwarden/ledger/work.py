"""The pipeline's to-do list: add work, release it in a bounded window, and close submissions."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from memwarden.bus.messages import BATCH, EARLIER_TURNS, ExtractionJob, ProposalMessage
from memwarden.db.paging import LAST
from memwarden.db.rows import ClaimRow, SubmissionRow, TurnRow, WorkRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict
from memwarden.model.claims import Turn
from memwarden.model.events import EventType
from memwarden.model.proposal import SourceKind
from memwarden.model.submission import IngestStatus, Lane

WINDOW = 48
"""For each lane and stage. It keeps workers busy while a backlog stays in the ledger."""
_FOR_EACH_WORKER = {
    (Lane.LIVE, "extract"): 4,
    (Lane.LIVE, "classify"): BATCH,
    (Lane.BULK, "extract"): 4,
    (Lane.BULK, "classify"): 5 * BATCH,
}
"""How much wider it is for each worker that is alive."""
MOST_WORKERS = 12
"""A window for more would hold more than the core can answer before workers ask again."""
_ON_THE_BUS = ", ".join(
    f"c.{name}"
    for name in ClaimRow.__annotations__
    if name in ProposalMessage.model_fields and name != "claim_text"
)

_EARLIER_CHARS = 1_000
_NEXT_PLACE = """
    SELECT max(coalesce(own + 1, 0), coalesce(front, 0))
    FROM (SELECT max(place) AS own FROM work WHERE workspace = :workspace AND lane = :lane),
        (SELECT min(place) AS front FROM work WHERE (state, lane, stage) = ('due', :lane, :stage))
"""
"""After its workspace's other work, and no earlier than the front of the line."""


@dataclass(frozen=True)
class Finishing:
    """A notice: all of a submission has been read, and its sender is about to be told."""

    tx: Transaction
    submission: SubmissionRow


@dataclass(frozen=True)
class Finished:
    """A notice: a submission is done, or has failed."""

    tx: Transaction
    submission: SubmissionRow


@dataclass(frozen=True)
class TakingBack:
    """A notice: a submission asks not to save the message before it, whose text it may give."""

    tx: Transaction
    submission: SubmissionRow
    text: str


@dataclass(frozen=True)
class Parked:
    """A notice: a submission is not to be read until those that it replaces have finished."""

    tx: Transaction
    submission: SubmissionRow


def add(
    tx: Transaction,
    work_id: str,
    stage: Literal["extract", "classify"],
    lane: Lane,
    submission_id: str | None,
    workspace: str | None = None,
) -> None:
    """Work that names its workspace takes turns with that of others, however much they have."""
    where = {"stage": stage, "lane": lane, "workspace": workspace}
    place = tx.value(_NEXT_PLACE, **where) if workspace else 0
    tx.insert("work", id=work_id, submission_id=submission_id, state="due", place=place, **where)


def park(tx: Transaction, submission_id: str) -> None:
    tx.execute("UPDATE work SET state = 'parked' WHERE submission_id = :id", id=submission_id)
    tx.notify(Parked(tx, tx.get(SubmissionRow, id=submission_id)))


def unpark(tx: Transaction, submission_id: str) -> bool:
    """Returns whether it has any work."""
    query = "UPDATE work SET state = 'due' WHERE submission_id = :id AND awaits IS NULL"
    return bool(tx.execute(query, id=submission_id).rowcount)


def pending(db: Snapshot, work_id: str) -> WorkRow | None:
    """None when a result is already on record, so that this one is a repeat."""
    return db.first(WorkRow, "SELECT * FROM work WHERE id = :id AND state != 'parked'", id=work_id)


def has_failed(db: Snapshot, work_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM work WHERE id = :id AND state = 'failed'", id=work_id))


def recheck(tx: Transaction, claim: ClaimRow) -> None:
    """Have a processed claim compared afresh. A comparison that is under way no longer counts."""
    tx.execute(
        """
        INSERT INTO work (id, stage, lane, state) VALUES (:id, 'classify', :lane, 'due')
        ON CONFLICT (id) DO UPDATE SET state = 'due', sequence = NULL
        """,
        id=claim["id"],
        lane=Lane.BULK if claim["import_id"] else Lane.LIVE,
    )


def recheck_unchecked(tx: Transaction) -> int:
    """Call when the models are back. Returns how many claims will be checked."""
    return tx.execute(
        """
        INSERT OR IGNORE INTO work (id, stage, lane, state)
        SELECT id, 'classify', 'bulk', 'due' FROM claims
        WHERE unchecked IN ('models', 'retries') AND state IN ('waiting', 'live', 'preview')
        """
    ).rowcount


def complete(tx: Transaction, work_id: str) -> None:
    submission_id = tx.value("DELETE FROM work WHERE id = :id RETURNING submission_id", id=work_id)
    if submission_id:
        _finish_if_idle(tx, submission_id)


def fail(tx: Transaction, work_id: str, reason: str) -> None:
    if work := pending(tx, work_id):
        tx.update("work", work_id, state="failed")
        requeue_dependants(tx, work_id)
        if work["submission_id"]:
            tx.update("submissions", work["submission_id"], error=reason)
            _finish_if_idle(tx, work["submission_id"])


def retry(tx: Transaction, submission: SubmissionRow, actor: str) -> None:
    if submission["status"] != IngestStatus.FAILED:
        raise Conflict(f"Only a failed submission can be retried; this is {submission['status']}.")
    revived = tx.execute(
        "UPDATE work SET state = 'due' WHERE submission_id = :id AND state = 'failed'",
        id=submission["id"],
    )
    if not revived.rowcount:
        raise Conflict(f"It was refused at intake; correct its dead letter: {submission['error']}")
    # A version of an entry has begun already, and must not begin again.
    status = IngestStatus.PROCESSING if submission["replaces"] else IngestStatus.ACCEPTED
    tx.update("submissions", submission["id"], status=status, error=None, finished_at=None)
    tx.emit(submission["workspace"], EventType.INGEST_RETRIED, actor, ingest_id=submission["id"])


def finish(tx: Transaction, submission_id: str, *, error: str | None) -> None:
    submission = tx.get(SubmissionRow, id=submission_id)
    if error is None:
        tx.notify(Finishing(tx, submission))
    close(tx, submission_id, error=error)
    tx.notify(Finished(tx, submission))


def close(tx: Transaction, submission_id: str, *, error: str | None) -> None:
    status = IngestStatus.FAILED if error else IngestStatus.DONE
    tx.update("submissions", submission_id, status=status, error=error, finished_at=tx.now)
    submission = tx.get(SubmissionRow, id=submission_id)
    if submission["import_id"] is None:
        tx.emit(
            submission["workspace"],
            EventType(f"INGEST_{status.name}"),
            ingest_id=submission_id,
            message_id=submission["message_id"],
            reason=error,
            outcomes=_outcomes(tx, submission_id),
            skipped=submission["skipped"],
        )


def backlog(db: Snapshot) -> dict[str, int]:
    """How much is pending, by stage and lane, and how much has failed."""
    rows = db.execute(
        """
        SELECT iif(state = 'failed', 'failed', stage || '_' || lane), count(*)
        FROM work GROUP BY 1
        """
    )
    return dict(rows.fetchall())


def _finish_if_idle(tx: Transaction, submission_id: str) -> None:
    busy = "SELECT 1 FROM work WHERE submission_id = :id AND state != 'failed' LIMIT 1"
    if not tx.value(busy, id=submission_id):
        failed = tx.value("SELECT 1 FROM work WHERE submission_id = :id", id=submission_id)
        error = tx.get(SubmissionRow, id=submission_id)["error"] if failed else None
        finish(tx, submission_id, error=error)


def requeue_dependants(tx: Transaction, work_id: str) -> None:
    """Claims parked behind this one would otherwise wait for as long as it stays failed."""
    tx.execute("UPDATE work SET state = 'due', awaits = NULL WHERE awaits = :id", id=work_id)


def _outcomes(db: Snapshot, submission_id: str) -> dict[str, int]:
    rows = db.execute(
        "SELECT status, count(*) FROM proposals WHERE submission_id = :id AND processed GROUP BY 1",
        id=submission_id,
    )
    return dict(rows.fetchall())


def has_releasable(db: Snapshot, workers: int = 0) -> bool:
    stages = ((lane, stage) for lane in Lane for stage in ("classify", "extract"))
    return any(_room(db, lane, stage, workers) for lane, stage in stages)


def release(tx: Transaction, workers: int = 0) -> list[ExtractionJob | ProposalMessage]:
    """No more at once than the least window, so that other writes go in between."""
    released: list[ExtractionJob | ProposalMessage] = []
    for lane in Lane:
        released += release_claims(tx, lane, workers)
        released += (_job(tx, work) for work in _take(tx, lane, "extract", workers))
    return released


def release_claims(tx: Transaction, lane: Lane, workers: int = 0) -> list[ProposalMessage]:
    if not (taken := _take(tx, lane, "classify", workers)):
        return []
    rows = tx.rows(
        f"""
        SELECT {_ON_THE_BUS}, c.text AS claim_text, w.lane, w.attempt,
            c.preview OR s.source_kind = '{SourceKind.IMPORT}' AS imported
        FROM json_each(:ids) AS n CROSS JOIN work AS w ON w.id = n.value
        CROSS JOIN claims AS c ON c.id = w.id CROSS JOIN submissions AS s ON s.id = c.submission_id
        """,
        ids=[work["id"] for work in taken],
    )
    return [ProposalMessage(**row) for row in rows]


def reissue(tx: Transaction, lane: Lane, stage: str, *, older_than: float) -> int:
    """Make released work due again. If it was only slow, the first result still wins."""
    return tx.execute(
        """
        UPDATE work SET state = 'due'
        WHERE state = 'released' AND lane = :lane AND stage = :stage AND released_at <= :cutoff
        """,
        lane=lane,
        stage=stage,
        cutoff=tx.now - timedelta(seconds=older_than),
    ).rowcount


def _room(db: Snapshot, lane: Lane, stage: str, workers: int) -> int:
    """How much of what is due may be released now."""
    has_claims, has_jobs, out = db.execute(
        """
        SELECT
            EXISTS (SELECT 1 FROM work WHERE (state, lane, stage) = ('due', :lane, 'classify')),
            EXISTS (SELECT 1 FROM work WHERE (state, lane, stage) = ('due', :lane, 'extract')),
            (SELECT count(*) FROM work WHERE (state, lane, stage) = ('released', :lane, :stage))
        """,
        lane=lane,
        stage=stage,
    ).fetchone()
    window = WINDOW + _FOR_EACH_WORKER[lane, stage] * min(workers, MOST_WORKERS)
    free: int = min(max(window - out, 0), WINDOW)
    # Filling each place as it came free would cost a commit, and make a batch, for each.
    free -= free % BATCH
    if stage == "classify":
        return free if has_claims else 0
    # Extraction pauses while its claims are backed up, so submissions finish in the order given.
    return free if has_jobs and not has_claims else 0


def _take(tx: Transaction, lane: Lane, stage: str, workers: int) -> list[WorkRow]:
    if not (room := _room(tx, lane, stage, workers)):
        return []
    taken = tx.select(
        WorkRow,
        """
        UPDATE work SET state = 'released', released_at = :now, attempt = :attempt WHERE number IN (
            SELECT number FROM work WHERE (state, lane, stage) = ('due', :lane, :stage)
            ORDER BY place, number LIMIT :room
        ) RETURNING *
        """,
        lane=lane,
        stage=stage,
        room=room,
        # Never the same number twice, or the stream would drop a reissue as a duplicate.
        attempt=tx.count_up("attempts"),
    )
    return sorted(taken, key=lambda work: (work["place"], work["number"]))


def turns_of(db: Snapshot, job: WorkRow) -> list[TurnRow]:
    query = "SELECT * FROM turns WHERE job_id = :id ORDER BY position"
    return db.select(TurnRow, query, id=job["id"])


def _turns_before(db: Snapshot, turn: TurnRow) -> list[TurnRow]:
    """The last few, which in a chat that goes on were stored with earlier submissions."""
    found: list[TurnRow] = []
    submission_id, before = turn["submission_id"], turn["position"]
    for _ in range(EARLIER_TURNS + 1):
        found += db.select(
            TurnRow,
            """
            SELECT * FROM turns WHERE submission_id = :id AND position < :before
            ORDER BY position DESC LIMIT :most
            """,
            id=submission_id,
            before=before,
            most=EARLIER_TURNS - len(found),
        )
        query = "SELECT continues FROM submissions WHERE id = :id"
        if not (submission_id := db.value(query, id=submission_id)):
            break
        before = LAST
    return found[::-1]


def _job(tx: Transaction, work: WorkRow) -> ExtractionJob:
    turns = turns_of(tx, work)
    earlier = _turns_before(tx, turns[0])
    for turn in earlier:
        turn["content"] = turn["content"][-_EARLIER_CHARS:]
    tx.execute(
        "UPDATE submissions SET status = 'processing' WHERE id = :id AND status = 'accepted'",
        id=work["submission_id"],
    )
    return ExtractionJob(
        **work, turns=[Turn(**turn) for turn in turns], earlier=[Turn(**turn) for turn in earlier]
    )
