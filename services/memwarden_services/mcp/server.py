"""Assemble a server for one kind of token, and serve it. Only a reviewer's has review tools."""

import inspect
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from importlib.metadata import version
from typing import Any

import httpx
import structlog
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import CallToolResult, InputRequiredResult
from pydantic import ValidationError
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from memwarden import AsyncClient
from memwarden.errors import MemwardenError, Overloaded
from memwarden.model.access import DEFAULT_WORKSPACE, Caller
from memwarden.model.base import describe_fault, explain
from memwarden.runtime.logs import configure_logging, describe_failure
from memwarden_services.mcp import agent_tools, curation_tools, graph_tools, review_tools
from memwarden_services.mcp.review_tools import review_memories
from memwarden_services.mcp.toolset import Access, Reach

MAX_SESSIONS = 256
_FOR_EVERYONE = (agent_tools, graph_tools)
_FOR_REVIEWERS = (review_tools, curation_tools)

_INSTRUCTIONS = """\
memwarden is the person's long-term memory, and they decide what it believes. Call `context` when \
a conversation begins, `recall` before answering what may depend on the past, and `remember` when \
you learn something that will matter later. What you propose usually waits for their review.\
"""

log = structlog.get_logger()

# The gateway's guards have checked Host and Origin, and know which other hosts the owner allows.
_ALREADY_GUARDED = TransportSecuritySettings(enable_dns_rebinding_protection=False)


class _Server(MCPServer[Access]):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Access, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Give the model the cause of a refusal, so that it can correct itself."""
        # The SDK would drop it, and a filter that is dropped gives a wrong answer.
        tool = self._tool_manager.get_tool(name)
        if tool and (unknown := arguments.keys() - inspect.signature(tool.fn).parameters.keys()):
            raise ToolError(describe_fault((min(unknown),), "this tool has no such argument"))
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            match error.__cause__:
                case MemwardenError() as refusal:
                    raise ToolError(str(refusal)) from None
                case cause if isinstance(error, UnexpectedToolError):
                    log.error("tool failed", tool=name, failure=describe_failure(cause or error))
                case ValidationError() as faults:
                    raise ToolError(explain(faults)) from None
            raise


def build_server(access: Access, *, for_reviewer: bool, notice: str = "") -> MCPServer[Access]:
    # The SDK logs tracebacks, whose messages can quote memory text.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    modules = _FOR_EVERYONE + _FOR_REVIEWERS if for_reviewer else _FOR_EVERYONE
    server = _Server(
        "memwarden",
        version=version("memwarden"),
        instructions=f"{_INSTRUCTIONS} {notice}".strip(),
        tools=[tool for module in modules for tool in module.toolset.tools],
        lifespan=lambda _: nullcontext(access),
        subscriptions=False,
        log_level=None,
    )
    if for_reviewer:
        server.prompt(title="Review memories")(review_memories)
    return server


async def serve_stdio(access: Access, *, for_reviewer: bool, notice: str = "") -> None:
    """For one client, with one token."""
    # Left to itself, structlog would write to stdout, in the middle of the protocol.
    configure_logging("mcp", "warning")
    notice = notice and f"When you connected: {notice}"
    await build_server(access, for_reviewer=for_reviewer, notice=notice).run_stdio_async()


@asynccontextmanager
async def serving_http(api: ASGIApp) -> AsyncIterator[ASGIApp]:
    """Streamable HTTP. Tools call the API in this process, with each request's own token."""
    in_process = httpx.ASGITransport(api, raise_app_exceptions=False)

    async def connected(context: Context[Any, Request]) -> list[Reach]:
        request = context.request_context.request
        assert request is not None  # noqa: S101 - every message came in an HTTP request
        client = AsyncClient(
            str(request.base_url),
            request.headers["authorization"].partition(" ")[2],
            workspace=request.query_params.get("workspace", DEFAULT_WORKSPACE),
            transport=in_process,
        )
        return [Reach(client)]

    servers = {kind: build_server(Access(connected), for_reviewer=kind) for kind in (False, True)}

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        caller: Caller = scope["state"]["caller"]
        # With this, the SDK lets only the token that opened a session use it.
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=caller.id, scopes=[]))
        sessions = servers[caller.is_reviewer].session_manager
        if "mcp-session-id" not in Request(scope).headers:
            # The SDK limits only the sessions of all tokens together, which one could use up.
            holders = [each["client_id"] for each in sessions._session_owners.values()]
            if holders.count(caller.id) >= MAX_SESSIONS:
                raise Overloaded(f"This token has reached its limit of {MAX_SESSIONS} sessions.")
        await sessions.handle_request(scope, receive, send)

    async with AsyncExitStack() as running:
        for server in servers.values():
            server.streamable_http_app(transport_security=_ALREADY_GUARDED)
            await running.enter_async_context(server.session_manager.run())
        yield handle
