"""Work out a claim's times afresh when a person changes its words."""

from datetime import datetime

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot, stamp
from memwarden.language.times import temporal_context, valid_until
from memwarden.ledger import workspaces


def changed_times(db: Snapshot, claim: ClaimRow, text: str) -> Row:
    """Only what the new words tell differently, so a date that a person chose outlives a typo.

    A time that the old words lacked is the editor's own, and is read as of today.
    """
    said_at = db.value("SELECT said_at FROM turns WHERE id = :id", id=claim["turn_id"])
    then = datetime.fromisoformat(said_at) if said_at else None
    before, after = _times(claim["text"], then), _times(text, then)
    # Undated words, as in some imports, may hold a "yesterday" that nobody can place.
    if _times(claim["text"], db.now) == _times("", None):
        after = _times(text, workspaces.local_time(db, claim["workspace"], db.now))
    return {name: value for name, value in after.items() if value != before[name]}


def _times(text: str, said_at: datetime | None) -> Row:
    end = valid_until(text, said_at)
    when = temporal_context(text, said_at).model_dump(mode="json")
    return {"temporal_context": when, "valid_until": end and stamp(end)}
