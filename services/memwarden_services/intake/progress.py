"""How far a long submission has got. Each message tells the whole state, as an import's does."""

from datetime import datetime

from memwarden.bus import subjects
from memwarden.db.rows import SubmissionRow
from memwarden.db.transaction import Snapshot
from memwarden.hosting.core import Core
from memwarden.ledger import events
from memwarden.model.submission import IngestProgress, IngestStatus


def of(db: Snapshot, submission: SubmissionRow) -> IngestProgress:
    total, left = db.execute(
        """
        SELECT count(*), count(*) FILTER (
            WHERE job_id IN (SELECT id FROM work WHERE submission_id = :id) OR id IN (
                SELECT p.turn_id FROM work AS w JOIN proposals AS p ON p.id = w.id
                WHERE w.submission_id = :id
            )
        ) FROM turns WHERE submission_id = :id
        """,
        id=submission["id"],
    ).fetchone()
    done, finished = total - left, IngestStatus(submission["status"]).finished
    spent = (db.now - datetime.fromisoformat(submission["created_at"])).total_seconds()
    return IngestProgress(
        ingest_id=submission["id"],
        message_id=submission["message_id"],
        status=submission["status"],
        done=done,
        total=total,
        share=done / total if total else float(finished),
        seconds_left=0 if finished else round(spent * left / done, 1) if done else None,
    )


def news(db: Snapshot, seen: int) -> tuple[int, list[tuple[str, IngestProgress]]]:
    """Of those that take more than one job, and are being read or have finished since an event."""
    rows = db.select(
        SubmissionRow,
        """
        SELECT * FROM submissions AS s WHERE id IN (
            SELECT submission_id FROM work WHERE state = 'released'
            UNION SELECT json_extract(data, '$.ingest_id') FROM events
            WHERE id > :seen AND type IN ('INGEST_DONE', 'INGEST_FAILED')
        ) AND +import_id IS NULL AND EXISTS (SELECT 1 FROM turns WHERE job_id = s.id || '.1')
        """,
        seen=seen,
    )
    return events.latest_id(db), [(row["workspace"], of(db, row)) for row in rows]


async def broadcast(core: Core) -> None:
    seen, sent = await core.ledger.read(events.latest_id), dict[str, int]()
    async for _ in core.ledger.changes(at_least_every=5, pause=0.25):
        if not core.bus.connected:
            continue
        seen, found = await core.ledger.read(news, seen)
        for workspace, progress in found:
            if progress.status.finished or sent.get(progress.ingest_id) != progress.done:
                subject = subjects.of(subjects.PROGRESS, workspace, progress.ingest_id)
                await core.bus.broker.publish(progress, subject)
        sent = {progress.ingest_id: progress.done for _, progress in found}
