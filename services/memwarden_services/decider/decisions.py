"""Apply a reviewer's decision to a proposal or a cluster, and list past decisions."""

from memwarden.db.paging import LAST, Window
from memwarden.db.rows import ClaimRow, ContradictionRow, DecisionRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.ledger import claims, commits, conflicts, learning
from memwarden.ledger.actions import ACTIONS
from memwarden.ledger.graph import facts
from memwarden.ledger.journal import Author, Entry, as_decision, deciding, recorded
from memwarden.model.base import MAX_CLAIM_CHARS, Page
from memwarden.model.decision import (
    Action,
    ClusterRequest,
    DecisionFilter,
    DecisionOptions,
    MemoryDecision,
    Resolution,
)
from memwarden.model.events import EventType
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import ReviewStatus
from memwarden.model.proposal import Metadata, MetadataEdit, ProposalStatus
from memwarden.rules import clustering, metadata

_AFTER_THE_FACT = (Action.APPROVE, Action.EDIT, Action.REJECT, Action.DISMISS, Action.SUPERSEDE)
_RESTORABLE = (
    ProposalStatus.DISMISSED,
    ProposalStatus.REJECTED,
    ProposalStatus.MERGED,
    ProposalStatus.CONTRADICTED,
)
_ON_EACH_MEMBER = (Action.REJECT, Action.DISMISS, Action.DEFER)
_ON_THE_DRAFT = (Action.APPROVE, Action.EDIT, Action.SUPERSEDE, Action.CONTRADICT)


def decide(
    tx: Transaction,
    workspace: str,
    author: Author,
    action: Action,
    proposal_id: str,
    options: DecisionOptions,
) -> MemoryDecision:
    if action not in ACTIONS:
        raise InvalidInput(f"decision: must be one of {', '.join(ACTIONS)}")
    claim = claims.in_workspace(tx, workspace, proposal_id)
    _check(tx, claim, action, options.version)
    with deciding(
        tx, workspace, author, action, proposal_id=proposal_id, reason=options.reason
    ) as entry:
        learning.learn(entry, claim, action)
        ACTIONS[action](entry, claim, options)
    return recorded(tx, author.decision_id)


def decide_cluster(
    tx: Transaction, workspace: str, author: Author, request: ClusterRequest
) -> MemoryDecision:
    action = request.decision
    if action not in (*_ON_THE_DRAFT, *_ON_EACH_MEMBER):
        raise InvalidInput(f"decision: must be one of {', '.join(_ON_THE_DRAFT + _ON_EACH_MEMBER)}")
    members = [claims.in_workspace(tx, workspace, each) for each in dict.fromkeys(request.ids)]
    for member in members:
        _check(tx, member, action, request.versions.get(member["id"]))
        if member["state"] != ClaimState.WAITING:
            raise Conflict(f"{member['id']} is no longer waiting.")
    with deciding(
        tx, workspace, author, action, proposal_id=members[0]["id"], reason=request.reason
    ) as entry:
        learning.learn(entry, members[0], action)
        if action in _ON_EACH_MEMBER:
            for member in members:
                ACTIONS[action](entry, member, request)
        else:
            ACTIONS[action](entry, members[0], _merge(entry, members, request))
    return recorded(tx, author.decision_id)


def history(
    db: Snapshot, workspace: str, window: Window, wanted: DecisionFilter
) -> Page[MemoryDecision]:
    tests = {
        "since": "timestamp >= :since",
        "until": "timestamp < :until",
        "undone": "(undone_at IS NOT NULL) = :undone",
    }
    filters = wanted.model_dump(exclude_none=True)
    conditions = "".join(f" AND {tests.get(name, f'{name} = :{name}')}" for name in filters)
    rows = db.select(
        DecisionRow,
        f"""
        SELECT * FROM decisions WHERE workspace = :workspace AND number < :after {conditions}
        ORDER BY number DESC LIMIT :limit
        """,
        workspace=workspace,
        after=window.after(LAST)[0],
        limit=window.fetch,
        **filters,
    )
    return window.page(rows, lambda row: as_decision(db, row))


def _check(db: Snapshot, claim: ClaimRow, action: Action, version: int | None) -> None:
    if not claim["processed"]:
        raise Conflict("The proposal is still being checked; try again in a moment.")
    if claim["preview"]:
        raise Conflict("The proposal belongs to an import that has not been committed.")
    if action is Action.RESTORE:
        if claim["status"] not in _RESTORABLE:
            raise Conflict(f"The proposal is {claim['status']}, so there is nothing to restore.")
    elif claim["state"] != ClaimState.WAITING and not (
        action in _AFTER_THE_FACT and _flowed_through(db, claim)
    ):
        raise Conflict(f"The proposal is already decided: it is {claim['status']}.")
    if version not in (None, claim["version"]):
        raise Conflict(
            f"The proposal has changed: it is at version {claim['version']}, not {version}."
        )


def _flowed_through(db: Snapshot, claim: ClaimRow) -> bool:
    return claims.is_live_memory(db, claim) and (
        commits.memory_row(db, claim["memory_id"])["review_status"] == ReviewStatus.UNREVIEWED
    )


def _merge(entry: Entry, members: list[ClaimRow], request: ClusterRequest) -> DecisionOptions:
    """Let the first member absorb the others, and return the options to decide it with."""
    ids = {member["id"] for member in members}
    for member in members:
        for other in conflicts.current(entry.tx, member):
            if other["id"] in ids:
                raise Conflict(f"{member['id']} and {other['id']} conflict, so cannot be merged.")
    first, *others = members
    if others and any(facts.written(entry.tx, member) for member in members):
        raise Conflict("Graph writes cannot be merged; decide each by itself.")
    for member in others:
        commits.absorb(entry, member, first)
        entry.note("absorbed_ids", member["id"])
    text = request.new_text or clustering.draft([member["text"] for member in members])
    if len(text) > MAX_CLAIM_CHARS:
        raise InvalidInput(f"The draft is over {MAX_CLAIM_CHARS} characters; pass a new_text.")
    if not others:
        return request
    proposed = metadata.combined([Metadata(**member["metadata"]) for member in members], text)
    described = metadata.edited(proposed, request.metadata, [])
    edit = MetadataEdit.model_construct(**described.model_dump())
    return request.model_copy(update={"new_text": text, "metadata": edit})


def resolve(
    tx: Transaction, workspace: str, author: Author, record_id: str, resolution: Resolution
) -> MemoryDecision:
    record = tx.first(
        ContradictionRow,
        "SELECT * FROM contradictions WHERE id = :id AND workspace = :ws AND status != 'unopened'",
        id=record_id,
        ws=workspace,
    )
    if record is None:
        raise NotFound(f"The workspace {workspace} has no contradiction with that id.")
    if record["status"] != "open":
        raise Conflict("That contradiction is already resolved.")
    new, existing = claims.get(tx, record["proposal_id"]), claims.get(tx, record["other_id"])
    sides = {"new": [new], "existing": [existing], "both": [new, existing]}[resolution.keep]
    with deciding(
        tx, workspace, author, Action.RESOLVE, proposal_id=new["id"], reason=resolution.reason
    ) as entry:
        entry.change("contradictions", record_id, status="resolved", kept=resolution.keep)
        for side in sides:
            _keep(entry, side)
        for side in (new, existing):
            if side not in sides:
                _drop(entry, side, sides[0])
        entry.emit(
            EventType.CONTRADICTION_RESOLVED, contradiction_id=record_id, kept=resolution.keep
        )
    return recorded(tx, author.decision_id)


def _keep(entry: Entry, claim: ClaimRow) -> None:
    if claim["state"] == ClaimState.WAITING or claim["status"] == ProposalStatus.CONTRADICTED:
        commits.commit(entry, claim)
    elif claim["state"] != ClaimState.LIVE:
        raise Conflict(f"{claims.public_id(claim)} is no longer current, so it cannot be kept.")


def _drop(entry: Entry, claim: ClaimRow, winner: ClaimRow) -> None:
    if claim["state"] == ClaimState.LIVE:
        commits.supersede(entry, claim, winner)
    elif claim["state"] == ClaimState.WAITING or claim["status"] == ProposalStatus.CONTRADICTED:
        entry.change("proposals", claim["id"], status=ProposalStatus.REJECTED)
        entry.emit(EventType.CLAIM_REJECTED, proposal_id=claim["id"])
