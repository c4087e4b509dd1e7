"""Scrub every request's body once, so that no route has to remember it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps

from fastapi import APIRouter
from fastapi.routing import APIRoute
from pydantic import ValidationError

from memwarden.errors import InvalidInput
from memwarden.model.base import Request, explain
from memwarden.model.submission import Submission
from memwarden.rules.privacy import scrub

Endpoint = Callable[..., Awaitable[object]]


def scrubbing(router: APIRouter) -> APIRouter:
    for route in router.routes:
        if isinstance(route, APIRoute) and route.body_field:
            route.endpoint = _with_scrubbed_body(route.endpoint)
    return router


def _with_scrubbed_body(endpoint: Endpoint) -> Endpoint:
    @wraps(endpoint)
    async def call(**arguments: object) -> object:
        for name, given in arguments.items():
            # A submission is scrubbed as a conversation, in the same way as one from NATS.
            if isinstance(given, Request) and not isinstance(given, Submission):
                arguments[name] = await asyncio.to_thread(_scrubbed, given)
        return await endpoint(**arguments)

    return call


def _scrubbed(request: Request) -> Request:
    if (clean := scrub(request)) is request:
        return request
    try:
        return request.model_validate(clean.model_dump(mode="json", exclude_unset=True))
    except ValidationError as error:
        raise InvalidInput(f"{explain(error)}, once secrets and private parts are out") from None
