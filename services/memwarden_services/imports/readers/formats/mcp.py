"""The knowledge graph of the MCP memory server: its file of lines, or `read_graph`'s answer."""

from collections.abc import Iterator

from memwarden.model.imports import Category
from memwarden_services.imports.readers.files import File, Thread
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.values import (
    Fields,
    fields_of,
    label_of,
    list_of,
    tags_of,
    text_of,
)


def recognises(record: Fields) -> bool:
    if _is_graph(record) or record.get("type") == "_aim":
        return True
    if record.get("type") == "entity":
        return "observations" in record or "entityType" in record
    return record.get("type") == "relation" and "relationType" in record


def read(record: Fields, file: File) -> Iterator[Thread]:
    if _is_graph(record):
        entities, relations = record["entities"], record["relations"]
    else:
        entities = [record] if record["type"] == "entity" else []
        relations = [record] if record["type"] == "relation" else []
    for entity in entities:
        yield Thread("Knowledge graph", _observations(fields_of(entity), file))
    for relation in relations:
        yield Thread("Knowledge graph", _relation(fields_of(relation), file))


def _is_graph(record: Fields) -> bool:
    return all(isinstance(record.get(key), list) for key in ("entities", "relations"))


def _observations(entity: Fields, file: File) -> Iterator[Item]:
    name, kind = _words(entity.get("name")), _words(entity.get("entityType"))
    observations = list_of(entity.get("observations"))
    if not name:
        file.pass_over("entities without a name")
        return
    if not observations and kind:
        observations = [kind]
    for observation in observations:
        if text := text_of(observation) or text_of(fields_of(observation).get("content")):
            yield Item(
                content=_about(name, text),
                atomic=True,
                by_assistant=True,
                tags=tags_of([kind]),
                category=Category.PROJECTS if kind.lower() == "project" else None,
            )
        else:
            file.pass_over("blank observations")


def _about(name: str, text: str) -> str:
    """Observations seldom name their subject. The colon suits a verb and a noun alike."""
    names_it = f"{text} ".replace("_", " ").lower().startswith(f"{name.lower()} ")
    return text if names_it else f"{name}: {text}"


def _relation(relation: Fields, file: File) -> Iterator[Item]:
    source, verb, target = (_words(relation.get(key)) for key in ("from", "relationType", "to"))
    if source and verb and target:
        verb = verb.lower() if verb.isupper() else verb
        yield Item(content=f"{source} {verb} {target}", atomic=True, by_assistant=True)
    else:
        file.pass_over("incomplete relations")


def _words(value: object) -> str:
    return (label_of(value) or "").replace("_", " ").strip()
