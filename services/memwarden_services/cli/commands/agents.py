"""Plug memwarden into an agent: its MCP server, Claude Code's hook, and their set-up."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from memwarden.errors import Unauthorized
from memwarden.model.access import Role
from memwarden_services.cli import hosts
from memwarden_services.cli.hosts import Host, Setup
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import say, say_json, warn

app = Commands()


@app.command()
def connect(
    session: Session,
    context: typer.Context,
    host: Annotated[Host, typer.Argument(help="The program that the agent runs in.")],
    write: Annotated[bool, typer.Option("--write", help="Merge it into its own files.")] = False,
    role: Annotated[
        Literal["agent", "main-agent"],
        typer.Option(help="A main agent's harmless claims are committed without asking."),
    ] = "agent",
    hooks: Annotated[bool, typer.Option(help="For Claude Code, set up the hook too.")] = True,
) -> None:
    """Make a token for an agent, and print or write its configuration."""
    session.require_person()
    source = context.get_parameter_source("workspace")
    workspace = session.workspace if source and source.name != "DEFAULT" else None
    setup = Setup(session, host, Role(role), workspace, hooks and host is Host.CLAUDE_CODE)
    if write:
        changed = setup.write()
        files = [{"path": str(path), "changed": change} for path, change in changed.items()]
        return session.show({"files": files}, lambda _: _report(changed, host))
    say_json(setup.configuration())
    warn(f"Merge mcpServers into {hosts.servers_file(host)}.")
    if setup.hooks:
        warn(f"Merge hooks into {hosts.hooks_file()}.")
    return warn("With --write, memwarden does that for you.")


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
    import asyncio

    from memwarden import AsyncClient
    from memwarden_services.cli.agent_defaults import workspace_of
    from memwarden_services.mcp.server import serve_stdio

    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    project = workspace_of(folder) if per_project else None
    token = session.given_token or session.agent_token()
    try:
        client = AsyncClient(session.url, token, workspace=project or session.workspace)
        asyncio.run(serve_stdio(client, shared=session.workspace if project else None))
    except Unauthorized as error:
        if not session.given_token:
            raise
        raise Unauthorized(f"{error} Run `memwarden connect` again to get a new one.") from None


@app.command()
def hook(
    workspace: Annotated[
        str | None,
        typer.Option("--workspace", "-w", metavar="NAME", help="In place of the repository's own."),
    ] = None,
) -> None:
    """Answer a Claude Code hook, whose payload comes on stdin."""
    from memwarden_services.cli.hook import run

    run(["--workspace", workspace] if workspace else [])


def _report(changed: dict[Path, bool], host: Host) -> None:
    for path, change in changed.items():
        say(f"Updated {path}." if change else f"{path} was already set up.")
    if any(changed.values()):
        say(f"Restart {host.replace('-', ' ').title()} to use memwarden there.")
