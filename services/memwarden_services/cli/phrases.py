"""How commands put proposals and decisions into words."""

from collections.abc import Mapping
from typing import Any

from memwarden.model.decision import Action, MemoryDecision
from memwarden.model.proposal import RiskLevel
from memwarden_services.cli.terminal import Styled, say

_RISK_STYLES = {RiskLevel.HIGH: "bold red", RiskLevel.MEDIUM: "yellow", RiskLevel.LOW: "green"}
DONE = {
    Action.APPROVE: "Approved",
    Action.EDIT: "Approved as edited",
    Action.REJECT: "Rejected",
    Action.DEFER: "Deferred",
    Action.SUPERSEDE: "Approved",
    Action.CONTRADICT: "Put on record as a contradiction",
    Action.COMPATIBLE: "Not a conflict",
    Action.DISMISS: "Dismissed",
    Action.SPLIT: "Split",
    Action.RESTORE: "Back in the queue",
    Action.MERGE: "Merged",
    Action.RESOLVE: "Resolved",
    Action.ARCHIVE: "Archived",
}


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def risk(level: RiskLevel) -> Styled:
    return Styled(level, _RISK_STYLES[level])


def tallied(counts: Mapping[Any, int]) -> str:
    """As "2 HIGH, 1 one off", without the zeros."""
    return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts.items() if n)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def subject_of(decision: MemoryDecision) -> str:
    return decision.edited_text or decision.claim_text or decision.reason or decision.id


def effects_of(decision: MemoryDecision) -> str:
    effects = (
        (decision.absorbed_ids, "absorbed {}", ("repeat", None)),
        (decision.superseded_ids, "superseded {}", ("memory", "memories")),
        (decision.part_ids, "into {}", ("part", None)),
        (decision.linked_ids, "linked to {}", ("memory", "memories")),
    )
    return ", ".join(form.format(counted(len(ids), *noun)) for ids, form, noun in effects if ids)


def say_decided(decision: MemoryDecision, *, most: int = 150) -> None:
    verb, effects = DONE.get(decision.decision, "Changed"), effects_of(decision)
    say(
        Styled(f"{verb}: ", "green"),
        shortened(subject_of(decision), most),
        Styled(f"  ({effects})" if effects else "", "dim"),
    )


def say_undone(decision: MemoryDecision, *, batch: bool = False) -> None:
    what = f"{'batch ' * batch}{decision.decision.lower()}"
    subject = shortened(subject_of(decision), 150)
    say(Styled(f"Undid the {what}: ", "yellow"), subject, " …" * batch)
