"""Extraction through an OpenAI-compatible endpoint, here a scripted one on loopback."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memwarden.language.endpoint import LlmFailed
from memwarden.language.llm import LlmExtractor, Suggestion
from tests.support.ports import free_port
from tests.support.product import running_product
from tests.support.waiting import wait_until


def answer(content):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}}]}


def claims(*pairs):
    return answer(
        json.dumps({"claims": [{"quote": quote, "claim": text} for quote, text in pairs]})
    )


class Endpoint(ThreadingHTTPServer):
    """Gives its `replies` in order, each once `may_answer` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests = [], []
        self.may_answer = threading.Event()

    def handle_error(self, *_):
        """A caller that timed out has hung up."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.replies.pop(0)
        self.server.requests.append(
            {"path": self.path, "key": self.headers["Authorization"], **body}
        )
        self.server.may_answer.wait(60)
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        yield endpoint
        endpoint.shutdown()


@pytest.fixture
def endpoint(server):
    server.replies, server.requests = [], []
    server.may_answer.set()
    yield server
    server.may_answer.set()


@pytest.fixture(scope="module")
def product(server, tmp_path_factory):
    llm = {"URL": server.url, "MODEL": "tiny", "KEY": "made-up-key"}
    settings = {f"MEMWARDEN_LLM_{name}": value for name, value in llm.items()}
    with running_product(tmp_path_factory.mktemp("llm"), **settings) as running:
        yield running


def texts(ingest):
    return [proposal["claim_text"] for proposal in ingest["proposals"]]


def test_a_supported_claim_is_kept_and_still_judged_locally(api, endpoint):
    endpoint.replies = [claims(("she has epilepsy", "Edda has epilepsy"))]
    ingest = api.ingest("I met Edda, and she has epilepsy.")
    (proposal,) = ingest["proposals"]
    assert (proposal["claim_text"], proposal["risk_level"]) == ("Edda has epilepsy", "HIGH")
    assert not ingest["degraded"]
    (request,) = endpoint.requests
    assert (request["path"], request["key"]) == ("/v1/chat/completions", "Bearer made-up-key")
    assert (request["model"], request["response_format"]["type"]) == ("tiny", "json_schema")


@pytest.mark.parametrize(
    "quote", ["", "User is a dentist in Porto", "Can you shorten this paragraph?"]
)
def test_an_invented_claim_is_refused(api, endpoint, quote):
    endpoint.replies = [claims((quote, "User is a dentist in Porto"))]
    ingest = api.ingest("Can you shorten this paragraph?")
    assert (texts(ingest), ingest["skipped"]["unsupported"]) == ([], 1)


def test_only_a_persons_redacted_prose_is_sent(api, endpoint):
    endpoint.replies = [claims()]
    secret = "export SHIP_TOKEN=Zq81xLm04TtRe7VbNw52"
    messages = [
        {"role": "tool", "content": "ls"},
        {"role": "user", "content": f'Say "hi". {secret}'},
    ]
    api.ingest(messages=messages)
    api.propose("The lift is slow")
    (request,) = endpoint.requests
    sent = json.loads(request["messages"][-1]["content"])
    assert sent == {"message": 'Say "hi". export SHIP_TOKEN=[REDACTED]'}


@pytest.mark.parametrize("reply", [(401, {}), answer('{"claims": [{"quote": "I ke'), (200, [])])
def test_a_failure_falls_back_visibly(api, endpoint, reply):
    endpoint.replies = [reply]
    ingest = api.ingest("I keep ferrets.")
    assert (texts(ingest), ingest["degraded"]) == (["I keep ferrets"], True)
    assert "made-up-key" not in api.product.log


def test_reflection_keeps_the_insights_that_their_episodes_bear_out(api, endpoint):
    for text in ("I had soup today", "I had a salad for lunch"):
        api.propose(text, confidence=0.3)
    insights = [
        {"text": "I eat with Ottilie", "episodes": [1, 2]},
        {"text": "I like soup", "episodes": [1, 9]},
        {"text": "I am someone who eats lightly", "episodes": [1, 2], "self_image": True},
    ]
    endpoint.replies = [answer(json.dumps({"insights": insights}))]
    report = api.post("/api/upkeep/reflect", wait=30)["report"]
    (kept,) = api.pending()
    assert (kept["claim_text"], kept["risk_level"]) == (insights[2]["text"], "HIGH")
    assert (len(kept["cites"]), report["degraded"]) == (2, False)


def test_reflection_says_so_when_the_endpoint_fails(api, endpoint):
    for text in ("I had soup today", "I had a salad for lunch"):
        api.propose(text, confidence=0.3)
    endpoint.replies = [(401, {})]
    report = api.post("/api/upkeep/reflect", wait=30)["report"]
    assert (report["status"], report["degraded"]) == ("done", True)


def test_a_slow_endpoint_delays_nothing_else(api, endpoint):
    waiting = api.propose("The boiler is in the cellar")
    endpoint.may_answer.clear()
    endpoint.replies = [claims(("I keep ferrets", "I keep ferrets"))]
    slow = api.submit("I keep ferrets.")
    wait_until(lambda: endpoint.requests, "the endpoint to be asked")

    api.decide(waiting, "approve")
    assert len(api.get("/api/search", q="boiler")["items"]) == 1
    assert api.get(f"/api/ingests/{slow}")["ingest"]["status"] != "done"
    endpoint.may_answer.set()
    assert texts(api.finished(slow)) == ["I keep ferrets"]


async def ask(url, timeout=30, times=1):
    llm = LlmExtractor(url, "tiny", None, timeout)
    try:
        asked = [
            await asyncio.gather(llm.suggest("I ski", None), return_exceptions=True)
            for _ in range(times)
        ]
        return [outcome for (outcome,) in asked]
    finally:
        await llm.close()


async def test_a_busy_or_failing_endpoint_is_asked_again(endpoint):
    endpoint.replies = [(429, {}), (500, {}), (502, {}), claims(("I ski", "I ski"))]
    assert await ask(endpoint.url) == [[Suggestion(quote="I ski", claim="I ski")]]


async def test_an_endpoint_without_schemas_is_asked_plainly(endpoint):
    thinking_aloud = answer('<think>{hm}</think>```json\n{"claims": []}\n```')
    endpoint.replies = [(400, {}), (400, {}), thinking_aloud]
    assert await ask(endpoint.url) == [[]]
    first, _, last = endpoint.requests
    assert (first["reasoning_effort"], "response_format" in first) == ("none", True)
    assert ("response_format" in last, "max_tokens" in last) == (False, True)


async def test_a_reasoning_model_keeps_its_schema_and_cap_and_is_then_asked_once(endpoint):
    complaints = [
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "Unsupported value: 'temperature' does not support 0 with this model.",
        "Unsupported value: 'reasoning_effort' does not support 'none' with this model.",
    ]
    endpoint.replies = [*((400, {"error": {"message": m}}) for m in complaints), claims(), claims()]
    assert await ask(endpoint.url, times=2) == [[], []]
    *_, worked, next_turn = endpoint.requests
    assert worked == next_turn
    assert {"response_format", "max_completion_tokens"} <= set(worked)
    assert (worked["reasoning_effort"], {"max_tokens", "temperature"} & set(worked)) == (
        "low",
        set(),
    )


async def test_a_turn_that_is_refused_costs_later_turns_no_option(endpoint):
    endpoint.replies = [*[(400, {"error": "The prompt is too long."})] * 3, claims()]
    failure, found = await ask(endpoint.url, times=2)
    assert ("status 400" in str(failure), found) == (True, [])
    assert endpoint.requests[-1] == endpoint.requests[0]


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}, "declined"),
        ({"message": {"content": "", "reasoning": "Hm"}, "finish_reason": "length"}, "cut short"),
        ({"message": {"content": "Sure!"}, "finish_reason": "stop"}, "not the JSON"),
    ],
)
async def test_an_unusable_answer_is_named_for_what_it_is(endpoint, choice, cause):
    endpoint.replies = [(200, {"choices": [choice]})]
    (failure,) = await ask(endpoint.url)
    assert cause in str(failure)


async def test_after_a_time_out_the_endpoint_is_left_alone(endpoint):
    endpoint.may_answer.clear()
    endpoint.replies = [claims()]
    first, second = await ask(endpoint.url, timeout=0.2, times=2)
    assert ("did not answer" in str(first), "a moment ago" in str(second)) == (True, True)


async def test_an_endpoint_that_is_not_there_is_named_as_such():
    (failure,) = await ask(f"http://127.0.0.1:{free_port()}/v1")
    assert isinstance(failure, LlmFailed)
    assert "could not be reached" in str(failure)
