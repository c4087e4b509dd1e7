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
