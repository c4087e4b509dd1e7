"""Start and stop the service."""

import sys
from contextlib import nullcontext
from typing import Annotated, Literal

import typer

from memwarden.runtime.settings import load_settings
from memwarden_services.cli.terminal import say

app = typer.Typer()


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
