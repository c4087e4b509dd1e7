"""Make, change, merge and end memories, as parts of a decision."""

from dataclasses import dataclass
from datetime import UTC, datetime, time

from memwarden.db.rows import ClaimRow, MemoryRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.errors import Conflict
from memwarden.ledger import citations, claims, links, rewording
from memwarden.ledger.conflicts import contradiction_between
from memwarden.ledger.graph import facts, objections
from memwarden.ledger.journal import Entry
from memwarden.model.claims import ClaimKind, Sensitivity, TemporalContext
from memwarden.model.decision import DecisionOptions
from memwarden.model.events import EventType
from memwarden.model.ids import memory_id_of
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import MemoryState, ReviewStatus, store_for
from memwarden.model.proposal import Metadata, ProposalStatus
from memwarden.rules import metadata
from memwarden.rules.words import hash_text

AS_PROPOSED = DecisionOptions()


@dataclass(frozen=True)
class ClaimBelieved:
    """A notice: a claim has become a memory, been reworded as one, or taken another's place."""

    entry: Entry
    proposal_id: str


def commit(
    entry: Entry, claim: ClaimRow, edits: DecisionOptions = AS_PROPOSED, *, trusted: bool = False
) -> str:
    """Turn an uncommitted proposal into a live memory, and return the memory's id."""
    tx, memory_id = entry.tx, memory_id_of(claim["id"])
    proposed: Row = {
        "text": claim["claim_text"],
        "confidence": claim["confidence"],
        "metadata": claim["metadata"],
    }
    content = _content(entry, claim, proposed, edits)
    # Reworded, a graph write is a plain claim: its facts belong to the words that stated them.
    worded = claim | {"text_hash": hash_text(content["text"])}
    outdated: list[ClaimRow] = []
    if facts.written(tx, worded):
        if refusal := objections.refusal(tx, worded):
            raise Conflict(refusal)
        outdated += objections.outdated_by(tx, worded)
    outdated += citations.replaced_by(tx, claim)
    stated = tx.rows("SELECT store, valid_from FROM turns WHERE id = :id", id=claim["turn_id"])[0]
    content["store"] = (citations.draft_of(tx, claim) or stated)["store"] or store_for(
        ClaimKind(claim["kind"]), Sensitivity(claim["sensitivity"]), content["confidence"]
    )
    if claim["memory_id"] is None:
        identity = {"number": claim["number"], "id": memory_id, "workspace": entry.workspace}
        tx.insert("memories", **identity, **proposed, store=content["store"], created_at=tx.now)
    if _close(entry, claim, content["text"], edits):
        claim = claims.get(tx, claim["id"])
    entry.change(
        "memories",
        memory_id,
        **content,
        **_review(entry),
        state=MemoryState.LIVE,
        trusted=trusted,
        stale=False,
        valid_from=stated["valid_from"] or _valid_from(claim),
        valid_until=claim["valid_until"],
        expires_at=claim["expires_at"],
    )
    tx.execute(
        "INSERT OR IGNORE INTO perspectives VALUES (:workspace, :id, :now)",
        workspace=entry.workspace,
        id=claim["perspective_id"],
    )
    entry.tx.notify(ClaimBelieved(entry, claim["id"]))
    entry.details["claim_id"] = memory_id
    entry.emit(
        EventType.CLAIM_CREATED,
        proposal_id=claim["id"],
        claim_id=memory_id,
        # Read again, since the graph may have found another subject in the words.
        entity_id=claims.position(tx, claim["id"])["entity_id"],
    )
    links.link(entry, claim, memory_id, content["metadata"])
    if restated := citations.restated_by(tx, claim["number"]):
        # It says nothing new, so it has been true for as long as all of them have.
        since = (memory_row(tx, each["memory_id"])["valid_from"] for each in restated)
        entry.change("memories", memory_id, valid_from=max(filter(None, since), default=None))
    for old in outdated:
        supersede(entry, old, claim, restates=bool(restated))
    return memory_id


def revise(entry: Entry, claim: ClaimRow, edits: DecisionOptions) -> None:
    """A person confirms a memory, with or without changes."""
    memory = memory_row(entry.tx, claim["memory_id"])
    content = _content(entry, claim, memory, edits)
    times = _close(entry, claim, content["text"], edits)
    if "temporal_context" in times:
        content["valid_from"] = _valid_from(claims.get(entry.tx, claim["id"]))
    if "valid_until" in times:
        # If it has ended all the same, the clock finds that out again.
        content |= {"valid_until": times["valid_until"], "stale": False}
    entry.change("memories", memory["id"], **content, **_review(entry))
    if content["text"] != memory["text"]:
        entry.tx.notify(ClaimBelieved(entry, claim["id"]))
    entry.details["claim_id"] = memory["id"]
    entry.emit(EventType.CLAIM_UPDATED, proposal_id=claim["id"], claim_id=memory["id"])


def withdraw(entry: Entry, claim: ClaimRow) -> None:
    """A person rejects a memory after the fact."""
    review = _review(entry) | {"review_status": ReviewStatus.REJECTED}
    times = rewording.changed_times(entry.tx, claim, claim["claim_text"])
    entry.change("proposals", claim["id"], text_hash=hash_text(claim["claim_text"]), **times)
    end(entry, claim, MemoryState.WITHDRAWN, **review)
    entry.details["claim_id"] = claim["memory_id"]


def supersede(entry: Entry, old: ClaimRow, new: ClaimRow, *, restates: bool = False) -> None:
    """End `old` at the moment when `new` begins, so that at any time one of them is true."""
    tx = entry.tx
    ending, beginning = (memory_row(tx, memory_id_of(claim["id"])) for claim in (old, new))
    moments = (beginning["valid_from"], new["said_at"])
    cut = next((m for m in moments if m and m > (ending["valid_from"] or "")), tx.stamp)
    if restates:
        cut = beginning["valid_from"] or cut
    until = min(cut, ending["valid_until"] or cut)
    end(entry, old, MemoryState.SUPERSEDED, valid_until=until, superseded_by=beginning["id"])
    entry.change("memories", beginning["id"], valid_from=cut)
    entry.note("superseded_ids", ending["id"])
    # An edge that the old claim's own edge ruled out may fit now.
    entry.tx.notify(ClaimBelieved(entry, new["id"]))


def end(entry: Entry, claim: ClaimRow, state: MemoryState, **values: object) -> None:
    entry.change("memories", claim["memory_id"], state=state, **values)
    entry.emit(
        EventType.CLAIM_ENDED,
        proposal_id=claim["id"],
        claim_id=claim["memory_id"],
        state=state,
        superseded_by=values.get("superseded_by"),
    )


def memory_row(db: Snapshot, memory_id: str) -> MemoryRow:
    return db.get(MemoryRow, id=memory_id)


def _content(
    entry: Entry, claim: ClaimRow, current: MemoryRow | Row, edits: DecisionOptions
) -> Row:
    described = Metadata(**current["metadata"])
    text = edits.new_text.strip() if edits.new_text else current["text"]
    if text != current["text"]:
        described = metadata.reworded(described, text)
    supporters = claims.supporters(entry.tx, claim["id"]) if entry.by_person else []
    described = metadata.edited(
        described, edits.metadata, [t for s in supporters for t in s["tags"]]
    )
    if described.repo:
        entry.tx.execute(
            "INSERT OR IGNORE INTO repos VALUES (:workspace, :name)",
            workspace=entry.workspace,
            name=described.repo,
        )
    entry.details.update(edited_text=edits.new_text, edited_confidence=edits.new_confidence)
    confidence = current["confidence"] if edits.new_confidence is None else edits.new_confidence
    return {"text": text, "confidence": confidence, "metadata": described}


def _close(entry: Entry, claim: ClaimRow, text: str, edits: DecisionOptions) -> Row:
    """Mark the proposal as decided. Returns those of its times that the edits changed."""
    reweighed = edits.new_confidence is not None
    edited = edits.changes_anything or claim["status"] == ProposalStatus.EDITED
    # An export brings the times that go with its edited words.
    reworded = text != claim["text"] and not entry.details.get("restores")
    times = rewording.changed_times(entry.tx, claim, text) if reworded else {}
    if edits.valid_until:
        times["valid_until"] = None if edits.valid_until == "never" else edits.valid_until
    entry.change(
        "proposals",
        claim["id"],
        status=ProposalStatus.EDITED if edited else ProposalStatus.APPROVED,
        text_hash=hash_text(text),
        wake_at=None,
        **times,
        **({"confidence_known": True} if reweighed else {}),
    )
    return times


def _review(entry: Entry) -> Row:
    if not entry.by_person:
        return {"review_status": ReviewStatus.UNREVIEWED, "reviewed_by": None, "reviewed_at": None}
    return {
        "review_status": ReviewStatus.APPROVED,
        "reviewed_by": entry.author.actor,
        "reviewed_at": entry.tx.now,
    }


def _valid_from(claim: ClaimRow) -> datetime | None:
    """When it began to be true, as far as is known. A plan is true from when it was made."""
    start = TemporalContext(**claim["temporal_context"]).start
    known = [datetime.combine(start, time(), UTC)] if start else []
    if claim["said_at"]:
        known.append(datetime.fromisoformat(claim["said_at"]))
    return min(known, default=None)


def record_contradiction(entry: Entry, claim: ClaimRow, other: ClaimRow) -> None:
    record = contradiction_between(entry.tx, claim, other)
    entry.change(
        "contradictions",
        record["id"],
        status="open",
        kept=None,
        proposal_id=claim["id"],
        other_id=other["id"],
    )
    entry.emit(
        EventType.CONTRADICTION_OPENED, proposal_id=claim["id"], contradiction_id=record["id"]
    )


def absorb(entry: Entry, duplicate: ClaimRow, original: ClaimRow) -> None:
    """Make the duplicate a further source. The journal hands its conflicts to the original."""
    tx = entry.tx
    entry.change(
        "proposals", duplicate["id"], status=ProposalStatus.MERGED, duplicate_of=original["id"]
    )
    entry.emit(
        EventType.PROPOSAL_MERGED,
        proposal_id=duplicate["id"],
        duplicate_of=claims.public_id(original),
    )
    if original["state"] == ClaimState.LIVE:
        claims.record_accesses(tx, {original["memory_id"]: 1})
