"""Assemble a server for one kind of token. Only a reviewer's has the review tools at all."""

import logging
from contextlib import nullcontext
from importlib.metadata import version
from typing import Any

import structlog
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult
from pydantic import ValidationError

from memwarden.errors import MemwardenError
from memwarden.model.base import explain
from memwarden.runtime.logs import describe_failure
from memwarden_services.mcp import (
    curation_tools,
    decision_tools,
    graph_tools,
    memory_tools,
    queue_tools,
    upkeep_tools,
    working_tools,
)
from memwarden_services.mcp.review_prompt import review_memories
from memwarden_services.mcp.toolset import Access

_FOR_EVERYONE = (memory_tools, graph_tools, working_tools)
_FOR_REVIEWERS = (queue_tools, decision_tools, curation_tools, upkeep_tools)

_INSTRUCTIONS = """\
memwarden is the person's long-term memory, and they decide what it believes. Call `context` when \
a conversation begins, `recall` before answering what may depend on the past, and `remember` when \
you learn something that will matter later. What you propose usually waits for their review.\
"""

log = structlog.get_logger()


class _Server(MCPServer[Access]):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Access, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Give the model the cause of a refusal, so that it can correct itself."""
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
