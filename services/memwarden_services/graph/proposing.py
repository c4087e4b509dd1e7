"""Take a graph write through the pipeline as a claim, and tell what became of it."""

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.db.vectors import ClaimState
from memwarden.errors import Conflict, InvalidInput
from memwarden.ledger import claims, commits, extractions, submissions
from memwarden.ledger.graph import checks, facts, objections, views
from memwarden.ledger.graph.facts import Fact, Weight
from memwarden.ledger.journal import Author, deciding
from memwarden.model.access import Caller
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.decision import Action
from memwarden.model.graph import Edge, GraphWrite
from memwarden.model.submission import IngestStatus, StatedClaim, Submission
from memwarden.rules.passages import prepare

_CONFIDENCE = 0.9
"""A write is meant to last, so it never flows through as a passing remark would."""


def submit(
    tx: Transaction, workspace: str, caller: Caller, text: str, new: list[Fact]
) -> GraphWrite:
    """A reviewer's write is its own approval. Anyone else's is left to the gate."""
    if len(text) > MAX_CLAIM_CHARS:
        raise InvalidInput(f"In words it is over {MAX_CLAIM_CHARS} characters; write it in parts.")
    _check(tx, workspace, new)
    stated = Submission(claims=[StatedClaim(text=text, confidence=_CONFIDENCE)])
    intake = prepare(stated, caller, tx.now)
    if intake.passages[0].content != text:
        raise InvalidInput("It seems to hold a secret. Give a Credential a secret_ref instead.")
    receipt = submissions.accept(tx, workspace, intake, caller)
    proposal_id = extractions.record_write(tx, receipt.id, new[0].entity_id)
    facts.attach(tx, claims.get(tx, proposal_id), new)
    if caller.is_reviewer:
        tx.update("proposals", proposal_id, settled=True)
        author = Author.person(caller)
        with deciding(tx, workspace, author, Action.APPROVE, proposal_id=proposal_id) as entry:
            commits.commit(entry, claims.get(tx, proposal_id))
    return outcome(tx, proposal_id)


def outcome(db: Snapshot, proposal_id: str) -> GraphWrite:
    own = claims.get(db, proposal_id)
    claim = claims.original(db, own)
    written = facts.written(db, claim)
    status = _status(db, claim) if written else "refused"
    committed = status == "committed"
    decision_id = db.value(
        """
        SELECT id FROM decisions WHERE proposal_id = :id AND undone_at IS NULL
        ORDER BY number DESC LIMIT 1
        """,
        id=claim["id"],
    )
    return GraphWrite.model_validate(
        {
            "status": status,
            "text": own["claim_text"],
            "entity_id": own["entity_id"],
            "entity": views.describe(db, own["entity_id"]),
            "edge": _edge(db, written) if committed else None,
            "reasons": claim["risk_reasons"] if status == "waiting" else [],
            "ingest_id": own["submission_id"],
            "proposal_id": proposal_id,
            "memory_id": claim["memory_id"] if committed else None,
            "decision_id": decision_id if committed else None,
        }
    )


def _check(db: Snapshot, workspace: str, new: list[Fact]) -> None:
    if twin := objections.namesake(db, workspace, new):
        raise Conflict(f"The entity {twin} already has that type and name.")
    if broken := checks.caused_by(db, new):
        message = " ".join(violation.message for violation in broken[:5])
        by_itself = all(each.rule not in ("cardinality", "cycle") for each in broken)
        raise InvalidInput(message) if by_itself else Conflict(message)


def _status(db: Snapshot, claim: Row) -> str:
    if claim["standing"] == ClaimState.IN_FLIGHT:
        ingest = db.value(
            "SELECT status FROM submissions WHERE id = :id", id=claim["submission_id"]
        )
        return "failed" if ingest == IngestStatus.FAILED else "processing"
    if claims.is_memory(claim):
        return "committed"
    return "waiting" if claim["standing"] == ClaimState.WAITING else "refused"


def _edge(db: Snapshot, written: list[Fact]) -> Edge | None:
    for fact in written:
        if fact.kind == "edge" and fact.value and fact.weight == Weight.STATED:
            return checks.held(db, checks.edge_of(db, fact))
    return None
