"""Open the ledger with the features that take part in its transactions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from memwarden.db.database import BeforeCommit, Clock, Ledger, system_clock
from memwarden.ledger.commits import ClaimBelieved
from memwarden.model.access import Policy
from memwarden_services.graph.feed import feed
from memwarden_services.recall import word_index


@asynccontextmanager
async def open_ledger(
    path: Path, *, clock: Clock = system_clock, policy: Policy = Policy.CAREFUL
) -> AsyncIterator[Ledger]:
    async with Ledger.open(path, clock=clock, policy=policy) as ledger:
        ledger.listen(ClaimBelieved, feed)
        ledger.listen(BeforeCommit, lambda notice: word_index.catch_up(notice.tx))
        yield ledger
