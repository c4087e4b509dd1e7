"""Put a graph write into words. Whoever approves the sentence has seen all that it changes."""

import json
import re
from collections.abc import Mapping

from memwarden.ledger.graph.facts import OWNER_NAME
from memwarden.model.graph import UNTYPED, Entity, EntityEdit, Value

_VERB_FIRST = re.compile(r"(?!about\b)(?:\w+s\b|wrote$|performed$)")


def created(entity: Entity) -> str:
    """The properties read as history, so the sentence stays true when they change."""
    parts = [f"{_quoted(entity.name)} is {_a(entity.type)}"]
    if entity.aliases:
        parts.append(_also_called(entity.aliases))
    if entity.properties:
        parts.append(f"first recorded with {_listed(entity.properties)}")
    return f"{', '.join(parts)}."


def edited(entity: Entity, edit: EntityEdit) -> str:
    given = {name: value for name, value in edit.properties.items() if value is not None}
    removed = [name for name in edit.properties if name not in given]
    parts = [
        edit.type and f"is {_a(edit.type)}",
        edit.name and f"is now named {_quoted(edit.name)}",
        edit.aliases and f"is {_also_called(edit.aliases)}",
        given and f"now has {_listed(given)}",
        removed and f"no longer has {' or '.join(removed)}",
    ]
    return _sentence(f"{_the(entity)} {', and '.join(p for p in parts if isinstance(p, str))}")


def related(source: Entity, relation: str, target: Entity, *, holds: bool = True) -> str:
    words = relation.replace("_", " ")
    if relation.startswith("has_"):
        words = "has as " + words.removeprefix("has ")
    elif relation.endswith("_of") and relation != "part_of":
        words = f"is {_a(words)}"
    elif not _VERB_FIRST.match(words):
        words = f"is {words}"
    statement = f"{_the(source)} {words} {_the(target)}"
    return _sentence(statement if holds else f"it is no longer true that {statement}")


def merged(source: Entity, into: Entity) -> str:
    return _sentence(f"{_the(source)} is {_the(into)}")


def parted(entity: Entity, count: int) -> str:
    memories = "1 memory speaks" if count == 1 else f"{count} memories speak"
    return _sentence(f"{memories} of another than {_the(entity)}")


def _the(entity: Entity) -> str:
    if entity.name == OWNER_NAME:
        return "the user"
    name = _quoted(entity.name)
    return name if entity.type == UNTYPED else f"the {entity.type.lower()} {name}"


def _a(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun.lower()}"


def _also_called(aliases: list[str]) -> str:
    return f"also called {' or '.join(map(_quoted, aliases))}"


def _listed(properties: Mapping[str, Value]) -> str:
    return " and ".join(f"{name} {_quoted(value)}" for name, value in properties.items())


def _quoted(value: Value) -> str:
    """Escaped, so that no name can pass for the rest of a sentence or hide a part of it."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
