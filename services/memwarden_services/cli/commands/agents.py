"""Plug memwarden into an agent, take it out again, and pause it."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from memwarden.errors import InvalidInput
from memwarden.model.access import Role
from memwarden.runtime.pauses import EVERYWHERE, Pauses
from memwarden_services.cli import times
from memwarden_services.cli.agents.hosts import HostName, host_named
from memwarden_services.cli.agents.setup import Setup
from memwarden_services.cli.projects import project_folder, projects_at, reach_of
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import say, say_lines, warn

app = Commands()

HostArgument = Annotated[HostName, typer.Argument(help="The program that the agent runs in.")]
Everywhere = Annotated[bool, typer.Option("--everywhere", help="Not only in this repository.")]
Named = Annotated[
    str | None,
    typer.Option("--workspace", "-w", metavar="NAME", help="In place of the repository's own."),
]


@app.command()
def connect(
    session: Session,
    host: HostArgument,
    write: Annotated[bool, typer.Option("--write", help="Merge it into its own files.")] = False,
    role: Annotated[
        Literal["agent", "main-agent"],
        typer.Option(help="A main agent's harmless claims are committed without asking."),
    ] = "agent",
    hooks: Annotated[bool, typer.Option(help="Set up the hooks too, if it has any.")] = True,
) -> None:
    """Make a token for an agent, and print or write its configuration."""
    session.require_person()
    setup = Setup(session, host_named(host), hooks, Role(role), session.named)
    if not write:
        say_lines(setup.configuration())
        files = ", and the hooks into ".join(map(str, setup.paths))
        return warn(f"Merge this into {files}. With --write, memwarden does that for you.")
    trust = " There, trust the hooks with /hooks." if host == "codex" and hooks else ""
    advice = f"Restart {setup.host.title} to use memwarden there.{trust}"
    return _report(session, setup.write(), "was already set up", advice)


@app.command()
def disconnect(session: Session, host: HostArgument) -> None:
    """Take out what `connect` put in, and revoke its token. The memories stay."""
    session.require_person()
    setup = Setup(session, host_named(host))
    changed = dict.fromkeys(setup.paths, False) | setup.undo()
    _report(session, changed, "has nothing of memwarden's", f"Restart {setup.host.title}.")


def _report(session: Session, changed: dict[Path, bool], unchanged: str, advice: str) -> None:
    lines = [f"Updated {path}." if new else f"{path} {unchanged}." for path, new in changed.items()]
    lines += [advice] * any(changed.values())
    files = [{"path": str(path), "changed": new} for path, new in changed.items()]
    session.show({"files": files}, lambda _: say_lines("\n".join(lines)))


@app.command()
def pause(
    session: Session,
    until: Annotated[
        str | None, typer.Argument(metavar="[TIME]", help="As 30m, 4h, tomorrow or a date.")
    ] = None,
    everywhere: Everywhere = False,
) -> None:
    """Store nothing from agents, hooks and apps: in this repository, or outside one, everywhere.

    What is remembered can still be recalled.
    """
    names, end = _to_pause(session, everywhere=everywhere), times.ahead(until) if until else None
    pauses = Pauses(session.data)
    if pauses.cover(names):
        # It could be cut short in this way.
        session.require_person()
    pauses.begin(names, end)
    told = f"Paused {_place(names)} until {times.local(end) if end else '`memwarden resume`'}."
    session.show({"paused": _listed(names), "until": end}, lambda _: say(told))


@app.command()
def resume(session: Session, everywhere: Everywhere = False) -> None:
    """End a pause: in this repository, or outside one, all of them."""
    session.require_person()
    names, pauses = _to_pause(session, everywhere=everywhere), Pauses(session.data)
    if EVERYWHERE not in names and pauses.cover([]):
        raise InvalidInput(
            "It is paused everywhere. End that with `memwarden resume --everywhere`."
        )
    pauses.end(None if EVERYWHERE in names else names)
    session.show({"resumed": _listed(names)}, lambda _: say(f"Resumed {_place(names)}."))


def _to_pause(session: Session, *, everywhere: bool) -> list[str]:
    if session.named and not everywhere:
        return [session.named]
    projects = [] if everywhere else projects_at(Path())
    return reach_of(projects, session.data, None).own if projects else [EVERYWHERE]


def _listed(names: list[str]) -> list[str]:
    return ["*"] if EVERYWHERE in names else names


def _place(names: list[str]) -> str:
    return "everywhere" if EVERYWHERE in names else f"in {names[0]}"


@app.command()
def mcp(
    session: Session,
    per_project: Annotated[
        bool,
        typer.Option(
            "--per-project",
            help="Use the git repository's workspace, and what was approved in --workspace.",
        ),
    ] = False,
) -> None:
    """Serve MCP over stdio: as an agent, unless it is given another token."""
    from memwarden_services.cli.agents.stdio import serve

    serve(session, projects_at(project_folder()) if per_project else [])


@app.command()
def hook(
    workspace: Named = None,
    host: Annotated[HostName, typer.Option(help="The program that calls it.")] = "claude-code",
) -> None:
    """Answer a host's hook, whose payload comes on stdin."""
    from memwarden_services.cli.agents.hook import run

    run("hook", ["--host", host, "--workspace", workspace or ""])


@app.command()
def statusline(workspace: Named = None) -> None:
    """Print how much waits here, for a status line; or nothing, if nothing does."""
    from memwarden_services.cli.agents.hook import run

    run("statusline", ["--workspace", workspace or ""])
