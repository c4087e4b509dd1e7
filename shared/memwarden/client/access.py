"""Tokens, workspaces, erasing, the audit log and the service's own state."""

from collections.abc import Sequence
from typing import Literal

from memwarden.client.calls import Call, Operation, route, segment, stated, workspace_segment
from memwarden.errors import InvalidInput
from memwarden.model.access import Caller, IssuedToken, Policy, Role, Token, Workspace
from memwarden.model.base import Page
from memwarden.model.erasure import ErasePreview, Erasure
from memwarden.model.events import Event
from memwarden.model.health import ServiceStatus

_ERASABLE = {
    "mem": "/api/memories",
    "prop": "/api/mrq/proposals",
    "sub": "/api/ingests",
    "imp": "/api/harvest/imports",
}


class AccessOperations:
    @route("GET", "/api/status")
    def status(self) -> ServiceStatus:
        """Whether the pipeline is ready, what it owes, and what waits in each workspace."""

    @route("GET", "/api/whoami")
    def whoami(self) -> Caller:
        """The name, role and workspaces of this client's token."""

    @route("POST", "/api/tokens")
    def create_token(
        self,
        name: str,
        role: Role | str,
        *,
        workspaces: Sequence[str] | None = None,
        expires_in: int | None = None,
    ) -> IssuedToken:
        """Make a token, for `expires_in` seconds or for good. Only this answer has its secret."""

    @route("GET", "/api/tokens", "items")
    def tokens(self) -> list[Token]:
        """Every token, without its secret."""

    @route("DELETE", "/api/tokens/{token_id}")
    def revoke_token(self, token_id: str) -> Token:
        """Stop a token from working."""

    @route("GET", "/api/workspaces", "items")
    def workspaces(
        self,
        *,
        q: str | None = None,
        name: str | None = None,
        waiting: bool | None = None,
        limit: int | None = None,
    ) -> list[Workspace]:
        """Those that this token may enter, with what waits in each. `q` is a part of the name."""

    @route("PATCH", "/api/workspaces/{workspace}", "workspace")
    def set_policy(self, workspace: str, policy: Policy | str) -> Workspace:
        """Choose what a workspace commits without asking."""

    @Operation
    def set_time_zone(self, workspace: str, zone: str | None) -> Call[Workspace]:
        """Name the zone in which a workspace reads "tomorrow". None is the service's own."""
        path = f"/api/workspaces/{workspace_segment(workspace)}"
        return Call("PATCH", path, Workspace, "workspace", body={"time_zone": zone})

    @Operation
    def keep_turns(self, workspace: str, days: int | None) -> Call[Workspace]:
        """Set how long turns that gave no claim stay. None keeps them."""
        path = f"/api/workspaces/{workspace_segment(workspace)}"
        return Call("PATCH", path, Workspace, "workspace", body={"keep_turns_days": days})

    @Operation
    def preview_erase(self, target_id: str) -> Call[ErasePreview]:
        """All that `erase` would destroy. Nothing is changed."""
        return Call("GET", _erase_path(target_id), ErasePreview, "preview")

    @Operation
    def erase(self, target_id: str, *, confirm: str | None = None) -> Call[Erasure]:
        """Destroy a memory, a proposal, a submission or an import. This cannot be undone.

        If more than that would go, it raises `Conflict` unless given the preview's `confirm`.
        """
        return Call("POST", _erase_path(target_id), Erasure, "erasure", stated(confirm=confirm))

    @route("GET", "/api/workspaces/{workspace}/erase", "preview")
    def preview_erase_workspace(self, workspace: str) -> ErasePreview:
        """All that `erase_workspace` would destroy. Nothing is changed."""

    @route("POST", "/api/workspaces/{workspace}/erase", "erasure", query=["confirm"])
    def erase_workspace(self, workspace: str, *, confirm: str | None = None) -> Erasure:
        """Destroy all that a workspace holds. This cannot be undone."""

    @Operation
    def audit(
        self,
        *,
        event_type: str | None = None,
        order: Literal["asc", "desc"] = "asc",
        after: int | None = None,
        all_workspaces: bool | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Call[Page[Event]]:
        """Past events."""
        params = stated(
            type=event_type,
            order=order,
            after=after,
            all_workspaces=all_workspaces,
            limit=limit,
            cursor=cursor,
        )
        return Call("GET", "/api/audit", Page[Event], params=params)


def _erase_path(target_id: str) -> str:
    if collection := _ERASABLE.get(target_id.partition("_")[0]):
        return f"{collection}/{segment(target_id)}/erase"
    raise InvalidInput(f"An id starts with one of {', '.join(f'{p}_' for p in _ERASABLE)}.")
