"""Show where a claim was said, as far as the viewer may see."""

from memwarden.db.transaction import Row
from memwarden.model.access import Caller
from memwarden.model.proposal import Source

_CONTEXT_CHARS = 400


def sources_of(supporters: list[Row], viewer: Caller, *, reworded: bool = False) -> list[Source]:
    """Others than reviewers see their own words, and of the rest only the claim's own span.

    They do not see even that where it was not what was committed: in a merged duplicate, which
    nobody reviewed, or in a claim that was `reworded`.
    """
    return [
        _source(
            row,
            whole=viewer.is_reviewer or row["token_id"] == viewer.id,
            committed=place == 0 and not reworded,
        )
        for place, row in enumerate(supporters)
    ]


def _source(row: Row, *, whole: bool, committed: bool) -> Source:
    start, end = row["span_start"], row["span_end"]
    if not committed and not whole:
        end = start
    margin = _CONTEXT_CHARS if whole else 0
    first = max(start - margin, 0)
    return Source(
        kind=row["source_kind"],
        ref=row["ref"],
        agent_id=row["agent_id"],
        speaker=row["speaker"],
        said_at=row["said_at"],
        excerpt=row["content"][first : end + margin],
        span=(start - first, end - first),
        offset=row["offset"] + first,
        proposal_id=row["id"],
        submission_id=row["submission_id"],
    )
