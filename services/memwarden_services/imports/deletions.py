"""After a sync, ask to forget the memories whose lines are no longer in their notes.

Chats are left alone: hosts clear away old transcripts by themselves, which takes nothing back.
"""

from memwarden.db.rows import ClaimRow, ImportInputRow, ImportRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import citations, claims, forgetting

REASON = "It is no longer in the notes that it was imported from."

_TURNS = """
    SELECT t.* FROM submissions AS s
    JOIN import_parts AS part ON part.submission_id = s.id JOIN turns AS t ON t.submission_id = s.id
    WHERE s.import_id IN (SELECT import_id FROM import_inputs WHERE source_id = :source_id)
        AND (part.format IN ('markdown', 'text', 'notion', 'csv', 'docx', 'xlsx')
            OR part.origin LIKE '%.md')
"""
_WAS_READ = "(t.seen_in IS :import_id OR s.import_id = :import_id)"
# What could not be read has not been deleted.
_FAILED = """EXISTS (
    SELECT 1 FROM import_failures AS f
    WHERE f.input_id = :input_id AND instr(part.origin || '/', f.origin || '/') = 1
)"""


def note_seen(tx: Transaction, file: ImportInputRow, fingerprint: str) -> None:
    tx.execute(
        """
        UPDATE turns SET seen_in = :import_id WHERE fingerprint = :fingerprint AND EXISTS (
            SELECT 1 FROM submissions AS s JOIN import_inputs AS n USING (import_id)
            WHERE s.id = turns.submission_id AND n.source_id = :source_id
        )
        """,
        import_id=file["import_id"],
        source_id=file["source_id"],
        fingerprint=fingerprint,
    )


def ask_to_forget(tx: Transaction, row: ImportRow, file: ImportInputRow) -> None:
    """Once for each deletion. A request is taken back when its line returns."""
    which = {"import_id": row["id"], "source_id": file["source_id"], "input_id": file["id"]}
    unread = tx.column(f"SELECT id FROM ({_TURNS} AND NOT {_WAS_READ} AND NOT {_FAILED})", **which)
    # An edit makes a new turn of a whole paragraph, so the other lines in it are looked for there.
    later = f"SELECT content FROM ({_TURNS} AND {_WAS_READ} AND t.id > :oldest)"
    written = _plain(" ".join(tx.column(later, **which, oldest=min(unread, default=None))))
    gone = set(unread)
    deleted = {
        memory["memory_id"]: memory
        for memory in _memories_from(tx, unread)
        if all(
            each["turn_id"] in gone
            and _plain(each["content"][each["span_start"] : each["span_end"]]) not in written
            for each in citations.origins(tx, memory["id"], memory["number"])
        )
    }
    asked = tx.column(
        "SELECT memory_id FROM forget_requests WHERE workspace = :name AND reason = :reason",
        name=row["workspace"],
        reason=REASON,
    )
    for memory_id in sorted(deleted.keys() - asked):
        forgetting.request(tx, deleted[memory_id], row["actor"], REASON)
    if others := set(asked) - deleted.keys():
        readable = tx.column(f"SELECT id FROM ({_TURNS} AND NOT {_FAILED})", **which)
        back = others.intersection(each["memory_id"] for each in _memories_from(tx, readable))
        tx.execute(
            """
            UPDATE forget_requests SET status = 'declined', reason = NULL
            WHERE memory_id IN (SELECT value FROM json_each(:ids))
            """,
            ids=sorted(back),
        )


def _memories_from(db: Snapshot, turn_ids: list[int]) -> list[ClaimRow]:
    made = db.select(
        ClaimRow,
        "SELECT c.* FROM json_each(:ids) AS t CROSS JOIN claims AS c ON c.turn_id = t.value",
        ids=turn_ids,
    )
    originals = (claims.original(db, claim) for claim in made)
    return [claim for claim in originals if claims.is_live_memory(db, claim)]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
