"""Find the memories that answer a query."""

from memwarden.db.paging import MAX_LIMIT, Window
from memwarden.db.transaction import Row, Snapshot
from memwarden.language.protocols import Embedder
from memwarden.ledger import everywhere, workspaces
from memwarden.ledger.graph import entities
from memwarden.model.access import Caller
from memwarden.model.memory import MemoryFilter
from memwarden.model.recall import Explanation, Hit, SearchResults
from memwarden_services.memories import queries
from memwarden_services.recall import embeddings, ranking, terms, word_index
from memwarden_services.recall.candidates import Finder, Scope
from memwarden_services.recall.query import Query, parse, parts_of

_LEAST_DEPTH = 40
_ON_TOPIC = 0.3
_WITHOUT_ITS_ORIGIN: Row = {
    "sources": [],
    "cites": [],
    "links": [],
    "labels": {},
    "reviewed_by": None,
    "perspectives": [],
    "entity_name": "",
    "metadata": {"everywhere": True},
}

Found = tuple[ranking.Scored, Query]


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
    borrow: bool = False,
) -> SearchResults:
    """Without a model, by words alone. A cursor pages through the candidates of one `limit`.

    With `borrow`, the memories that hold everywhere are searched too.
    """
    (start,) = window.after(0)
    depth = max(_LEAST_DEPTH, window.limit + 10)
    scope = _scope(workspace, viewer, wanted, everywhere.lent_to(db, workspace) if borrow else {})
    ranked = _ranked(db, scope, text, model, depth)
    end = start + window.limit
    return SearchResults(
        items=_hits(db, workspace, ranked[start:end], viewer, explain=explain),
        next_cursor=str(end) if len(ranked) > end else None,
        degraded=model is None or embeddings.are_incomplete(db, workspace, model.name),
        **dict(queries.backlog(db, workspace)),
    )


def on_topic(
    db: Snapshot, workspace: str, topic: str, viewer: Caller, model: Embedder | None
) -> list[int]:
    """The numbers of all live memories that are about a topic themselves, the closest first."""
    scope = _scope(workspace, viewer, MemoryFilter(state="live"), {})
    found = (each.candidate for each, _ in _ranked(db, scope, topic, model, MAX_LIMIT))
    close = (each.number for each in found if (each.closeness or 0) >= _ON_TOPIC)
    # A broad topic such as "health" is close to none of its memories, but is their theme or tag.
    filed = db.column(
        """
        SELECT number FROM memories WHERE workspace = :workspace AND state = 'live'
            AND :topic COLLATE NOCASE IN (
                SELECT value FROM json_each(metadata, '$.themes')
                UNION ALL SELECT value FROM json_each(metadata, '$.tags')
            )
        """,
        workspace=workspace,
        topic=topic.strip(),
    )
    return list(dict.fromkeys([*close, *with_every_word(db, workspace, topic), *filed]))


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


def _scope(
    workspace: str, viewer: Caller, wanted: MemoryFilter, borrowed: dict[str, list[int]]
) -> Scope:
    return Scope(
        workspace,
        *queries.condition(workspace, wanted, viewer),
        past=queries.reaches_the_past(wanted),
        narrowed=wanted != queries.EVERYTHING_CURRENT,
        borrowed=borrowed,
    )


def _ranked(
    db: Snapshot, scope: Scope, text: str, model: Embedder | None, depth: int
) -> list[Found]:
    """Each memory once, with the part of the text that it answers best."""
    workspace, found = scope.workspace, list[Found]()
    today = workspaces.local_time(db, workspace, db.now).date()
    for part in parts_of(text):
        query = parse(
            part,
            today,
            lambda term: _is_known(db, workspace, terms.as_speaker(term)),
            lambda term: _is_known(db, workspace, term),
        )
        finder = Finder(db, scope, query, model)
        candidates, asides = finder.gather(depth)
        ranked = ranking.rank(finder.sought, candidates, asides, finder.best_fit(candidates))
        found += [(each, query) for each in ranked]
    best: dict[int, Found] = {}
    for each in sorted(found, key=lambda each: -each[0].score):
        best.setdefault(each[0].candidate.number, each)
    return list(best.values())


def _is_known(db: Snapshot, workspace: str, term: str) -> bool:
    return bool(word_index.frequency(db, word_index.token(workspace, term), 1))


def _hits(
    db: Snapshot, workspace: str, shown: list[Found], viewer: Caller, *, explain: bool
) -> list[Hit]:
    rows = db.rows(
        f"{queries.SELECT} JOIN json_each(:numbers) AS n ON n.value = m.number ORDER BY n.key",
        numbers=[each.candidate.number for each, _ in shown],
    )
    about = {each: entities.current(db, each) for each in {row["entity_id"] for row in rows}}
    hits = []
    for row, (scored, query) in zip(rows, shown, strict=True):
        fields = queries.fields_of(db, row, viewer, about[row["entity_id"]])
        if row["workspace"] != workspace and viewer.reviews_everything:
            fields["origin"] = row["workspace"]
        elif row["workspace"] != workspace:
            # Its words were approved for every project. Where and how they were said was not.
            fields |= _WITHOUT_ITS_ORIGIN
        explanation = _explained(scored, workspace, query) if explain else None
        hits.append(Hit(**fields, score=round(scored.score, 4), explanation=explanation))
    return hits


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
