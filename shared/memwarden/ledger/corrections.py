"""What the gate does for a claim that corrects, retracts or refines an earlier one."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import citations, claims, commits, conflicts, rewording, risk
from memwarden.ledger.journal import Author, deciding
from memwarden.model.claims import Relation, Sensitivity
from memwarden.model.decision import Action
from memwarden.model.events import EventType
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import Metadata, ProposalStatus
from memwarden.rules import corrections, metadata, policy
from memwarden.rules.contrast import contrast
from memwarden.rules.words import hash_text

SPELT_OUT = "It is a correction, and takes its other words from what it corrects."
_LEAD_IN_CHARS = 40


def spell_out(tx: Transaction, claim: ClaimRow, other: ClaimRow) -> None:
    """Word "it's the 9th, not the 8th" as what it corrects, with the new value.

    Only if its sender may read that, since they can read their own claim.
    """
    if not corrections.is_bare(claim["text"]) or claim["preview"]:
        return
    changed = contrast(other["text"], claim["text"])
    if not (changed and changed.merged):
        return
    if not (claims.is_public(tx, other) or _same_sender(tx, claim, other)):
        return
    text = changed.merged
    tx.update(
        "proposals",
        claim["id"],
        claim_text=text,
        text_hash=hash_text(text),
        entity_id=other["entity_id"],
        kind=other["kind"],
        confidence=other["confidence"],
        sensitivity=policy.most_sensitive(*(Sensitivity(c["sensitivity"]) for c in (claim, other))),
        metadata=metadata.reworded(Metadata(**claim["metadata"]), text),
        reasoning=SPELT_OUT,
        **rewording.changed_times(tx, claim, text),
    )
    claims.copy_subject(tx, of=other["number"], to=claim["number"])
    conflicts.mark(tx, claims.get(tx, claim["id"]), other, Relation.UPDATE)
    risk.reassess(tx, other["id"], card_changed=True)
    # So that erasing the other takes the words that were borrowed from it.
    citations.cite(tx, claim, other, replaces=False)


def fold_in(tx: Transaction, other: ClaimRow, claim: ClaimRow) -> None:
    """If the claim puts right one that still waits, its card stands for both.

    The other waits again if the correction is refused.
    """
    both_wait = other["state"] == claim["state"] == ClaimState.WAITING and not other["held"]
    is_later = (other["said_at"] or "") <= (claim["said_at"] or "")
    if not (
        both_wait and is_later and _same_sender(tx, claim, other) and _is_meant(tx, claim, other)
    ):
        return
    reason = "It was corrected while it waited, and is shown on the correction's card."
    with deciding(
        tx, claim["workspace"], Author(), Action.CONTRADICT, proposal_id=other["id"], reason=reason
    ) as entry:
        entry.change("proposals", other["id"], status=ProposalStatus.CONTRADICTED)
        commits.record_contradiction(entry, other, claim)
        for twice_corrected in conflicts.folded_into(tx, other["id"]):
            entry.change("proposals", twice_corrected, status=ProposalStatus.DISMISSED)


def retracts_nothing(db: Snapshot, claim: ClaimRow) -> bool:
    is_retraction = corrections.retracted(claim["text"]) is not None
    return is_retraction and not (
        claim["unchecked"] or claim["held"] or claim["preview"] or conflicts.current(db, claim)
    )


def drop(tx: Transaction, claim: ClaimRow) -> None:
    reason = "It takes back something that is not remembered."
    with deciding(
        tx, claim["workspace"], Author(), Action.DISMISS, proposal_id=claim["id"], reason=reason
    ) as entry:
        entry.change("proposals", claim["id"], status=ProposalStatus.DISMISSED)
        entry.emit(EventType.PROPOSAL_DISMISSED, proposal_id=claim["id"])


def offer_as_refinement(tx: Transaction, claim: ClaimRow, memory: ClaimRow) -> None:
    """Approving it then replaces the memory, whose sources it keeps."""
    is_plain = not (
        claim["preview"] or citations.draft_of(tx, claim) or conflicts.current(tx, claim)
    )
    if is_plain and memory["state"] == ClaimState.LIVE:
        citations.cite(tx, claim, memory)


def _is_meant(db: Snapshot, claim: ClaimRow, other: ClaimRow) -> bool:
    """The speaker's words say that it is a correction. A model's finding is not enough."""
    own, text = claims.supporters(db, claim["id"])[0], claim["text"]
    said = own["content"][max(own["span_start"] - _LEAD_IN_CHARS, 0) : own["span_end"]]
    return (
        corrections.is_afterthought(said)
        or corrections.corrects(said, other["text"])
        or corrections.retracted(text) is not None
    )


def _same_sender(db: Snapshot, claim: ClaimRow, other: ClaimRow) -> bool:
    """An agent's correction must not hide what a person said."""
    both = [each for side in (claim, other) for each in claims.supporters(db, side["id"])]
    return len({(each["token_id"], each["perspective_id"]) for each in both}) == 1
