CREATE TABLE imports (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL,
    sender JSON TEXT NOT NULL,
    phase TEXT NOT NULL,
    actor TEXT NOT NULL,  -- who asked for what is under way
    request TEXT,  -- the commit under way takes the items that bear the same mark
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER,
    share REAL NOT NULL DEFAULT 0,
    paced_at TEXT,  -- since when, and from which share, the pace is measured
    paced_from REAL,
    revision INTEGER NOT NULL DEFAULT 0,  -- rises across all imports with each step of any
    history_start INTEGER,  -- the numbers that are set aside for an export's decisions
    history_size INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
);
CREATE INDEX imports_by_workspace ON imports (workspace, number);
CREATE INDEX imports_by_revision ON imports (revision);
CREATE INDEX imports_under_way ON imports (number) WHERE phase != 'idle';

-- The files and folders of an import. Those that share a source_id are one known source.
CREATE TABLE import_inputs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    import_id TEXT NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
    source_id TEXT NOT NULL,
    name TEXT NOT NULL,
    path TEXT,  -- null for an upload, which lies in the data folder under this row's id
    hint TEXT,
    synced INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('due', 'read', 'cancelled')),
    formats JSON TEXT NOT NULL DEFAULT '{}',
    conversations INTEGER NOT NULL DEFAULT 0,
    messages INTEGER NOT NULL DEFAULT 0,
    known INTEGER NOT NULL DEFAULT 0,
    earlier JSON TEXT NOT NULL DEFAULT '[]',
    skipped JSON TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX import_inputs_by_import ON import_inputs (import_id);
CREATE INDEX import_inputs_by_source ON import_inputs (source_id);

CREATE TABLE import_failures (
    number INTEGER PRIMARY KEY,
    import_id TEXT NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
    input_id TEXT REFERENCES import_inputs (id) ON DELETE CASCADE,
    origin TEXT NOT NULL,
    conversation TEXT,
    cause TEXT NOT NULL
);
CREATE INDEX import_failures_by_import ON import_failures (import_id);
CREATE INDEX import_failures_by_input ON import_failures (input_id);

-- Where each of an import's submissions was found.
CREATE TABLE import_parts (
    submission_id TEXT PRIMARY KEY REFERENCES submissions (id) ON DELETE CASCADE,
    format TEXT NOT NULL,
    origin TEXT NOT NULL,
    title TEXT,
    category TEXT,  -- set only where the format tells
    messages INTEGER NOT NULL
);
CREATE INDEX submissions_by_import_and_status ON submissions (import_id, status)
WHERE import_id IS NOT NULL;

-- What a preview adds to a proposal. An edit is kept here until the commit applies it.
CREATE TABLE import_items (
    number INTEGER PRIMARY KEY REFERENCES proposals ON DELETE CASCADE,
    cautions JSON TEXT,  -- null until the import has been sorted
    history_of TEXT,
    duplicate_wording TEXT,  -- what the claim that it repeats said at the time
    chosen INTEGER,  -- null until a person selects or unselects it
    category TEXT,
    new_text TEXT,
    new_confidence REAL,
    request TEXT,
    restores_as TEXT,
    record JSON TEXT  -- from an export: the memory and history that the commit brings back
);
CREATE INDEX import_items_by_successor ON import_items (history_of) WHERE history_of IS NOT NULL;
CREATE INDEX import_items_by_request ON import_items (request) WHERE request IS NOT NULL;

-- Not every claim of such a turn is in the ledger, so importing it again reads it again.
ALTER TABLE turns ADD COLUMN reopened INTEGER NOT NULL DEFAULT 0;

ALTER TABLE decisions ADD COLUMN restored INTEGER NOT NULL DEFAULT 0;

-- Prevents a preview from having a history, part of which could be undone into a live memory.
CREATE TRIGGER restored_history_leaves AFTER UPDATE OF preview ON proposals
WHEN new.preview AND NOT old.preview BEGIN
    DELETE FROM effects
    WHERE target_id IN (new.id, 'mem_' || substr(new.id, 6))
        AND (SELECT restored FROM decisions WHERE number = effects.decision);
END;
CREATE TRIGGER restored_decision_leaves AFTER DELETE ON effects BEGIN
    DELETE FROM decisions
    WHERE number = old.decision AND restored
        AND NOT EXISTS (SELECT 1 FROM effects WHERE decision = old.decision);
END;

-- Whether anything of an import was committed or rejected is asked for every message read again.
CREATE INDEX proposals_committed_by_import ON proposals (import_id)
WHERE import_id IS NOT NULL AND NOT preview;
CREATE INDEX proposals_refused_by_import ON proposals (import_id)
WHERE import_id IS NOT NULL AND status IN ('REJECTED', 'DISMISSED');
