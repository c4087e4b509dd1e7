"""Just enough HTTP for the hook. The typed client takes several times as long to import."""

import http.client
import json
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

from memwarden.errors import Unauthorized, Unavailable, error_for
from memwarden.runtime.folder import DataFolder
from memwarden_services.cli.standing import standing_token
from memwarden_services.launcher.instance import Instance

_TIMEOUT_SECONDS = 3


@dataclass(frozen=True)
class Service:
    url: str
    token: str

    @classmethod
    def find(cls) -> Self:
        """The running service, with a token that is not the owner's. It is never started here."""
        folder = DataFolder(_data_dir())
        url, given = os.environ.get("MEMWARDEN_URL"), os.environ.get("MEMWARDEN_TOKEN")
        state = Instance(folder.root).state()
        if url and not (state and url.rstrip("/") == state.url):
            if not given:
                raise Unauthorized("With MEMWARDEN_URL, set MEMWARDEN_TOKEN to an app token.")
            return cls(url, given)
        if state is None:
            raise Unavailable("It is not running; `memwarden up` starts it.")
        owner = cls(state.url, folder.reviewer_token.read_text(encoding="utf-8").strip())
        if given and given != owner.token:
            return cls(state.url, given)
        return cls(state.url, standing_token(folder.root, "app", owner.issue))

    def issue(self, name: str, role: str) -> str:
        return str(self.call("/api/tokens", "default", {"name": name, "role": role})["token"])

    def call(self, path: str, workspace: str, body: object = None, **params: object) -> Any:
        """A POST if there is a body. Raises MemwardenError."""
        address = urlsplit(self.url)
        kind = http.client.HTTPSConnection if address.scheme == "https" else None
        connection = (kind or http.client.HTTPConnection)(address.netloc, timeout=_TIMEOUT_SECONDS)
        query = urlencode({"workspace": workspace, **params})
        with closing(connection):
            try:
                connection.request(
                    "GET" if body is None else "POST",
                    f"{address.path.rstrip('/')}{path}?{query}",
                    None if body is None else json.dumps(body).encode(),
                    {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"},
                )
                response = connection.getresponse()
                answer = json.loads(response.read())
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise Unavailable("It does not answer; see `memwarden doctor`.") from error
        if response.status >= http.HTTPStatus.BAD_REQUEST:
            raise error_for(response.status, str(answer.get("detail")))
        return answer


def _data_dir() -> Path:
    if chosen := os.environ.get("MEMWARDEN_DATA_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("memwarden")
