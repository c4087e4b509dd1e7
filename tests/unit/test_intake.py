import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memwarden.model.access import Caller
from memwarden.model.decision import DecisionOptions
from memwarden.model.submission import Passage, Submission
from memwarden.rules.passages import MAX_PASSAGE_CHARS, cut, prepare
from memwarden.rules.privacy import scrub
from memwarden.rules.refused import redacted

NOW = datetime(2030, 1, 15, tzinfo=UTC)
APP = Caller(id="a", name="chat", role="app")
AGENT = Caller(id="b", name="scout", role="agent")
SECRET = "ghp_" + "Zq8xT4mB7vK2nR9wL5cD3hJ6fS1aP0yUeG4t"


def test_an_agent_cannot_speak_as_the_user():
    claimed = Submission(text="I like figs", perspective_id="user", source={"kind": "user"})
    intake = prepare(claimed, AGENT, NOW)
    assert (intake.origin.kind, intake.origin.agent_id) == ("agent", "scout")
    assert intake.perspective_id == "system"


def test_live_text_is_dated_on_arrival_and_an_undated_import_is_not():
    assert prepare(Submission(text="x"), APP, NOW).passages[0].said_at == NOW
    imported = Submission(text="x", source={"kind": "import"})
    assert prepare(imported, APP, NOW).passages[0].said_at is None


def test_a_message_overrides_what_its_submission_says():
    messages = [{"role": "user", "content": "a", "speaker": "Bo"}, {"role": "user", "content": "b"}]
    intake = prepare(Submission(messages=messages, speaker="Al", source={"ref": "r"}), APP, NOW)
    assert [(p.speaker, p.ref) for p in intake.passages] == [("Bo", "r"), ("Al", "r")]


def test_secrets_are_redacted_in_every_field():
    submission = Submission(
        claims=[{"text": SECRET, "tags": [SECRET]}],
        speaker=SECRET,
        perspective_id=SECRET,
        source={"ref": SECRET, "agent_id": SECRET},
    )
    assert SECRET not in repr(prepare(submission, APP, NOW))
    edit = DecisionOptions(new_text=SECRET, reason=SECRET, metadata={"keywords": [SECRET]})
    assert SECRET not in repr(scrub(edit))


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["word " * 300, "x" * 9000, ". ", "\n", "\n\n", "游泳。"])))
def test_cutting_loses_nothing(pieces):
    content = "".join(pieces)
    passages = list(cut(Passage(content=content)))
    assert "".join(passage.content for passage in passages) == content
    for passage in passages:
        assert len(passage.content) <= MAX_PASSAGE_CHARS
        assert content[passage.offset :].startswith(passage.content)


def test_code_that_straddles_a_cut_stays_fenced():
    first, second = cut(Passage(content="```\n" + "count += 1\n" * 900 + "```\nI keep bees."))
    assert first.content.startswith("```")
    assert second.content.startswith("```\ncount")


def said(*contents):
    """What is left of a chat in which the user and the assistant take turns."""
    roles = ("user", "assistant")
    messages = [{"role": roles[n % 2], "content": each} for n, each in enumerate(contents)]
    intake = prepare(Submission(messages=messages), APP, NOW)
    return [passage.content for passage in intake.passages], intake.off_the_record


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("I use vim. <private>I owe Sunniva money.</private>", ["I use vim."]),
        ("<PRIVATE>a <private>b</private>\nc</Private> I use vim.", ["I use vim."]),
        ("I owe <private>Sunniva</private> money.", ["I owe [REDACTED] money."]),
        ("I use vim. <private>This never closes.", ["I use vim."]),
        ("This lost its head.</private> I use vim.", ["I use vim."]),
        ("Don't remember this, but I'm thinking of leaving Hallvard Ltd.", []),
        ("I failed the exam. Please don’t save that to your memory!", []),
        ("Off the record: I dislike my boss.", []),
        ("I have debts, and this is strictly off the record.", []),
        ("I'd rather you didn't store this but I have debts", []),
        ("No guardes esto, pero tengo deudas.", []),
    ],
)
def test_what_is_off_the_record_is_dropped_and_counted(text, left):
    assert said(text) == (left, 1)


@pytest.mark.parametrize(
    "text",
    [
        "I don't remember this street.",
        "I don't remember that.",
        "Don't save this file as UTF-16, and don't store that in Redis.",
        "The minister spoke off the record.",
        "Don't forget that I keep bees.",
        "private List<String> names;",
    ],
)
def test_talk_of_remembering_and_saving_stays(text):
    assert said(text) == ([text], 0)


def test_a_reply_goes_with_what_it_answers_and_a_bare_request_takes_its_neighbour():
    assert said("<private>Debts.</private> Hi", "Debts?", "I row", "Nice")[0] == [
        "Hi",
        "I row",
        "Nice",
    ]
    assert said("I row", "Nice", "I have debts", "Oh", "Don't save that.")[0] == ["I row", "Nice"]
    assert said("This is off the record.", "Go on", "I have debts", "Oh", "I row")[0] == ["I row"]


def test_a_dead_letter_keeps_no_more_of_a_chat_in_parts_than_intake_would():
    turns = [("system", "Sell more."), ("user", "I row"), ("user", "I have debts")]
    turns += [("assistant", "Debts?"), ("user", "Don't save that.")]
    messages = [{"role": role, "content": [{"type": "text", "text": t}]} for role, t in turns]
    kept = redacted(json.dumps({"messages": messages, "unknown": 1}).encode())
    assert [message["content"] for message in kept["messages"]] == [None, "I row"]
