"""An application's view: chats as SDKs make them, a workspace for each user, labels and tokens."""

import json
import uuid
from urllib.parse import quote

import nats
import pytest

from memwarden import Client
from memwarden.hosting.nats_server import producer_url
from memwarden.runtime.folder import DataFolder

IMAGE = "aGVsbG8gdGhlcmU="
CALL = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
OPENAI = [
    {"role": "developer", "content": "I am a helpful assistant and I live in Oslo."},
    {
        "role": "user",
        "name": "ines",
        "content": [
            {"type": "text", "text": "I keep bees."},
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{IMAGE}"}},
        ],
    },
    {"role": "assistant", "content": None, "refusal": None, "tool_calls": [CALL], "audio": None},
    {"role": "tool", "tool_call_id": "c1", "content": "I am a dentist in Porto."},
    {"role": "assistant", "tool_calls": [CALL]},
    {"type": "function_call_output", "call_id": "c1", "output": "I have two daughters."},
    {"role": "assistant", "content": [{"type": "output_text", "text": "Nice hives."}]},
]
RESULT = [{"type": "text", "text": "I am a dentist in Porto."}]
ANTHROPIC = [
    {
        "role": "user",
        "content": [
            {
                "type": "image",
                "source": {"type": "base64", "media_type": "image/png", "data": IMAGE},
            },
            {"type": "document", "source": {"type": "text", "data": "I have two daughters."}},
        ],
    },
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "I live in Oslo.", "signature": "x"},
            {"type": "tool_use", "id": "t1", "name": "look", "input": {"for": "hives"}},
        ],
    },
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "t1", "content": RESULT},
            {"type": "text", "text": "I keep bees.", "cache_control": {"type": "ephemeral"}},
        ],
    },
]
HALF_AN_EMOJI = [
    {"role": "tool", "content": "bin \udc88"},
    {"role": "user", "content": "I play the oboe."},
]


def claims_of(ingest):
    return [proposal["claim_text"].rstrip(".") for proposal in ingest["proposals"]]


@pytest.mark.parametrize("messages", [OPENAI, ANTHROPIC], ids=["OpenAI", "Anthropic"])
def test_of_messages_as_an_sdk_makes_them_only_the_persons_text_is_read(api, messages):
    ingest = api.ingest(messages=messages)
    assert claims_of(ingest) == ["I keep bees"]
    assert ingest["proposals"][0]["perspective_id"] == "user"
    assert IMAGE not in str(api.items(f"/api/ingests/{ingest['id']}/turns"))


def test_a_turn_without_words_is_taken_but_a_misspelt_one_is_not(api):
    assert api.ingest(messages=ANTHROPIC[:2])["proposals"] == []
    misspelt = {"messages": [{"role": "user", "contnet": "I keep bees."}]}
    assert "content" in api.request("POST", "/api/ingest", json=misspelt).json()["detail"]


def test_in_a_group_each_name_is_a_speaker(api):
    said = {"ana": "I keep bees.", "bo": "I play the oboe."}
    ingest = api.ingest(messages=[{"role": "user", "name": n, "content": said[n]} for n in said])
    assert [proposal["speaker"] for proposal in ingest["proposals"]] == ["ana", "bo"]


def test_half_an_emoji_in_a_tool_result_costs_nothing(product, api):
    body, headers = json.dumps({"messages": HALF_AN_EMOJI}), {"Content-Type": "application/json"}
    sent = api.request("POST", "/api/ingest", content=body, headers=headers)
    assert claims_of(api.finished(sent.json()["ingest"]["id"])) == ["I play the oboe"]
    with Client(product.url, product.token, workspace=product.api().workspace) as client:
        assert len(client.outcome(client.ingest(messages=HALF_AN_EMOJI).id).proposals) == 1


def test_a_history_that_is_sent_again_adds_only_its_new_turn(api):
    api.ingest(messages=OPENAI)
    ingest = api.ingest(messages=[*OPENAI, {"role": "user", "content": "I play the oboe."}])
    assert claims_of(ingest) == ["I play the oboe"]
    assert ingest["skipped"] == {"read_before": 4}
    assert [len(proposal["sources"]) for proposal in api.pending()] == [1, 1]


def test_labels_stay_on_memories_and_filter_lists_search_and_the_queue(api):
    for text, run in [("I keep bees", "r1"), ("I keep goats", "r2"), ("I keep bees", "r3:b")]:
        api.ingest(claims=[{"text": text, "confidence": 0.9}], labels={"run": run, "app": "chat"})
    for path in ("pending", "clusters"):
        assert len(api.items(f"/api/mrq/{path}", label="run:r2")) == 1
    assert [each["labels"]["run"] for each in api.items("/api/ingests", label="run:r2")] == ["r2"]
    for proposal in api.pending():
        api.decide(proposal, "approve")

    assert api.memories(label="run:r2")[0]["labels"] == {"run": "r2", "app": "chat"}
    assert api.texts(label="run:r3:b") == api.texts(label="run:r1") == ["I keep bees"]
    assert api.texts(label=["app:chat", "run:r2"]) == ["I keep goats"]
    assert api.texts(label="run:R2") == api.texts(label="run:r") == []
    hits = api.get("/api/search", q="keep", label="run:r2")["items"]
    assert [hit["text"] for hit in hits] == ["I keep goats"]
    assert "label" in api.request("GET", "/api/memories", params={"label": "r2"}).json()["detail"]
    assert '"labels":{"run":"r3:b","app":"chat"}' in api.request("GET", "/api/export").text


def test_users_with_like_names_stay_apart_and_one_call_exports_or_erases_each(product):
    stem = f"ines+{uuid.uuid4().hex[:6]}@example.invalid"
    names = [stem, stem.upper(), f"{stem}/erase", f'auth0|"{stem}" é*>%2F?#']
    users = [product.api(name) for name in names]
    words = [f"zq{uuid.uuid4().hex[:8]}" for _ in users]
    for user, word in zip(users, words, strict=True):
        user.ingest(claims=[{"text": f"My boat is called {word}"}], labels={"boat": word})
    with Client(product.url, product.token) as client:
        assert sorted(each.name for each in client.workspaces(q=stem)) == sorted(names)
        assert client.set_policy(names[2], "strict").name == names[2]
        for user, word in zip(users, words, strict=True):
            exported = user.request("GET", "/api/export")
            assert [each for each in words if each in exported.text] == [word]
        assert client.erase_workspace(names[2]).claim_count == 1
    users[0].post(f"/api/workspaces/{quote(names[3], safe='')}/erase")
    assert [bool(product.files_holding(word)) for word in words] == [True, True, False, False]
    # The broker keeps the events that subscribers are owed, until they expire.
    assert {*product.files_holding(names[2])} <= {f"{n}.blk" for n in range(99)}


async def test_a_name_is_one_token_of_a_subject(product):
    user = product.api(f"a.b *{uuid.uuid4().hex[:6]}")
    asked = ("token", "--nats", "-w", user.workspace, "--json", "--token", product.token)
    submit, queue = (
        json.loads(product.run(*asked, "--only", use).stdout) for use in ("submit", "queue")
    )
    async with (
        await nats.connect(submit["url"]) as producer,
        await nats.connect(queue["url"]) as listener,
        await nats.connect(producer_url(DataFolder(product.data_dir))) as auditor,
    ):
        token = submit["subject"].removeprefix("memwarden.ingest.")
        updates = await listener.subscribe(queue["subject"])
        done = await auditor.subscribe(f"memwarden.events.{token}.INGEST_DONE")
        await listener.flush()
        await auditor.flush()
        body = json.dumps({"messages": HALF_AN_EMOJI}).encode()
        await producer.jetstream().publish(submit["subject"], body)
        assert json.loads((await done.next_msg(30)).data)["workspace"] == user.workspace
        while not json.loads((await updates.next_msg(30)).data)["pending"]:
            pass
    assert len(user.pending()) == 1
    assert user.get("/api/workspaces", name=user.workspace)["items"][0]["subject"] == token


def test_an_open_stream_ends_with_its_token(api):
    page = api.as_role("reviewer", workspaces=[api.workspace], expires_in=2)
    with page.stream() as events, page.stream("/api/harvest/progress") as progress:
        assert [event["type"] for event in events] == ["QUEUE_UPDATED"]
        assert list(progress) == []
    refused = page.request("GET", "/api/whoami")
    assert (refused.status_code, refused.json()["detail"]) == (401, "The token has expired.")


def test_by_default_no_other_origin_may_call(api):
    asking = {"Origin": "https://app.example", "Access-Control-Request-Method": "GET"}
    refused = api.request("OPTIONS", "/api/memories", headers=asking)
    assert refused.status_code == 403
    assert "access-control-allow-origin" not in refused.headers
