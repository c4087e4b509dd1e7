"""Conflicts on record: listed until a person resolves them."""

from memwarden.db.paging import LAST, Window
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.db.vectors import ClaimState
from memwarden.errors import Conflict, NotFound
from memwarden.ledger import claims, commits
from memwarden.ledger.journal import Author, Entry, deciding, recorded
from memwarden.model.base import Page
from memwarden.model.decision import Action, Contradiction, MemoryDecision, Resolution, Side
from memwarden.model.ids import derived_id
from memwarden.model.proposal import ProposalStatus

# An open record lapses by itself once either side is withdrawn, archived or replaced.
_STANDING = """
    FROM contradictions AS x
    JOIN claims AS new ON new.id = x.proposal_id
    JOIN claims AS existing ON existing.id = x.other_id
    WHERE x.workspace = :workspace AND x.status = :status AND (
        x.status != 'open' OR new.status = 'CONTRADICTED'
        OR (new.standing = 'live' AND existing.standing IN ('live', 'waiting'))
    )
"""


def open_between(tx: Transaction, claim: Row, other: Row) -> None:
    """Two live memories conflict. A person who chose to keep both is not asked again."""
    record = _record(tx, claim, other)
    if record["status"] != "open" and record["kept"] != "both":
        tx.update("contradictions", record["id"], status="open", kept=None)
        tx.emit(
            claim["workspace"],
            "CONTRADICTION_OPENED",
            proposal_id=claim["id"],
            contradiction_id=record["id"],
        )


def put_on_record(entry: Entry, claim: Row, other: Row) -> None:
    record = _record(entry.tx, claim, other)
    entry.change(
        "contradictions",
        record["id"],
        status="open",
        kept=None,
        proposal_id=claim["id"],
        other_id=other["id"],
    )
    entry.emit("CONTRADICTION_OPENED", proposal_id=claim["id"], contradiction_id=record["id"])


def listed(db: Snapshot, workspace: str, window: Window, *, status: str) -> Page[Contradiction]:
    rows = db.rows(
        f"SELECT x.* {_STANDING} AND x.number < :after ORDER BY x.number DESC LIMIT :limit",
        workspace=workspace,
        status=status,
        after=window.after(LAST)[0],
        limit=window.fetch,
    )
    return window.page(rows, lambda row: _show(db, row))


def count_open(db: Snapshot, workspace: str) -> int:
    return int(db.value(f"SELECT count(*) {_STANDING}", workspace=workspace, status="open"))


def resolve(
    tx: Transaction, workspace: str, author: Author, record_id: str, resolution: Resolution
) -> MemoryDecision:
    record = tx.row(
        "SELECT * FROM contradictions WHERE id = :id AND workspace = :ws AND status != 'unopened'",
        id=record_id,
        ws=workspace,
    )
    if record is None:
        raise NotFound(f"The workspace {workspace} has no contradiction with that id.")
    if record["status"] != "open":
        raise Conflict("That contradiction is already resolved.")
    new, existing = claims.get(tx, record["proposal_id"]), claims.get(tx, record["other_id"])
    sides = {"new": [new], "existing": [existing], "both": [new, existing]}[resolution.keep]
    with deciding(
        tx, workspace, author, Action.RESOLVE, proposal_id=new["id"], reason=resolution.reason
    ) as entry:
        entry.change("contradictions", record_id, status="resolved", kept=resolution.keep)
        for side in sides:
            _keep(entry, side)
        for side in (new, existing):
            if side not in sides:
                _drop(entry, side, sides[0])
        entry.emit("CONTRADICTION_RESOLVED", contradiction_id=record_id, kept=resolution.keep)
    return recorded(tx, author.decision_id)


def _keep(entry: Entry, claim: Row) -> None:
    if claim["standing"] == ClaimState.WAITING or claim["status"] == ProposalStatus.CONTRADICTED:
        commits.commit(entry, claim)
    elif claim["standing"] != ClaimState.LIVE:
        raise Conflict(f"{claims.public_id(claim)} is no longer current, so it cannot be kept.")


def _drop(entry: Entry, claim: Row, winner: Row) -> None:
    if claim["standing"] == ClaimState.LIVE:
        commits.supersede(entry, claim, winner)
    elif claim["standing"] == ClaimState.WAITING or claim["status"] == ProposalStatus.CONTRADICTED:
        entry.change("proposals", claim["id"], status=ProposalStatus.REJECTED)
        entry.emit("CLAIM_REJECTED", proposal_id=claim["id"])


def _record(tx: Transaction, claim: Row, other: Row) -> Row:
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
    return tx.rows("SELECT * FROM contradictions WHERE id = :id", id=record_id)[0]


def _show(db: Snapshot, row: Row) -> Contradiction:
    new, existing = (_side(claims.get(db, row[side])) for side in ("proposal_id", "other_id"))
    return Contradiction(**row, new=new, existing=existing)


def _side(claim: Row) -> Side:
    return Side(
        id=claims.public_id(claim),
        text=claim["text"],
        is_memory=claims.is_memory(claim),
        said_at=claim["said_at"],
    )
