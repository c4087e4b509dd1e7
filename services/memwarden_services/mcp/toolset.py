"""What every tool is built with: its hints, the caller's client, and a way to ask the person."""

import inspect
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver import AcceptedElicitation, Context, Elicit, ElicitationResult, Resolve
from mcp.server.mcpserver.tools import Tool
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from memwarden import AsyncClient
from memwarden.errors import Forbidden
from memwarden.model.access import WorkspaceName

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Toolset:
    tools: list[Tool] = field(default_factory=list)

    def reads(self, title: str) -> Callable[[F], F]:
        return self._adder(title, ToolAnnotations(read_only_hint=True, open_world_hint=False))

    def writes(
        self, title: str, *, destructive: bool = False, idempotent: bool = False
    ) -> Callable[[F], F]:
        hints = ToolAnnotations(
            read_only_hint=False,
            destructive_hint=destructive,
            idempotent_hint=idempotent,
            open_world_hint=False,
        )
        return self._adder(title, hints)

    def _adder(self, title: str, hints: ToolAnnotations) -> Callable[[F], F]:
        def add(function: F) -> F:
            tool = Tool.from_function(
                function,
                title=title,
                description=inspect.getdoc(function),
                annotations=hints,
                structured_output=True,
            )
            self.tools.append(tool)
            return function

        return add


@dataclass(frozen=True)
class Access:
    """How one transport reaches the API."""

    client_for: Callable[[Context[Any, Any]], Awaitable[AsyncClient]]
    shared: str | None = None
    """A workspace beside the client's own, of which it reads only what a person approved."""


Limit = Annotated[int, Field(ge=1, le=200)]
Workspace = Annotated[
    WorkspaceName | None, Field(description="Leave it out, unless the person names a workspace.")
]


@dataclass(frozen=True)
class Reach:
    """A client in one workspace, and how much of it this connection may read."""

    api: AsyncClient
    approved_only: bool = False


async def _reached(ctx: Context[Access, Any], workspace: str | None) -> list[Reach]:
    """The workspace that a tool's argument names, if it may; else those of the connection."""
    access = ctx.request_context.lifespan_context
    own = await access.client_for(ctx)
    connected = {own.workspace: Reach(own)}
    if access.shared:
        connected.setdefault(access.shared, Reach(own.in_workspace(access.shared), True))
    if workspace is None:
        return list(connected.values())
    if workspace != own.workspace:
        caller = await own.whoami()
        # A token for every workspace says nothing of which ones this agent was meant to have.
        listed = workspace in (caller.workspaces or ()) and workspace not in connected
        if caller.is_reviewer or listed:
            return [Reach(own.in_workspace(workspace))]
    if workspace not in connected:
        raise Forbidden(f"This connection may not use the workspace {workspace}.")
    return [connected[workspace]]


Reached = Annotated[list[Reach], Resolve(_reached)]


async def _client(reached: Reached) -> AsyncClient:
    if reached[0].approved_only:
        raise Forbidden("This connection may not use that workspace with this tool; `recall` can.")
    return reached[0].api


Api = Annotated[AsyncClient, Resolve(_client)]
"""A client in one workspace that the connection may read whole."""


class Answer(BaseModel):
    confirm: bool = Field(title="Yes, do this")


Question = Elicit[Answer] | Answer
Reply = ElicitationResult[Answer]

NOT_NEEDED = Answer(confirm=True)


def ask(ctx: Context[Any, Any], *lines: str) -> Elicit[Answer]:
    if ctx.client_capabilities is None or ctx.client_capabilities.elicitation is None:
        raise Forbidden(
            "Nothing was changed. This needs the person's own answer, and this client cannot ask "
            "for it (MCP elicitation). They can decide with `memwarden review` or `memwarden open`."
        )
    return Elicit("\n".join(lines), Answer)


def insist_on(reply: Reply) -> None:
    if not (isinstance(reply, AcceptedElicitation) and reply.data.confirm):
        raise Forbidden("Nothing was changed: the person did not confirm. Do not ask again.")


def quoted(text: str) -> str:
    """On one line and with nothing hidden, so that a claim cannot pose as part of the question."""
    line = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


async def text_of(api: AsyncClient, claim_id: str) -> str:
    """What a proposal or a memory says, from the ledger and not from the model."""
    if claim_id.startswith("prop_"):
        return (await api.proposal(claim_id)).claim_text
    return (await api.memory(claim_id)).text
