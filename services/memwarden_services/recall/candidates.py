"""The first pass of a search: gather a few hundred memories that are worth scoring."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from operator import attrgetter

import numpy as np

from memwarden.db.transaction import Row, Snapshot
from memwarden.db.vectors import Numbers, unpacked
from memwarden.language.protocols import Embedder
from memwarden.ledger import claims
from memwarden.model.lifecycle import ClaimState
from memwarden_services.recall import passages, ranking, terms, word_index
from memwarden_services.recall.answers import begin_expecting
from memwarden_services.recall.query import MAX_TERMS, Query
from memwarden_services.recall.ranking import Candidate, Place, Sought
from memwarden_services.recall.when import Days

# A word that more memories have is looked up in the newest of them, and together with the other
# common words. Among the candidates it counts in full.
_MOST_POSTINGS = 2_000
_MOST_COUNTED = 10_000
_HINT = 1.5
"""What the right speaker or time counts for in the first pass, beside a word's rarity."""
_OVERSAMPLING = 5
_LOOKED_AT = 6
"""So many of the closest are asked whether they look like an answer."""


@dataclass(frozen=True)
class Scope:
    """The memories that a search may return."""

    workspace: str
    condition: str
    values: Row
    past: bool
    narrowed: bool
    borrowed: dict[str, list[int]]
    """Memories of other workspaces that hold here too, by their workspace."""


class Finder:
    def __init__(self, db: Snapshot, scope: Scope, query: Query, model: Embedder | None) -> None:
        self._db, self._scope, self._days = db, scope, query.days
        self._postings: dict[str, Numbers] = {}
        expecting = begin_expecting(query, model)
        self.sought = self._translate(query)
        self._expected = expecting()
        self._meaning = meaning = self._expected.meaning if self._expected else None
        self._long = passages.of_long_memories(db, scope.workspace, model) if model else {}
        self._scan = (
            db.index.scan(scope.workspace, meaning.model, meaning.vector) if meaning else None
        )

    def gather(self, depth: int) -> tuple[list[Candidate], dict[Place, list[str]]]:
        """The best `depth` by each measure, the memories beside them, and their turns' asides."""
        seeds = self._seeds(depth)
        turns = self._db.execute(
            """
            SELECT t.id, t.submission_id, t.position, w.text
            FROM turns AS t CROSS JOIN turn_words AS w ON w.rowid = t.id
            WHERE t.id IN (
                SELECT near.id FROM json_each(:seeds) AS seed
                CROSS JOIN surrounding_turns AS near ON near.number = seed.value
            )
            """,
            seeds=seeds,
        ).fetchall()
        places = {turn_id: (submission, position) for turn_id, submission, position, _ in turns}
        beside = self._in_turns(places)[: 6 * depth]
        asides = {places[turn_id]: text.split() for turn_id, _, _, text in turns}
        found = self._load({*seeds, *beside}, places)
        for origin, numbers in self._scope.borrowed.items():
            found += self._load(set(numbers), {}, origin)
        return found, asides

    def best_fit(self, candidates: list[Candidate]) -> float | None:
        """How much any of them looks like an answer; None if their meaning is not known."""
        known = (each for each in candidates if each.closeness is not None)
        closest = [each.number for each in nlargest(_LOOKED_AT, known, attrgetter("closeness"))]
        if self._expected is None or not closest:
            return None
        if self._expected.is_small_talk:
            return 0
        whole = self._db.column(
            "SELECT vector FROM json_each(:ns) CROSS JOIN vectors ON number = value AND model = :m",
            ns=closest,
            m=self._expected.whole.model,
        )
        size = len(self._expected.keywords)
        rows = [unpacked(blob)[None] for blob in whole]
        rows += [passages.rows(self._long[n], size) for n in closest if n in self._long]
        return self._expected.fit(np.concatenate(rows)) if rows else None

    def _translate(self, query: Query) -> Sought:
        size = word_index.size(self._db, self._scope.workspace)
        tokens = [self._token(term) for term in query.words]
        rarities = {token: ranking.rarity(self._frequency(token), size) for token in tokens}
        # Of a long query, keep the words that can find something.
        tokens.sort(key=lambda token: (not len(self._having(token)), -rarities[token]))
        return Sought(
            rarity={token: rarities[token] for token in tokens[:MAX_TERMS]},
            speakers={*map(self._token, query.speakers)},
            dates={self._token(term) for days in query.days for term in days.terms()},
            only_who_or_when=query.only_who_or_when,
        )

    def _seeds(self, depth: int) -> list[int]:
        if not self._scope.narrowed:
            found = [*self._by_words(depth), *self._by_meaning(depth)]
        else:
            found = self._narrowed(depth)
        by_passage = nlargest(depth // 4, self._by_passage, self._by_passage.__getitem__)
        return [*{*found, *by_passage, *self._by_asides(depth // 4)}]

    @cached_property
    def _by_passage(self) -> dict[int, float]:
        """For each long memory, the closeness of its closest passage."""
        if self._meaning is None:
            return {}
        close = passages.closeness(self._meaning, list(self._long.values()))
        return dict(zip(self._long, close.tolist(), strict=True))

    def _narrowed(self, depth: int) -> list[int]:
        """Most filters let enough of the best through. Only the others need a look at every row."""
        wide = _OVERSAMPLING * depth
        lists = [self._by_words(wide), self._by_meaning(wide)]
        passing = [self._passing(numbers) for numbers in lists]
        if all(len(kept) >= depth // 2 for kept in passing):
            return [number for kept in passing for number in kept[:depth]]
        allowed = self._db.column(
            f"""
            SELECT m.number FROM memories AS m JOIN proposals AS p ON p.number = m.number
            WHERE {self._scope.condition}
            """,
            **self._scope.values,
        )
        among = np.array(allowed, np.int64)
        return [*self._by_words(depth, among), *self._by_meaning(depth, among)]

    def _by_words(self, count: int, among: Numbers | None = None) -> list[int]:
        sought = self.sought
        weights = sought.rarity | dict.fromkeys(sought.speakers | sought.dates, _HINT)
        if among is not None:
            found = [(self._look_up([token]), weight) for token, weight in weights.items()]
            return _best([(rows[np.isin(rows, among)], weight) for rows, weight in found], count)
        found = [(self._having(token), weight) for token, weight in weights.items()]
        common = [token for token in sought.rarity if len(self._having(token)) >= _MOST_POSTINGS]
        if len(common) > 1:
            found.append((self._look_up(common, count), sum(map(weights.__getitem__, common))))
        return _best(found, count)

    def _by_meaning(self, count: int, among: Numbers | None = None) -> list[int]:
        ended = [ClaimState.PAST, ClaimState.REFUSED] if self._scope.past else []
        states = [ClaimState.LIVE, *ended]
        return list(self._scan.nearest(states, count, among=among)) if self._scan else []

    def _by_asides(self, count: int) -> list[int]:
        """The memories from turns that have the query's words, or answer a turn that has."""
        found = [
            (word_index.postings(self._db, "turn_words", token, _MOST_POSTINGS // 4), weight)
            for token, weight in self.sought.rarity.items()
        ]
        turn_ids = self._db.column(
            """
            SELECT near.id FROM json_each(:ids) AS id CROSS JOIN turns AS own ON own.id = id.value
            JOIN turns AS near ON near.submission_id = own.submission_id
                AND near.position BETWEEN own.position AND own.position + 1
            """,
            ids=_best(found, count),
        )
        return self._in_turns(turn_ids)[: 4 * count]

    def _in_turns(self, turn_ids: Iterable[int]) -> list[int]:
        return self._db.column(
            """
            SELECT m.number FROM json_each(:ids) AS id
            CROSS JOIN proposals AS p ON p.turn_id = id.value
            CROSS JOIN memories AS m ON m.number = p.number
            """,
            ids=list(turn_ids),
        )

    def _passing(self, numbers: list[int]) -> list[int]:
        return self._db.column(
            f"SELECT m.number {_AMONG} WHERE {self._scope.condition} ORDER BY wanted.key",
            numbers=numbers,
            **self._scope.values,
        )

    def _load(
        self, numbers: set[int], places: dict[int, Place], origin: str | None = None
    ) -> list[Candidate]:
        """The words come from the table behind the index, which takes half as long as asking it."""
        rows = self._db.execute(
            f"""
            SELECT m.number, p.turn_id, {claims.RELEVANCE},
                iif(:borrowed, m.text, w.c0), w.c1, w.c2,
                (SELECT said_at FROM turns WHERE :dated AND id = p.turn_id),
                iif(:dated, json_extract(p.temporal_context, '$.start'), NULL),
                iif(:dated, json_extract(p.temporal_context, '$.end'), NULL)
            {_AMONG} CROSS JOIN memory_words_content AS w ON w.id = m.number
            WHERE {self._scope.condition}
            """,
            numbers=sorted(numbers),
            dated=bool(self._days),
            borrowed=bool(origin),
            **self._scope.values | {"workspace": origin or self._scope.workspace},
        )
        close = self._closeness(numbers, origin)
        return [
            Candidate(
                number=number,
                place=places.get(turn_id),
                text=[*map(self._token, terms.indexed(text))] if origin else _own(text),
                names=_own(names),
                labels=_own(labels),
                time=max((d.fit(Days.of(said), Days.of(*when)) for d in self._days), default=0),
                relevance=relevance,
                closeness=close.get(number),
            )
            for number, turn_id, relevance, text, names, labels, said, *when in rows
        ]

    def _closeness(self, numbers: set[int], origin: str | None) -> dict[int, float]:
        if self._scan is None or (meaning := self._meaning) is None:
            return {}
        scan = self._db.index.scan(origin, meaning.model, meaning.vector) if origin else self._scan
        return {
            number: min(max(meaning.closeness(cosine), self._by_passage.get(number, 0)), 1)
            for number, cosine in scan.cosines(numbers).items()
        }

    def _frequency(self, token: str) -> int:
        if (count := len(self._having(token))) < _MOST_POSTINGS:
            return count
        return word_index.frequency(self._db, self._expression([token]), _MOST_COUNTED)

    def _having(self, token: str) -> Numbers:
        if token not in self._postings:
            self._postings[token] = self._look_up([token], _MOST_POSTINGS)
        return self._postings[token]

    def _look_up(self, tokens: list[str], most: int = -1) -> Numbers:
        return word_index.postings(self._db, "memory_words", self._expression(tokens), most)

    def _expression(self, tokens: list[str]) -> str:
        either = "({0} OR {1}{0})" if self._scope.past else "{0}"
        return " AND ".join(either.format(token, word_index.PAST) for token in tokens)

    def _token(self, term: str) -> str:
        return word_index.token(self._scope.workspace, term)


_AMONG = """
    FROM json_each(:numbers) AS wanted CROSS JOIN memories AS m ON m.number = wanted.value
    CROSS JOIN proposals AS p ON p.number = m.number
"""


def _own(tokens: str) -> list[str]:
    return tokens.replace(word_index.PAST, "").split()


def _best(found: list[tuple[Numbers, float]], count: int) -> list[int]:
    """The rows with the greatest sum of weights; of equals, the newest."""
    if not found:
        return []
    rows, places = np.unique(np.concatenate([rows for rows, _ in found]), return_inverse=True)
    weights = np.repeat([weight for _, weight in found], [len(rows) for rows, _ in found])
    order = np.argsort(np.bincount(places, weights), kind="stable")[::-1]
    best: list[int] = rows[order[:count]].tolist()
    return best
