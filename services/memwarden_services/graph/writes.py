"""Write to the graph. Every write but a merge of entities goes through the gate as a claim."""

from memwarden.db.rows import ClaimRow, SubmissionRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.errors import Conflict, InvalidInput, NotFound
from memwarden.ledger import claims, extractions, submissions, workspaces
from memwarden.ledger.graph import checks, entities, facts, objections, views
from memwarden.ledger.graph.facts import OWNER_NAME, Fact, Weight, fold
from memwarden.ledger.graph.schema import GraphSchema
from memwarden.ledger.journal import Author, deciding
from memwarden.model.access import Caller
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.decision import Action
from memwarden.model.events import EventType
from memwarden.model.graph import (
    UNTYPED,
    Edge,
    Entity,
    EntityEdit,
    EntityMerge,
    GraphWrite,
    Link,
    NewEntity,
    Unlink,
    Value,
)
from memwarden.model.lifecycle import ClaimState
from memwarden.model.submission import IngestStatus, StatedClaim, Submission
from memwarden.rules.passages import prepare
from memwarden.rules.privacy import scrub
from memwarden_services.decider import decisions
from memwarden_services.graph import sentences

_CONFIDENCE = 0.9
"""A write is meant to last, so it never flows through as a passing remark would."""
_MOST_ENDED = 10
"""So many fit into one write's sentence. `validate` reports any others."""


def tidy(name: str) -> str:
    return " ".join(name.split())


def scrubbed(schema: GraphSchema, edit: EntityEdit, type_name: str) -> EntityEdit:
    """A reference to a secret is left as it is, for the schema's check to refuse if it is none."""
    if OWNER_NAME in map(fold, [edit.name or "", *edit.aliases]):
        raise InvalidInput('name: "me" and "you" always mean the owner')
    if "name" in edit.properties:
        raise InvalidInput("properties.name: the name is a field of its own")
    declared = schema.types[type_name].properties if type_name in schema.types else {}
    references = {name for name, each in declared.items() if each.kind == "secret_reference"}
    return EntityEdit.model_construct(
        type=edit.type and type_name,
        name=edit.name and tidy(edit.name),
        aliases=list(dict.fromkeys(map(tidy, edit.aliases))),
        properties={
            name: value if name in references else _redacted(name, value)
            for name, value in sorted(edit.properties.items())
        },
    )


def _redacted(name: str, value: Value | None) -> Value | None:
    """A value is read beside its name, which is often all that tells a password from a word."""
    if isinstance(value, list):
        return [str(_redacted(name, item)) for item in value]
    if value is None or isinstance(value, bool):
        return value
    labelled = f"{name}: {value}"
    return value if scrub(labelled) == labelled else scrub(labelled).removeprefix(f"{name}: ")


def create(tx: Transaction, workspace: str, caller: Caller, new: NewEntity) -> GraphWrite:
    """An entity that claims have only spoken of is taken over, with its memories."""
    schema = facts.schema_of(tx)
    if (type_name := schema.type_named(new.type)) == UNTYPED:
        raise InvalidInput(f"type: must be one of {', '.join(schema.types)}")
    edit = scrubbed(schema, EntityEdit(**dict(new)), type_name)
    entity_id = _place_for(tx, workspace, tidy(new.name), type_name)
    text = sentences.created(Entity(**dict(edit), id=entity_id, stated=True))
    if (known := views.describe(tx, entity_id)) and known.stated:
        if _changes(known, edit) is None:
            return _unchanged(known, text)
        raise Conflict(f"The entity {known.id} already has that type and name; update it instead.")
    return submit(tx, workspace, caller, text, _facts_of(entity_id, edit))


def update(
    tx: Transaction, workspace: str, caller: Caller, reference: str, edit: EntityEdit
) -> GraphWrite:
    schema, entity = facts.schema_of(tx), _existing(tx, workspace, reference)
    edit = scrubbed(schema, edit, schema.type_named(edit.type) if edit.type else entity.type)
    if (changes := _changes(entity, edit)) is None:
        return _unchanged(entity, sentences.edited(entity, edit))
    ending, ends = _ending(tx, _misread(tx, entity, changes.type) if changes.type else [])
    new = _facts_of(entity.id, changes) + _as_named(entity) + ends
    text = " ".join([sentences.edited(entity, changes), *ending])
    return submit(tx, workspace, caller, text, new)


def _misread(db: Snapshot, entity: Entity, type_name: str) -> list[Edge]:
    """The edges that were read from claims, and that its true type rules out."""
    schema = facts.schema_of(db)

    def is_ruled_out(edge: Edge) -> bool:
        ends = (edge.source, edge.target)
        types = [type_name if end == entity.id else views.type_of(db, end) for end in ends]
        return not edge.stated and bool(checks.ends_violation(schema, edge, *types))

    return list(filter(is_ruled_out, views.edges_at(db, [entity.id])))[:_MOST_ENDED]


def relate(tx: Transaction, workspace: str, caller: Caller, link: Link) -> GraphWrite:
    schema = facts.schema_of(tx)
    name = schema.relation_named(link.relation) if link.relation else None
    sources, targets = (
        (schema.relations[name].sources, schema.relations[name].targets) if name else (None, None)
    )
    source = _end(tx, workspace, link.source, sources, create=link.create)
    target = _end(tx, workspace, link.target, targets, create=link.create)
    if name is None:
        name, turned = schema.default_relation(source.type, target.type)
        source, target = (target, source) if turned else (source, target)
    fact = Fact(source.id, "edge", name, other_id=target.id)
    edge, text = checks.edge_of(tx, fact), sentences.related(source, name, target)
    wrong = [
        other
        for other in (_between(tx, source, target) if link.instead_of else [])
        if other.relation == link.instead_of
        and checks.key_of(schema, other) != checks.key_of(schema, edge)
    ]
    if (known := checks.held(tx, edge)) and known.stated and not wrong:
        return _unchanged(source, text, known)
    if link.instead_of and not (wrong or known):
        raise NotFound("instead_of: there is no such edge between those entities")
    ending, ends = _ending(tx, wrong + (checks.rivals(tx, schema, edge) if link.replace else []))
    new = [fact, *_as_named(source), *_as_named(target), *ends]
    return submit(tx, workspace, caller, " ".join([text, *ending]), new)


def unrelate(tx: Transaction, workspace: str, caller: Caller, link: Unlink) -> GraphWrite:
    """Memories that gave the edge stay as they are; a later claim can give it again."""
    schema = facts.schema_of(tx)
    source, target = (views.find(tx, workspace, end) for end in (link.source, link.target))
    between = _between(tx, source, target)
    if link.relation:
        # An edge whose relation has left the schema must still be removable.
        present = any(edge.relation == link.relation for edge in between)
        name = link.relation if present else schema.relation_named(link.relation)
        key = views.edge_key(schema, source.id, name, target.id)
        between = [edge for edge in between if checks.key_of(schema, edge) == key]
    if not between:
        raise NotFound("There is no such edge between those entities.")
    ending, ends = _ending(tx, between)
    return submit(tx, workspace, caller, " ".join(ending), ends)


def _between(db: Snapshot, one: Entity, other: Entity) -> list[Edge]:
    return [e for e in views.edges_at(db, [one.id]) if {e.source, e.target} == {one.id, other.id}]


def merge(tx: Transaction, workspace: str, caller: Caller, request: EntityMerge) -> GraphWrite:
    """The source's names, properties, edges and memories become the survivor's."""
    source, into = (_existing(tx, workspace, each) for each in (request.source, request.into))
    if source.id == into.id:
        return _unchanged(into, sentences.merged(source, into))
    if source.stated and into.stated and source.type != into.type:
        raise Conflict(f"One is of type {source.type} and the other {into.type}; change one first.")
    # A name outlives a role such as "my sister", and the owner outlives both.
    if _rank(tx, source) > _rank(tx, into):
        source, into = into, source
    author, reason = Author.person(caller), request.reason
    with deciding(tx, workspace, author, Action.MERGE, reason=reason) as entry:
        entry.change("entities", into.id)
        joined = tx.column("SELECT id FROM entities WHERE joined = :id", id=source.id)
        for entity_id in (*joined, source.id):
            entry.change("entities", entity_id, joined=into.id)
        entry.note("absorbed_ids", source.id)
        entry.emit(EventType.ENTITY_MERGED, entity_id=source.id, merged_into=into.id)
    broken = checks.violations(tx, workspace)
    return GraphWrite(
        status="committed",
        text=sentences.merged(source, into),
        entity_id=into.id,
        entity=views.describe(tx, into.id),
        violations=[violation for violation in broken if into.id in violation.entity_ids],
        decision_id=author.decision_id,
    )


def _rank(db: Snapshot, entity: Entity) -> tuple[bool, bool]:
    named = db.value("SELECT named FROM entities WHERE id = :id", id=entity.id)
    return bool(named), entity.name == OWNER_NAME


def _place_for(tx: Transaction, workspace: str, name: str, type_name: str) -> str:
    """The entity of that name, unless a write has made it, or waits to make it, something else."""
    workspaces.ensure(tx, workspace)
    key = fold(name)
    for entity in views.called(tx, workspace, name):
        if entity.type == type_name and fold(entity.name) == key:
            return entity.id
    places = entities.places(tx, workspace, key)
    return next(place for place in places if _is_free(tx, place, key, type_name))


def _is_free(db: Snapshot, entity_id: str, key: str, type_name: str) -> bool:
    if (known := views.describe(db, entity_id)) and fold(known.name) != key:
        return False
    return entities.root(db, entity_id) == entity_id and not db.value(
        """
        SELECT 1 FROM facts AS f
        JOIN claims AS c ON c.number = f.claim AND c.text_hash = f.text_hash
        WHERE f.entity_id = :id AND f.kind = 'type' AND f.weight = 3 AND f.key != :type
            AND c.state IN ('live', 'waiting', 'in_flight')
        """,
        id=entity_id,
        type=type_name,
    )


def _existing(
    tx: Transaction, workspace: str, reference: str, types: list[str] | None = None
) -> Entity:
    entity = views.find(tx, workspace, reference, types)
    if entity.name == OWNER_NAME:
        workspaces.ensure(tx, workspace)
        entities.ensure(tx, workspace, OWNER_NAME)
    return entity


def _end(
    tx: Transaction, workspace: str, reference: str, types: list[str] | None, *, create: bool
) -> Entity:
    try:
        return _existing(tx, workspace, reference, types)
    except NotFound:
        if not create or reference.startswith("ent_"):
            raise
    name, type_name = tidy(reference), types[0] if types and UNTYPED not in types else UNTYPED
    entity_id = _place_for(tx, workspace, name, type_name)
    return Entity(id=entity_id, type=type_name, name=name, stated=False)


def _changes(entity: Entity, edit: EntityEdit) -> EntityEdit | None:
    """The part of an edit that is news."""
    names = {fold(name) for name in (entity.name, *entity.aliases)}
    changes = EntityEdit.model_construct(
        type=None if entity.stated and edit.type == entity.type else edit.type,
        name=None if edit.name == entity.name else edit.name,
        aliases=[alias for alias in edit.aliases if fold(alias) not in names],
        properties={k: v for k, v in edit.properties.items() if entity.properties.get(k) != v},
    )
    if entity.name == OWNER_NAME and (changes.name or changes.type):
        raise InvalidInput("The owner keeps their name and type; add an alias instead.")
    return changes if any(dict(changes).values()) else None


def _facts_of(entity_id: str, edit: EntityEdit) -> list[Fact]:
    found = [Fact(entity_id, "property", name, value) for name, value in edit.properties.items()]
    found += [Fact.alias(entity_id, alias) for alias in edit.aliases]
    if edit.name:
        found.append(Fact.name(entity_id, edit.name))
    if edit.type:
        found.append(Fact(entity_id, "type", edit.type))
    return found


def _as_named(entity: Entity) -> list[Fact]:
    """A sentence gives the name and type of what it speaks of, so an edge never dangles."""
    name = Fact.name(entity.id, entity.name, Weight.GUESSED)
    typed = Fact(entity.id, "type", entity.type, weight=Weight.GUESSED)
    return [name] if entity.type == UNTYPED else [name, typed]


def _ending(db: Snapshot, edges: list[Edge]) -> tuple[list[str], list[Fact]]:
    said, new = [], []
    for edge in edges:
        source, target = (views.describe(db, end) for end in (edge.source, edge.target))
        if source and target:
            said.append(sentences.related(source, edge.relation, target, holds=False))
            new.append(Fact(edge.source, "edge", edge.relation, None, edge.target))
    return said, new


def _unchanged(entity: Entity, text: str, edge: Edge | None = None) -> GraphWrite:
    return GraphWrite(status="unchanged", text=text, entity_id=entity.id, entity=entity, edge=edge)


def submit(
    tx: Transaction, workspace: str, caller: Caller, text: str, new: list[Fact]
) -> GraphWrite:
    """A reviewer's write is its own approval. Anyone else's is left to the gate."""
    if len(text) > MAX_CLAIM_CHARS:
        raise InvalidInput(f"In words it is over {MAX_CLAIM_CHARS} characters; write it in parts.")
    _check(tx, workspace, new)
    stated = Submission(claims=[StatedClaim(text=text, confidence=_CONFIDENCE)])
    intake = prepare(stated, caller, tx.now)
    if intake.passages[0].content != text:
        raise InvalidInput("It seems to hold a secret. Give a Credential a secret_ref instead.")
    receipt = submissions.accept(tx, workspace, intake, caller)
    proposal_id = extractions.record_write(tx, receipt.id, new[0].entity_id)
    facts.attach(tx, claims.get(tx, proposal_id), new)
    if caller.is_reviewer:
        tx.update("proposals", proposal_id, processed=True)
        decisions.apply(tx, workspace, Author.person(caller), decisions.ApproveOwn(proposal_id))
    return outcome(tx, proposal_id)


def outcome(db: Snapshot, proposal_id: str) -> GraphWrite:
    own = claims.get(db, proposal_id)
    claim = claims.original(db, own)
    written = facts.written(db, claim)
    status = _status(db, claim) if written else "refused"
    committed = status == "committed"
    decision_id = db.value(
        """
        SELECT id FROM decisions WHERE proposal_id = :id AND undone_at IS NULL
        ORDER BY number DESC LIMIT 1
        """,
        id=claim["id"],
    )
    return GraphWrite.model_validate(
        {
            "status": status,
            "text": own["claim_text"],
            "entity_id": own["entity_id"],
            "entity": views.describe(db, own["entity_id"]),
            "edge": _edge(db, written) if committed else None,
            "reasons": claim["risk_reasons"] if status == "waiting" else [],
            "ingest_id": own["submission_id"],
            "proposal_id": proposal_id,
            "memory_id": claim["memory_id"] if committed else None,
            "decision_id": decision_id if committed else None,
        }
    )


def _check(db: Snapshot, workspace: str, new: list[Fact]) -> None:
    if twin := objections.namesake(db, workspace, new):
        raise Conflict(f"The entity {twin} already has that type and name.")
    if broken := checks.caused_by(db, new):
        message = " ".join(violation.message for violation in broken[:5])
        by_itself = all(each.rule not in ("cardinality", "cycle") for each in broken)
        raise InvalidInput(message) if by_itself else Conflict(message)


def _status(db: Snapshot, claim: ClaimRow) -> str:
    if claim["state"] == ClaimState.IN_FLIGHT:
        ingest = db.get(SubmissionRow, id=claim["submission_id"])["status"]
        return "failed" if ingest == IngestStatus.FAILED else "processing"
    if claims.is_memory(claim):
        return "committed"
    return "waiting" if claim["state"] == ClaimState.WAITING else "refused"


def _edge(db: Snapshot, written: list[Fact]) -> Edge | None:
    for fact in written:
        if fact.kind == "edge" and fact.value and fact.weight == Weight.STATED:
            return checks.held(db, checks.edge_of(db, fact))
    return None
