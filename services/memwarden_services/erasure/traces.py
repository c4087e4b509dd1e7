"""Remove erased claims' words from where they were said, and from where they were repeated."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from memwarden.db.rows import ClaimRow, EffectRow, TurnRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger import versions
from memwarden.model.base import Span
from memwarden.model.ids import random_id
from memwarden_services.erasure import forgotten, masking, removal
from memwarden_services.erasure.masking import Quotes
from memwarden_services.erasure.removal import AMONG, FREE_TEXT, KEYWORDS, Versions

_SET_CONTENT = "UPDATE turns SET content = :text WHERE id = :id"
_TURNS = """
    SELECT t.*, s.workspace, EXISTS (SELECT 1 FROM work WHERE id = t.job_id) AS unread
    FROM turns AS t JOIN submissions AS s ON s.id = t.submission_id
"""


class _Turn(TurnRow):
    workspace: str
    unread: int


def clear_sources(tx: Transaction, erased: list[Versions]) -> None:
    """Call once the claims are deleted. What other claims rest on keeps its place."""
    own_turns = [claim["turn_id"] for claim in erased]
    quoted = tx.column(f"SELECT quote FROM turns WHERE id {AMONG}", ids=own_turns)
    for turn_id, start, end in filter(None, quoted):
        for turn in tx.select(_Turn, f"{_TURNS} WHERE t.id = :id", id=turn_id):
            _rewrite(tx, turn, [(start, end)], set())
    by_submission: dict[str, list[Versions]] = defaultdict(list)
    for claim in erased:
        by_submission[claim["submission_id"]].append(claim)
    for submission_id, own in by_submission.items():
        _clear_submission(tx, submission_id, own)


def own_words(db: Snapshot, workspace: str, erased: list[Versions], words: set[str]) -> set[str]:
    """Those of the words that no claim of the workspace has but the erased."""
    query = f"""
        SELECT text FROM claims
        WHERE workspace = :workspace AND id NOT {AMONG} AND {_holds_a_clue("text")}
    """

    def is_shared(word: str) -> bool:
        ids = [claim["id"] for claim in erased]
        texts = db.execute(query, workspace=workspace, ids=ids, clues=_patterns([word]))
        return any(word in masking.vocabulary(row) for row in texts)

    return {word for word in words if not is_shared(word)}


def clear_quotes(tx: Transaction, workspace: str, quotes: Quotes) -> None:
    """Such as an assistant's echo in another conversation, or a repeat that is still unread."""
    clues = _patterns(quotes.clues)
    turns = f"{_TURNS} WHERE s.workspace = :workspace AND {_holds_a_clue('t.content')}"
    for turn in tx.select(_Turn, turns, workspace=workspace, clues=clues):
        _rewrite(tx, turn, list(quotes.spans(turn["content"])), set())
    for place in FREE_TEXT:
        _change(tx, place, partial(masking.rewritten, change=quotes.blanked), workspace, clues)


def clear_keywords(tx: Transaction, workspace: str, words: set[str]) -> None:
    """A memory borrows keywords from its neighbours, and an edit saves them as its own."""
    for place in KEYWORDS if words else ():
        _change(tx, place, partial(_without_keywords, words=words), workspace, _patterns(words))


def clear_drafts(tx: Transaction, drafts: list[Versions], words: set[str]) -> None:
    """A memory that was drawn from an erased claim stays, but its first wording may quote it."""

    def blanked(text: str) -> str:
        return masking.blank(text, masking.word_spans(text, words))

    for claim in drafts:
        if (text := blanked(claim["claim_text"])) != claim["claim_text"]:
            tx.execute(_SET_CONTENT, text=text, id=claim["turn_id"])
            metadata = claim["metadata"] | {"title": blanked(claim["metadata"]["title"])}
            tx.update("proposals", claim["id"], claim_text=text, metadata=metadata)
        own = {"number": claim["number"], "text_hash": claim["text_hash"]}
        tx.execute("DELETE FROM facts WHERE claim = :number AND text_hash != :text_hash", **own)
        name = tx.value("SELECT name FROM subjects WHERE claim = :number", **own)
        if name and blanked(name) != name:
            tx.execute("UPDATE subjects SET name = NULL WHERE claim = :number", **own)
        versions = "SELECT * FROM effects WHERE target_id = :id"
        for effect in tx.select(EffectRow, versions, id=claim["memory_id"]):
            for values in (effect["before"], effect["after"]):
                for holder, name in ((values, "text"), (values.get("metadata", {}), "title")):
                    if name in holder:
                        holder[name] = blanked(holder[name])
            tx.execute(
                "UPDATE effects SET before = :before, after = :after WHERE number = :number",
                **effect,
            )


def quoting_ids(db: Snapshot, workspace: str, quotes: Quotes) -> list[str]:
    """The claims that may hold a quote, now or in an earlier version."""
    versions = "SELECT group_concat(json_extract(after, '$.text')) FROM effects"
    texts = f"c.claim_text || coalesce(({versions} WHERE target_id = c.memory_id), '')"
    return db.column(
        f"SELECT id FROM claims AS c WHERE workspace = :workspace AND {_holds_a_clue(texts)}",
        workspace=workspace,
        clues=_patterns(quotes.clues),
    )


def delete_turns(tx: Transaction, submission_ids: list[str]) -> None:
    versions.abandon(tx, submission_ids)
    removal.cancel_work(tx, f"submission_id {AMONG}", ids=submission_ids)
    tx.execute(f"UPDATE submissions SET ref = NULL WHERE id {AMONG}", ids=submission_ids)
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
    tx.execute(f"DELETE FROM dead_letters WHERE id {AMONG}", ids=submission_ids)


def _change(
    tx: Transaction,
    place: tuple[str, str, str],
    change: Callable[[object], object],
    workspace: str,
    clues: list[str],
) -> None:
    table, column, scope = place
    found = f"FROM {table} WHERE {scope} AND {_holds_a_clue(f'{table}.{column}')}"
    for rowid, old in tx.execute(
        f"SELECT rowid, {column} {found}", workspace=workspace, clues=clues
    ).fetchall():
        if (new := change(old)) != old:
            tx.execute(f"UPDATE {table} SET {column} = :new WHERE rowid = :id", new=new, id=rowid)


def _without_keywords(value: object, words: set[str]) -> object:
    if isinstance(value, dict):
        inner = {name: value[name] for name in ("metadata", "keywords") if name in value}
        return value | {name: _without_keywords(each, words) for name, each in inner.items()}
    if isinstance(value, list):
        return [keyword for keyword in value if words.isdisjoint(masking.vocabulary([keyword]))]
    return value


def _clear_submission(tx: Transaction, submission_id: str, erased: list[Versions]) -> None:
    turns = tx.select(_Turn, f"{_TURNS} WHERE s.id = :id", id=submission_id)
    kept = tx.select(ClaimRow, "SELECT * FROM claims WHERE submission_id = :id", id=submission_id)
    if not kept and not any(turn["unread"] for turn in turns):
        return delete_turns(tx, [submission_id])
    telltale = masking.vocabulary(text for claim in erased for text in claim["wordings"])
    telltale -= masking.vocabulary(text for c in kept for text in (c["text"], c["claim_text"]))
    for turn in turns:
        spans = [(c["span_start"], c["span_end"]) for c in erased if c["turn_id"] == turn["id"]]
        # In a turn that is still to be read, a shared word may belong to a claim of its own.
        _rewrite(tx, turn, spans, set() if turn["unread"] else telltale)
    return None


def _rewrite(tx: Transaction, turn: _Turn, spans: list[Span], words: set[str]) -> None:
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
        tx.execute(_SET_CONTENT, text=content, id=turn["id"])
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


def _patterns(clues: Iterable[str]) -> list[str]:
    """LIKE ignores case only in ASCII, so any other letter that has a case matches anything."""
    return [
        "%" + "".join(c if c.isascii() or c.upper() == c else "%" for c in clue[:24]) + "%"
        for clue in clues
    ]
