"""Prometheus metrics for the whole pipeline. No label holds a workspace, an id or any text."""

import time
from collections.abc import Iterator
from datetime import datetime
from itertools import product

from fastapi import FastAPI
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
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
    subscribe = core.bus.broker.subscriber(subjects.ATTEMPTS, no_reply=True)
    subscribe(metrics.count_attempts)
    app.add_middleware(Timed, metrics=metrics)


class Metrics(Collector):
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
        self._gauges: list[Metric] = []
        self._registry.register(self)

    async def count_attempts(self, attempts: list[Attempt]) -> None:
        for attempt in attempts:
            self._waited.labels(attempt.stage).observe(attempt.waited)
            self._took.labels(attempt.stage).observe(attempt.took)
            if attempt.ending != "handled":
                self._failures.labels(attempt.stage, attempt.ending).inc()

    def count_answer(self, route: str, status: int, seconds: float) -> None:
        self._answered.labels(route, f"{status // 100}xx").observe(seconds)

    async def render(self) -> bytes:
        self._gauges = [*await self._core.ledger.read(_of_ledger), *_of_core(self._core)]
        return generate_latest(self._registry)

    def collect(self) -> list[Metric]:
        return self._gauges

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


def _gauge(name: str, meaning: str, value: float | None = None, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"memwarden_{name}", meaning, value, labels or None)


def _of_core(core: Core) -> Iterator[GaugeMetricFamily]:
    yield _gauge("ledger_writable", "0 if the last change met a full disk.", not core.ledger.fault)
    yield _gauge("nats_connected", "1 while the core has its broker.", core.bus.connected)
    workers = _gauge("workers", "Workers that are alive.", None, "stage", "models")
    for stage in _WORKERS:
        problems = [beat.problem for beat in core.workers.alive(stage)]
        workers.add_metric([stage, "loaded"], problems.count(None))
        workers.add_metric([stage, "missing"], len(problems) - problems.count(None))
    yield workers


def _of_ledger(db: Snapshot) -> list[Metric]:
    backlog = _gauge("backlog_jobs", "Work that is pending.", None, "stage", "lane")
    lag = _gauge("lag_seconds", "Age of the oldest pending work.", None, "stage", "lane")
    for stage, lane in product(_STAGES, Lane):
        size, seconds = _lag(db, stage, lane)
        backlog.add_metric([stage, lane], size)
        lag.add_metric([stage, lane], seconds)
    queue = _gauge("queue_size", "Proposals that wait for review.", None, "risk")
    for risk in RiskLevel:
        size = db.value("SELECT total(size) FROM queue_sizes WHERE risk_level = :risk", risk=risk)
        queue.add_metric([risk], size)
    oldest = db.value(
        """
        SELECT min((SELECT min(created_at) FROM proposals WHERE workspace = w.name AND queued))
        FROM workspaces AS w
        """
    )
    failed = db.value("SELECT count(*) FROM work WHERE state = 'failed'")
    unpurged = db.value("SELECT count(*) FROM erasures WHERE purged_at IS NULL")
    stored = db.value("PRAGMA page_count") * db.value("PRAGMA page_size")
    letters = db.value("SELECT count(*) FROM dead_letters")
    refused = db.value("SELECT value FROM counters WHERE name = 'refused'") or 0
    return [
        *(backlog, lag, queue),
        _gauge("dead_letters", "Refused messages that wait to be replayed or erased.", letters),
        CounterMetricFamily("memwarden_refused_messages", "Refused at intake over NATS.", refused),
        _gauge("failed_jobs", "Work that waits to be retried by hand.", failed),
        _gauge("queue_age_seconds", "How long the oldest has waited.", _age(db, oldest)),
        _gauge("unpurged_erasures", "Erases that are not finished.", unpurged),
        _gauge("ledger_bytes", "The size of the database.", stored),
    ]


def _lag(db: Snapshot, stage: str, lane: Lane) -> tuple[int, float]:
    """How much is pending, and for how many seconds the oldest has been."""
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
    return size, _age(db, since)


def _age(db: Snapshot, since: str | None) -> float:
    return (db.now - datetime.fromisoformat(since)).total_seconds() if since else 0
