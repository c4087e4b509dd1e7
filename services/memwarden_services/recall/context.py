"""Choose the memories that every prompt should have."""

from datetime import timedelta

from memwarden.db.transaction import Row, Snapshot
from memwarden.ledger import claims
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
    """Only what a person approved or chose to trust, store by store."""
    prompt, omitted = Prompt(budget), 0
    scope: Row = {"workspace": workspace, "reviewed_only": reviewed_only}
    for store in _ALWAYS:
        omitted += db.value(
            f"SELECT count(*) FROM memories AS m WHERE {_ELIGIBLE}",
            **scope,
            store=store,
        )
        omitted -= _fill(db, prompt, scope, store)
    if not omitted:
        for store in _IF_THERE_IS_ROOM:
            _fill(db, prompt, scope, store)
    text = render(prompt.lines)
    return Context(
        text=text,
        tokens=estimate_tokens(text),
        memory_ids=[line.memory_id for line in prompt.lines],
        omitted=omitted,
        **dict(queries.backlog(db, workspace)),
    )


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
    return sum(prompt.offer(_line(db, number)) for number in numbers if prompt.room)


def _line(db: Snapshot, number: int) -> Line:
    (row,) = db.rows(
        """
        SELECT m.id, m.text, m.review_status, m.store, p.speaker, p.perspective_id,
            p.temporal_context, t.said_at
        FROM memories AS m JOIN proposals AS p ON p.number = m.number
        JOIN turns AS t ON t.id = p.turn_id WHERE m.number = :number
        """,
        number=number,
    )
    return Line(row["id"], row["text"], row["speaker"], _notes(row))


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
