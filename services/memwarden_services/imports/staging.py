"""Preview the claims of a memwarden export. They skip extraction, but are compared like any other.

They get new ids, since the workspace that they came from may be in the same ledger.
"""

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import claims, submissions, work
from memwarden.ledger.extractions import forgotten_digest
from memwarden.ledger.graph import facts
from memwarden.model.export import ExportedClaim, ExportedSource, Past
from memwarden.model.ids import derived_id, proposal_id_of
from memwarden.model.proposal import ProposalStatus
from memwarden.model.submission import IngestStatus, Lane, Passage
from memwarden.rules.words import hash_text
from memwarden_services.graph import entity_keys
from memwarden_services.imports.preparation import Part

_OF_THE_PROPOSAL = {
    *("claim_text", "perspective_id", "speaker", "said_at", "confidence", "confidence_known"),
    *("sensitivity", "temporal_context", "valid_until", "expires_at", "reasoning", "metadata"),
    "created_at",
}


def new_id(import_id: str, old_id: str) -> str:
    """A memory and its proposal still differ only in their prefix."""
    prefix, _, own = old_id.partition("_")
    return derived_id(prefix, import_id, own)


def was_erased(db: Snapshot, workspace: str, claim: ExportedClaim) -> bool:
    own = claim.sources[0]
    source = _fingerprint(db, workspace, own)
    digests = (forgotten_digest(db, source, text) for text in (own.claim_text, claim.text))
    return any(submissions.is_forgotten(db, digest) for digest in digests)


def twin_of(db: Snapshot, row: Row, claim: ExportedClaim) -> Row | None:
    """This very claim, if the workspace exported it or has already taken it in."""
    own = claim.sources[0]
    return db.row(
        """
        SELECT import_id FROM proposals WHERE id IN (:old_id, :new_id) AND workspace = :workspace
        UNION ALL
        SELECT p.import_id FROM turns AS t CROSS JOIN proposals AS p ON p.turn_id = t.id
        WHERE t.fingerprint = :fingerprint AND p.claim_text = :text AND p.created_at = :created_at
            AND p.import_id IS NOT :import_id
            AND (NOT p.preview OR p.status IN ('REJECTED', 'DISMISSED'))
        LIMIT 1
        """,
        old_id=proposal_id_of(claim.id),
        new_id=new_id(row["id"], proposal_id_of(claim.id)),
        import_id=row["id"],
        workspace=row["workspace"],
        fingerprint=_fingerprint(db, row["workspace"], own),
        text=own.claim_text,
        created_at=own.created_at,
    )


def preview(tx: Transaction, row: Row, part: Part, claim: ExportedClaim) -> None:
    own, *repeats = claim.sources
    proposal_id = new_id(row["id"], proposal_id_of(claim.id))
    submission_id, number = _propose(tx, row, proposal_id, own, status=ProposalStatus.PENDING)
    for repeat in repeats:
        repeat_id = new_id(row["id"], proposal_id_of(repeat.proposal_id))
        _propose(tx, row, repeat_id, repeat, status=ProposalStatus.MERGED, duplicate_of=proposal_id)
    # Until the commit, the proposal reads as the memory does, so that this is what is compared.
    tx.update("proposals", proposal_id, claim_text=claim.text, text_hash=hash_text(claim.text))
    if stated := [entity_keys.imported(tx, row["workspace"], fact) for fact in claim.facts]:
        facts.attach(tx, claims.get(tx, proposal_id), stated)
    tx.update("submissions", submission_id, status=IngestStatus.PROCESSING)
    work.add(tx, proposal_id, "classify", Lane.BULK, submission_id)
    tx.insert(
        "import_parts",
        submission_id=submission_id,
        format=part.format,
        origin=part.origin,
        messages=1,
    )
    # A larger history than has numbers set aside, as after a retry, gets new ones.
    tx.execute(
        """
        UPDATE imports SET history_size = :size, history_start = NULL
        WHERE id = :id AND history_size < :size
        """,
        id=row["id"],
        size=max((decision.number for decision in claim.history), default=0),
    )
    successor = claim.memory and claim.memory.superseded_by
    tx.insert(
        "import_items",
        number=number,
        history_of=successor and new_id(row["id"], proposal_id_of(successor)),
        restores_as=claim.memory.state if claim.memory else claim.status.lower(),
        record=_record(claim),
    )


def _record(claim: ExportedClaim) -> Row:
    """No words of another claim, since erasing that one would not find them here."""
    own = {None, *(source.proposal_id for source in claim.sources)}
    record = claim.model_dump(mode="json", include=set(Past.model_fields))
    for decision in record["history"]:
        if decision["proposal_id"] not in own:
            decision["reason"] = decision["details"]["edited_text"] = None
    return record | {"extracted": claim.sources[0].claim_text}


def _propose(
    tx: Transaction, row: Row, proposal_id: str, source: ExportedSource, **values: object
) -> tuple[str, int]:
    workspace, submission_id = row["workspace"], derived_id("sub", proposal_id)
    fingerprint = _fingerprint(tx, workspace, source)
    if submissions.is_forgotten(tx, fingerprint):
        source = _narrowed(source)
    tx.insert(
        "submissions",
        id=submission_id,
        workspace=workspace,
        token_id=row["sender"]["id"],
        role=source.role,
        actor=source.actor,
        import_id=row["id"],
        source_kind=source.kind,
        agent_id=source.agent_id,
        status=IngestStatus.DONE,
        created_at=tx.now,
    )
    turn_id = tx.insert(
        "turns",
        **source.model_dump(include={"content", "offset", "speaker", "ref", "atomic", "tags"}),
        submission_id=submission_id,
        position=0,
        job_id=f"{submission_id}.0",
        role="user",
        said_at=source.said_at.isoformat() if source.said_at else None,
        fingerprint=fingerprint,
        reopened=True,
    )
    number = tx.insert(
        "proposals",
        **{name: getattr(source, name) for name in _OF_THE_PROPOSAL},
        **values,
        id=proposal_id,
        workspace=workspace,
        submission_id=submission_id,
        turn_id=turn_id,
        span_start=source.span[0],
        span_end=source.span[1],
        text_hash=hash_text(source.claim_text),
        entity_id=entity_keys.entity_for(tx, workspace, source.entity),
        kind=source.claim_kind,
        # Settled, so that the comparison merges nothing: Porto, Lisbon, Porto stay three.
        processed=True,
        preview=True,
        held=True,
        import_id=row["id"],
    )
    if source.subject:
        tx.insert("subjects", claim=number, **source.subject.model_dump())
    return submission_id, number


def _narrowed(source: ExportedSource) -> ExportedSource:
    """Part of the message was erased since the export, so only the claim's own words return."""
    start, end = source.span
    own = {"content": source.content[start:end], "span": (0, end - start)}
    return source.model_copy(update=own | {"offset": source.offset + start})


def _fingerprint(db: Snapshot, workspace: str, source: ExportedSource) -> str:
    ref = None if source.ref_is_file else source.ref
    passage = Passage(content=source.content, speaker=source.speaker, ref=ref)
    return submissions.fingerprint(db, workspace, passage)
