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


class Instance(NamedTuple):
    root: Path

    @property
    def lock(self) -> Path:
        """Held for as long as it lives by `up`, or by a core that runs without it."""
        return self.root / "up.lock"

    @property
    def start_lock(self) -> Path:
        """Held by the one client command that is starting `up`."""
        return self.root / "start.lock"

    @property
    def state_file(self) -> Path:
        return self.root / "up.json"

    @property
    def stopped(self) -> Path:
        """There from when the person stops it until it next starts. No hook starts it meanwhile."""
        return self.root / "stopped"

    @property
    def log(self) -> Path:
        return self.root / "up.log"

    @property
    def progress(self) -> Path:
        """What a detached `up` has to tell the person who is waiting for it."""
        return self.root / "up.progress"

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
