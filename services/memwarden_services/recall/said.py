"""Search the stored turns themselves, whether or not a claim came of them."""

import numpy as np

from memwarden.db.paging import LAST, Window
from memwarden.db.rows import ClaimRow, TurnRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.db.vectors import Vector
from memwarden.language.protocols import Embedder
from memwarden.ledger import claims, workspaces
from memwarden.model.base import Span
from memwarden.model.said import SaidResults, SaidTurn, TurnClaim
from memwarden_services.recall import passages, ranking, terms
from memwarden_services.recall.answers import expected_by
from memwarden_services.recall.embeddings import Meaning
from memwarden_services.recall.query import MAX_TERMS, Query, parse, parts_of
from memwarden_services.recall.when import THEN, Days

_K1, _B = 1.2, 0.5
_MEANING, _SPEAKER, _TIME = 1.5, 0.3, 0.35
_BESIDE = {-1: 0.55, 1: 0.35}
"""The share that a turn gains of the one before it, which it may answer, and of the next."""
_RELATED = 0.2
_CLEARED_AT_ONCE = 500

_UNCLAIMED = "NOT EXISTS (SELECT 1 FROM proposals WHERE turn_id = t.id)"
_STORED = f"""
    FROM passages AS x CROSS JOIN turns AS t ON t.id = x.turn_id
    WHERE x.workspace = :workspace AND x.turn_id NOT NULL AND (NOT :skipped OR {_UNCLAIMED})
"""


class _Turns:
    """All of a workspace's turns as arrays, in the order in which they were stored."""

    def __init__(self, db: Snapshot, workspace: str, model: str, *, skipped: bool) -> None:
        self.rows = rows = db.rows(
            f"""
            SELECT t.id, t.submission_id, t.speaker, substr(t.said_at, 1, 10) AS day,
                coalesce(x.words, x'') AS words, iif(x.model = :model, x.vectors, x'') AS vectors
            {_STORED} ORDER BY x.turn_id
            """,
            workspace=workspace,
            model=model,
            skipped=skipped,
        )
        self.words = np.frombuffer(b"".join(row["words"] for row in rows), np.uint32)
        self.lengths = np.array([len(row["words"]) // 4 for row in rows], np.int64)
        self.owners = np.repeat(np.arange(len(rows)), self.lengths)
        self.embedded = [place for place, row in enumerate(rows) if row["vectors"]]
        names = {row["speaker"] for row in rows}
        self.names = {name: {*terms.indexed(name or "")} for name in names}

    def scores(self, query: Query, meaning: Meaning | None) -> Vector:
        """0 for a turn that has neither a word nor the sense of the query."""
        words, close = self._bm25(query), np.zeros(len(self.rows))
        if meaning:
            blobs = [self.rows[place]["vectors"] for place in self.embedded]
            close[self.embedded] = passages.closeness(meaning, blobs)
        named = {name for name, own in self.names.items() if not own.isdisjoint(query.speakers)}
        speaks = np.array([row["speaker"] in named for row in self.rows])
        days = {
            day: max((asked.fit(Days.of(day), None) for asked in query.days), default=0)
            for day in {row["day"] for row in self.rows}
        }
        time = np.array([days[row["day"]] for row in self.rows])
        own = np.asarray(words + _MEANING * close, np.float32)
        score = own + self._from_beside(own) + _SPEAKER * speaks + _TIME * time
        matches = (words > 0) | (close >= _RELATED)
        if query.only_who_or_when:
            matches = time >= THEN if query.days else speaks | matches
        return np.asarray(score * matches, np.float32)

    def _bm25(self, query: Query) -> Vector:
        """As a share of what a turn with each of the query's words would get."""
        size, score, whole = len(self.rows), np.zeros(len(self.rows), np.float32), 1e-9
        damping = _K1 * (1 - _B + _B * self.lengths / max(self.lengths.mean(), 1))
        for term in passages.hashed(list(query.words)[:MAX_TERMS]):
            counts = np.bincount(self.owners[self.words == term], minlength=size)
            whole += (rarity := ranking.rarity(int(np.count_nonzero(counts)), size))
            score += rarity * counts * (_K1 + 1) / (counts + damping)
        return score / np.float32(whole)

    def _from_beside(self, own: Vector) -> Vector:
        talk = np.array([row["submission_id"] for row in self.rows])
        gained = np.zeros_like(own)
        for step, share in _BESIDE.items():
            # What the turn has itself gains it nothing, or a lone turn would always lose.
            more = np.maximum(np.roll(own, -step) - own, 0)
            gained += share * more * (np.roll(talk, -step) == talk)
        return gained


def search(
    db: Snapshot,
    workspace: str,
    text: str,
    window: Window,
    model: Embedder | None,
    *,
    skipped: bool,
) -> SaidResults:
    turns = _Turns(db, workspace, model.name if model else passages.NO_MODEL, skipped=skipped)
    (start,) = window.after(0)
    if not turns.rows:
        return SaidResults(items=[])
    spoken = {term for own in turns.names.values() for term in own}
    today = workspaces.local_time(db, workspace, db.now).date()
    queries = [parse(part, today, spoken.__contains__) for part in parts_of(text)]
    meanings = [each.meaning if (each := expected_by(q, model)) else None for q in queries]
    by_part = np.stack([turns.scores(*each) for each in zip(queries, meanings, strict=True)])
    scores, end = by_part.max(axis=0), start + window.limit
    order = np.argsort(scores, kind="stable")[::-1][: np.count_nonzero(scores)]
    items = []
    for place in order[start:end]:
        row, part = turns.rows[place], int(by_part[:, place].argmax())
        turn = db.get(TurnRow, id=row["id"])
        span = _best_passage(turn["content"], row["vectors"], queries[part], meanings[part])
        items.append(_shown(db, turn, span, round(float(scores[place]), 4)))
    return SaidResults(
        items=items,
        next_cursor=str(end) if len(order) > end else None,
        degraded=len(turns.embedded) < len(turns.rows),
    )


def latest(db: Snapshot, workspace: str, window: Window, *, skipped: bool) -> SaidResults:
    rows = db.select(
        TurnRow,
        f"SELECT t.* {_STORED} AND x.turn_id < :after ORDER BY x.turn_id DESC LIMIT :limit",
        workspace=workspace,
        skipped=skipped,
        after=window.after(LAST)[0],
        limit=window.fetch,
    )
    page = window.page(rows, lambda turn: _shown(db, turn, (0, len(turn["content"]))), "id")
    return SaidResults(**dict(page))


def retention(db: Snapshot) -> list[Row]:
    return db.rows("SELECT name, keep_turns_days FROM workspaces WHERE keep_turns_days NOT NULL")


def outdated(db: Snapshot, name: str, keep_turns_days: int) -> list[int]:
    """Turns that gave no claim, and have been stored for longer than their workspace keeps them."""
    return db.column(
        f"""
        SELECT t.id {_STORED} AND (
            SELECT julianday(:now) - julianday(finished_at) FROM submissions
            WHERE id = t.submission_id AND status = 'done'
        ) >= :days
        LIMIT {_CLEARED_AT_ONCE}
        """,
        workspace=name,
        days=keep_turns_days,
        skipped=True,
    )


def clear(tx: Transaction, turn_ids: list[int]) -> None:
    """The row stays, so that a sync still knows the turn and does not bring it back."""
    tx.execute(
        f"""
        UPDATE turns AS t SET content = '', about = NULL, excerpt = NULL, reasoning = NULL
        WHERE id IN (SELECT value FROM json_each(:ids)) AND {_UNCLAIMED}
        """,
        ids=turn_ids,
    )


def _best_passage(text: str, vectors: bytes, query: Query, meaning: Meaning | None) -> Span:
    spans = passages.spans(text)
    shared = [query.words.keys() & terms.indexed(text[start:end]) for start, end in spans]
    scores = np.array([len(words) / max(len(query.words), 1) for words in shared])
    if meaning and len(vectors) == len(spans) * len(meaning.vector):
        scores += _MEANING * passages.cosines(meaning, vectors)
    return spans[int(scores.argmax())]


def _shown(db: Snapshot, turn: TurnRow, span: Span, score: float | None = None) -> SaidTurn:
    made = db.select(ClaimRow, "SELECT * FROM claims WHERE turn_id = :id", id=turn["id"])
    standing = [claims.original(db, claim) for claim in made]
    return SaidTurn(
        **turn,
        text=turn["content"],
        span=span,
        claims=[TurnClaim(**dict(claim) | {"id": claims.public_id(claim)}) for claim in standing],
        score=score,
    )
