"""Record what the extractor found. The whole result of a job goes in at once, and only once."""

import re
from collections import Counter
from datetime import datetime

from memwarden.bus.messages import Extracted, Proposals
from memwarden.db.rows import SubmissionRow, TurnRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, InvalidInput
from memwarden.ledger import claims, submissions, tokens, versions, work
from memwarden.ledger.graph import entities, facts
from memwarden.ledger.graph.reading import refined
from memwarden.model.access import Role
from memwarden.model.claims import Claim, Setting, Subject, TemporalContext
from memwarden.model.ids import derived_id
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import USER_PERSPECTIVE
from memwarden.model.submission import Lane, Quotation
from memwarden.rules import metadata, scope
from memwarden.rules.words import hash_text

_UNKNOWN_CONFIDENCE = 0.5


def record(tx: Transaction, extracted: Extracted, workers: int = 0) -> Proposals:
    """Answers with the proposals that the extractor is to pass on to the classifier."""
    job = work.pending(tx, extracted.job_id)
    if job is None:
        return Proposals(items=[])
    submission, turns = tx.get(SubmissionRow, id=job["submission_id"]), work.turns_of(tx, job)
    lane, skipped = Lane(job["lane"]), Counter[str](submission["skipped"])
    for turn, result in zip(turns, extracted.results, strict=True):
        own = Counter(result.skipped)
        for place, claim in enumerate(_as_stated(each, turn) for each in result.claims):
            if not 0 <= claim.span[0] < claim.span[1] <= len(turn["content"]):
                own["unsupported"] += 1
            elif submission["replaces"] and versions.is_unchanged(tx, submission, turn, claim):
                skipped["unchanged"] += 1
            elif _was_refused(tx, turn, claim) or _was_erased_from(tx, submission, claim):
                own["refused_before"] += 1
            else:
                proposal_id = derived_id("prop", submission["id"], turn["position"], place)
                _propose_extracted(tx, proposal_id, submission, turn, claim)
                work.add(tx, proposal_id, "classify", lane, submission["id"])
        if own:
            tx.execute("UPDATE turns SET skipped = :own WHERE id = :id", own=own, id=turn["id"])
        skipped.update(own)
    degraded = submission["degraded"] or any(result.degraded for result in extracted.results)
    tx.update("submissions", submission["id"], skipped=dict(skipped), degraded=degraded)
    work.complete(tx, job["id"])
    return Proposals(items=work.release_claims(tx, lane, workers))


def record_write(tx: Transaction, submission_id: str, entity_id: str) -> str:
    """A graph write is one claim about a known entity, so it needs no extractor."""
    submission = tx.get(SubmissionRow, id=submission_id)
    turn = tx.get(TurnRow, submission_id=submission_id)
    text, proposal_id = turn["content"], derived_id("prop", submission_id, turn["position"], 0)
    reasoning = "It was written to the graph. Rewording it drops the change to the graph."
    claim = Claim(text=text, span=(0, len(text)), reasoning=reasoning)
    _propose(tx, proposal_id, submission, turn, claim, entity_id)
    work.add(tx, proposal_id, "classify", Lane.LIVE, submission_id)
    work.complete(tx, turn["job_id"])
    return proposal_id


def record_quotation(tx: Transaction, submission: SubmissionRow, picked: Quotation) -> str:
    """The way back from a miss: words that a reviewer picked out wait as a proposal."""
    pattern = re.compile(r"\s+".join(map(re.escape, picked.quote.split())))
    turns = tx.select(
        TurnRow,
        """
        SELECT * FROM turns WHERE submission_id = :id AND position = coalesce(:turn, position)
        ORDER BY position
        """,
        id=submission["id"],
        turn=picked.turn,
    )
    for turn in turns:
        if found := pattern.search(turn["content"]):
            proposal_id = derived_id("prop", submission["id"], turn["position"], *found.span())
            if submission["import_id"] and work.pending(tx, turn["job_id"]):
                raise Conflict("Its import has yet to read that turn. Try again when it has.")
            if claims.find(tx, proposal_id) is None:
                reasoning = "A reviewer picked it out of its source."
                claim = Claim(text=picked.quote, span=found.span(), reasoning=reasoning)
                _propose_extracted(tx, proposal_id, submission, turn, claim)
                # Its import's items were settled long ago, so as a preview it would show nowhere.
                tx.update("proposals", proposal_id, held=True, preview=False, import_id=None)
                work.add(tx, proposal_id, "classify", Lane.LIVE, None)
            return proposal_id
    raise InvalidInput("quote: those words are not in that submission; copy them exactly")


def forgotten_digest(db: Snapshot, fingerprint: str, claim_text: str) -> str:
    return submissions.keyed(db, fingerprint, hash_text(claim_text))


def entry_digest(db: Snapshot, submission: SubmissionRow, claim_text: str) -> str:
    """Names a claim in every version of an entry."""
    entry = submissions.keyed(db, "entry", submission["workspace"], submission["ref"])
    return forgotten_digest(db, entry, claim_text)


def _was_erased_from(db: Snapshot, submission: SubmissionRow, claim: Claim) -> bool:
    return bool(submission["replaces"]) and submissions.is_forgotten(
        db, entry_digest(db, submission, claim.text)
    )


def _as_stated(claim: Claim, turn: TurnRow) -> Claim:
    """What a producer says of a ready-made claim outranks what the models read in it."""
    start, end = (
        datetime.fromisoformat(t) if t else None for t in (turn["valid_from"], turn["valid_until"])
    )
    days = start and TemporalContext(start=start.date(), end=end and end.date(), precision="day")
    stated = {"reasoning": turn["reasoning"], "valid_until": end, "temporal_context": days}
    return claim.model_copy(update={name: value for name, value in stated.items() if value})


def _was_refused(db: Snapshot, turn: TurnRow, claim: Claim) -> bool:
    """Whether this very source has given this claim before, and it was rejected or erased."""
    if turn["fingerprint"] is None:
        return False
    if submissions.is_forgotten(db, forgotten_digest(db, turn["fingerprint"], claim.text)):
        return True
    earlier = claims.from_source(db, turn["id"], claim.text)
    return any(claims.original(db, each)["state"] == ClaimState.REFUSED for each in earlier)


def _subject_of(claim: Claim, turn: TurnRow) -> Subject:
    """A sheet's column outranks the models. Brackets after a heading hold the one above it."""
    found, about = claim.subject, turn["about"]
    if about and (turn["atomic"] or claim.text.startswith(about)):
        return Subject(name=about, is_person=found.is_person)
    name, role = (
        re.split(r"(?:^| )\(", each or "")[0] or None for each in (found.name, found.role)
    )
    return Subject(name=name, role=role, is_person=found.is_person) if name or role else found


def _propose_extracted(
    tx: Transaction, proposal_id: str, submission: SubmissionRow, turn: TurnRow, claim: Claim
) -> None:
    known = "SELECT id FROM entities WHERE id = :id AND workspace = :workspace"
    if by_id := turn["about"] and tx.value(
        known, id=turn["about"], workspace=submission["workspace"]
    ):
        turn = turn | {"about": entities.current(tx, by_id)["name"] or None}
    subject = refined(facts.schema_of(tx), _subject_of(claim, turn), claim.text)
    entity_id = by_id or entities.resolve(
        tx, submission["workspace"], subject, claim.speaker or turn["speaker"], claim.text
    )
    number = _propose(tx, proposal_id, submission, turn, claim, entity_id)
    tx.insert("subjects", claim=number, names_person=claim.names_person, **dict(subject))


def _may_hold_everywhere(submission: SubmissionRow, turn: TurnRow) -> bool:
    """Not what an app relays, since its users may well have names like a project's."""
    if submission["import_id"]:  # It is committed in bulk, where nobody would see that.
        return False
    is_stated = submission["token_id"] == tokens.OWNER.id and bool(turn["atomic"])
    return is_stated or turn["setting"] == Setting.CODING or Role(submission["role"]).is_agent


def _propose(
    tx: Transaction,
    proposal_id: str,
    submission: SubmissionRow,
    turn: TurnRow,
    claim: Claim,
    entity_id: str,
) -> int:
    workspace, speaker = submission["workspace"], claim.speaker or turn["speaker"]
    confidence = claim.confidence if turn["confidence"] is None else turn["confidence"]
    repos = tx.column("SELECT name FROM repos WHERE workspace = :workspace", workspace=workspace)
    described = metadata.propose(claim.text, claim.kind, turn["tags"], repos)
    everywhere = scope.is_everywhere(workspace, claim.text, claim.kind, claim.sensitivity)
    everywhere = everywhere and _may_hold_everywhere(submission, turn)
    return tx.insert(
        "proposals",
        id=proposal_id,
        workspace=workspace,
        submission_id=submission["id"],
        turn_id=turn["id"],
        span_start=claim.span[0],
        span_end=claim.span[1],
        claim_text=claim.text,
        text_hash=hash_text(claim.text),
        entity_id=entity_id,
        perspective_id=submission["perspective_id"]
        or (f"speaker:{speaker}" if speaker else USER_PERSPECTIVE),
        speaker=speaker,
        said_at=datetime.fromisoformat(turn["said_at"]) if turn["said_at"] else None,
        confidence=_UNKNOWN_CONFIDENCE if confidence is None else confidence,
        confidence_known=confidence is not None,
        kind=claim.kind,
        temporal_context=claim.temporal_context,
        valid_until=claim.valid_until,
        expires_at=turn["expires_at"],
        reasoning=claim.reasoning,
        metadata=described.model_copy(update={"everywhere": everywhere}),
        sensitivity=claim.sensitivity,
        preview=submission["import_id"] is not None,
        import_id=submission["import_id"],
        created_at=tx.now,
    )
