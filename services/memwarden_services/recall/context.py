"""Choose the memories that every prompt should have."""

from datetime import timedelta

from memwarden.db.transaction import Row, Snapshot
from memwarden.ledger import claims, conflicts
from memwarden.model.memory import ReviewStatus, Store
from memwarden.model.proposal import SYSTEM_PERSPECTIVE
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


def core(db: Snapshot, workspace: str, budget: int, *, reviewed_only: bool = False) -> Context:
    prompt = Prompt(budget)
    omitted = fill(db, prompt, workspace, reviewed_only=reviewed_only)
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
) -> int:
    """With what a person approved or chose to trust. Returns how much of the core was left out."""
    scope: Row = {"workspace": workspace, "reviewed_only": reviewed_only}
    omitted = 0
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
        SELECT m.id, m.text, m.review_status, m.store, p.id AS proposal_id, p.speaker,
            p.perspective_id, p.temporal_context, t.said_at
        FROM memories AS m JOIN proposals AS p ON p.number = m.number
        JOIN turns AS t ON t.id = p.turn_id WHERE m.number = :number AND {queries.CURRENT}
            AND (m.review_status = 'approved' OR NOT :reviewed_only)
        """,
        number=number,
        reviewed_only=reviewed_only,
    )
    if row is None:
        return None
    disputed = bool(conflicts.disputing(db, row["proposal_id"]))
    return Line(row["id"], row["text"], row["speaker"], _notes(row), disputed)


def _notes(row: Row) -> tuple[str, ...]:
    """A reader needs the day to place "next week", and the voice to place "I"."""
    when = row["temporal_context"]
    dated = row["said_at"] and (when["start"] or when["end"] or row["store"] == Store.EPISODIC)
    notes = {
        f"said {(row['said_at'] or '')[:10]}": dated,
        "from an agent": row["perspective_id"] == SYSTEM_PERSPECTIVE,
        "unreviewed": row["review_status"] == ReviewStatus.UNREVIEWED,
    }
    return tuple(note for note, applies in notes.items() if applies)
