"""Remove erased claims' words from where they were said, and from where they were repeated."""

from collections import defaultdict

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.ledger import claims
from memwarden.model.base import Span
from memwarden.model.ids import random_id
from memwarden_services.erasure import forgotten, masking, removal
from memwarden_services.erasure.masking import Quotes
from memwarden_services.erasure.removal import AMONG, FREE_TEXT

_TURNS = """
    SELECT t.*, s.workspace, EXISTS (SELECT 1 FROM work WHERE id = t.job_id) AS unread
    FROM turns AS t JOIN submissions AS s ON s.id = t.submission_id
"""


def clear_sources(tx: Transaction, erased: list[Row]) -> None:
    """Call once the claims are deleted. What other claims rest on keeps its place."""
    by_submission: dict[str, list[Row]] = defaultdict(list)
    for claim in erased:
        by_submission[claim["submission_id"]].append(claim)
    for submission_id, own in by_submission.items():
        _clear_submission(tx, submission_id, own)


def clear_quotes(tx: Transaction, workspace: str, quotes: Quotes) -> None:
    """Such as an assistant's echo in another conversation, or a repeat that is still unread."""
    turns = f"{_TURNS} WHERE s.workspace = :workspace AND {_holds_a_clue('t.content')}"
    for turn in tx.rows(turns, workspace=workspace, clues=_patterns(quotes)):
        _rewrite(tx, turn, list(quotes.spans(turn["content"])), set())
    for table, column, scope in FREE_TEXT:
        rows = tx.rows(
            f"SELECT rowid AS place, {column} FROM {table} "
            f"WHERE {scope} AND {_holds_a_clue(f'{table}.{column}')}",
            workspace=workspace,
            clues=_patterns(quotes),
        )
        for row in rows:
            tx.execute(
                f"UPDATE {table} SET {column} = :value WHERE rowid = :place",
                value=quotes.blanked(row[column]),
                place=row["place"],
            )


def claims_quoting(db: Snapshot, workspace: str, quotes: Quotes) -> list[str]:
    both = "c.text || ' ' || c.claim_text"
    rows = db.select(
        ClaimRow,
        f"SELECT * FROM claims AS c WHERE workspace = :workspace AND {_holds_a_clue(both)}",
        workspace=workspace,
        clues=_patterns(quotes),
    )
    return [
        claims.public_id(row)
        for row in rows
        if quotes.found_in(row["text"]) or quotes.found_in(row["claim_text"])
    ]


def delete_turns(tx: Transaction, submission_ids: list[str]) -> None:
    removal.cancel_work(tx, f"submission_id {AMONG}", ids=submission_ids)
    tx.execute(
        f"""
        INSERT OR IGNORE INTO forgotten (digest, workspace)
        SELECT t.fingerprint, s.workspace
        FROM submissions AS s JOIN turns AS t ON t.submission_id = s.id
        WHERE s.id {AMONG} AND t.fingerprint IS NOT NULL
        """,
        ids=submission_ids,
    )
    removal.delete(tx, "turns", f"submission_id {AMONG}", ids=submission_ids)


def _clear_submission(tx: Transaction, submission_id: str, erased: list[Row]) -> None:
    turns = tx.rows(f"{_TURNS} WHERE s.id = :id", id=submission_id)
    kept = tx.rows(
        "SELECT text, claim_text FROM claims WHERE submission_id = :id", id=submission_id
    )
    if not kept and not any(turn["unread"] for turn in turns):
        return delete_turns(tx, [submission_id])
    telltale = masking.vocabulary(text for claim in erased for text in claim["wordings"])
    telltale -= masking.vocabulary(text for claim in kept for text in claim.values())
    for turn in turns:
        spans = [(c["span_start"], c["span_end"]) for c in erased if c["turn_id"] == turn["id"]]
        # In a turn that is still to be read, a shared word may belong to a claim of its own.
        _rewrite(tx, turn, spans, set() if turn["unread"] else telltale)
    return None


def _rewrite(tx: Transaction, turn: Row, spans: list[Span], words: set[str]) -> None:
    in_use = tx.execute(
        "SELECT span_start, span_end FROM proposals WHERE turn_id = :id", id=turn["id"]
    ).fetchall()
    # The extractor would take blocks for text.
    filler = " " if turn["unread"] else masking.BLOCK
    content = masking.blank(turn["content"], spans, but=in_use, filler=filler)
    content = masking.blank(content, masking.word_spans(content, words))
    if content == turn["content"]:
        return
    job_id = tx.value("SELECT job_id FROM turns WHERE id = :id", id=turn["id"])
    if turn["fingerprint"]:
        forgotten.add(tx, turn["workspace"], turn["fingerprint"])
    if masking.is_blank(content) and not in_use:
        removal.delete(tx, "turns", "id = :id", id=turn["id"])
    else:
        tx.execute("UPDATE turns SET content = :text WHERE id = :id", text=content, id=turn["id"])
    if turn["unread"]:
        _read_again(tx, job_id)


def _read_again(tx: Transaction, job_id: str) -> None:
    """An extractor may hold the old words. Under a new id, its result is no longer pending."""
    job = {"old": job_id, "new": random_id("job")}
    if tx.execute("UPDATE turns SET job_id = :new WHERE job_id = :old", **job).rowcount:
        tx.execute("UPDATE work SET id = :new, state = 'due' WHERE id = :old", **job)
    else:
        removal.cancel_work(tx, "id = :old", **job)


def _holds_a_clue(column: str) -> str:
    return f"EXISTS (SELECT 1 FROM json_each(:clues) AS clue WHERE {column} LIKE clue.value)"


def _patterns(quotes: Quotes) -> list[str]:
    """LIKE ignores case only in ASCII, so any other letter that has a case matches anything."""
    return [
        "%" + "".join(c if c.isascii() or c.upper() == c else "%" for c in clue[:24]) + "%"
        for clue in quotes.clues
    ]
