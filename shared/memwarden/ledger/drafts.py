"""Put a claim of memwarden's own into the review queue. Only a person can commit it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memwarden.db.rows import ClaimRow, SubmissionRow, TurnRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import claims, commits, rewording, risk, submissions, work, workspaces
from memwarden.ledger.citations import EDIT, UPKEEP
from memwarden.ledger.graph import entities
from memwarden.model.access import Role
from memwarden.model.claims import ClaimKind, Sensitivity, Subject, TemporalContext
from memwarden.model.events import EventType
from memwarden.model.ids import derived_id
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import Store
from memwarden.model.proposal import SYSTEM_PERSPECTIVE, USER_PERSPECTIVE, SourceKind
from memwarden.model.submission import IngestStatus
from memwarden.rules import metadata
from memwarden.rules.policy import most_sensitive
from memwarden.rules.words import hash_text

_NEW_CONFIDENCE = 0.7


@dataclass(frozen=True, kw_only=True)
class Draft:
    kind: str
    text: str
    reasoning: str
    cited: Sequence[ClaimRow] = field(default_factory=list)
    """Claims, as they stood when the draft was made."""
    replaces: bool = False
    """It restates the cited memories, and so takes over their voice, their time and their place."""
    claim_kind: ClaimKind = ClaimKind.FACT
    sensitivity: Sensitivity = Sensitivity.NONE
    store: Store | None = None
    tags: list[str] = field(default_factory=list)
    author: str = UPKEEP
    ref: str | None = None
    about: str | None = None
    """Tells it from other drafts of the same words. By default, what it cites does."""


def propose(tx: Transaction, workspace: str, draft: Draft) -> str | None:
    """The proposal's id, also on a repeat. None if it was erased, or what it cites has changed."""
    about = draft.about or [claim["id"] for claim in draft.cited]
    name = submissions.keyed(tx, workspace, draft.kind, draft.ref, draft.text, about)
    submission_id = derived_id("sub", name)
    proposal_id = derived_id("prop", submission_id)
    if tx.find(SubmissionRow, id=submission_id):
        return proposal_id if claims.find(tx, proposal_id) else None
    if not all(_is_unchanged(tx, claim) for claim in draft.cited):
        return None
    said_at = _said_at(tx, workspace, draft)
    turn_id = _write_down(tx, workspace, submission_id, draft, said_at)
    number = tx.insert(
        "proposals",
        **_description(tx, workspace, draft),
        id=proposal_id,
        workspace=workspace,
        submission_id=submission_id,
        turn_id=turn_id,
        span_start=0,
        span_end=len(draft.text),
        claim_text=draft.text,
        text_hash=hash_text(draft.text),
        reasoning=draft.reasoning,
        said_at=datetime.fromisoformat(said_at) if said_at else None,
        created_at=tx.now,
    )
    tx.insert("drafts", claim=number, kind=draft.kind, store=draft.store)
    for cited in draft.cited:
        link = {
            "cited": cited["number"],
            "text_hash": cited["text_hash"],
            "replaces": draft.replaces,
        }
        tx.insert("citations", claim=number, **link)
    if draft.cited:
        subject = entities.subject_of(tx, draft.cited[0])
        if draft.kind == EDIT:
            subject = entities.subject_in(tx, draft.text, subject)
        tx.insert("subjects", claim=number, **dict(subject))
    claim = claims.get(tx, proposal_id)
    level = risk.record_waiting(tx, risk.case_for(tx, claim))
    # A first check would merge it into the memories that it repeats.
    work.recheck(tx, claim)
    tx.emit_for(claim, EventType.PROPOSAL_QUEUED, f"system:{draft.author}", risk_level=level)
    return proposal_id


def earlier(db: Snapshot, numbers: list[int]) -> list[Row]:
    """The drafts that cite any of these claims, each with its `kind` and `state`."""
    return db.rows(
        """
        SELECT d.kind, c.state FROM json_each(:numbers) AS n
        CROSS JOIN citations AS x ON x.cited = n.value
        JOIN drafts AS d ON d.claim = x.claim JOIN claims AS c ON c.number = x.claim
        """,
        numbers=numbers,
    )


def _is_unchanged(db: Snapshot, claim: ClaimRow) -> bool:
    now = claims.find(db, claim["id"])
    return bool(now and now["state"] == ClaimState.LIVE and now["text_hash"] == claim["text_hash"])


def _said_at(db: Snapshot, workspace: str, draft: Draft) -> str | None:
    """What restates memories dates from the last of them."""
    if draft.kind == EDIT or not draft.replaces:
        return workspaces.local_time(db, workspace, db.now).isoformat()
    last = max(draft.cited, key=lambda claim: claim["said_at"] or "")
    return db.get(TurnRow, id=last["turn_id"])["said_at"]


def _write_down(
    tx: Transaction, workspace: str, submission_id: str, draft: Draft, said_at: str | None
) -> int:
    tx.insert(
        "submissions",
        id=submission_id,
        workspace=workspace,
        token_id=draft.author,
        role=Role.APP,
        actor=f"system:{draft.author}",
        source_kind=SourceKind.SYSTEM,
        agent_id=draft.author,
        status=IngestStatus.DONE,
        created_at=tx.now,
        finished_at=tx.now,
    )
    return tx.insert(
        "turns",
        submission_id=submission_id,
        position=0,
        job_id=f"{submission_id}.0",
        role="user",
        content=draft.text,
        offset=0,
        said_at=said_at,
        ref=draft.ref,
        atomic=True,
        tags=draft.tags,
    )


def _description(tx: Transaction, workspace: str, draft: Draft) -> Row:
    first = draft.cited[0] if draft.cited else None
    fields: Row = {
        "entity_id": first["entity_id"]
        if first
        else entities.resolve(tx, workspace, Subject(), None),
        "speaker": first["speaker"] if first else None,
        "perspective_id": SYSTEM_PERSPECTIVE if draft.author == UPKEEP else USER_PERSPECTIVE,
        "confidence": _NEW_CONFIDENCE,
        "confidence_known": bool(draft.cited),
        "kind": draft.claim_kind,
        "temporal_context": TemporalContext(),
        "sensitivity": most_sensitive(
            draft.sensitivity, *(Sensitivity(claim["sensitivity"]) for claim in draft.cited)
        ),
    }
    tags = draft.tags
    if first and draft.replaces:
        memories = [commits.memory_row(tx, claim["memory_id"]) for claim in draft.cited]
        fields |= {name: first[name] for name in ("perspective_id", "kind", "temporal_context")}
        fields |= {name: memories[0][name] for name in ("valid_until", "expires_at")}
        fields |= rewording.changed_times(tx, first, draft.text) if draft.kind == EDIT else {}
        fields["confidence"] = max(memory["confidence"] for memory in memories)
        tags = [*tags, *(tag for memory in memories for tag in memory["metadata"]["tags"])]
    described = metadata.propose(draft.text, ClaimKind(fields["kind"]), tags, [])
    everywhere = memories[0]["metadata"].get("everywhere") if first and draft.replaces else None
    return fields | {"metadata": described.model_copy(update={"everywhere": everywhere})}
