"""Delete rows together with all that hangs on them, and find text that no foreign key leads to."""

from collections.abc import Sequence

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import risk, work
from memwarden.ledger.graph import entities

AMONG = "IN (SELECT value FROM json_each(:ids))"

OTHER_SIDES = """
    +workspace != :name AND batch_id IN (
        SELECT batch_id FROM decisions WHERE workspace = :name AND proposal_id IS NULL
    )
"""
"""The decisions in other workspaces by which memories were copied or moved to or from `:name`."""
_SHADOWS = ("data", "idx", "content", "docsize", "config")


class Versions(ClaimRow):
    wordings: set[str]
    """All that the claim has ever said."""


def delete_claims(tx: Transaction, proposal_ids: Sequence[str]) -> None:
    """Destroy proposals with their memories and versions. Their sources stay as they are."""
    ids = list(proposal_ids)
    numbers = tx.column(f"SELECT number FROM proposals WHERE id {AMONG}", ids=ids)
    opposed = tx.column(
        f"DELETE FROM conflicts WHERE proposal_id {AMONG} RETURNING other_id", ids=ids
    )
    near = tx.column(f"DELETE FROM neighbours WHERE number {AMONG} RETURNING other", ids=numbers)
    tx.execute(f"DELETE FROM conflicts WHERE {_pairs('proposal_id', 'other_id')}", a=opposed, b=ids)
    tx.execute(f"DELETE FROM neighbours WHERE {_pairs('number', 'other')}", a=near, b=numbers)
    _close_decisions(tx, ids)
    tx.execute(f"UPDATE import_items SET history_of = NULL WHERE history_of {AMONG}", ids=ids)
    delete(tx, "proposals", f"id {AMONG}", ids=ids)
    cancel_work(tx, f"id {AMONG}", ids=ids)
    for other_id in set(opposed):
        risk.reassess(tx, other_id, card_changed=True)


def cancel_work(tx: Transaction, condition: str, **parameters: object) -> None:
    """A result that arrives for work that is no longer pending is dropped as a repeat."""
    tx.execute(f"DELETE FROM work WHERE state = 'failed' AND {condition}", **parameters)
    for work_id in tx.column(f"SELECT id FROM work WHERE {condition}", **parameters):
        work.requeue_dependants(tx, work_id)
        work.complete(tx, work_id)


def delete(tx: Transaction, table: str, condition: str, **parameters: object) -> None:
    """Rows that need these go too; rows that merely point at them let go."""
    if not tx.value(f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1", **parameters):
        return
    if "id" in columns_of(tx, table):
        _forget_versions(tx, table, condition, parameters)
    for child, own, key, needs in _references_to(tx, table):
        refers = f'"{own}" IN (SELECT "{key}" FROM {table} WHERE {condition})'
        if needs:
            delete(tx, child, refers, **parameters)
        else:
            tx.execute(f'UPDATE {child} SET "{own}" = NULL WHERE {refers}', **parameters)
    tx.execute(f"DELETE FROM {table} WHERE {condition}", **parameters)


def tables(db: Snapshot) -> list[str]:
    """Without SQLite's own, and those behind a full-text index."""
    listed = db.execute(
        "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    ).fetchall()
    indexes = [name for name, sql in listed if sql.startswith("CREATE VIRTUAL")]
    shadows = {f"{index}_{part}" for index in indexes for part in _SHADOWS}
    return [name for name, _ in listed if name not in shadows]


def columns_of(db: Snapshot, table: str) -> list[str]:
    return db.column("SELECT name FROM pragma_table_info(:table)", table=table)


def _references_to(db: Snapshot, table: str) -> list[tuple[str, str, str, bool]]:
    return db.execute(
        """
        SELECT
            t.name AS child, f."from" AS own,
            coalesce(f."to", (SELECT name FROM pragma_table_info(:table) WHERE pk)) AS key,
            c."notnull" OR c.pk OR f.on_delete = 'CASCADE' AS needs
        FROM sqlite_master AS t
        JOIN pragma_foreign_key_list(t.name) AS f
        JOIN pragma_table_info(t.name) AS c ON c.name = f."from"
        WHERE t.type = 'table' AND f."table" = :table
        """,
        table=table,
    ).fetchall()


def _forget_versions(tx: Transaction, table: str, condition: str, parameters: Row) -> None:
    decisions = tx.column(
        f"""
        DELETE FROM effects
        WHERE target_id IN (SELECT CAST(id AS TEXT) FROM {table} WHERE {condition})
            AND target_table = '{table}'
        RETURNING decision
        """,
        **parameters,
    )
    ids = list(set(decisions))
    tx.execute(
        f"UPDATE decisions SET reason = NULL, fingerprint = NULL WHERE number {AMONG}", ids=ids
    )
    # An undone cluster decision still holds its draft, with the words of every member.
    undone = f"SELECT number FROM decisions WHERE number {AMONG} AND undone_at IS NOT NULL"
    tx.execute(f"DELETE FROM effects WHERE decision IN ({undone})", ids=ids)
    tx.execute(f"UPDATE decisions SET details = '{{}}' WHERE number IN ({undone})", ids=ids)


def _close_decisions(tx: Transaction, ids: list[str]) -> None:
    """Who decided what and when stays on record. Undoing it would need the claim."""
    tx.execute(
        f"""
        UPDATE decisions SET reason = NULL, details = '{{}}', fingerprint = NULL, erased_at = :now
        WHERE proposal_id {AMONG}
        """,
        ids=ids,
    )
    memory_ids = tx.column(f"SELECT memory_id FROM claims WHERE id {AMONG}", ids=ids)
    tx.execute(
        f"""
        UPDATE decisions SET erased_at = :now WHERE number IN (
            SELECT d.number FROM decisions AS d CROSS JOIN effects AS e ON e.decision = d.number
            WHERE d.workspace IN (SELECT workspace FROM proposals WHERE id {AMONG}) AND (
                json_extract(before, '$.duplicate_of') {AMONG}
                OR json_extract(before, '$.superseded_by') {AMONG}
            )
        )
        """,
        ids=[*ids, *filter(None, memory_ids)],
    )


def _pairs(first: str, second: str) -> str:
    each = "IN (SELECT value FROM json_each"
    return f"{first} {each}(:a)) AND +{second} {each}(:b))"


_OWN = "workspace = :workspace"
_OF_IMPORT = f"import_id IN (SELECT id FROM imports WHERE {_OWN})"
_OF_SUBMISSION = f"submission_id IN (SELECT id FROM submissions WHERE {_OWN})"
_OF_PROPOSAL = f"number IN (SELECT number FROM proposals WHERE {_OWN})"
_OF_PALACE = f"target_id IN (SELECT id FROM palaces WHERE {_OWN})"

_TITLES = (
    ("import_parts", "title", _OF_SUBMISSION),
    ("import_failures", "conversation", _OF_IMPORT),
)
FREE_TEXT = (
    *_TITLES,
    ("decisions", "reason", _OWN),
    ("forget_requests", "reason", _OWN),
    ("submissions", "labels", _OWN),
    ("hold_rules", "reason", _OWN),
    ("dead_letters", "body", _OWN),
    ("dead_letters", "raw", _OWN),
    ("turns", "excerpt", _OF_SUBMISSION),
    ("turns", "reasoning", _OF_SUBMISSION),
    (
        "proposals",
        "reasoning",
        f"{_OWN} AND (SELECT reasoning NOT NULL FROM turns WHERE id = turn_id)",
    ),
    ("import_parts", "details", _OF_SUBMISSION),
    ("import_parts", "origin", _OF_SUBMISSION),
    ("import_failures", "origin", _OF_IMPORT),
    ("import_items", "new_text", _OF_PROPOSAL),
    ("import_items", "record", _OF_PROPOSAL),
    ("working_states", "content", _OWN),
    ("palaces", "plan", _OWN),
    ("effects", "before", _OF_PALACE),
    ("effects", "after", _OF_PALACE),
)
"""Columns that may quote any claim: the table, the column, and how to find a workspace's rows."""
_OF_DECISION = f"decision IN (SELECT number FROM decisions WHERE {_OWN})"
KEYWORDS = (
    ("memories", "metadata", _OWN),
    ("proposals", "metadata", _OWN),
    ("links", "keywords", _OF_DECISION),
    ("effects", "before", _OF_DECISION),
    ("effects", "after", _OF_DECISION),
)
"""Likewise, the columns that hold other claims' keywords."""


def clear_labels(tx: Transaction, submission_ids: list[str]) -> None:
    """Drop what describes these submissions, since it may sum up the claim that is going."""
    for change in ("import_parts SET title = NULL, details = NULL", "turns SET about = NULL"):
        tx.execute(f"UPDATE {change} WHERE submission_id {AMONG}", ids=submission_ids)


def clear_titles(tx: Transaction, workspace: str, titles: list[str]) -> None:
    """A conversation can be many submissions, of several imports, and each has its title."""
    if titles:
        for table, column, scope in _TITLES:
            tx.execute(
                f"UPDATE {table} SET {column} = NULL WHERE {column} {AMONG} AND {scope}",
                workspace=workspace,
                ids=titles,
            )


def prune(tx: Transaction, workspace: str) -> None:
    """Drop the names that only erased claims gave."""
    entities.forget(tx, workspace)
    tx.execute(
        """
        DELETE FROM perspectives WHERE workspace = :workspace AND id NOT IN (
            SELECT perspective_id FROM claims WHERE workspace = :workspace AND memory_id IS NOT NULL
        )
        """,
        workspace=workspace,
    )
    tx.execute(
        """
        DELETE FROM repos WHERE workspace = :workspace AND name NOT IN (
            SELECT coalesce(json_extract(metadata, '$.repo'), '') FROM memories
            WHERE workspace = :workspace
        )
        """,
        workspace=workspace,
    )
