"""The public NATS subjects, as an AsyncAPI document. The payloads' schemas come from the model."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from memwarden.bus.subjects import INTAKE, event_subject, progress_subject, queue_subject
from memwarden.model.events import Event, QueueUpdate
from memwarden.model.imports import Progress
from memwarden.model.submission import Submission
from memwarden.rules.passages import MAX_MESSAGE_ID_CHARS

router = APIRouter(tags=["health"])

Json = dict[str, Any]

_SCHEMAS = "#/components/schemas/{model}"
_PARAMETERS = {
    "workspace": "Letters, digits, `-` and `_`.",
    "type": "The event's type, such as CLAIM_CREATED.",
    "import": "The import's id.",
}
_MESSAGE_ID = {
    "type": "string",
    "maxLength": MAX_MESSAGE_ID_CHARS,
    "description": "Unique across workspaces. A repeat changes nothing.",
}


@dataclass(frozen=True)
class _Channel:
    address: str
    action: Literal["send", "receive"]
    """What memwarden does. A user's program does the opposite."""
    payload: type[BaseModel]
    description: str


_CHANNELS = {
    "ingest": _Channel(
        INTAKE.subject.replace(">", "{workspace}"),
        "receive",
        Submission,
        "Publish through JetStream and await its acknowledgement. Producers have the role `app`. "
        "The event INGEST_DONE or INGEST_FAILED follows, with your `message_id`.",
    ),
    "events": _Channel(
        event_subject("{workspace}", "{type}"),
        "send",
        Event,
        "Continuity events, in order and at least once. They carry ids, never memory text.",
    ),
    "queue": _Channel(
        queue_subject("{workspace}"),
        "send",
        QueueUpdate,
        "How much waits for review, whenever that changes. Each update holds the totals.",
    ),
    "progress": _Channel(
        progress_subject("{workspace}", "{import}"), "send", Progress, "How far an import has got."
    ),
}


@router.get("/asyncapi.json")
async def asyncapi() -> Json:
    """The public NATS subjects. `/openapi.json` describes the HTTP API."""
    return _document()


@cache
def _document() -> Json:
    _, schemas = models_json_schema(
        [(channel.payload, "validation") for channel in _CHANNELS.values()], ref_template=_SCHEMAS
    )
    server = {
        "host": "{host}",
        "protocol": "nats",
        "variables": {"host": {"description": "`memwarden token --nats` prints the address."}},
    }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "memwarden", "version": version("memwarden")},
        "defaultContentType": "application/json",
        "servers": {"broker": server},
        "channels": {name: _describe(channel) for name, channel in _CHANNELS.items()},
        "operations": {
            name: {"action": channel.action, "channel": {"$ref": f"#/channels/{name}"}}
            for name, channel in _CHANNELS.items()
        },
        "components": {"schemas": schemas["$defs"]},
    }


def _describe(channel: _Channel) -> Json:
    name = channel.payload.__name__
    message: Json = {"payload": {"$ref": _SCHEMAS.format(model=name)}}
    if channel.action == "receive":
        message["headers"] = {"type": "object", "properties": {"Nats-Msg-Id": _MESSAGE_ID}}
    return {
        "address": channel.address,
        "description": channel.description,
        "parameters": {
            parameter: {"description": meaning}
            for parameter, meaning in _PARAMETERS.items()
            if f"{{{parameter}}}" in channel.address
        },
        "messages": {name: message},
    }
