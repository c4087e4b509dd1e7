"""Prometheus metrics for the whole pipeline. No label holds a workspace, an id or any text."""

import time
from dataclasses import dataclass
from datetime import datetime

from fastapi import FastAPI
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memwarden.bus import subjects
from memwarden.bus.heartbeats import Stage
from memwarden.bus.messages import Attempt
from memwarden.db.transaction import Snapshot
from memwarden.hosting.core import Core
from memwarden.model.proposal import RiskLevel
from memwarden.model.submission import Lane

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_WORKERS: tuple[Stage, ...] = ("extractor", "classifier")

_STAGES = ("extract", "classify")
_OPEN = "state IN ('due', 'released', 'parked')"


def install(app: FastAPI, core: Core) -> None:
    """Call before the bus runs."""
    app.state.metrics = metrics = Metrics(core)
    subscribe = core.bus.broker.subscriber(
        subjects.ATTEMPTS, no_reply=True, include_in_schema=False
    )
    subscribe(metrics.count_attempts)
    app.add_middleware(Timed, metrics=metrics)


class Metrics:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._waited = self._histogram("stage_wait", "Time in the stream.", "stage")
        self._took = self._histogram("stage", "Time spent on a message.", "stage")
        self._answered = self._histogram("http", "Time to the first byte.", "route", "status")
        self._failures = Counter(
            "memwarden_stage_failures",
            "Attempts that failed, were given up, or met an unreadable message.",
            ["stage", "ending"],
            registry=self._registry,
        )
        for consumer in subjects.CONSUMERS:
            self._failures.labels(consumer.name, "failed")
        self._backlog = self._gauge("backlog_jobs", "Work that is pending.", "stage", "lane")
        self._lag = self._gauge("lag_seconds", "Age of the oldest pending work.", "stage", "lane")
        self._failed = self._gauge("failed_jobs", "Work that waits to be retried by hand.")
        self._queue = self._gauge("queue_size", "Proposals that wait for review.", "risk")
        self._queue_age = self._gauge("queue_age_seconds", "How long the oldest has waited.")
        self._unpurged = self._gauge("unpurged_erasures", "Erases that are not finished.")
        self._size = self._gauge("ledger_bytes", "The size of the database.")
        self._writable = self._gauge("ledger_writable", "0 if the last change met a full disk.")
        self._connected = self._gauge("nats_connected", "1 while the core has its broker.")
        self._workers = self._gauge("workers", "Workers that are alive.", "stage", "models")

    async def count_attempts(self, attempts: list[Attempt]) -> None:
        for attempt in attempts:
            self._waited.labels(attempt.stage).observe(attempt.waited)
            self._took.labels(attempt.stage).observe(attempt.took)
            if attempt.ending != "handled":
                self._failures.labels(attempt.stage, attempt.ending).inc()

    def count_answer(self, route: str, status: int, seconds: float) -> None:
        self._answered.labels(route, f"{status // 100}xx").observe(seconds)

    async def render(self) -> bytes:
        core = self._core
        reading = await core.ledger.read(_read)
        for lag in reading.lags:
            self._backlog.labels(lag.stage, lag.lane.value).set(lag.size)
            self._lag.labels(lag.stage, lag.lane.value).set(lag.seconds)
        for risk, size in reading.queue.items():
            self._queue.labels(risk).set(size)
        for stage in _WORKERS:
            problems = [beat.problem for beat in core.workers.alive(stage)]
            self._workers.labels(stage, "loaded").set(problems.count(None))
            self._workers.labels(stage, "missing").set(len(problems) - problems.count(None))
        self._failed.set(reading.failed)
        self._queue_age.set(reading.queue_seconds)
        self._unpurged.set(reading.unpurged)
        self._size.set(reading.ledger_bytes)
        self._writable.set(core.ledger.fault is None)
        self._connected.set(core.bus.connected)
        return generate_latest(self._registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"memwarden_{name}", meaning, labels, registry=self._registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            f"memwarden_{name}_seconds", meaning, labels, registry=self._registry, buckets=_SECONDS
        )


class Timed:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                # The route's name, never the path: that is the caller's text.
                route = getattr(scope.get("route"), "name", "none")
                self._metrics.count_answer(route, message["status"], time.monotonic() - started)
            await send(message)

        await self._app(scope, receive, sending)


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


def _read(db: Snapshot) -> Reading:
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


def _lag(db: Snapshot, stage: str, lane: Lane) -> Lag:
    size, first = db.execute(
        f"SELECT count(*), min(number) FROM work WHERE {_OPEN} AND (lane, stage) = (:lane, :stage)",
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
