"""The review queue: what waits, the views beside it, and its deferrals and reminders."""

import asyncio
import itertools
import json
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from memwarden.db.paging import Window
from memwarden.db.rows import ClaimRow, DecisionRow, ProposalRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.hosting.core import Core
from memwarden.ledger import cards, workspaces
from memwarden.ledger.claims import IMPORTED_IN_DOUBT
from memwarden.ledger.journal import as_decision
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.decision import (
    DecisionFilter,
    MemoryDecision,
)
from memwarden.model.events import EventType
from memwarden.model.memory import LASTING
from memwarden.model.proposal import (
    FlowStep,
    Group,
    MemoryProposal,
    ProposalStatus,
    QueueFilter,
)
from memwarden_services.review import filters

View = Literal["pending", "deferred", "low-confidence", "unreviewed", "dismissed"]

_FLOWED_THROUGH = """
    state = 'live'
    AND (SELECT review_status FROM memories WHERE number = claims.number) = 'unreviewed'
"""
_VIEWS: dict[View, str] = {
    "pending": "queued AND status = 'PENDING'",
    "deferred": "queued AND status = 'DEFERRED'",
    "low-confidence": f"({_FLOWED_THROUGH} AND confidence < {LASTING} OR {IMPORTED_IN_DOUBT})",
    "unreviewed": _FLOWED_THROUGH,
    "dismissed": "(state = 'refused' OR status = 'RETRACTED') AND NOT preview",
}


def pending(
    db: Snapshot,
    workspace: str,
    window: Window,
    viewer: Caller,
    wanted: QueueFilter = filters.EVERYTHING,
    status: ProposalStatus | None = None,
) -> Page[MemoryProposal]:
    (rank, number), (passes, values) = window.after(0, 0), filters.condition(wanted)
    rows = db.select(
        ClaimRow,
        f"""
        SELECT * FROM claims AS p
        WHERE workspace = :workspace AND queued AND (rank, number) > (:rank, :number)
            AND (:status IS NULL OR status = :status) AND {passes}
        ORDER BY rank, number LIMIT :limit
        """,
        workspace=workspace,
        rank=rank,
        number=number,
        status=status,
        limit=window.fetch,
        **values,
    )
    return window.page(rows, lambda row: cards.card(db, row, viewer), "rank", "number")


def beside(
    db: Snapshot,
    workspace: str,
    window: Window,
    viewer: Caller,
    view: View,
    wanted: QueueFilter = filters.EVERYTHING,
) -> Page[MemoryProposal]:
    """Proposals that do not wait, but may still be decided. Newest first."""
    query, values = _in_view(workspace, view, wanted)
    rows = window.newest(db, ClaimRow, query, **values)
    return window.page(rows, lambda row: cards.card(db, row, viewer))


def outline(
    db: Snapshot,
    workspace: str,
    view: View,
    wanted: QueueFilter = filters.EVERYTHING,
    *,
    versions: bool,
) -> list[Group]:
    """The whole of a view, without its cards."""
    query, values = _in_view(workspace, view, wanted)
    listed = "json_group_object(id, version)" if versions else "'{}'"
    rows = db.execute(
        f"SELECT risk_level, count(*), {listed} FROM ({query}) GROUP BY 1 ORDER BY min(rank)",
        **values,
    )
    return [Group(risk_level=risk, size=n, versions=json.loads(ids)) for risk, n, ids in rows]


def _in_view(workspace: str, view: View, wanted: QueueFilter) -> tuple[str, Row]:
    passes, values = filters.condition(wanted)
    held = f"SELECT * FROM claims WHERE workspace = :workspace AND {_VIEWS[view]}"
    return f"SELECT * FROM ({held}) AS p WHERE {passes}", values | {"workspace": workspace}


def wake_deferred(tx: Transaction) -> None:
    due = "SELECT * FROM proposals WHERE status = 'DEFERRED' AND wake_at <= :now"
    for row in tx.select(ProposalRow, due):
        tx.update("proposals", row["id"], status=ProposalStatus.PENDING, wake_at=None)
        # The deferral has run its course, so deferring again is a new decision and no repeat.
        tx.execute("UPDATE decisions SET fingerprint = NULL WHERE proposal_id = :id", id=row["id"])
        tx.emit_for(row, EventType.PROPOSAL_QUEUED, risk_level=row["risk_level"])


def remind(tx: Transaction, patience: timedelta) -> None:
    """Say so when something has waited longer than `patience`, and again each such period."""
    neglected = tx.column(
        """
        SELECT name FROM workspaces AS w
        WHERE EXISTS (
            SELECT 1 FROM proposals
            WHERE workspace = w.name AND queued AND status = 'PENDING' AND created_at <= :cutoff
        ) AND coalesce(reminded_at, '') <= :cutoff
        """,
        cutoff=tx.now - patience,
    )
    for name in neglected:
        waiting = workspaces.queue_counts(tx, name).model_dump(exclude={"workspace"})
        tx.execute("UPDATE workspaces SET reminded_at = :now WHERE name = :name", name=name)
        tx.emit(name, EventType.QUEUE_WAITING, **waiting)


def flow_over_time(
    db: Snapshot, workspace: str, since: datetime, step: timedelta, steps: int
) -> list[FlowStep]:
    """Import previews are left out, and a claim that was split counts as its parts."""
    rows = db.rows(
        """
        SELECT
            (strftime('%s', substr(p.created_at, 1, 19)) - :start) / :step AS place,
            CASE
                WHEN p.status IN ('PENDING', 'DEFERRED') THEN 'waiting'
                WHEN p.status IN ('REJECTED', 'DISMISSED', 'CONTRADICTED', 'RETRACTED')
                    THEN 'declined'
                WHEN p.status = 'MERGED' OR m.review_status = 'unreviewed' THEN 'automatic'
                ELSE 'approved'
            END AS outcome,
            count(*) AS claims
        FROM proposals AS p LEFT JOIN memories AS m ON m.number = p.number
        WHERE p.workspace = :workspace AND p.created_at >= :since
            AND NOT p.preview AND p.status != 'SPLIT'
        GROUP BY place, outcome
        """,
        workspace=workspace,
        since=since,
        start=int(since.timestamp()),
        step=int(step.total_seconds()),
    )
    return [
        FlowStep(
            start=since + place * step,
            **{row["outcome"]: row["claims"] for row in rows if row["place"] == place},
        )
        for place in range(steps)
    ]


async def watch_the_clock(core: Core, patience: timedelta) -> None:
    # Reminding looks at every workspace, and need not be punctual.
    every = min(max(int(patience.total_seconds() / 100), 1), 60)
    for second in itertools.count():
        await core.ledger.write_low_priority(wake_deferred)
        if second % every == 0:
            await core.ledger.write_low_priority(remind, patience)
        await asyncio.sleep(1)


def attach(core: Core) -> None:
    patience = timedelta(hours=core.settings.remind_after_hours)
    core.loops.append(partial(watch_the_clock, core, patience))


def history(
    db: Snapshot, workspace: str, window: Window, wanted: DecisionFilter
) -> Page[MemoryDecision]:
    tests = {
        "since": "timestamp >= :since",
        "until": "timestamp < :until",
        "undone": "(undone_at IS NOT NULL) = :undone",
    }
    given = wanted.model_dump(exclude_none=True)
    conditions = "".join(f" AND {tests.get(name, f'{name} = :{name}')}" for name in given)
    query = f"SELECT * FROM decisions WHERE workspace = :workspace {conditions}"
    rows = window.newest(db, DecisionRow, query, workspace=workspace, **given)
    return window.page(rows, lambda row: as_decision(db, row))
