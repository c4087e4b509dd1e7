"""Fill a ledger: a thousand memories through its own operations, the rest as copies of their rows.

Each copy has a text, a vector and indexed words of its own. It has no journal to undo it by.
"""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from functools import cache

from memwarden.bus.messages import Registration, Verdict
from memwarden.db import schema
from memwarden.db.vectors import packed
from memwarden.ledger import (
    events,
    extractions,
    gate,
    registry,
    submissions,
    tokens,
    work,
    workspaces,
)
from memwarden.model.access import WorkspaceChange
from memwarden.model.claims import Traits
from memwarden.model.ids import digest
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden_services.launcher.core import open_ledger
from memwarden_services.recall import terms, word_index
from tests.benchmarks.speed import corpus
from tests.support.desk import whole_turns

_CHUNK, _ORIGINALS = 40, 1_000
_COPIED = {
    "submissions": "number id",
    "turns": "id submission_id job_id content",
    "proposals": "number id submission_id turn_id claim_text text_hash span_end",
    "memories": "number id text",
    "vectors": "number sequence vector",
    "accesses": "number",
    "subjects": "claim",
    "facts": "claim text_hash",
    "decisions": "number id proposal_id",
    "memory_words": "rowid text",
}
"""Each table's key, which in most is the claim's number, and its other columns that differ."""
_OWN = {
    **dict.fromkeys(("content", "claim_text", "text"), "c.text"),
    "text_hash": "c.text_hash",
    "span_end": "length(c.text)",
    "vector": "c.vector",
}


def seeded(folder, sizes):
    """A ledger file for each size. Those that the folder holds in today's format are reused."""
    tag = digest(schema.SCHEMA)[:8]
    paths = {size: folder / f"seeded-{size}-{tag}.db" for size in (_ORIGINALS, *sizes)}
    for size, path in paths.items():
        if not path.exists():
            listing, vectors = corpus.load(folder)
            texts, growing = listing["texts"][:size], folder / f"growing-{size}.db"
            for leftover in folder.glob(f"{growing.name}*"):
                leftover.unlink()
            if size == _ORIGINALS:
                known = dict(zip(texts, vectors, strict=False))
                asyncio.run(_grow(growing, known, corpus.load_embedder().name))
            else:
                _copy_rows(shutil.copy(paths[_ORIGINALS], growing), texts, vectors)
            growing.rename(path)
    return {size: paths[size] for size in sizes}


def _copy_rows(path, texts, vectors):
    @cache
    def tokens_of(word):
        return " ".join(word_index.token("default", term) for term in terms.indexed(word))

    def copy(at):
        text, words = texts[at], " ".join(filter(None, map(tokens_of, texts[at].split())))
        original, shift = at % _ORIGINALS + 1, at - at % _ORIGINALS
        return original, shift, text, digest(text)[:16], words, packed(vectors[at].tobytes())

    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF; BEGIN")
        # Their turns would be embedded for the search of what was said, while we measure.
        db.execute("DELETE FROM passages")
        later = db.execute(
            "SELECT type, name, sql FROM sqlite_master WHERE type IN ('index', 'trigger') "
            "AND sql NOT NULL"
        ).fetchall()
        for kind, name, _ in later:
            db.execute(f"DROP {kind} {name}")
        db.execute("CREATE TEMP TABLE copies (original, shift, text, text_hash, words, vector)")
        db.executemany(
            "INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?)", map(copy, range(_ORIGINALS, len(texts)))
        )
        for table, changed in _COPIED.items():
            _copy_table(db, table, changed.split())
        for _, _, sql in later:
            db.execute(sql)
        db.execute("UPDATE memory_counts SET size = ?", [len(texts)])
        db.execute("UPDATE counters SET value = ? WHERE name = 'sequence'", [len(texts)])
        db.execute("COMMIT")


def _copy_table(db, table, changed):
    values = {}
    for name, kind in [*db.execute(f"SELECT name, type FROM pragma_table_info('{table}')")]:
        shifted = (
            f"o.{name} + c.shift" if kind == "INTEGER" else f"o.{name} || printf('%x', c.shift)"
        )
        values[name] = _OWN.get(name, shifted) if name in changed else f"o.{name}"
    if table == "memory_words":
        values |= {"rowid": "o.original + c.shift", "text": "c.words", "labels": "''"}
    db.execute(f"CREATE TEMP TABLE originals AS SELECT {changed[0]} AS original, * FROM {table}")
    db.execute("CREATE INDEX temp.by_original ON originals (original)")
    db.execute(
        f"""
        INSERT INTO {table} ({", ".join(values)}) SELECT {", ".join(values.values())}
        FROM copies AS c CROSS JOIN originals AS o ON o.original = +c.original
        """
    )
    db.execute("DROP TABLE originals")


async def _grow(path, vectors, model):
    texts = list(vectors)
    async with open_ledger(path) as ledger:
        await ledger.maintain(lambda connection: connection.execute("PRAGMA synchronous = OFF"))
        await ledger.write(tokens.install_owner, "seeding")
        await ledger.write(
            workspaces.configure, "default", WorkspaceChange(policy="flow"), tokens.OWNER
        )
        for start in range(0, len(texts), _CHUNK):
            await ledger.write(_commit, texts[start : start + _CHUNK], vectors, model)
        await ledger.write(
            workspaces.configure, "default", WorkspaceChange(policy="careful"), tokens.OWNER
        )
        await ledger.write(lambda tx: events.mark_seen(tx, "nats", events.latest_id(tx)))


def _commit(tx, texts, vectors, model):
    stated = Submission(claims=[{"text": text, "confidence": 0.9} for text in texts])
    submissions.accept(
        tx, "default", prepare(stated, tokens.OWNER, datetime.now(UTC)), tokens.OWNER
    )
    for job in work.release(tx):
        for message in extractions.record(tx, whole_turns(job)).items:
            text = message.claim_text
            registration = Registration(
                proposal_id=message.id, text=text, model=model, vector=vectors[text].tobytes()
            )
            verdict = Verdict(traits=Traits(), sequence=registry.register(tx, registration))
            gate.apply_verdict(tx, message.model_copy(update={"verdict": verdict}))
