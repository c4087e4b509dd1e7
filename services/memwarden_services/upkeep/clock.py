"""Take back what was done by a clock that ran ahead, once it has come back."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from memwarden.db.database import Ledger
from memwarden.db.transaction import Transaction
from memwarden.errors import Conflict
from memwarden.ledger import undo
from memwarden.ledger.journal import Changes
from memwarden.model.events import EventType
from memwarden.model.ids import proposal_id_of
from memwarden_services.upkeep.hygiene import DECAY

_ACTOR = "system:clock"
_PAUSE = 1.0
_DRIFT = timedelta(days=1)
"""Decay is measured in months, so a smaller correction changes nothing about it."""


async def watch(ledger: Ledger) -> None:
    """Also at each start, since the clock may have been set while nothing ran."""
    latest = None
    while True:
        now = ledger.clock()
        if latest is None or now < latest:
            await ledger.write_low_priority(set_back)
        latest = now
        await asyncio.sleep(_PAUSE)


def set_back(tx: Transaction) -> None:
    changes = Changes(tx)
    for memory_id, workspace in tx.execute(
        """
        SELECT id, workspace FROM memories WHERE stale AND state = 'live'
            AND coalesce(expires_at > :now, 1) AND coalesce(valid_until > :now, 1)
        """
    ).fetchall():
        changes.apply("memories", memory_id, {"stale": False})
        ids = {"proposal_id": proposal_id_of(memory_id), "claim_id": memory_id}
        tx.emit(workspace, EventType.CLAIM_UPDATED, _ACTOR, **ids)
    changes.finish()
    for decision_id, workspace in tx.execute(
        """
        SELECT id, workspace FROM decisions
        WHERE actor = :actor AND timestamp > :ahead AND undone_at IS NULL
        """,
        actor=DECAY,
        ahead=tx.now + _DRIFT,
    ).fetchall():
        with suppress(Conflict), tx.savepoint():
            undo.undo(tx, workspace, decision_id, _ACTOR)
    # Each of these is waited from, and would hold things up until the clock got there again.
    tx.execute("UPDATE workspaces SET reminded_at = NULL WHERE reminded_at > :now")
    tx.execute("UPDATE work SET released_at = :now WHERE released_at > :now")
