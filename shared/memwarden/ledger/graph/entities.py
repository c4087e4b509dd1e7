"""Who is who. An entity's row is only an identity; what it is called comes from committed facts."""

import re
from collections.abc import Iterator
from itertools import chain, count

from memwarden.db.rows import ClaimRow, FactRow
from memwarden.db.transaction import Row, Snapshot, Transaction
from memwarden.errors import NotFound
from memwarden.ledger import submissions
from memwarden.ledger.graph import reading, statements
from memwarden.ledger.graph.facts import OWNER_NAME, Weight, fold, role_name, schema_of
from memwarden.ledger.graph.schema import PERSON
from memwarden.model.claims import Subject

_BY_KEY = "SELECT entity_id FROM facts WHERE (workspace, kind, key) = (:workspace, :kind, :key)"
_IN_ORDER = "GROUP BY entity_id ORDER BY min(claim)"


def resolve(
    tx: Transaction, workspace: str, subject: Subject, speaker: str | None, text: str = ""
) -> str:
    """The entity that a claim is about. Only committed names and aliases lead to another's."""
    if subject.role and not subject.name:
        return ensure(tx, workspace, fold(role_name(subject.role, speaker)), named=False)
    key = fold(subject.name or speaker or OWNER_NAME)
    if subject.name and (person := _namesake(tx, workspace, subject, speaker, text)):
        return person
    return known_as(tx, workspace, key) or ensure(tx, workspace, key)


def short_names(subject: Subject) -> list[str]:
    """What someone with a full name is also called: Ingrid Solheim is Ingrid, and Solheim."""
    name = subject.name or ""
    if not (subject.is_person and " " in name and re.fullmatch(statements.NAME, name)):
        return []
    words = re.sub(f"^{statements.TITLE}", "", name).split()
    return list(dict.fromkeys([words[0], words[-1]]))


def _namesake(
    tx: Transaction, workspace: str, subject: Subject, speaker: str | None, text: str
) -> str | None:
    """Which one is meant, where the name alone does not say."""
    key, tie = fold(subject.name or ""), statements.tie_of(schema_of(tx), subject.role or "")
    if " " in key:
        if known_as(tx, workspace, key):
            return None
        met = (_met_as(tx, workspace, fold(short), speaker, tie) for short in short_names(subject))
        return next(filter(None, met), None)
    bearers = _bearers(tx, workspace, key) if subject.is_person else []
    ties = {each: _ties(tx, each, speaker) for each in (*_called(tx, workspace, key), *bearers)}
    ties = {each: own for each, own in ties.items() if own or each in bearers}
    if holders := [entity_id for entity_id, own in ties.items() if tie in own]:
        return holders[0]
    # "Ana is my dentist" speaks of the Ana that is known, and "my dentist Ana" need not.
    is_new = tie is not None and not text.startswith(subject.name or "")
    if ties and (is_new or len({root(tx, entity_id) for entity_id in ties}) > 1):
        free = (each for each in places(tx, workspace, key) if each not in ties)
        return next(each for each in free if not (tie and best(tx, each, "name")))
    return (known_as(tx, workspace, key) or bearers[0]) if bearers else None


def _met_as(
    db: Snapshot, workspace: str, key: str, speaker: str | None, tie: str | None
) -> str | None:
    """The one person who is known by a short name alone, unless they have another role."""
    called = _called(db, workspace, key)
    if len(called) != 1 or _bearers(db, workspace, key):
        return None
    typed, named = (best(db, root(db, called[0]), kind) for kind in ("type", "name"))
    is_plain = named and named["key"] == key and named["weight"] != Weight.STATED
    fits = not (ties := _ties(db, called[0], speaker)) or tie in ties
    return called[0] if typed and typed["key"] == PERSON and is_plain and fits else None


def _called(db: Snapshot, workspace: str, key: str) -> list[str]:
    return db.column(
        f"{_BY_KEY} AND state > 0 {_IN_ORDER}", workspace=workspace, kind="name", key=key
    )


def _bearers(db: Snapshot, workspace: str, key: str) -> list[str]:
    """Those of whose full name this is a part."""
    return db.column(
        f"{_BY_KEY} AND (state, weight) = (2, {Weight.GUESSED}) {_IN_ORDER}",
        workspace=workspace,
        kind="alias",
        key=key,
    )


def _ties(db: Snapshot, entity_id: str, speaker: str | None) -> set[str]:
    """How someone stands to the speaker, by the roles that they have had."""
    owner = fold(role_name("role", speaker)).removesuffix("role")
    aliases = db.column(
        "SELECT DISTINCT key FROM facts WHERE entity_id = :id AND kind = 'alias' AND state > 0",
        id=entity_id,
    )
    ties = (statements.tie_of(schema_of(db), key) for key in aliases if key.startswith(owner))
    return set(filter(None, ties))


def places(tx: Transaction, workspace: str, key: str) -> Iterator[str]:
    """The entities that namesakes may take, in order."""
    keys = chain([(key,)], ((key, number) for number in count()))
    return (ensure(tx, workspace, *each) for each in keys)


def is_unused(db: Snapshot, entity_id: str) -> bool:
    return not db.value(
        """
        SELECT 1 FROM facts WHERE entity_id = :id
        UNION ALL SELECT 1 FROM proposals WHERE entity_id = :id
        UNION ALL SELECT 1 FROM entities WHERE joined = :id OR (id = :id AND joined NOT NULL)
        LIMIT 1
        """,
        id=entity_id,
    )


def reassigned(db: Snapshot, claim: ClaimRow, entity_id: str) -> str:
    """Whom a claim means in place of that entity, after any splits."""
    query = "SELECT entity_id, other_id FROM reassignments WHERE claim = :number AND active"
    for old_id, other_id in db.execute(f"{query} ORDER BY rowid", number=claim["number"]):
        entity_id = other_id if entity_id == old_id else entity_id
    return entity_id


def memories_naming(db: Snapshot, root_id: str, limit: int = -1) -> list[str]:
    """Newest first."""
    return db.column(
        """
        SELECT id FROM memories WHERE number IN (
            SELECT f.claim FROM json_each(:ids) AS member CROSS JOIN facts AS f
            WHERE (f.entity_id, f.kind, f.state) = (member.value, 'name', 2)
        )
        ORDER BY number DESC LIMIT :limit
        """,
        ids=members(db, root_id),
        limit=limit,
    )


def ensure(tx: Transaction, workspace: str, *key: object, named: bool = True) -> str:
    entity_id = id_for(tx, workspace, *key, named=named)
    if not tx.value("SELECT 1 FROM entities WHERE id = :id", id=entity_id):
        number = tx.count_up("entities")
        fields = {"workspace": workspace, "named": named, "created_at": tx.now}
        tx.insert("entities", id=entity_id, number=number, **fields)
    return entity_id


def id_for(db: Snapshot, workspace: str, *key: object, named: bool = True) -> str:
    """A keyed hash, so that claims agree on an entity before any has committed its name."""
    return f"ent_{submissions.keyed(db, 'entity', workspace, named, *key)[:20]}"


def known_as(db: Snapshot, workspace: str, key: str) -> str | None:
    """The named entity that live facts call so. It is not resolved, so a merge can be undone."""
    for kind in ("name", "alias"):
        entity_id: str | None = db.value(
            """
            SELECT f.entity_id FROM facts AS f CROSS JOIN entities AS e ON e.id = f.entity_id
            WHERE (f.workspace, f.kind, f.key, f.state) = (:workspace, :kind, :key, 2)
                AND e.named AND (f.kind = 'name' OR f.weight > :guessed)
            ORDER BY f.weight DESC, f.claim DESC LIMIT 1
            """,
            workspace=workspace,
            kind=kind,
            key=key,
            guessed=Weight.GUESSED,
        )
        if entity_id:
            return entity_id
    return None


def root(db: Snapshot, entity_id: str) -> str:
    """The entity that stands for this one after any merges."""
    root_id: str | None = db.value(
        "SELECT coalesce(merged_into, id) FROM entities WHERE id = :id", id=entity_id
    )
    if root_id is None:
        raise NotFound("There is no entity with that id.")
    return root_id


def members(db: Snapshot, root_id: str) -> list[str]:
    merged = db.column("SELECT id FROM entities WHERE merged_into = :id", id=root_id)
    return [root_id, *merged]


def current(db: Snapshot, entity_id: str) -> Row:
    """The `id`, `name` and `aliases` that a memory goes by. A past one keeps the name it gave."""
    root_id = root(db, entity_id)
    named = best(db, root_id, "name") or best(db, root_id, "name", state=1)
    aliases = db.column(
        "SELECT DISTINCT key FROM facts WHERE (entity_id, kind, state) = (:id, 'alias', 2)",
        id=root_id,
    )
    return {"id": root_id, "name": named["value"] if named else "", "aliases": aliases}


def name_on_card(db: Snapshot, claim: ClaimRow) -> str:
    """For a reviewer, who may see a name that only this claim gives."""
    if name := current(db, claim["entity_id"])["name"]:
        return str(name)
    written = db.value(
        "SELECT value FROM facts WHERE claim = :number AND +entity_id = :id AND +kind = 'name'",
        number=claim["number"],
        id=claim["entity_id"],
    )
    return str(written or name_of(subject_of(db, claim), claim["speaker"]))


def name_of(subject: Subject, speaker: str | None) -> str:
    if subject.role and not subject.name:
        return role_name(subject.role, speaker)
    return subject.name or speaker or OWNER_NAME


def subject_of(db: Snapshot, claim: ClaimRow) -> Subject:
    """What the extractor found, unless a reviewer has since reworded or split the claim."""
    row = db.row(
        """
        SELECT s.*, p.claim_text FROM proposals AS p JOIN subjects AS s ON s.claim = p.number
        WHERE p.turn_id = :turn_id AND p.span_start = :start
        ORDER BY p.number != :number LIMIT 1
        """,
        turn_id=claim["turn_id"],
        start=claim["span_start"],
        number=claim["number"],
    )
    if row and row["claim_text"] == claim["text"]:
        return Subject(**row)
    return subject_in(db, claim["text"], Subject(**row or {}))


def subject_in(db: Snapshot, text: str, former: Subject) -> Subject:
    return reading.refined(schema_of(db), reading.subject_in(text, former), text)


def best(db: Snapshot, root_id: str, kind: str, *, state: int = 2) -> FactRow | None:
    """The fact that decides a name or a type. A survivor keeps its own name through a merge."""
    found = [
        fact
        for member in members(db, root_id)
        for fact in db.select(
            FactRow,
            """
            SELECT * FROM facts WHERE (entity_id, kind, state) = (:id, :kind, :state)
            ORDER BY weight DESC, claim DESC LIMIT 1
            """,
            id=member,
            kind=kind,
            state=state,
        )
    ]

    def rank(fact: FactRow) -> tuple[int, ...]:
        own = fact["entity_id"] == root_id
        first = own if kind == "name" else fact["weight"] == Weight.STATED
        return first, fact["weight"], own, fact["claim"]

    return max(found, key=rank, default=None)


def forget(tx: Transaction, workspace: str) -> None:
    """After proposals were deleted, and their facts with them: drop the entities left over."""
    tx.execute(
        """
        WITH used AS (
            SELECT id, joined, merged_into FROM entities AS e
            WHERE workspace = :workspace AND (
                EXISTS (SELECT 1 FROM proposals WHERE entity_id = e.id)
                OR EXISTS (SELECT 1 FROM facts WHERE entity_id = e.id)
                OR EXISTS (SELECT 1 FROM facts WHERE other_id = e.id)
                OR id IN (SELECT entity_id FROM reassignments)
                OR id IN (SELECT other_id FROM reassignments)
                OR EXISTS (SELECT 1 FROM effects WHERE target_id = e.id)
            )
        )
        DELETE FROM entities WHERE workspace = :workspace AND id NOT IN (
            SELECT id FROM used UNION SELECT coalesce(joined, id) FROM used
            UNION SELECT coalesce(merged_into, id) FROM used
        )
        """,
        workspace=workspace,
    )
