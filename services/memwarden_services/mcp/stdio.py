"""MCP over stdio: one client, one token."""

from typing import Any

from mcp.server.mcpserver import Context

from memwarden import AsyncClient
from memwarden.runtime.logs import configure_logging
from memwarden_services.mcp.memory_tools import waiting_in
from memwarden_services.mcp.server import build_server
from memwarden_services.mcp.toolset import Access


async def serve(client: AsyncClient, also_reads: tuple[str, ...] = ()) -> None:
    async def client_for(_context: Context[Any, Any]) -> AsyncClient:
        return client

    # Left to itself, structlog would write to stdout, in the middle of the protocol.
    configure_logging("mcp", "warning")
    async with client:
        caller = await client.whoami()
        others = tuple(name for name in also_reads if caller.may_enter(name))
        names = filter(caller.may_enter, dict.fromkeys([client.workspace, *others]))
        queue = await waiting_in([client.in_workspace(name) for name in names])
        server = build_server(
            Access(client_for, others),
            for_reviewer=caller.is_reviewer,
            notice=queue.notice and f"When you connected: {queue.notice}",
        )
        await server.run_stdio_async()
