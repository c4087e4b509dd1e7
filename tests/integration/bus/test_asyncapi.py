"""The AsyncAPI document, before the format's own parser and beside real messages."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest

from memwarden.model.events import EventType
from memwarden_services.gateway.asyncapi import document

VALIDATOR = Path(__file__).parents[2] / "asyncapi"


def check(message, instance):
    components = document()["components"]
    schema = components["messages"][message]["payload"] | {"components": components}
    jsonschema.Draft7Validator(schema).validate(instance)


@pytest.mark.skipif(
    not (VALIDATOR / "node_modules").is_dir() and not os.environ.get("CI"),
    reason="`make test` installs the parser, where there is npm",
)
def test_the_public_parser_finds_no_error():
    command = ["node", VALIDATOR / "validate.mjs"]
    assert json.loads(subprocess.check_output(command, input=json.dumps(document()).encode())) == []


def test_every_public_subject_and_event_is_there_and_no_address():
    channels = document()["channels"]
    subjects = {each["address"].split(".")[1] for each in channels.values() if each["address"]}
    assert subjects == {"ingest", "events", "queue", "progress", "decide", "check"}
    assert set(channels["events"]["messages"]) == set(EventType)
    assert document()["servers"]["broker"]["host"] == "{host}"


async def test_real_messages_fit_their_schemas(desk):
    card = await desk.say("I keep bees")
    check("MemoryProposal", card.model_dump(mode="json"))
    await desk.undo(await desk.decide(card, "APPROVE"))
    events = [event.model_dump(mode="json") for event in await desk.events()]
    for event in events:
        check(event["type"], event)
    check("Submission", {"claims": [{"text": "I keep bees.", "confidence": "high"}]})
    for message, wrong in (("Submission", {"txet": "Bees."}), ("CLAIM_CREATED", events[0])):
        with pytest.raises(jsonschema.ValidationError):
            check(message, wrong)
