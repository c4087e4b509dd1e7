"""Find the memories that answer a query."""

from memwarden.db.paging import MAX_LIMIT, Window
from memwarden.db.transaction import Snapshot
from memwarden.language.protocols import Embedder
from memwarden.ledger import workspaces
from memwarden.ledger.graph import entities
from memwarden.model.access import Caller
from memwarden.model.memory import MemoryFilter
from memwarden.model.recall import Explanation, Hit, SearchResults
from memwarden_services.memories import queries
from memwarden_services.recall import embeddings, ranking, terms, word_index
from memwarden_services.recall.candidates import Finder, Scope
from memwarden_services.recall.embeddings import meaning_of
from memwarden_services.recall.query import Query, parse

_LEAST_DEPTH = 40
_ON_TOPIC = 0.3


def search(
    db: Snapshot,
    workspace: str,
    text: str,
    window: Window,
    viewer: Caller,
    wanted: MemoryFilter = queries.EVERYTHING_CURRENT,
    *,
    model: Embedder | None,
    explain: bool = False,
) -> SearchResults:
    """Without a model, by words alone. A cursor pages through the candidates of one `limit`."""
    (start,) = window.after(0)
    depth = max(_LEAST_DEPTH, window.limit + 10)
    query, ranked = _ranked(db, workspace, text, viewer, wanted, model, depth)
    end = start + window.limit
    return SearchResults(
        items=_hits(db, ranked[start:end], viewer, query if explain else None),
        next_cursor=str(end) if len(ranked) > end else None,
        degraded=model is None or embeddings.are_incomplete(db, workspace, model.name),
        **dict(queries.backlog(db, workspace)),
    )


def on_topic(
    db: Snapshot, workspace: str, topic: str, viewer: Caller, model: Embedder | None
) -> list[int]:
    """The numbers of all live memories that are about a topic themselves, the closest first."""
    _, ranked = _ranked(db, workspace, topic, viewer, MemoryFilter(state="live"), model, MAX_LIMIT)
    close = (e.candidate.number for e in ranked if (e.candidate.closeness or 0) >= _ON_TOPIC)
    return list(dict.fromkeys([*close, *with_every_word(db, workspace, topic)]))


def with_every_word(db: Snapshot, workspace: str, text: str) -> list[int]:
    tokens = [word_index.token(workspace, term) for term in terms.sought(text)]
    sought = " AND ".join(f"({token} OR {word_index.PAST}{token})" for token in tokens)
    having = word_index.postings(db, "memory_words", sought).tolist() if tokens else []
    rows = db.execute(
        "SELECT value, w.text FROM json_each(:ns) CROSS JOIN memory_words AS w ON w.rowid = value",
        ns=having,
    )
    # A keyword that it only borrowed from a neighbour does not count.
    return [number for number, own in rows if all(token in own for token in tokens)]


def _ranked(
    db: Snapshot,
    workspace: str,
    text: str,
    viewer: Caller,
    wanted: MemoryFilter,
    model: Embedder | None,
    depth: int,
) -> tuple[Query, list[ranking.Scored]]:
    scope = Scope(
        workspace,
        *queries.condition(workspace, wanted, viewer),
        past=queries.reaches_the_past(wanted),
        narrowed=wanted != queries.EVERYTHING_CURRENT,
    )
    query = parse(
        text,
        workspaces.local_time(db, workspace, db.now).date(),
        lambda term: _is_known(db, workspace, terms.as_speaker(term)),
        lambda term: _is_known(db, workspace, term),
    )
    finder = Finder(db, scope, query, meaning_of(query.reworded, model) if model else None)
    return query, ranking.rank(finder.sought, *finder.gather(depth))


def _is_known(db: Snapshot, workspace: str, term: str) -> bool:
    return bool(word_index.frequency(db, word_index.token(workspace, term), 1))


def _hits(
    db: Snapshot, shown: list[ranking.Scored], viewer: Caller, to_explain: Query | None
) -> list[Hit]:
    rows = db.rows(
        f"{queries.SELECT} JOIN json_each(:numbers) AS n ON n.value = m.number ORDER BY n.key",
        numbers=[each.candidate.number for each in shown],
    )
    about = {each: entities.current(db, each) for each in {row["entity_id"] for row in rows}}
    return [
        Hit(
            **queries.fields_of(db, row, viewer, about[row["entity_id"]]),
            score=round(scored.score, 4),
            explanation=_explained(scored, row["workspace"], to_explain) if to_explain else None,
        )
        for row, scored in zip(rows, shown, strict=True)
    ]


def _explained(scored: ranking.Scored, workspace: str, query: Query) -> Explanation:
    has = {*scored.matched, *scored.candidate.names, *scored.candidate.text}
    asked = (query.speakers | query.words).items()
    closeness = scored.candidate.closeness
    return Explanation(
        parts={name: round(part, 4) for name, part in scored.parts.items() if part},
        factors={name: round(factor, 4) for name, factor in scored.factors.items()},
        matched=[*{word: None for term, word in asked if word_index.token(workspace, term) in has}],
        similarity=None if closeness is None else round(closeness, 4),
    )
