"""Run a command that reads in each workspace that it covers, and say which is which."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from pydantic_core import to_jsonable_python

from memwarden_services.cli.session import Session
from memwarden_services.cli.terminal import Styled, say, say_json

Command = Callable[Concatenate[Session, ...], None]
Json = dict[str, Any]


def across(command: Command) -> Command:
    """A cursor belongs to one workspace, so with one the command is run only there."""

    @wraps(command)
    def run(session: Session, /, **arguments: Any) -> None:
        if arguments.get("cursor") or session.covered[0] is session:
            return command(session, **arguments)
        results: dict[str, Json] = {}
        for each in session.covered:
            if not session.json:
                say(Styled(each.title, "bold"))
            each.results = []
            command(each, **arguments)
            if session.json:
                results[each.workspace] = to_jsonable_python(each.results[0])
            elif each is not session.covered[-1]:
                say()
        return say_json(_merged(results)) if session.json else None

    return run


def _merged(results: dict[str, Json]) -> Json:
    """In the shape that `default` has alone. Lists and texts are joined, and counts added up."""
    *_, last = results.values()
    merged = dict(last)
    for name, value in last.items():
        values = [result[name] for result in results.values()]
        if name == "items":
            items = [
                item | {"workspace": w}
                for w, each in results.items()
                for item in each[name]
                if item.get("origin") not in [*results]
            ]
            merged[name] = sorted(items, key=lambda item: -item.get("score", 0))
        elif name.startswith("oldest_"):
            merged[name] = (min if name.endswith("_at") else max)(
                filter(None, values), default=None
            )
        elif name == "text":
            merged[name] = "\n".join(filter(None, values))
        elif isinstance(value, int | list):
            merged[name] = any(values) if isinstance(value, bool) else sum(values, type(value)())
    rest = {w: {k: v for k, v in each.items() if k != "items"} for w, each in results.items()}
    return merged | {"workspaces": rest}
