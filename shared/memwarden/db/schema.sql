-- The ledger's schema, in today's format. A new ledger is made from this file, and an older one is
-- brought up to it by migrations/. So make each change in both: a test checks that they agree.
--
-- Times are RFC 3339 in UTC at a fixed width, so they sort as text. Columns declared JSON are
-- decoded when read.

-- Workspaces, tokens and events -------------------------------------------------------------------

CREATE TABLE keys (name TEXT PRIMARY KEY, secret BLOB NOT NULL);
INSERT INTO keys VALUES ('fingerprints', randomblob(32));

CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);

CREATE TABLE workspaces (
    name TEXT PRIMARY KEY,
    policy TEXT NOT NULL,
    reminded_at TEXT,
    created_at TEXT NOT NULL,
    time_zone TEXT,  -- null follows the machine
    keep_turns_days INTEGER  -- for turns that gave no claim; null keeps them
);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    secret_hash TEXT NOT NULL UNIQUE,
    workspaces JSON TEXT,
    created_at TEXT NOT NULL,
    revoked_at TEXT,
    made_by TEXT,  -- the token with which it is revoked
    expires_at TEXT
);
CREATE INDEX tokens_by_name ON tokens (name, expires_at);
CREATE INDEX tokens_by_maker ON tokens (made_by);
CREATE INDEX tokens_revoked ON tokens (revoked_at) WHERE revoked_at IS NOT NULL;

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

-- Submissions, and the work that they still need --------------------------------------------------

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
    finished_at TEXT,
    ref TEXT,  -- names the entry that this is a version of; null in an import
    replaces INTEGER NOT NULL DEFAULT 0,
    traceparent TEXT,
    labels JSON TEXT NOT NULL DEFAULT '{}',
    continues TEXT,  -- the submission that holds the turns before this one's
    taken_back_by TEXT  -- the one that asked not to save its last message
);
CREATE INDEX submissions_by_status ON submissions (workspace, status);
CREATE INDEX submissions_by_import ON submissions (import_id) WHERE import_id IS NOT NULL;
CREATE INDEX submissions_by_ref ON submissions (workspace, ref) WHERE ref IS NOT NULL;
CREATE INDEX submissions_to_begin ON submissions (workspace, ref)
WHERE replaces AND status = 'accepted';

-- What a producer sent over NATS and intake refused, less its secrets.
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
CREATE INDEX submissions_by_importer ON submissions (token_id) WHERE import_id IS NOT NULL;

-- Keyed hashes of how each chat ended, so that its history is not read again: see histories.py.
CREATE TABLE endings (
    digest TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    submission_id TEXT NOT NULL
) WITHOUT ROWID;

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
    reopened INTEGER NOT NULL DEFAULT 0,  -- not all its claims are here, so an import rereads it
    keep INTEGER NOT NULL DEFAULT 0,  -- its speaker asked to have it remembered
    setting TEXT NOT NULL DEFAULT 'unknown',
    quote JSON TEXT,  -- the turn and span of the words that an agent quoted; empty if not found
    about TEXT,  -- whom a sheet's column says it is about
    excerpt TEXT,  -- this and the next four are what a producer stated of a ready-made claim
    reasoning TEXT,
    valid_from TEXT,
    valid_until TEXT,
    store TEXT,
    skipped JSON TEXT NOT NULL DEFAULT '{}',  -- how much of it gave no claim, by reason
    seen_in TEXT,  -- the last import that read it again in its source
    UNIQUE (submission_id, position)
);
CREATE INDEX turns_by_job ON turns (job_id);
CREATE INDEX turns_by_fingerprint ON turns (fingerprint) WHERE fingerprint IS NOT NULL;

-- What the pipeline has yet to do. A row goes in the transaction that records its result, so the
-- first result wins and a submission is done when it has no rows left.
CREATE TABLE work (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,  -- an extraction job's, or a proposal's
    stage TEXT NOT NULL CHECK (stage IN ('extract', 'classify')),
    lane TEXT NOT NULL,
    submission_id TEXT,  -- null for a recheck, which keeps no submission open
    state TEXT NOT NULL CHECK (state IN ('due', 'released', 'parked', 'failed')),
    attempt INTEGER NOT NULL DEFAULT 0,
    released_at TEXT,
    sequence INTEGER,
    awaits TEXT,  -- the claim in flight that a parked one repeats
    findings JSON TEXT,
    workspace TEXT,  -- of an extraction job
    place INTEGER NOT NULL DEFAULT 0  -- in line: workspaces take turns
);
CREATE INDEX work_by_state ON work (state, lane, stage, place);
CREATE INDEX work_by_workspace ON work (workspace, lane, place) WHERE workspace IS NOT NULL;
CREATE INDEX work_by_submission ON work (submission_id);
CREATE INDEX work_by_awaited ON work (awaits) WHERE awaits IS NOT NULL;

-- Claims: proposals and memories ------------------------------------------------------------------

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
    text_hash TEXT NOT NULL,  -- of the text as it now stands, edits included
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
    processed INTEGER NOT NULL DEFAULT 0,  -- false while it is in flight
    preview INTEGER NOT NULL DEFAULT 0,  -- true while it is part of an uncommitted import
    import_id TEXT,
    held INTEGER NOT NULL DEFAULT 0,
    duplicate_of TEXT REFERENCES proposals (id),
    wake_at TEXT,
    version INTEGER NOT NULL DEFAULT 1,
    created_at TEXT NOT NULL,
    queued INTEGER AS (processed AND NOT preview AND status IN ('PENDING', 'DEFERRED')),
    -- The order of the queue: risk, then deferred last, then priority.
    rank INTEGER AS (
        CASE risk_level WHEN 'HIGH' THEN 0 WHEN 'MEDIUM' THEN 2000 ELSE 4000 END
        + 1000 * (status = 'DEFERRED') + 100 - priority
    ),
    checker JSON TEXT,  -- the objection of the operator's checker, if it had one
    dropped_by TEXT  -- the later version of its entry that does not say it
);
CREATE INDEX proposals_in_queue ON proposals (workspace, rank) WHERE queued;
CREATE INDEX proposals_by_age ON proposals (workspace, created_at) WHERE queued;
CREATE INDEX proposals_by_workspace ON proposals (workspace);
CREATE INDEX proposals_by_submission ON proposals (submission_id);
CREATE INDEX proposals_by_turn ON proposals (turn_id);
CREATE INDEX proposals_by_entity ON proposals (entity_id);
CREATE INDEX proposals_by_text ON proposals (workspace, text_hash);
CREATE INDEX proposals_by_import ON proposals (import_id) WHERE import_id IS NOT NULL;
CREATE INDEX proposals_by_original ON proposals (duplicate_of) WHERE duplicate_of IS NOT NULL;
CREATE INDEX proposals_by_wake_time ON proposals (wake_at) WHERE status = 'DEFERRED';
CREATE INDEX proposals_dropped ON proposals (dropped_by) WHERE dropped_by IS NOT NULL;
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
CREATE TRIGGER queue_changes AFTER UPDATE OF status, risk_level, processed, preview ON proposals BEGIN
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
CREATE INDEX memories_by_workspace ON memories (workspace);
CREATE INDEX memories_by_store ON memories (workspace, store) WHERE state = 'live';
CREATE INDEX memories_everywhere ON memories (number) WHERE json_extract(metadata, '$.everywhere');
CREATE INDEX memories_gone_stale ON memories (workspace) WHERE stale;
CREATE INDEX memories_by_expiry ON memories (expires_at)
WHERE state = 'live' AND NOT stale AND expires_at IS NOT NULL;
CREATE INDEX memories_by_validity ON memories (valid_until)
WHERE state = 'live' AND NOT stale AND valid_until IS NOT NULL;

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
        WHEN p.processed THEN 'waiting'
        ELSE 'in_flight'
    END AS state
FROM proposals AS p LEFT JOIN memories AS m ON m.number = p.number;

CREATE TABLE vectors (
    number INTEGER PRIMARY KEY REFERENCES proposals,
    sequence INTEGER NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL  -- a 32-bit scale, then a signed byte for each dimension
);
CREATE INDEX vectors_by_model ON vectors (model);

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
    text_hash TEXT NOT NULL,
    other_id TEXT NOT NULL,
    other_text_hash TEXT NOT NULL,
    kind TEXT NOT NULL,
    brought_by TEXT,  -- the merged duplicate whose conflict it was, and with which it leaves
    PRIMARY KEY (proposal_id, text_hash, other_id, other_text_hash)
) WITHOUT ROWID;

-- A claim against a memory that holds in every project. No decision reaches across workspaces, so
-- this is kept apart from the conflicts that superseding resolves.
CREATE TABLE conflicts_elsewhere (
    claim INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    text_hash TEXT NOT NULL,
    other INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    other_text_hash TEXT NOT NULL,
    PRIMARY KEY (claim, other)
) WITHOUT ROWID;
CREATE INDEX conflicts_elsewhere_by_other ON conflicts_elsewhere (other);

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

-- Decisions and their journal ---------------------------------------------------------------------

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
    undone_by TEXT,
    restored INTEGER NOT NULL DEFAULT 0,  -- brought back from an export
    erased_at TEXT,  -- when what it was about was erased, after which it cannot be undone
    on_behalf_of TEXT,
    undone_on_behalf_of TEXT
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

-- A workspace's own reasons for a claim to wait.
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

-- Requests to forget ------------------------------------------------------------------------------

-- One row for a memory, so that asking again never adds a second card to the queue.
CREATE TABLE forget_requests (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL REFERENCES workspaces,
    memory_id TEXT NOT NULL UNIQUE REFERENCES memories (id) ON DELETE CASCADE,
    status TEXT NOT NULL CHECK (status IN ('pending', 'confirmed', 'declined')),
    reason TEXT,
    requested_by TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX forget_requests_by_status ON forget_requests (workspace, status);

-- A request lapses by itself once its memory has been replaced, archived or withdrawn.
CREATE VIEW waiting_forget_requests AS
SELECT r.*, m.text FROM forget_requests AS r JOIN memories AS m ON m.id = r.memory_id
WHERE r.status = 'pending' AND m.state = 'live';

-- Recall ------------------------------------------------------------------------------------------

-- How often and how lately each memory was recalled, repeated or decided on.
CREATE TABLE accesses (
    number INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    count INTEGER NOT NULL,
    last_at TEXT NOT NULL
);

-- Kept by triggers, because every search needs it to tell a rare word from a common one.
CREATE TABLE memory_counts (workspace TEXT PRIMARY KEY, size INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER memories_grow AFTER INSERT ON memories BEGIN
    INSERT INTO memory_counts VALUES (new.workspace, 1) ON CONFLICT DO UPDATE SET size = size + 1;
END;
CREATE TRIGGER memories_shrink AFTER DELETE ON memories BEGIN
    UPDATE memory_counts SET size = size - 1 WHERE workspace = old.workspace;
    DELETE FROM memory_counts WHERE workspace = old.workspace AND size = 0;
END;

-- Both word indexes hold hashes of workspace and term: see word_index.py. The first has a row for
-- each memory, by its number. The second has one for each turn at or beside a memory's source,
-- with the words that gave no claim.
CREATE VIRTUAL TABLE memory_words USING fts5 (
    text, names, labels, dates, tokenize = 'ascii', detail = none, columnsize = 0
);
CREATE VIRTUAL TABLE turn_words USING fts5 (
    text, tokenize = 'ascii', detail = none, columnsize = 0
);

-- The triggers below note here whatever a change puts out of date, and the writer indexes it
-- again before it commits. So no operation has to remember the indexes.
CREATE TABLE unindexed_memories (number INTEGER NOT NULL);
CREATE TABLE unindexed_turns (id INTEGER NOT NULL);

CREATE VIEW surrounding_turns AS
SELECT p.number, near.id
FROM proposals AS p
JOIN turns AS own ON own.id = p.turn_id AND NOT own.atomic
JOIN turns AS near ON near.submission_id = own.submission_id
    AND near.position BETWEEN own.position - 1 AND own.position + 1;

CREATE TRIGGER index_new_memory AFTER INSERT ON memories BEGIN
    INSERT INTO unindexed_memories VALUES (new.number);
    INSERT INTO unindexed_turns SELECT id FROM surrounding_turns WHERE number = new.number;
END;
CREATE TRIGGER index_changed_memory AFTER UPDATE OF text, metadata, state, stale ON memories BEGIN
    INSERT INTO unindexed_memories VALUES (new.number);
    INSERT INTO unindexed_memories
    SELECT m.number FROM links AS l JOIN memories AS m ON m.id = l.other_id
    WHERE l.memory_id = new.id AND (l.keywords != '[]' OR l.themes != '[]');
END;
CREATE TRIGGER unindex_memory AFTER DELETE ON memories BEGIN
    DELETE FROM memory_words WHERE rowid = old.number;
END;

CREATE TRIGGER index_gained_terms AFTER INSERT ON links
WHEN new.keywords != '[]' OR new.themes != '[]' BEGIN
    INSERT INTO unindexed_memories SELECT number FROM memories WHERE id = new.other_id;
END;
CREATE TRIGGER index_lost_terms AFTER DELETE ON links BEGIN
    INSERT INTO unindexed_memories SELECT number FROM memories WHERE id = old.other_id;
END;

CREATE TRIGGER index_moved_claim AFTER UPDATE OF entity_id, speaker ON proposals BEGIN
    INSERT INTO unindexed_memories VALUES (new.number);
END;

CREATE TRIGGER index_claimed_turn AFTER INSERT ON proposals BEGIN
    INSERT INTO unindexed_turns SELECT rowid FROM turn_words WHERE rowid = new.turn_id;
END;
CREATE TRIGGER index_changed_turn AFTER UPDATE OF content ON turns BEGIN
    INSERT INTO unindexed_turns SELECT rowid FROM turn_words WHERE rowid = new.id;
END;
CREATE TRIGGER unindex_turn AFTER DELETE ON turns BEGIN
    DELETE FROM turn_words WHERE rowid = old.id;
END;

-- Memories that have no vector: committed while the models were missing, or reworded since.
CREATE TABLE unembedded (number INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE);

CREATE TRIGGER embed_new_memory AFTER INSERT ON memories
WHEN NOT EXISTS (SELECT 1 FROM vectors WHERE number = new.number) BEGIN
    INSERT INTO unembedded VALUES (new.number);
END;
-- Otherwise a memory could be found by the meaning of words that were edited out of it.
CREATE TRIGGER unembed_reworded_claim AFTER UPDATE OF text_hash ON proposals
WHEN new.text_hash != old.text_hash BEGIN
    DELETE FROM vectors WHERE number = new.number;
    INSERT INTO unembedded SELECT number FROM memories WHERE number = new.number
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER embedded AFTER INSERT ON vectors BEGIN
    DELETE FROM unembedded WHERE number = new.number;
END;

-- For each stored turn and each long memory: a vector for each of its passages, and hashes of its
-- terms. See passages.py. A text that changes gets a new row, which is filled in the background.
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

-- The graph ---------------------------------------------------------------------------------------

-- The graph is a set of facts, each tied to a claim and counting exactly while that claim is a live
-- memory. So undo, archive, supersede and erase need to know nothing about it.

-- An entity is only an identity. Its names, type and properties are facts.
CREATE TABLE entities (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL REFERENCES workspaces,
    named INTEGER NOT NULL,  -- false while it is known only as, say, "my sister"
    merged_into TEXT REFERENCES entities,
    created_at TEXT NOT NULL,
    number INTEGER NOT NULL DEFAULT 0,
    joined TEXT REFERENCES entities  -- by a reviewer; always one hop
);
CREATE INDEX entities_by_workspace ON entities (workspace, number);
CREATE INDEX entities_by_root ON entities (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX entities_by_joined ON entities (joined) WHERE joined IS NOT NULL;

-- The schema in force, so that the transaction that commits a claim can check it.
CREATE TABLE graph_schema (id INTEGER PRIMARY KEY CHECK (id = 1), document TEXT NOT NULL);

-- Whom the extractor took a claim to be about.
CREATE TABLE subjects (
    claim INTEGER PRIMARY KEY REFERENCES proposals ON DELETE CASCADE,
    name TEXT,
    role TEXT,
    is_person INTEGER NOT NULL,
    names_person INTEGER NOT NULL DEFAULT 0  -- see `Claim.names_person`
);

CREATE TABLE facts (
    claim INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    text_hash TEXT NOT NULL,  -- of the text that says it: an edit ends the fact, and undo revives it
    workspace TEXT NOT NULL,
    entity_id TEXT NOT NULL REFERENCES entities,
    kind TEXT NOT NULL CHECK (kind IN ('name', 'alias', 'type', 'property', 'edge', 'same')),
    key TEXT NOT NULL,  -- a folded name, a type, a property's name or a relation
    value JSON TEXT,  -- null takes a property or an edge away
    other_id TEXT REFERENCES entities,
    weight INTEGER NOT NULL,  -- 1 guessed, 2 read from a claim, 3 stated by a graph write
    state INTEGER NOT NULL DEFAULT 0  -- 0 uncommitted, 1 past, 2 live; kept by triggers
);
CREATE INDEX facts_by_claim ON facts (claim);
CREATE INDEX facts_by_entity ON facts (entity_id, kind, state, weight, claim);
CREATE INDEX facts_by_other ON facts (other_id, state) WHERE other_id IS NOT NULL;
CREATE INDEX facts_by_key ON facts (workspace, kind, key, state, weight, claim);

CREATE VIEW fact_states AS
SELECT
    p.number AS claim, p.text_hash,
    iif(m.state = 'withdrawn', 0, iif(m.state = 'live' AND NOT m.stale, 2, 1)) AS state
FROM proposals AS p JOIN memories AS m ON m.number = p.number;

-- Inserting a claim's number here brings its facts up to date.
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

-- Inserting an entity's id here works out `merged_into` for it and for all that were joined to it.
-- A role such as "my sister" stands for a named entity while live claims give it just one holder.
CREATE VIEW reroot (id) AS SELECT NULL WHERE 0;
CREATE TRIGGER rerooting INSTEAD OF INSERT ON reroot BEGIN
    UPDATE entities SET merged_into = coalesce((
        SELECT iif(count(DISTINCT coalesce(h.joined, h.id)) = 1, min(coalesce(h.joined, h.id)), NULL)
        FROM entities AS role
        CROSS JOIN facts AS f ON f.entity_id = role.id AND f.kind = 'same' AND f.state = 2
        JOIN entities AS h ON h.id = f.other_id
        WHERE role.id = new.id OR role.joined = new.id
    ), joined)
    WHERE id = new.id OR joined = new.id;
END;
CREATE TRIGGER roots_follow_facts AFTER UPDATE OF state ON facts WHEN new.kind = 'same' BEGIN
    INSERT INTO reroot SELECT coalesce(joined, id) FROM entities WHERE id = new.entity_id;
END;
CREATE TRIGGER roots_follow_deletion AFTER DELETE ON facts WHEN old.kind = 'same' BEGIN
    INSERT INTO reroot SELECT coalesce(joined, id) FROM entities WHERE id = old.entity_id;
END;
CREATE TRIGGER roots_follow_merges AFTER UPDATE OF joined ON entities BEGIN
    INSERT INTO reroot
    SELECT coalesce(new.joined, new.id) UNION SELECT coalesce(joined, id) FROM entities WHERE id = old.joined
    UNION SELECT coalesce(role.joined, role.id)
    FROM facts AS f JOIN entities AS role ON role.id = f.entity_id
    WHERE f.other_id = new.id AND f.kind = 'same';
END;

-- Search knows a memory by its entity's names. Inserting an entity's id here has them indexed anew.
CREATE VIEW renamed (id) AS SELECT NULL WHERE 0;
CREATE TRIGGER index_renamed INSTEAD OF INSERT ON renamed BEGIN
    INSERT INTO unindexed_memories
    SELECT m.number FROM entities AS e
    CROSS JOIN proposals AS p ON p.entity_id = e.id CROSS JOIN memories AS m ON m.number = p.number
    WHERE e.id = new.id OR e.merged_into = new.id;
END;
CREATE TRIGGER names_follow_facts AFTER UPDATE OF state ON facts
WHEN new.kind IN ('name', 'alias') AND (new.state = 2) != (old.state = 2) AND NOT EXISTS (
    SELECT 1 FROM facts
    WHERE (workspace, kind, key, state) = (new.workspace, new.kind, new.key, 2)
        AND +entity_id = new.entity_id AND weight >= new.weight AND rowid != new.rowid
) BEGIN
    INSERT INTO renamed SELECT coalesce(merged_into, id) FROM entities WHERE id = new.entity_id;
END;
CREATE TRIGGER names_follow_deletion AFTER DELETE ON facts
WHEN old.kind IN ('name', 'alias') AND old.state AND NOT EXISTS (
    SELECT 1 FROM facts
    WHERE (workspace, kind, key, state) = (old.workspace, old.kind, old.key, 2)
        AND +entity_id = old.entity_id AND weight >= old.weight
) BEGIN
    INSERT INTO renamed SELECT coalesce(merged_into, id) FROM entities WHERE id = old.entity_id;
END;
CREATE TRIGGER names_follow_roots AFTER UPDATE OF merged_into ON entities
WHEN new.merged_into IS NOT old.merged_into BEGIN
    INSERT INTO renamed VALUES (new.id);
END;

-- A split: where this claim seems to speak of one entity, it means the other.
CREATE TABLE reassignments (
    id TEXT PRIMARY KEY,
    claim INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    entity_id TEXT NOT NULL REFERENCES entities,
    other_id TEXT NOT NULL REFERENCES entities,
    active INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX reassignments_by_claim ON reassignments (claim);

-- The claim's facts change sides with the split, and change back when it is undone.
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

-- Imports -----------------------------------------------------------------------------------------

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
    created_at TEXT NOT NULL,
    palaces JSON TEXT,  -- an export's, which return with its first commit
    parent_id TEXT  -- the import of a dump of several users, of which this is one's share
);
CREATE INDEX imports_by_workspace ON imports (workspace, number);
CREATE INDEX imports_by_parent ON imports (parent_id, workspace) WHERE parent_id IS NOT NULL;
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
    skipped JSON TEXT NOT NULL DEFAULT '{}',
    options JSON TEXT NOT NULL DEFAULT '{}',  -- how the person asked to have it read
    columns JSON TEXT NOT NULL DEFAULT '{}',
    encodings JSON TEXT NOT NULL DEFAULT '{}',
    source_name TEXT,  -- what its source was renamed to
    removed INTEGER NOT NULL DEFAULT 0,  -- from the known sources
    parent_id TEXT  -- that dump's file
);
CREATE INDEX import_inputs_by_import ON import_inputs (import_id);
CREATE INDEX import_inputs_by_parent ON import_inputs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX import_inputs_by_source ON import_inputs (source_id);

CREATE TABLE import_failures (
    number INTEGER PRIMARY KEY,
    import_id TEXT NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
    input_id TEXT REFERENCES import_inputs (id) ON DELETE CASCADE,
    origin TEXT NOT NULL,
    conversation TEXT,
    cause TEXT NOT NULL,
    users JSON TEXT NOT NULL DEFAULT '{}'  -- among whom a person is asked to choose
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
    messages INTEGER NOT NULL,
    caution TEXT,  -- likewise
    details TEXT  -- the cells of a sheet's row that are no part of its text
);
CREATE INDEX submissions_by_import_and_status ON submissions (import_id, status)
WHERE import_id IS NOT NULL;

-- What a preview adds to a proposal. An edit is kept here until the commit applies it.
CREATE TABLE import_items (
    number INTEGER PRIMARY KEY REFERENCES proposals ON DELETE CASCADE,
    cautions JSON TEXT,  -- null until the import has been sorted
    history_of TEXT,
    duplicate_text_hash TEXT,  -- what the claim that it repeats said at the time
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

-- Upkeep, working state and palaces ---------------------------------------------------------------

-- A run is due until it has finished. Its report holds ids, and never text.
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
    text_hash TEXT NOT NULL,  -- of the cited memory, when it was cited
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

-- Erasure -----------------------------------------------------------------------------------------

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
    purged_at TEXT,
    replaced_ledgers JSON TEXT NOT NULL DEFAULT '[]'  -- those that its author agreed to lose
);
CREATE INDEX erasures_by_target ON erasures (target_id);
CREATE INDEX erasures_to_purge ON erasures (number) WHERE purged_at IS NULL;
CREATE INDEX erasures_by_workspace ON erasures (workspace);

-- What stays of a workspace until it is written to again: see aliases.py.
CREATE TABLE erased_workspaces (
    alias TEXT PRIMARY KEY,
    event_id INTEGER NOT NULL,
    policy TEXT,  -- null if it was that of any new workspace
    time_zone TEXT,
    keep_turns_days INTEGER
) WITHOUT ROWID;

-- Keyed hashes of source and text, so that what was erased is not asked again.
CREATE TABLE forgotten (digest TEXT PRIMARY KEY, workspace TEXT) WITHOUT ROWID;

-- Mirrors -----------------------------------------------------------------------------------------

-- No column is called `workspace`, because the row has to outlive an erased workspace until its
-- files are gone. For the same reason a mirror that was turned off keeps its row.
CREATE TABLE mirrors (
    path TEXT PRIMARY KEY,
    mirrored TEXT NOT NULL,
    git INTEGER NOT NULL,
    active INTEGER NOT NULL
);
