"""Credentials for the embedded broker that serve one use, in one workspace or in all.

Each has an account of its own. Permissions alone would let it hear the others' replies, since
all clients of an account share `_INBOX`.
"""

import json
import secrets
from dataclasses import asdict, dataclass, field

from memwarden.model.access import NatsUse
from memwarden.model.ids import digest
from memwarden.model.names import subject_token
from memwarden.runtime.folder import DataFolder, write_private

ACCOUNTS_FILE = "grants.conf"


@dataclass(frozen=True)
class Grant:
    use: NatsUse
    workspace: str | None
    """None for every workspace."""
    password: str = field(default_factory=secrets.token_hex, repr=False, compare=False)

    @property
    def user(self) -> str:
        return f"{self.use}-{digest(self.workspace)[:16] if self.workspace else 'all'}"

    def subjects(self, prefix: str) -> tuple[list[str], list[str]]:
        """Those that it may send requests to, and those that it may hear."""
        place = subject_token(self.workspace) if self.workspace else "*"
        return {
            NatsUse.SUBMIT: ([f"{prefix}.ingest.{place}"], []),
            NatsUse.QUEUE: ([], [f"{prefix}.queue.{place}"]),
        }[self.use]

    def account(self, prefix: str) -> dict[str, object]:
        sends, hears = self.subjects(prefix)
        permissions = {
            # An empty list would allow everything.
            "publish": sends or {"deny": ">"},
            "subscribe": [*hears, "_INBOX.>"] if sends else hears,
        }
        return {
            "users": [{"user": self.user, "password": self.password, "permissions": permissions}],
            "imports": [
                {kind: {"account": "MEMWARDEN", "subject": subject}}
                for kind, subjects in (("service", sends), ("stream", hears))
                for subject in subjects
            ],
        }


def read_grants(folder: DataFolder) -> list[Grant]:
    try:
        stored = json.loads((folder.broker / "grants.json").read_bytes())
    except FileNotFoundError:
        return []
    return [Grant(NatsUse(each["use"]), each["workspace"], each["password"]) for each in stored]


def write_grants(folder: DataFolder, grants: list[Grant], prefix: str) -> None:
    """The broker reads the accounts when it starts, and on SIGHUP."""
    write_private(folder.broker / "grants.json", json.dumps([asdict(each) for each in grants]))
    # The server's parser reads JSON, if each closing bracket is on a line of its own.
    lines = (f'"{each.user}": {json.dumps(each.account(prefix), indent=1)}\n' for each in grants)
    write_private(folder.broker / ACCOUNTS_FILE, "".join(lines))
