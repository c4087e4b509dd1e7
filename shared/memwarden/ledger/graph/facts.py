"""Facts, the smallest things that a claim can tell the graph, and how they are stored."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any, Literal, Self

from memwarden.db.rows import ClaimRow
from memwarden.db.transaction import Snapshot, Transaction
from memwarden.ledger.graph.schema import GraphSchema, built_in

OWNER_NAME = "you"
_OWNER_WORDS = frozenset([OWNER_NAME, "me", "i", "myself"])


class Weight(IntEnum):
    """Of two facts about a name or a type the heavier counts, and then the later."""

    GUESSED = 1
    READ = 2
    STATED = 3


@dataclass(frozen=True)
class Fact:
    entity_id: str
    kind: Literal["name", "alias", "type", "property", "edge", "same"]
    key: str
    value: Any = True
    """None takes a property or an edge away."""
    other_id: str | None = None
    weight: int = Weight.STATED

    @classmethod
    def name(cls, entity_id: str, name: str, weight: Weight = Weight.STATED) -> Self:
        return cls(entity_id, "name", fold(name), name, weight=weight)

    @classmethod
    def alias(cls, entity_id: str, alias: str, weight: Weight = Weight.STATED) -> Self:
        return cls(entity_id, "alias", fold(alias), alias, weight=weight)


def fold(name: str) -> str:
    """What stays the same across spellings of a name: "The Café" and "cafe", "me" and "you"."""
    plain = name.casefold().replace("’", "'")
    first, *rest = (plain if plain.isascii() else _without_accents(plain)).split() or [""]
    if not rest:
        return OWNER_NAME if first in _OWNER_WORDS else first
    opening = {"the": [], "my": ["your"], "our": ["your"]}.get(first, [first])
    return " ".join([*opening, *rest])


def _without_accents(name: str) -> str:
    letters: list[str] = []
    for letter in unicodedata.normalize("NFKD", name):
        # Only on Latin letters is a mark an accent; in other scripts it makes another letter.
        if not (unicodedata.combining(letter) and letters and letters[-1].isascii()):
            letters.append(letter)
    return "".join(letters)


def role_name(role: str, speaker: str | None) -> str:
    return f"{speaker}'s {role}" if speaker else f"your {role}"


def install_schema(tx: Transaction, schema: GraphSchema) -> None:
    tx.execute("REPLACE INTO graph_schema VALUES (1, :document)", document=schema)


def schema_of(db: Snapshot) -> GraphSchema:
    document = db.value("SELECT document FROM graph_schema")
    return _parsed(document) if document else built_in()


@lru_cache(maxsize=4)
def _parsed(document: str) -> GraphSchema:
    return GraphSchema.model_validate_json(document)


def attach(tx: Transaction, claim: ClaimRow, facts: Iterable[Fact]) -> None:
    """Tie facts to the claim's present wording. They count whenever that is a live memory."""
    for fact in facts:
        value = None if fact.value is None else json.dumps(fact.value, ensure_ascii=False)
        tx.insert(
            "facts",
            **vars(fact) | {"value": value},
            claim=claim["number"],
            text_hash=claim["text_hash"],
            workspace=claim["workspace"],
        )
    tx.execute("INSERT INTO refresh_facts VALUES (:number)", number=claim["number"])


def detach(tx: Transaction, claim: ClaimRow) -> dict[str, Weight]:
    """Drop the facts of its present wording. Returns the weights of the names, by entity."""
    rows = tx.rows(
        "DELETE FROM facts WHERE claim = :number AND text_hash = :text_hash RETURNING *",
        number=claim["number"],
        text_hash=claim["text_hash"],
    )
    return {row["entity_id"]: Weight(row["weight"]) for row in rows if row["kind"] == "name"}


def written(db: Snapshot, claim: ClaimRow) -> list[Fact]:
    """The facts of a graph write. Any other claim, and a write that was reworded, has none."""
    rows = db.rows(
        """
        SELECT entity_id, kind, key, value, other_id, weight FROM facts
        WHERE claim = :number AND text_hash = :text_hash ORDER BY entity_id, kind, key, other_id
        """,
        number=claim["number"],
        text_hash=claim["text_hash"],
    )
    stated = any(row["weight"] == Weight.STATED for row in rows)
    return [Fact(**row) for row in rows] if stated else []
