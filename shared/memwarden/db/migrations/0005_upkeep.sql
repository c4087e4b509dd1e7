-- A run is owed until it has finished. Its report holds ids, and never text.
CREATE TABLE upkeep_runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    kind TEXT NOT NULL CHECK (kind IN ('hygiene', 'reflection')),
    dry_run INTEGER NOT NULL,
    actor TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('due', 'done', 'failed')),
    report JSON TEXT NOT NULL DEFAULT '{}',
    error TEXT,
    requested_at TEXT NOT NULL,
    finished_at TEXT
);
CREATE INDEX upkeep_runs_by_workspace ON upkeep_runs (workspace, kind);
CREATE INDEX upkeep_runs_due ON upkeep_runs (number) WHERE status = 'due';

-- The proposals that memwarden made itself, and the memories that each rests on.
CREATE TABLE drafts (
    claim INTEGER PRIMARY KEY REFERENCES proposals,
    kind TEXT NOT NULL,
    store TEXT
);
CREATE TABLE citations (
    claim INTEGER NOT NULL REFERENCES proposals,
    cited INTEGER NOT NULL REFERENCES proposals,
    wording TEXT NOT NULL,  -- of the cited memory, when it was cited
    replaces INTEGER NOT NULL,
    PRIMARY KEY (claim, cited)
) WITHOUT ROWID;
CREATE INDEX citations_by_cited ON citations (cited);

CREATE TABLE working_states (
    workspace TEXT NOT NULL REFERENCES workspaces,
    token_id TEXT NOT NULL,
    agent TEXT NOT NULL,
    content JSON TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    PRIMARY KEY (workspace, token_id)
);

CREATE TABLE palaces (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    plan JSON TEXT  -- null once it is removed
);
