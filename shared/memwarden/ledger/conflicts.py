"""Claims that cannot both be true. No model resolves a conflict; it only marks both sides.

A contradiction is a conflict that was put on record. It is listed until a person resolves it.
"""

from memwarden.db.paging import LAST, Window
from memwarden.db.rows import ClaimRow, ContradictionRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import claims
from memwarden.model.base import Page
from memwarden.model.decision import Contradiction, Side
from memwarden.model.events import EventType
from memwarden.model.ids import derived_id

# An open record lapses by itself once either side is withdrawn, archived or replaced.
_CONTRADICTIONS = """
    FROM contradictions AS x
    JOIN claims AS new ON new.id = x.proposal_id
    JOIN claims AS existing ON existing.id = x.other_id
    WHERE x.workspace = :workspace AND x.status = :status AND (
        x.status != 'open' OR new.status = 'CONTRADICTED'
        OR (new.state = 'live' AND existing.state IN ('live', 'waiting'))
    )
"""


class Opponent(ClaimRow):
    conflict: str
    """Its kind: a contradiction or an update."""


def current(db: Snapshot, claim: ClaimRow) -> list[Opponent]:
    """The claims that conflict with this one now."""
    return db.select(
        Opponent,
        """
        SELECT other.*, x.kind AS conflict
        FROM conflicts AS x
        CROSS JOIN claims AS other ON other.id = x.other_id AND other.text_hash = x.other_text_hash
        WHERE x.proposal_id = :id AND x.text_hash = :text_hash AND (
            other.state IN ('live', 'waiting', 'in_flight')
            OR (other.state = 'preview' AND :preview AND other.import_id = :import_id)
        )
        ORDER BY other.state != 'live', other.number
        """,
        id=claim["id"],
        text_hash=claim["text_hash"],
        preview=claim["preview"],
        import_id=claim["import_id"],
    )


def ever(db: Snapshot, proposal_id: str) -> list[str]:
    """The ids of all claims that have conflicted with this one, in any of its texts."""
    return db.column(
        "SELECT DISTINCT other_id FROM conflicts WHERE proposal_id = :id", id=proposal_id
    )


def mark(tx: Transaction, claim: ClaimRow, other: ClaimRow, kind: str) -> bool:
    """Returns whether the conflict is new."""
    if claim["id"] == other["id"]:
        return False
    added = tx.execute(
        """
        INSERT OR IGNORE INTO conflicts
        VALUES (:a, :a_hash, :b, :b_hash, :kind), (:b, :b_hash, :a, :a_hash, :kind)
        """,
        a=claim["id"],
        a_hash=claim["text_hash"],
        b=other["id"],
        b_hash=other["text_hash"],
        kind=kind,
    ).rowcount
    if added and not claim["preview"]:
        tx.emit(
            claim["workspace"],
            EventType.CONTRADICTION_FOUND,
            proposal_id=claim["id"],
            claim_ids=[claims.public_id(claim), claims.public_id(other)],
            kind=kind,
        )
    return bool(added)


def open_contradiction(tx: Transaction, claim: ClaimRow, other: ClaimRow) -> None:
    """Two live memories conflict. A person who chose to keep both is not asked again."""
    record = contradiction_between(tx, claim, other)
    if record["status"] != "open" and record["kept"] != "both":
        tx.update("contradictions", record["id"], status="open", kept=None)
        tx.emit(
            claim["workspace"],
            EventType.CONTRADICTION_OPENED,
            proposal_id=claim["id"],
            contradiction_id=record["id"],
        )


def contradictions(
    db: Snapshot, workspace: str, window: Window, *, status: str
) -> Page[Contradiction]:
    rows = db.select(
        ContradictionRow,
        f"SELECT x.* {_CONTRADICTIONS} AND x.number < :after ORDER BY x.number DESC LIMIT :limit",
        workspace=workspace,
        status=status,
        after=window.after(LAST)[0],
        limit=window.fetch,
    )
    return window.page(rows, lambda row: _show(db, row))


def count_contradictions(db: Snapshot, workspace: str) -> int:
    return int(db.value(f"SELECT count(*) {_CONTRADICTIONS}", workspace=workspace, status="open"))


def contradiction_between(tx: Transaction, claim: ClaimRow, other: ClaimRow) -> ContradictionRow:
    """One record for a pair, whichever side was looked at first."""
    record_id = derived_id("con", *sorted([claim["id"], other["id"]]))
    tx.execute(
        """
        INSERT OR IGNORE INTO contradictions
            (id, workspace, proposal_id, other_id, status, created_at)
        VALUES (:id, :workspace, :new, :existing, 'unopened', :now)
        """,
        id=record_id,
        workspace=claim["workspace"],
        new=claim["id"],
        existing=other["id"],
    )
    return tx.one(ContradictionRow, "SELECT * FROM contradictions WHERE id = :id", id=record_id)


def _show(db: Snapshot, row: ContradictionRow) -> Contradiction:
    new, existing = (_side(claims.get(db, row[side])) for side in ("proposal_id", "other_id"))
    return Contradiction(**row, new=new, existing=existing)


def _side(claim: ClaimRow) -> Side:
    return Side(
        id=claims.public_id(claim),
        text=claim["text"],
        is_memory=claims.is_memory(claim),
        said_at=claim["said_at"],
    )
