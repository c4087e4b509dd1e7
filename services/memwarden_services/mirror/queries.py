"""Which workspace is mirrored where, its memories, and the changes to them in their order."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import Conflict
from memwarden.ledger import citations, workspaces
from memwarden.ledger.graph import entities, views
from memwarden.model.events import EventType
from memwarden.model.ids import memory_id_of
from memwarden.model.mirror import RULES_FILES
from memwarden_services.memories.queries import STALE

_PAGE = 500
_MOST_SOURCES = 5
_MOST_RELATIONS = 200

_IS_FOLDER = " AND ".join(f"path NOT GLOB '*/{name}'" for name in RULES_FILES)

_MEMORIES = f"""
    SELECT m.*, p.id AS proposal_id, p.entity_id, p.speaker, p.kind, p.sensitivity, p.said_at,
        substr(coalesce(t.said_at, m.created_at), 1, 10) AS day, {STALE} AS is_stale
    FROM memories AS m JOIN proposals AS p ON p.number = m.number
    JOIN turns AS t ON t.id = p.turn_id
    WHERE +m.workspace = :workspace AND +m.state IN ('live', 'superseded')
"""


@dataclass(frozen=True)
class Change:
    """A decision, a batch, the undoing of either, or a run of expiries or erasures."""

    key: str
    events: list[Row]
    memory_ids: set[str]
    merges_entities: bool


def everywhere(db: Snapshot) -> list[Row]:
    """Also those that are turned off, since an erase must still reach their files."""
    return db.rows("SELECT * FROM mirrors")


def places_of(db: Snapshot, workspace: str) -> list[Row]:
    """The latest first."""
    query = f"SELECT *, {_IS_FOLDER} AS is_folder FROM mirrors WHERE mirrored = :name"
    return db.rows(f"{query} ORDER BY rowid DESC", name=workspace)


def turn_on(tx: Transaction, workspace: str, path: str, actor: str, *, git: bool) -> None:
    # In any case, because some file systems do not tell "Work" from "work".
    if tx.value(
        "SELECT 1 FROM mirrors WHERE path = :path COLLATE NOCASE AND mirrored != :name",
        path=path,
        name=workspace,
    ):
        raise Conflict("That path is the mirror of another workspace. Choose another path.")
    workspaces.ensure(tx, workspace)
    if PurePath(path).name not in RULES_FILES:
        sql = f"UPDATE mirrors SET active = 0 WHERE mirrored = :name AND {_IS_FOLDER}"
        tx.execute(sql, name=workspace)
    tx.execute(
        "REPLACE INTO mirrors VALUES (:path, :name, :git, 1)", path=path, name=workspace, git=git
    )
    tx.emit(workspace, EventType.MIRROR_STARTED, actor, git=git)


def turn_off(tx: Transaction, workspace: str, actor: str, rules_file: str | None = None) -> None:
    which = "path = :path" if rules_file else _IS_FOLDER
    sql = f"UPDATE mirrors SET active = 0 WHERE mirrored = :name AND active AND {which}"
    if tx.execute(sql, name=workspace, path=rules_file).rowcount:
        tx.emit(workspace, EventType.MIRROR_STOPPED, actor)


def forget(tx: Transaction, path: str) -> None:
    tx.execute("DELETE FROM mirrors WHERE path = :path", path=path)


def page(db: Snapshot, workspace: str, after: int) -> list[Row]:
    rows = db.rows(
        f"{_MEMORIES} AND m.number > :after ORDER BY m.number LIMIT :limit",
        workspace=workspace,
        after=after,
        limit=_PAGE,
    )
    return [_described(db, row) for row in rows]


def among(db: Snapshot, workspace: str, memory_ids: set[str]) -> list[Row]:
    rows = db.rows(
        f"{_MEMORIES} AND m.id IN (SELECT value FROM json_each(:ids))",
        workspace=workspace,
        ids=list(memory_ids),
    )
    return [_described(db, row) for row in rows]


def relations(db: Snapshot, entity_id: str) -> list[str]:
    def name(end: str) -> str:
        return str(entities.current(db, end)["name"])

    edges = views.edges_at(db, [entity_id])[:_MOST_RELATIONS]
    return sorted(
        f"{name(e.source)} {e.relation.replace('_', ' ')} {name(e.target)}" for e in edges
    )


def since(db: Snapshot, workspace: str, event_id: int) -> tuple[list[Change], int]:
    """The next changes, and the id to go on from."""
    events = db.rows(
        """
        SELECT e.id, e.type, e.actor, e.timestamp, e.proposal_id, d.id AS decision_id, d.batch_id,
            d.decision, d.decided_by, d.reason, d.number AS decision_number
        FROM events AS e LEFT JOIN decisions AS d ON d.id = json_extract(e.data, '$.decision_id')
        WHERE e.workspace = :workspace AND e.id > :id AND (
            e.type IN ('DECISION_RECORDED', 'DECISION_REVERSED', 'CLAIM_EXPIRED', 'CLAIM_ERASED')
            OR e.actor = 'system:clock'
        )
        ORDER BY e.id LIMIT :limit
        """,
        workspace=workspace,
        id=event_id,
        limit=_PAGE,
    )
    latest = db.value("SELECT coalesce(max(id), 0) FROM events")
    found = [_change(db, key, list(group)) for key, group in groupby(events, _key)]
    return found, events[-1]["id"] if len(events) == _PAGE else latest


def _key(event: Row) -> str:
    return f"{event['type']} {event['batch_id'] or event['decision_id'] or event['timestamp'][:16]}"


def _change(db: Snapshot, key: str, events: list[Row]) -> Change:
    effects = db.rows(
        """
        SELECT target_table, target_id FROM effects
        WHERE decision IN (SELECT value FROM json_each(:numbers))
        """,
        numbers=[event["decision_number"] for event in events],
    )
    touched = {e["target_id"] for e in effects if e["target_table"] in ("proposals", "memories")}
    touched.update(event["proposal_id"] for event in events if event["proposal_id"])
    # A merge, and the undoing of one, changes the sources of the claim that was joined.
    joined = db.column(
        """
        SELECT json_extract(after, '$.duplicate_of') FROM effects
        WHERE target_id IN (SELECT value FROM json_each(:ids))
        """,
        ids=list(touched),
    )
    memory_ids = {memory_id_of(each) for each in (*touched, *joined) if each}
    return Change(key, events, memory_ids, any(e["target_table"] == "entities" for e in effects))


def _described(db: Snapshot, row: Row) -> Row:
    entity = entities.current(db, row["entity_id"])
    said = citations.origins(db, row["proposal_id"], row["number"])[:_MOST_SOURCES]
    return row | {
        "entity_id": entity["id"],
        "entity_name": entity["name"],
        "sources": [
            {"kind": s["source_kind"], **{n: s[n] for n in ("agent_id", "ref", "said_at") if s[n]}}
            for s in said
        ],
        "supersedes": db.column("SELECT id FROM memories WHERE superseded_by = :id", id=row["id"]),
    }
