"""The files that show a workspace's graph, palaces and reflections. No edit is read from them."""

import json
from collections.abc import Iterator

import yaml

from memwarden.db.rows import UpkeepRunRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.ledger import claims
from memwarden.ledger.graph import facts, views
from memwarden.ledger.graph.schema import GraphSchema
from memwarden.model.ids import proposal_id_of
from memwarden.model.lifecycle import ClaimState
from memwarden.model.palace import Plan
from memwarden_services.mirror import layout
from memwarden_services.mirror.pages import Line, Page, escaped

_REFLECTIONS_SHOWN = 100


def latest_event(db: Snapshot, workspace: str) -> int:
    """Of those after which an overview may be out of date."""
    query = """
        SELECT id FROM events WHERE workspace = :name AND type NOT GLOB 'INGEST_*'
            AND type NOT GLOB 'PROPOSAL_*' ORDER BY id DESC LIMIT 1
    """
    return db.value(query, name=workspace) or 0


def of(db: Snapshot, workspace: str) -> dict[str, str]:
    """Their content, by file."""
    schema = facts.schema_of(db)
    described = schema.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    graph = (json.dumps(each, ensure_ascii=False) + "\n" for each in _graph(db, workspace))
    plans = db.execute(
        "SELECT id, plan FROM palaces WHERE workspace = :name AND plan IS NOT NULL", name=workspace
    )
    return {
        layout.SCHEMA: yaml.safe_dump(described, sort_keys=False, allow_unicode=True),
        layout.GRAPH: "".join(graph),
        layout.RELATIONS: _relations(schema).render(),
        layout.REFLECTIONS: _reflections(db, workspace).render(),
        **{f"{layout.PALACES}/{id_}.md": _palace(db, Plan(**plan)).render() for id_, plan in plans},
    }


def _graph(db: Snapshot, workspace: str) -> Iterator[Row]:
    roots = (
        "SELECT id FROM entities WHERE workspace = :name AND merged_into IS NULL ORDER BY number"
    )
    for entity_id in db.column(roots, name=workspace):
        if entity := views.describe(db, entity_id):
            yield {"entity": entity.model_dump(mode="json")}
    for edge in views.all_edges(db, workspace):
        yield {"edge": edge.model_dump(mode="json")}


def _relations(schema: GraphSchema) -> Page:
    def ends(types: list[str] | None) -> str:
        return ", ".join(types or ()) or "anything"

    lines = [
        _line(f"{name}: from {ends(relation.sources)} to {ends(relation.targets)}")
        for name, relation in schema.relations.items()
    ]
    return Page("Kinds of relation", {"": lines})


def _palace(db: Snapshot, plan: Plan) -> Page:
    """A room shows each memory as it now stands, after any that took its place."""
    sections = {}
    for room in plan.rooms:
        current = dict.fromkeys(filter(None, (claims.successor(db, i) for i in room.memory_ids)))
        texts = [claims.get(db, proposal_id_of(each))["text"] for each in current]
        texts += [f"Also draws in what matches: {room.theme}"] if room.theme else []
        sections[f"Room: {room.name}"] = [*map(_line, texts or ["Empty"])]
    sections["Paths"] = [_line(f"{path.name}: {' → '.join(path.rooms)}") for path in plan.paths]
    return Page(plan.name, sections, {"aliases": [plan.name]})


def _reflections(db: Snapshot, workspace: str) -> Page:
    runs = db.select(
        UpkeepRunRow,
        """
        SELECT * FROM upkeep_runs
        WHERE workspace = :name AND kind = 'reflection' AND status != 'due' AND NOT dry_run
        ORDER BY number DESC LIMIT :limit
        """,
        name=workspace,
        limit=_REFLECTIONS_SHOWN,
    )
    sections = {
        f"{run['requested_at'][:16].replace('T', ' ')} UTC, {run['id']}": [*_findings(db, run)]
        for run in runs
    }
    return Page("Reflection log", sections)


def _findings(db: Snapshot, run: UpkeepRunRow) -> Iterator[Line]:
    """Agents read these files, so a proposal's words appear only once it is believed."""
    read = f"Read {run['report'].get('read', 0):,} new memories." if not run["error"] else "Failed."
    yield _line(f"{read} Asked for by {run['actor']}.")
    for finding in run["report"].get("findings", []):
        if claim := claims.find(db, finding["proposal_id"] or ""):
            outcome = claim["text"] if claim["state"] == ClaimState.LIVE else claim["state"]
            kind = finding["kind"].replace("_", "-").capitalize()
            yield _line(f"{kind} from {len(finding['memory_ids'])} memories: {outcome}")


def _line(text: str) -> Line:
    return Line.generated(escaped(text))
