-- No column is called `workspace`, because the row has to outlive an erased workspace until its
-- files are gone. For the same reason a mirror that was turned off keeps its row.
CREATE TABLE mirrors (
    path TEXT PRIMARY KEY,
    mirrored TEXT NOT NULL,
    git INTEGER NOT NULL,
    active INTEGER NOT NULL
);
