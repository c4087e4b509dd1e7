"""Find the memories that answer a query."""

from memwarden.db.paging import Window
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
    scope = Scope(
        workspace,
        *queries.condition(workspace, wanted, viewer),
        past=queries.reaches_the_past(wanted),
        narrowed=wanted != queries.EVERYTHING_CURRENT,
    )
    query = parse(
        text,
        workspaces.local_time(db, workspace, db.now).date(),
        lambda term: _has_spoken(db, workspace, term),
    )
    finder = Finder(db, scope, query, meaning_of(query.reworded, model) if model else None)
    ranked = ranking.rank(finder.sought, *finder.gather(max(_LEAST_DEPTH, window.limit + 10)))
    end = start + window.limit
    return SearchResults(
        items=_hits(db, ranked[start:end], viewer, query if explain else None),
        next_cursor=str(end) if len(ranked) > end else None,
        degraded=model is None or embeddings.are_incomplete(db, workspace, model.name),
        **dict(queries.backlog(db, workspace)),
    )


def _has_spoken(db: Snapshot, workspace: str, term: str) -> bool:
    return bool(word_index.frequency(db, word_index.token(workspace, terms.as_speaker(term)), 1))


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
