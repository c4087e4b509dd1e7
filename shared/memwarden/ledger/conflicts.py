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
from memwarden.model.lifecycle import ClaimState

_FOLDED = """EXISTS (
    SELECT 1 FROM decisions WHERE proposal_id = new.id AND undone_at IS NULL
        AND (decision, decided_by) = ('CONTRADICT', 'SYSTEM')
)"""
# An open record lapses by itself once either side is withdrawn, archived or replaced. One that the
# gate made is not listed while the correction's own card waits.
_CONTRADICTIONS = f"""
    FROM contradictions AS x
    JOIN claims AS new ON new.id = x.proposal_id
    JOIN claims AS existing ON existing.id = x.other_id
    WHERE x.workspace = :workspace AND x.status = :status AND (
        x.status != 'open' OR new.status = 'CONTRADICTED'
        OR (new.state = 'live' AND existing.state IN ('live', 'waiting'))
    ) AND NOT (existing.state = 'waiting' AND {_FOLDED})
"""
KEPT_BOTH = """EXISTS (
    SELECT 1 FROM contradictions
    WHERE proposal_id IN ({0}, {1}) AND other_id IN ({0}, {1}) AND kept = 'both'
)"""
"""A person has said that the claims with these two ids hold together."""


class Opponent(ClaimRow):
    conflict: str
    """Its kind: a contradiction or an update."""


def current(db: Snapshot, claim: ClaimRow) -> list[Opponent]:
    """The claims that conflict with this one now. While it waits, so does one put on record."""
    # Most have none, and even no row of so many columns takes four times as long as this.
    if not ever(db, claim["id"]):
        return []
    return db.select(
        Opponent,
        f"""
        SELECT other.*, x.kind AS conflict
        FROM conflicts AS x
        CROSS JOIN claims AS other ON other.id = x.other_id AND other.text_hash = x.other_text_hash
        WHERE x.proposal_id = :id AND x.text_hash = :text_hash AND (
            other.state IN ('live', 'waiting', 'in_flight')
            OR (other.status = 'CONTRADICTED' AND :state = 'waiting')
            OR (other.state = 'preview' AND :preview AND other.import_id = :import_id)
        ) AND NOT {KEPT_BOTH.format(":id", "other.id")}
        ORDER BY other.state != 'live', other.number
        """,
        id=claim["id"],
        text_hash=claim["text_hash"],
        state=claim["state"],
        preview=claim["preview"],
        import_id=claim["import_id"],
    )


def disputing(db: Snapshot, proposal_id: str) -> list[ClaimRow]:
    """The waiting claims that would correct this one: by a conflict, or as an edit of its line."""
    return db.select(
        ClaimRow,
        f"""
        SELECT * FROM claims WHERE state = 'waiting' AND number IN (
            SELECT other.number FROM proposals AS own
            JOIN conflicts AS x ON (x.proposal_id, x.text_hash) = (own.id, own.text_hash)
            JOIN proposals AS other ON other.id = x.other_id AND other.text_hash = x.other_text_hash
            WHERE own.id = :id AND NOT {KEPT_BOTH.format("own.id", "other.id")}
            UNION SELECT x.claim FROM proposals AS own JOIN citations AS x ON x.cited = own.number
            JOIN drafts AS d ON d.claim = x.claim AND d.kind = 'edit' WHERE own.id = :id
        )
        """,
        id=proposal_id,
    )


def ever(db: Snapshot, proposal_id: str) -> list[str]:
    """The ids of all claims that have conflicted with this one, in any of its texts."""
    return db.column(
        "SELECT DISTINCT other_id FROM conflicts WHERE proposal_id = :id", id=proposal_id
    )


def mark(
    tx: Transaction, claim: ClaimRow, other: ClaimRow, kind: str, brought_by: str | None = None
) -> bool:
    """Returns whether the conflict is new."""
    settled = tx.value(f"SELECT {KEPT_BOTH.format(':a', ':b')}", a=claim["id"], b=other["id"])
    if settled or claim["id"] == other["id"]:
        return False
    added = tx.execute(
        """
        INSERT INTO conflicts
        VALUES (:a, :a_hash, :b, :b_hash, :kind, :by), (:b, :b_hash, :a, :a_hash, :kind, :by)
        ON CONFLICT DO UPDATE SET brought_by = NULL WHERE :by IS NULL AND brought_by IS NOT NULL
        """,
        a=claim["id"],
        a_hash=claim["text_hash"],
        b=other["id"],
        b_hash=other["text_hash"],
        kind=kind,
        by=brought_by,
    ).rowcount
    if added and not claim["preview"]:
        sides = [claims.public_id(claim), claims.public_id(other)]
        tx.emit_for(claim, EventType.CONTRADICTION_FOUND, claim_ids=sides, kind=kind)
    return bool(added)


def inherit(tx: Transaction, original: ClaimRow, duplicate: ClaimRow) -> bool:
    """A merge hides no conflict: the original takes over those of its duplicate."""
    new = [
        other
        for other in current(tx, duplicate)
        if mark(tx, original, other, other["conflict"], duplicate["id"])
    ]
    for other in new:
        if original["state"] == other["state"] == ClaimState.LIVE:
            open_contradiction(tx, original, other)
    return bool(new)


def give_back(tx: Transaction, original: ClaimRow, duplicate: ClaimRow) -> bool:
    """After a merge was undone. What another duplicate brings too stays."""
    ids = {"id": original["id"], "by": duplicate["id"]}
    others = tx.column(
        "DELETE FROM conflicts WHERE proposal_id = :id AND brought_by = :by RETURNING other_id",
        **ids,
    )
    for other in others:
        pair = {"other": other, "record": derived_id("con", *sorted([original["id"], other]))}
        tx.execute(
            "DELETE FROM conflicts WHERE (proposal_id, other_id, brought_by) = (:other, :id, :by)",
            **ids | pair,
        )
        tx.execute(
            "UPDATE contradictions SET status = 'unopened' WHERE (id, status) = (:record, 'open')",
            **pair,
        )
    for merged in claims.supporters(tx, original["id"])[1:] if others else ():
        inherit(tx, original, claims.get(tx, merged["id"]))
    return bool(others)


def left_unopposed(db: Snapshot, other_id: str) -> list[str]:
    """The contradicted proposals that, now that this claim has gone, have no other side left."""
    return db.column(
        """
        SELECT new.id FROM contradictions AS x CROSS JOIN proposals AS new ON new.id = x.proposal_id
        WHERE x.other_id = :id AND +x.status = 'open' AND new.status = 'CONTRADICTED'
        AND NOT EXISTS (
            SELECT 1 FROM contradictions AS y
            CROSS JOIN claims AS side ON side.id IN (y.proposal_id, y.other_id)
            WHERE (y.proposal_id = new.id OR y.other_id = new.id) AND +y.status = 'open'
                AND side.id != new.id
                AND (side.state IN ('live', 'waiting') OR side.status = 'CONTRADICTED')
        )
        """,
        id=other_id,
    )


def folded_into(db: Snapshot, correction_id: str) -> list[str]:
    """The claims that left the queue because this one's card stands for them."""
    return db.column(
        f"""
        SELECT new.id FROM contradictions AS x CROSS JOIN proposals AS new ON new.id = x.proposal_id
        WHERE x.other_id = :id AND +x.status = 'open' AND new.status = 'CONTRADICTED' AND {_FOLDED}
        """,
        id=correction_id,
    )


def open_contradiction(tx: Transaction, claim: ClaimRow, other: ClaimRow) -> None:
    """Two live memories conflict. A person who chose to keep both is not asked again."""
    record = contradiction_between(tx, claim, other)
    if record["status"] != "open" and record["kept"] != "both":
        tx.update("contradictions", record["id"], status="open", kept=None)
        tx.emit_for(claim, EventType.CONTRADICTION_OPENED, contradiction_id=record["id"])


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
    return tx.get(ContradictionRow, id=record_id)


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
