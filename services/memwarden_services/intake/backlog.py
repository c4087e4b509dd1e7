"""The limit on submitted work that may be owed at once."""

import time

from memwarden.db.database import Ledger
from memwarden.ledger import gauges

_FRESH_SECONDS = 0.5


class BacklogLimit:
    """Looks at the ledger only now and then, so the limit can be passed by a moment's intake."""

    def __init__(self, ledger: Ledger, limit: int) -> None:
        self.limit = limit
        self._ledger = ledger
        self._reached = False
        self._stale_at = 0.0

    async def is_reached(self) -> bool:
        if time.monotonic() >= self._stale_at:
            self._stale_at = time.monotonic() + _FRESH_SECONDS
            self._reached = await self._ledger.read(gauges.backlog_reaches, self.limit)
        return self._reached
