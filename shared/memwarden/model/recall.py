"""What a search, or a request for context, answers."""

from pydantic import Field

from memwarden.model.base import Moment, Record
from memwarden.model.memory import Memory

MAX_QUERY_CHARS = 10_000
DEFAULT_BUDGET = 3_000


class Explanation(Record):
    """`score` is the sum of `parts`, multiplied by each of `factors`."""

    parts: dict[str, float]
    factors: dict[str, float]
    matched: list[str] = Field(description="The words of the query that this memory has.")
    similarity: float | None = Field(description="In meaning, from 0 to 1; null if not known.")


class Hit(Memory):
    score: float
    origin: str | None = Field(
        default=None,
        description="Where it is kept, if it holds in every project and you review them all.",
    )
    explanation: Explanation | None = None


class Backlog(Record):
    """What awaits review, and so cannot be recalled yet."""

    pending: int = 0
    oldest_pending_at: Moment | None = None
    oldest_pending_seconds: int | None = Field(default=None, description="How long it has waited.")


class SearchResults(Backlog):
    items: list[Hit]
    next_cursor: str | None = None
    degraded: bool = Field(description="Some or all memories could be searched by words only.")


class Context(Backlog):
    text: str = Field(description="Marked so that it is never ingested; empty if nothing fits.")
    tokens: int = Field(description="An estimate that errs on the high side.")
    memory_ids: list[str]
    omitted: int = Field(description="Pinned and core memories that the budget left out.")
