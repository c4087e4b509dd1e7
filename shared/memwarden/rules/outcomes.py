"""Say truthfully what became of a submission."""

from memwarden.model.proposal import MemoryProposal, ProposalStatus
from memwarden.model.submission import Ingest, IngestStatus

_UNDECIDED = (ProposalStatus.PENDING, ProposalStatus.DEFERRED, ProposalStatus.MERGED)


def memory_of(proposal: MemoryProposal) -> str | None:
    """A repeat is in memory only if what it joined is."""
    joined = proposal.duplicate_of or ""
    return proposal.claim_id or (joined if joined.startswith("mem_") else None)


def waits(proposal: MemoryProposal) -> bool:
    return proposal.status in _UNDECIDED and not memory_of(proposal)


def summary_of(ingest: Ingest) -> str:
    committed = sum(1 for proposal in ingest.proposals if memory_of(proposal))
    waiting = sum(map(waits, ingest.proposals))
    unfinished = {
        IngestStatus.DONE: "",
        IngestStatus.FAILED: "Reading it failed; it is on disk, and can be retried.",
    }.get(ingest.status, "It is on disk and still being checked; do not send it again.")
    sentences = [
        f"In memory now: {committed}." if committed else "Nothing was committed.",
        f"Waiting for a person's review, and not yet in memory: {waiting}." if waiting else "",
        f"Skipped: {', '.join(ingest.skipped)}." if ingest.skipped else "",
        unfinished,
    ]
    return " ".join(filter(None, sentences))
