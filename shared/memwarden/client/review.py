"""See what waits, decide, and undo."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, TypedDict, Unpack

from memwarden.client.calls import Call, Operation, route, segment, stated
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
from memwarden.model.holds import HoldResult, HoldRule, Raised
from memwarden.model.proposal import Clusters, MemoryProposal, MetadataEdit, RiskLevel, SourceKind

View = Literal["pending", "deferred", "low-confidence", "unreviewed", "dismissed"]


class Options(TypedDict, total=False):
    """What a decision may say. Each action reads the fields that apply to it."""

    on_behalf_of: str | None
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
    on_behalf_of: str | None
    proposal_id: str | None
    batch_id: str | None
    undone: bool | None
    since: datetime | None
    until: datetime | None
    limit: int | None
    cursor: str | None


class QueueFilters(TypedDict, total=False):
    q: str | None
    risk_level: RiskLevel | str | None
    tag: str | None
    label: str | Sequence[str] | None
    source_kind: SourceKind | str | None
    agent_id: str | None
    ref: str | None
    entity: str | None
    entity_id: str | None
    perspective_id: str | None
    since: datetime | None
    until: datetime | None
    limit: int | None
    cursor: str | None


class ReviewOperations:
    @route("GET", "/api/mrq/{view}")
    def pending(
        self, view: View = "pending", **filters: Unpack[QueueFilters]
    ) -> Page[MemoryProposal]:
        """The queue, HIGH first; or another view of the proposals."""

    @route("GET", "/api/mrq/counts")
    def counts(self) -> QueueCounts:
        """How much waits and since when. Any role may ask."""

    @route("GET", "/api/mrq/clusters")
    def clusters(self) -> Clusters:
        """Pending proposals in groups of similar ones, largest first."""

    @route("GET", "/api/mrq/proposals/{proposal_id}", "proposal")
    def proposal(self, proposal_id: str) -> MemoryProposal:
        """One proposal, as it stands now."""

    @Operation
    def decide(
        self, proposal_id: str, action: Action | str, **options: Unpack[Options]
    ) -> Call[MemoryDecision]:
        """Approve, reject, edit, defer, supersede, or take any other `Action` on a proposal."""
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
        on_behalf_of: str | None = None,
    ) -> Call[BatchResult]:
        """One decision for each proposal. One that fails leaves the others alone."""
        body = stated(
            decision=action.upper(),
            proposal_ids=proposal_ids,
            reason=reason,
            wake_at=wake_at,
            on_behalf_of=on_behalf_of,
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

    @route("POST", "/api/mrq/decisions/{decision_id}/undo", "decision")
    def undo(self, decision_id: str, *, on_behalf_of: str | None = None) -> MemoryDecision:
        """Reverse a decision, or a whole batch by its id."""

    @route("GET", "/api/mrq/decisions")
    def decisions(self, **filters: Unpack[Filters]) -> Page[MemoryDecision]:
        """The history of decisions, newest first."""

    @route("GET", "/api/mrq/contradictions")
    def contradictions(
        self,
        *,
        status: Literal["open", "resolved"] = "open",
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page[Contradiction]:
        """Conflicts that were put on record."""

    @route("POST", "/api/mrq/contradictions/{contradiction_id}/resolve", "decision")
    def resolve(
        self,
        contradiction_id: str,
        keep: Keep,
        *,
        reason: str | None = None,
        on_behalf_of: str | None = None,
    ) -> MemoryDecision:
        """Keep the new side of a contradiction, the existing one, or both."""

    @route("GET", "/api/mrq/rules", "items")
    def rules(self) -> list[Rule]:
        """Rules that were offered, accepted or revoked."""

    @route("POST", "/api/mrq/rules/{rule_id}/accept", "rule")
    def accept_rule(self, rule_id: str) -> Rule:
        """Let a harmless kind of claim be committed without asking."""

    @route("POST", "/api/mrq/rules/{rule_id}/revoke", "rule")
    def revoke_rule(self, rule_id: str) -> Rule:
        """Revoke a rule, or decline an offer."""

    @route("GET", "/api/mrq/hold-rules", "items")
    def hold_rules(self) -> list[HoldRule]:
        """The workspace's own rules for what must wait."""

    @route("POST", "/api/mrq/hold-rules", query=["dry_run"])
    def add_hold_rule(
        self,
        *,
        words: Sequence[str] | None = None,
        themes: Sequence[str] | None = None,
        tags: Sequence[str] | None = None,
        sources: Sequence[str] | None = None,
        labels: Mapping[str, str] | None = None,
        risk_level: Raised = "HIGH",
        reason: str | None = None,
        dry_run: bool = False,
    ) -> HoldResult:
        """Make claims wait that match all that is given, and show those so far that do."""

    @route("DELETE", "/api/mrq/hold-rules/{rule_id}", "rule")
    def remove_hold_rule(self, rule_id: str) -> HoldRule:
        """What it held keeps waiting."""

    @route("GET", "/api/mrq/forget-requests")
    def forget_requests(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> Page[ForgetRequest]:
        """The memories that agents and apps have asked to forget."""

    @Operation
    def answer_forget_request(self, request_id: str, *, forget: bool) -> Call[MemoryDecision]:
        """Archive the memory, or keep it."""
        answer = "confirm" if forget else "decline"
        path = f"/api/mrq/forget-requests/{segment(request_id)}/{answer}"
        return Call("POST", path, MemoryDecision, "decision")
