"""How other commands find the instance that runs on a data folder."""

import json
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from memwarden.runtime.folder import lock_holder, write_private

_REACHED_AT = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104 - named here, never bound


class State(NamedTuple):
    pid: int
    url: str
    ready: bool = False
    children: dict[str, int] = {}


class Instance:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = root / "up.lock"
        """Held for as long as it lives by `up`, or by a core that runs without it."""
        self.start_lock = root / "start.lock"
        """Held by the one client command that is starting `up`."""
        self.state_file = root / "up.json"
        self.stopped = root / "stopped"
        """There from when the person stops it until it next starts. No hook starts it meanwhile."""
        self.log = root / "up.log"
        self.progress = root / "up.progress"
        """What a detached `up` has to tell the person who is waiting for it."""

    def pid(self) -> int | None:
        return lock_holder(self.lock)

    def state(self) -> State | None:
        """None unless its writer still runs: a killed `up` leaves the file behind."""
        try:
            state = State(**json.loads(self.state_file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return state if state.pid == self.pid() else None

    def record(self, state: State) -> None:
        write_private(self.state_file, json.dumps(state._asdict()))


def local_url(host: str, port: int) -> str:
    """Where this machine reaches a server that listens on `host`."""
    host = _REACHED_AT.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def answers(url: str, path: str) -> bool:
    # http.client loads quickly, and does not send a local call to the user's proxy.
    import http.client

    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=3)) as connection:
        try:
            connection.request("GET", path)
            return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False
