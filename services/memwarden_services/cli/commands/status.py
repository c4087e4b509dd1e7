"""How the service is doing."""

import typer

from memwarden.model.access import Workspace
from memwarden.model.health import ServiceStatus
from memwarden_services.cli import times
from memwarden_services.cli.phrases import counted, tallied
from memwarden_services.cli.session import Session, with_session
from memwarden_services.cli.terminal import Styled, say, say_table
from memwarden_services.launcher.background import service_url
from memwarden_services.launcher.instance import Instance

app = typer.Typer()

_NOT_RUNNING = 3
_OWED = {
    "extract_live": "to read",
    "classify_live": "to check",
    "extract_bulk": "imported to read",
    "classify_bulk": "imported to check",
}


@app.command()
@with_session
def status(session: Session) -> None:
    """Show the queue and the lag, without starting the service.

    Exits with 3 if it is not running.
    """
    url = session.settings.url or service_url(session.settings)
    if url is None:
        starting = Instance(session.settings.data_dir).pid() is not None
        told = "is starting." if starting else "is not running. `memwarden up` starts it."
        session.show({"running": False, "starting": starting}, lambda _: say(f"memwarden {told}"))
        raise typer.Exit(_NOT_RUNNING)
    session.url = url
    found = session.client.status()
    session.show({"running": True, "url": url, **dict(found)}, lambda _: _describe(found, url))


def _describe(found: ServiceStatus, url: str) -> None:
    state = "is ready" if found.ready else f"is waiting for {' and '.join(found.missing)}"
    say(f"memwarden {found.version} at {url} ", Styled(state, "green" if found.ready else "red"))
    for problem in found.problems:
        say(Styled(f"Degraded: {problem}", "yellow"))
    owed = {_OWED.get(stage, stage): n for stage, n in found.backlog.items() if stage != "failed"}
    say("Workers: ", ", ".join(counted(n, name) for name, n in found.workers.items()) or "none")
    say("Lag:     ", tallied(owed) or "none")
    if failed := found.backlog.get("failed"):
        say(Styled(f"Failed:  {failed:,}; see `memwarden submissions --failed`.", "red"))
    say()
    headings = ("workspace", "policy", "memories", "waiting", "oldest")
    say_table(map(_row, found.workspaces), headings)


def _row(workspace: Workspace) -> tuple[str, ...]:
    waiting = tallied(workspace.counts) or "0"
    deferred = f" ({workspace.deferred:,} deferred)" if workspace.deferred else ""
    oldest = times.ago(workspace.oldest_at) if workspace.oldest_at else ""
    return workspace.name, workspace.policy, f"{workspace.memories:,}", waiting + deferred, oldest
