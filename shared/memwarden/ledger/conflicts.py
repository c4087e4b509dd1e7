"""Which claims cannot both be true. No model resolves a conflict; it only marks both sides."""

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import claims


def standing_against(db: Snapshot, claim: Row) -> list[Row]:
    """The claims that conflict with this one now, each with the `conflict` kind."""
    return db.rows(
        """
        SELECT other.*, x.kind AS conflict
        FROM conflicts AS x
        CROSS JOIN claims AS other ON other.id = x.other_id AND other.wording = x.other_wording
        WHERE x.proposal_id = :id AND x.wording = :wording AND (
            other.standing IN ('live', 'waiting', 'in_flight')
            OR (other.standing = 'preview' AND :preview AND other.import_id = :import_id)
        )
        ORDER BY other.standing != 'live', other.number
        """,
        id=claim["id"],
        wording=claim["wording"],
        preview=claim["preview"],
        import_id=claim["import_id"],
    )


def ever_against(db: Snapshot, proposal_id: str) -> list[str]:
    return db.column(
        "SELECT DISTINCT other_id FROM conflicts WHERE proposal_id = :id", id=proposal_id
    )


def mark(tx: Transaction, claim: Row, other: Row, kind: str) -> bool:
    """Returns whether the conflict is new."""
    if claim["id"] == other["id"]:
        return False
    added = tx.execute(
        """
        INSERT OR IGNORE INTO conflicts
        VALUES (:a, :a_wording, :b, :b_wording, :kind), (:b, :b_wording, :a, :a_wording, :kind)
        """,
        a=claim["id"],
        a_wording=claim["wording"],
        b=other["id"],
        b_wording=other["wording"],
        kind=kind,
    ).rowcount
    if added and not claim["preview"]:
        tx.emit(
            claim["workspace"],
            "CONTRADICTION_FOUND",
            proposal_id=claim["id"],
            claim_ids=[claims.public_id(claim), claims.public_id(other)],
            kind=kind,
        )
    return bool(added)
