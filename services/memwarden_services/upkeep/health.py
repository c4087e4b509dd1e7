"""Count what a workspace holds, and how fresh it is."""

from collections import Counter

from memwarden.db.transaction import Snapshot
from memwarden.ledger import contradictions, workspaces
from memwarden.ledger.accesses import RELEVANCE
from memwarden.model.memory import MemoryState, ReviewStatus, Store
from memwarden.model.upkeep import Band, Chore, Health
from memwarden.rules.decay import band_of
from memwarden_services.memories.queries import CURRENT, STALE


def of(db: Snapshot, workspace: str) -> Health:
    def tally(sql: str) -> Counter[str]:
        return Counter(dict(db.execute(f"{sql} GROUP BY 1", workspace=workspace).fetchall()))

    memories = "FROM memories AS m WHERE m.workspace = :workspace"
    states = tally(f"SELECT iif({STALE}, 'stale', m.state), count(*) {memories}")
    stores = tally(f"SELECT m.store, count(*) {memories} AND {CURRENT}")
    reviews = tally(f"SELECT m.review_status, count(*) {memories} AND {CURRENT}")
    scores = db.column(f"SELECT {RELEVANCE} {memories} AND {CURRENT}", workspace=workspace)
    bands = Counter(map(band_of, scores))
    submissions = tally("SELECT status, count(*) FROM submissions WHERE workspace = :workspace")
    unembedded = tally(f"SELECT m.state, count(*) {memories} AND m.number IN unembedded")
    last = db.execute(
        """
        SELECT kind, max(finished_at) FROM upkeep_runs
        WHERE workspace = :workspace AND status = 'done' AND NOT dry_run GROUP BY kind
        """,
        workspace=workspace,
    )
    finished = dict(last.fetchall())
    return Health(
        memories=states[MemoryState.LIVE],
        by_store={store: stores[store] for store in Store},
        by_band={band: bands[band] for band in Band},
        by_review_status={s: reviews[s] for s in (ReviewStatus.APPROVED, ReviewStatus.UNREVIEWED)},
        expired=states["stale"],
        superseded=states[MemoryState.SUPERSEDED],
        archived=states[MemoryState.ARCHIVED],
        contradictions=contradictions.count_open(db, workspace),
        pending=workspaces.queue_counts(db, workspace).pending,
        failed_submissions=submissions["failed"],
        unembedded=unembedded[MemoryState.LIVE],
        last_hygiene_at=finished.get(Chore.HYGIENE),
        last_reflection_at=finished.get(Chore.REFLECTION),
    )
