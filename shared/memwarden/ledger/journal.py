"""Record a decision with every value that it changes, so that it can be shown and undone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from memwarden.db.rows import ClaimRow, DecisionRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict
from memwarden.ledger import claims, conflicts, risk, work
from memwarden.model import cosines
from memwarden.model.access import Caller
from memwarden.model.decision import Action, DecidedBy, MemoryDecision
from memwarden.model.events import SYSTEM_ACTOR, EventType
from memwarden.model.ids import proposal_id_of, random_id
from memwarden.model.lifecycle import CURRENT, ClaimState, may_move
from memwarden.model.proposal import ProposalStatus

_VERSIONED = ("proposals", "memories")


@dataclass(frozen=True, kw_only=True)
class Author:
    """Who decides, and under which id."""

    actor: str = SYSTEM_ACTOR
    on_behalf_of: str | None = None
    decided_by: DecidedBy = DecidedBy.SYSTEM
    decision_id: str = field(default_factory=lambda: random_id("dec"))
    batch_id: str | None = None
    fingerprint: str | None = None

    @classmethod
    def person(cls, caller: Caller, **ids: Any) -> "Author":
        return cls(actor=caller.actor, decided_by=DecidedBy.USER, **ids)


class Changes:
    """Applies changes. `finish` checks each claim's move, and updates what depends on it."""

    def __init__(self, tx: Transaction, allowed: Callable[[str, str], bool] = may_move) -> None:
        self.tx = tx
        self._allowed = allowed
        self.before: dict[str, claims.Position] = {}

    def apply(self, table: str, row_id: str, values: Row) -> None:
        if table in _VERSIONED:
            proposal_id = proposal_id_of(row_id)
            if proposal_id not in self.before:
                self.before[proposal_id] = claims.position(self.tx, proposal_id)
            changes = ", ".join(["version = version + 1", *(f"{n} = :{n}" for n in values)])
            query = f"UPDATE {table} SET {changes} WHERE id = :row_id"
            self.tx.execute(query, row_id=row_id, **values)
        elif values:
            self.tx.update(table, row_id, **values)

    def finish(self) -> None:
        for proposal_id, before in self.before.items():
            after = claims.get(self.tx, proposal_id)
            if not self._allowed(before["state"], after["state"]):
                raise Conflict(
                    f"{proposal_id} cannot go from {before['state']} to {after['state']}."
                )
            self._follow_merge(before, after)
            if after["state"] in risk.UNDECIDED:
                risk.reassess(self.tx, proposal_id)
            if after["state"] == ClaimState.LIVE:
                # So the commit is the first access, and what was restored does not fade at once.
                claims.record_accesses(self.tx, {after["memory_id"]: 1})
            reworded = after["text_hash"] != before["text_hash"]
            if after["state"] in CURRENT and (reworded or before["state"] not in CURRENT):
                work.recheck(self.tx, after)
            if reworded or after["state"] != before["state"]:
                self._reassess_related(after)

    def _follow_merge(self, before: claims.Position, after: ClaimRow) -> None:
        was, now = (each["status"] == ProposalStatus.MERGED for each in (before, after))
        if was != now:
            joined = (after if now else before)["duplicate_of"] or after["id"]
            original = claims.original(self.tx, claims.get(self.tx, joined))
            follow = conflicts.inherit if now else conflicts.give_back
            if follow(self.tx, original, after):
                risk.reassess(self.tx, original["id"], card_changed=True)

    def _reassess_related(self, claim: ClaimRow) -> None:
        for other_id in conflicts.ever(self.tx, claim["id"]):
            risk.reassess(self.tx, other_id, card_changed=True)
        for other in claims.closest(self.tx, claim, at_least=cosines.SIMILAR):
            if other["state"] == ClaimState.WAITING:
                risk.reassess(self.tx, other["id"])


@dataclass
class Entry:
    """A decision in the making."""

    tx: Transaction
    workspace: str
    author: Author
    number: int
    changes: Changes
    details: Row = field(default_factory=dict)
    """Further fields of the `MemoryDecision`."""

    @property
    def by_person(self) -> bool:
        return self.author.decided_by is DecidedBy.USER

    def change(self, table: str, row_id: str, /, **values: object) -> None:
        """Update a row undoably. With no values, only note that the decision rests on the row.

        Undo never deletes. So to create something, insert it in a dormant state, then change that.
        """
        (before,) = self.tx.rows(
            f"SELECT {', '.join(['id', *values])} FROM {table} WHERE id = :id", id=row_id
        )
        del before["id"]
        self.tx.insert(
            "effects",
            decision=self.number,
            target_table=table,
            target_id=row_id,
            before=before,
            after=values,
        )
        self.changes.apply(table, row_id, values)

    def queue(self, proposal_id: str) -> None:
        """Put a proposal in the queue, where only a person can decide it."""
        waiting = {"status": ProposalStatus.PENDING, "duplicate_of": None, "held": True}
        self.change("proposals", proposal_id, **waiting)
        self.emit(EventType.PROPOSAL_QUEUED, proposal_id=proposal_id)

    def recorded(self) -> MemoryDecision:
        """Call once the decision's block has ended."""
        return recorded(self.tx, self.author.decision_id)

    def note(self, name: str, related_id: str) -> None:
        self.details.setdefault(name, []).append(related_id)

    def emit(self, event_type: EventType, *, proposal_id: str | None = None, **ids: object) -> None:
        ids = {
            "decision_id": self.author.decision_id,
            "on_behalf_of": self.author.on_behalf_of,
            **ids,
        }
        self.tx.emit(self.workspace, event_type, self.author.actor, proposal_id=proposal_id, **ids)


@contextmanager
def deciding(
    tx: Transaction,
    workspace: str,
    author: Author,
    action: Action,
    proposal_id: str | None = None,
    reason: str | None = None,
) -> Iterator[Entry]:
    """Open a decision. All that the block changes through its entry is undone as one."""
    number = tx.insert(
        "decisions",
        id=author.decision_id,
        workspace=workspace,
        proposal_id=proposal_id,
        decision=action,
        decided_by=author.decided_by,
        actor=author.actor,
        on_behalf_of=author.on_behalf_of,
        reason=reason,
        fingerprint=author.fingerprint,
        batch_id=author.batch_id,
        timestamp=tx.now,
    )
    entry = Entry(tx, workspace, author, number, Changes(tx))
    yield entry
    for changed in list(entry.changes.before):
        for alone in conflicts.left_unopposed(tx, changed):
            entry.queue(alone)
    tx.update("decisions", author.decision_id, details=entry.details)
    entry.emit(
        EventType.DECISION_RECORDED,
        proposal_id=proposal_id,
        decision=action,
        decided_by=author.decided_by,
    )
    entry.changes.finish()


def already_made(db: Snapshot, author: Author) -> MemoryDecision | None:
    """This very request, redelivered; or the same one sent again while its decision stands."""
    if redelivered := db.find(DecisionRow, id=author.decision_id):
        return as_decision(db, redelivered)
    same = db.first(
        DecisionRow,
        """
        SELECT * FROM decisions WHERE fingerprint = :fingerprint AND undone_at IS NULL
        ORDER BY number DESC LIMIT 1
        """,
        fingerprint=author.fingerprint,
    )
    return as_decision(db, same) if same and not dependant_of(db, same) else None


def dependant_of(db: Snapshot, decision: DecisionRow) -> DecisionRow | None:
    """The latest standing decision that came after this one and touched the same rows."""
    return db.first(
        DecisionRow,
        """
        SELECT d.* FROM effects AS mine
        JOIN effects AS later ON later.target_id = mine.target_id AND later.decision > mine.decision
        JOIN decisions AS d ON d.number = later.decision
        WHERE mine.decision = :number AND d.undone_at IS NULL
        ORDER BY d.number DESC LIMIT 1
        """,
        number=decision["number"],
    )


def recorded(db: Snapshot, decision_id: str) -> MemoryDecision:
    return as_decision(db, db.get(DecisionRow, id=decision_id))


def as_decision(db: Snapshot, row: DecisionRow) -> MemoryDecision:
    text = db.value("SELECT claim_text FROM proposals WHERE id = :id", id=row["proposal_id"])
    return MemoryDecision(**row, **row["details"], claim_text=text)
