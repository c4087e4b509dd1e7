"""The two ways to send a call, which differ only in how they wait."""

import copy
import json
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import IO, TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeVar

import httpx

from memwarden.client.calls import (
    Blocking,
    Call,
    NonBlocking,
    Operation,
    connection_options,
    reaching,
    refusal,
    request_options,
    result_of,
)
from memwarden.errors import MemwardenError, Overloaded, Unavailable
from memwarden.model.access import DEFAULT_WORKSPACE
from memwarden.model.events import Event, QueueUpdate

if TYPE_CHECKING:
    from memwarden.model.imports import ExportFormat, Progress

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)

DEFAULT_URL = "http://127.0.0.1:8420"
_PROGRESS = "/api/harvest/progress"
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 5.0


class _Page(Protocol[T_co]):
    @property
    def items(self) -> Sequence[T_co]: ...
    @property
    def next_cursor(self) -> str | None: ...


class _Subscription:
    """How far a stream of server-sent events has been read, across lost connections."""

    def __init__(self, path: str, after: int | None = None, **params: object) -> None:
        self._path = path
        self._params = params
        self._last_id = None if after is None else str(after)
        self._pause: float | None = None
        self._rest = b""

    def call(self) -> Call[None]:
        self._rest = b""
        headers = {"Accept": "text/event-stream", "Last-Event-ID": self._last_id}
        return Call("GET", self._path, params=self._params, headers=headers)

    def data_in(self, chunk: bytes) -> Iterator[Any]:
        """Of the messages that this chunk completes. Those that keep it alive have none."""
        *messages, self._rest = (self._rest + chunk.replace(b"\r", b"")).split(b"\n\n")
        for message in messages:
            fields = dict(line.partition(":")[::2] for line in message.decode().split("\n"))
            self._pause, self._last_id = (
                _FIRST_PAUSE_SECONDS,
                fields.get("id", "").strip() or self._last_id,
            )
            if data := fields.get("data"):
                yield json.loads(data)

    def survive(self, error: MemwardenError) -> None:
        """Raise a refusal, and any failure of a stream that never opened: waiting mends neither."""
        if self._pause is None or not isinstance(error, Unavailable | Overloaded):
            raise error

    def pause(self) -> float:
        """How long to wait before connecting again."""
        pause = self._pause or _FIRST_PAUSE_SECONDS
        self._pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
        return pause


def _event(data: dict[str, Any]) -> Event | QueueUpdate:
    return QueueUpdate(**data) if data["type"] == "QUEUE_UPDATED" else Event(**data)


def _progress(data: dict[str, Any]) -> "Progress":
    from memwarden.model.imports import Progress

    return Progress(**data)


class _Connection(Generic[Http]):
    _connect: ClassVar[Callable[..., Any]]

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        workspace: str = DEFAULT_WORKSPACE,
        timeout: float = 75,
        transport: httpx.BaseTransport | httpx.AsyncBaseTransport | None = None,
    ) -> None:
        """`url` and `token` default to MEMWARDEN_URL and MEMWARDEN_TOKEN."""
        self.url = url or os.environ.get("MEMWARDEN_URL") or DEFAULT_URL
        self.workspace = workspace
        options = connection_options(self.url, token or os.environ.get("MEMWARDEN_TOKEN"), timeout)
        self.http: Http = type(self)._connect(**options, transport=transport)

    def in_workspace(self, workspace: str) -> Self:
        """The same connection and token, for another workspace."""
        other = copy.copy(self)
        other.workspace = workspace
        return other

    @Operation
    def request(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, object] | None = None,
        json: object = None,
        headers: Mapping[str, str | None] | None = None,
        files: Any = None,
    ) -> Call[Any]:
        """Any route, answered as plain JSON. `json` may hold models and datetimes."""
        return Call(method, path, None, None, params or {}, json, headers or {}, files)


class Connection(_Connection[httpx.Client], Blocking):
    _connect = httpx.Client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.http.close()

    def send(self, call: Call[T]) -> T:
        with reaching(self.http.base_url):
            return result_of(call, self.http.request(**request_options(call, self.workspace)))

    def every(self, listing: Callable[..., _Page[T]], *args: Any, **filters: Any) -> Iterator[T]:
        """The items on all pages of a list: `client.every(client.pending)`."""
        page = listing(*args, **filters)
        yield from page.items
        while page.next_cursor:
            page = listing(*args, **filters, cursor=page.next_cursor)
            yield from page.items

    def events(
        self, after: int | None = None, *, all_workspaces: bool | None = None
    ) -> Iterator[Event | QueueUpdate]:
        """Events from now on, or from `after` that id. A lost connection resumes where it was."""
        return self._follow(
            _Subscription("/api/events", after, all_workspaces=all_workspaces), _event
        )

    def progress(self, import_id: str | None = None) -> Iterator["Progress"]:
        """How far each import has come, or this one, whenever that changes."""
        return self._follow(_Subscription(_PROGRESS, import_id=import_id), _progress)

    def export(self, file: IO[bytes], kind: "ExportFormat" = "jsonl") -> None:
        """Write the workspace's memories to an open file."""
        with self._stream(Call("GET", "/api/export", params={"format": kind})) as response:
            file.writelines(response.iter_bytes())

    def _follow(self, subscription: _Subscription, read: Callable[[Any], T]) -> Iterator[T]:
        while True:
            try:
                with self._stream(subscription.call()) as response:
                    for chunk in response.iter_bytes():
                        yield from map(read, subscription.data_in(chunk))
            except MemwardenError as error:
                subscription.survive(error)
            time.sleep(subscription.pause())

    @contextmanager
    def _stream(self, call: Call[None]) -> Iterator[httpx.Response]:
        options = request_options(call, self.workspace)
        with reaching(self.http.base_url), self.http.stream(**options) as response:
            if not response.is_success:
                response.read()
                raise refusal(response)
            yield response


class AsyncConnection(_Connection[httpx.AsyncClient], NonBlocking):
    _connect = httpx.AsyncClient

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.http.aclose()

    async def send(self, call: Call[T]) -> T:
        with reaching(self.http.base_url):
            return result_of(call, await self.http.request(**request_options(call, self.workspace)))

    async def every(
        self, listing: Callable[..., Awaitable[_Page[T]]], *args: Any, **filters: Any
    ) -> AsyncIterator[T]:
        while True:
            page = await listing(*args, **filters)
            for item in page.items:
                yield item
            if not page.next_cursor:
                return
            filters["cursor"] = page.next_cursor

    def events(
        self, after: int | None = None, *, all_workspaces: bool | None = None
    ) -> AsyncIterator[Event | QueueUpdate]:
        return self._follow(
            _Subscription("/api/events", after, all_workspaces=all_workspaces), _event
        )

    def progress(self, import_id: str | None = None) -> AsyncIterator["Progress"]:
        return self._follow(_Subscription(_PROGRESS, import_id=import_id), _progress)

    async def export(self, file: IO[bytes], kind: "ExportFormat" = "jsonl") -> None:
        async with self._stream(Call("GET", "/api/export", params={"format": kind})) as response:
            async for chunk in response.aiter_bytes():
                file.write(chunk)

    async def _follow(
        self, subscription: _Subscription, read: Callable[[Any], T]
    ) -> AsyncIterator[T]:
        import asyncio

        while True:
            try:
                async with self._stream(subscription.call()) as response:
                    async for chunk in response.aiter_bytes():
                        for data in subscription.data_in(chunk):
                            yield read(data)
            except MemwardenError as error:
                subscription.survive(error)
            await asyncio.sleep(subscription.pause())

    @asynccontextmanager
    async def _stream(self, call: Call[None]) -> AsyncIterator[httpx.Response]:
        with reaching(self.http.base_url):
            async with self.http.stream(**request_options(call, self.workspace)) as response:
                if not response.is_success:
                    await response.aread()
                    raise refusal(response)
                yield response
