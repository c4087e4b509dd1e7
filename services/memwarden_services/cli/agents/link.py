"""The hook's way to the service. Even `http.client` takes longer to import than the hook may."""

import json
import os
import socket
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from memwarden.errors import Unauthorized, Unavailable, error_for
from memwarden.model.ids import digest
from memwarden.runtime.folder import DataFolder
from memwarden_services.launcher.instance import Instance

_TIMEOUT_SECONDS = 2
_FIRST_ERROR = 400


class Link(NamedTuple):
    data: DataFolder
    remote: str | None
    """The address, unless it is the instance on the data folder."""
    given: str | None
    """MEMWARDEN_TOKEN, unless it is the owner's."""

    @classmethod
    def from_environment(cls) -> "Link":
        data = DataFolder(_data_dir())
        url, given = (os.environ.get(f"MEMWARDEN_{name}") or None for name in ("URL", "TOKEN"))
        if url and not ((state := Instance(data.root).state()) and url.rstrip("/") == state.url):
            return cls(data, url, given)
        is_owners = data.reviewer_token.exists() and given == data.owner_secret()
        return cls(data, None, None if is_owners else given)

    @property
    def key(self) -> str:
        """What was meant for one service or token is never sent with another."""
        return digest(self.remote, self.given)[:12]

    def workspaces(self) -> list[str]:
        return [each["name"] for each in self.call("/api/workspaces")["items"]]

    def call(self, path: str, body: object = None, *, for_person: bool = False) -> Any:
        """A POST if there is a body. Only what is read `for_person` goes with the owner's token."""
        if self.remote and not self.given:
            raise Unauthorized("With MEMWARDEN_URL, set MEMWARDEN_TOKEN to an app token.")
        state = None if self.remote else Instance(self.data.root).state()
        if not (url := self.remote or (state and state.ready and state.url)):
            raise Unavailable("It is not running.")

        def issue(name: str, role: str) -> str:
            made = _request(f"{url}/api/tokens", owner, {"name": name, "role": role})
            return str(made["token"])

        owner = self.given or self.data.owner_secret()
        token = owner if self.given or for_person else self.data.shared_secret("app", issue)
        return _request(f"{url.rstrip('/')}{path}", token, body)


def _request(url: str, token: str, body: object) -> Any:
    address, content = urlsplit(url), b"" if body is None else json.dumps(body).encode()
    is_secure = address.scheme == "https"
    # In HTTP/1.0 the answer is never chunked, and ends with the connection.
    head = (
        f"{'POST' if content else 'GET'} {address.path}?{address.query} HTTP/1.0\r\n"
        f"Host: {address.netloc}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    try:
        # As bytes, the name needs no codec to be loaded.
        place: Any = ((address.hostname or "").encode(), address.port or (443 if is_secure else 80))
        connection = socket.create_connection(place, _TIMEOUT_SECONDS)
        if is_secure:
            import ssl

            context = ssl.create_default_context()
            connection = context.wrap_socket(connection, server_hostname=address.hostname)
        with connection, connection.makefile("rb") as response:
            connection.sendall(head.encode() + content)
            headers, _, text = response.read().partition(b"\r\n\r\n")
        status, answer = int(headers[9:12]), json.loads(text)
    except (OSError, ValueError) as error:
        raise Unavailable("It does not answer; see `memwarden doctor`.") from error
    if status >= _FIRST_ERROR:
        raise error_for(status, str(answer.get("detail")))
    return answer


def _data_dir() -> Path:
    if chosen := os.environ.get("MEMWARDEN_DATA_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_data_path("memwarden")
