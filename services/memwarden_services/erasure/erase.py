"""Erase: the one operation that destroys. The rows go here; `purging.py` then clears the files."""

from collections.abc import Sequence

from memwarden.db.rows import ClaimRow, ErasureRow, WorkspaceRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, NotFound
from memwarden.ledger import aliases, claims, conflicts, workspaces
from memwarden.ledger.journal import Changes
from memwarden.model.access import DEFAULT_WORKSPACE, Policy
from memwarden.model.erasure import Erasable, Erasure
from memwarden.model.events import EventType
from memwarden.model.ids import proposal_id_of, random_id
from memwarden.model.names import alias
from memwarden.model.proposal import ProposalStatus
from memwarden_services.erasure import forgotten, plan, removal, traces
from memwarden_services.erasure.plan import Plan
from memwarden_services.erasure.removal import AMONG, Versions


def erase(
    tx: Transaction,
    workspace: str,
    kind: Erasable,
    target_id: str,
    actor: str,
    *,
    replaced_ledgers: Sequence[str] = (),
    confirm: str | None = None,
) -> Erasure:
    """A repeat answers with the first record, so a caller who got no answer can ask again."""
    if (planned := plan.of(tx, workspace, kind, target_id)) is None:
        return earlier(tx, workspace, kind, target_id)
    ledgers = list(replaced_ledgers)
    if planned.confirmation(ledgers) not in (None, confirm):
        others = [f"the memory {claim['memory_id']}" for claim in planned.unasked]
        others += [f"{path}, the only copy of a ledger that a restore replaced" for path in ledgers]
        raise Conflict(
            f"Nothing was erased, because it would also destroy {'; '.join(others[:10])}. "
            "Look at the preview, and confirm that."
        )
    settings = tx.get(WorkspaceRow, name=workspace)
    import_ids = _apply(tx, workspace, kind, target_id, actor, planned)
    listed = [] if kind is Erasable.WORKSPACE else planned.erased
    erasure = Erasure(
        id=random_id("era"),
        workspace=workspace,
        kind=kind,
        target_id=target_id,
        actor=actor,
        timestamp=tx.now,
        claim_ids=[claim["memory_id"] or claim["id"] for claim in listed],
        import_ids=sorted(import_ids),
        claim_count=len(planned.erased),
        remaining_ids=[claims.public_id(claim) for claim in planned.kept],
        replaced_ledgers=ledgers,
    )
    _record(tx, erasure)
    if kind is Erasable.WORKSPACE:
        _keep_settings(tx, settings)
    return erasure


def repeat(tx: Transaction, erasure: Erasure) -> None:
    """Make an erase again, in a backup from before it, which may hold only some of its claims."""
    workspace, kind, target_id = erasure.workspace, erasure.kind, erasure.target_id
    if kind in (Erasable.MEMORY, Erasable.PROPOSAL):
        ids = tx.column(
            f"SELECT id FROM proposals WHERE id {AMONG} AND status != 'SPLIT'",
            ids=[proposal_id_of(each) for each in erasure.claim_ids],
        )
        planned = plan.of_claims(tx, workspace, ids) if ids else None
    else:
        planned = plan.of(tx, workspace, kind, target_id)
    _record(tx, erasure)
    if planned:
        settings = tx.get(WorkspaceRow, name=workspace)
        _apply(tx, workspace, kind, target_id, erasure.actor, planned)
        if kind is Erasable.WORKSPACE:
            _keep_settings(tx, settings)
            aliases.hide_in_events(tx, [alias(workspace)])


def _keep_settings(tx: Transaction, erased: WorkspaceRow) -> None:
    """Under an alias, unless it is `default`, which is nobody's name and is always there."""
    name, policy = erased["name"], erased["policy"]
    is_own = policy == Policy.STRICT or policy != workspaces.policy_of(tx, name)
    if name != DEFAULT_WORKSPACE:
        aliases.hide(tx, erased, keep_policy=is_own)
    elif is_own or erased["time_zone"] or erased["keep_turns_days"] is not None:
        tx.insert("workspaces", **erased)


def _record(tx: Transaction, erasure: Erasure) -> None:
    tx.insert("erasures", **erasure.model_dump(exclude={"remains_in", "out_of_reach"}))


def recorded(db: Snapshot, erasure_id: str) -> Erasure:
    return Erasure(**db.get(ErasureRow, id=erasure_id))


def earlier(db: Snapshot, workspace: str, kind: Erasable, target_id: str) -> Erasure:
    """The record of its erasure, for something that is not there. Raises if there is none."""
    row = db.first(
        ErasureRow,
        """
        SELECT * FROM erasures WHERE workspace IN (:workspace, :alias) AND kind = :kind
            AND target_id IN (:id, workspace)
        ORDER BY number DESC LIMIT 1
        """,
        id=target_id,
        workspace=workspace,
        alias=alias(workspace),
        kind=kind,
    )
    if row:
        return Erasure(**{**row, "workspace": workspace, "target_id": target_id})
    if kind is Erasable.WORKSPACE:
        raise NotFound(f"There is no workspace {workspace}.")
    raise NotFound(f"The workspace {workspace} has no {kind} with that id.")


def _apply(
    tx: Transaction, workspace: str, kind: Erasable, target_id: str, actor: str, planned: Plan
) -> set[str]:
    """Returns the ids of the imports that it touched."""
    erased, whole = planned.erased, kind is Erasable.WORKSPACE
    if whole:
        import_ids = _erase_workspace(tx, workspace, actor, erased)
    else:
        import_ids = {claim["import_id"] for claim in erased if claim["import_id"]}
        _destroy(tx, workspace, erased, actor)
        _empty_submissions(tx, planned.submission_ids)
        traces.clear_sources(tx, erased)
        traces.clear_drafts(tx, planned.spared, planned.own_words)
    if kind is Erasable.SUBMISSION:
        tx.emit(workspace, EventType.INGEST_ERASED, actor, ingest_id=target_id)
    elif kind is Erasable.IMPORT:
        import_ids.add(target_id)
        removal.delete(tx, "submissions", "import_id = :id", id=target_id)
        removal.delete(tx, "imports", "id = :id", id=target_id)
        tx.emit(workspace, EventType.IMPORT_ERASED, actor, import_id=target_id)
    elif not whole:
        traces.clear_quotes(tx, workspace, planned.quotes)
    if not whole:
        traces.clear_keywords(tx, workspace, planned.own_words)
    removal.prune(tx, workspace)
    return import_ids


def _empty_submissions(tx: Transaction, ids: list[str]) -> None:
    """Their rows stay, so that a redelivery or a retry is still known for a repeat."""
    removal.clear_labels(tx, ids)
    traces.delete_turns(tx, ids)
    tx.execute(
        f"""
        UPDATE submissions SET agent_id = NULL, perspective_id = NULL, labels = '{{}}'
        WHERE id {AMONG}
        """,
        ids=ids,
    )


def _erase_workspace(
    tx: Transaction, workspace: str, actor: str, erased: list[Versions]
) -> set[str]:
    """Returns the ids of its imports."""
    here = {"workspace": workspace}
    import_ids = tx.column("SELECT id FROM imports WHERE workspace = :workspace", **here)
    pending = "submission_id IN (SELECT id FROM submissions WHERE workspace = :workspace)"
    tx.execute(f"DELETE FROM work WHERE {pending}", **here)
    # Their reasons say where the memories went.
    tx.execute(f"UPDATE decisions SET reason = NULL WHERE {removal.OTHER_SIDES}", name=workspace)
    removal.delete_claims(tx, [claim["id"] for claim in erased])
    for table in removal.tables(tx):
        if table != "erasures" and "workspace" in removal.columns_of(tx, table):
            removal.delete(tx, table, "workspace = :workspace", **here)
    removal.delete(tx, "workspaces", "name = :workspace", **here)
    tx.emit(workspace, EventType.WORKSPACE_ERASED, actor, claim_count=len(erased))
    return set(import_ids)


def _destroy(tx: Transaction, workspace: str, erased: list[Versions], actor: str) -> None:
    forgotten.add_sources(tx, workspace, erased)
    removal.clear_titles(tx, workspace, forgotten.add_titles(tx, workspace, erased))
    removal.clear_labels(tx, [claim["submission_id"] for claim in erased])
    revived = _revive_replaced(tx, erased, actor)
    ids = [claim["id"] for claim in erased]
    for folded in {each for gone in ids for each in conflicts.folded_into(tx, gone)} - set(ids):
        revived.apply("proposals", folded, {"status": ProposalStatus.PENDING, "held": True})
    removal.delete_claims(tx, ids)
    # A sender's labels stay for as long as another claim needs them.
    tx.execute(
        f"""
        UPDATE submissions SET labels = '{{}}' WHERE id {AMONG} AND finished_at NOT NULL
            AND NOT EXISTS (SELECT 1 FROM proposals WHERE submission_id = submissions.id)
        """,
        ids=[claim["submission_id"] for claim in erased],
    )
    revived.finish()
    for claim in erased:
        if not claim["preview"]:
            tx.emit_for(claim, EventType.CLAIM_ERASED, actor, claim_id=claim["memory_id"])


def _revive_replaced(tx: Transaction, erased: list[Versions], actor: str) -> Changes:
    """A draft that goes with one of its memories must not take the others out of recall."""
    changes = Changes(tx)
    for claim in tx.select(
        ClaimRow,
        f"""
        SELECT c.* FROM memories AS draft JOIN citations AS x ON x.claim = draft.number
        JOIN memories AS m ON m.number = x.cited AND m.superseded_by = draft.id
        JOIN claims AS c ON c.number = m.number
        WHERE draft.number {AMONG} AND m.number NOT {AMONG}
            AND draft.state = 'live' AND m.state = 'superseded'
        """,
        ids=[claim["number"] for claim in erased],
    ):
        as_before = {"state": "live", "superseded_by": None, "valid_until": claim["valid_until"]}
        changes.apply("memories", claim["memory_id"], as_before)
        tx.emit_for(claim, EventType.CLAIM_UPDATED, actor, claim_id=claim["memory_id"])
    return changes
