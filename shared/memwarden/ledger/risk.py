"""Gather the facts that the gate needs, and keep each waiting proposal's risk up to date."""

from dataclasses import dataclass

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import citations, claims, conflicts, everywhere, holds, workspaces
from memwarden.ledger.graph import objections
from memwarden.model.access import Role
from memwarden.model.claims import Sensitivity, Unchecked
from memwarden.model.events import EventType
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import ReviewStatus
from memwarden.model.proposal import SYSTEM_PERSPECTIVE, RiskLevel, SourceKind
from memwarden.rules import advice, policy
from memwarden.rules.advice import Precedent
from memwarden.rules.words import stands_alone

_REFINES = "It adds detail to a memory, and would take its place."
UNDECIDED = (ClaimState.WAITING, ClaimState.PREVIEW)


@dataclass(frozen=True)
class Case:
    """A claim as the ledger's own records describe it, whatever a worker said."""

    claim: ClaimRow
    facts: policy.Facts
    precedent: Precedent
    supporters: list[claims.Supporter]


def case_for(db: Snapshot, claim: ClaimRow) -> Case:
    supporters = claims.supporters(db, claim["id"])
    voters = [row for row in supporters if not row["revoked_at"] and not row["unchecked"]]
    precedent = precedent_for(db, claim, claims.closest(db, claim))
    foreign = all(_is_foreign(row) for row in supporters)
    facts = policy.Facts(
        confidence=max(row["confidence"] for row in supporters),
        sensitivity=policy.most_sensitive(*(Sensitivity(r["sensitivity"]) for r in supporters)),
        conflicts=bool(conflicts.current(db, claim) or everywhere.opposing(db, claim)),
        instruction_shaped=any(row["instruction_shaped"] for row in supporters),
        unchecked=Unchecked(claim["unchecked"]) if claim["unchecked"] else None,
        system_perspective=foreign and any(_is_system(row) for row in supporters),
        imported=supporters[0]["source_kind"] == SourceKind.IMPORT,
        held=bool(claim["held"]),
        resembles_rejected=precedent.opposes,
        stands_alone=stands_alone(claim["text"]),
        objection=citations.OBJECTIONS.get(supporters[0]["token_id"])
        or (_REFINES if citations.refined_by(db, claim) else None)
        or objections.objection(db, claim),
        holds=holds.on(db, claim, supporters),
        agents=len({row["token_id"] for row in voters if _is_vote(row)}),
        main_agent=any(row["role"] == Role.MAIN_AGENT and _is_vote(row) for row in voters),
        covered_by_rule=_has_rule(db, claim, origin_of(foreign=foreign)),
    )
    return Case(claim, facts, precedent, supporters)


def origin_of(*, foreign: bool) -> str:
    return "agent" if foreign else "user"


def precedent_for(db: Snapshot, claim: ClaimRow, closest: list[claims.Neighbour]) -> Precedent:
    # A claim lies close to its opposite, and a decision on that is no precedent for it. Nor
    # does turning down a draft say anything against the memories that it was drawn from.
    opposed = conflicts.ever(db, claim["id"]) if closest else []
    closest = [other for other in closest if other["id"] not in opposed and not other["is_draft"]]
    approved = (r["similarity"] for r in closest if r["review_status"] == ReviewStatus.APPROVED)
    refused = (r["similarity"] for r in closest if r["state"] == ClaimState.REFUSED)
    return Precedent(max(approved, default=0.0), max(refused, default=0.0))


def record_waiting(tx: Transaction, case: Case) -> RiskLevel:
    """Write down why a claim waits, and where in the queue."""
    claim, assessment = case.claim, policy.assess(case.facts)
    risk, reasons = assessment.risk, assessment.reasons
    blocked = policy.why_waiting(case.facts, workspaces.policy_of(tx, claim["workspace"]))
    if risk is RiskLevel.LOW and not blocked:
        risk, reasons = RiskLevel.MEDIUM, ["It was queued for a reason that no longer applies."]
    priority, priority_reasons = advice.priority(case.facts, len(case.supporters), case.precedent)
    tx.update(
        "proposals",
        claim["id"],
        processed=True,
        risk_level=risk,
        risk_reasons=reasons + blocked,
        priority=priority,
        priority_reasons=priority_reasons,
    )
    raised = risk is RiskLevel.HIGH and claim["risk_level"] != RiskLevel.HIGH
    if claim["processed"] and raised and not claim["preview"]:
        tx.emit_for(claim, EventType.PROPOSAL_ESCALATED, risk_level=risk)
    return risk


def reassess(tx: Transaction, proposal_id: str, *, card_changed: bool = False) -> None:
    """A changed card gets a new version, so a decision made on the old one is refused."""
    claim = claims.find(tx, proposal_id)
    if claim is None or not claim["processed"] or claim["state"] not in UNDECIDED:
        return
    if record_waiting(tx, case_for(tx, claim)) != claim["risk_level"] or card_changed:
        tx.update("proposals", proposal_id, version=claim["version"] + 1)


def _is_system(supporter: claims.Supporter) -> bool:
    return Role(supporter["role"]).is_agent or supporter["perspective_id"] == SYSTEM_PERSPECTIVE


def _is_foreign(supporter: claims.Supporter) -> bool:
    """Not the user's own live words."""
    return _is_system(supporter) or supporter["source_kind"] == SourceKind.IMPORT


def _is_vote(supporter: claims.Supporter) -> bool:
    return Role(supporter["role"]).is_agent and supporter["source_kind"] != SourceKind.IMPORT


def _has_rule(db: Snapshot, claim: ClaimRow, origin: str) -> bool:
    return bool(
        db.value(
            """
            SELECT 1 FROM rules
            WHERE (workspace, kind, origin, status) = (:workspace, :kind, :origin, 'accepted')
            """,
            workspace=claim["workspace"],
            kind=claim["kind"],
            origin=origin,
        )
    )
