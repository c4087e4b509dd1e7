"""A claim's states."""

from enum import StrEnum


class ClaimState(StrEnum):
    """Where a claim stands, as the `claims` view tells it."""

    IN_FLIGHT = "in_flight"
    WAITING = "waiting"
    LIVE = "live"
    PAST = "past"
    """A memory that was superseded or archived, or has expired."""
    PREVIEW = "preview"
    REFUSED = "refused"
    CLOSED = "closed"
    """Merged, split or contradicted."""


CURRENT = (ClaimState.IN_FLIGHT, ClaimState.WAITING, ClaimState.LIVE)
