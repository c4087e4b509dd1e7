CREATE INDEX memories_by_workspace ON memories (workspace);
CREATE INDEX memories_by_store ON memories (workspace, store) WHERE state = 'live';
CREATE INDEX memories_gone_stale ON memories (workspace) WHERE stale;
CREATE INDEX memories_by_expiry ON memories (expires_at)
WHERE state = 'live' AND NOT stale AND expires_at IS NOT NULL;
CREATE INDEX memories_by_validity ON memories (valid_until)
WHERE state = 'live' AND NOT stale AND valid_until IS NOT NULL;
CREATE INDEX vectors_by_model ON vectors (model);

-- How often and how lately each memory was recalled, repeated or decided on.
CREATE TABLE accesses (
    number INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    count INTEGER NOT NULL,
    last_at TEXT NOT NULL
);

-- Kept by triggers, because every search needs it to tell a rare word from a common one.
CREATE TABLE memory_counts (workspace TEXT PRIMARY KEY, size INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO memory_counts SELECT workspace, count(*) FROM memories GROUP BY workspace;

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

INSERT INTO unindexed_memories SELECT number FROM memories;
INSERT INTO unindexed_turns SELECT id FROM surrounding_turns
WHERE number IN (SELECT number FROM memories);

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
INSERT INTO unembedded SELECT number FROM memories EXCEPT SELECT number FROM vectors;

CREATE TRIGGER embed_new_memory AFTER INSERT ON memories
WHEN NOT EXISTS (SELECT 1 FROM vectors WHERE number = new.number) BEGIN
    INSERT INTO unembedded VALUES (new.number);
END;
-- Otherwise a memory could be found by the meaning of words that were edited out of it.
CREATE TRIGGER unembed_reworded_claim AFTER UPDATE OF wording ON proposals
WHEN new.wording != old.wording BEGIN
    DELETE FROM vectors WHERE number = new.number;
    INSERT INTO unembedded SELECT number FROM memories WHERE number = new.number
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER embedded AFTER INSERT ON vectors BEGIN
    DELETE FROM unembedded WHERE number = new.number;
END;
