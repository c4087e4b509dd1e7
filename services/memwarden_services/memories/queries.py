"""Read memories, one by id or all that pass a filter."""

from datetime import date

from memwarden.db.paging import LAST, Window
from memwarden.db.rows import MemoryRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.errors import Forbidden, NotFound
from memwarden.ledger import citations, claims, conflicts, links, workspaces
from memwarden.ledger.cards import labels_of, perspectives_of, sources_of
from memwarden.ledger.graph import entities
from memwarden.ledger.submissions import LABELLED
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.claims import TemporalContext
from memwarden.model.memory import (
    CERTAIN,
    LASTING,
    Memory,
    MemoryFilter,
    MemoryState,
    ReviewStatus,
    confidence_level,
)
from memwarden.model.proposal import SYSTEM_PERSPECTIVE
from memwarden.model.recall import Backlog
from memwarden.rules import dating
from memwarden.rules.prompts import Line

# The clock is asked too, so that nothing passes for current before the expiry loop has run.
STALE = """(
    m.state = 'live'
    AND (m.stale OR coalesce(m.expires_at <= :now, 0) OR coalesce(m.valid_until <= :now, 0))
)"""
CURRENT = f"m.state = 'live' AND NOT {STALE}"
NEWLY_STALE = """
    SELECT number FROM memories WHERE state = 'live' AND NOT stale AND expires_at <= :now
    UNION ALL SELECT number FROM memories WHERE state = 'live' AND NOT stale AND valid_until <= :now
"""
_MAYBE_STALE = f"""m.number IN (
    SELECT number FROM memories WHERE workspace = :workspace AND stale UNION ALL {NEWLY_STALE}
)"""

ANY_SOURCE = """EXISTS (
    WITH RECURSIVE merged (number, id, submission_id, turn_id) AS (
        VALUES (p.number, p.id, p.submission_id, p.turn_id)
        UNION ALL
        SELECT d.number, d.id, d.submission_id, d.turn_id
        FROM merged JOIN proposals AS d ON d.duplicate_of = merged.id AND d.status = 'MERGED'
        UNION ALL
        SELECT d.number, d.id, d.submission_id, d.turn_id
        FROM merged JOIN citations AS x ON x.claim = merged.number AND x.replaces
        JOIN proposals AS d ON d.number = x.cited
    )
    SELECT 1 FROM merged JOIN submissions AS s ON s.id = merged.submission_id WHERE {}
)"""
_MEMBERS = """(
    SELECT member.id FROM entities AS named JOIN entities AS member
        ON member.id = coalesce(named.merged_into, named.id)
        OR member.merged_into = coalesce(named.merged_into, named.id)
    WHERE named.id = {}
)"""
TESTS = {
    "review_status": f"iif({STALE}, 'stale', m.review_status) = :review_status",
    "min_confidence": "m.confidence >= :min_confidence",
    "confidence_level": f"""
        CASE WHEN NOT p.confidence_known THEN 'unknown' WHEN m.confidence >= {CERTAIN} THEN 'high'
        WHEN m.confidence >= {LASTING} THEN 'medium' ELSE 'low' END = :confidence_level
    """,
    "source_kind": ANY_SOURCE.format("s.source_kind = :source_kind"),
    "agent_id": ANY_SOURCE.format("s.agent_id = :agent_id"),
    "entity_id": f"p.entity_id IN {_MEMBERS.format(':entity_id')}",
    "mentions": f"""(p.entity_id IN {_MEMBERS.format(":mentions")} OR p.number IN (
        SELECT claim FROM facts WHERE entity_id IN {_MEMBERS.format(":mentions")} AND state
    ))""",
    "perspective_id": ANY_SOURCE.format(
        "(SELECT perspective_id FROM proposals WHERE number = merged.number) = :perspective_id"
    ),
    "ref": ANY_SOURCE.format(":ref IN (s.ref, (SELECT ref FROM turns WHERE id = merged.turn_id))"),
    "tag": ":tag COLLATE NOCASE IN (SELECT value FROM json_each(m.metadata, '$.tags'))",
    "label": ANY_SOURCE.format(LABELLED),
    "store": "m.store = :store",
    "as_of": """
        coalesce(m.valid_from <= :as_of, 1) AND coalesce(m.valid_until > :as_of, 1)
        AND coalesce(m.expires_at > :as_of, 1)
    """,
}

EVERYTHING_CURRENT = MemoryFilter()

# The words of a source are the memory's own, unless a reviewer changed them or took only a part.
SELECT = f"""
    SELECT
        m.*, p.id AS proposal_id, p.entity_id, p.perspective_id, p.speaker, p.kind,
        p.temporal_context, p.confidence_known, {STALE} AS is_stale,
        {claims.RELEVANCE} AS relevance, m.text != p.claim_text AS edited,
        m.text != p.claim_text OR EXISTS (
            SELECT 1 FROM proposals AS whole
            WHERE whole.turn_id = p.turn_id AND whole.span_start = p.span_start
                AND whole.status = 'SPLIT'
        ) AS reworded,
        -- Most memories have none of these, and showing one then takes three queries fewer.
        EXISTS (SELECT 1 FROM citations WHERE claim = m.number) AS cites,
        EXISTS (SELECT 1 FROM citations WHERE cited = m.number)
            OR EXISTS (SELECT 1 FROM conflicts WHERE proposal_id = p.id) AS may_be_disputed,
        EXISTS (SELECT 1 FROM links WHERE memory_id = m.id) AS has_links
    FROM memories AS m JOIN proposals AS p ON p.number = m.number
"""


class ShownMemory(MemoryRow):
    """A row of `SELECT`, as far as its readers look into it."""

    proposal_id: str
    is_stale: int


def condition(workspace: str, wanted: MemoryFilter, viewer: Caller) -> tuple[str, Row]:
    """The condition, and the values to bind to it."""
    values = wanted.model_dump(exclude_none=True)
    tests = [TESTS[name] for name in values if name != "state"]
    clauses = ["m.workspace = :workspace", _states(wanted, viewer), *tests]
    return " AND ".join(clauses), values | {"workspace": workspace}


def if_labelled(claim: str) -> str:
    """The filter `:label` on that alias of `claims`. A null lets every claim pass."""
    its_row = f"proposals AS p WHERE p.number = {claim}.number"
    return f"(:label IS NULL OR (SELECT {TESTS['label']} FROM {its_row}))"


def reaches_the_past(wanted: MemoryFilter) -> bool:
    """Whether memories that are not current may pass."""
    ended = wanted.review_status in (ReviewStatus.STALE, ReviewStatus.REJECTED)
    return ended or wanted.state is not None or wanted.as_of is not None


def _states(wanted: MemoryFilter, viewer: Caller) -> str:
    if wanted.state is MemoryState.WITHDRAWN or wanted.review_status is ReviewStatus.REJECTED:
        if not viewer.is_reviewer:
            raise Forbidden("Only a reviewer may read what was rejected or withdrawn.")
        return "m.state = :state" if isinstance(wanted.state, MemoryState) else "1"
    if wanted.state is MemoryState.ARCHIVED and not viewer.is_reviewer:
        raise Forbidden("Only a reviewer may read what was forgotten.")
    if wanted.state == "any" and viewer.is_reviewer:
        return "m.state != 'withdrawn'"
    if isinstance(wanted.state, MemoryState):
        return "m.state = :state"
    if wanted.state or wanted.as_of:
        return "+m.state IN ('live', 'superseded')"
    return _MAYBE_STALE if wanted.review_status is ReviewStatus.STALE else CURRENT


def get(db: Snapshot, workspace: str, memory_id: str, viewer: Caller) -> Memory:
    return as_memory(db, dict(visible_row(db, workspace, memory_id, viewer)), viewer)


def visible_row(db: Snapshot, workspace: str, memory_id: str, viewer: Caller) -> ShownMemory:
    row = db.first(
        ShownMemory, f"{SELECT} WHERE m.id = :id AND m.workspace = :ws", id=memory_id, ws=workspace
    )
    if row is None or not (viewer.is_reviewer or MemoryState(row["state"]).is_public):
        raise NotFound(f"The workspace {workspace} has no memory with that id.")
    return row


def listed(
    db: Snapshot,
    workspace: str,
    window: Window,
    viewer: Caller,
    wanted: MemoryFilter = EVERYTHING_CURRENT,
) -> Page[Memory]:
    where, values = condition(workspace, wanted, viewer)
    rows = db.rows(
        f"{SELECT} WHERE {where} AND m.number < :after ORDER BY m.number DESC LIMIT :limit",
        after=window.after(LAST)[0],
        limit=window.fetch,
        **values,
    )
    return window.page(rows, lambda row: as_memory(db, row, viewer))


def backlog(db: Snapshot, workspace: str) -> Backlog:
    waiting = workspaces.queue_counts(db, workspace)
    waited = (
        max(int((db.now - waiting.oldest_at).total_seconds()), 0) if waiting.oldest_at else None
    )
    return Backlog(
        pending=waiting.pending, oldest_pending_at=waiting.oldest_at, oldest_pending_seconds=waited
    )


def as_memory(db: Snapshot, row: Row, viewer: Caller) -> Memory:
    return Memory(**fields_of(db, row, viewer, entities.current(db, row["entity_id"])))


def line_of(db: Snapshot, row: Row, first: claims.Saying) -> Line:
    """A row of `SELECT` as an agent is given it. `first` is where it was first said."""
    said, edited = (
        date.fromisoformat(moment[:10]) if moment else None
        for moment in (first["local_time"], row["edited"] and row["reviewed_at"])
    )
    today = workspaces.local_time(db, row["workspace"], db.now).date()
    remarks = {
        "no longer current": row["is_stale"] or row["state"] != MemoryState.LIVE,
        "from an agent": row["perspective_id"] == SYSTEM_PERSPECTIVE,
        "unreviewed": row["review_status"] == ReviewStatus.UNREVIEWED,
    }
    notes = (
        *dating.notes(row["kind"], TemporalContext(**row["temporal_context"]), said, edited, today),
        *(remark for remark, applies in remarks.items() if applies),
    )
    disputed = bool(row["may_be_disputed"] and conflicts.disputing(db, row["proposal_id"]))
    return Line(row["id"], row["text"], row["speaker"], notes, disputed)


def fields_of(db: Snapshot, row: Row, viewer: Caller, entity: Row) -> Row:
    supporters = citations.origins(db, row["proposal_id"], row["number"])
    reworded = row["reworded"] or supporters[0]["id"] != row["proposal_id"]
    line = line_of(db, row, supporters[0])
    return row | {
        "line": line.words,
        "entity_id": entity["id"],
        "entity_name": entity["name"],
        "confidence_level": confidence_level(
            row["confidence"] if row["confidence_known"] else None
        ),
        "review_status": ReviewStatus.STALE if row["is_stale"] else row["review_status"],
        "metadata": links.enriched(db, row["id"], row["metadata"]),
        "disputed": line.disputed,
        "links": links.linked_to(db, row["id"]) if row["has_links"] else [],
        "relevance": round(row["relevance"], 4),
        "cites": citations.shown(db, row["number"], viewer) if row["cites"] else [],
        "perspectives": perspectives_of(supporters),
        "labels": labels_of(supporters),
        "sources": sources_of(supporters, viewer, reworded=reworded),
    }
