"""Group waiting proposals, when asked. Nothing is stored."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot
from memwarden.db.vectors import Vector, unpacked
from memwarden.ledger import cards, conflicts
from memwarden.ledger.citations import cited_by, draft_of
from memwarden.ledger.graph import entities, facts
from memwarden.model import cosines
from memwarden.model.access import Caller
from memwarden.model.proposal import Cluster, Clusters
from memwarden.rules import clustering, metadata
from memwarden_services.memories.queries import if_labelled

MAX_CLUSTERED = 200
_MOST_ROUNDS = 10
_ENOUGH = 50
_FOR_A_TOPIC = np.float32(0.1)
_PENDING = f"""
    SELECT c.*, v.model, v.vector FROM claims AS c LEFT JOIN vectors AS v ON v.number = c.number
    WHERE c.workspace = :workspace AND c.queued AND c.status = 'PENDING' AND {if_labelled("c")}
"""


class _Embedded(ClaimRow):
    model: str | None
    vector: bytes


def waiting_clusters(
    db: Snapshot, workspace: str, viewer: Caller, label: list[str] | None = None
) -> Clusters:
    query = f"{_PENDING} ORDER BY c.created_at DESC LIMIT {MAX_CLUSTERED + 1}"
    newest = db.select(_Embedded, query, workspace=workspace, label=label)
    rows = newest[:MAX_CLUSTERED]
    model = _model_of(rows)
    return Clusters(
        items=[_cluster(db, group, viewer) for group in _groups(db, rows)],
        truncated=len(newest) > MAX_CLUSTERED,
        degraded=any(model is None or row["model"] != model or row["unchecked"] for row in rows),
    )


def in_whole_queue(
    db: Snapshot, workspace: str, viewer: Caller, label: list[str] | None = None
) -> Clusters:
    """Only claims with a close neighbour are compared: the closest first, so many at a time."""
    found: list[list[_Embedded]] = []
    rounds = _close_together(db, workspace)
    for numbers in islice(rounds, _MOST_ROUNDS):
        query = f"{_PENDING} AND c.number IN (SELECT value FROM json_each(:numbers))"
        rows = db.select(_Embedded, query, workspace=workspace, label=label, numbers=numbers)
        found += [group for group in _groups(db, rows) if len(group) > 1]
        if len(found) >= _ENOUGH:
            break
    items = [_cluster(db, group, viewer) for group in sorted(found, key=len, reverse=True)]
    return Clusters(items=items, truncated=next(rounds, None) is not None, degraded=False)


def _close_together(db: Snapshot, workspace: str) -> Iterator[list[int]]:
    near: dict[int, list[int]] = {}
    for one, other in db.execute(
        """
        SELECT n.number, n.other FROM proposals AS p CROSS JOIN neighbours AS n USING (number)
        CROSS JOIN proposals AS o ON o.number = n.other
        WHERE p.workspace = :workspace AND p.queued AND p.status = 'PENDING'
            AND n.similarity >= :least AND o.queued AND o.status = 'PENDING'
        ORDER BY n.similarity DESC
        """,
        workspace=workspace,
        least=cosines.SIMILAR - float(_FOR_A_TOPIC),
    ):
        near.setdefault(one, [one]).append(other)
    ordered = list(dict.fromkeys(number for numbers in near.values() for number in numbers))
    for start in range(0, len(ordered), MAX_CLUSTERED):
        yield ordered[start : start + MAX_CLUSTERED]


def _model_of(rows: list[_Embedded]) -> str | None:
    return next((row["model"] for row in rows if row["model"]), None)


def _groups(db: Snapshot, rows: list[_Embedded]) -> list[list[_Embedded]]:
    model = _model_of(rows)
    # In queue order, so that the riskiest member leads its cluster and equal sizes go by risk.
    rows = sorted(rows, key=lambda row: (row["rank"], row["number"]))
    opposed = [{other["id"] for other in conflicts.current(db, row)} for row in rows]
    # Of an unchecked claim nobody knows whether it conflicts. A graph write would lose its facts,
    # and a draft its citations.
    alone = [
        row["unchecked"]
        or facts.written(db, row)
        or draft_of(db, row)
        or cited_by(db, row["number"])
        for row in rows
    ]
    subjects = [entities.subject_of(db, row) for row in rows]
    is_someone = [each.is_person and (each.name or each.role) for each in subjects]
    texts = [row["text"] for row in rows]
    topical = clustering.on_one_topic(texts)

    def may_join(first: int, second: int) -> bool:
        one, other = rows[first], rows[second]
        if alone[first] or alone[second] or other["id"] in opposed[first]:
            return False
        return one["speaker"] == other["speaker"] and (
            one["entity_id"] == other["entity_id"]
            or clustering.mentions(one["text"], subjects[second])
            or clustering.mentions(other["text"], subjects[first])
            or (topical[first, second] and not (is_someone[first] or is_someone[second]))
        )

    groups = clustering.group(
        texts, _similarities(rows, model) + _FOR_A_TOPIC * topical.astype(np.float32), may_join
    )
    return [[rows[place] for place in group] for group in groups]


def _similarities(rows: list[_Embedded], model: str | None) -> Vector:
    places = [place for place, row in enumerate(rows) if model and row["model"] == model]
    similarities = np.zeros((len(rows), len(rows)), np.float32)
    if places:
        vectors = np.stack([unpacked(rows[place]["vector"]) for place in places])
        similarities[np.ix_(places, places)] = vectors @ vectors.T
    return similarities


def _cluster(db: Snapshot, rows: list[_Embedded], viewer: Caller) -> Cluster:
    members = [cards.card(db, row, viewer) for row in rows]
    draft = clustering.draft([member.claim_text for member in members])
    return Cluster(
        ids=[member.id for member in members],
        member_count=len(members),
        members=members,
        draft=draft,
        metadata=metadata.combined([member.metadata for member in members], draft),
    )
