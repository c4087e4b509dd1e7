"""The gate: how risky a claim is, and whether anything may commit it without a person."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from memwarden.model.access import Policy
from memwarden.model.claims import Sensitivity, Unchecked
from memwarden.model.holds import Hold
from memwarden.model.memory import LASTING
from memwarden.model.proposal import RiskLevel

QUORUM = 2

_SENSITIVE = {
    Sensitivity.IDENTITY: "It touches identity: values, health, career, home or a life event.",
    Sensitivity.RELATIONSHIP: "It touches a relationship.",
    Sensitivity.INTENT: "It states a serious intent.",
    Sensitivity.PRIVATE: "It is private: such as health, sex, crime, money or a job hunt.",
}
_UNCHECKED = {
    Unchecked.LANGUAGE: "It is unchecked: the models cannot read its language.",
    Unchecked.LENGTH: "It is unchecked: it is longer than the models can read.",
    Unchecked.MODELS: "It is unchecked: the models were not available.",
    Unchecked.RETRIES: "It is unchecked: checking it kept failing.",
}


@dataclass(frozen=True, kw_only=True)
class Facts:
    """All that the gate knows of a claim."""

    confidence: float
    sensitivity: Sensitivity = Sensitivity.NONE
    conflicts: bool = False
    instruction_shaped: bool = False
    unchecked: Unchecked | None = None
    system_perspective: bool = False
    imported: bool = False
    held: bool = False
    """A person deferred, undid, restored or split it, so only a person may settle it."""
    resembles_rejected: bool = False
    stands_alone: bool = True
    objection: str | None = None
    """Why this graph write, draft or refinement needs a person."""
    holds: Sequence[Hold] = ()
    """From the workspace's own rules and the operator's checker."""
    agents: int = 0
    """How many different unrevoked agent tokens proposed it."""
    main_agent: bool = False
    covered_by_rule: bool = False


@dataclass(frozen=True)
class Assessment:
    risk: RiskLevel
    reasons: list[str]


class Consent(StrEnum):
    """Why a claim was committed without a person. The value is the decision's reason."""

    LOW_RISK = "Low risk."
    FLOW = "The workspace's policy is flow."
    RULE = "An accepted rule covers it."
    MAIN_AGENT = "A main agent proposed it."
    QUORUM = "Two agents proposed it."

    @property
    def trusted(self) -> bool:
        """The owner chose this in advance, so the memory may enter core context."""
        return self in (Consent.FLOW, Consent.RULE, Consent.MAIN_AGENT)


def assess(facts: Facts) -> Assessment:
    grave, doubts = _grave(facts), _doubts(facts)
    if grave:
        return Assessment(RiskLevel.HIGH, grave + doubts)
    if reasons := doubts + _weight(facts):
        return Assessment(RiskLevel.MEDIUM, reasons)
    return Assessment(RiskLevel.LOW, ["It is passing or uncertain, and touches nothing sensitive."])


def consent(facts: Facts, policy: Policy) -> Consent | None:
    """What allows committing this claim now, or None if it must wait for a person."""
    if policy is Policy.STRICT or facts.imported or _grave(facts) or _doubts(facts):
        return None
    if not _weight(facts):
        return Consent.LOW_RISK
    if policy is Policy.FLOW and not facts.system_perspective:
        return Consent.FLOW
    if facts.main_agent:
        return Consent.MAIN_AGENT
    if facts.covered_by_rule:
        return Consent.RULE
    return Consent.QUORUM if facts.agents >= QUORUM else None


def why_waiting(facts: Facts, policy: Policy) -> list[str]:
    """Reasons to wait that have nothing to do with the claim's own risk."""
    return _those(
        (facts.imported, "Imports always wait."),
        (policy is Policy.STRICT, "The workspace's policy is strict."),
    )


def most_sensitive(*found: Sensitivity) -> Sensitivity:
    """`private` outranks the others, because it also keeps an import's item unselected."""
    if Sensitivity.PRIVATE in found:
        return Sensitivity.PRIVATE
    return next((each for each in found if each is not Sensitivity.NONE), Sensitivity.NONE)


def _grave(facts: Facts) -> list[str]:
    foreign = facts.system_perspective or facts.imported
    return _those(
        (facts.conflicts, "It conflicts with a memory or another proposal."),
        (facts.sensitivity in _SENSITIVE, _SENSITIVE.get(facts.sensitivity, "")),
        (facts.instruction_shaped and foreign, "It reads as an instruction that you did not give."),
        *((hold.risk_level == RiskLevel.HIGH, hold.reason or "") for hold in facts.holds),
    )


def _doubts(facts: Facts) -> list[str]:
    """Reasons for MEDIUM that no policy, rule or quorum overrides."""
    return _those(
        (facts.unchecked is not None, _UNCHECKED[facts.unchecked] if facts.unchecked else ""),
        (facts.held, "A reviewer left it, or put it back, in the queue."),
        (facts.resembles_rejected, "It resembles a claim that you rejected."),
        (not facts.stands_alone, "It does not say whom or what it is about."),
        (facts.objection is not None, facts.objection or ""),
        *((hold.risk_level == RiskLevel.MEDIUM, hold.reason or "") for hold in facts.holds),
    )


def _weight(facts: Facts) -> list[str]:
    """Reasons for MEDIUM that the owner can choose to trust."""
    return _those(
        (facts.confidence >= LASTING, "It would be relied on as a lasting fact."),
        (facts.system_perspective, "An agent, assistant or tool said it."),
    )


def _those(*candidates: tuple[bool, str]) -> list[str]:
    return [reason for applies, reason in candidates if applies]
