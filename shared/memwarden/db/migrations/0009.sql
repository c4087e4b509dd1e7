-- From format 8 to format 9. Each change here also stands in ../schema.sql.

ALTER TABLE import_inputs ADD COLUMN options JSON TEXT NOT NULL DEFAULT '{}';
ALTER TABLE import_inputs ADD COLUMN columns JSON TEXT NOT NULL DEFAULT '{}';
ALTER TABLE import_inputs ADD COLUMN encodings JSON TEXT NOT NULL DEFAULT '{}';
ALTER TABLE import_inputs ADD COLUMN source_name TEXT;
ALTER TABLE import_inputs ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE import_parts ADD COLUMN caution TEXT;
ALTER TABLE import_parts ADD COLUMN details TEXT;
ALTER TABLE import_failures ADD COLUMN users JSON TEXT NOT NULL DEFAULT '{}';

-- The log names a token's maker only by name, which tells which it was if no other has that name.
ALTER TABLE tokens ADD COLUMN made_by TEXT;
UPDATE tokens SET made_by = (
    SELECT iif(count(*) = 1, max(maker.id), NULL)
    FROM events AS e JOIN tokens AS maker ON e.actor = maker.role || ':' || maker.name
    WHERE e.type = 'TOKEN_CREATED' AND json_extract(e.data, '$.token_id') = tokens.id
);

-- Plainer names. Views cannot be altered, so they are made anew.
DROP TRIGGER facts_follow_state;
DROP TRIGGER facts_follow_wording;
DROP VIEW restand;
DROP VIEW fact_standings;
DROP VIEW claims;

ALTER TABLE proposals RENAME COLUMN wording TO text_hash;
ALTER TABLE proposals RENAME COLUMN settled TO processed;
ALTER TABLE conflicts RENAME COLUMN wording TO text_hash;
ALTER TABLE conflicts RENAME COLUMN other_wording TO other_text_hash;
ALTER TABLE citations RENAME COLUMN wording TO text_hash;
ALTER TABLE import_items RENAME COLUMN duplicate_wording TO duplicate_text_hash;
ALTER TABLE facts RENAME COLUMN wording TO text_hash;
ALTER TABLE facts RENAME COLUMN standing TO state;
UPDATE effects SET
    before = json_remove(
        json_set(before, '$.text_hash', json_extract(before, '$.wording')), '$.wording'
    ),
    after = json_remove(
        json_set(after, '$.text_hash', json_extract(after, '$.wording')), '$.wording'
    )
WHERE target_table = 'proposals' AND json_extract(after, '$.wording') IS NOT NULL;

DROP INDEX proposals_by_wording;
CREATE INDEX proposals_by_text ON proposals (workspace, text_hash);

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
        WHEN p.processed THEN 'waiting'
        ELSE 'in_flight'
    END AS state
FROM proposals AS p LEFT JOIN memories AS m ON m.number = p.number;

CREATE VIEW fact_states AS
SELECT
    p.number AS claim, p.text_hash,
    iif(m.state = 'withdrawn', 0, iif(m.state = 'live' AND NOT m.stale, 2, 1)) AS state
FROM proposals AS p JOIN memories AS m ON m.number = p.number;

CREATE VIEW refresh_facts (claim) AS SELECT NULL WHERE 0;
CREATE TRIGGER refreshing_facts INSTEAD OF INSERT ON refresh_facts BEGIN
    UPDATE facts SET state = coalesce((
        SELECT s.state FROM fact_states AS s
        WHERE s.claim = facts.claim AND s.text_hash = facts.text_hash
    ), 0)
    WHERE claim = new.claim;
END;
CREATE TRIGGER facts_follow_state AFTER UPDATE OF state, stale ON memories BEGIN
    INSERT INTO refresh_facts VALUES (new.number);
END;
CREATE TRIGGER facts_follow_text AFTER UPDATE OF text_hash ON proposals
WHEN new.text_hash != old.text_hash BEGIN
    INSERT INTO refresh_facts VALUES (new.number);
END;

-- Format 8 did not record what was asked for, so all that may have been is kept.
ALTER TABLE turns ADD COLUMN keep INTEGER NOT NULL DEFAULT 0;
UPDATE turns SET keep = 1
WHERE content LIKE '%remember%' OR content LIKE '%forget%' OR content LIKE '%in mind%'
    OR submission_id IN (
        SELECT id FROM submissions
        WHERE role = 'reviewer' AND source_kind = 'user' AND import_id IS NULL
    );

ALTER TABLE workspaces ADD COLUMN time_zone TEXT;
ALTER TABLE erasures ADD COLUMN replaced_ledgers JSON TEXT NOT NULL DEFAULT '[]';
ALTER TABLE imports ADD COLUMN palaces JSON TEXT;
ALTER TABLE conflicts ADD COLUMN brought_by TEXT;

-- Format 8 took in vectors of any length, and then could not load them.
CREATE TEMP TABLE misfits AS
WITH sizes AS (SELECT model, length(vector) AS size, count(*) AS many FROM vectors GROUP BY 1, 2),
usual AS (SELECT model, size, max(many) FROM sizes GROUP BY model)
SELECT number FROM vectors JOIN usual USING (model) WHERE length(vector) != size OR size % 4;
DELETE FROM vectors WHERE number IN misfits;
INSERT OR IGNORE INTO unembedded SELECT number FROM memories WHERE number IN misfits;
DROP TABLE misfits;
UPDATE vectors SET vector = packed(vector);
ALTER TABLE turns ADD COLUMN setting TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE turns ADD COLUMN quote JSON TEXT;
CREATE INDEX memories_everywhere ON memories (number) WHERE json_extract(metadata, '$.everywhere');
ALTER TABLE turns ADD COLUMN about TEXT;

ALTER TABLE submissions ADD COLUMN ref TEXT;
ALTER TABLE submissions ADD COLUMN replaces INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submissions ADD COLUMN traceparent TEXT;
ALTER TABLE turns ADD COLUMN excerpt TEXT;
ALTER TABLE turns ADD COLUMN reasoning TEXT;
ALTER TABLE turns ADD COLUMN valid_from TEXT;
ALTER TABLE turns ADD COLUMN valid_until TEXT;
ALTER TABLE turns ADD COLUMN store TEXT;
ALTER TABLE proposals ADD COLUMN checker JSON TEXT;
ALTER TABLE proposals ADD COLUMN dropped_by TEXT;
ALTER TABLE decisions ADD COLUMN on_behalf_of TEXT;
ALTER TABLE decisions ADD COLUMN undone_on_behalf_of TEXT;
-- Format 8 kept a submission's ref only on its turns.
UPDATE submissions SET ref = (
    SELECT iif(count(DISTINCT ref) = 1 AND count(ref) = count(*), min(ref), NULL)
    FROM turns WHERE submission_id = submissions.id
) WHERE import_id IS NULL;
CREATE INDEX submissions_by_ref ON submissions (workspace, ref) WHERE ref IS NOT NULL;
CREATE INDEX submissions_to_begin ON submissions (workspace, ref)
WHERE replaces AND status = 'accepted';
CREATE TABLE dead_letters (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE REFERENCES submissions (id),
    workspace TEXT NOT NULL REFERENCES workspaces,
    subject TEXT NOT NULL,
    reason TEXT,  -- null once it is corrected
    body JSON TEXT,
    raw TEXT  -- in place of a body that is no JSON object
);
CREATE INDEX dead_letters_by_workspace ON dead_letters (workspace);
CREATE TABLE hold_rules (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    conditions JSON TEXT NOT NULL,
    risk_level TEXT NOT NULL CHECK (risk_level IN ('HIGH', 'MEDIUM')),
    reason TEXT,
    created_by TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX hold_rules_by_workspace ON hold_rules (workspace);

ALTER TABLE tokens ADD COLUMN expires_at TEXT;
ALTER TABLE submissions ADD COLUMN labels JSON TEXT NOT NULL DEFAULT '{}';
ALTER TABLE submissions ADD COLUMN continues TEXT;
ALTER TABLE submissions ADD COLUMN taken_back_by TEXT;
ALTER TABLE work ADD COLUMN workspace TEXT;
ALTER TABLE work ADD COLUMN place INTEGER NOT NULL DEFAULT 0;
DROP INDEX work_by_state;
CREATE INDEX work_by_state ON work (state, lane, stage, place);
CREATE INDEX work_by_workspace ON work (workspace, lane, place) WHERE workspace IS NOT NULL;
CREATE INDEX tokens_by_name ON tokens (name, expires_at);
CREATE INDEX tokens_by_maker ON tokens (made_by);
CREATE INDEX tokens_revoked ON tokens (revoked_at) WHERE revoked_at IS NOT NULL;
CREATE INDEX submissions_by_importer ON submissions (token_id) WHERE import_id IS NOT NULL;
CREATE INDEX proposals_by_workspace ON proposals (workspace);
CREATE TABLE endings (
    digest TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    submission_id TEXT NOT NULL
) WITHOUT ROWID;

ALTER TABLE workspaces ADD COLUMN keep_turns_days INTEGER;
ALTER TABLE turns ADD COLUMN skipped JSON TEXT NOT NULL DEFAULT '{}';
ALTER TABLE turns ADD COLUMN seen_in TEXT;

CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL,
    turn_id INTEGER UNIQUE REFERENCES turns ON DELETE CASCADE,
    memory INTEGER UNIQUE REFERENCES memories ON DELETE CASCADE,
    model TEXT,
    words BLOB,
    vectors BLOB
);
CREATE INDEX passages_by_model ON passages (model);
CREATE INDEX passages_of_turns ON passages (workspace, turn_id) WHERE turn_id NOT NULL;
CREATE INDEX passages_of_memories ON passages (workspace, memory) WHERE memory NOT NULL;

CREATE TRIGGER passages_of_new_turn AFTER INSERT ON turns WHEN new.content != '' BEGIN
    INSERT INTO passages (workspace, turn_id)
    SELECT workspace, new.id FROM submissions WHERE id = new.submission_id;
END;
CREATE TRIGGER passages_of_changed_turn AFTER UPDATE OF content ON turns BEGIN
    DELETE FROM passages WHERE turn_id = new.id;
    INSERT INTO passages (workspace, turn_id)
    SELECT workspace, new.id FROM submissions WHERE id = new.submission_id AND new.content != '';
END;
CREATE TRIGGER passages_of_new_memory AFTER INSERT ON memories WHEN length(new.text) > 300 BEGIN
    INSERT INTO passages (workspace, memory) VALUES (new.workspace, new.number);
END;
CREATE TRIGGER passages_of_reworded_memory AFTER UPDATE OF text ON memories
WHEN new.text != old.text BEGIN
    DELETE FROM passages WHERE memory = new.number;
    INSERT INTO passages (workspace, memory)
    SELECT new.workspace, new.number WHERE length(new.text) > 300;
END;
INSERT INTO passages (workspace, turn_id)
SELECT s.workspace, t.id FROM turns AS t JOIN submissions AS s ON s.id = t.submission_id
WHERE t.content != '';
INSERT INTO passages (workspace, memory)
SELECT workspace, number FROM memories WHERE length(text) > 300;

CREATE TABLE reassignments (
    id TEXT PRIMARY KEY,
    claim INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    entity_id TEXT NOT NULL REFERENCES entities,
    other_id TEXT NOT NULL REFERENCES entities,
    active INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX reassignments_by_claim ON reassignments (claim);

CREATE TRIGGER facts_follow_splits AFTER UPDATE OF active ON reassignments BEGIN
    UPDATE facts SET entity_id = iif(new.active, new.other_id, new.entity_id)
    WHERE claim = new.claim AND +entity_id = iif(new.active, new.entity_id, new.other_id);
    UPDATE facts SET other_id = iif(new.active, new.other_id, new.entity_id)
    WHERE claim = new.claim AND +other_id = iif(new.active, new.entity_id, new.other_id);
    INSERT INTO reroot
    SELECT coalesce(role.joined, role.id)
    FROM facts AS f JOIN entities AS role ON role.id = f.entity_id
    WHERE f.claim = new.claim AND f.kind = 'same';
    INSERT INTO renamed VALUES (new.entity_id), (new.other_id);
END;

ALTER TABLE subjects ADD COLUMN names_person INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN parent_id TEXT;
ALTER TABLE import_inputs ADD COLUMN parent_id TEXT;
CREATE INDEX imports_by_parent ON imports (parent_id, workspace) WHERE parent_id IS NOT NULL;
CREATE INDEX import_inputs_by_parent ON import_inputs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX proposals_dropped ON proposals (dropped_by) WHERE dropped_by IS NOT NULL;

-- Words in other languages than English now have stems.
INSERT INTO unindexed_memories SELECT number FROM memories;
INSERT INTO unindexed_turns SELECT rowid FROM turn_words;

CREATE INDEX erasures_by_workspace ON erasures (workspace);
CREATE TABLE erased_workspaces (
    alias TEXT PRIMARY KEY,
    event_id INTEGER NOT NULL,
    policy TEXT,  -- null if it was that of any new workspace
    time_zone TEXT,
    keep_turns_days INTEGER
) WITHOUT ROWID;

-- Vectors of other languages now lie in the space of English. These get new ones in the background.
UPDATE vectors SET model = 'English only'
WHERE number IN (SELECT number FROM proposals WHERE unchecked = 'language');

CREATE TABLE conflicts_elsewhere (
    claim INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    text_hash TEXT NOT NULL,
    other INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    other_text_hash TEXT NOT NULL,
    PRIMARY KEY (claim, other)
) WITHOUT ROWID;
CREATE INDEX conflicts_elsewhere_by_other ON conflicts_elsewhere (other);
