"""A call as plain data: how it becomes a method and a request, and how its answer is read."""

import inspect
from collections.abc import Callable, Collection, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from string import Formatter
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, cast, overload
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python

from memwarden.errors import InvalidInput, MemwardenError, Unavailable, UnderWay, error_for
from memwarden.model.base import explain
from memwarden.model.names import checked_name

P = ParamSpec("P")
T = TypeVar("T")

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Call(Generic[T]):
    """What to send, and how to read the answer. Values that are None are left out."""

    method: str
    path: str
    answer: type[T] | None = None
    """The model of the answer; without one, the answer is plain JSON."""
    key: str | None = None
    """The field of the answer that holds the result."""
    params: Mapping[str, object] = field(default_factory=dict)
    body: object = None
    headers: Mapping[str, str | None] = field(default_factory=dict)
    files: Any = None


class Blocking:
    """Marks the client whose operations return their result."""


class NonBlocking:
    """Marks the client whose operations are to be awaited."""


class Operation(Generic[P, T]):
    """Makes a method that describes a call into one that sends it, on either client."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Call[T]]) -> None:
        self._describe = describe
        self.__doc__ = describe.__doc__

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: NonBlocking, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self
        describe = self._describe.__get__(client)

        @wraps(describe)
        def method(*args: Any, **kwargs: Any) -> Any:
            return client.send(describe(*args, **kwargs))

        return method


def route(
    method: str, path: str, key: str | None = None, *, query: Collection[str] = ("wait",)
) -> Callable[[Callable[Concatenate[Any, P], T]], Operation[P, T]]:
    """An operation that its signature describes, so that it needs no body.

    Arguments fill the path by name. The others are parameters of a GET, or if named in `query`,
    and else make up the JSON body.
    """
    in_path = [name for _, name, _, _ in Formatter().parse(path) if name]

    def declare(declared: Callable[Concatenate[Any, P], T]) -> Operation[P, T]:
        @wraps(declared)
        def describe(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> Call[T]:
            signature = inspect.signature(declared)
            given = signature.bind(client, *args, **kwargs)
            given.apply_defaults()
            values = dict(zip(signature.parameters, given.args, strict=False)) | given.kwargs
            del values["self"]
            url = path.format_map(
                {
                    n: (workspace_segment if n == "workspace" else segment)(values.pop(n))
                    for n in in_path
                }
            )
            params = {n: values.pop(n) for n in list(values) if method == "GET" or n in query}
            answer = signature.return_annotation
            return Call(method, url, answer, key, params, stated(**values) if values else None)

        return Operation(describe)

    return declare


def segment(value: str) -> str:
    """An id or a name as one segment of a path, so that it cannot lead to another route."""
    if not value.strip(".") or "/" in value:
        raise InvalidInput("An id or a name cannot be empty, only dots, or hold a slash.")
    return quote(value, safe="", errors="replace")


def workspace_segment(name: str) -> str:
    """Its routes take a slash as a part of the name."""
    try:
        return quote(checked_name(name), safe="")
    except ValueError as error:
        raise InvalidInput(f"A workspace's name {error}.") from None


def stated(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def connection_options(url: str, token: str | None, timeout: float) -> dict[str, Any]:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise InvalidInput("The service's address must look like http://127.0.0.1:8420.")
    secret = (token or "").strip()
    if not (secret.isascii() and secret.isprintable()):
        raise InvalidInput("A token holds only printable ASCII characters.")
    return {
        "base_url": address,
        "headers": {"Authorization": f"Bearer {secret}"} if secret else {},
        "timeout": httpx.Timeout(timeout, connect=min(timeout, 5)),
        # Loading the trusted certificates takes longer than a local call, and plain HTTP uses none.
        "verify": address.scheme == "https",
        # A proxy that is set for the internet must not be handed a local call and its token.
        "trust_env": address.host not in _LOOPBACK,
    }


def request_options(call: Call[Any], workspace: str) -> dict[str, Any]:
    headers = {name: value for name, value in call.headers.items() if value is not None}
    try:
        params = to_jsonable_python({"workspace": workspace} | stated(**call.params))
        content = None if call.body is None else to_json(call.body)
    except (PydanticSerializationError, UnicodeError):
        raise InvalidInput("The request holds something other than JSON and Unicode.") from None
    if content is not None:
        headers["Content-Type"] = "application/json"
    return {
        "method": call.method,
        "url": call.path,
        "params": params,
        "content": content,
        "files": call.files,
        "headers": {name: value.encode(errors="replace") for name, value in headers.items()},
    }


def result_of(call: Call[T], response: httpx.Response) -> T:
    if not response.is_success:
        raise refusal(response)
    try:
        data: Any = response.json() if response.content else None
        if response.status_code == UnderWay.status and "under_way" in data:
            raise UnderWay(data["under_way"])
        data = data[call.key] if call.key else data
        return TypeAdapter(call.answer).validate_python(data) if call.answer else cast(T, data)
    except ValidationError as error:
        raise MemwardenError(f"The answer is not what was expected: {explain(error)}.") from None
    except (ValueError, LookupError, TypeError):
        raise MemwardenError(f"{_site(response.url)} does not answer as memwarden does.") from None


def refusal(response: httpx.Response) -> MemwardenError:
    try:
        problem = response.json()
    except ValueError:
        problem = None
    if isinstance(problem, Mapping) and "detail" in problem:
        return error_for(response.status_code, str(problem["detail"]))
    answer = f"{response.status_code} {response.reason_phrase}"
    return error_for(response.status_code, f"{_site(response.url)} answered {answer}.")


@contextmanager
def reaching(url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
        raise InvalidInput("The request's address or headers cannot be sent over HTTP.") from None
    except httpx.RequestError as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise Unavailable(f"memwarden does not answer at {_site(url)}: {cause}.") from error


def _site(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"
