"""What a draft rests on, and what committing it does to those memories."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.errors import Conflict
from memwarden.ledger import claims
from memwarden.model.access import Caller
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import Citation

UPKEEP, MIRROR = "upkeep", "mirror"
"""What stands in a draft's submission where a token's id would."""

EDIT = "edit"
"""The kind of the mirror's drafts."""

OBJECTIONS = {
    UPKEEP: "Upkeep drew it from other memories.",
    MIRROR: "It was written into the mirror's files, which any program can edit.",
}


class Cited(ClaimRow):
    replaces: int
    cited_text_hash: str


def cited_by(db: Snapshot, number: int) -> list[Cited]:
    return db.select(
        Cited,
        """
        SELECT c.*, x.replaces, x.text_hash AS cited_text_hash
        FROM citations AS x CROSS JOIN claims AS c ON c.number = x.cited WHERE x.claim = :number
        """,
        number=number,
    )


def shown(db: Snapshot, number: int, viewer: Caller) -> list[Citation]:
    return [
        Citation(id=claims.public_id(row), text=row["text"], replaces=row["replaces"])
        for row in cited_by(db, number)
        if viewer.is_reviewer or claims.is_public(db, row)
    ]


def replaced_by(db: Snapshot, claim: ClaimRow) -> list[Cited]:
    """The memories that end when this claim is committed."""
    ending = [row for row in cited_by(db, claim["number"]) if row["replaces"]]
    for row in ending:
        if row["state"] == ClaimState.LIVE and row["text_hash"] != row["cited_text_hash"]:
            raise Conflict(
                f"It would replace {row['memory_id']}, which has been reworded since. Dismiss it."
            )
    return [row for row in ending if claims.is_live_memory(db, row)]


def restated_by(db: Snapshot, number: int) -> list[Cited]:
    """The memories that a draft of upkeep's says over again. An edit in the mirror is new."""
    kind = db.value("SELECT kind FROM drafts WHERE claim = :number", number=number)
    return (
        [row for row in cited_by(db, number) if row["replaces"]] if kind not in (None, EDIT) else []
    )


def origins(db: Snapshot, proposal_id: str, number: int) -> list[claims.Supporter]:
    """Where a memory was said. For a restatement, that is where its memories were."""
    own, *repeats = claims.supporters(db, proposal_id)
    earlier = [
        each for old in restated_by(db, number) for each in origins(db, old["id"], old["number"])
    ]
    return [*(earlier or [own]), *repeats]


def draft_of(db: Snapshot, claim: ClaimRow) -> Row | None:
    return db.row("SELECT * FROM drafts WHERE claim = :number", number=claim["number"])


def joins(db: Snapshot, claim: ClaimRow, other: ClaimRow) -> bool:
    """Whether one rests on the other. Then a difference between them is meant."""
    return bool(
        db.value(
            "SELECT 1 FROM citations WHERE claim IN (:a, :b) AND cited IN (:a, :b)",
            a=claim["number"],
            b=other["number"],
        )
    )
