"""The two full-text indexes: of memories, and of what was said around them.

FTS5 is given tokens, each a hash of workspace and term. So a word's frequency is counted within
its workspace, the tokenizer has no say in what a word is, and the index holds no readable text.
"""

import hashlib
from collections.abc import Callable, Iterable
from datetime import date
from functools import lru_cache
from typing import Literal

import numpy as np
import structlog

from memwarden.db.transaction import Row, Snapshot, StorageError, Transaction
from memwarden.db.vectors import Numbers
from memwarden.ledger import links
from memwarden.ledger.graph import entities
from memwarden.ledger.graph.facts import OWNER_NAME
from memwarden.runtime.logs import describe_failure
from memwarden_services.recall import terms

Index = Literal["memory_words", "turn_words"]

PAST = "p"
"""Put before the tokens of a memory that is not current, so that it crowds out none that is."""

_MOST_IN_A_COMMIT = 2_000
_TURN_CHARS = 400

log = structlog.get_logger()


@lru_cache(maxsize=1 << 15)
def token(workspace: str, term: str) -> str:
    return hashlib.blake2b(f"{workspace} {term}".encode(), digest_size=6).hexdigest()


def postings(db: Snapshot, index: Index, sought: str, most: int = -1) -> Numbers:
    """The rows that hold a token, or all of several: the newest `most` of them."""
    found = db.value(
        f"""
        SELECT group_concat(rowid) FROM (
            SELECT rowid FROM {index} WHERE {index} MATCH :sought ORDER BY rowid DESC LIMIT :most
        )
        """,
        sought=sought,
        most=most,
    )
    return np.fromstring(found or "", np.int64, sep=",")


def frequency(db: Snapshot, sought: str, most: int) -> int:
    """How many memories hold a token, counting no further than `most`."""
    count: int = db.value(
        "SELECT count(*) FROM (SELECT 1 FROM memory_words WHERE memory_words MATCH :t LIMIT :most)",
        t=sought,
        most=most,
    )
    return count


def size(db: Snapshot, workspace: str) -> int:
    return db.value("SELECT size FROM memory_counts WHERE workspace = :name", name=workspace) or 0


def is_behind(db: Snapshot) -> bool:
    return bool(
        db.value("SELECT 1 FROM unindexed_memories UNION ALL SELECT 1 FROM unindexed_turns LIMIT 1")
    )


def catch_up(tx: Transaction) -> None:
    """Index what the triggers have noted, the latest first. It runs before each commit."""
    if not is_behind(tx):
        return
    due: list[tuple[Callable[[Transaction, int], None], int]]
    due = [(_index_memory, number) for number in _take(tx, "unindexed_memories", "number")]
    due += [(_index_turn, number) for number in _take(tx, "unindexed_turns", "id")]
    for index, number in due:
        try:
            index(tx, number)
        except StorageError:
            raise
        except Exception as error:  # noqa: BLE001 - one row must not fail all that share its commit
            log.error("a row was not indexed", number=number, failure=describe_failure(error))


def _take(tx: Transaction, table: str, column: str) -> list[int]:
    taken = tx.column(
        f"""
        DELETE FROM {table} WHERE {column} IN (
            SELECT DISTINCT {column} FROM {table} ORDER BY rowid DESC LIMIT {_MOST_IN_A_COMMIT}
        ) RETURNING {column}
        """
    )
    return sorted(set(taken))


def _index_memory(tx: Transaction, number: int) -> None:
    memory = tx.row(
        """
        SELECT m.*, p.entity_id, p.speaker, p.kind, p.temporal_context, t.said_at
        FROM memories AS m JOIN proposals AS p ON p.number = m.number
        JOIN turns AS t ON t.id = p.turn_id WHERE m.number = :number
        """,
        number=number,
    )
    if memory is None:
        return
    own = terms.indexed(memory["text"])
    columns = {
        "text": own,
        "names": _names(tx, memory),
        "labels": sorted({*terms.indexed(_labels(tx, memory))} - {*own}),
        "dates": _dates(memory),
    }
    prefix = "" if memory["state"] == "live" and not memory["stale"] else PAST
    tx.execute(
        """
        REPLACE INTO memory_words (rowid, text, names, labels, dates)
        VALUES (:number, :text, :names, :labels, :dates)
        """,
        number=number,
        **{name: _tokens(memory["workspace"], found, prefix) for name, found in columns.items()},
    )


def _names(db: Snapshot, memory: Row) -> list[str]:
    entity = entities.current(db, memory["entity_id"])
    speaker = terms.indexed(memory["speaker"] or "")
    subject = terms.indexed(" ".join([entity["name"], *entity["aliases"]]))
    owner = [terms.OWNER] if entity["name"] == OWNER_NAME else []
    return sorted({*speaker, *subject, *owner, *map(terms.as_speaker, speaker)})


def _labels(db: Snapshot, memory: Row) -> str:
    described = links.enriched(db, memory["id"], memory["metadata"])
    # A claim without tags is tagged with its kind, which says nothing about it.
    tags = [tag for tag in described.tags if tag != memory["kind"]]
    title = described.title.rpartition(" ")[0] if described.title.endswith("…") else described.title
    return " ".join([title, *described.keywords, *described.themes, *tags, described.repo or ""])


def _dates(memory: Row) -> list[str]:
    days = (memory["said_at"], memory["temporal_context"]["start"])
    return sorted({t for day in days if day for t in terms.of_day(date.fromisoformat(day[:10]))})


def _index_turn(tx: Transaction, turn_id: int) -> None:
    """Words that gave a claim are left out. They count once it is committed, as the memory's."""
    turn = tx.row(
        """
        SELECT t.content, s.workspace
        FROM turns AS t JOIN submissions AS s ON s.id = t.submission_id WHERE t.id = :id
        """,
        id=turn_id,
    )
    if turn is None:
        return
    rest = turn["content"]
    spans = tx.execute("SELECT span_start, span_end FROM proposals WHERE turn_id = :id", id=turn_id)
    for start, end in spans:
        rest = f"{rest[:start]}{' ' * (end - start)}{rest[end:]}"
    # The end of a long turn is what the next one answers.
    found = {*terms.indexed(" ".join(rest.split())[-_TURN_CHARS:])}
    tx.execute(
        "REPLACE INTO turn_words (rowid, text) VALUES (:id, :text)",
        id=turn_id,
        text=_tokens(turn["workspace"], sorted(found)),
    )


def _tokens(workspace: str, found: Iterable[str], prefix: str = "") -> str:
    return " ".join(prefix + token(workspace, term) for term in found)
