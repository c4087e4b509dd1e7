"""How much waits, and for how long, across all workspaces."""

from dataclasses import dataclass
from datetime import datetime

from memwarden.db.transaction import Snapshot
from memwarden.model.proposal import RiskLevel
from memwarden.model.submission import Lane

_STAGES = ("extract", "classify")
_OWED = "state IN ('due', 'released', 'parked')"


@dataclass(frozen=True)
class Lag:
    stage: str
    lane: Lane
    size: int
    seconds: float


@dataclass(frozen=True)
class Reading:
    lags: list[Lag]
    failed: int
    queue: dict[str, int]
    queue_seconds: float
    unpurged: int
    ledger_bytes: int


def read(db: Snapshot) -> Reading:
    sizes = dict(db.execute("SELECT risk_level, sum(size) FROM queue_sizes GROUP BY 1").fetchall())
    oldest = db.value(
        """
        SELECT min((SELECT min(created_at) FROM proposals WHERE workspace = w.name AND queued))
        FROM workspaces AS w
        """
    )
    return Reading(
        lags=[_lag(db, stage, lane) for stage in _STAGES for lane in Lane],
        failed=db.value("SELECT count(*) FROM work WHERE state = 'failed'"),
        queue={risk.value: sizes.get(risk, 0) for risk in RiskLevel},
        queue_seconds=_age(db, oldest),
        unpurged=db.value("SELECT count(*) FROM erasures WHERE purged_at IS NULL"),
        ledger_bytes=db.value("PRAGMA page_count") * db.value("PRAGMA page_size"),
    )


def backlog_reaches(db: Snapshot, limit: int) -> bool:
    """Imports do not count, so that a large one never turns live text away."""
    # The span of the rows' numbers is free to read, and nearly always spares us the count.
    span = db.value("SELECT (SELECT max(number) FROM work) - (SELECT min(number) FROM work) + 1")
    if (span or 0) < limit:
        return False
    submitted = "(SELECT import_id FROM submissions WHERE id = work.submission_id) IS NULL"
    return bool(db.value(f"SELECT count(*) FROM work WHERE {_OWED} AND {submitted}") >= limit)


def _lag(db: Snapshot, stage: str, lane: Lane) -> Lag:
    size, first = db.execute(
        f"SELECT count(*), min(number) FROM work WHERE {_OWED} AND lane = :lane AND stage = :stage",
        lane=lane,
        stage=stage,
    ).fetchone()
    since = db.value(
        """
        SELECT coalesce(s.created_at, w.released_at)
        FROM work AS w LEFT JOIN submissions AS s ON s.id = w.submission_id WHERE w.number = :first
        """,
        first=first,
    )
    return Lag(stage, lane, size, _age(db, since))


def _age(db: Snapshot, since: str | None) -> float:
    return (db.now - datetime.fromisoformat(since)).total_seconds() if since else 0
