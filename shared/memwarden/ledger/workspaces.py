"""Workspaces, their policies, and how much waits in each."""

import heapq
from datetime import datetime
from itertools import groupby, islice
from zoneinfo import ZoneInfo

from memwarden.db.paging import LAST, Window
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import InvalidInput
from memwarden.ledger import aliases
from memwarden.model.access import (
    DEFAULT_WORKSPACE,
    Caller,
    Policy,
    QueueCounts,
    Workspace,
    WorkspaceChange,
    WorkspaceFilter,
)
from memwarden.model.base import Page
from memwarden.model.events import EventType
from memwarden.model.names import subject_token
from memwarden.model.proposal import ProposalStatus, RiskLevel

_ALL = WorkspaceFilter()
_AMONG = " AND name IN (SELECT value FROM json_each(:among))"
_WAITS = """ AND (
    EXISTS (SELECT 1 FROM queue_sizes WHERE workspace = w.name AND size)
    OR EXISTS (SELECT 1 FROM waiting_forget_requests WHERE workspace = w.name)
)"""


def ensure(tx: Transaction, name: str) -> None:
    if not tx.value("SELECT 1 FROM workspaces WHERE name = :name", name=name):
        policy = policy_of(tx, name)
        kept = aliases.reveal(tx, name)
        tx.insert("workspaces", name=name, policy=policy, created_at=tx.now, **kept)


def policy_of(db: Snapshot, name: str) -> Policy:
    """A new workspace has the configured one; else it is strict while `default` is."""
    query = "SELECT policy FROM workspaces WHERE name = :name"
    own = db.value(query, name=name) or (aliases.find(db, name) or {}).get("policy")
    if chosen := own or db.default_policy:
        return Policy(chosen)
    is_strict = db.value(query, name=DEFAULT_WORKSPACE) == Policy.STRICT
    return Policy.STRICT if is_strict else Policy.CAREFUL


def local_time(db: Snapshot, name: str, moment: datetime) -> datetime:
    """A moment on the workspace's own calendar, against which "tomorrow" is read."""
    zone = zone_of(db, name)
    return moment.astimezone(ZoneInfo(zone) if zone else None)


def zone_of(db: Snapshot, name: str) -> str | None:
    zone: str | None = db.value("SELECT time_zone FROM workspaces WHERE name = :name", name=name)
    return zone


def _days(db: Snapshot, name: str) -> int | None:
    days: int | None = db.value("SELECT keep_turns_days FROM workspaces WHERE name = :n", n=name)
    return days


def configure(tx: Transaction, name: str, change: WorkspaceChange, caller: Caller) -> Workspace:
    """A change applies to claims from now on. What already waits keeps waiting."""
    ensure(tx, name)
    zone = change.time_zone if "time_zone" in change.model_fields_set else zone_of(tx, name)
    days = (
        change.keep_turns_days if "keep_turns_days" in change.model_fields_set else _days(tx, name)
    )
    policy = change.policy or policy_of(tx, name)
    settings: Row = {"policy": policy, "time_zone": zone, "keep_turns_days": days}
    tx.execute(
        """
        UPDATE workspaces
        SET policy = :policy, time_zone = :time_zone, keep_turns_days = :keep_turns_days
        WHERE name = :name
        """,
        name=name,
        **settings,
    )
    tx.count_up("policy_changes")
    tx.emit(name, EventType.POLICY_CHANGED, caller.actor, **settings)
    return describe(tx, name)


def visible_to(
    db: Snapshot, caller: Caller, window: Window, wanted: WorkspaceFilter = _ALL
) -> Page[Workspace]:
    """In the order of their names. `default` is there before its first write."""
    try:
        after = bytes.fromhex(window.cursor or "").decode()
    except ValueError:
        raise InvalidInput("cursor: pass the next_cursor of an earlier page of this list") from None
    among = caller.workspaces
    if wanted.name is not None:
        among = [wanted.name] if caller.may_enter(wanted.name) else []
    tests = _AMONG * (among is not None) + _WAITS * wanted.waiting
    stored = db.execute(
        f"SELECT name FROM workspaces AS w WHERE name > :after {tests} ORDER BY name",
        after=after,
        among=among,
    )
    has_default = not wanted.waiting and (among is None or DEFAULT_WORKSPACE in among)
    unwritten = [DEFAULT_WORKSPACE] if has_default and after < DEFAULT_WORKSPACE else []
    part = (wanted.q or "").casefold()
    merged = groupby(heapq.merge((name for (name,) in stored), unwritten))
    found = (name for name, _ in merged if part in name.casefold())
    names = list(islice(found, min(window.fetch, LAST)))
    stored.close()
    shown = names[: window.limit]
    cursor = shown[-1].encode().hex() if shown != names else None
    return Page(items=[describe(db, name) for name in shown], next_cursor=cursor)


def describe(db: Snapshot, name: str) -> Workspace:
    memories = db.value(
        "SELECT count(*) FROM memories WHERE workspace = :name AND state = 'live'", name=name
    )
    waiting = queue_counts(db, name).model_dump()
    return Workspace(
        name=name,
        subject=subject_token(name),
        policy=policy_of(db, name),
        time_zone=zone_of(db, name),
        keep_turns_days=_days(db, name),
        memories=memories,
        **waiting,
    )


def queue_counts(db: Snapshot, name: str) -> QueueCounts:
    sizes = db.rows("SELECT * FROM queue_sizes WHERE workspace = :name", name=name)
    return QueueCounts(
        workspace=name,
        pending=sum(row["size"] for row in sizes),
        counts={
            risk.value: sum(row["size"] for row in sizes if row["risk_level"] == risk)
            for risk in RiskLevel
        },
        deferred=sum(row["size"] for row in sizes if row["status"] == ProposalStatus.DEFERRED),
        forget_requests=db.value(
            "SELECT count(*) FROM waiting_forget_requests WHERE workspace = :name", name=name
        ),
        oldest_at=db.value(
            "SELECT min(created_at) FROM proposals WHERE workspace = :name AND queued", name=name
        ),
    )


def perspectives(db: Snapshot, name: str) -> list[str]:
    """Those from which something is believed, or that have said the same as a memory."""
    first = "SELECT id FROM perspectives WHERE workspace = :name ORDER BY created_at"
    joined = """
        SELECT DISTINCT p.perspective_id
        FROM proposals AS p JOIN claims AS c ON c.id = p.duplicate_of
        WHERE p.workspace = :name AND p.status = 'MERGED' AND c.state = 'live'
    """
    return list(dict.fromkeys([*db.column(first, name=name), *db.column(joined, name=name)]))
