"""Who may do what, and where."""

import re
from datetime import datetime
from enum import StrEnum
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, WithJsonSchema

from memwarden.model.base import VERBATIM, Label, Moment, Record, Request
from memwarden.model.names import MAX_NAME_CHARS, alias, checked_name

DEFAULT_WORKSPACE = "default"
MAX_TOKEN_SECONDS = 10 * 366 * 24 * 3600
WorkspaceName = Annotated[
    str,
    AfterValidator(checked_name),
    WithJsonSchema({"type": "string", "minLength": 1, "maxLength": MAX_NAME_CHARS}),
]


class Policy(StrEnum):
    CAREFUL = "careful"
    FLOW = "flow"
    STRICT = "strict"


class Role(StrEnum):
    REVIEWER = "reviewer"
    VIEWER = "viewer"
    APP = "app"
    AGENT = "agent"
    MAIN_AGENT = "main-agent"

    @property
    def is_agent(self) -> bool:
        return self in (Role.AGENT, Role.MAIN_AGENT)


class NatsUse(StrEnum):
    """All that a restricted NATS credential is good for."""

    SUBMIT = "submit"
    QUEUE = "queue"
    FEED = "feed"
    DECIDE = "decide"
    CHECK = "check"


class Caller(Record):
    """The holder of a token."""

    id: str
    name: str
    role: Role
    workspaces: list[str] | None = None
    expires_at: Moment | None = None

    @property
    def actor(self) -> str:
        """How events and decisions name this caller."""
        return f"{self.role}:{self.name}"

    @property
    def is_reviewer(self) -> bool:
        return self.role is Role.REVIEWER

    @property
    def reads_queue(self) -> bool:
        return self.role in (Role.REVIEWER, Role.VIEWER)

    @property
    def reviews_everything(self) -> bool:
        """Only such a caller may reach beyond the workspaces: to the server's files, or NATS."""
        return self.is_reviewer and self.workspaces is None

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def may_enter(self, workspace: str) -> bool:
        reach = self.workspaces
        return reach is None or workspace in reach or alias(workspace) in reach


NATS_PRODUCER = Caller(id="nats", name="nats", role=Role.APP)


class TokenRequest(Request):
    name: Label
    role: Role
    workspaces: Annotated[
        list[WorkspaceName] | None, Field(min_length=1, max_length=1000), VERBATIM
    ] = None
    expires_in: Annotated[int, Field(strict=True, ge=1, le=MAX_TOKEN_SECONDS)] | None = Field(
        default=None, description="In seconds. No token outlives the one that made it."
    )


class Token(Caller):
    created_at: Moment
    revoked_at: Moment | None = None


class IssuedToken(Token):
    token: str = Field(description="The secret. It is shown once; only its hash is kept.")


class QueueCounts(Record):
    """What waits in a workspace, without any text."""

    workspace: str
    pending: int = Field(default=0, description="Everything that waits, deferred or not.")
    counts: dict[str, int] = Field(description="By risk level.")
    deferred: int = 0
    forget_requests: int = Field(default=0, description="Requests to forget a memory.")
    oldest_at: Moment | None = None


def _known_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError("is not a time zone such as Europe/Lisbon")
    return name


class WorkspaceChange(Request):
    policy: Policy | None = None
    time_zone: Annotated[Annotated[str, AfterValidator(_known_zone)] | None, VERBATIM] = Field(
        default=None, description="An IANA name. A null goes back to the machine's zone."
    )
    keep_turns_days: Annotated[int, Field(ge=0, le=36_500)] | None = Field(
        default=None, description="How long turns that gave no claim stay. A null keeps them."
    )


class WorkspaceFilter(Request):
    q: str | None = None
    name: str | None = None
    waiting: bool = False


class Workspace(QueueCounts):
    name: str
    subject: str = Field(default="", description="Its name as it stands in NATS subjects.")
    policy: Policy
    time_zone: str | None = Field(default=None, description="Null for the machine's.")
    keep_turns_days: int | None = Field(default=None, description="Null keeps them for good.")
    memories: int = 0


def is_issued(secret: str) -> bool:
    """Whether memwarden made this secret. One that its operator chose is never printed."""
    return re.fullmatch(r"mw_[\w-]{43}", secret) is not None
