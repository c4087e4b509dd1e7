"""Find the memories on a topic, from a source, about a person or of some days."""

from memwarden.db.transaction import Row, Snapshot
from memwarden.language.protocols import Embedder
from memwarden.ledger.graph import entities, views
from memwarden.model.access import Caller
from memwarden.model.bulk import MAX_SELECTED, Selected, Selection
from memwarden_services.memories import queries
from memwarden_services.recall import search

_ENTITIES = "IN (SELECT value FROM json_each(:entities))"
_DAY = "substr(coalesce((SELECT said_at FROM turns WHERE id = p.turn_id), m.created_at), 1, 10)"
_TESTS = {
    "topic": "m.number IN (SELECT value FROM json_each(:numbers))",
    "source": queries.ANY_SOURCE.format("""(
        :source IN (s.id, s.import_id, s.agent_id)
        OR s.import_id IN (SELECT import_id FROM import_inputs WHERE source_id = :source)
        OR (SELECT instr(origin, :source) FROM import_parts WHERE submission_id = s.id) = 1
        OR (SELECT instr(ref, :source) FROM turns WHERE id = merged.turn_id) = 1
    )"""),
    "person": f"""(
        p.speaker = :person COLLATE NOCASE OR p.entity_id {_ENTITIES}
        OR m.number IN (SELECT claim FROM facts WHERE entity_id {_ENTITIES} AND state)
        OR m.number IN (SELECT value FROM json_each(:naming))
    )""",
    "since": f"{_DAY} >= :since",
    "until": f"{_DAY} <= :until",
}


def preview(
    db: Snapshot,
    workspace: str,
    wanted: Selection,
    limit: int,
    viewer: Caller,
    model: Embedder | None,
) -> Selected:
    """The closest to the topic first, or else the newest."""
    values: Row = wanted.model_dump(mode="json", exclude_none=True)
    tests = " AND ".join(_TESTS[name] for name in values)
    if wanted.topic:
        values["numbers"] = search.on_topic(db, workspace, wanted.topic, viewer, model)
    if wanted.person:
        values |= _about(db, workspace, wanted.person)
    found = db.execute(
        f"""
        SELECT m.number, m.id FROM memories AS m JOIN proposals AS p ON p.number = m.number
        WHERE m.workspace = :workspace AND m.state = 'live' AND {tests} ORDER BY m.number DESC
        """,
        workspace=workspace,
        **values,
    )
    by_number = dict(found.fetchall())
    ids = [by_number[n] for n in values.get("numbers", by_number) if n in by_number]
    return Selected(
        ids=ids[:MAX_SELECTED],
        items=[queries.get(db, workspace, each, viewer) for each in ids[:limit]],
        truncated=len(ids) > MAX_SELECTED,
    )


def _about(db: Snapshot, workspace: str, person: str) -> Row:
    """An id means one entity. A name means all who have it, and every memory that holds it."""
    if person.startswith("ent_"):
        found, naming = [views.find(db, workspace, person)], []
    else:
        found = views.called(db, workspace, person)
        naming = search.with_every_word(db, workspace, person)
    members = [member for entity in found for member in entities.members(db, entity.id)]
    return {"entities": members, "naming": naming}
