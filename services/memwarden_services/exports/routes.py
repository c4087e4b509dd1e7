"""Read a workspace's memories out, a page of claims at a time."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse

from memwarden.db.rows import ClaimRow, ContradictionRow, DecisionRow, EffectRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.http.context import Reviewer
from memwarden.ledger import citations, claims, commits, submissions
from memwarden.ledger.graph import entities, facts, views
from memwarden.model.export import ExportedClaim, ExportedSource
from memwarden.model.imports import ExportFormat
from memwarden.model.names import file_name
from memwarden.model.palace import Plan
from memwarden.model.submission import Passage
from memwarden_services.exports.formats import WRITERS, Writer
from memwarden_services.graph import entity_keys, splitting

router = APIRouter(prefix="/api", tags=["out"])

_PAGE = 50


def _instant(call: Reviewer) -> Iterator[Snapshot]:
    """It ends with the answer, however that ends."""
    with call.ledger.snapshot() as db:
        yield db


@router.get("/export", response_class=StreamingResponse)
async def export(
    call: Reviewer,
    db: Annotated[Snapshot, Depends(_instant)],
    export_format: Annotated[ExportFormat, Query(alias="format")] = "jsonl",
) -> StreamingResponse:
    """`jsonl` is complete, and importing it restores it. The others hold the current memories."""
    writer = WRITERS[export_format]()
    name = f"memwarden-{file_name(call.workspace)}.{writer.suffix}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    text = written(db, call.workspace, writer)
    return StreamingResponse(text, headers=headers, media_type=writer.media_type)


def written(db: Snapshot, workspace: str, writer: Writer) -> Iterator[str]:
    yield writer.opening(workspace)
    after: int | None = 0
    while after is not None:
        page, after = _claims_after(db, workspace, after, complete=writer.complete)
        yield writer.page(page)
    yield from writer.closing()


def _claims_after(
    db: Snapshot, workspace: str, after: int, *, complete: bool
) -> tuple[list[ExportedClaim], int | None]:
    """The claims, and the number to go on from. Unless `complete`, only current memories."""
    rows = db.select(
        ClaimRow,
        """
        SELECT * FROM claims
        WHERE number > :after AND workspace = :workspace AND processed AND CASE
            WHEN :complete THEN state != 'preview' AND status NOT IN ('MERGED', 'SPLIT')
            ELSE state = 'live'
        END
        ORDER BY number LIMIT :limit
        """,
        workspace=workspace,
        after=after,
        complete=complete,
        limit=_PAGE,
    )
    exported = [_claim(db, claim, complete=complete) for claim in rows]
    if complete and exported and not after:
        query = "SELECT plan FROM palaces WHERE workspace = :name AND plan NOT NULL ORDER BY number"
        palaces = [Plan(**plan) for plan in db.column(query, name=workspace)]
        exported[0] = exported[0].model_copy(update={"palaces": palaces})
    return exported, rows[-1]["number"] if len(rows) == _PAGE else None


def _claim(db: Snapshot, claim: ClaimRow, *, complete: bool) -> ExportedClaim:
    is_memory = claims.is_memory(claim)
    said = [supporter["id"] for supporter in claims.supporters(db, claim["id"])]
    fields: Row = {
        "id": claims.public_id(claim),
        "entity_name": entities.name_on_card(db, claim),
        "entity_type": views.type_of(db, entities.root(db, claim["entity_id"])),
        "facts": [entity_keys.exported(db, claim, fact) for fact in facts.written(db, claim)],
        "memory": commits.memory_row(db, claim["memory_id"]) if is_memory else None,
        "sources": [_source(db, proposal_id) for proposal_id in said],
    }
    if complete:
        fields["entity_merges"] = entity_keys.merges_of(db, claim)
        fields["namesakes"] = splitting.namesakes_in(db, claim)
        fields["history"] = _history(db, [*said, *([claim["memory_id"]] if is_memory else [])])
        fields["draft"] = citations.draft_of(db, claim)
        fields["use"] = db.row("SELECT * FROM accesses WHERE number = :n", n=claim["number"])
        fields["citations"] = db.rows(
            """
            WITH own AS (
                SELECT number FROM proposals WHERE id IN (SELECT value FROM json_each(:ids))
            )
            SELECT x.*, citing.id AS proposal_id, cited.id AS cited_id FROM citations AS x
            CROSS JOIN proposals AS citing ON citing.number = x.claim
            CROSS JOIN proposals AS cited ON cited.number = x.cited
            WHERE x.claim IN own OR x.cited IN own
            """,
            ids=said,
        )
        fields["expiries"] = db.rows(
            "SELECT * FROM events WHERE proposal_id = :id AND type = 'CLAIM_EXPIRED' ORDER BY id",
            id=claim["id"],
        )
        fields["contradictions"] = db.select(
            ContradictionRow,
            """
            SELECT * FROM contradictions
            WHERE (proposal_id = :id OR other_id = :id) AND +status IN ('open', 'resolved')
            """,
            id=claim["id"],
        )
    return ExportedClaim.model_validate(claim | fields)


def _source(db: Snapshot, proposal_id: str) -> ExportedSource:
    (row,) = db.rows(
        """
        SELECT
            p.*, p.id AS proposal_id, p.kind AS claim_kind, t.said_at AS local_time,
            t.content, t.offset, t.atomic, t.keep, t.tags, t.ref, t.fingerprint,
            t.excerpt, t.valid_from, t.store,
            s.source_kind, s.agent_id, s.role, s.actor, s.labels
        FROM proposals AS p
        JOIN turns AS t ON t.id = p.turn_id
        JOIN submissions AS s ON s.id = p.submission_id
        WHERE p.id = :id
        """,
        id=proposal_id,
    )
    unnamed = Passage(content=row["content"], speaker=row["speaker"])
    fields: Row = {
        "kind": row["source_kind"],
        "said_at": row["local_time"] or row["said_at"],
        "span": (row["span_start"], row["span_end"]),
        "subject": db.row("SELECT * FROM subjects WHERE claim = :number", number=row["number"]),
        "entity": entity_keys.key_of(db, claims.get(db, proposal_id), row["entity_id"]),
        "ref_is_file": row["ref"] is not None
        and row["fingerprint"] == submissions.fingerprint(db, row["workspace"], unnamed),
    }
    return ExportedSource(**row | fields)


def _history(db: Snapshot, target_ids: list[str]) -> list[Row]:
    """The step that restored a claim is left out, so a second round trip adds nothing."""
    effects = db.select(
        EffectRow,
        """
        SELECT * FROM effects WHERE target_id IN (SELECT value FROM json_each(:ids))
        ORDER BY number
        """,
        ids=target_ids,
    )
    decisions = db.select(
        DecisionRow,
        """
        SELECT * FROM decisions WHERE number IN (SELECT value FROM json_each(:numbers))
            AND json_extract(details, '$.restores') IS NULL
        ORDER BY number
        """,
        numbers=[effect["decision"] for effect in effects],
    )
    return [
        decision | {"effects": [e for e in effects if e["decision"] == decision["number"]]}
        for decision in decisions
    ]
