"""Read and write the typed graph."""

import json
from typing import Annotated, Any

import typer

from memwarden.errors import InvalidInput
from memwarden.model.base import Page
from memwarden.model.graph import Dependencies, Edge, Entity, GraphWrite, Subgraph, Value, Violation
from memwarden.model.memory import Memory
from memwarden_services.cli import lookup
from memwarden_services.cli.across import across
from memwarden_services.cli.session import Commands, Cursor, Session
from memwarden_services.cli.terminal import Styled, say, say_table, warn

app = Commands()
graph = app.group("graph", "Create, query, relate and traverse entities.")

Reference = Annotated[str, typer.Argument(help='An id, a name, an alias, or "me".')]
Relation = Annotated[str | None, typer.Option("--relation", "-r", metavar="NAME")]
Aliases = Annotated[list[str] | None, typer.Option("--alias", metavar="NAME", help="Repeatable.")]
Values = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="KEY:=JSON gives a number, list or boolean."),
]
Limit = Annotated[int, typer.Option(min=1, max=1000, help="The most entities to show.")]

_OUTCOMES = {
    "committed": Styled("Committed: ", "green"),
    "unchanged": Styled("Already so: ", "dim"),
    "waiting": Styled("Waits for review: ", "yellow"),
    "processing": Styled("Still being checked: ", "yellow"),
    "refused": Styled("Refused: ", "red"),
    "failed": Styled("Could not be checked: ", "red"),
}


@graph.command()
def create(
    session: Session,
    type_name: Annotated[str, typer.Argument(metavar="TYPE")],
    name: str,
    values: Values = None,
    aliases: Aliases = None,
) -> None:
    """Create an entity: `create Task "Paint the shed" status=open`."""
    _written(session, session.connection.create_entity(type_name, name, _parse(values), aliases))


@graph.command()
def update(
    session: Session,
    entity: Reference,
    values: Values = None,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    type_name: Annotated[str | None, typer.Option("--type", help="A new type.")] = None,
    aliases: Aliases = None,
) -> None:
    """Change an entity. `KEY=` removes a property."""
    write = session.client.update_entity(
        entity, _parse(values), entity_type=type_name, name=name, aliases=aliases
    )
    _written(session, write)


@graph.command()
def relate(
    session: Session,
    source: Reference,
    target: Reference,
    relation: Relation = None,
    create: Annotated[bool, typer.Option("--create", help="Make what is not known.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="End edges in its way.")] = False,
    instead_of: Annotated[
        str | None, typer.Option(metavar="NAME", help="A wrong relation between them, to end.")
    ] = None,
) -> None:
    """Link two entities: by default, with the relation that suits their types."""
    write = session.connection.relate(
        source, target, relation, create=create, replace=replace, instead_of=instead_of
    )
    _written(session, write)


@graph.command()
def unrelate(
    session: Session, source: Reference, target: Reference, relation: Relation = None
) -> None:
    """Take away one relation between two entities, or all."""
    _written(session, session.client.unrelate(source, target, relation))


@graph.command()
def merge(session: Session, source: Reference, into: Reference) -> None:
    """Make two entities one. It can be undone."""
    _written(session, session.client.merge_entities(source, into))


@graph.command()
def split(
    session: Session,
    entity: Reference,
    memories: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MEMORY]...", help="Those about another. Without any, lists them."),
    ] = None,
) -> None:
    """Make one entity two. It can be undone."""
    client = session.client
    if memories:
        ids = [lookup.memory(session, typed)[1] for typed in memories]
        _written(session, client.split_entity(entity, ids))
    else:
        naming = Page[Memory](items=list(map(client.memory, client.entity(entity).memory_ids)))
        session.show_page(naming, ("id", "memory"), lambda m: (Styled(m.id, "dim"), m.line))


@graph.command()
@across
def query(
    session: Session,
    values: Values = None,
    type_name: Annotated[str | None, typer.Option("--type", help="Only of this type.")] = None,
    name: Annotated[str | None, typer.Option(help="Part of a name or alias.")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> None:
    """List entities: `query --type Task status=open`."""
    page = session.client.entities(
        entity_type=type_name, name=name, where=_parse(values), limit=limit, cursor=cursor
    )
    _list(session, page)


@graph.command()
def show(session: Session, entity: Reference) -> None:
    """Show an entity, with its properties and relations."""
    found = session.client.entity(entity)

    def as_text(_: object) -> None:
        _say_entity(found.entity)
        _say_edges(found.edges, session.client.neighbours(found.entity.id, limit=1000))

    session.show(found, as_text)


@graph.command()
def neighbours(
    session: Session,
    entity: Annotated[str | None, typer.Argument(help="By default, the whole graph.")] = None,
    depth: Annotated[int, typer.Option(min=0, max=10, help="How many steps to go.")] = 1,
    relation: Relation = None,
    limit: Limit = 200,
) -> None:
    """List the relations around an entity."""
    around = session.client.neighbours(entity, depth=depth, relation=relation, limit=limit)
    session.show(around, lambda _: _say_edges(around.edges, around))


@graph.command()
def tasks(
    session: Session,
    project: Reference,
    status: Annotated[str | None, typer.Option(help="Only with this status.")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> None:
    """List a project's tasks."""
    _list(session, session.client.tasks(project, status=status, limit=limit, cursor=cursor))


@graph.command()
def dependencies(
    session: Session,
    entity: Reference,
    reverse: Annotated[bool, typer.Option("--reverse", help="What waits for it.")] = False,
) -> None:
    """Show the chains of what an entity depends on or is blocked by."""
    found = session.client.dependencies(entity, "needed_by" if reverse else "needs")
    session.show(found, lambda _: _say_chains(found, reverse=reverse))


@graph.command()
def validate(session: Session) -> None:
    """List the rules that the graph breaks, and exit with 1 if there are any."""
    result = session.client.validate_graph()
    session.show(result, lambda _: _say_violations(session, result.violations))
    if not result.valid:
        raise typer.Exit(1)


@graph.command()
def schema(session: Session) -> None:
    """Show the types and relations that are allowed."""
    session.show(session.client.graph_schema(), _say_schema)


def _parse(pairs: list[str] | None) -> dict[str, object]:
    values: dict[str, object] = {}
    for place, pair in enumerate(pairs or [], 1):
        key, equals, value = pair.partition("=")
        if not equals:
            raise InvalidInput(f"Property {place} must be written as KEY=VALUE or KEY:=JSON.")
        try:
            values[key.removesuffix(":")] = (
                json.loads(value) if key.endswith(":") else value or None
            )
        except ValueError:
            raise InvalidInput(f"What follows := in property {place} is not JSON.") from None
    return values


def _written(session: Session, result: GraphWrite) -> None:
    session.show(result, lambda _: _say_write(session, result))


def _say_write(session: Session, result: GraphWrite) -> None:
    say(_OUTCOMES[result.status], result.text)
    for reason in result.reasons:
        say(Styled(f"  {reason}", "dim"))
    if result.violations:
        warn(f"That breaks a rule of the schema: see `{session.spelled('graph validate')}`.")
    if result.decision_id:
        say(Styled(f"To take it back: {session.spelled(f'undo {result.decision_id}')}", "dim"))
    elif result.status == "waiting":
        say(Styled(f"To commit it: {session.spelled(f'approve {result.proposal_id}')}", "dim"))


def _list(session: Session, page: Page[Entity]) -> None:
    session.show_page(
        page,
        ("id", "type", "name", "properties"),
        lambda each: (Styled(each.id, "dim"), each.type, each.name, _properties(each)),
    )


def _say_entity(found: Entity) -> None:
    say(Styled(found.name, "bold"), f"  {found.type}  ", Styled(found.id, "dim"))
    aliases = {"also called": ", ".join(found.aliases)} if found.aliases else {}
    for name, value in (aliases | found.properties).items():
        say(Styled(f"  {name}: ", "dim"), _value(value))


def _say_edges(found: list[Edge], around: Subgraph) -> None:
    names = {node.id: node.name for node in around.nodes}
    if not found:
        say("No relations.")
    say_table(
        (names.get(e.source, e.source), Styled(e.relation, "cyan"), names.get(e.target, e.target))
        for e in found
    )
    _mention_cut(around)


def _say_chains(found: Dependencies, *, reverse: bool) -> None:
    names = {node.id: node.name for node in found.nodes}
    if not found.chains:
        say("Nothing waits for it." if reverse else "It waits for nothing.")
    for chain in found.chains:
        say((" < " if reverse else " > ").join(names[each] for each in chain))
    _mention_cut(found)


def _say_violations(session: Session, found: list[Violation]) -> None:
    if not found:
        say("The graph keeps every rule of its schema.")
    for violation in found:
        say(Styled(f"{violation.rule}: ", "red"), violation.message)
        for entity_id in violation.entity_ids:
            say(Styled(f"  {entity_id}  ", "dim"), session.client.entity(entity_id).entity.name)


def _say_schema(document: Any) -> None:
    say_table(
        (
            (name, ", ".join(k + "*" * p["required"] for k, p in each["properties"].items()))
            for name, each in document["types"].items()
        ),
        ("type", "properties (* required)"),
    )
    say()
    say_table(
        (
            (
                name,
                each["cardinality"] + ", no cycles" * each["acyclic"],
                " > ".join("|".join(each[end] or ["any"]) for end in ("from", "to")),
            )
            for name, each in document["relations"].items()
        ),
        ("relation", "shape", "from > to"),
    )


def _mention_cut(shown: Subgraph) -> None:
    if shown.truncated:
        warn("There is more than is shown.")


def _properties(found: Entity) -> str:
    return "  ".join(f"{name}={_value(value)}" for name, value in found.properties.items())


def _value(value: Value) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
