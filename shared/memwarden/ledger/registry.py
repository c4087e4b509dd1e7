"""Store a claim's vector, then find its earlier neighbours, so that no race hides a conflict."""

import json
from collections.abc import Sequence

import numpy as np
from pydantic_core import to_json

from memwarden.bus.messages import Neighbourhood, Neighbourhoods, Registration
from memwarden.db import vectors
from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import InvalidInput
from memwarden.ledger import claims, everywhere
from memwarden.ledger.graph import entities
from memwarden.ledger.graph.facts import OWNER_NAME
from memwarden.model import cosines
from memwarden.model.access import DEFAULT_WORKSPACE
from memwarden.model.lifecycle import CURRENT, ClaimState
from memwarden.rules import corrections

_NEIGHBOURS, _LOOK_BACK = 48, 2_000
_KEPT_CURRENT, _KEPT_REFUSED = 8, 3
_REPLY_BYTES = 700_000
"""With its escapes, that is within the 1 MiB that a NATS server takes by default."""
_IN_REACH = """
    FROM json_each(:scores) AS n CROSS JOIN claims AS c ON c.number = CAST(n.key AS INTEGER)
    CROSS JOIN entities AS e ON e.id = c.entity_id
    WHERE NOT c.preview OR c.import_id = :import_id
"""


def register(tx: Transaction, registration: Registration) -> int | None:
    """Give the claim its place in line. A redelivery keeps the place that it was first given."""
    pending = tx.row(
        """
        SELECT c.number, w.sequence FROM work AS w JOIN claims AS c ON c.id = w.id
        WHERE w.id = :id AND w.state != 'parked' AND c.text = :text
        """,
        id=registration.proposal_id,
        text=registration.text,
    )
    if pending is None:
        return None
    _check_vector(tx, registration)
    sequence: int = pending["sequence"] or tx.count_up("sequence")
    tx.update("work", registration.proposal_id, sequence=sequence)
    tx.execute(
        "REPLACE INTO vectors VALUES (:number, :sequence, :model, :vector)",
        number=pending["number"],
        sequence=sequence,
        model=registration.model,
        vector=vectors.packed(registration.vector),
    )
    return sequence


def _check_vector(db: Snapshot, registration: Registration) -> None:
    """One that does not fit among its model's others could not be loaded at the next start."""
    vector, model = registration.vector, registration.model
    usual = db.value("SELECT length(vector) FROM vectors WHERE model = :m LIMIT 1", m=model)
    if (
        not vector
        or len(vector) % 4
        or (usual and vectors.dimensions_of(usual) != len(vector) // 4)
    ):
        raise InvalidInput(f"vector: {len(vector)} bytes is the wrong length for {model}")
    if not np.isfinite(np.frombuffer(vector, "f4")).all():
        raise InvalidInput("vector: holds something that is not a number")


def neighbourhoods(
    db: Snapshot, registrations: Sequence[Registration], sequences: Sequence[int | None]
) -> Neighbourhoods:
    found, size = list[Neighbourhood](), 0
    for registration, sequence in zip(registrations, sequences, strict=True):
        around = neighbourhood(db, registration, sequence)
        size += len(around.statements.encode())
        if found and size > _REPLY_BYTES:
            break
        found.append(around)
    return Neighbourhoods(items=found)


def neighbourhood(db: Snapshot, registration: Registration, sequence: int | None) -> Neighbourhood:
    claim = db.row(
        """
        SELECT p.number, p.workspace, p.preview, iif(p.preview, p.import_id, NULL) AS import_id,
            coalesce(e.merged_into, e.id) AS entity_id, w.policy,
            json_extract(p.metadata, '$.everywhere') NOT NULL AS in_project
        FROM proposals AS p JOIN entities AS e ON e.id = p.entity_id
        JOIN workspaces AS w ON w.name = p.workspace WHERE p.id = :id
        """,
        id=registration.proposal_id,
    )
    if claim is None or sequence is None:
        return Neighbourhood()
    workspace, text = claim["workspace"], registration.text
    scan = db.index.scan(workspace, registration.model, np.frombuffer(registration.vector, "f4"))
    earlier = scan.nearest(CURRENT, _NEIGHBOURS, before=sequence)
    if claim["preview"]:
        earlier |= scan.nearest([ClaimState.PREVIEW], 2 * _NEIGHBOURS, before=sequence)
        earlier = _best(db, earlier, claim, _NEIGHBOURS)
    refused = scan.nearest([ClaimState.REFUSED], _KEPT_REFUSED, before=sequence)
    nearest = dict([*earlier.items()][:_KEPT_CURRENT]) | refused
    if corrections.is_bare(text) or corrections.retracted(text) is not None:
        # Its own words hardly tell what it means, and most often that was said a moment ago.
        earlier = dict.fromkeys(_just_before(db, claim), 0.0) | earlier
    borrows = claim["in_project"] or workspace == DEFAULT_WORKSPACE
    lent = _lent(db, claim, registration) if borrows else {}
    statements = _statements(db, earlier | {n: score for n, (score, _) in lent.items()}, claim)
    for origin in {origin for _, origin in lent.values()}:
        # The owner is one person, though each workspace has an entity for them.
        theirs, ours = (entities.id_for(db, name, OWNER_NAME) for name in (origin, workspace))
        statements = statements.replace(theirs, ours)
    return Neighbourhood(
        sequence=sequence,
        policy=claim["policy"],
        entity_id=claim["entity_id"],
        number=claim["number"],
        statements=statements,
        nearest=_by_id(
            db, {n: score for n, score in nearest.items() if score >= cosines.KEPT}, claim
        ),
        complete=not db.index.has_other_models(workspace, registration.model),
    )


def _lent(db: Snapshot, claim: Row, registration: Registration) -> dict[int, tuple[float, str]]:
    """The closest memories that hold in every project, each with its cosine and its workspace."""
    model, vector = registration.model, np.frombuffer(registration.vector, "f4")
    found = [
        (number, (cosine, origin))
        for origin, numbers in everywhere.lent_to(db, DEFAULT_WORKSPACE).items()
        if origin != claim["workspace"]
        for number, cosine in db.index.scan(origin, model, vector).cosines(numbers).items()
    ]
    return dict(sorted(found, key=lambda each: -each[1][0])[:_KEPT_CURRENT])


def compared(db: Snapshot, handle: str, workspace: str) -> ClaimRow | None:
    """The claim that a finding is about, unless it was reworded or erased since it was compared."""
    claim = claims.find(db, handle.partition("@")[0])
    if claim is None or claim["workspace"] != workspace or _handle(claim) != handle:
        return None
    return claims.original(db, claim)


def keep_nearest(tx: Transaction, claim: ClaimRow, nearest: dict[str, float]) -> None:
    """In place of those that it had. A new claim keeps the later ones that got there first."""
    if claim["processed"]:
        tx.execute(
            """
            DELETE FROM neighbours WHERE other = :number
                AND number IN (SELECT other FROM neighbours WHERE number = :number)
            """,
            number=claim["number"],
        )
        tx.execute("DELETE FROM neighbours WHERE number = :number", number=claim["number"])
    if not nearest:
        return
    tx.execute(
        """
        WITH near AS (
            SELECT p.number AS other, n.value AS similarity
            FROM json_each(:nearest) AS n CROSS JOIN proposals AS p ON p.id = n.key
            WHERE p.workspace = :workspace
        )
        REPLACE INTO neighbours
        SELECT :number, other, similarity FROM near
        UNION ALL SELECT other, :number, similarity FROM near
        """,
        number=claim["number"],
        workspace=claim["workspace"],
        nearest=nearest,
    )


def _just_before(db: Snapshot, claim: Row) -> list[int]:
    return db.column(
        """
        SELECT number FROM claims
        WHERE number BETWEEN :number - :reach AND :number - 1 AND +workspace = :workspace
            AND state IN ('in_flight', 'waiting', 'live')
        ORDER BY number DESC LIMIT :most
        """,
        number=claim["number"],
        workspace=claim["workspace"],
        reach=_LOOK_BACK,
        most=_KEPT_CURRENT,
    )


def _handle(claim: ClaimRow) -> str:
    return f"{claim['id']}@{claim['text_hash']}"


def _best(db: Snapshot, scores: dict[int, float], claim: Row, most: int) -> dict[int, float]:
    """Of those in its reach, which those of another import's preview are not."""
    query = f"SELECT json_group_array(c.number) {_IN_REACH}"
    numbers = json.loads(db.value(query, scores=_bound(scores), import_id=claim["import_id"]))
    return {n: scores[n] for n in sorted(numbers, key=lambda n: -scores[n])[:most]}


def _by_id(db: Snapshot, scores: dict[int, float], claim: Row) -> dict[str, float]:
    if not scores:
        return {}
    query = f"SELECT c.id, n.value / 1e4 {_IN_REACH}"
    return dict(db.execute(query, scores=_bound(scores), import_id=claim["import_id"]).fetchall())


def _statements(db: Snapshot, scores: dict[int, float], claim: Row) -> str:
    """In one row, since each row costs the interpreter's lock a turn. The id is `_handle`'s."""
    statements: str = db.value(
        f"""
        SELECT json_group_array(json_object(
            'id', c.id || '@' || c.text_hash, 'text', c.text, 'number', c.number,
            'speaker', c.speaker, 'entity_id', coalesce(e.merged_into, e.id), 'kind', c.kind,
            'said_at', c.said_at, 'temporal_context', json(c.temporal_context),
            'similarity', n.value / 1e4
        )) {_IN_REACH}
        """,
        scores=_bound(scores),
        import_id=claim["import_id"],
    )
    return statements


def _bound(scores: dict[int, float]) -> str:
    return to_json({number: round(score * 1e4) for number, score in scores.items()}).decode()
