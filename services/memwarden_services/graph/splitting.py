"""Part one entity into two: what some memories say of it is said of someone else."""

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import InvalidInput
from memwarden.ledger import claims
from memwarden.ledger.graph import entities, views
from memwarden.ledger.graph.facts import OWNER_NAME, fold
from memwarden.ledger.journal import Author, Entry, deciding
from memwarden.model.access import Caller
from memwarden.model.decision import Action
from memwarden.model.events import EventType
from memwarden.model.export import EntityKey
from memwarden.model.graph import EntitySplit, GraphWrite
from memwarden.model.ids import random_id
from memwarden_services.graph import entity_keys, sentences


def split(tx: Transaction, workspace: str, caller: Caller, request: EntitySplit) -> GraphWrite:
    entity = views.find(tx, workspace, request.entity)
    if entity.name == OWNER_NAME:
        raise InvalidInput("entity: the owner cannot be split; edit the memories instead")
    members, naming = entities.members(tx, entity.id), entities.memories_naming(tx, entity.id)
    chosen = set(request.memory_ids)
    if stray := chosen - set(naming):
        raise InvalidInput(f"memory_ids: {min(stray)} is no live memory that names this entity")
    if chosen == set(naming):
        raise InvalidInput("memory_ids: leave at least one memory with the entity")
    places = entities.places(tx, workspace, fold(entity.name))
    other_id = next(place for place in places if entities.is_unused(tx, place))
    author = Author.person(caller)
    with deciding(tx, workspace, author, Action.SPLIT, reason=request.reason) as entry:
        # So that a later merge of either is undone first.
        for entity_id in (entity.id, other_id):
            entry.change("entities", entity_id)
        for memory_id in sorted(chosen):
            _reassign(entry, claims.named(tx, workspace, memory_id), members, other_id)
        entry.emit(EventType.ENTITY_SPLIT, entity_id=entity.id, split_into=other_id)
    return GraphWrite(
        status="committed",
        text=sentences.parted(entity, len(chosen)),
        entity_id=other_id,
        entity=views.describe(tx, other_id),
        decision_id=author.decision_id,
    )


def namesakes_in(db: Snapshot, claim: ClaimRow) -> dict[str, EntityKey]:
    """Whom each of its names means, where a split has made that more than its words tell."""
    named = db.execute(
        """
        SELECT key, entity_id FROM facts
        WHERE claim = :number AND text_hash = :text_hash AND +kind = 'name' AND +entity_id IN (
            SELECT entity_id FROM reassignments WHERE active
            UNION SELECT other_id FROM reassignments WHERE active
        )
        """,
        number=claim["number"],
        text_hash=claim["text_hash"],
    )
    return {name: entity_keys.key_of(db, claim, each) for name, each in named.fetchall()}


def keep_apart(entry: Entry, proposal_id: str, namesakes: dict[str, EntityKey]) -> None:
    """For a memory that has just been copied or restored, and so was read afresh."""
    tx = entry.tx
    for name, key in namesakes.items():
        claim = claims.get(tx, proposal_id)
        meant = entity_keys.entity_for(tx, entry.workspace, key)
        if mistaken := tx.column(
            """
            SELECT entity_id FROM facts
            WHERE claim = :number AND +kind = 'name' AND +key = :name AND +entity_id != :meant
            """,
            number=claim["number"],
            name=name,
            meant=meant,
        ):
            _reassign(entry, claim, mistaken, meant)


def _reassign(entry: Entry, claim: ClaimRow, members: list[str], other_id: str) -> None:
    tx = entry.tx
    entry.change("proposals", claim["id"])
    named = tx.column(
        "SELECT entity_id FROM facts WHERE claim = :number AND +kind = 'name'", **claim
    )
    for member in set(members).intersection(named):
        row = {"id": random_id("rea"), "entity_id": member, "other_id": other_id}
        tx.insert("reassignments", claim=claim["number"], **row)
        entry.change("reassignments", row["id"], active=True)
    if claim["entity_id"] in members:
        entry.change("proposals", claim["id"], entity_id=other_id)
