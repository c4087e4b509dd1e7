"""Start and stop the service, and find out how it is doing."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from memwarden.model.access import Workspace
from memwarden.model.health import ServiceStatus
from memwarden.runtime.settings import load_settings
from memwarden_services.cli import times
from memwarden_services.cli.phrases import counted, tallied
from memwarden_services.cli.session import Commands, Session
from memwarden_services.cli.terminal import Styled, say, say_table
from memwarden_services.launcher.background import service_url
from memwarden_services.launcher.instance import Instance

app = Commands()

_NOT_RUNNING = 3
_STAGES = {
    "extract_live": "to read",
    "classify_live": "to check",
    "extract_bulk": "imported to read",
    "classify_bulk": "imported to check",
}

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@app.command()
def up() -> None:
    """Run everything in the foreground, and print a sign-in link."""
    from memwarden_services.launcher import run

    run.up(load_settings())


@app.command()
def down() -> None:
    """Stop the instance that runs on this data folder."""
    from memwarden_services.launcher import run

    say("memwarden has stopped." if run.down(load_settings()) else "memwarden was not running.")


@app.command()
def autostart(
    switch: Annotated[Literal["on", "off"], typer.Argument(metavar="[on|off]")] = "on",
) -> None:
    """Start at login, with the settings of this shell."""
    from memwarden_services.launcher.autostart import turn_off, turn_on

    if switch == "off":
        turn_off()
        return say("memwarden no longer starts at login.")
    return say(f"memwarden starts at your next login, by {turn_on(load_settings())}.")


@app.command()
def serve(
    process: Annotated[
        Literal["core", "extractor", "classifier"],
        typer.Argument(metavar="PROCESS", help="Only one core may run on a data folder."),
    ],
    fetch: Annotated[
        bool, typer.Option(help="First fetch the models, if they are missing.")
    ] = True,
) -> None:
    """Run one process, against MEMWARDEN_NATS_URL."""
    from memwarden_services.launcher import processes
    from memwarden_services.launcher.models import ensure_models
    from memwarden_services.launcher.run import findable

    settings = load_settings()
    if fetch:
        ensure_models(settings, sys.stderr)
    with findable(settings) if process == "core" else nullcontext():
        processes.serve(process, settings)


@app.command()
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
    found = session.connection.status()
    session.show({"running": True, "url": url, **dict(found)}, lambda _: _describe(found, url))


def _describe(found: ServiceStatus, url: str) -> None:
    state = "is ready" if found.ready else f"is waiting for {' and '.join(found.missing)}"
    say(f"memwarden {found.version} at {url} ", Styled(state, "green" if found.ready else "red"))
    for problem in found.problems:
        say(Styled(f"Degraded: {problem}", "yellow"))
    lag = {_STAGES.get(stage, stage): n for stage, n in found.backlog.items() if stage != "failed"}
    say("Workers: ", ", ".join(counted(n, name) for name, n in found.workers.items()) or "none")
    say("Lag:     ", tallied(lag) or "none")
    if failed := found.backlog.get("failed"):
        say(Styled(f"Failed:  {failed:,}; see `memwarden submissions --failed`.", "red"))
    say()
    headings = ("workspace", "policy", "memories", "waiting", "oldest")
    say_table(map(_row, found.workspaces), headings)
    if found.more_workspaces:
        say("There are more. See `memwarden workspaces`, or with --waiting, where something waits.")


def _row(workspace: Workspace) -> tuple[str, ...]:
    waiting = tallied(workspace.counts) or "0"
    deferred = f" ({workspace.deferred:,} deferred)" if workspace.deferred else ""
    oldest = times.ago(workspace.oldest_at) if workspace.oldest_at else ""
    return workspace.name, workspace.policy, f"{workspace.memories:,}", waiting + deferred, oldest


@app.command()
def doctor(session: Session) -> None:
    """Check the data folder, the ledger's integrity, the broker, the models and the service.

    It changes nothing and starts nothing. Exits with 1 if it finds a fault.
    """
    from memwarden_services.cli import diagnosis

    findings = diagnosis.examine(session.settings)
    healthy = all(finding.level != "fault" for finding in findings)
    rows = [(Styled(f.level, _COLOURS[f.level]), f.part, f.detail) for f in findings]
    report = {"healthy": healthy, "findings": [asdict(finding) for finding in findings]}
    session.show(report, lambda _: say_table(rows))
    if not healthy:
        raise typer.Exit(1)
