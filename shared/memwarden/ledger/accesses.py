"""Count each use of a memory. Its relevance is worked out from that whenever it is read."""

from collections.abc import Mapping

from memwarden.db.transaction import Transaction

RELEVANCE = """coalesce((
    SELECT relevance(m.store, a.count, julianday(:now) - julianday(a.last_at))
    FROM accesses AS a WHERE a.number = m.number
), 1.0)"""
"""Of a memory `m`. Every connection knows `decay.relevance` by that name."""


def record(tx: Transaction, counts: Mapping[str, int]) -> None:
    """Takes counts by memory id."""
    tx.execute(
        """
        INSERT INTO accesses
        SELECT m.number, used.value, :now
        FROM json_each(:counts) AS used CROSS JOIN memories AS m WHERE m.id = used.key
        ON CONFLICT DO UPDATE SET count = count + excluded.count, last_at = :now
        """,
        counts=dict(counts),
    )
