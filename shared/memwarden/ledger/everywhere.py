"""Memories that a person approved in one project, to hold in every project.

Each stays where it was said, and `default`, which every project reads, borrows it.
"""

from collections import defaultdict

from memwarden.db.transaction import Snapshot
from memwarden.model.access import DEFAULT_WORKSPACE

_MOST = 500

# What a project's reviewer said holds everywhere, unless their token may not enter `default`.
_EVERYWHERE = f"""
    WITH confined AS (
        SELECT id, role || ':' || name AS actor FROM tokens
        WHERE workspaces NOT NULL AND :default NOT IN (SELECT value FROM json_each(workspaces))
    )
    SELECT m.number, m.workspace FROM memories AS m INDEXED BY memories_everywhere
    CROSS JOIN proposals AS p USING (number) CROSS JOIN submissions AS s ON s.id = p.submission_id
    WHERE json_extract(m.metadata, '$.everywhere') AND m.review_status = 'approved'
        AND m.state = 'live' AND m.workspace != :default
        AND m.reviewed_by NOT IN (SELECT actor FROM confined)
        AND (s.import_id IS NULL OR s.token_id NOT IN (SELECT id FROM confined))
    ORDER BY m.number DESC LIMIT {_MOST}
"""


def lent_to(db: Snapshot, workspace: str) -> dict[str, list[int]]:
    """Their numbers, by the workspace that each is in. The newest come first."""
    found: dict[str, list[int]] = defaultdict(list)
    if workspace == DEFAULT_WORKSPACE:
        for number, origin in db.execute(_EVERYWHERE, default=DEFAULT_WORKSPACE):
            found[origin].append(number)
    return dict(found)
