"""The AsyncAPI document of the public subjects.

FastStream's own describes one message for a subject, and neither replies nor headers.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from memwarden.bus import subjects
from memwarden.model.base import Request
from memwarden.model.decision import DecisionMessage, DecisionReply
from memwarden.model.event_fields import models_of_events
from memwarden.model.events import Event, QueueUpdate
from memwarden.model.holds import Hold
from memwarden.model.imports import Progress
from memwarden.model.proposal import MemoryProposal
from memwarden.model.submission import IngestProgress, Submission

Json = dict[str, Any]

_PARAMETERS = {
    "workspace": "Its name, percent-encoded: `a%2Eb` for `a.b`.",
    "type": "The event's type.",
    "import": "The id of the import, or of the submission.",
}
_TRACE = {"traceparent": "W3C Trace Context, from a submission to its events."}


@dataclass(frozen=True)
class _Channel:
    name: str
    address: str
    action: Literal["send", "receive"]
    """What memwarden does there."""
    description: str
    messages: Sequence[type[BaseModel]]
    headers: Mapping[str, str] = field(default_factory=dict)
    reply: type[BaseModel] | None = None


def _channels() -> list[_Channel]:
    return [
        _Channel(
            "ingest",
            subjects.INTAKE.subject,
            "receive",
            "Publish to JetStream. What is acknowledged is read, or kept as a dead letter.",
            [Submission],
            {
                "Idempotency-Key": "A repeat under this key in this workspace changes nothing.",
                "Nats-Msg-Id": "Serves as the key, where there is none.",
                **_TRACE,
            },
        ),
        _Channel(
            "events",
            subjects.EVENTS,
            "send",
            f"All that happens, by id. The stream {subjects.EVENT_STREAM} keeps it.",
            models_of_events(),
            {"Memwarden-Previous-Id": "The id of the workspace's event before, or 0.", **_TRACE},
        ),
        _Channel("queue", subjects.QUEUE_UPDATES, "send", "How much waits.", [QueueUpdate]),
        _Channel(
            "progress",
            subjects.PROGRESS,
            "send",
            "How far an import or a long submission has got.",
            [Progress, IngestProgress],
        ),
        _Channel(
            "decide",
            subjects.DECISIONS,
            "receive",
            "Decide a proposal, or undo a decision, by request and reply.",
            [DecisionMessage],
            {"Authorization": "`Bearer` and a reviewer's token."},
            DecisionReply,
        ),
        _Channel(
            "check",
            subjects.CHECKS,
            "send",
            "With MEMWARDEN_CHECKER, each proposal before the gate. Without a reply, it waits.",
            [MemoryProposal],
            reply=Hold,
        ),
    ]


@cache
def document() -> Json:
    channels = _channels()
    headers = {model: each.headers for each in channels for model in each.messages}
    headers |= {each.reply: {} for each in channels if each.reply}
    payloads, schemas = models_json_schema(
        [(model, _mode(model)) for model in headers], ref_template="#/components/schemas/{model}"
    )
    # It needs no token, so it must not tell where the broker is.
    host = {"description": "`memwarden token --nats` prints the address."}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "memwarden", "version": version("memwarden")},
        "defaultContentType": "application/json",
        "servers": {"broker": {"host": "{host}", "protocol": "nats", "variables": {"host": host}}},
        "channels": {each.name: _channel(each) for each in channels}
        | {
            f"{each.name}Reply": {"address": None, "messages": _messages([each.reply])}
            for each in channels
            if each.reply
        },
        "operations": {each.name: _operation(each) for each in channels},
        "components": {
            "messages": {
                model.__name__: _message(payloads[model, _mode(model)], described)
                for model, described in headers.items()
            },
            "schemas": schemas["$defs"],
        },
    }


def _mode(model: type[BaseModel]) -> JsonSchemaMode:
    """memwarden writes every field, even a null one, except in an event."""
    return "validation" if issubclass(model, Request | Hold | Event) else "serialization"


def _channel(channel: _Channel) -> Json:
    names = re.findall(r"{(\w+)}", channel.address)
    return {
        "address": channel.address,
        "description": channel.description,
        "parameters": {name: {"description": _PARAMETERS[name]} for name in names},
        "messages": _messages(channel.messages),
    }


def _operation(channel: _Channel) -> Json:
    place = f"#/channels/{channel.name}"
    reply = {"reply": {"channel": {"$ref": f"{place}Reply"}}} if channel.reply else {}
    return {"action": channel.action, "channel": {"$ref": place}, **reply}


def _messages(models: Sequence[type[BaseModel]]) -> Json:
    return {each.__name__: {"$ref": f"#/components/messages/{each.__name__}"} for each in models}


def _message(payload: Json, headers: Mapping[str, str]) -> Json:
    properties = {name: {"type": "string", "description": text} for name, text in headers.items()}
    return {"payload": payload, "headers": {"type": "object", "properties": properties}}
