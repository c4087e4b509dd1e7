"""Store a claim's vector, then find its earlier neighbours, so that no race hides a conflict."""

import numpy as np

from memwarden.bus.messages import Neighbourhood, Registration
from memwarden.db import vectors
from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import InvalidInput
from memwarden.ledger import claims, work, workspaces
from memwarden.ledger.graph import entities
from memwarden.model import cosines
from memwarden.model.claims import Statement
from memwarden.model.lifecycle import CURRENT, ClaimState
from memwarden.rules import corrections

_NEIGHBOURS, _LOOK_BACK = 48, 2_000
_KEPT_CURRENT, _KEPT_REFUSED = 8, 3


def register(tx: Transaction, registration: Registration) -> int | None:
    """Give the claim its place in line. A redelivery keeps the place that it was first given."""
    pending = work.pending(tx, registration.proposal_id)
    if pending is None or (claim := claims.get(tx, pending["id"]))["text"] != registration.text:
        return None
    _check_vector(tx, registration)
    sequence: int = pending["sequence"] or tx.count_up("sequence")
    tx.update("work", pending["id"], sequence=sequence)
    tx.execute(
        "REPLACE INTO vectors VALUES (:number, :sequence, :model, :vector)",
        number=claim["number"],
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


def neighbourhood(db: Snapshot, registration: Registration, sequence: int) -> Neighbourhood:
    claim = claims.get(db, registration.proposal_id)
    workspace = claim["workspace"]
    scan = db.index.scan(workspace, registration.model, np.frombuffer(registration.vector, "f4"))
    earlier = scan.nearest(CURRENT, _NEIGHBOURS, before=sequence)
    if claim["preview"]:
        earlier |= scan.nearest([ClaimState.PREVIEW], 2 * _NEIGHBOURS, before=sequence)
    refused = scan.nearest([ClaimState.REFUSED], _KEPT_REFUSED, before=sequence)
    neighbours = _load(db, earlier, claim)[:_NEIGHBOURS]
    if corrections.is_bare(claim["text"]) or corrections.retracted(claim["text"]) is not None:
        # Its own words hardly tell what it means, and most often that was said a moment ago.
        latest = {number: 0.0 for number in _just_before(db, claim) if number not in earlier}
        neighbours += _load(db, latest, claim)
    nearest = [*neighbours[:_KEPT_CURRENT], *_load(db, refused, claim)]
    return Neighbourhood(
        sequence=sequence,
        policy=workspaces.policy_of(db, workspace),
        entity_id=entities.current(db, claim["entity_id"])["id"],
        number=claim["number"],
        neighbours=[Statement(**{**row, "id": _handle(row)}) for row in neighbours],
        nearest={r["id"]: r["similarity"] for r in nearest if r["similarity"] >= cosines.KEPT},
        complete=not db.index.has_other_models(workspace, registration.model),
    )


def compared(db: Snapshot, handle: str, workspace: str) -> ClaimRow | None:
    """The claim that a finding is about, unless it was reworded or erased since it was compared."""
    claim = claims.find(db, handle.partition("@")[0])
    if claim is None or claim["workspace"] != workspace or _handle(claim) != handle:
        return None
    return claims.original(db, claim)


def keep_nearest(tx: Transaction, claim: ClaimRow, nearest: dict[str, float]) -> None:
    tx.execute(
        """
        DELETE FROM neighbours
        WHERE other = :number AND number IN (SELECT other FROM neighbours WHERE number = :number)
        """,
        number=claim["number"],
    )
    tx.execute("DELETE FROM neighbours WHERE number = :number", number=claim["number"])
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


def _just_before(db: Snapshot, claim: ClaimRow) -> list[int]:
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


def _handle(claim: ClaimRow | Row) -> str:
    return f"{claim['id']}@{claim['text_hash']}"


def _load(db: Snapshot, scores: dict[int, float], claim: ClaimRow) -> list[Row]:
    rows = db.rows(
        """
        SELECT
            c.number, c.id, c.text_hash, c.text, c.speaker, c.kind, c.said_at, c.temporal_context,
            coalesce(e.merged_into, e.id) AS entity_id
        FROM json_each(:numbers) AS n
        CROSS JOIN claims AS c ON c.number = n.value
        JOIN entities AS e ON e.id = c.entity_id
        WHERE NOT c.preview OR c.import_id = :import_id
        """,
        numbers=list(scores),
        import_id=claim["import_id"] if claim["preview"] else None,
    )
    for row in rows:
        row["similarity"] = round(scores[row["number"]], 4)
    return sorted(rows, key=lambda row: -row["similarity"])
