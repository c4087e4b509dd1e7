"""What every tool is built with: its hints, the caller's client, and a way to ask the person."""

import inspect
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial, wraps
from inspect import Parameter
from typing import Annotated, Any

from mcp.server.mcpserver import AcceptedElicitation, Context, Elicit, ElicitationResult, Resolve
from mcp.server.mcpserver.tools import Tool
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from memwarden import AsyncClient
from memwarden.errors import Forbidden
from memwarden.model.access import DEFAULT_WORKSPACE, WorkspaceName
from memwarden.rules.prompts import card_link
from memwarden.runtime.folder import DataFolder
from memwarden.runtime.pauses import Pauses

ToolFunction = Callable[..., Awaitable[object]]


Limit = Annotated[int, Field(ge=1, le=200)]
_Workspace = Annotated[
    WorkspaceName | None, Field(description="Leave it out, unless the person names a workspace.")
]


@dataclass(frozen=True)
class Reach:
    """A client in one workspace, and how much of it this connection may read."""

    api: AsyncClient
    approved_only: bool = False


@dataclass(frozen=True)
class Access:
    """How one transport reaches the API."""

    connected: Callable[[Context[Any, Any]], Awaitable[list[Reach]]]
    """The first is where it writes."""
    data: DataFolder | None = None
    """Where the person's pauses are, of which a service elsewhere knows nothing."""


async def _reached(ctx: Context[Access, Any], workspace: str | None) -> list[Reach]:
    """The workspace that a tool's argument names, if it may; else those of the connection."""
    reached = await ctx.request_context.lifespan_context.connected(ctx)
    own, connected = reached[0].api, {each.api.workspace: each for each in reached}
    if workspace is None:
        return reached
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


async def _unpaused(ctx: Context[Access, Any], reached: Reached) -> bool:
    if data := ctx.request_context.lifespan_context.data:
        # A submodule is paused with its parent.
        own, *others = (each.api.workspace for each in reached)
        Pauses(data).refuse(own, *(name for name in others if name != DEFAULT_WORKSPACE))
    return True


async def _client(reached: Reached) -> AsyncClient:
    if reached[0].approved_only:
        raise Forbidden("This connection may not use that workspace with this tool; `recall` can.")
    return reached[0].api


Api = Annotated[AsyncClient, Resolve(_client)]
"""A client in one workspace that the connection may read whole."""


class Answer(BaseModel):
    confirm: bool = Field(title="Yes, do this")


Question = Elicit[Answer] | Answer

_Reply = ElicitationResult[Answer]
NOT_NEEDED = Answer(confirm=True)


def ask(ctx: Context[Any, Any], api: AsyncClient, *lines: str, card: str = "") -> Elicit[Answer]:
    """`card` is the proposal that it is about, for a client that cannot ask."""
    if ctx.client_capabilities is None or ctx.client_capabilities.elicitation is None:
        raise Forbidden(
            "Nothing was changed. This needs the person's own answer, and this client cannot ask "
            "for it (MCP elicitation). Give them this link, where they can decide: "
            + card_link(api.url, api.workspace, card)
        )
    return Elicit("\n".join(lines), Answer)


def quoted(text: str) -> str:
    """On one line and with nothing hidden, so that a claim cannot pose as part of the question."""
    line = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


async def text_of(api: AsyncClient, claim_id: str) -> str:
    """What a proposal or a memory says, from the ledger and not from the model."""
    if claim_id.startswith("prop_"):
        return (await api.proposal(claim_id)).claim_text
    return (await api.memory(claim_id)).text


@dataclass(frozen=True)
class Toolset:
    """Tools. Each gets the argument `workspace`, which its `Api` or `Reached` follows."""

    tools: list[Tool] = field(default_factory=list)

    def reads(self, title: str) -> Callable[[ToolFunction], None]:
        hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
        return partial(self._add, title, hints, None)

    def writes(
        self,
        title: str,
        *,
        asking: Callable[..., Awaitable[Question]] | None = None,
        destructive: bool = False,
        idempotent: bool = False,
    ) -> Callable[[ToolFunction], None]:
        """If `asking` has a question for the person, the tool runs only after their yes."""
        hints = ToolAnnotations(
            read_only_hint=False,
            destructive_hint=destructive,
            idempotent_hint=idempotent,
            open_world_hint=False,
        )
        return partial(self._add, title, hints, asking)

    def _add(self, title: str, hints: ToolAnnotations, asking: Any, function: ToolFunction) -> None:
        @wraps(function)
        async def run(*, workspace: str | None, reply: Any = None, **arguments: Any) -> Any:
            if asking and not (isinstance(reply, AcceptedElicitation) and reply.data.confirm):
                raise Forbidden(
                    "Nothing was changed: the person did not confirm. Do not ask again."
                )
            arguments.pop("unpaused", None)
            return await function(**arguments)

        own, named = inspect.signature(function), partial(Parameter, kind=Parameter.KEYWORD_ONLY)
        added = [named("workspace", annotation=_Workspace, default=None)]
        if not (hints.read_only_hint or hints.destructive_hint):
            added.append(named("unpaused", annotation=Annotated[bool, Resolve(_unpaused)]))
        if asking:
            added.append(named("reply", annotation=Annotated[_Reply, Resolve(asking)]))
        run.__signature__ = own.replace(parameters=[*own.parameters.values(), *added])  # type: ignore[attr-defined]
        run.__annotations__ = function.__annotations__ | {p.name: p.annotation for p in added}
        about = inspect.getdoc(function)
        self.tools.append(
            Tool.from_function(
                run, title=title, description=about, annotations=hints, structured_output=True
            )
        )
