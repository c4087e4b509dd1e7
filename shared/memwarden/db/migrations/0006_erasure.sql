-- An erase commits with its row here. Until `purged_at` is set, copies may linger in files, so a
-- crash in between is made good at the next start.
CREATE TABLE erasures (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    target_id TEXT NOT NULL,
    actor TEXT NOT NULL,
    timestamp TEXT NOT NULL,
    claim_ids JSON TEXT NOT NULL,
    import_ids JSON TEXT NOT NULL,
    claim_count INTEGER NOT NULL,
    remaining_ids JSON TEXT NOT NULL,
    purged_at TEXT
);
CREATE INDEX erasures_by_target ON erasures (target_id);
CREATE INDEX erasures_to_purge ON erasures (number) WHERE purged_at IS NULL;

-- Set once what a decision was about has been erased, after which it cannot be undone.
ALTER TABLE decisions ADD COLUMN erased_at TEXT;

-- So that an erased workspace starts afresh.
ALTER TABLE forgotten ADD COLUMN workspace TEXT;
