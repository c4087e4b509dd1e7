"""The memories that a draft rests on or a claim refines, and what committing it does to them."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict
from memwarden.ledger import claims
from memwarden.ledger.conflicts import KEPT_BOTH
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


def cite(tx: Transaction, claim: ClaimRow, cited: ClaimRow, *, replaces: bool = True) -> None:
    tx.execute(
        "REPLACE INTO citations VALUES (:claim, :cited, :text_hash, :replaces)",
        replaces=replaces,
        claim=claim["number"],
        cited=cited["number"],
        text_hash=cited["text_hash"],
    )


def cited_by(db: Snapshot, number: int) -> list[Cited]:
    if not _cites_any(db, number):
        return []
    return db.select(
        Cited,
        f"""
        SELECT c.*, x.replaces, x.text_hash AS cited_text_hash
        FROM citations AS x CROSS JOIN claims AS c ON c.number = x.cited
        CROSS JOIN proposals AS own ON own.number = x.claim
        WHERE x.claim = :number AND NOT {KEPT_BOTH.format("own.id", "c.id")}
        """,
        number=number,
    )


def superseded_by(db: Snapshot, number: int) -> list[Cited]:
    """What the claim cites in order to take its place, whatever has become of that since."""
    return [row for row in cited_by(db, number) if row["replaces"]]


def shown(db: Snapshot, number: int, viewer: Caller) -> list[Citation]:
    return [
        Citation(id=claims.public_id(row), text=row["text"], replaces=row["replaces"])
        for row in cited_by(db, number)
        if viewer.reads_queue or claims.is_public(db, row)
    ]


def replaced_by(db: Snapshot, claim: ClaimRow) -> list[Cited]:
    """The memories that end when this claim is committed."""
    ending = superseded_by(db, claim["number"])
    reworded = [row for row in ending if row["text_hash"] != row["cited_text_hash"]]
    for row in reworded:
        if row["state"] == ClaimState.LIVE and draft_of(db, claim):
            raise Conflict(
                f"It would replace {row['memory_id']}, which has been reworded since. Dismiss it."
            )
    return [row for row in ending if row not in reworded and claims.is_live_memory(db, row)]


def refined_by(db: Snapshot, claim: ClaimRow) -> list[Cited]:
    cited = superseded_by(db, claim["number"])
    return [] if cited and draft_of(db, claim) else cited


def restated_by(db: Snapshot, number: int) -> list[Cited]:
    """The memories that a draft of upkeep's says over again. An edit in the mirror is new."""
    is_restatement = _kind_of_draft(db, number) not in (None, EDIT)
    return superseded_by(db, number) if is_restatement else []


def origins(db: Snapshot, proposal_id: str, number: int) -> list[claims.Saying]:
    """Where a memory was said, and the claims whose words it took. A draft was said nowhere."""
    own, *repeats = claims.sayings(db, proposal_id)
    if not _cites_any(db, number):
        return [own, *repeats]
    kind = _kind_of_draft(db, number)
    taken = [] if kind == EDIT else superseded_by(db, number)
    earlier = [each for old in taken for each in origins(db, old["id"], old["number"])]
    return [*earlier, *repeats] if kind and earlier else [own, *earlier, *repeats]


def _cites_any(db: Snapshot, number: int) -> bool:
    """Most claims cite nothing, and this tells sooner than reading what they cite."""
    return bool(db.value("SELECT 1 FROM citations WHERE claim = :number LIMIT 1", number=number))


def _kind_of_draft(db: Snapshot, number: int) -> str | None:
    kind: str | None = db.value("SELECT kind FROM drafts WHERE claim = :number", number=number)
    return kind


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
