from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from memwarden.model.access import Caller
from memwarden.model.decision import DecisionOptions
from memwarden.model.submission import Passage, Submission
from memwarden.rules.passages import MAX_PASSAGE_CHARS, cut, prepare, scrub_request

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
    assert SECRET not in repr(scrub_request(edit))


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
