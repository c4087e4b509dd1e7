"""Show claims to a viewer: a proposal as a card, and the sources of any claim."""

from collections.abc import Sequence

from memwarden.db.rows import ClaimRow, SubmissionRow
from memwarden.db.transaction import Snapshot
from memwarden.errors import Forbidden
from memwarden.ledger import citations, claims, conflicts, everywhere, quotes, risk
from memwarden.ledger.graph import entities
from memwarden.model.access import Caller
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import (
    SYSTEM_PERSPECTIVE,
    ConflictingClaim,
    Disagreement,
    MemoryProposal,
    SimilarMemory,
    Source,
    SourceKind,
)
from memwarden.rules import advice, metadata
from memwarden.rules.contrast import contrast
from memwarden.rules.words import quote_pattern

_SIMILAR_SHOWN = 5

_CONTEXT_CHARS = 400


def get(db: Snapshot, workspace: str, proposal_id: str, viewer: Caller) -> MemoryProposal:
    claim = claims.in_workspace(db, workspace, proposal_id)
    if not viewer.reads_queue and not submitted_by(db, claim, viewer):
        raise Forbidden("Only a reviewer may read a proposal that someone else submitted.")
    return card(db, claim, viewer)


def card(db: Snapshot, claim: ClaimRow, viewer: Caller) -> MemoryProposal:
    supporters, closest = claims.supporters(db, claim["id"]), claims.closest(db, claim)
    sources = sources_of(supporters, viewer)
    if viewer.reads_queue:
        found = (quotes.shown(db, each["quote"]) for each in supporters)
        sources = [s.model_copy(update={"quote": q}) for s, q in zip(sources, found, strict=True)]
    opposed = [_conflict(db, claim, other, viewer) for other in conflicts.current(db, claim)]
    seen = supporters if viewer.reads_queue else supporters[:1]
    tags = metadata.distinct([*claim["metadata"]["tags"], *(t for s in seen for t in s["tags"])])
    cites = citations.shown(db, claim["number"], viewer)
    affected = [c.id for c in opposed if c.is_memory] + [c.id for c in cites if c.replaces]
    shown = {
        "entity_id": entities.root(db, claim["entity_id"]),
        # Someone else's uncommitted claim may have supplied the name.
        "entity_name": entities.name_on_card(db, claim) if viewer.reads_queue else "",
        "metadata": claim["metadata"] | {"tags": tags},
        "sources": sources,
        "perspectives": perspectives_of(supporters),
        "valid_from": supporters[0]["valid_from"],
        "store": supporters[0]["store"],
        "labels": labels_of(supporters),
        "source_excerpt": sources[0].excerpt,
        "conflicts": opposed,
        "risk_reasons": [*claim["risk_reasons"], *everywhere.warnings(db, claim, viewer)],
        "affected_claim_ids": affected,
        "cites": cites,
        "similar": _similar(closest),
        "claim_id": claim["memory_id"] if claims.is_memory(claim) else None,
        "duplicate_of": claim["duplicate_of"]
        and claims.public_id(claims.original(db, claims.get(db, claim["duplicate_of"]))),
        "decision_id": _latest_decision(db, claim),
    }
    proposal = MemoryProposal(**claim | shown)
    if claim["state"] not in (ClaimState.WAITING, ClaimState.PREVIEW) or (
        cites and citations.draft_of(db, claim)
    ):
        return proposal
    foreign = claim["perspective_id"] == SYSTEM_PERSPECTIVE or sources[0].kind is SourceKind.IMPORT
    suggestion = advice.suggest(
        proposal,
        risk.precedent_for(db, claim, closest),
        foreign_order=foreign and bool(claim["instruction_shaped"]),
    )
    warning = f"It seems to hold {len(suggestion.parts)} claims." if suggestion.parts else None
    return proposal.model_copy(update={"suggestion": suggestion, "atomicity_warning": warning})


def _conflict(
    db: Snapshot, claim: ClaimRow, other: conflicts.Opponent, viewer: Caller
) -> ConflictingClaim:
    public_id, is_memory = claims.public_id(other), claims.is_memory(other)
    readable = viewer.reads_queue or claims.is_public(db, other) or submitted_by(db, other, viewer)
    differs = contrast(other["text"], claim["text"]) if readable else None
    return ConflictingClaim(
        disagreement=differs
        and Disagreement(about=differs.about, theirs=differs.was, ours=differs.now),
        id=public_id,
        text=other["text"] if readable else public_id,
        kind=other["conflict"],
        is_memory=is_memory,
        perspective_id=other["perspective_id"],
        said_at=other["said_at"],
    )


def _similar(closest: list[claims.Neighbour]) -> list[SimilarMemory]:
    memories = [row for row in closest if row["state"] == ClaimState.LIVE]
    return [
        SimilarMemory(id=row["memory_id"], text=row["text"], score=row["similarity"])
        for row in memories[:_SIMILAR_SHOWN]
    ]


def submitted_by(db: Snapshot, claim: ClaimRow, viewer: Caller) -> bool:
    return db.get(SubmissionRow, id=claim["submission_id"])["token_id"] == viewer.id


def _latest_decision(db: Snapshot, claim: ClaimRow) -> str | None:
    decision_id: str | None = db.value(
        """
        SELECT d.id FROM effects AS e JOIN decisions AS d ON d.number = e.decision
        WHERE e.target_id = :id AND d.undone_at IS NULL AND e.after != '{}'
        ORDER BY e.decision DESC LIMIT 1
        """,
        id=claim["id"],
    )
    return decision_id


def perspectives_of(supporters: Sequence[claims.Saying]) -> list[str]:
    return list(dict.fromkeys(row["perspective_id"] for row in supporters))


def labels_of(supporters: Sequence[claims.Saying]) -> dict[str, str]:
    return {key: value for row in reversed(supporters) for key, value in row["labels"].items()}


def sources_of(
    supporters: Sequence[claims.Saying], viewer: Caller, *, reworded: bool = False
) -> list[Source]:
    """Others than reviewers see their own words, and of the rest only the claim's own span.

    They do not see even that where it was not what was committed: in a merged duplicate, which
    nobody reviewed, or in a claim that was `reworded`.
    """
    return [
        _source(
            row,
            whole=viewer.reads_queue or row["token_id"] == viewer.id,
            committed=place == 0 and not reworded,
        )
        for place, row in enumerate(supporters)
    ]


def _source(row: claims.Saying, *, whole: bool, committed: bool) -> Source:
    content, start, end = row["content"], row["span_start"], row["span_end"]
    if whole and row["excerpt"]:
        # Its sender gave the passage. Nobody has approved that, so others see the claim alone.
        found = quote_pattern(content[start:end].rstrip(".")).search(row["excerpt"])
        content, (start, end) = row["excerpt"], found.span() if found else (0, len(row["excerpt"]))
    if not committed and not whole:
        end = start
    margin = _CONTEXT_CHARS if whole else 0
    first = max(start - margin, 0)
    return Source(
        kind=row["source_kind"],
        ref=row["ref"],
        title=row["title"] if whole else None,
        agent_id=row["agent_id"],
        speaker=row["speaker"],
        said_at=row["said_at"],
        perspective_id=row["perspective_id"],
        excerpt=content[first : end + margin],
        span=(start - first, end - first),
        offset=row["offset"] + first,
        proposal_id=row["id"],
        submission_id=row["submission_id"],
        labels=row["labels"],
    )
