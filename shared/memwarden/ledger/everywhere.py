"""Memories that a person approved in one project, to hold in every project.

Each stays where it was said, and `default`, which every project reads, borrows it.
"""

from collections import defaultdict

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import claims
from memwarden.model.access import DEFAULT_WORKSPACE, Caller
from memwarden.model.claims import Finding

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


def mark_conflicts(tx: Transaction, claim: ClaimRow, findings: list[Finding]) -> bool:
    """Note those of the findings that are conflicts with such a memory of another workspace."""
    found = False
    for finding in (each for each in findings if each.relation.is_conflict):
        other_id, _, text_hash = finding.id.partition("@")
        other = claims.find(tx, other_id)
        if other is None or other["workspace"] == claim["workspace"]:
            continue
        if other["number"] in lent_to(tx, DEFAULT_WORKSPACE).get(other["workspace"], ()):
            found = True
            tx.execute(
                "REPLACE INTO conflicts_elsewhere VALUES (:claim, :own_hash, :other, :text_hash)",
                claim=claim["number"],
                own_hash=claim["text_hash"],
                other=other["number"],
                text_hash=text_hash,
            )
    return found


def opposing(db: Snapshot, claim: ClaimRow) -> list[ClaimRow]:
    """Those that conflict with the claim, as both are now worded."""
    return db.select(
        ClaimRow,
        """
        SELECT other.* FROM conflicts_elsewhere AS x
        CROSS JOIN memories AS m ON m.number = x.other
        CROSS JOIN claims AS other ON other.number = x.other AND other.text_hash = x.other_text_hash
        WHERE x.claim = :number AND x.text_hash = :text_hash
            AND other.state = 'live' AND json_extract(m.metadata, '$.everywhere')
        """,
        number=claim["number"],
        text_hash=claim["text_hash"],
    )


def warnings(db: Snapshot, claim: ClaimRow, viewer: Caller) -> list[str]:
    """For the claim's card. They are never stored, so that an erase leaves none behind."""
    found = []
    for other in opposing(db, claim) if viewer.may_enter(DEFAULT_WORKSPACE) else ():
        command = f"memwarden forget {other['memory_id']} -w {other['workspace']}"
        remedy = f" To end that: `{command}`." * viewer.reviews_everything
        found.append(f"In every project, this holds: “{other['text']}”.{remedy}")
    return found
