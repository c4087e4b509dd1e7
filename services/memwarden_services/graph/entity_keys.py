"""Name entities without their ids, which are keyed to one workspace of one ledger."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger.graph import entities
from memwarden.ledger.graph.facts import OWNER_NAME, Fact, fold
from memwarden.model.export import EntityKey, ExportedFact

_NAMESAKES = 8
_NAMES_TRIED = 50


def key_of(db: Snapshot, claim: ClaimRow, entity_id: str) -> EntityKey:
    """Find, among its names and those in a claim about it, the one that its id was made from."""
    own = entities.name_of(entities.subject_of(db, claim), claim["speaker"])
    if _id_of(db, claim["workspace"], likely := EntityKey(name=fold(own))) == entity_id:
        return likely
    names = db.column(
        """
        SELECT key FROM facts WHERE claim = :number AND +kind IN ('name', 'alias')
        UNION SELECT key FROM facts WHERE entity_id = :id AND kind = 'name' LIMIT :limit
        """,
        number=claim["number"],
        id=entity_id,
        limit=_NAMES_TRIED,
    )
    candidates = (
        EntityKey(name=name, number=number, named=named)
        for number, named in [(None, True), (None, False), *((n, True) for n in range(_NAMESAKES))]
        for name in (fold(own), OWNER_NAME, *names)
    )
    found = (key for key in candidates if _id_of(db, claim["workspace"], key) == entity_id)
    return next(found, EntityKey(name=entity_id))


def entity_for(tx: Transaction, workspace: str, key: EntityKey) -> str:
    return entities.ensure(tx, workspace, *_parts(key), named=key.named)


def exported(db: Snapshot, claim: ClaimRow, fact: Fact) -> ExportedFact:
    return ExportedFact(
        **vars(fact),
        entity=key_of(db, claim, fact.entity_id),
        other=key_of(db, claim, fact.other_id) if fact.other_id else None,
    )


def imported(tx: Transaction, workspace: str, fact: ExportedFact) -> Fact:
    other_id = entity_for(tx, workspace, fact.other) if fact.other else None
    entity_id = entity_for(tx, workspace, fact.entity)
    return Fact(entity_id, fact.kind, fact.key, fact.value, other_id, fact.weight)


def merges_of(db: Snapshot, claim: ClaimRow) -> list[tuple[EntityKey, EntityKey]]:
    joined = db.rows(
        """
        SELECT id, joined FROM entities WHERE +joined IS NOT NULL AND id IN (
            SELECT :entity_id UNION SELECT entity_id FROM facts WHERE claim = :number
        )
        """,
        entity_id=claim["entity_id"],
        number=claim["number"],
    )
    return [(key_of(db, claim, row["id"]), key_of(db, claim, row["joined"])) for row in joined]


def _id_of(db: Snapshot, workspace: str, key: EntityKey) -> str:
    return entities.id_for(db, workspace, *_parts(key), named=key.named)


def _parts(key: EntityKey) -> tuple[object, ...]:
    return (key.name,) if key.number is None else (key.name, key.number)
