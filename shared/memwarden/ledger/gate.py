"""Take the classifier's verdict on a claim, and merge, commit or queue it.

Workers advise; the gate is applied here, inside the transaction that would commit.
"""

from typing import cast

from memwarden.bus.messages import ProposalMessage, Verdict
from memwarden.db.rows import ClaimRow, WorkRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import (
    citations,
    claims,
    commits,
    conflicts,
    corrections,
    everywhere,
    registry,
    risk,
    work,
    workspaces,
)
from memwarden.ledger.graph import objections
from memwarden.ledger.journal import Author, deciding
from memwarden.model.claims import Finding, Relation, Sensitivity, Unchecked
from memwarden.model.decision import Action
from memwarden.model.events import EventType
from memwarden.model.holds import Hold
from memwarden.model.lifecycle import CURRENT, ClaimState
from memwarden.model.proposal import ProposalStatus
from memwarden.rules import policy

_Related = list[tuple[ClaimRow, Relation]]

_MODELS_MISSING = (Unchecked.MODELS, Unchecked.RETRIES)


def apply_verdict(
    tx: Transaction, message: ProposalMessage, checker: Hold | None = None
) -> ClaimState | None:
    """Where the claim stands afterwards, or None if the verdict is a repeat or out of date."""
    pending, verdict = work.pending(tx, message.id), message.verdict
    if pending is None or verdict is None or verdict.sequence not in (None, pending["sequence"]):
        return None
    claim = claims.get(tx, message.id)
    if claim["text"] != message.claim_text:
        return None
    claim = _note(tx, claim, verdict, checker)
    (_recheck if claim["processed"] else _first_check)(tx, claim, verdict.findings)
    return ClaimState(claims.position(tx, message.id)["state"])


def _admit(tx: Transaction, claim: ClaimRow) -> None:
    """Commit the claim if something allows it; otherwise leave it waiting, with the reasons."""
    proposal_id, workspace, case = claim["id"], claim["workspace"], risk.case_for(tx, claim)
    consent = policy.consent(case.facts, workspaces.policy_of(tx, workspace))
    if consent is None and claim["processed"]:
        risk.reassess(tx, proposal_id)
    elif consent is None:
        level = risk.record_waiting(tx, case)
        if not claim["preview"]:
            ingest_id = claim["submission_id"]
            tx.emit_for(claim, EventType.PROPOSAL_QUEUED, ingest_id=ingest_id, risk_level=level)
    else:
        _record_risk(tx, case)
        with deciding(tx, workspace, Author(), Action.APPROVE, proposal_id, consent) as entry:
            commits.commit(entry, claim, trusted=consent.trusted)
            for supporter in case.supporters[1:]:
                entry.change("proposals", supporter["id"])


def _note(tx: Transaction, claim: ClaimRow, verdict: Verdict, checker: Hold | None) -> ClaimRow:
    """Returns the claim as it then stands."""
    traits = verdict.traits
    # A claim that was not compared is unchecked, whatever the verdict says of itself.
    unchecked = traits.unchecked or (Unchecked.MODELS if verdict.sequence is None else None)
    values: Row = {
        "unchecked": unchecked,
        "checker": checker and checker.model_dump(),
        "sensitivity": policy.most_sensitive(Sensitivity(claim["sensitivity"]), traits.sensitivity),
        "instruction_shaped": claim["instruction_shaped"] or traits.instruction_shaped,
        "metadata": claim["metadata"] | {"themes": claim["metadata"]["themes"] or verdict.themes},
    }
    if not claim["confidence_known"] and traits.confidence is not None:
        values.update(confidence=traits.confidence, confidence_known=True, kind=traits.kind)
    tx.update("proposals", claim["id"], **values)
    if verdict.sequence is not None:
        registry.keep_nearest(tx, claim, verdict.nearest)
    if unchecked in _MODELS_MISSING and not claim["processed"]:
        tx.update("submissions", claim["submission_id"], degraded=True)
    return cast("ClaimRow", {**claim, **values})


def _first_check(tx: Transaction, claim: ClaimRow, findings: list[Finding]) -> None:
    """Merge, commit or queue a new claim, and then those that were parked behind it."""
    ready = [(claim["id"], findings)]
    while ready:
        proposal_id, findings = ready.pop(0)
        if proposal_id != claim["id"]:
            claim = claims.get(tx, proposal_id)
        related = _related(tx, claim, findings)
        if [relation for _, relation in related] == [Relation.UPDATE]:
            corrections.spell_out(tx, claim, related[0][0])
            claim = claims.get(tx, proposal_id)
        _mark_conflicts(tx, claim, related)
        everywhere.mark_conflicts(tx, claim, findings)
        original = _original(tx, claim, related)
        if original and not original["processed"]:
            tx.update("work", proposal_id, state="parked", awaits=original["id"], findings=findings)
            continue
        if original:
            _merge(tx, claim, original)
        else:
            _settle(tx, claim, related)
        work.complete(tx, proposal_id)
        if claim["reasoning"] == corrections.SPELT_OUT:
            work.recheck(tx, claim)
        parked = tx.select(
            WorkRow, "SELECT * FROM work WHERE awaits = :id ORDER BY sequence", id=proposal_id
        )
        ready += [(w["id"], [Finding(**each) for each in w["findings"] or ()]) for w in parked]


def _settle(tx: Transaction, claim: ClaimRow, related: _Related) -> None:
    if corrections.retracts_nothing(tx, claim):
        _record_risk(tx, risk.case_for(tx, claim))
        corrections.drop(tx, claim)
        return
    for other, relation in related:
        if relation is Relation.REFINEMENT:
            corrections.offer_as_refinement(tx, claim, other)
    _admit(tx, claim)
    # A correction may pass the gate before what it corrects.
    for other in conflicts.current(tx, claim):
        earlier, later = sorted((claim, other), key=lambda each: each["number"])
        corrections.fold_in(tx, claims.get(tx, earlier["id"]), claims.get(tx, later["id"]))


def _recheck(tx: Transaction, claim: ClaimRow, findings: list[Finding]) -> None:
    """After an edit, an undo, a restore, or the return of the models. Nothing is merged now."""
    work.complete(tx, claim["id"])
    if claim["state"] not in (*CURRENT, ClaimState.PREVIEW):
        return
    found = _mark_conflicts(tx, claim, _related(tx, claim, findings))
    found |= everywhere.mark_conflicts(tx, claim, findings)
    if claim["state"] == ClaimState.LIVE:
        for other in conflicts.current(tx, claim):
            if other["state"] == ClaimState.LIVE:
                conflicts.open_contradiction(tx, claim, other)
    elif found:
        risk.reassess(tx, claim["id"], card_changed=True)
    else:
        _admit(tx, claim)


def _mark_conflicts(tx: Transaction, claim: ClaimRow, related: _Related) -> bool:
    found = False
    for other, relation in related:
        if not relation.is_conflict or not objections.may_conflict(tx, claim, other):
            continue
        if not citations.joins(tx, claim, other) and conflicts.mark(tx, claim, other, relation):
            found = True
            # A preview changes nothing outside itself.
            if other["preview"] or not claim["preview"]:
                risk.reassess(tx, other["id"], card_changed=True)
    return found


def _related(db: Snapshot, claim: ClaimRow, findings: list[Finding]) -> _Related:
    others = ((registry.compared(db, f.id, claim["workspace"]), f.relation) for f in findings)
    return [(other, relation) for other, relation in others if other and _in_reach(claim, other)]


def _in_reach(claim: ClaimRow, other: ClaimRow) -> bool:
    if other["state"] == ClaimState.PREVIEW:
        return bool(claim["preview"] and other["import_id"] == claim["import_id"])
    return other["state"] in CURRENT and other["id"] != claim["id"]


def _original(db: Snapshot, claim: ClaimRow, related: _Related) -> ClaimRow | None:
    """The earlier claim that this one repeats: for choice a memory, at worst one in flight."""
    judged = [other for other, relation in related if relation is Relation.DUPLICATE]
    if not (alike := [*claims.same_words(db, claim), *judged]):
        return None
    opposed = conflicts.ever(db, claim["id"])
    candidates = [
        other
        for other in alike
        if _in_reach(claim, other)
        and other["id"] not in opposed
        and (other["expires_at"], other["valid_until"])
        == (claim["expires_at"], claim["valid_until"])
        and not work.has_failed(db, other["id"])
        and objections.may_merge(db, claim, other)
        # What a person says must not be rejected along with a guess of our own.
        and (other["state"] == ClaimState.LIVE or not citations.draft_of(db, other))
    ]
    return min(
        candidates, key=lambda o: (not o["processed"], o["state"] != ClaimState.LIVE), default=None
    )


def _merge(tx: Transaction, claim: ClaimRow, original: ClaimRow) -> None:
    if claim["preview"]:
        # Within its import a repeat is folded in at once. Joining a memory waits for the commit.
        status = ProposalStatus.MERGED if original["preview"] else ProposalStatus.PENDING
        risk.record_waiting(tx, risk.case_for(tx, claim))
        tx.update("proposals", claim["id"], status=status, duplicate_of=original["id"])
        return
    _record_risk(tx, risk.case_for(tx, claim))
    reason = "It repeats an earlier claim."
    with deciding(tx, claim["workspace"], Author(), Action.MERGE, claim["id"], reason) as entry:
        commits.absorb(entry, claim, original)
    if original["state"] == ClaimState.WAITING:
        _admit(tx, claims.get(tx, original["id"]))


def _record_risk(tx: Transaction, case: risk.Case) -> None:
    assessment = policy.assess(case.facts)
    tx.update(
        "proposals",
        case.claim["id"],
        processed=True,
        risk_level=assessment.risk,
        risk_reasons=assessment.reasons,
    )
