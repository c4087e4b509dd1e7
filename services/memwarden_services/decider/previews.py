"""What committing an item of an import's preview does to it, and to the memories around it."""

from dataclasses import dataclass

from memwarden.db.transaction import Transaction
from memwarden.ledger import claims, commits
from memwarden.ledger.journal import Author, Entry, deciding
from memwarden.model.decision import Action, DecisionOptions, MemoryDecision
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import MemoryState


@dataclass(frozen=True)
class CommitItem:
    proposal_id: str
    edits: DecisionOptions
    original_id: str | None
    """The live or waiting claim that it repeats outside its import."""
    older_ids: list[str]
    """The memories that it replaced in its source's history."""
    newer_ids: list[str]
    """The items that replaced it in turn, whether or not they are committed."""


def commit(tx: Transaction, workspace: str, author: Author, item: CommitItem) -> MemoryDecision:
    original = claims.get(tx, item.original_id) if item.original_id else None
    joins = original is not None and original["state"] == ClaimState.LIVE
    edited = item.edits.changes_anything
    action = Action.MERGE if joins else Action.EDIT if edited else Action.APPROVE
    with deciding(tx, workspace, author, action, item.proposal_id) as entry:
        entry.change("proposals", item.proposal_id, preview=False, duplicate_of=None)
        for repeat in claims.supporters(tx, item.proposal_id)[1:]:
            entry.change("proposals", repeat["id"], preview=False)
        claim = claims.get(tx, item.proposal_id)
        if original and joins:
            entry.change("proposals", original["id"])
            commits.absorb(entry, claim, original)
        else:
            if original:
                # The reviewer has just approved what the waiting claim says.
                commits.absorb(entry, original, claim)
                entry.note("absorbed_ids", original["id"])
            commits.commit(entry, claim, item.edits)
        _link_history(entry, item)
    return entry.recorded()


def _link_history(entry: Entry, item: CommitItem) -> None:
    """Put a new memory between the older and newer ones of its history that are committed."""
    tx = entry.tx
    own = claims.get(tx, item.proposal_id)
    newer = (claims.get(tx, each) for each in item.newer_ids)
    committed = (claims.original(tx, claim) for claim in newer if not claim["preview"])
    memory, successor = claims.original(tx, own), next(filter(claims.is_memory, committed), None)
    for older in [claims.get(tx, each) for each in item.older_ids]:
        row = commits.memory_row(tx, older["memory_id"])
        skipped_over = successor is not None and row["superseded_by"] == successor["memory_id"]
        if row["state"] == MemoryState.LIVE or skipped_over:
            commits.supersede(entry, older, memory)
    if successor and claims.is_memory(own) and successor["id"] != own["id"]:
        commits.supersede(entry, own, successor)
