"""Questions as people ask them, with the real embedding model."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.hooks import Project

DENTIST = "My dentist is Dr Aho."
FACTS = [DENTIST, "I teach chemistry.", "My husband works nights.", "I run every morning."]
ARTICLE = (
    "The council met on Tuesday to debate the harbour wall, which storms have worn away over three "
    "winters. Engineers put the cost of repair at four million, and warned that delay would double "
    "it. Fishermen asked for the work to wait until the season ends, while traders on the quay "
    "want it finished before the summer. "
) * 3


def keep(api, *texts, said_at=None):
    for proposal in api.ingest(claims=[{"text": t} for t in texts], said_at=said_at)["proposals"]:
        if proposal["status"] == "PENDING":
            api.decide(proposal, "approve")


def found(api, question):
    return [hit["text"] for hit in api.post("/api/search", {"q": question})["items"]]


@pytest.fixture(scope="module")
def project(product, tmp_path_factory):
    made = Project(product, tmp_path_factory.mktemp("questions") / "shop")
    keep(made.api, *FACTS)
    return made


def test_a_question_is_answered_though_it_shares_no_word(project):
    assert found(project.api, "What is my profession?")[0] == "I teach chemistry."


def test_a_question_is_found_before_or_after_a_pasted_text(project):
    question = "who is my dentist?"
    for prompt in (f"{ARTICLE}{question}", f"{question}\n{ARTICLE}", f"{ARTICLE[:650]} {question}"):
        assert found(project.api, prompt)[0] == DENTIST
    assert DENTIST in project.prompt(f"{ARTICLE * 4}{question}")


def test_a_greeting_or_a_question_with_no_answer_gets_nothing(project):
    for text in ("hi", "thanks, bye", "good morning!", "What is my passport number?", ARTICLE):
        assert found(project.api, text) == [], text
    assert project.prompt("hi") == project.prompt("thanks, bye") == ""


def test_the_end_of_a_long_memory_is_found_in_other_words(api):
    memory_id = api.believe("I keep bees.")
    text = f"{(ARTICLE * 2)[:1740]}. The spare key is hidden under the blue flowerpot."
    api.call("PATCH", f"/api/memories/{memory_id}", {"text": text})
    assert found(api, "Which plant pot conceals our extra keys?") == [text]


def test_time_in_a_question_finds_what_happened_then(api):
    now = datetime.now(UTC)
    api.call("PATCH", f"/api/workspaces/{api.workspace}", {"time_zone": "UTC"})
    hallway, pottery = "I repainted the hallway today.", "I did a pottery class yesterday."
    keep(api, hallway, said_at=(now - timedelta(days=1)).isoformat())
    keep(api, pottery, said_at=(now - timedelta(days=400)).isoformat())
    keep(api, "I bought a kayak today.", said_at="2020-08-14T12:00:00Z")
    for question in ("what did I do yesterday?", "What happened in the past 3 days?"):
        assert found(api, question) == [hallway]
    for days in ("between 2020-08-13 and 2020-08-16", "from 14 to 17 August 2020", "in Q3 2020"):
        assert found(api, f"what happened {days}?") == ["I bought a kayak today."]


def test_every_line_that_an_agent_gets_says_when_it_was_said(product, tmp_path):
    project = Project(product, tmp_path / "clinic")
    keep(project.api, "I am 34 and currently pregnant.", said_at="2021-05-02T10:00:00Z")
    (hit,) = project.api.get("/api/search", q="Am I pregnant?")["items"]
    told = project.api.get("/api/context")["text"], project.prompt("Am I currently pregnant?")
    for text in (hit["line"], *told):
        assert "pregnant. [said 2021-05-02" in text
