"""Commit an item of a memwarden export: the claim becomes what it was, with its history."""

from dataclasses import replace

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Transaction
from memwarden.ledger import claims, commits
from memwarden.ledger.journal import Author, Entry, deciding
from memwarden.model.decision import Action, DecisionOptions
from memwarden.model.events import EventType
from memwarden.model.export import ExportedDecision, ExportedMemory, Past
from memwarden.model.ids import derived_id, memory_id_of, proposal_id_of, random_id
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import MemoryState
from memwarden_services.graph import entity_keys
from memwarden_services.imports.staging import new_id

_REFERENCES = ("superseded_by", "duplicate_of", "claim_id", "superseded_ids", "absorbed_ids")
_OLD_COLUMNS = {"wording": "text_hash"}
"""As exports from a ledger of format 8 name them."""


def restore(
    tx: Transaction, row: Row, author: Author, claim: ClaimRow, item: Row, edits: DecisionOptions
) -> None:
    past, proposal_id = Past.model_validate(item["record"]), claim["id"]
    said = [supporter["id"] for supporter in claims.supporters(tx, proposal_id)]
    start = _history_start(tx, row["id"])
    for decision in past.history:
        _recall(tx, row, start, decision, {*said, memory_id_of(proposal_id)})
    with deciding(tx, row["workspace"], author, Action.RESTORE, proposal_id=proposal_id) as entry:
        entry.details["restores"] = True
        for each in said:
            entry.change("proposals", each, preview=False)
        if past.memory:
            entry.change("proposals", proposal_id, claim_text=item["record"]["extracted"])
            _believe(entry, proposal_id, claim["claim_text"], past.memory, item["history_of"])
        entry.change("proposals", proposal_id, status=past.status, wake_at=past.wake_at)
        _merge_entities(entry, past)
        if claims.get(tx, proposal_id)["state"] == ClaimState.WAITING:
            entry.emit(EventType.PROPOSAL_QUEUED, proposal_id=proposal_id)
        _reopen(entry, row["id"], past)
    _retell(tx, row, proposal_id, past)
    if edits.new_text is not None or edits.new_confidence is not None:
        editor = replace(author, decision_id=random_id("dec"))
        with deciding(tx, row["workspace"], editor, Action.EDIT, proposal_id=proposal_id) as entry:
            change = commits.revise if past.memory else commits.commit
            change(entry, claims.get(tx, proposal_id), edits)


def _believe(
    entry: Entry, proposal_id: str, text: str, memory: ExportedMemory, successor_id: str | None
) -> None:
    tx, claim = entry.tx, claims.get(entry.tx, proposal_id)
    reworded = DecisionOptions(new_text=None if text == claim["claim_text"] else text)
    memory_id = commits.commit(entry, claim, reworded)
    if (state := MemoryState(memory.state)) is not MemoryState.LIVE:
        successor = claims.find(tx, successor_id) if successor_id else None
        is_back = successor is not None and claims.is_memory(successor)
        replaced_by = successor["memory_id"] if successor and is_back else None
        own = claims.get(tx, claim["id"])
        commits.end(entry, own, state, superseded_by=replaced_by)
    as_it_was = {name: value for name, value in memory if name not in ("superseded_by", "state")}
    entry.change("memories", memory_id, **as_it_was)
    for older in tx.rows(
        """
        SELECT m.id, m.version FROM import_items AS i CROSS JOIN memories AS m USING (number)
        WHERE i.history_of = :id AND m.state IN ('superseded', 'archived')
        """,
        id=claim["id"],
    ):
        entry.change("memories", older["id"], superseded_by=memory_id, version=older["version"])


def _merge_entities(entry: Entry, past: Past) -> None:
    for keys in past.entity_merges:
        source, into = (entity_keys.entity_for(entry.tx, entry.workspace, key) for key in keys)
        # A merge is always one hop, and this workspace may have merges of its own.
        entangled = entry.tx.value(
            """
            SELECT 1 FROM entities
            WHERE (id IN (:source, :into) AND joined IS NOT NULL) OR joined = :source
            """,
            source=source,
            into=into,
        )
        if source != into and not entangled:
            entry.change("entities", source, joined=into)


def _history_start(tx: Transaction, import_id: str) -> int:
    """Set numbers aside, so that old decisions keep their order and come before the import's."""
    (row,) = tx.rows("SELECT * FROM imports WHERE id = :id", id=import_id)
    if row["history_start"] is not None:
        return int(row["history_start"])
    last: int = tx.value("DELETE FROM sqlite_sequence WHERE name = 'decisions' RETURNING seq") or 0
    tx.insert("sqlite_sequence", name="decisions", seq=last + 1 + row["history_size"])
    tx.update("imports", import_id, history_start=last + 1)
    return last + 1


def _recall(
    tx: Transaction, row: Row, start: int, decision: ExportedDecision, own_ids: set[str]
) -> None:
    import_id, number = row["id"], start + decision.number
    effects = [e for e in decision.effects if new_id(import_id, e.target_id) in own_ids]
    proposal_id = decision.proposal_id and new_id(import_id, decision.proposal_id)
    details = _renamed(import_id, decision.details.model_dump(exclude_defaults=True))
    decision_id = derived_id("dec", import_id, number)
    if tx.value("SELECT 1 FROM decisions WHERE id = :id", id=decision_id):
        if proposal_id in own_ids:
            tx.update("decisions", decision_id, reason=decision.reason, details=details)
    elif effects:
        tx.insert(
            "decisions",
            **decision.model_dump(exclude={"number", "proposal_id", "details", "effects"}),
            number=number,
            id=decision_id,
            workspace=row["workspace"],
            proposal_id=proposal_id,
            details=details,
            restored=True,
        )
    for effect in effects:
        tx.insert(
            "effects",
            decision=number,
            target_table="memories" if effect.target_id.startswith("mem_") else "proposals",
            target_id=new_id(import_id, effect.target_id),
            before=_renamed(import_id, effect.before),
            after=_renamed(import_id, effect.after),
        )


def _renamed(import_id: str, values: Row) -> Row:
    def rename(value: object) -> object:
        if isinstance(value, list):
            return [rename(each) for each in value]
        return new_id(import_id, value) if isinstance(value, str) else value

    return {
        _OLD_COLUMNS.get(name, name): rename(value) if name in _REFERENCES else value
        for name, value in values.items()
    }


def _reopen(entry: Entry, import_id: str, past: Past) -> None:
    """A contradiction is on the lines of both its sides, and returns with the second."""
    for record in past.contradictions:
        new, existing = (
            claims.find(entry.tx, new_id(import_id, proposal_id_of(side)))
            for side in (record.proposal_id, record.other_id)
        )
        if new and existing and not new["preview"] and not existing["preview"]:
            commits.record_contradiction(entry, new, existing)
            record_id = entry.tx.value(
                "SELECT id FROM contradictions WHERE proposal_id = :new AND other_id = :existing",
                new=new["id"],
                existing=existing["id"],
            )
            as_it_was = record.model_dump(include={"status", "kept", "created_at"})
            entry.change("contradictions", record_id, **as_it_was)


def _retell(tx: Transaction, row: Row, proposal_id: str, past: Past) -> None:
    """An expiry is no decision, so only the log tells of it. That keeps it through an undo."""
    for expiry in past.expiries:
        tx.execute(
            """
            INSERT INTO events (workspace, type, actor, timestamp, proposal_id, data)
            SELECT :workspace, 'CLAIM_EXPIRED', :actor, :timestamp, :id, :data WHERE NOT EXISTS (
                SELECT 1 FROM events WHERE proposal_id = :id AND timestamp = :timestamp
            )
            """,
            **dict(expiry),
            workspace=row["workspace"],
            id=proposal_id,
            data={"claim_id": memory_id_of(proposal_id), "import_id": row["id"]},
        )
