"""Once an import is extracted: tell history from conflict, and choose what starts selected.

There are two passes over its proposals. Each step returns the number to go on from, or None when
the pass is over. Both can be run again from the start.
"""

from bisect import bisect_left
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import groupby

from memwarden.db.rows import ClaimRow, ImportItemRow, ProposalRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import claims, conflicts, risk
from memwarden.model.claims import Relation, Sensitivity
from memwarden.model.events import EventType
from memwarden.model.imports import Category, Caution, Phase
from memwarden.model.memory import LASTING, ReviewStatus
from memwarden.model.proposal import ProposalStatus
from memwarden_services.erasure.removal import AMONG
from memwarden_services.imports import clearing, items, phases

_STEP = 25
_TIME_TO_CHANGE = timedelta(days=1)
"""Claims that contradict each other in less time than this are a conflict, not a change."""


def gather(tx: Transaction, import_id: str, after: int) -> int | None:
    """The first pass: every proposal that is not a mere repeat becomes an item."""
    return _step(tx, import_id, after, _gather)


def weigh(tx: Transaction, import_id: str, after: int) -> int | None:
    """The second pass: each item gets its cautions, and its place in a history."""
    return _step(tx, import_id, after, _weigh)


def begin(tx: Transaction, import_id: str) -> None:
    if phases.during(tx, import_id, Phase.SORTING):
        size = tx.value("SELECT count(*) FROM proposals WHERE import_id = :id", id=import_id)
        phases.enter(tx, import_id, Phase.SORTING, total=size)


def end(tx: Transaction, import_id: str) -> None:
    if row := phases.during(tx, import_id, Phase.SORTING):
        phases.rest(tx, row, EventType.IMPORT_PREVIEWED)


def _step(
    tx: Transaction, import_id: str, after: int, sort: Callable[[Transaction, ClaimRow], None]
) -> int | None:
    row = phases.during(tx, import_id, Phase.SORTING)
    found = tx.select(
        ClaimRow,
        "SELECT * FROM claims WHERE import_id = :id AND number > :after ORDER BY number LIMIT :n",
        id=import_id,
        after=after,
        n=_STEP,
    )
    if row is None or not found:
        return None
    for claim in found:
        if claim["preview"] and claim["processed"] and claim["status"] != ProposalStatus.MERGED:
            sort(tx, claim)
    if sort is _weigh:
        phases.advance(tx, row, row["done"] + len(found))
    return int(found[-1]["number"])


def _gather(tx: Transaction, claim: ClaimRow) -> None:
    item = _item(tx, claim)
    if item and item["restores_as"]:
        return
    if item is None and _was_given_before(tx, claim):
        clearing.drop(tx, [claim["id"]])
        return
    if item is None and (first := _said_earlier(tx, claim)):
        tx.update("proposals", claim["id"], status=ProposalStatus.MERGED, duplicate_of=first)
        return
    _make_item(tx, claim["id"])
    _separate_returns(tx, claim)


def _said_earlier(db: Snapshot, claim: ClaimRow) -> str | None:
    """Repeats of a known claim were each joined to that one, and not to one another."""
    if not claim["duplicate_of"] or _rivals(db, claim):
        return None
    first: str | None = db.value(
        """
        SELECT id FROM proposals JOIN import_items USING (number)
        WHERE duplicate_of = :original AND +import_id = :import_id AND preview
            AND status = 'PENDING'
        """,
        original=claim["duplicate_of"],
        import_id=claim["import_id"],
    )
    return first


def _was_given_before(db: Snapshot, claim: ClaimRow) -> bool:
    """Its message was read again for the sake of other claims, and this one is committed."""
    return len(claims.supporters(db, claim["id"])) == 1 and bool(
        db.value(
            """
            SELECT 1 FROM turns AS own
            JOIN turns AS same ON same.fingerprint = own.fingerprint AND same.reopened
            JOIN proposals AS p ON p.turn_id = same.id
            WHERE own.id = :turn_id AND p.claim_text = :text AND NOT p.preview
            """,
            turn_id=claim["turn_id"],
            text=claim["claim_text"],
        )
    )


def _make_item(tx: Transaction, proposal_id: str) -> None:
    tx.execute(
        """
        INSERT OR IGNORE INTO import_items (number, duplicate_text_hash)
        SELECT p.number, original.text_hash
        FROM proposals AS p LEFT JOIN proposals AS original ON original.id = p.duplicate_of
        WHERE p.id = :id
        """,
        id=proposal_id,
    )


def _separate_returns(tx: Transaction, claim: ClaimRow) -> None:
    """Porto, Lisbon, Porto: a repeat on the far side of a change is an item of its own."""
    rivals = _rivals(tx, claim)
    if not rivals or not claim["said_at"]:
        return
    changes = sorted(
        said["said_at"]
        for rival in rivals
        for said in claims.supporters(tx, rival["id"])
        if said["said_at"]
    )
    repeats = [said for said in claims.supporters(tx, claim["id"])[1:] if said["said_at"]]
    repeats.sort(key=_when)
    for era, together in groupby(repeats, lambda said: bisect_left(changes, _when(said))):
        ids = [said["id"] for said in together]
        if era != bisect_left(changes, _when(claim)):
            _detach(tx, ids, claim, rivals)


def _detach(
    tx: Transaction, ids: list[str], claim: ClaimRow, rivals: list[conflicts.Opponent]
) -> None:
    first, *others = ids
    tx.update("proposals", first, status=ProposalStatus.PENDING, duplicate_of=claim["duplicate_of"])
    for other in others:
        tx.update("proposals", other, duplicate_of=first)
    for rival in rivals:
        conflicts.mark(tx, claims.get(tx, first), rival, rival["conflict"])
    risk.reassess(tx, first)
    _make_item(tx, first)


def _weigh(tx: Transaction, claim: ClaimRow) -> None:
    if (item := _item(tx, claim)) is None:
        return
    facts = risk.case_for(tx, claim).facts
    opposed = conflicts.current(tx, claim)
    outside = any(other["import_id"] != claim["import_id"] for other in opposed)
    if record := item["record"]:
        approved = (record["memory"] or {}).get("review_status") == ReviewStatus.APPROVED
        reasons = {
            Caution.CONFLICT: outside and item["restores_as"] == "live",
            Caution.INSTRUCTION: facts.instruction_shaped
            and item["restores_as"] == "live"
            and not approved,
        }
        items.set_all(tx, [claim["number"]], cautions=_those(reasons))
        return
    rivals = _rivals(tx, claim)
    changes = [rival for rival in rivals if _is_change(claim, rival)]
    newer = [rival for rival in changes if _when(rival) > _when(claim)]
    successor = min(newer, key=_when, default=None)
    reasons = {
        Caution.PRIVATE: facts.sensitivity is Sensitivity.PRIVATE,
        Caution.HISTORY: successor is not None,
        Caution.CONFLICT: outside or len(changes) < len(rivals),
        Caution.INSTRUCTION: facts.instruction_shaped,
        Caution.LOW_CONFIDENCE: bool(claim["confidence_known"]) and claim["confidence"] < LASTING,
        Caution.UNCHECKED: facts.unchecked is not None or not claim["confidence_known"],
        Caution.RESEMBLES_REJECTED: facts.resembles_rejected,
        **dict.fromkeys(_told_by_the_file(tx, claim), True),
    }
    items.set_all(
        tx, [claim["number"]], cautions=_those(reasons), history_of=successor and successor["id"]
    )


def _those(reasons: dict[Caution, bool]) -> list[Caution]:
    return [caution for caution, applies in reasons.items() if applies]


def _item(db: Snapshot, claim: ClaimRow) -> ImportItemRow | None:
    return db.find(ImportItemRow, number=claim["number"])


def _rivals(db: Snapshot, claim: ClaimRow) -> list[conflicts.Opponent]:
    """The items of the same import that it conflicts with."""
    opposed = conflicts.current(db, claim)
    return [other for other in opposed if other["import_id"] == claim["import_id"]]


def _when(claim: ProposalRow) -> str:
    return claim["said_at"] or ""


def _is_change(claim: ClaimRow, rival: conflicts.Opponent) -> bool:
    if not claim["said_at"] or not rival["said_at"] or claim["said_at"] == rival["said_at"]:
        return False
    one, other = (datetime.fromisoformat(_when(side)) for side in (claim, rival))
    return rival["conflict"] == Relation.UPDATE or abs(one - other) >= _TIME_TO_CHANGE


def _told_by_the_file(db: Snapshot, claim: ClaimRow) -> list[Caution]:
    """Its repeats count too: one of them may be the row that takes it back."""
    parts = db.rows(
        f"SELECT submission_id, category, caution FROM import_parts WHERE submission_id {AMONG}",
        ids=[said["submission_id"] for said in claims.supporters(db, claim["id"])],
    )
    own = next(part for part in parts if part["submission_id"] == claim["submission_id"])
    told = [Caution(part["caution"]) for part in parts if part["caution"]]
    return [*told, Caution.ATTACHMENT] if own["category"] == Category.ARTIFACTS else told
