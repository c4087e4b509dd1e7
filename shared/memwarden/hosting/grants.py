"""Credentials for the embedded broker that serve one use, in one workspace or in all.

Each has an account of its own. Permissions alone would let it hear the others' replies, since
all clients of an account share `_INBOX`.
"""

import json
import re
import secrets
from dataclasses import asdict, dataclass, field

from nats.js.api import AckPolicy, ConsumerConfig

from memwarden.bus.subjects import ACK_WAIT, event_stream
from memwarden.model.access import NatsUse
from memwarden.model.ids import digest
from memwarden.model.names import subject_token
from memwarden.runtime.folder import DataFolder, write_private

ACCOUNTS_FILE = "grants.conf"
FEED_API = "FEED"
"""A feed's prefix for the JetStream API, since the server answers `$JS.API` for its own account."""


@dataclass(frozen=True)
class Grant:
    use: NatsUse
    workspace: str | None
    """None for every workspace."""
    password: str = field(default_factory=secrets.token_hex, repr=False, compare=False)

    name: str | None = None
    """Tells apart credentials that are otherwise alike, and so their places in the feed."""

    @property
    def user(self) -> str:
        """A feed's durable consumer has this name too."""
        place = digest(self.workspace)[:16] if self.workspace else "all"
        return "-".join(filter(None, (self.use, place, self.name)))

    @property
    def _place(self) -> str:
        return subject_token(self.workspace) if self.workspace else "*"

    def consumer(self, prefix: str) -> ConsumerConfig:
        """A feed's. It begins with the oldest event that the stream has kept."""
        return ConsumerConfig(
            durable_name=self.user,
            filter_subject=f"{prefix}.events.{self._place}.*",
            ack_policy=AckPolicy.EXPLICIT,
            ack_wait=ACK_WAIT,
            # One at a time, so that an event that is delivered again never follows a later one.
            max_ack_pending=1,
        )

    def subjects(self, prefix: str) -> tuple[list[str], list[str]]:
        """Those that it may send requests to, and those that it may hear."""
        place = self._place
        # It may not make its consumer: whoever does can have it deliver to an internal subject.
        consumer = f"{event_stream(prefix)}.{self.user}"
        pulls = [f"{FEED_API}.CONSUMER.{verb}.{consumer}" for verb in ("MSG.NEXT", "INFO")]
        return {
            NatsUse.SUBMIT: ([f"{prefix}.ingest.{place}"], []),
            NatsUse.QUEUE: ([], [f"{prefix}.queue.{place}"]),
            NatsUse.FEED: (
                [*pulls, f"$JS.ACK.{consumer}.>"],
                [f"{prefix}.queue.{place}", f"{prefix}.progress.{place}.*"],
            ),
            NatsUse.DECIDE: ([f"{prefix}.decide.{place}"], []),
            NatsUse.CHECK: ([f"{prefix}.checked.{place}.*"], [f"{prefix}.check.{place}"]),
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
                _import(kind, subject)
                for kind, subjects in (("service", sends), ("stream", hears))
                for subject in subjects
            ],
        }


def _import(kind: str, subject: str) -> dict[str, object]:
    source = re.sub(rf"^{FEED_API}(?=\.CONSUMER\.)", "$JS.API", subject)
    renamed = {"to": subject} if source != subject else {}
    return {kind: {"account": "MEMWARDEN", "subject": source}, **renamed}


def read_grants(folder: DataFolder) -> list[Grant]:
    try:
        stored = json.loads((folder.broker / "grants.json").read_bytes())
    except FileNotFoundError:
        return []
    return [Grant(**each | {"use": NatsUse(each["use"])}) for each in stored]


def write_grants(folder: DataFolder, grants: list[Grant], prefix: str) -> None:
    """The broker reads the accounts when it starts, and on SIGHUP."""
    write_private(folder.broker / "grants.json", json.dumps([asdict(each) for each in grants]))
    # The server's parser reads JSON, if each closing bracket is on a line of its own.
    lines = (f'"{each.user}": {json.dumps(each.account(prefix), indent=1)}\n' for each in grants)
    write_private(folder.broker / ACCOUNTS_FILE, "".join(lines))
