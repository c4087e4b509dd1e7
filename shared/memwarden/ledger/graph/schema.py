"""The types and relations that the graph allows: the built-in ones, extended by a user's file."""

from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import ConfigDict, Field, StringConstraints, ValidationError, model_validator

from memwarden.errors import InvalidInput, StartupError
from memwarden.model.base import Request, explain
from memwarden.model.graph import UNTYPED, PropertyName

FILE_NAME = "graph-schema.yaml"
PERSON = "Person"
RELATED, MENTIONED = "related_to", "mentioned_with"

TypeName = Annotated[str, Field(pattern=r"^[A-Z][A-Za-z0-9]{0,39}$")]
Words = list[Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]]
Ends = Annotated[list[str], Field(min_length=1)] | None


class Property(Request):
    kind: Literal["text", "number", "boolean", "date", "list", "secret_reference"] = "text"
    required: bool = False
    one_of: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _takes_a_bare_kind(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given


class EntityType(Request):
    properties: dict[PropertyName, Property] = {}
    closed: bool = Field(default=False, description="Only the listed properties are allowed.")
    words: Words = []


class RelationType(Request):
    model_config = ConfigDict(populate_by_name=True)

    sources: Ends = Field(default=None, alias="from", description="Null allows any type.")
    targets: Ends = Field(default=None, alias="to")
    cardinality: Literal["one_to_one", "one_to_many", "many_to_one", "many_to_many"] = (
        "many_to_many"
    )
    acyclic: bool = False
    symmetric: bool = False
    default: bool = False
    phrases: Words = []
    inverse_phrases: Words = []
    doubtful_phrases: Words = []
    roles: Words = []
    inverse_roles: Words = []

    @property
    def one_target(self) -> bool:
        return self.cardinality.endswith("_one")

    @property
    def one_source(self) -> bool:
        return self.cardinality.startswith("one_")

    def allows(self, source_type: str, target_type: str) -> bool:
        ends = ((source_type, self.sources), (target_type, self.targets))
        return all(allowed is None or given in allowed for given, allowed in ends)

    @model_validator(mode="after")
    def _can_be_kept(self) -> Self:
        lopsided = self.one_source != self.one_target or self.sources != self.targets
        if self.symmetric and (self.acyclic or lopsided):
            raise ValueError("a symmetric relation must have like ends, and cannot be acyclic")
        return self


class GraphSchema(Request):
    types: dict[TypeName, EntityType]
    relations: dict[PropertyName, RelationType]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if UNTYPED in self.types:
            raise ValueError(f"types.{UNTYPED}: that name is kept for entities without a type")
        for name, relation in self.relations.items():
            for end in [*(relation.sources or []), *(relation.targets or [])]:
                if end != UNTYPED and end not in self.types:
                    raise ValueError(f"relations.{name}: there is no type {end}")
        credential = self.types["Credential"]
        if not credential.closed or credential.properties["secret_ref"].kind != "secret_reference":
            raise ValueError("types.Credential: it must stay closed, and secret_ref a reference")
        return self

    @cached_property
    def type_words(self) -> dict[str, str]:
        """Each noun that tells a type, with that type."""
        return {word: name for name, each in self.types.items() for word in each.words}

    @cached_property
    def phrases(self) -> list[tuple[str, str, bool]]:
        """Each with its relation, and whether its subject is the source. The longest come first."""
        found = [
            (phrase, name, phrase not in relation.inverse_phrases)
            for name, relation in self.relations.items()
            for phrase in (*relation.phrases, *relation.doubtful_phrases, *relation.inverse_phrases)
        ]
        return sorted(found, key=lambda each: -len(each[0]))

    def type_named(self, given: str) -> str:
        for name in (*self.types, UNTYPED):
            if name.casefold() == given.strip().casefold():
                return name
        raise InvalidInput(f"type: must be one of {', '.join(self.types)}")

    def relation_named(self, given: str) -> str:
        name = "_".join(given.lower().replace("-", " ").split())
        if name not in self.relations:
            raise InvalidInput(f"relation: must be one of {', '.join(self.relations)}")
        return name

    def default_relation(self, source_type: str, target_type: str) -> tuple[str, bool]:
        """What a bare link between two types means, and whether it runs from target to source."""
        if UNTYPED not in (source_type, target_type):
            for name, relation in self.relations.items():
                if relation.default and relation.allows(source_type, target_type):
                    return name, False
                if relation.default and relation.allows(target_type, source_type):
                    return name, True
        return RELATED, False


@cache
def built_in() -> GraphSchema:
    return GraphSchema.model_validate(_built_in_document())


def load(chosen: Path | None, data_dir: Path) -> GraphSchema:
    """The built-in schema, extended by the chosen file or else by the one in the data folder."""
    path = chosen or data_dir / FILE_NAME
    if chosen is None and not path.exists():
        return built_in()
    try:
        own = yaml.safe_load(path.read_bytes()) or {}
        if not isinstance(own, dict):
            raise StartupError(f"The graph schema {path} must be a mapping of types and relations.")
        return GraphSchema.model_validate(_extended(_built_in_document(), own))
    except OSError as error:
        raise StartupError(f"Cannot read the graph schema {path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        problem = " ".join(str(error).split())
        raise StartupError(f"The graph schema {path} is not valid YAML: {problem}") from error
    except ValidationError as error:
        raise StartupError(f"The graph schema {path} is faulty: {explain(error)}") from error


def _built_in_document() -> Any:
    return yaml.safe_load((files("memwarden.ledger.graph") / "schema.yaml").read_bytes())


def _extended(base: Any, own: Any) -> Any:
    """Mappings merge, lists grow, and any other value replaces."""
    if own is None:
        return {} if base is None else base
    if isinstance(own, dict):
        base = {"kind": base} if isinstance(base, str) else base
        known = base if isinstance(base, dict) else {}
        return known | {key: _extended(known.get(key), value) for key, value in own.items()}
    if isinstance(base, list) and isinstance(own, list):
        return base + [item for item in own if item not in base]
    return own
