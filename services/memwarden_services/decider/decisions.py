"""What each of a reviewer's commands does: to a proposal, a cluster or a contradiction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memwarden.bus.messages import Decide, DecideCluster, Resolve, Undo
from memwarden.db.rows import ClaimRow, ContradictionRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.ledger import citations, claims, commits, conflicts, learning, rewording, undo
from memwarden.ledger.graph import entities, facts
from memwarden.ledger.journal import Author, Entry, deciding
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.claims import Sensitivity
from memwarden.model.decision import (
    Action,
    ClusterRequest,
    DecisionOptions,
    MemoryDecision,
    Resolution,
)
from memwarden.model.events import EventType
from memwarden.model.ids import derived_id
from memwarden.model.lifecycle import ClaimState
from memwarden.model.memory import MemoryState, ReviewStatus
from memwarden.model.proposal import Metadata, MetadataEdit, ProposalStatus
from memwarden.rules import advice, clustering, corrections, metadata
from memwarden.rules.words import hash_text, stems
from memwarden_services.decider import previews
from memwarden_services.decider.previews import CommitItem

_AFTER_THE_FACT = (Action.APPROVE, Action.EDIT, Action.REJECT, Action.DISMISS, Action.SUPERSEDE)
_RESTORABLE = (
    ProposalStatus.DISMISSED,
    ProposalStatus.REJECTED,
    ProposalStatus.MERGED,
    ProposalStatus.CONTRADICTED,
    ProposalStatus.RETRACTED,
)
_ON_EACH_MEMBER = (Action.REJECT, Action.DISMISS, Action.DEFER)
_ON_THE_DRAFT = (Action.APPROVE, Action.EDIT, Action.SUPERSEDE, Action.CONTRADICT)

_INHERITED_BY_PARTS = (
    *("workspace", "submission_id", "turn_id", "span_start", "span_end", "import_id"),
    *("perspective_id", "speaker", "said_at", "confidence", "kind"),
    *("temporal_context", "valid_until", "expires_at"),
)


@dataclass(frozen=True)
class ApproveOwn:
    """A reviewer's own write is its own approval. It never waited, so it teaches no rule."""

    proposal_id: str


@dataclass(frozen=True)
class RejectItem:
    proposal_id: str


Command = Decide | DecideCluster | Resolve | Undo | ApproveOwn | CommitItem | RejectItem
"""The first four come over the bus, where a batch is one `Decide` for each of its proposals.

A feature applies the others in its own transaction, since they must commit with its own rows.
"""


def apply(tx: Transaction, workspace: str, author: Author, command: Command) -> MemoryDecision:
    match command:
        case Decide(action=action, proposal_id=proposal_id, options=options):
            return decide(tx, workspace, author, action, proposal_id, options)
        case DecideCluster(cluster=cluster):
            return decide_cluster(tx, workspace, author, cluster)
        case Resolve(contradiction_id=record_id, resolution=resolution):
            return resolve(tx, workspace, author, record_id, resolution)
        case Undo(decision_id=decision_id):
            return undo.undo(tx, workspace, decision_id, author.actor, author.on_behalf_of)[0]
        case ApproveOwn(proposal_id):
            return _act(tx, workspace, author, Action.APPROVE, proposal_id)
        case RejectItem(proposal_id):
            return _act(tx, workspace, author, Action.REJECT, proposal_id)
        case CommitItem():
            return previews.commit(tx, workspace, author, command)


def _act(
    tx: Transaction, workspace: str, author: Author, action: Action, proposal_id: str
) -> MemoryDecision:
    with deciding(tx, workspace, author, action, proposal_id) as entry:
        ACTIONS[action](entry, claims.get(tx, proposal_id), commits.AS_PROPOSED)
    return entry.recorded()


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
    with deciding(tx, workspace, author, action, proposal_id, options.reason) as entry:
        learning.learn(entry, claim, action)
        ACTIONS[action](entry, claim, options)
    return entry.recorded()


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
    with deciding(tx, workspace, author, action, members[0]["id"], request.reason) as entry:
        learning.learn(entry, members[0], action)
        if action in _ON_EACH_MEMBER:
            for member in members:
                ACTIONS[action](entry, member, request)
        else:
            ACTIONS[action](entry, members[0], _merge(entry, members, request))
    return entry.recorded()


def _check(db: Snapshot, claim: ClaimRow, action: Action, version: int | None) -> None:
    if not claim["processed"]:
        raise Conflict("The proposal is still being checked; try again in a moment.")
    if claim["preview"]:
        raise Conflict("The proposal belongs to an import that has not been committed.")
    if action is Action.RESTORE:
        if claim["status"] not in _RESTORABLE:
            raise Conflict(f"The proposal is {claim['status']}, so there is nothing to restore.")
    elif claim["state"] != ClaimState.WAITING and not (
        action in _AFTER_THE_FACT and _may_be_looked_over(db, claim)
    ):
        raise Conflict(f"The proposal is already decided: it is {claim['status']}.")
    if version not in (None, claim["version"]):
        raise Conflict(
            f"The proposal has changed: it is at version {claim['version']}, not {version}."
        )


def _may_be_looked_over(db: Snapshot, claim: ClaimRow) -> bool:
    imported = f"SELECT 1 FROM claims WHERE id = :id AND {claims.IMPORTED_IN_DOUBT}"
    return claims.is_live_memory(db, claim) and (
        commits.memory_row(db, claim["memory_id"])["review_status"] == ReviewStatus.UNREVIEWED
        or bool(db.value(imported, id=claim["id"]))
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
    record = tx.find(ContradictionRow, id=record_id, workspace=workspace)
    if record is None or record["status"] == "unopened":
        raise NotFound(f"The workspace {workspace} has no contradiction with that id.")
    if record["status"] != "open":
        raise Conflict("That contradiction is already resolved.")
    new, existing = claims.get(tx, record["proposal_id"]), claims.get(tx, record["other_id"])
    sides = {"new": [new], "existing": [existing], "both": [new, existing]}[resolution.keep]
    with deciding(tx, workspace, author, Action.RESOLVE, new["id"], resolution.reason) as entry:
        entry.change("contradictions", record_id, status="resolved", kept=resolution.keep)
        for side in sides:
            _keep(entry, side)
        for side in (new, existing):
            if side not in sides:
                _drop(entry, side, sides[0])
        entry.emit(
            EventType.CONTRADICTION_RESOLVED, contradiction_id=record_id, kept=resolution.keep
        )
    return entry.recorded()


def _keep(entry: Entry, claim: ClaimRow) -> None:
    if claim["state"] == ClaimState.WAITING or claim["status"] == ProposalStatus.CONTRADICTED:
        commits.commit(entry, claim)
    elif not claims.is_live_memory(entry.tx, claim):
        raise Conflict(f"{claims.public_id(claim)} is no longer current, so it cannot be kept.")


def _drop(entry: Entry, claim: ClaimRow, winner: ClaimRow) -> None:
    if claim["state"] == ClaimState.LIVE:
        commits.supersede(entry, claim, winner)
    elif claim["state"] == ClaimState.WAITING or claim["status"] == ProposalStatus.CONTRADICTED:
        entry.change("proposals", claim["id"], status=ProposalStatus.REJECTED)
        entry.emit(EventType.CLAIM_REJECTED, proposal_id=claim["id"])


def approve(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    if claims.is_memory(claim):
        commits.revise(entry, claim, options)
    else:
        commits.commit(entry, claim, options)


def edit(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    if not options.changes_anything:
        raise InvalidInput("An edit needs new_text, new_confidence, metadata or valid_until.")
    approve(entry, claim, options)


def reject(entry: Entry, claim: ClaimRow, _options: DecisionOptions) -> None:
    _refuse(entry, claim, ProposalStatus.REJECTED, EventType.CLAIM_REJECTED)


def dismiss(entry: Entry, claim: ClaimRow, _options: DecisionOptions) -> None:
    _refuse(entry, claim, ProposalStatus.DISMISSED, EventType.PROPOSAL_DISMISSED)


def defer(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    entry.change(
        "proposals", claim["id"], status=ProposalStatus.DEFERRED, wake_at=options.wake_at, held=True
    )


def supersede(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    """Commit the claim in place of memories. An older rival that still waits is dismissed."""
    rivals = _rivals(entry, claim, options, "supersede")
    if not options.claim_ids:
        # While there is a memory to replace, other waiting replacements get their own decision.
        rivals = [rival for rival in rivals if claims.is_memory(rival)] or rivals
    only_retracts = not options.new_text and corrections.retracted(claim["text"]) is not None
    (dismiss if only_retracts else approve)(entry, claim, options)
    for rival in rivals:
        if not claims.is_memory(rival):
            dismiss(entry, rival, options)
        elif only_retracts:
            commits.end(entry, rival, MemoryState.ARCHIVED)
            entry.note("superseded_ids", rival["memory_id"])
        else:
            commits.supersede(entry, rival, claim)
        if not only_retracts and _borrows(entry.tx, claim, rival):
            citations.cite(entry.tx, claim, rival)
            entry.note("merged_ids", rival["id"])


def _borrows(db: Snapshot, claim: ClaimRow, rival: ClaimRow) -> bool:
    """Whether it was committed with words of the rival's that its own source lacks."""
    own = claims.supporters(db, claim["id"])[0]
    said = stems(own["content"][own["span_start"] : own["span_end"]])
    borrowed = stems(claims.get(db, claim["id"])["text"]) & stems(rival["text"]) - said
    replaced = (each["id"] for each in citations.superseded_by(db, claim["number"]))
    return bool(borrowed) and rival["id"] not in replaced


def compatible(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    """The claim goes on waiting, and the pair is never raised again."""
    refined = [] if options.claim_ids else citations.refined_by(entry.tx, claim)
    entry.change("proposals", claim["id"])
    for other in refined or _rivals(entry, claim, options, "clear"):
        record = conflicts.contradiction_between(entry.tx, claim, other)
        entry.change("contradictions", record["id"], status="resolved", kept="both")
        if other["status"] == ProposalStatus.CONTRADICTED:
            entry.queue(other["id"])
        elif not claims.is_memory(other):
            entry.change("proposals", other["id"])


def contradict(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    rivals = _rivals(entry, claim, options, "contradict")
    entry.change("proposals", claim["id"], status=ProposalStatus.CONTRADICTED, wake_at=None)
    for rival in rivals:
        commits.record_contradiction(entry, claim, rival)


def split(entry: Entry, claim: ClaimRow, options: DecisionOptions) -> None:
    """Each part waits as a proposal of its own, on the same source, and is checked afresh."""
    texts = options.texts or advice.parts_of(claim["text"])
    if len(texts) < 2:
        raise InvalidInput("This claim has no obvious parts; pass them as texts.")
    entry.change("proposals", claim["id"], status=ProposalStatus.SPLIT, wake_at=None)
    tx, whole = entry.tx, entities.subject_of(entry.tx, claim)
    inherited: Row = {name: value for name, value in claim.items() if name in _INHERITED_BY_PARTS}
    # Unless its sender stated one, the classifier gives each part its own confidence and kind.
    stated = tx.value("SELECT confidence FROM turns WHERE id = :id", id=claim["turn_id"])
    for place, text in enumerate(texts):
        part_id = derived_id("prop", entry.author.decision_id, place)
        subject = entities.subject_in(tx, text, whole)
        tx.insert(
            "proposals",
            **inherited | rewording.changed_times(tx, claim, text),
            entity_id=entities.resolve(tx, entry.workspace, subject, claim["speaker"], text),
            confidence_known=stated is not None,
            id=part_id,
            claim_text=text,
            text_hash=hash_text(text),
            reasoning="A reviewer split it from a longer claim.",
            metadata=metadata.reworded(Metadata(**claim["metadata"]), text),
            sensitivity=Sensitivity.NONE,
            status=ProposalStatus.SPLIT,
            processed=True,
            created_at=entry.tx.now,
        )
        entry.queue(part_id)
        entry.note("part_ids", part_id)


def restore(entry: Entry, claim: ClaimRow, _options: DecisionOptions) -> None:
    entry.queue(claim["id"])


ACTIONS: dict[Action, Callable[[Entry, ClaimRow, DecisionOptions], None]] = {
    Action.APPROVE: approve,
    Action.EDIT: edit,
    Action.REJECT: reject,
    Action.DISMISS: dismiss,
    Action.DEFER: defer,
    Action.SUPERSEDE: supersede,
    Action.CONTRADICT: contradict,
    Action.COMPATIBLE: compatible,
    Action.SPLIT: split,
    Action.RESTORE: restore,
}


def _refuse(entry: Entry, claim: ClaimRow, status: ProposalStatus, event_type: EventType) -> None:
    entry.change("proposals", claim["id"], status=status, wake_at=None)
    if claims.is_memory(claim):
        commits.withdraw(entry, claim)
    entry.emit(event_type, proposal_id=claim["id"])


def _rivals(
    entry: Entry, claim: ClaimRow, options: DecisionOptions, verb: str
) -> Sequence[ClaimRow]:
    tx = entry.tx
    if not options.claim_ids:
        if found := [rival for rival in conflicts.current(tx, claim) if rival["processed"]]:
            return found
        raise InvalidInput(f"This proposal has no conflicts; pass the claim_ids to {verb}.")
    named = {r["id"]: r for r in (claims.named(tx, entry.workspace, i) for i in options.claim_ids)}
    if claim["id"] in named:
        raise InvalidInput(f"A proposal cannot {verb} itself.")
    for rival in named.values():
        undecided = rival["queued"] or rival["status"] == ProposalStatus.CONTRADICTED
        if not (undecided or claims.is_live_memory(tx, rival)):
            raise Conflict(f"{claims.public_id(rival)} is neither a live memory nor waiting.")
    return list(named.values())
