"""How the service is doing."""

from pydantic import Field

from memwarden.model.access import Workspace
from memwarden.model.base import Record

MOST_LISTED = 25


class Readiness(Record):
    ready: bool
    missing: list[str] = Field(description="The parts of the pipeline that are not running.")
    degraded: bool = Field(description="Running without models, so everything is queued.")


class ServiceStatus(Readiness):
    version: str
    problems: list[str] = Field(description="Why it is degraded.")
    workers: dict[str, int]
    backlog: dict[str, int] = Field(description="Work that is pending, by stage and lane.")
    workspaces: list[Workspace]
    more_workspaces: bool = Field(default=False, description="`/api/workspaces` has them all.")
