"""Tokens, workspaces, erasing, the audit log and the service's own state."""

from collections.abc import Sequence
from typing import Literal

from memwarden.client.calls import Call, Operation, segment, stated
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
    @Operation
    def status(self) -> Call[ServiceStatus]:
        """Whether the pipeline is ready, what it owes, and what waits in each workspace."""
        return Call("GET", "/api/status", ServiceStatus)

    @Operation
    def whoami(self) -> Call[Caller]:
        """The name, role and workspaces of this client's token."""
        return Call("GET", "/api/whoami", Caller)

    @Operation
    def create_token(
        self, name: str, role: Role | str, *, workspaces: Sequence[str] | None = None
    ) -> Call[IssuedToken]:
        """Make a token. Its secret is in this answer and nowhere else."""
        body = stated(name=name, role=role, workspaces=workspaces)
        return Call("POST", "/api/tokens", IssuedToken, body=body)

    @Operation
    def tokens(self) -> Call[list[Token]]:
        """Every token, without its secret."""
        return Call("GET", "/api/tokens", list[Token], "items")

    @Operation
    def revoke_token(self, token_id: str) -> Call[Token]:
        """Stop a token from working."""
        return Call("DELETE", f"/api/tokens/{segment(token_id)}", Token)

    @Operation
    def workspaces(self) -> Call[list[Workspace]]:
        """The workspaces that this token may enter, with what waits in each."""
        return Call("GET", "/api/workspaces", list[Workspace], "items")

    @Operation
    def set_policy(self, workspace: str, policy: Policy | str) -> Call[Workspace]:
        """Choose what a workspace commits without asking."""
        path = f"/api/workspaces/{segment(workspace)}"
        return Call("PATCH", path, Workspace, "workspace", body={"policy": policy})

    @Operation
    def set_time_zone(self, workspace: str, zone: str | None) -> Call[Workspace]:
        """Name the zone in which a workspace reads "tomorrow". None is the service's own."""
        path = f"/api/workspaces/{segment(workspace)}"
        return Call("PATCH", path, Workspace, "workspace", body={"time_zone": zone})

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

    @Operation
    def preview_erase_workspace(self, workspace: str) -> Call[ErasePreview]:
        """All that `erase_workspace` would destroy. Nothing is changed."""
        return Call("GET", f"/api/workspaces/{segment(workspace)}/erase", ErasePreview, "preview")

    @Operation
    def erase_workspace(self, workspace: str, *, confirm: str | None = None) -> Call[Erasure]:
        """Destroy all that a workspace holds. This cannot be undone."""
        path = f"/api/workspaces/{segment(workspace)}/erase"
        return Call("POST", path, Erasure, "erasure", stated(confirm=confirm))

    @Operation
    def audit(
        self,
        *,
        event_type: str | None = None,
        order: Literal["asc", "desc"] = "asc",
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Call[Page[Event]]:
        """Past events."""
        params = stated(type=event_type, order=order, limit=limit, cursor=cursor)
        return Call("GET", "/api/audit", Page[Event], params=params)


def _erase_path(target_id: str) -> str:
    if collection := _ERASABLE.get(target_id.partition("_")[0]):
        return f"{collection}/{segment(target_id)}/erase"
    raise InvalidInput(f"An id starts with one of {', '.join(f'{p}_' for p in _ERASABLE)}.")
