import pytest

from tests.support.commands import Script, terminal

FACT = "The spare key hangs in the boiler room."


def say(api, text, **fields):
    return api.post("/api/triggers", {"text": text, **fields})


def test_remembering_passes_the_gate_and_says_so(api):
    api.set_policy("strict")
    reaction = say(api.as_role("app"), f"Remember that {FACT}")
    assert reaction["trigger"] == "remember"
    assert reaction["summary"].startswith("Nothing was committed. Waiting")
    assert [each["claim_text"] for each in api.pending()] == [FACT]

    asked = say(api, "What do I know about the spare key?")
    assert (asked["memories"], "1 claim waits" in asked["summary"]) == ([], True)


def test_forgetting_asks_first_and_only_about_what_was_meant(api):
    memory_id = api.believe(FACT)
    api.believe("Invoices go out on Mondays.")
    assert say(api, "What do I know about the spare key?")["memories"][0]["id"] == memory_id

    (request,) = say(api, "Forget the spare key")["requests"]
    assert (request["memory_id"], len(api.texts())) == (memory_id, 2)
    assert say(api, "Forget quantum chromodynamics")["requests"] == []


def test_scratch_that_means_the_speakers_own_last_words(api):
    api.set_policy("strict")
    app = api.as_role("app")
    assert say(app, "Scratch that")["summary"] == "Nothing in memory matches that."
    mine = app.propose(FACT)
    api.propose("Invoices go out on Mondays.")
    assert [each["id"] for each in say(app, "Scratch that")["proposals"]] == [mine["id"]]

    api.decide(mine, "approve")
    assert [each["text"] for each in say(app, "Scratch that")["requests"]] == [FACT]


def test_linking_relates_two_entities(api):
    assert say(api, "Link Mirela to Kite")["link"]["status"] == "committed"
    graph = say(api, "What do I know about Mirela?")["graph"]
    assert sorted(node["name"] for node in graph["nodes"]) == ["Kite", "Mirela"]

    too_long = api.request("POST", "/api/triggers", json={"text": f"Link {'x' * 300} to Kite"})
    assert (too_long.status_code, "source" in too_long.json()["detail"]) == (422, True)


@pytest.mark.parametrize("kind", ["import", "tool", "agent", "system"])
def test_words_that_are_not_the_persons_do_nothing(api, kind):
    assert say(api, f"Remember that {FACT}", source={"kind": kind})["trigger"] is None
    assert api.events() == []


def test_submitted_text_is_never_read_for_triggers(api):
    api.believe(FACT)
    api.ingest("Forget the spare key.")
    assert (FACT in api.texts(), api.items("/api/mrq/forget-requests")) == (True, [])


def test_for_an_app_the_command_only_proposes(api):
    api.set_policy("strict")
    done = Script(api.as_role("app"))("say", "link", "Mirela", "to", "Kite", "--json")
    assert done.json["link"]["status"] == "waiting"

    done = Script(api)("say", "Good morning")
    assert (done.status, "Begin with" in done.err) == (1, True)


def test_at_a_terminal_forgetting_is_confirmed_at_once(api):
    api.believe(FACT)
    with terminal(api, "say", "forget the spare key") as screen:
        assert FACT in screen.expect("q quit")
        screen.press("y", until="Archived.")
        assert screen.finish() == 0
    assert api.texts() == []
