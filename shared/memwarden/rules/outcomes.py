"""Say truthfully what became of a submission, and that a queue waits, but never what is in it."""

from datetime import UTC, datetime

from memwarden.model.proposal import MemoryProposal, ProposalStatus
from memwarden.model.submission import Ingest, IngestStatus

_UNDECIDED = (ProposalStatus.PENDING, ProposalStatus.DEFERRED, ProposalStatus.MERGED)

_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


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


def reminder(
    workspace: str, pending: int, oldest_at: datetime | None, forget_requests: int = 0
) -> str:
    """One or two sentences; none if nothing waits."""
    kinds = ((pending, "claim", ""), (forget_requests, "request", " to forget"))
    what = " and ".join(f"{_counted(n, noun)}{rest}" for n, noun, rest in kinds if n)
    if not what:
        return ""
    verb = "waits" if pending + forget_requests == 1 else "wait"
    age = f", the oldest for {_age(oldest_at)}" if oldest_at else ""
    option = "" if workspace == "default" else f" --workspace {workspace}"
    return f"{what} {verb} for review{age}. A person decides with `memwarden review{option}`."


def _age(since: datetime) -> str:
    seconds = (datetime.now(UTC) - since).total_seconds()
    spans = (_counted(int(seconds // size), unit) for unit, size in _UNITS if seconds >= size)
    return next(spans, "less than a minute")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
