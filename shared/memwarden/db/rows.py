"""The rows of schema.sql that are passed around, typed so that mypy finds a wrong column.

Values are as SQLite gives them: times and enums are text, and flags are 0 or 1.
"""

from typing import Any, TypedDict

Json = dict[str, Any]


class SubmissionRow(TypedDict):
    number: int
    id: str
    workspace: str
    token_id: str
    role: str
    actor: str
    message_id: str | None
    digest: str | None
    import_id: str | None
    source_kind: str
    agent_id: str | None
    perspective_id: str | None
    status: str
    skipped: dict[str, int]
    degraded: int
    error: str | None
    created_at: str
    finished_at: str | None
    ref: str | None
    replaces: int
    traceparent: str | None
    labels: dict[str, str]
    continues: str | None
    taken_back_by: str | None


class TurnRow(TypedDict):
    id: int
    submission_id: str
    position: int
    job_id: str
    role: str
    content: str
    offset: int
    speaker: str | None
    said_at: str | None
    ref: str | None
    fingerprint: str | None
    atomic: int
    confidence: float | None
    expires_at: str | None
    tags: list[str]
    reopened: int
    keep: int
    setting: str
    quote: list[int] | None
    about: str | None
    excerpt: str | None
    reasoning: str | None
    valid_from: str | None
    valid_until: str | None
    store: str | None
    skipped: dict[str, int]
    seen_in: str | None


class WorkRow(TypedDict):
    number: int
    id: str
    stage: str
    lane: str
    submission_id: str | None
    state: str
    attempt: int
    released_at: str | None
    sequence: int | None
    awaits: str | None
    findings: list[Json] | None
    workspace: str | None
    place: int


class ProposalRow(TypedDict):
    number: int
    id: str
    workspace: str
    submission_id: str
    turn_id: int
    span_start: int
    span_end: int
    claim_text: str
    text_hash: str
    entity_id: str
    perspective_id: str
    speaker: str | None
    said_at: str | None
    confidence: float
    confidence_known: int
    kind: str
    temporal_context: Json
    valid_until: str | None
    expires_at: str | None
    reasoning: str
    metadata: Json
    sensitivity: str
    instruction_shaped: int
    unchecked: str | None
    risk_level: str
    risk_reasons: list[str]
    priority: int
    priority_reasons: list[str]
    status: str
    processed: int
    preview: int
    import_id: str | None
    held: int
    duplicate_of: str | None
    wake_at: str | None
    version: int
    created_at: str
    queued: int
    rank: int
    checker: Json | None
    dropped_by: str | None


class ClaimRow(ProposalRow):
    """Of the view `claims`: a proposal, with the memory that it may have become."""

    memory_id: str
    """Null unless it has been committed at some time."""
    text: str
    state: str


class MemoryRow(TypedDict):
    number: int
    id: str
    workspace: str
    text: str
    confidence: float
    metadata: Json
    store: str
    state: str
    review_status: str
    reviewed_by: str | None
    reviewed_at: str | None
    trusted: int
    stale: int
    valid_from: str | None
    valid_until: str | None
    expires_at: str | None
    superseded_by: str | None
    version: int
    created_at: str


class DecisionRow(TypedDict):
    number: int
    id: str
    workspace: str
    proposal_id: str | None
    decision: str
    decided_by: str
    actor: str
    reason: str | None
    details: Json
    fingerprint: str | None
    batch_id: str | None
    timestamp: str
    undone_at: str | None
    undone_by: str | None
    restored: int
    erased_at: str | None
    on_behalf_of: str | None
    undone_on_behalf_of: str | None


class EffectRow(TypedDict):
    number: int
    decision: int
    target_table: str
    target_id: str
    before: Json
    after: Json


class ContradictionRow(TypedDict):
    number: int
    id: str
    workspace: str
    proposal_id: str
    other_id: str
    status: str
    kept: str | None
    created_at: str


class FactRow(TypedDict):
    claim: int
    text_hash: str
    workspace: str
    entity_id: str
    kind: str
    key: str
    value: Any
    other_id: str | None
    weight: int
    state: int


class UpkeepRunRow(TypedDict):
    number: int
    id: str
    workspace: str
    kind: str
    dry_run: int
    actor: str
    status: str
    report: Json
    error: str | None
    requested_at: str
    finished_at: str | None


class ErasureRow(TypedDict):
    number: int
    id: str
    workspace: str
    kind: str
    target_id: str
    actor: str
    timestamp: str
    claim_ids: list[str]
    import_ids: list[str]
    claim_count: int
    remaining_ids: list[str]
    purged_at: str | None
    replaced_ledgers: list[str]


class WorkspaceRow(TypedDict):
    name: str
    policy: str
    reminded_at: str | None
    created_at: str
    time_zone: str | None
    keep_turns_days: int | None


class ImportRow(TypedDict):
    number: int
    id: str
    workspace: str
    name: str
    sender: Json
    phase: str
    actor: str
    request: str | None
    done: int
    total: int | None
    share: float
    paced_at: str | None
    paced_from: float | None
    revision: int
    history_start: int | None
    history_size: int
    created_at: str
    palaces: list[Json] | None
    parent_id: str | None


class ImportInputRow(TypedDict):
    number: int
    id: str
    import_id: str
    source_id: str
    name: str
    path: str | None
    hint: str | None
    synced: int
    state: str
    formats: dict[str, int]
    conversations: int
    messages: int
    known: int
    earlier: list[str]
    skipped: dict[str, int]
    options: Json
    columns: dict[str, str]
    encodings: dict[str, int]
    source_name: str | None
    removed: int
    parent_id: str | None


class ImportItemRow(TypedDict):
    number: int
    cautions: list[str] | None
    history_of: str | None
    duplicate_text_hash: str | None
    chosen: int | None
    category: str | None
    new_text: str | None
    new_confidence: float | None
    request: str | None
    restores_as: str | None
    record: Json | None


TABLES: dict[type, str] = {
    ImportRow: "imports",
    ImportInputRow: "import_inputs",
    ImportItemRow: "import_items",
    ErasureRow: "erasures",
    WorkspaceRow: "workspaces",
    SubmissionRow: "submissions",
    TurnRow: "turns",
    WorkRow: "work",
    ProposalRow: "proposals",
    ClaimRow: "claims",
    MemoryRow: "memories",
    DecisionRow: "decisions",
    EffectRow: "effects",
    ContradictionRow: "contradictions",
    FactRow: "facts",
    UpkeepRunRow: "upkeep_runs",
}
