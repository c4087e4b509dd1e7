"""The person's own words that an agent says a claim rests on. Only their place is kept."""

from datetime import timedelta

from memwarden.db.transaction import Snapshot
from memwarden.model.proposal import Quote
from memwarden.rules.words import quote_pattern

_REACH = timedelta(hours=24)
_MOST_TURNS = 100
_CONTEXT_CHARS = 400


def locate(db: Snapshot, workspace: str, quote: str, ref: str | None) -> list[int]:
    """The turn's id and the span in it; empty if the hook has lately stored no such words.

    An agent seldom knows what its conversation is called, so `ref` narrows this only if it is one.
    """
    turns = db.rows(
        """
        SELECT t.id, t.content, t.ref
        FROM submissions AS s JOIN turns AS t ON t.submission_id = s.id
        WHERE s.workspace = :workspace AND s.source_kind = 'user' AND s.created_at > :since
            AND t.role = 'user' AND t.setting = 'coding'
        ORDER BY t.id DESC LIMIT :limit
        """,
        workspace=workspace,
        since=db.now - _REACH,
        limit=_MOST_TURNS,
    )
    pattern = quote_pattern(quote.strip(' "“”.'))
    for turn in [each for each in turns if each["ref"] == ref] or turns:
        if (found := pattern.search(turn["content"])) and found[0]:
            return [turn["id"], *found.span()]
    return []


def shown(db: Snapshot, place: list[int] | None) -> Quote | None:
    """None if no quote was given, or if its turn has been erased since."""
    if not place:
        return None if place is None else Quote(typed=False)
    turn_id, start, end = place
    if not (content := db.value("SELECT content FROM turns WHERE id = :id", id=turn_id)):
        return None
    first = max(start - _CONTEXT_CHARS, 0)
    excerpt = content[first : end + _CONTEXT_CHARS]
    return Quote(typed=True, excerpt=excerpt, span=(start - first, end - first))
