"""See what waits, decide, and undo."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, TypedDict, Unpack

from memwarden.client.calls import Call, Operation, segment, stated
from memwarden.model.access import QueueCounts
from memwarden.model.base import Page
from memwarden.model.decision import (
    Action,
    BatchResult,
    Contradiction,
    DecidedBy,
    Keep,
    MemoryDecision,
    Rule,
)
from memwarden.model.forgetting import ForgetRequest
from memwarden.model.proposal import Clusters, MemoryProposal, MetadataEdit, RiskLevel

View = Literal["pending", "deferred", "low-confidence", "unreviewed", "dismissed"]


class Options(TypedDict, total=False):
    """What a decision may say. Each action reads the fields that apply to it."""

    version: int | None
    reason: str | None
    new_text: str | None
    new_confidence: float | None
    metadata: MetadataEdit | Mapping[str, object] | None
    valid_until: datetime | Literal["never"] | None
    claim_ids: Sequence[str] | None
    wake_at: datetime | None
    texts: Sequence[str] | None


class Filters(TypedDict, total=False):
    decision: Action | str | None
    decided_by: DecidedBy | str | None
    actor: str | None
    proposal_id: str | None
    batch_id: str | None
    undone: bool | None
    since: datetime | None
    until: datetime | None
    limit: int | None
    cursor: str | None


class ReviewOperations:
    @Operation
    def pending(
        self,
        view: View = "pending",
        *,
        risk_level: RiskLevel | str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Call[Page[MemoryProposal]]:
        """The queue, HIGH first; or another view of the proposals."""
        params = stated(risk_level=risk_level, limit=limit, cursor=cursor)
        return Call("GET", f"/api/mrq/{segment(view)}", Page[MemoryProposal], params=params)

    @Operation
    def counts(self) -> Call[QueueCounts]:
        """How much waits and since when. Any role may ask."""
        return Call("GET", "/api/mrq/counts", QueueCounts)

    @Operation
    def clusters(self) -> Call[Clusters]:
        """Pending proposals in groups of similar ones, largest first."""
        return Call("GET", "/api/mrq/clusters", Clusters)

    @Operation
    def proposal(self, proposal_id: str) -> Call[MemoryProposal]:
        """One proposal, as it stands now."""
        return Call("GET", f"/api/mrq/proposals/{segment(proposal_id)}", MemoryProposal, "proposal")

    @Operation
    def decide(
        self, proposal_id: str, action: Action | str, **options: Unpack[Options]
    ) -> Call[MemoryDecision]:
        """Approve, reject, edit, defer, supersede, contradict, dismiss, split or restore."""
        path = f"/api/mrq/proposals/{segment(proposal_id)}/{segment(action.lower())}"
        return Call("POST", path, MemoryDecision, "decision", body=stated(**options))

    @Operation
    def decide_batch(
        self,
        proposal_ids: Sequence[str],
        action: Action | str,
        *,
        reason: str | None = None,
        wake_at: datetime | None = None,
    ) -> Call[BatchResult]:
        """One decision for each proposal. One that fails leaves the others alone."""
        body = stated(
            decision=action.upper(), proposal_ids=proposal_ids, reason=reason, wake_at=wake_at
        )
        return Call("POST", "/api/mrq/batch", BatchResult, body=body)

    @Operation
    def decide_cluster(
        self,
        ids: Sequence[str],
        action: Action | str,
        *,
        versions: Mapping[str, int] | None = None,
        **options: Unpack[Options],
    ) -> Call[MemoryDecision]:
        """Decide several proposals as one. To commit them, the first absorbs the others."""
        body = stated(decision=action.upper(), ids=ids, versions=versions, **options)
        return Call("POST", "/api/mrq/clusters/decide", MemoryDecision, "decision", body=body)

    @Operation
    def undo(self, decision_id: str) -> Call[MemoryDecision]:
        """Reverse a decision, or a whole batch by its id."""
        path = f"/api/mrq/decisions/{segment(decision_id)}/undo"
        return Call("POST", path, MemoryDecision, "decision")

    @Operation
    def decisions(self, **filters: Unpack[Filters]) -> Call[Page[MemoryDecision]]:
        """The history of decisions, newest first."""
        return Call("GET", "/api/mrq/decisions", Page[MemoryDecision], params=filters)

    @Operation
    def contradictions(
        self,
        *,
        status: Literal["open", "resolved"] = "open",
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Call[Page[Contradiction]]:
        """Conflicts that were put on record."""
        params = stated(status=status, limit=limit, cursor=cursor)
        return Call("GET", "/api/mrq/contradictions", Page[Contradiction], params=params)

    @Operation
    def resolve(
        self, contradiction_id: str, keep: Keep, *, reason: str | None = None
    ) -> Call[MemoryDecision]:
        """Keep the new side of a contradiction, the existing one, or both."""
        path = f"/api/mrq/contradictions/{segment(contradiction_id)}/resolve"
        return Call("POST", path, MemoryDecision, "decision", body=stated(keep=keep, reason=reason))

    @Operation
    def rules(self) -> Call[list[Rule]]:
        """Rules that were offered, accepted or revoked."""
        return Call("GET", "/api/mrq/rules", list[Rule], "items")

    @Operation
    def accept_rule(self, rule_id: str) -> Call[Rule]:
        """Let a harmless kind of claim be committed without asking."""
        return Call("POST", f"/api/mrq/rules/{segment(rule_id)}/accept", Rule, "rule")

    @Operation
    def revoke_rule(self, rule_id: str) -> Call[Rule]:
        """Revoke a rule, or decline an offer."""
        return Call("POST", f"/api/mrq/rules/{segment(rule_id)}/revoke", Rule, "rule")

    @Operation
    def forget_requests(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> Call[Page[ForgetRequest]]:
        """The memories that agents and apps have asked to forget."""
        params = stated(limit=limit, cursor=cursor)
        return Call("GET", "/api/mrq/forget-requests", Page[ForgetRequest], params=params)

    @Operation
    def answer_forget_request(self, request_id: str, *, forget: bool) -> Call[MemoryDecision]:
        """Archive the memory, or keep it."""
        answer = "confirm" if forget else "decline"
        path = f"/api/mrq/forget-requests/{segment(request_id)}/{answer}"
        return Call("POST", path, MemoryDecision, "decision")
