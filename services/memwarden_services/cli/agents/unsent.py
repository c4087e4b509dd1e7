"""Keep the turns that the service could not take, start it, and send them once it can.

All of this happens in a process of its own, which the host does not wait for.
"""

import json
import os
import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from memwarden.errors import Conflict, Forbidden, InvalidInput, StartupError, TooLarge
from memwarden.runtime.folder import hold_lock, write_private
from memwarden_services.cli.agents.link import Link
from memwarden_services.cli.projects import Project, reach_of
from memwarden_services.launcher.instance import Instance

Json = dict[str, Any]


def send(link: Link, workspace: str, exchange: Json) -> None:
    """What is refused for good is dropped. Raises MemwardenError if it is worth another try."""
    with suppress(Forbidden, InvalidInput, TooLarge):
        link.call(f"/api/conversation?workspace={quote(workspace)}", exchange)


def exist(link: Link) -> bool:
    return any(link.data.unsent.glob(f"{link.key}-*.json"))


def see_to(link: Link, named: str | None, projects: list[Project], exchanges: list[Json]) -> None:
    """Returns at once."""
    name = f"{link.key}-{time.time_ns()}.json"
    if os.fork():
        return
    try:
        os.setsid()
        # The host waits until every holder of the hook's pipes has closed them.
        for descriptor in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        os.closerange(3, 256)
        if exchanges:
            link.data.create()
            link.data.unsent.mkdir(0o700, exist_ok=True)
            kept = {"named": named, "projects": projects, "exchanges": _scrubbed(exchanges)}
            write_private(link.data.unsent / name, json.dumps(kept))
        if link.remote or not Instance(link.data.root).stopped.exists():
            catch_up(link, start=not link.remote)
    finally:
        os._exit(0)


def catch_up(link: Link, *, start: bool = False) -> None:
    """Oldest first. A file that is sent twice adds nothing, since each turn has its id."""
    link.data.create()
    with suppress(StartupError), hold_lock(link.data.root / "unsent.lock", "sending", patience=3):
        if start:
            from memwarden.runtime.settings import load_settings
            from memwarden_services.launcher.background import ensure_running

            ensure_running(load_settings())
        for path in sorted(link.data.unsent.glob(f"{link.key}-*.json")):
            kept = json.loads(path.read_bytes())
            projects = [Project(*each) for each in kept["projects"]]
            workspace = kept["named"] or reach_of(projects, link.data, link.workspaces).own[0]
            # What was typed before a pause waits for its end.
            with suppress(Conflict):
                for exchange in kept["exchanges"]:
                    send(link, workspace, exchange)
                path.unlink()


def _scrubbed(exchanges: list[Json]) -> list[Json]:
    from memwarden.model.claims import Turn
    from memwarden.rules.privacy import TurnScrubber

    def clean(text: str) -> str | None:
        return "".join(turn.content for turn in TurnScrubber().kept([Turn(content=text)])) or None

    return [
        each | {name: clean(each[name]) for name in ("prompt", "reply") if each.get(name)}
        for each in exchanges
    ]


if __name__ == "__main__":
    catch_up(Link.from_environment())
