"""Find what needs tidying among a workspace's memories, and do the part that needs no person."""

from collections import Counter
from collections.abc import Sequence

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import claims, commits, conflicts, drafts, workspaces
from memwarden.ledger.claims import RELEVANCE
from memwarden.ledger.conflicts import KEPT_BOTH
from memwarden.ledger.drafts import Draft
from memwarden.ledger.graph import entities, facts
from memwarden.ledger.journal import Author, deciding
from memwarden.model import cosines
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.decision import Action
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import LASTING, MemoryState, ReviewStatus, Store
from memwarden.model.upkeep import Band, Chore, FindingKind, Health
from memwarden.rules import clustering
from memwarden.rules.decay import FLOORS, band_of
from memwarden.rules.words import case_differs
from memwarden_services.memories.queries import ANY_SOURCE, CURRENT, STALE

_MOST_PROPOSED = 10
DECAY, _HYGIENE = "system:decay", "system:hygiene"

_FADED = f"m.workspace = :workspace AND {CURRENT} AND {RELEVANCE} < {FLOORS[Band.DORMANT]}"
_ASKED_FOR = ANY_SOURCE.format("(SELECT keep FROM turns WHERE id = merged.turn_id)")
_TRIVIAL = f"""
    m.review_status = 'unreviewed' AND NOT m.trusted AND m.confidence < {LASTING}
    AND m.id NOT IN (
        SELECT value FROM palaces, json_tree(plan)
        WHERE palaces.workspace = :workspace AND type = 'text'
    )
    AND NOT EXISTS (SELECT 1 FROM proposals AS p WHERE p.number = m.number AND {_ASKED_FOR})
"""


def trivia(db: Snapshot, workspace: str) -> list[str]:
    """Faded memories that nobody approved, asked for, chose to trust, or placed in a palace."""
    return _memory_ids(db, workspace, f"{_FADED} AND {_TRIVIAL}")


def faded_but_kept(db: Snapshot, workspace: str) -> list[str]:
    return _memory_ids(db, workspace, f"{_FADED} AND NOT ({_TRIVIAL})")


def expired(db: Snapshot, workspace: str) -> list[str]:
    return _memory_ids(db, workspace, f"m.workspace = :workspace AND {STALE}")


def archive(tx: Transaction, workspace: str, memory_id: str, batch_id: str) -> bool:
    """False if it was used or approved since it was found."""
    still = f"SELECT 1 FROM memories AS m WHERE m.id = :id AND {_FADED} AND {_TRIVIAL}"
    if not tx.value(still, id=memory_id, workspace=workspace):
        return False
    claim, author = claims.named(tx, workspace, memory_id), Author(actor=DECAY, batch_id=batch_id)
    reason = "It had faded, and nobody had reviewed it."
    with deciding(tx, workspace, author, Action.ARCHIVE, claim["id"], reason) as entry:
        entry.details["claim_id"] = memory_id
        commits.end(entry, claim, MemoryState.ARCHIVED)
    return True


def twins(db: Snapshot, workspace: str) -> list[list[ClaimRow]]:
    """Memories that agree to the letter, in pairs. The first of each has the better standing."""
    rows = db.select(
        ClaimRow,
        f"""
        SELECT c.* FROM claims AS c JOIN memories AS m ON m.number = c.number
        WHERE c.workspace = :workspace AND {CURRENT} AND c.text_hash IN (
            SELECT text_hash FROM proposals
            WHERE workspace = :workspace AND status IN ('APPROVED', 'EDITED')
            GROUP BY text_hash HAVING count(*) > 1
        )
        ORDER BY m.store = 'vault' DESC, m.review_status = 'approved' DESC, m.trusted DESC,
            m.store = 'core' DESC, m.number
        """,
        workspace=workspace,
    )
    firsts: dict[tuple[object, ...], ClaimRow] = {}
    pairs = [[firsts.setdefault((row["text_hash"], *_setting(db, row)), row), row] for row in rows]
    return [pair for pair in pairs if pair[0] is not pair[1] and _are_twins(db, pair)]


def merge(tx: Transaction, workspace: str, pair: Sequence[ClaimRow], batch_id: str) -> bool:
    """The second becomes a further source of the first."""
    kept, twin = (claims.find(tx, claim["id"]) for claim in pair)
    if not (kept and twin and _are_twins(tx, [kept, twin])):
        return False
    author, reason = Author(actor=_HYGIENE, batch_id=batch_id), "It repeats another memory."
    with deciding(tx, workspace, author, Action.MERGE, twin["id"], reason) as entry:
        entry.details["claim_id"] = kept["memory_id"]
        commits.absorb(entry, twin, kept)
        commits.end(entry, twin, MemoryState.WITHDRAWN)
    return True


def near_duplicates(db: Snapshot, workspace: str) -> list[Draft]:
    """Whether two wordings say the same is for a person to tell, and each is asked once."""
    found: list[Draft] = []
    taken: set[int] = set()
    for ids in db.execute(
        """
        SELECT a.id, b.id FROM neighbours AS n
        CROSS JOIN claims AS a ON a.number = n.number CROSS JOIN claims AS b ON b.number = n.other
        WHERE n.similarity >= :floor AND n.number < n.other AND a.workspace = :workspace
            AND a.state = 'live' AND b.state = 'live' AND a.text_hash != b.text_hash
        ORDER BY n.similarity DESC
        """,
        workspace=workspace,
        floor=cosines.NEARLY_THE_SAME,
    ).fetchall():
        pair = [claims.get(db, each) for each in ids]
        numbers = [claim["number"] for claim in pair]
        if taken.isdisjoint(numbers) and may_be_joined(db, pair) and not _was_asked(db, numbers):
            taken.update(numbers)
            found.append(joined(db, FindingKind.NEAR_DUPLICATE, pair, "say nearly the same"))
        if len(found) == _MOST_PROPOSED:
            break
    return found


def may_be_joined(db: Snapshot, group: Sequence[ClaimRow]) -> bool:
    """Whether one memory could stand for all of these with nothing lost."""
    ids = {claim["id"] for claim in group}
    return (
        len({_setting(db, claim) for claim in group}) == 1
        and sum(len(claim["text"]) + 2 for claim in group) <= MAX_CLAIM_CHARS
        and not any(facts.written(db, claim) for claim in group)
        and all(ids.isdisjoint(conflicts.ever(db, claim["id"])) for claim in group)
    )


def joined(db: Snapshot, kind: FindingKind, group: Sequence[ClaimRow], relation: str) -> Draft:
    stores = {commits.memory_row(db, claim["memory_id"])["store"] for claim in group}
    by_weight = (Store.VAULT, Store.CORE, Store.PROCEDURAL, Store.SEMANTIC, Store.EPISODIC)
    return Draft(
        kind=kind,
        text=clustering.draft([claim["text"] for claim in group]),
        reasoning=f"{len(group)} memories {relation}. Approving this puts it in their place.",
        cited=group,
        replaces=True,
        store=next(store for store in by_weight if store in stores),
    )


def in_conflict(db: Snapshot, workspace: str) -> list[list[ClaimRow]]:
    """Pairs of live memories, the newer first, unless a person chose to keep both."""
    pairs = db.execute(
        f"""
        SELECT a.id, b.id FROM conflicts AS x
        CROSS JOIN claims AS a ON (a.id, a.text_hash) = (x.proposal_id, x.text_hash)
        CROSS JOIN claims AS b ON (b.id, b.text_hash) = (x.other_id, x.other_text_hash)
        WHERE a.workspace = :workspace AND a.number > b.number
            AND a.state = 'live' AND b.state = 'live' AND NOT {KEPT_BOTH.format("a.id", "b.id")}
        """,
        workspace=workspace,
    )
    return [[claims.get(db, each) for each in pair] for pair in pairs.fetchall()]


def put_on_record(tx: Transaction, pair: Sequence[ClaimRow]) -> None:
    newer, older = (claims.find(tx, claim["id"]) for claim in pair)
    if newer and older and newer["state"] == older["state"] == ClaimState.LIVE:
        conflicts.open_contradiction(tx, newer, older)


def compact_indexes(tx: Transaction) -> bool:
    """One bounded step, so that no other write waits long. Returns whether more is to do."""
    before = tx.connection.total_changes
    for index in ("memory_words", "turn_words"):
        tx.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', -200)")
    # FTS5 counts fewer than two changes for a merge that found nothing to do.
    return tx.connection.total_changes - before > 2


def _memory_ids(db: Snapshot, workspace: str, condition: str) -> list[str]:
    return db.column(
        f"SELECT m.id FROM memories AS m WHERE {condition} ORDER BY m.number", workspace=workspace
    )


def _setting(db: Snapshot, claim: ClaimRow) -> tuple[object, ...]:
    """Who said it, of whom, and for what time."""
    memory = commits.memory_row(db, claim["memory_id"])
    about = entities.root(db, claim["entity_id"])
    when = (*claim["temporal_context"].values(), memory["valid_until"], memory["expires_at"])
    return (claim["speaker"], about, *when)


def _are_twins(db: Snapshot, pair: Sequence[ClaimRow]) -> bool:
    kept, twin = pair
    parted_again = db.value(
        "SELECT 1 FROM decisions WHERE proposal_id = :id AND decision = 'MERGE' AND actor = :actor",
        id=twin["id"],
        actor=_HYGIENE,
    )
    return (
        kept["state"] == twin["state"] == ClaimState.LIVE
        and kept["text_hash"] == twin["text_hash"]
        and not (parted_again or case_differs(kept["text"], twin["text"]))
        and may_be_joined(db, pair)
    )


def _was_asked(db: Snapshot, numbers: list[int]) -> bool:
    return any(
        draft["kind"] == FindingKind.NEAR_DUPLICATE or draft["state"] == ClaimState.WAITING
        for draft in drafts.earlier(db, numbers)
    )


def health(db: Snapshot, workspace: str) -> Health:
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
        contradictions=conflicts.count_contradictions(db, workspace),
        pending=workspaces.queue_counts(db, workspace).pending,
        failed_submissions=submissions["failed"],
        unembedded=unembedded[MemoryState.LIVE],
        last_hygiene_at=finished.get(Chore.HYGIENE),
        last_reflection_at=finished.get(Chore.REFLECTION),
    )
