-- Times are RFC 3339 in UTC at a fixed width, so they sort as text. Columns declared JSON are
-- decoded when read.

CREATE TABLE keys (name TEXT PRIMARY KEY, secret BLOB NOT NULL);
INSERT INTO keys VALUES ('fingerprints', randomblob(32));

CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);

CREATE TABLE workspaces (
    name TEXT PRIMARY KEY,
    policy TEXT NOT NULL,
    reminded_at TEXT,
    created_at TEXT NOT NULL
);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    secret_hash TEXT NOT NULL UNIQUE,
    workspaces JSON TEXT,
    created_at TEXT NOT NULL,
    revoked_at TEXT
);

-- Audit log, outbox and SSE cursor in one. AUTOINCREMENT, so that no id is ever used twice.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL,
    type TEXT NOT NULL,
    actor TEXT NOT NULL,
    timestamp TEXT NOT NULL,
    proposal_id TEXT,
    data JSON TEXT NOT NULL
);
CREATE INDEX events_by_workspace ON events (workspace, id);
CREATE INDEX events_by_proposal ON events (proposal_id) WHERE proposal_id IS NOT NULL;

CREATE TABLE submissions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    token_id TEXT NOT NULL,
    role TEXT NOT NULL,
    actor TEXT NOT NULL,
    message_id TEXT,
    digest TEXT,
    import_id TEXT,
    source_kind TEXT NOT NULL,
    agent_id TEXT,
    perspective_id TEXT,
    status TEXT NOT NULL,
    skipped JSON TEXT NOT NULL DEFAULT '{}',
    degraded INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    created_at TEXT NOT NULL,
    finished_at TEXT
);
CREATE INDEX submissions_by_status ON submissions (workspace, status);
CREATE INDEX submissions_by_import ON submissions (import_id) WHERE import_id IS NOT NULL;

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    submission_id TEXT NOT NULL REFERENCES submissions (id),
    position INTEGER NOT NULL,
    job_id TEXT NOT NULL,
    role TEXT NOT NULL,
    content TEXT NOT NULL,
    offset INTEGER NOT NULL,
    speaker TEXT,
    said_at TEXT,  -- in the speaker's own zone, unlike every other time
    ref TEXT,
    fingerprint TEXT,  -- names the source; null when saying the same again is saying it anew
    atomic INTEGER NOT NULL,
    confidence REAL,
    expires_at TEXT,
    tags JSON TEXT NOT NULL,
    UNIQUE (submission_id, position)
);
CREATE INDEX turns_by_job ON turns (job_id);
CREATE INDEX turns_by_fingerprint ON turns (fingerprint) WHERE fingerprint IS NOT NULL;

-- What the pipeline still owes. A row goes in the transaction that records its result, so the
-- first result wins and a submission is done when it has no rows left.
CREATE TABLE work (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,  -- an extraction job's, or a proposal's
    stage TEXT NOT NULL CHECK (stage IN ('extract', 'classify')),
    lane TEXT NOT NULL,
    submission_id TEXT,  -- null for a second look, which keeps no submission open
    state TEXT NOT NULL CHECK (state IN ('due', 'released', 'parked', 'failed')),
    attempt INTEGER NOT NULL DEFAULT 0,
    released_at TEXT,
    sequence INTEGER,
    awaits TEXT,  -- the claim in flight that a parked one repeats
    findings JSON TEXT
);
CREATE INDEX work_by_state ON work (state, lane, stage);
CREATE INDEX work_by_submission ON work (submission_id);
CREATE INDEX work_by_awaited ON work (awaits) WHERE awaits IS NOT NULL;

CREATE TABLE entities (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    named INTEGER NOT NULL,  -- false while it is known only as, say, "my sister"
    properties JSON TEXT NOT NULL DEFAULT '{}',
    merged_into TEXT REFERENCES entities,
    created_at TEXT NOT NULL
);
CREATE INDEX entities_by_workspace ON entities (workspace);

CREATE TABLE aliases (
    workspace TEXT NOT NULL,
    alias TEXT NOT NULL,
    entity_id TEXT NOT NULL REFERENCES entities,
    PRIMARY KEY (workspace, alias)
) WITHOUT ROWID;
CREATE INDEX aliases_by_entity ON aliases (entity_id);

CREATE TABLE perspectives (
    workspace TEXT NOT NULL REFERENCES workspaces,
    id TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (workspace, id)
);

CREATE TABLE repos (
    workspace TEXT NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL,
    PRIMARY KEY (workspace, name)
);

CREATE TABLE proposals (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    submission_id TEXT NOT NULL REFERENCES submissions (id),
    turn_id INTEGER NOT NULL REFERENCES turns,
    span_start INTEGER NOT NULL,
    span_end INTEGER NOT NULL,
    claim_text TEXT NOT NULL,
    wording TEXT NOT NULL,  -- a hash of the text as it now stands, edits included
    entity_id TEXT NOT NULL REFERENCES entities,
    perspective_id TEXT NOT NULL,
    speaker TEXT,
    said_at TEXT,
    confidence REAL NOT NULL CHECK (confidence BETWEEN 0 AND 1),
    confidence_known INTEGER NOT NULL,
    kind TEXT NOT NULL,
    temporal_context JSON TEXT NOT NULL,
    valid_until TEXT,
    expires_at TEXT,
    reasoning TEXT NOT NULL,
    metadata JSON TEXT NOT NULL,
    sensitivity TEXT NOT NULL,
    instruction_shaped INTEGER NOT NULL DEFAULT 0,
    unchecked TEXT,
    risk_level TEXT NOT NULL DEFAULT 'MEDIUM',
    risk_reasons JSON TEXT NOT NULL DEFAULT '[]',
    priority INTEGER NOT NULL DEFAULT 0,
    priority_reasons JSON TEXT NOT NULL DEFAULT '[]',
    status TEXT NOT NULL DEFAULT 'PENDING',
    settled INTEGER NOT NULL DEFAULT 0,  -- false while it is in flight
    preview INTEGER NOT NULL DEFAULT 0,  -- true while it is part of an uncommitted import
    import_id TEXT,
    held INTEGER NOT NULL DEFAULT 0,
    duplicate_of TEXT REFERENCES proposals (id),
    wake_at TEXT,
    version INTEGER NOT NULL DEFAULT 1,
    created_at TEXT NOT NULL,
    queued INTEGER AS (settled AND NOT preview AND status IN ('PENDING', 'DEFERRED')),
    -- The order of the queue: risk, then deferred last, then priority.
    rank INTEGER AS (
        CASE risk_level WHEN 'HIGH' THEN 0 WHEN 'MEDIUM' THEN 2000 ELSE 4000 END
        + 1000 * (status = 'DEFERRED') + 100 - priority
    )
);
CREATE INDEX proposals_in_queue ON proposals (workspace, rank) WHERE queued;
CREATE INDEX proposals_by_age ON proposals (workspace, created_at) WHERE queued;
CREATE INDEX proposals_by_submission ON proposals (submission_id);
CREATE INDEX proposals_by_turn ON proposals (turn_id);
CREATE INDEX proposals_by_entity ON proposals (entity_id);
CREATE INDEX proposals_by_wording ON proposals (workspace, wording);
CREATE INDEX proposals_by_import ON proposals (import_id) WHERE import_id IS NOT NULL;
CREATE INDEX proposals_by_original ON proposals (duplicate_of) WHERE duplicate_of IS NOT NULL;
CREATE INDEX proposals_by_wake_time ON proposals (wake_at) WHERE status = 'DEFERRED';
CREATE INDEX proposals_to_recheck ON proposals (unchecked) WHERE unchecked IS NOT NULL;

-- Kept by the triggers below, so that telling how much waits costs the same at any size.
CREATE TABLE queue_sizes (
    workspace TEXT NOT NULL,
    risk_level TEXT NOT NULL,
    status TEXT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (workspace, risk_level, status)
) WITHOUT ROWID;

CREATE TRIGGER queue_grows AFTER INSERT ON proposals WHEN new.queued BEGIN
    INSERT INTO queue_sizes VALUES (new.workspace, new.risk_level, new.status, 1)
    ON CONFLICT DO UPDATE SET size = size + 1;
END;
CREATE TRIGGER queue_changes AFTER UPDATE OF status, risk_level, settled, preview ON proposals BEGIN
    UPDATE queue_sizes SET size = size - 1
    WHERE old.queued AND (workspace, risk_level, status) = (old.workspace, old.risk_level, old.status);
    INSERT INTO queue_sizes SELECT new.workspace, new.risk_level, new.status, 1 WHERE new.queued
    ON CONFLICT DO UPDATE SET size = size + 1;
END;
CREATE TRIGGER queue_shrinks AFTER DELETE ON proposals WHEN old.queued BEGIN
    UPDATE queue_sizes SET size = size - 1
    WHERE (workspace, risk_level, status) = (old.workspace, old.risk_level, old.status);
END;

-- A memory shares its proposal's number, which prevents a proposal from being committed twice.
CREATE TABLE memories (
    number INTEGER PRIMARY KEY REFERENCES proposals,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    text TEXT NOT NULL,
    confidence REAL NOT NULL CHECK (confidence BETWEEN 0 AND 1),
    metadata JSON TEXT NOT NULL,
    store TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'withdrawn',
    review_status TEXT NOT NULL DEFAULT 'unreviewed',
    reviewed_by TEXT,
    reviewed_at TEXT,
    trusted INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    valid_from TEXT,
    valid_until TEXT,
    expires_at TEXT,
    superseded_by TEXT REFERENCES memories (id),
    version INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
);
CREATE INDEX memories_by_state ON memories (workspace, state);
CREATE INDEX memories_by_successor ON memories (superseded_by) WHERE superseded_by IS NOT NULL;

-- A claim is a proposal together with the memory that it may have become.
CREATE VIEW claims AS
SELECT
    p.*,
    m.id AS memory_id,
    iif(m.state != 'withdrawn', m.text, p.claim_text) AS text,
    CASE
        WHEN m.state = 'live' AND NOT m.stale THEN 'live'
        WHEN m.state != 'withdrawn' THEN 'past'
        WHEN p.status IN ('REJECTED', 'DISMISSED') THEN 'refused'
        WHEN p.status NOT IN ('PENDING', 'DEFERRED') THEN 'closed'
        WHEN p.preview THEN 'preview'
        WHEN p.settled THEN 'waiting'
        ELSE 'in_flight'
    END AS standing
FROM proposals AS p LEFT JOIN memories AS m ON m.number = p.number;

CREATE TABLE vectors (
    number INTEGER PRIMARY KEY REFERENCES proposals,
    sequence INTEGER NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);

-- Each claim's closest others, in both directions, so that no decision has to scan vectors.
CREATE TABLE neighbours (
    number INTEGER NOT NULL,
    other INTEGER NOT NULL,
    similarity REAL NOT NULL,
    PRIMARY KEY (number, other)
) WITHOUT ROWID;

-- In both directions. A conflict is between two wordings: an edit ends it, and undoing the edit
-- brings it back.
CREATE TABLE conflicts (
    proposal_id TEXT NOT NULL,
    wording TEXT NOT NULL,
    other_id TEXT NOT NULL,
    other_wording TEXT NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (proposal_id, wording, other_id, other_wording)
) WITHOUT ROWID;

CREATE TABLE contradictions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    proposal_id TEXT NOT NULL REFERENCES proposals (id),
    other_id TEXT NOT NULL REFERENCES proposals (id),
    status TEXT NOT NULL,
    kept TEXT,
    created_at TEXT NOT NULL,
    UNIQUE (proposal_id, other_id)
);
CREATE INDEX contradictions_by_status ON contradictions (workspace, status);
CREATE INDEX contradictions_by_other ON contradictions (other_id);

CREATE TABLE decisions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    proposal_id TEXT,
    decision TEXT NOT NULL,
    decided_by TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    details JSON TEXT NOT NULL DEFAULT '{}',
    fingerprint TEXT,  -- of token, action and body, to recognise a repeat
    batch_id TEXT,
    timestamp TEXT NOT NULL,
    undone_at TEXT,
    undone_by TEXT
);
CREATE INDEX decisions_by_workspace ON decisions (workspace);
CREATE INDEX decisions_by_proposal ON decisions (proposal_id);
CREATE INDEX decisions_by_fingerprint ON decisions (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX decisions_by_batch ON decisions (batch_id) WHERE batch_id IS NOT NULL;

-- What each decision changed. This is every row's version history, and all that undo needs.
CREATE TABLE effects (
    number INTEGER PRIMARY KEY,
    decision INTEGER NOT NULL REFERENCES decisions,
    target_table TEXT NOT NULL,
    target_id TEXT NOT NULL,
    before JSON TEXT NOT NULL,
    after JSON TEXT NOT NULL
);
CREATE INDEX effects_by_decision ON effects (decision);
CREATE INDEX effects_by_target ON effects (target_id, decision);

-- The terms are what `other_id` gained. They stay beside its own, so undo takes back only these.
CREATE TABLE links (
    memory_id TEXT NOT NULL REFERENCES memories (id),
    other_id TEXT NOT NULL REFERENCES memories (id),
    decision INTEGER NOT NULL REFERENCES decisions,
    keywords JSON TEXT NOT NULL,
    themes JSON TEXT NOT NULL,
    PRIMARY KEY (memory_id, other_id)
);
CREATE INDEX links_by_other ON links (other_id);
CREATE INDEX links_by_decision ON links (decision);

-- A reviewer's verdicts on harmless claims, from which rules are offered.
CREATE TABLE lessons (
    decision INTEGER PRIMARY KEY REFERENCES decisions,
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    approved INTEGER NOT NULL
);
CREATE INDEX lessons_by_kind ON lessons (workspace, kind, origin);

CREATE TABLE rules (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL REFERENCES workspaces,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    status TEXT NOT NULL,
    approvals INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    UNIQUE (workspace, kind, origin)
);

-- Keyed hashes of source and wording, so that what was erased is not asked again.
CREATE TABLE forgotten (digest TEXT PRIMARY KEY) WITHOUT ROWID;
