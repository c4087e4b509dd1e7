"""MCP over Streamable HTTP. Tools call the API in this process, with each request's own token."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from memwarden import AsyncClient
from memwarden.model.access import DEFAULT_WORKSPACE, Caller
from memwarden_services.mcp.server import build_server
from memwarden_services.mcp.toolset import Access

# The gateway's guards have checked Host and Origin, and know which other hosts the owner allows.
_ALREADY_GUARDED = TransportSecuritySettings(enable_dns_rebinding_protection=False)


@asynccontextmanager
async def serving(api: ASGIApp) -> AsyncIterator[ASGIApp]:
    in_process = httpx.ASGITransport(api, raise_app_exceptions=False)

    async def client_for(context: Context[Any, Request]) -> AsyncClient:
        request = context.request_context.request
        assert request is not None  # noqa: S101 - every message came in an HTTP request
        return AsyncClient(
            "http://127.0.0.1",
            request.headers["authorization"].partition(" ")[2],
            workspace=request.query_params.get("workspace", DEFAULT_WORKSPACE),
            transport=in_process,
        )

    servers = {kind: build_server(Access(client_for), for_reviewer=kind) for kind in (False, True)}

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        caller: Caller = scope["state"]["caller"]
        # With this, the SDK lets only the token that opened a session use it.
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=caller.id, scopes=[]))
        await servers[caller.is_reviewer].session_manager.handle_request(scope, receive, send)

    async with AsyncExitStack() as running:
        for server in servers.values():
            server.streamable_http_app(transport_security=_ALREADY_GUARDED)
            await running.enter_async_context(server.session_manager.run())
        yield handle
