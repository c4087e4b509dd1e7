"""Asks an OpenAI-compatible endpoint for JSON, and bears with one that is busy or down."""

import asyncio
import json
import time
from http import HTTPStatus
from typing import Any, Self, TypeVar

import httpx
from pydantic import ValidationError

from memwarden.errors import Unavailable
from memwarden.model.base import Record
from memwarden.runtime.settings import Settings

R = TypeVar("R", bound=Record)
Messages = list[dict[str, str]]
Schema = dict[str, Any]

ATTEMPTS = 4
REST_SECONDS = 30.0
_FIRST_DELAY = 0.5
_MAX_ANSWER_BYTES = 1_000_000
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_REFUSED = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)


class LlmFailed(Unavailable):
    """The endpoint gave no usable answer. The message never quotes what it sent."""


class Endpoint:
    """`url` is the base that ends in `/v1`. `timeout` covers all attempts at a question."""

    def __init__(self, url: str, model: str, key: str | None, timeout: float) -> None:
        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._model = model
        self._timeout = timeout
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._client = httpx.AsyncClient(timeout=timeout)
        self._resting_until = 0.0

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        if not settings.llm_url:
            return None
        key = settings.llm_key.get_secret_value() if settings.llm_key else None
        return cls(settings.llm_url, settings.llm_model, key, settings.llm_timeout)

    async def close(self) -> None:
        await self._client.aclose()

    async def ask(self, messages: Messages, schema: Schema, answer: type[R]) -> R:
        """An endpoint that is down or slow is left alone for a while, so a backlog keeps moving."""
        if time.monotonic() < self._resting_until:
            raise LlmFailed("the LLM endpoint failed a moment ago")
        try:
            async with asyncio.timeout(self._timeout):
                return _parse(await self._complete(messages, schema), answer)
        except (TimeoutError, httpx.TimeoutException):
            raise self._rest(f"did not answer within {self._timeout:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise self._rest(f"could not be reached ({type(error).__name__})") from None

    async def _complete(self, messages: Messages, schema: Schema) -> bytes:
        plain: dict[str, Any] = {"model": self._model, "messages": messages}
        request = plain | {
            "temperature": 0,
            "max_tokens": 2048,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        for attempt in range(ATTEMPTS):
            response, body = await self._post(request)
            if response.is_success:
                return body
            if response.status_code in _REFUSED and request is not plain:
                # Some servers know no schemas, and some models take no temperature.
                request = plain
            elif response.status_code not in _BUSY:
                raise LlmFailed(f"the LLM endpoint answered with status {response.status_code}")
            elif attempt < ATTEMPTS - 1:
                await asyncio.sleep(_delay(response, attempt))
        raise self._rest("is busy")

    async def _post(self, request: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        body = b""
        async with self._client.stream(
            "POST", self._url, json=request, headers=self._headers
        ) as response:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > _MAX_ANSWER_BYTES:
                    raise LlmFailed("the LLM endpoint's answer is too long")
        return response, body

    def _rest(self, why: str) -> LlmFailed:
        self._resting_until = time.monotonic() + REST_SECONDS
        return LlmFailed(f"the LLM endpoint {why}")


def closed_object(**properties: Schema) -> Schema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _delay(response: httpx.Response, attempt: int) -> float:
    asked = response.headers.get("Retry-After", "")
    return float(asked) if asked.isdecimal() else _FIRST_DELAY * 2.0**attempt


def _parse(body: bytes, answer: type[R]) -> R:
    """Without a schema to hold them, models wrap their JSON in a fence or think aloud first."""
    try:
        content = json.loads(body)["choices"][0]["message"]["content"].rpartition("</think>")[2]
        return answer.model_validate_json(content[content.index("{") : content.rindex("}") + 1])
    except (ValidationError, ValueError, LookupError, TypeError, AttributeError):
        raise LlmFailed(
            "the LLM endpoint's answer is cut short, or not the JSON asked for"
        ) from None
