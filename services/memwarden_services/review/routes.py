"""See what waits, decide, undo, and look back. The decider applies each decision."""

from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query

from memwarden.bus.messages import (
    Applied,
    Command,
    Decide,
    DecideBatch,
    DecideCluster,
    Resolve,
    Undo,
)
from memwarden.db.transaction import Snapshot
from memwarden.errors import InvalidInput
from memwarden.http.context import Labelled, Member, Paged, RequestContext, Reviewer, Short, Viewer
from memwarden.ledger import cards, conflicts, journal, learning, workspaces
from memwarden.model.access import QueueCounts
from memwarden.model.base import Moment, Page, Record
from memwarden.model.decision import (
    Action,
    BatchRequest,
    BatchResult,
    ClusterRequest,
    Contradiction,
    Decided,
    DecisionFilter,
    DecisionOptions,
    DecisionResult,
    MemoryDecision,
    OnBehalf,
    Resolution,
    Rule,
)
from memwarden.model.ids import derived_id, random_id
from memwarden.model.proposal import (
    Clusters,
    FlowStep,
    Group,
    MemoryProposal,
    ProposalStatus,
)
from memwarden_services.review import clusters, commands, queue
from memwarden_services.review.filters import Filtered

router = APIRouter(prefix="/api/mrq", tags=["review"])

_ACTIONS = {
    Action.APPROVE: "Commit it, beside anything that it conflicts with. Or confirm its memory.",
    Action.REJECT: "Refuse it, with an optional `reason`. Or withdraw its memory.",
    Action.EDIT: "Commit it with `new_text`, `new_confidence`, `metadata` or `valid_until`.",
    Action.DEFER: "Keep it in the queue, but last, until `wake_at` if that is given.",
    Action.SUPERSEDE: "Commit it in place of `claim_ids`, by default its conflicts.",
    Action.CONTRADICT: "Leave it uncommitted, and put its conflict on record for later.",
    Action.COMPATIBLE: "Say that `claim_ids`, by default its conflicts, hold together with it.",
    Action.DISMISS: "Take it out of the queue, leaving a tombstone that can be restored.",
    Action.SPLIT: "Replace it with a waiting proposal for each of `texts`.",
    Action.RESTORE: "Put a dismissed, rejected, merged or contradicted one back in the queue.",
}
_NOT_IN_A_BATCH = (Action.EDIT,)


class ProposalAnswer(Record):
    proposal: MemoryProposal


@router.get("/pending")
async def pending(
    call: Viewer, window: Paged, wanted: Filtered, deferred: bool = True
) -> Page[MemoryProposal]:
    """HIGH first. Within a risk level: by priority, then longest waiting, and deferred last."""
    status = None if deferred else ProposalStatus.PENDING
    return await call.read(queue.pending, window, call.caller, wanted, status)


@router.get("/deferred")
async def deferred(call: Viewer, window: Paged, wanted: Filtered) -> Page[MemoryProposal]:
    return await call.read(queue.pending, window, call.caller, wanted, ProposalStatus.DEFERRED)


@router.get("/low-confidence")
async def low_confidence(call: Viewer, window: Paged, wanted: Filtered) -> Page[MemoryProposal]:
    """What flowed through as passing or uncertain. Approve, edit or reject it after the fact."""
    return await call.read(queue.beside, window, call.caller, "low-confidence", wanted)


@router.get("/unreviewed")
async def unreviewed(call: Viewer, window: Paged, wanted: Filtered) -> Page[MemoryProposal]:
    """All that was committed without a person, whether by risk, policy, rule or quorum."""
    return await call.read(queue.beside, window, call.caller, "unreviewed", wanted)


@router.get("/dismissed")
async def dismissed(call: Viewer, window: Paged, wanted: Filtered) -> Page[MemoryProposal]:
    """Tombstones: what was dismissed, rejected or retracted, and can be restored."""
    return await call.read(queue.beside, window, call.caller, "dismissed", wanted)


@router.get("/outline")
async def outline(
    call: Viewer,
    window: Short,
    wanted: Filtered,
    view: queue.View = "pending",
    versions: bool = False,
) -> Page[Group]:
    """How much a whole view holds, and with `versions`, what. `pending` is what is not deferred."""
    return window.of(await call.read(queue.outline, view, wanted, versions=versions))


@router.get("/clusters")
async def list_clusters(
    call: Viewer, window: Short, singles: bool = True, label: Labelled = None
) -> Clusters:
    """The newest 200 pending proposals in groups of similar ones, largest first.

    Without `singles`, the groups of two or more are sought in the whole queue.
    """
    find = clusters.waiting_clusters if singles else clusters.in_whole_queue
    found = await call.read(find, call.caller, label)
    return found.model_copy(update=dict(window.of(found.items)))


@router.get("/counts")
async def counts(call: Member) -> QueueCounts:
    """How much waits and since when, without any text. Any role may ask."""
    return await call.read(workspaces.queue_counts)


@router.get("/flow")
async def flow_over_time(
    call: Member,
    window: Short,
    since: Moment,
    hours: Annotated[int, Query(ge=1, le=24 * 31, description="The length of a step.")] = 24,
    steps: Annotated[int, Query(ge=1, le=366)] = 30,
) -> Page[FlowStep]:
    """For each step from `since` on, the claims that arrived and what became of them."""
    if since > call.ledger.clock() + timedelta(days=1):
        raise InvalidInput("since: must not be in the future")
    step = timedelta(hours=hours)
    return window.of(await call.read(queue.flow_over_time, since, step, steps))


@router.get("/proposals/{proposal_id}")
async def get_proposal(call: Member, proposal_id: str) -> ProposalAnswer:
    return ProposalAnswer(proposal=await call.read(cards.get, proposal_id, call.caller))


class Count(Record):
    count: int


class RuleAnswer(Record):
    rule: Rule


def _add_route(action: Action, description: str) -> None:
    name = action.lower()

    @router.post(f"/proposals/{{proposal_id}}/{name}", name=name, description=description)
    async def route(
        call: Reviewer, proposal_id: str, options: DecisionOptions | None = None
    ) -> Decided:
        options = options or DecisionOptions()
        return await _decide(call, Decide(action=action, proposal_id=proposal_id, options=options))


for _action, _description in _ACTIONS.items():
    _add_route(_action, _description)


@router.post("/batch")
async def batch(call: Reviewer, request: BatchRequest) -> BatchResult:
    """One decision for each proposal. One that fails leaves the others alone."""
    allowed = [action for action in _ACTIONS if action not in _NOT_IN_A_BATCH]
    if request.decision not in allowed:
        raise InvalidInput(f"decision: must be one of {', '.join(allowed)}")
    return await _decide_batch(call, DecideBatch(batch=request))


@router.post("/clusters/decide")
async def decide_cluster(call: Reviewer, request: ClusterRequest) -> Decided:
    """Decide several proposals as one. To commit them, the first absorbs the others."""
    return await _decide(call, DecideCluster(cluster=request))


@router.get("/decisions")
async def list_decisions(
    call: Viewer, window: Paged, wanted: Annotated[DecisionFilter, Depends()]
) -> Page[MemoryDecision]:
    """Newest first."""
    return await call.read(queue.history, window, wanted)


@router.post("/decisions/{decision_id}/undo")
async def undo(call: Reviewer, decision_id: str, asked: OnBehalf | None = None) -> Decided:
    """Reverse a decision, or a whole batch by its id. 409 names a later one that depends on it."""
    return await _decide(call, Undo(decision_id=decision_id, **dict(asked or {})))


@router.get("/contradictions")
async def list_contradictions(
    call: Viewer, window: Paged, status: Literal["open", "resolved"] = "open"
) -> Page[Contradiction]:
    return await call.read(conflicts.contradictions, window, status=status)


@router.get("/contradictions/count")
async def count_contradictions(call: Viewer) -> Count:
    """How many are open."""
    return Count(count=await call.read(conflicts.count_contradictions))


@router.post("/contradictions/{contradiction_id}/resolve")
async def resolve(call: Reviewer, contradiction_id: str, resolution: Resolution) -> Decided:
    """Keep one side or both. The other is superseded if it was a memory, else rejected."""
    command = Resolve(contradiction_id=contradiction_id, resolution=resolution)
    return await _decide(call, command)


@router.get("/rules")
async def list_rules(call: Viewer, window: Short) -> Page[Rule]:
    return window.of(await call.read(learning.listed))


@router.post("/rules/{rule_id}/accept")
async def accept_rule(call: Reviewer, rule_id: str) -> RuleAnswer:
    return await _set_rule(call, rule_id, "accepted")


@router.post("/rules/{rule_id}/revoke")
async def revoke_rule(call: Reviewer, rule_id: str) -> RuleAnswer:
    """Revoke a rule, or decline an offer."""
    return await _set_rule(call, rule_id, "revoked")


async def _set_rule(call: Reviewer, rule_id: str, status: str) -> RuleAnswer:
    return RuleAnswer(rule=await call.write(learning.set_status, call.author, rule_id, status))


async def _decide(call: RequestContext, command: Command) -> Decided:
    return Decided(decision=await commands.decide(call.core, call.caller, call.workspace, command))


async def _decide_batch(call: RequestContext, command: DecideBatch) -> BatchResult:
    batch_id = derived_id(
        "batch", call.workspace, call.caller.id, command.batch.key or random_id("")
    )
    applied = await commands.send(call.core, call.caller, call.workspace, batch_id, command)
    results = await call.ledger.read(_results, applied)
    # A batch that is sent again gets its first answer, and with it the id that undoes it.
    batch_ids = {result.decision.batch_id for result in results if result.decision}
    earlier = batch_ids.pop() if len(batch_ids) == 1 else None
    return BatchResult(batch_id=earlier or batch_id, results=results)


def _results(db: Snapshot, results: list[Applied]) -> list[DecisionResult]:
    return [
        DecisionResult(
            proposal_id=each.proposal_id,
            success=each.decision_id is not None,
            decision=journal.recorded(db, each.decision_id) if each.decision_id else None,
            status=each.status,
            error=each.error,
        )
        for each in results
    ]
