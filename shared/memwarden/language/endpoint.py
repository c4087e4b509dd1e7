"""Asks an OpenAI-compatible endpoint for JSON, and bears with one that is busy or down."""

import asyncio
import json
import time
from typing import Any, Self, TypeVar

import httpx

from memwarden.errors import Unavailable
from memwarden.model.base import Record
from memwarden.runtime.settings import Settings

R = TypeVar("R", bound=Record)
Messages = list[dict[str, str]]
Schema = dict[str, Any]
Options = dict[str, Any]

ATTEMPTS = 4
REST_SECONDS = 30.0
_FIRST_DELAY = 0.25
_MAX_ANSWER_BYTES = 1_000_000
_BUSY = (408, 429, 500, 502, 503, 504)
_REFUSED = (400, 422)

# Servers differ in the options that they take. Ollama's models think unless told not to, and
# OpenAI's reasoning models take no temperature, and count their thinking under another name.
_OPTIONS: Options = {
    "reasoning_effort": "none",
    "response_format": "json_schema",
    "temperature": 0,
    "max_tokens": 4096,
}
_NEXT_BEST: dict[tuple[str, object], Options] = {
    ("reasoning_effort", "none"): {"reasoning_effort": "low"},
    ("max_tokens", 4096): {"max_completion_tokens": 16384},
}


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
        self._options = _OPTIONS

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
        """Keep to the options that last worked, so that a turn is sent only once."""
        options, attempt = self._options, 0
        while attempt < ATTEMPTS:
            request = {"model": self._model, "messages": messages, **options}
            if "response_format" in options:
                shape = {"name": "answer", "strict": True, "schema": schema}
                request["response_format"] = {"type": "json_schema", "json_schema": shape}
            response, body = await self._post(request)
            if response.is_success:
                self._options = options
                return body
            if response.status_code in _BUSY:
                attempt += 1
                await asyncio.sleep(_delay(response, attempt) if attempt < ATTEMPTS else 0)
            elif response.status_code in _REFUSED and (fewer := _without_refused(options, body)):
                options = fewer
            else:
                raise LlmFailed(f"the LLM endpoint answered with status {response.status_code}")
        raise self._rest(f"is busy or failing (status {response.status_code})")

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


def _without_refused(options: Options, complaint: bytes) -> Options | None:
    """Give way on the option that the server names, or else on one that few servers know."""
    named = [name for name in options if name.encode() in complaint]
    for refused in [*named, "reasoning_effort", "response_format"]:
        if refused in options:
            kept = {name: value for name, value in options.items() if name != refused}
            return kept | (_NEXT_BEST.get((refused, options[refused]), {}) if named else {})
    return None


def _parse(body: bytes, answer: type[R]) -> R:
    """Without a schema to hold them, models wrap their JSON in a fence or think aloud first."""
    try:
        choice = json.loads(body)["choices"][0]
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            raise LlmFailed("the LLM declined to answer")
        if choice.get("finish_reason") == "length":
            raise LlmFailed("the LLM's answer is cut short")
        content = choice["message"]["content"].rpartition("</think>")[2]
        return answer.model_validate_json(content[content.index("{") : content.rindex("}") + 1])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise LlmFailed("the LLM endpoint's answer is not the JSON asked for") from None
