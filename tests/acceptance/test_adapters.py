"""The adapters, each in its real framework with a scripted model; and the light install."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from memwarden import AsyncClient, Client
from memwarden.errors import InvalidInput
from tests.support.ports import free_port

KEY, BEES, OBOE = "The spare key hangs in the boiler room", "I keep bees.", "I play the oboe."
QUESTION = "Where is the spare key?"


@pytest.fixture(autouse=True)
def nothing_is_sent_out(monkeypatch):
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


@pytest.fixture
def users(product, api):
    api.believe(KEY)
    return api, product.api()


def check_what_was_heard(ines, bo):
    """Each turn once, and nothing of the model's, the tool's or what was recalled."""
    for user in (ines, bo):
        for ingest in user.items("/api/ingests"):
            user.finished(ingest["id"])
    heard = sorted((p["claim_text"].rstrip("."), len(p["sources"])) for p in ines.pending())
    assert heard == [("I keep bees", 1), ("I play the oboe", 1)]
    assert [len(memory["sources"]) for memory in ines.memories()] == [1]
    assert bo.pending() == bo.memories() == []


def pydantic_agent(client, seen):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturn
    from pydantic_ai.models.function import FunctionModel

    from memwarden.adapters.pydantic_ai import Memory

    def model(messages, info):
        seen.append((str(messages), info.instructions))
        is_first = len(seen) == 1
        return ModelResponse(
            [ToolCallPart("look", {}) if is_first else TextPart("I live in Oslo.")]
        )

    def look() -> ToolReturn:
        return ToolReturn("I have two daughters.", content="I am a dentist in Porto.")

    memory = Memory(client, workspace=lambda ctx: ctx.deps)
    return Agent(FunctionModel(model), deps_type=str, tools=[look], capabilities=[memory])


async def test_pydantic_ai(product, users):
    from pydantic_ai.messages import ModelRequest

    (ines, bo), seen, history = users, [], []
    async with AsyncClient(product.url, ines.as_role("app").token) as client:
        agent = pydantic_agent(client, seen)
        for said in (BEES, OBOE, QUESTION):
            result = await agent.run(said, deps=ines.workspace, message_history=history)
            history = result.all_messages()
        asked = [ModelRequest.user_text_prompt(QUESTION)]
        await agent.run(deps=ines.workspace, message_history=asked)
        await agent.run(QUESTION, deps=bo.workspace)

    (hers, instructions), (from_history, _), (his, _) = seen[-3:]
    assert KEY in hers
    assert KEY in from_history
    assert KEY not in f"{his}{instructions}"
    assert len(ines.items("/api/ingests", label=f"run:{result.run_id}")) == 1
    check_what_was_heard(ines, bo)


async def test_an_outage_does_not_cost_the_answer(caplog):
    async with AsyncClient(f"http://127.0.0.1:{free_port()}", "token") as client:
        result = await pydantic_agent(client, []).run(BEES, deps="ines")
    assert result.output == "I live in Oslo."
    assert "does not answer" in caplog.text


async def test_langgraph(product, users):
    from langchain_core.language_models.fake_chat_models import FakeListChatModel
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, StateGraph

    from memwarden.adapters.langgraph import Memory, MemoryState

    (ines, bo), seen = users, []
    model = FakeListChatModel(responses=["I live in Oslo."])

    def answer(state):
        seen.append(state["memory"])
        return {"messages": [model.invoke([("user", state["memory"]), *state["messages"]])]}

    def run_of(user):
        return {"configurable": {"user_id": user.workspace, "thread_id": user.workspace}}

    with Client(product.url, ines.as_role("app").token) as client:
        memory = Memory(client)
        graph = StateGraph(MemoryState).add_sequence([memory.recall, answer, memory.ingest])
        chat = graph.add_edge(START, "recall").compile(InMemorySaver())
        for said in (BEES, OBOE, QUESTION):
            chat.invoke({"messages": [said]}, run_of(ines))
        await chat.ainvoke({"messages": [QUESTION]}, run_of(bo))
        with pytest.raises(InvalidInput, match="user_id"):
            chat.invoke({"messages": [BEES]}, {"configurable": {"thread_id": "nobody's"}})

    assert (KEY in seen[-2], seen[-1]) == (True, "")
    assert KEY not in str([state.values for state in chat.get_state_history(run_of(ines))])
    check_what_was_heard(ines, bo)


CALLER = """
import importlib.metadata, re, sys

def needed_by(name):
    yield name.lower().replace("_", "-")
    for each in importlib.metadata.requires(name) or []:
        if ";" not in each:
            yield from needed_by(re.match(r"[\\w-]+", each)[0])

installed = {*needed_by("httpx"), *needed_by("pydantic")}
homes = importlib.metadata.packages_distributions()

class NothingElse:
    def find_spec(name, *_):
        others = {each.lower().replace("_", "-") for each in homes.get(name, [])} - installed
        if others and name != "memwarden":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, NothingElse)
sys.path.insert(0, sys.argv[1])
import memwarden.adapters.turns
assert memwarden.__file__.startswith(sys.argv[1])
with memwarden.Client(*sys.argv[2:4], workspace=sys.argv[4]) as client:
    print(client.outcome(client.ingest("I keep bees.").id).proposals[0].claim_text)
    print(next(client.events(after=0)).type)
"""


def test_the_client_alone_needs_only_httpx_and_pydantic(product, api, tmp_path):
    builder = WheelBuilder(str(Path(__file__).parents[2] / "shared"))
    assert [each.split(">")[0] for each in builder.metadata.core.dependencies] == [
        "httpx",
        "pydantic",
    ]
    (wheel,) = builder.build(directory=str(tmp_path), versions=["standard"])
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "/language/" in name]
    program = [sys.executable, "-c", CALLER, wheel, product.url, api.token, api.workspace]
    claim, event = subprocess.check_output(program, text=True).splitlines()
    assert (claim.rstrip("."), event) == ("I keep bees", "INGEST_ACCEPTED")
