"""What each of a reviewer's actions does to one proposal."""

from collections.abc import Callable, Sequence

from memwarden.db.rows import ClaimRow
from memwarden.errors import Conflict, InvalidInput
from memwarden.ledger import claims, commits, conflicts
from memwarden.ledger.journal import Entry
from memwarden.model.claims import Sensitivity
from memwarden.model.decision import Action, DecisionOptions
from memwarden.model.events import EventType
from memwarden.model.ids import derived_id
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import Metadata, ProposalStatus
from memwarden.rules import advice, metadata
from memwarden.rules.words import hash_text

_INHERITED_BY_PARTS = (
    *("workspace", "submission_id", "turn_id", "span_start", "span_end", "entity_id", "import_id"),
    *("perspective_id", "speaker", "said_at", "confidence", "confidence_known", "kind"),
    *("temporal_context", "valid_until", "expires_at"),
)


def approve(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    if claims.is_memory(claim):
        commits.revise(entry, claim, options)
    else:
        commits.commit(entry, claim, options)


def edit(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    if not options.new_text and options.new_confidence is None and not options.metadata:
        raise InvalidInput("An edit needs new_text, new_confidence or metadata.")
    approve(entry, claim, options)


def reject(entry: Entry, claim: ClaimRow, _options: DecisionOptions) -> None:
    _refuse(entry, claim, ProposalStatus.REJECTED, EventType.CLAIM_REJECTED)


def dismiss(entry: Entry, claim: ClaimRow, _options: DecisionOptions) -> None:
    _refuse(entry, claim, ProposalStatus.DISMISSED, EventType.PROPOSAL_DISMISSED)


def defer(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    entry.change(
        "proposals", claim["id"], status=ProposalStatus.DEFERRED, wake_at=options.wake_at, held=True
    )


def supersede(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    """Commit the claim in place of memories. An older rival that still waits is dismissed."""
    rivals = _rivals(entry, claim, options, "supersede")
    if not options.claim_ids:
        # While there is a memory to replace, other waiting replacements get their own decision.
        rivals = [rival for rival in rivals if claims.is_memory(rival)] or rivals
    approve(entry, claim, options)
    for rival in rivals:
        if claims.is_memory(rival):
            commits.supersede(entry, rival, claim)
        else:
            dismiss(entry, rival, options)


def contradict(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    rivals = _rivals(entry, claim, options, "contradict")
    entry.change("proposals", claim["id"], status=ProposalStatus.CONTRADICTED, wake_at=None)
    for rival in rivals:
        commits.record_contradiction(entry, claim, rival)


def split(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    """Each part waits as a proposal of its own, on the same source, and is checked afresh."""
    texts = options.texts or advice.parts_of(claim["text"])
    if len(texts) < 2:
        raise InvalidInput("This claim has no obvious parts; pass them as texts.")
    entry.change("proposals", claim["id"], status=ProposalStatus.SPLIT, wake_at=None)
    for place, text in enumerate(texts):
        part_id = derived_id("prop", entry.author.decision_id, place)
        entry.tx.insert(
            "proposals",
            **{name: value for name, value in claim.items() if name in _INHERITED_BY_PARTS},
            id=part_id,
            claim_text=text,
            text_hash=hash_text(text),
            reasoning="A reviewer split it from a longer claim.",
            metadata=metadata.reworded(Metadata(**claim["metadata"]), text),
            sensitivity=Sensitivity.NONE,
            status=ProposalStatus.SPLIT,
            processed=True,
            created_at=entry.tx.now,
        )
        _queue(entry, part_id)
        entry.note("part_ids", part_id)


def restore(entry: Entry, claim: ClaimRow, _options: DecisionOptions) -> None:
    _queue(entry, claim["id"])


ACTIONS: dict[Action, Callable[[Entry, ClaimRow, DecisionOptions], None]] = {
    Action.APPROVE: approve,
    Action.EDIT: edit,
    Action.REJECT: reject,
    Action.DISMISS: dismiss,
    Action.DEFER: defer,
    Action.SUPERSEDE: supersede,
    Action.CONTRADICT: contradict,
    Action.SPLIT: split,
    Action.RESTORE: restore,
}


def _queue(entry: Entry, proposal_id: str) -> None:
    entry.change(
        "proposals", proposal_id, status=ProposalStatus.PENDING, duplicate_of=None, held=True
    )
    entry.emit(EventType.PROPOSAL_QUEUED, proposal_id=proposal_id)


def _refuse(entry: Entry, claim: ClaimRow, status: ProposalStatus, event_type: EventType) -> None:
    entry.change("proposals", claim["id"], status=status, wake_at=None)
    if claims.is_memory(claim):
        commits.withdraw(entry, claim)
    entry.emit(event_type, proposal_id=claim["id"])


def _rivals(
    entry: Entry, claim: ClaimRow, options: DecisionOptions, verb: str
) -> Sequence[ClaimRow]:
    tx = entry.tx
    if not options.claim_ids:
        if found := [rival for rival in conflicts.current(tx, claim) if rival["processed"]]:
            return found
        raise InvalidInput(f"This proposal has no conflicts; pass the claim_ids to {verb}.")
    named = {r["id"]: r for r in (claims.named(tx, entry.workspace, i) for i in options.claim_ids)}
    if claim["id"] in named:
        raise InvalidInput(f"A proposal cannot {verb} itself.")
    for rival in named.values():
        if not (rival["state"] == ClaimState.WAITING or claims.is_live_memory(tx, rival)):
            raise Conflict(f"{claims.public_id(rival)} is neither a live memory nor waiting.")
    return list(named.values())
