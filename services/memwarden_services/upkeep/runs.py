"""The log of upkeep: which runs are pending, and what came of the others."""

from datetime import timedelta

from memwarden.db.paging import Window
from memwarden.db.rows import UpkeepRunRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import NotFound
from memwarden.ledger import claims, workspaces
from memwarden.model.access import Caller
from memwarden.model.base import Page
from memwarden.model.events import EventType
from memwarden.model.ids import proposal_id_of, random_id
from memwarden.model.proposal import Citation
from memwarden.model.upkeep import Chore, FindingKind, Report, UpkeepFinding

_SCHEDULE = "system:schedule"
_TOLD = {
    FindingKind.ARCHIVED: "trivia archived",
    FindingKind.MERGED: "repeats merged",
    FindingKind.NEAR_DUPLICATE: "merges proposed",
    FindingKind.CONFLICT: "conflicts",
    FindingKind.EXPIRED: "expired",
    FindingKind.FADED: "faded but kept",
    FindingKind.PATTERN: "patterns proposed",
    FindingKind.CONSOLIDATION: "consolidations proposed",
    FindingKind.CORE: "proposed for core memory",
    FindingKind.SELF_IMAGE: "proposed for the self-image",
}


def request(tx: Transaction, workspace: str, kind: Chore, actor: str, *, dry_run: bool) -> str:
    """Asking for what is already pending joins that run."""
    wanted = {"workspace": workspace, "kind": kind, "dry_run": dry_run}
    run_id: str | None = tx.value(
        """
        SELECT id FROM upkeep_runs
        WHERE status = 'due' AND (workspace, kind, dry_run) = (:workspace, :kind, :dry_run)
        """,
        **wanted,
    )
    if run_id is None:
        workspaces.ensure(tx, workspace)
        run_id = random_id("run")
        tx.insert(
            "upkeep_runs", id=run_id, actor=actor, status="due", requested_at=tx.now, **wanted
        )
    return run_id


def overdue(db: Snapshot, hours: float) -> list[tuple[str, Chore]]:
    """Counted from the last run, so a machine that was off catches up once.

    A run that lies ahead was made by a wrong clock, and does not count.
    """
    return [
        (workspace, kind)
        for kind in Chore
        for workspace in db.column(
            """
            SELECT name FROM workspaces WHERE :cutoff >= coalesce((
                SELECT max(requested_at) FROM upkeep_runs
                WHERE workspace = name AND kind = :kind AND NOT dry_run AND requested_at <= :now
            ), iif(created_at > :now, '', created_at))
            """,
            kind=kind,
            cutoff=db.now - timedelta(hours=hours),
        )
    ]


def schedule(tx: Transaction, hours: float) -> None:
    for workspace, kind in overdue(tx, hours):
        request(tx, workspace, kind, _SCHEDULE, dry_run=False)


def pending_ids(db: Snapshot) -> list[str]:
    return db.column("SELECT id FROM upkeep_runs WHERE status = 'due' ORDER BY number")


def pending(db: Snapshot, run_id: str) -> UpkeepRunRow | None:
    return db.find(UpkeepRunRow, id=run_id, status="due")


def finish(tx: Transaction, run_id: str, report: Row, error: str | None = None) -> None:
    if run := pending(tx, run_id):
        status = "failed" if error else "done"
        tx.update(
            "upkeep_runs", run_id, status=status, report=report, error=error, finished_at=tx.now
        )
        about: Row = {"run_id": run_id, "kind": run["kind"], "dry_run": bool(run["dry_run"])}
        ended = EventType.UPKEEP_FAILED if error else EventType.UPKEEP_DONE
        tx.emit(run["workspace"], ended, run["actor"], counts=report.get("counts"), **about)


def get(db: Snapshot, workspace: str, run_id: str, viewer: Caller) -> Report:
    if (row := db.find(UpkeepRunRow, id=run_id, workspace=workspace)) is None:
        raise NotFound(f"The workspace {workspace} has no upkeep run with that id.")
    return _report(db, row, viewer)


def log(
    db: Snapshot, workspace: str, window: Window, viewer: Caller, kind: Chore | None
) -> Page[Report]:
    query = "SELECT * FROM upkeep_runs WHERE workspace = :name AND kind = coalesce(:kind, kind)"
    rows = window.newest(db, UpkeepRunRow, query, name=workspace, kind=kind)
    return window.page(rows, lambda row: _report(db, row, viewer))


def _report(db: Snapshot, row: UpkeepRunRow, viewer: Caller) -> Report:
    findings = (_finding(db, each, viewer) for each in row["report"].get("findings", []))
    shown = {"findings": [each for each in findings if each.memories], "summary": _summary(row)}
    return Report.model_validate(row | row["report"] | shown)


def _finding(db: Snapshot, stored: Row, viewer: Caller) -> UpkeepFinding:
    """Text is looked up now, so that the log never holds what has since been erased."""
    found = (claims.find(db, proposal_id_of(each)) for each in stored["memory_ids"])
    proposal = claims.find(db, stored["proposal_id"]) if stored["proposal_id"] else None
    return UpkeepFinding(
        kind=stored["kind"],
        memories=[
            Citation(id=claim["memory_id"], text=claim["text"])
            for claim in found
            if claim and (viewer.is_reviewer or claims.is_public(db, claim))
        ],
        proposal_id=proposal["id"] if proposal else None,
        proposal_text=proposal["text"] if proposal and viewer.is_reviewer else None,
        outcome=proposal["status"] if proposal else None,
    )


def _summary(row: UpkeepRunRow) -> str:
    if row["status"] != "done":
        return f"It failed: {row['error']}" if row["error"] else "It has not finished yet."
    report = row["report"]
    parts = [f"{_TOLD[kind]}: {count:,}" for kind, count in report["counts"].items() if count]
    if report.get("violations"):
        parts.append(f"graph violations: {len(report['violations']):,}")
    nothing = "Nothing needs tidying" if row["kind"] == Chore.HYGIENE else "Nothing new to propose"
    told = "; ".join(parts).capitalize() or nothing
    return f"{told}. This was a dry run, so nothing changed." if row["dry_run"] else f"{told}."
