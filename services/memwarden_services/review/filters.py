"""Search and filter any view of the queue."""

from typing import Annotated

from fastapi import Depends

from memwarden.db.transaction import Row
from memwarden.http.context import from_query
from memwarden.model.proposal import QueueFilter
from memwarden_services.memories.queries import ANY_SOURCE, TESTS

EVERYTHING = QueueFilter()

_SAID_AT = "coalesce(p.said_at, p.created_at)"
_TAGGED = ":tag COLLATE NOCASE IN (SELECT value FROM json_each({}))"
_TURN_TAGS = "(SELECT tags FROM turns WHERE id = merged.turn_id)"
_TESTS = TESTS | {
    "q": "answers(p.text, :q)",
    "risk_level": "p.risk_level = :risk_level",
    "tag": "({} OR {})".format(
        _TAGGED.format("p.metadata, '$.tags'"), ANY_SOURCE.format(_TAGGED.format(_TURN_TAGS))
    ),
    "entity": """(
        EXISTS (
            SELECT 1 FROM subjects
            WHERE claim = p.number AND folded(:entity) IN (folded(name), folded(role))
        ) OR EXISTS (
            SELECT 1 FROM facts WHERE entity_id = p.entity_id AND kind IN ('name', 'alias')
                AND folded(key) = folded(:entity)
        )
    )""",
    "since": f"{_SAID_AT} >= :since",
    "until": f"{_SAID_AT} < :until",
}


def condition(wanted: QueueFilter) -> tuple[str, Row]:
    """On `claims AS p`, with the values to bind to it."""
    values = wanted.model_dump(exclude_none=True)
    return " AND ".join(_TESTS[name] for name in values) or "1", values


Filtered = Annotated[QueueFilter, Depends(from_query(QueueFilter))]
