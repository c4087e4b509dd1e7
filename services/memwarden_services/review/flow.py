"""Count claims by when they arrived and by what became of them."""

from datetime import datetime, timedelta

from memwarden.db.transaction import Snapshot
from memwarden.model.flow import FlowStep


def over_time(
    db: Snapshot, workspace: str, since: datetime, step: timedelta, steps: int
) -> list[FlowStep]:
    """Import previews are left out, and a claim that was split counts as its parts."""
    rows = db.rows(
        """
        SELECT
            (strftime('%s', substr(p.created_at, 1, 19)) - :start) / :step AS place,
            CASE
                WHEN p.status IN ('PENDING', 'DEFERRED') THEN 'waiting'
                WHEN p.status IN ('REJECTED', 'DISMISSED', 'CONTRADICTED') THEN 'declined'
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
