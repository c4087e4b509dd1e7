"""Link a new memory to its closest siblings, and let them gain a few of its terms."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.ledger import claims, conflicts
from memwarden.ledger.journal import Entry
from memwarden.model import cosines
from memwarden.model.lifecycle import ClaimState
from memwarden.model.proposal import Metadata
from memwarden.rules import metadata

MAX_LINKS = 5


def link(entry: Entry, claim: ClaimRow, memory_id: str, promoted: Metadata) -> None:
    tx = entry.tx
    related = claims.closest(tx, claim, at_least=cosines.RELATED)
    opposed = conflicts.ever(tx, claim["id"]) if related else []
    siblings = [o for o in related if o["state"] == ClaimState.LIVE and o["id"] not in opposed]
    for sibling in siblings[:MAX_LINKS]:
        sibling_id = sibling["memory_id"]
        keywords: list[str] = []
        themes: list[str] = []
        # Only words that a person has seen may be added to another memory.
        if entry.by_person and sibling["similarity"] >= cosines.CLOSE:
            own = tx.value("SELECT metadata FROM memories WHERE id = :id", id=sibling_id)
            keywords, themes = metadata.additions(enriched(tx, sibling_id, own), promoted)
        tx.execute(
            "REPLACE INTO links VALUES (:id, :other, :decision, :keywords, :themes)",
            id=memory_id,
            other=sibling_id,
            decision=entry.number,
            keywords=keywords,
            themes=themes,
        )
        entry.note("linked_ids", sibling_id)
        if keywords or themes:
            entry.note("enriched_ids", sibling_id)


def enriched(db: Snapshot, memory_id: str, own: Row) -> Metadata:
    """A memory's own metadata, with what it has gained from live siblings that still have it."""
    gains = db.rows(
        """
        SELECT l.keywords, l.themes, m.metadata
        FROM links AS l JOIN memories AS m ON m.id = l.memory_id
        WHERE l.other_id = :id AND m.state = 'live' AND (l.keywords != '[]' OR l.themes != '[]')
        ORDER BY l.decision
        """,
        id=memory_id,
    )
    terms = {}
    for name in ("keywords", "themes"):
        gained = (term for gain in gains for term in gain[name] if term in gain["metadata"][name])
        terms[name] = metadata.distinct([*own[name], *gained])
    return Metadata(**own | terms)


def linked_to(db: Snapshot, memory_id: str) -> list[str]:
    """The live memories that this one was linked to when it was committed."""
    return db.column(
        """
        SELECT m.id FROM links AS l JOIN memories AS m ON m.id = l.other_id
        WHERE l.memory_id = :id AND m.state = 'live'
        """,
        id=memory_id,
    )
