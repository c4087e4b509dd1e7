"""Put `/mcp` into the core's HTTP application, behind the same guards as `/api`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from importlib import import_module

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from memwarden.errors import Unavailable
from memwarden.http.context import refuse_other_parameters
from memwarden.runtime.background import keeping_alive


def with_mcp(app: Starlette) -> Starlette:
    endpoint, outer_lifespan = _Endpoint(app), app.router.lifespan_context

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        async with outer_lifespan(app), endpoint.running():
            yield

    app.router.routes.insert(0, Route("/mcp", endpoint))
    app.router.lifespan_context = lifespan
    return app


class _Endpoint:
    """The SDK is slow to import, so it is loaded for the first request, and off the loop."""

    def __init__(self, api: ASGIApp) -> None:
        self._api = api
        self._wanted = asyncio.Event()
        self._settled = asyncio.Event()
        self._transport: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refuse_other_parameters(Request(scope), ["workspace"])
        self._wanted.set()
        await self._settled.wait()
        if self._transport is None:
            raise Unavailable("The MCP server could not start; the log says where it failed.")
        await self._transport(scope, receive, send)

    def running(self) -> AbstractAsyncContextManager[None]:
        return keeping_alive([self._serve])

    async def _serve(self) -> None:
        await self._wanted.wait()
        try:
            module = await asyncio.to_thread(import_module, f"{__package__}.server")
            async with module.serving_http(self._api) as self._transport:
                self._settled.set()
                await asyncio.Future()
        finally:
            self._transport = None
            self._wanted.clear()
            self._settled.set()
