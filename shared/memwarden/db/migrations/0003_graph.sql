-- The graph is a set of facts, each tied to a claim and counting exactly while that claim is a live
-- memory. So undo, archive, supersede and erase need to know nothing about it.

-- An entity is only an identity. Its names, type and properties are facts.
DROP TABLE aliases;
DROP INDEX entities_by_workspace;
ALTER TABLE entities DROP COLUMN name;
ALTER TABLE entities DROP COLUMN type;
ALTER TABLE entities DROP COLUMN properties;
ALTER TABLE entities ADD COLUMN number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entities ADD COLUMN joined TEXT REFERENCES entities;  -- by a reviewer; always one hop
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
    is_person INTEGER NOT NULL
);

CREATE TABLE facts (
    claim INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
    wording TEXT NOT NULL,  -- of the text that says it: an edit ends the fact, and undo revives it
    workspace TEXT NOT NULL,
    entity_id TEXT NOT NULL REFERENCES entities,
    kind TEXT NOT NULL CHECK (kind IN ('name', 'alias', 'type', 'property', 'edge', 'same')),
    key TEXT NOT NULL,  -- a folded name, a type, a property's name or a relation
    value JSON TEXT,  -- null takes a property or an edge away
    other_id TEXT REFERENCES entities,
    weight INTEGER NOT NULL,  -- 1 guessed, 2 read from a claim, 3 stated by a graph write
    standing INTEGER NOT NULL DEFAULT 0  -- 0 uncommitted, 1 past, 2 live; kept by triggers
);
CREATE INDEX facts_by_claim ON facts (claim);
CREATE INDEX facts_by_entity ON facts (entity_id, kind, standing, weight, claim);
CREATE INDEX facts_by_other ON facts (other_id, standing) WHERE other_id IS NOT NULL;
CREATE INDEX facts_by_key ON facts (workspace, kind, key, standing, weight, claim);

CREATE VIEW fact_standings AS
SELECT
    p.number AS claim, p.wording,
    iif(m.state = 'withdrawn', 0, iif(m.state = 'live' AND NOT m.stale, 2, 1)) AS standing
FROM proposals AS p JOIN memories AS m ON m.number = p.number;

-- Inserting a claim's number here brings its facts up to date.
CREATE VIEW restand (claim) AS SELECT NULL WHERE 0;
CREATE TRIGGER restanding INSTEAD OF INSERT ON restand BEGIN
    UPDATE facts SET standing = coalesce((
        SELECT s.standing FROM fact_standings AS s
        WHERE s.claim = facts.claim AND s.wording = facts.wording
    ), 0)
    WHERE claim = new.claim;
END;
CREATE TRIGGER facts_follow_state AFTER UPDATE OF state, stale ON memories BEGIN
    INSERT INTO restand VALUES (new.number);
END;
CREATE TRIGGER facts_follow_wording AFTER UPDATE OF wording ON proposals
WHEN new.wording != old.wording BEGIN
    INSERT INTO restand VALUES (new.number);
END;

-- Inserting an entity's id here works out `merged_into` for it and for all that were joined to it.
-- A role such as "my sister" stands for a named entity while live claims give it just one holder.
CREATE VIEW reroot (id) AS SELECT NULL WHERE 0;
CREATE TRIGGER rerooting INSTEAD OF INSERT ON reroot BEGIN
    UPDATE entities SET merged_into = coalesce((
        SELECT iif(count(DISTINCT coalesce(h.joined, h.id)) = 1, min(coalesce(h.joined, h.id)), NULL)
        FROM entities AS role
        CROSS JOIN facts AS f ON f.entity_id = role.id AND f.kind = 'same' AND f.standing = 2
        JOIN entities AS h ON h.id = f.other_id
        WHERE role.id = new.id OR role.joined = new.id
    ), joined)
    WHERE id = new.id OR joined = new.id;
END;
CREATE TRIGGER roots_follow_facts AFTER UPDATE OF standing ON facts WHEN new.kind = 'same' BEGIN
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
CREATE TRIGGER names_follow_facts AFTER UPDATE OF standing ON facts
WHEN new.kind IN ('name', 'alias') AND (new.standing = 2) != (old.standing = 2) AND NOT EXISTS (
    SELECT 1 FROM facts
    WHERE (workspace, kind, key, standing) = (new.workspace, new.kind, new.key, 2)
        AND +entity_id = new.entity_id AND weight >= new.weight AND rowid != new.rowid
) BEGIN
    INSERT INTO renamed SELECT coalesce(merged_into, id) FROM entities WHERE id = new.entity_id;
END;
CREATE TRIGGER names_follow_deletion AFTER DELETE ON facts
WHEN old.kind IN ('name', 'alias') AND old.standing AND NOT EXISTS (
    SELECT 1 FROM facts
    WHERE (workspace, kind, key, standing) = (old.workspace, old.kind, old.key, 2)
        AND +entity_id = old.entity_id AND weight >= old.weight
) BEGIN
    INSERT INTO renamed SELECT coalesce(merged_into, id) FROM entities WHERE id = old.entity_id;
END;
CREATE TRIGGER names_follow_roots AFTER UPDATE OF merged_into ON entities
WHEN new.merged_into IS NOT old.merged_into BEGIN
    INSERT INTO renamed VALUES (new.id);
END;
