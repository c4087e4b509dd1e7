"""The official MCP client, on either transport of the running product."""

from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from tests.support.product import COMMAND


class Assistant:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}


class Person:
    """Answers what the server asks through elicitation."""

    YES = ElicitResult(action="accept", content={"confirm": True})

    def __init__(self):
        self.answer = self.YES
        self.questions = []
        self.meanwhile = lambda: None

    async def __call__(self, context, params):
        self.questions.append(params.message)
        self.meanwhile()
        return self.answer


def over_http(api, **options):
    return connected(f"{api.product.url}/mcp?workspace={api.workspace}", api.token, **options)


@asynccontextmanager
async def connected(url, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=90, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield Assistant(client)


@asynccontextmanager
async def launched(command, env, cwd=None, **options):
    server = StdioServerParameters(command=command[0], args=command[1:], env=env, cwd=cwd)
    async with Client(server, **options) as client:
        yield Assistant(client)


def over_stdio(api, token=None, **options):
    env = api.product.env | ({"MEMWARDEN_TOKEN": token} if token else {})
    return launched([*COMMAND, "mcp", "--workspace", api.workspace], env, **options)
