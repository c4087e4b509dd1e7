"""All that users' programs rely on is still there.

After adding to it, or after a removal that CHANGELOG.md explains, record it again:
`python -m tests.unit.test_surface`.
"""

import inspect
from pathlib import Path

import typer

from memwarden import AsyncClient, Client, errors
from memwarden.bus import subjects
from memwarden.model.events import EventType
from memwarden.runtime.settings import Settings
from memwarden_services.cli.program import build
from memwarden_services.gateway.app import routed
from memwarden_services.mcp import agent_tools, curation_tools, graph_tools, review_tools

SNAPSHOT = Path(__file__).parents[1] / "fixtures/surface.txt"


def http():
    document = routed().openapi()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            names = [each["name"] for each in operation.get("parameters", [])]
            yield f"route {method.upper()} {path}", [*names, *operation["responses"]]
    for name, schema in document["components"]["schemas"].items():
        yield f"schema {name}", schema.get("properties") or schema.get("enum", [])


def commands(path, command):
    yield f"command {path}", [flag for each in command.params for flag in each.opts]
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(f"{path} {name}", inner)


def python():
    client = Client()
    for name in dir(client):
        if not name.startswith("_") and callable(method := getattr(client, name)):
            assert hasattr(AsyncClient, name)
            yield f"client {name}", inspect.signature(method).parameters
    yield "errors", [each.__name__ for each in vars(errors).values() if inspect.isclass(each)]


def surface():
    modules = (agent_tools, graph_tools, review_tools, curation_tools)
    tools = [tool for module in modules for tool in module.toolset.tools]
    found = [
        *http(),
        *commands("memwarden", typer.main.get_group(build())),
        *python(),
        *((f"tool {tool.name}", tool.parameters["properties"]) for tool in tools),
        ("settings", [f"MEMWARDEN_{name.upper()}" for name in Settings.model_fields]),
        ("events", EventType),
        (
            "subjects",
            [subjects.INTAKE.subject, subjects.EVENTS, subjects.QUEUE_UPDATES, subjects.PROGRESS],
        ),
    ]
    return {name: set(map(str, parts)) for name, parts in found}


def test_nothing_that_was_recorded_is_gone():
    now, gone = surface(), {}
    for line in SNAPSHOT.read_text().splitlines():
        name, _, parts = line.partition(":")
        if missing := set(parts.split()) - now[name] if name in now else "all":
            gone[name] = missing
    assert gone == {}


if __name__ == "__main__":
    lines = (" ".join([f"{name}:", *sorted(parts)]) for name, parts in sorted(surface().items()))
    SNAPSHOT.write_text("\n".join(lines) + "\n")
