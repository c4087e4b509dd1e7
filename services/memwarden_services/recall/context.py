"""Choose the memories that every prompt should have."""

from dataclasses import replace
from datetime import timedelta

from memwarden.db.transaction import Row, Snapshot
from memwarden.ledger import citations, claims
from memwarden.model.access import DEFAULT_WORKSPACE
from memwarden.model.memory import Store
from memwarden.model.recall import Context
from memwarden.rules.prompts import Line, Prompt, estimate_tokens, render
from memwarden_services.memories import queries

_ALWAYS = (Store.VAULT, Store.CORE)
_IF_THERE_IS_ROOM = (Store.PROCEDURAL, Store.SEMANTIC, Store.EPISODIC)
_RECENT = timedelta(days=7)

_ELIGIBLE = f"""
    m.workspace = :workspace AND m.store = :store AND {queries.CURRENT}
    AND (m.review_status = 'approved' OR (m.trusted AND NOT :reviewed_only))
"""
# What a project's reviewer said holds everywhere, unless their token may not enter `default`.
_EVERYWHERE = """
    WITH confined AS (
        SELECT id, role || ':' || name AS actor FROM tokens
        WHERE workspaces NOT NULL AND :workspace NOT IN (SELECT value FROM json_each(workspaces))
    )
    SELECT m.number, m.workspace FROM memories AS m INDEXED BY memories_everywhere
    CROSS JOIN proposals AS p USING (number) CROSS JOIN submissions AS s ON s.id = p.submission_id
    WHERE json_extract(m.metadata, '$.everywhere') AND m.review_status = 'approved'
        AND m.workspace != :workspace AND m.reviewed_by NOT IN (SELECT actor FROM confined)
        AND (s.import_id IS NULL OR s.token_id NOT IN (SELECT id FROM confined))
    ORDER BY m.number DESC
"""


def core(
    db: Snapshot,
    workspace: str,
    budget: int,
    *,
    reviewed_only: bool = False,
    with_origins: bool = False,
) -> Context:
    prompt = Prompt(budget)
    omitted = fill(db, prompt, workspace, reviewed_only=reviewed_only, with_origins=with_origins)
    text = render(prompt.lines)
    return Context(
        text=text,
        tokens=estimate_tokens(text),
        memory_ids=[line.memory_id for line in prompt.lines],
        omitted=omitted,
        **dict(queries.backlog(db, workspace)),
    )


def fill(
    db: Snapshot,
    prompt: Prompt,
    workspace: str,
    *,
    reviewed_only: bool,
    standing_only: bool = False,
    with_origins: bool = False,
) -> int:
    """With what a person approved or chose to trust. Returns how much of the core was left out."""
    scope: Row = {"workspace": workspace, "reviewed_only": reviewed_only}
    omitted = 0
    if workspace == DEFAULT_WORKSPACE:
        for number, origin in db.execute(_EVERYWHERE, workspace=workspace).fetchall():
            if line := line_of(db, number):
                notes = (*line.notes, f"from {origin}") if with_origins else line.notes
                omitted += not prompt.offer(replace(line, notes=notes))
    for store in _ALWAYS:
        count = f"SELECT count(*) FROM memories AS m WHERE {_ELIGIBLE}"
        omitted += db.value(count, **scope, store=store) - _fill(db, prompt, scope, store)
    if not omitted:
        for store in (Store.PROCEDURAL,) if standing_only else _IF_THERE_IS_ROOM:
            _fill(db, prompt, scope, store)
    return omitted


def _fill(db: Snapshot, prompt: Prompt, scope: Row, store: Store) -> int:
    """Reviewed before trusted, then by weight, then the newest. Returns how many went in."""
    numbers = db.column(
        f"""
        SELECT m.number FROM memories AS m
        WHERE {_ELIGIBLE} AND (m.store != 'episodic' OR m.created_at > :recently)
        ORDER BY m.review_status = 'approved' DESC,
            round(m.confidence * {claims.RELEVANCE}, 1) DESC, m.number DESC
        LIMIT :limit
        """,
        **scope,
        store=store,
        recently=db.now - _RECENT,
        limit=prompt.room,
    )
    lines = (line_of(db, number) for number in numbers if prompt.room)
    return sum(map(prompt.offer, filter(None, lines)))


def line_of(db: Snapshot, number: int, *, reviewed_only: bool = False) -> Line | None:
    row = db.row(
        f"""
        {queries.SELECT} WHERE m.number = :number AND {queries.CURRENT}
            AND (m.review_status = 'approved' OR NOT :reviewed_only)
        """,
        number=number,
        reviewed_only=reviewed_only,
    )
    if row is None:
        return None
    return queries.line_of(db, row, citations.origins(db, row["proposal_id"], number)[0]["turn_id"])
