"""What the gate must know of a claim that is a graph write."""

from collections.abc import Sequence

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Row, Snapshot
from memwarden.ledger.graph import checks, entities, facts, views
from memwarden.ledger.graph.facts import Fact, Weight
from memwarden.model.lifecycle import ClaimState


def refusal(db: Snapshot, claim: ClaimRow) -> str | None:
    """Why the graph as it stands now cannot take this claim, whoever approves it."""
    if not (written := facts.written(db, claim)):
        return None
    if any(row["claim"] > claim["number"] for row in overruled(db, written)):
        return "A later graph write has changed the same thing."
    if twin := namesake(db, claim["workspace"], written):
        return f"The entity {twin} already has that type and name."
    broken = checks.caused_by(db, written)
    return f"It would break the graph's schema: {broken[0].message}" if broken else None


def objection(db: Snapshot, claim: ClaimRow) -> str | None:
    """Why only a person may decide this claim."""
    if not (written := facts.written(db, claim)):
        return None
    if refused := refusal(db, claim):
        return refused
    numbers = [row["claim"] for row in overruled(db, written)]
    approved = numbers and db.value(
        """
        SELECT 1 FROM json_each(:numbers) AS n CROSS JOIN memories AS m ON m.number = n.value
        WHERE m.review_status = 'approved'
        """,
        numbers=numbers,
    )
    return "It changes something in the graph that a person approved." if approved else None


def may_merge(db: Snapshot, claim: ClaimRow, original: ClaimRow) -> bool:
    """A write joins only the same write, still undecided. Otherwise its facts would be lost."""
    written = facts.written(db, claim)
    return not written or (
        original["state"] != ClaimState.LIVE and facts.written(db, original) == written
    )


def may_conflict(db: Snapshot, claim: ClaimRow, other: ClaimRow) -> bool:
    """Whether two writes can both hold is for the schema to say, not for a model."""
    return not (facts.written(db, claim) and facts.written(db, other))


def namesake(db: Snapshot, workspace: str, new: Sequence[Fact]) -> str | None:
    """Another entity that was given the type and the name which these facts would give."""
    stated = [f for f in new if f.weight == Weight.STATED and f.kind in ("name", "type")]
    if not stated:
        return None
    root_id = entities.root(db, stated[0].entity_id)
    given: dict[str, str] = {fact.kind: fact.key for fact in (*new, *stated)}
    for other in views.called(db, workspace, given["name"]):
        named = entities.best(db, other.id, "name")
        same_name = named is not None and named["key"] == given["name"]
        if other.id != root_id and other.stated and same_name and other.type == given.get("type"):
            return other.id
    return None


def overruled(db: Snapshot, new: Sequence[Fact]) -> list[Row]:
    """The live facts that say otherwise than these stated ones."""
    return [
        row
        for fact in new
        if fact.weight == Weight.STATED
        for row in _on_the_same_point(db, fact)
        if row["value"] != fact.value or row["key"] != fact.key
    ]


def _on_the_same_point(db: Snapshot, fact: Fact) -> list[Row]:
    root_id = entities.root(db, fact.entity_id)
    if fact.kind == "edge":
        schema = facts.schema_of(db)
        key = checks.key_of(schema, checks.edge_of(db, fact))
        rows = views.edge_facts(db, [root_id], views.OUT + views.IN, fact.key)
        return [
            r for r in rows if views.edge_key(schema, r["source"], fact.key, r["target"]) == key
        ]
    if fact.kind == "property":
        held = views.property_facts(db, root_id).get(fact.key)
    else:
        held = entities.best(db, root_id, fact.kind) if fact.kind in ("name", "type") else None
    return [dict(held)] if held and held["weight"] == Weight.STATED else []


def outdated_by(db: Snapshot, claim: ClaimRow) -> list[ClaimRow]:
    """Earlier graph writes of which this one leaves nothing in force."""
    written = facts.written(db, claim)
    numbers = {row["claim"] for row in overruled(db, written) if row["claim"] < claim["number"]}
    earlier = [db.get(ClaimRow, number=number) for number in sorted(numbers)]
    points = {_point(db, fact) for fact in written if fact.weight == Weight.STATED}

    def is_spent(old: ClaimRow) -> bool:
        stated = [fact for fact in facts.written(db, old) if fact.weight == Weight.STATED]
        return bool(stated) and all(_point(db, fact) in points for fact in stated)

    return [old for old in earlier if is_spent(old)]


def _point(db: Snapshot, fact: Fact) -> tuple[str, ...]:
    if fact.kind == "edge":
        return checks.key_of(facts.schema_of(db), checks.edge_of(db, fact))
    # A name stays on as an alias, so only the same name takes its place.
    return entities.root(db, fact.entity_id), fact.kind, "" if fact.kind == "type" else fact.key
