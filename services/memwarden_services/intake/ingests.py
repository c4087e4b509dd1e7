"""Tell a sender what became of a submission."""

from memwarden.db.paging import LAST, Window
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import NotFound
from memwarden.ledger import cards, work
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.submission import Ingest, IngestStatus, Receipt


def receipt(db: Snapshot, workspace: str, submission_id: str, viewer: Caller) -> Receipt:
    return Receipt(**_submission(db, workspace, submission_id, viewer))


def get(db: Snapshot, workspace: str, submission_id: str, viewer: Caller) -> Ingest:
    submission = _submission(db, workspace, submission_id, viewer)
    rows = db.rows(
        """
        SELECT * FROM claims WHERE submission_id = :id AND settled
        ORDER BY turn_id, span_start, number
        """,
        id=submission_id,
    )
    return Ingest(**submission, proposals=[cards.card(db, row, viewer) for row in rows])


def listed(
    db: Snapshot, workspace: str, window: Window, viewer: Caller, status: IngestStatus | None
) -> Page[Ingest]:
    """Newest first, and without their proposals. An import tells of its own submissions."""
    rows = db.rows(
        """
        SELECT * FROM submissions
        WHERE workspace = :workspace AND import_id IS NULL AND number < :after
            AND (:status IS NULL OR status = :status)
            AND (:token_id IS NULL OR token_id = :token_id)
        ORDER BY number DESC LIMIT :limit
        """,
        workspace=workspace,
        status=status,
        token_id=None if viewer.is_reviewer else viewer.id,
        after=window.after(LAST)[0],
        limit=window.fetch,
    )
    return window.page(rows, lambda row: Ingest(**row))


def retry(tx: Transaction, workspace: str, submission_id: str, caller: Caller) -> Receipt:
    work.retry(tx, _submission(tx, workspace, submission_id, caller), caller.actor)
    return receipt(tx, workspace, submission_id, caller)


def _submission(db: Snapshot, workspace: str, submission_id: str, viewer: Caller) -> Row:
    row = db.row(
        "SELECT * FROM submissions WHERE id = :id AND workspace = :workspace",
        id=submission_id,
        workspace=workspace,
    )
    if row is None or not (viewer.is_reviewer or row["token_id"] == viewer.id):
        raise NotFound(f"The workspace {workspace} has no submission of yours with that id.")
    return row
