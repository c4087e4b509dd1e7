"""The states of a claim, and the moves between them. The journal refuses any other move."""

from enum import StrEnum


class ClaimState(StrEnum):
    """The view `claims` works it out from a proposal's status and the state of its memory."""

    IN_FLIGHT = "in_flight"
    """Extracted, and not yet through the gate."""
    WAITING = "waiting"
    """In the review queue, deferred or not."""
    LIVE = "live"
    PAST = "past"
    """A memory that was superseded or archived, or has expired."""
    PREVIEW = "preview"
    """Part of an import that has not been committed."""
    REFUSED = "refused"
    """Rejected or dismissed."""
    CLOSED = "closed"
    """Merged, split or contradicted."""


CURRENT = (ClaimState.IN_FLIGHT, ClaimState.WAITING, ClaimState.LIVE)
"""The claims that a new one can repeat or conflict with."""

MOVES = {
    ("in_flight", "waiting"): "the gate",
    ("waiting", "live"): "approve, edit, supersede",
    ("waiting", "refused"): "reject, dismiss",
    ("waiting", "closed"): "merge, split, contradict",
    ("live", "past"): "supersede, archive, expire",
    ("live", "refused"): "reject after the fact",
    ("live", "closed"): "merge",
    ("past", "live"): "restore, confirm",
    ("past", "refused"): "reject after the fact",
    ("refused", "waiting"): "restore",
    ("closed", "waiting"): "restore",
    ("closed", "live"): "resolve",
    ("closed", "refused"): "resolve",
    ("preview", "live"): "commit",
    ("preview", "past"): "commit as history",
    ("preview", "waiting"): "restore from an export",
    ("preview", "refused"): "reject",
    ("preview", "closed"): "merge",
}
"""By the states before and after. The gate commits or merges in the same step as it queues."""


def may_move(before: str, after: str) -> bool:
    return before == after or (before, after) in MOVES


def may_undo(before: str, after: str) -> bool:
    """Undo goes back along a move. The memory may have expired since, which is no decision."""
    return may_move(after, before) or (
        before == ClaimState.PAST and may_move(after, ClaimState.LIVE)
    )
