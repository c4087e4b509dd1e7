from datetime import UTC, datetime

import pytest

from memwarden_services.imports.readers import Category
from tests.unit.readers.builders import (
    chatgpt,
    claude_message,
    code_record,
    gemini_row,
    lines,
    said,
    zipped,
)


def test_chatgpt_gives_the_visible_branch_with_dates_and_references(read):
    chat = chatgpt("Bees", said("user", "I keep bees.", create_time=1.7e9), said("assistant", "Ah"))
    chat["mapping"]["edit"] = {"parent": "n0", "message": said("user", "No", create_time=1.8e9)}
    outcome = read([chat], "anything.txt")
    assert outcome.turns == [("user", "I keep bees."), ("assistant", "Ah")]
    assert [item.said_at for item in outcome.items] == [datetime.fromtimestamp(1.7e9, UTC), None]
    assert outcome.items[0].ref == "chatgpt:bees:m1"
    assert outcome.passed_over("discarded branches") == 1


def test_chatgpt_without_a_current_node_follows_the_newest_leaf(read):
    chat = chatgpt("Pets", said("user", "I have a cat.", create_time=1.7e9), current_node=None)
    chat["mapping"]["edit"] = {"parent": "n0", "message": said("user", "A dog", create_time=1.8e9)}
    assert read([chat]).texts == ["A dog"]


def test_chatgpt_machinery_is_not_speech(read):
    voice = {"content_type": "audio_transcription", "text": "I row on Sundays."}
    chat = chatgpt(
        "Mixed",
        said("system", "You are helpful."),
        said("user", "Context", metadata={"is_visually_hidden_from_conversation": True}),
        said("user", {"content_type": "image_asset_pointer"}, voice, kind="multimodal_text"),
        said("assistant", "Hmm", kind="thoughts"),
        said("assistant", "search()", recipient="browser"),
        said("tool", "I am a web page."),
        {"author": None, "content": None},
    )
    assert read([chat, chatgpt("Private", "No", is_do_not_remember=True)]).texts == [
        "I row on Sundays."
    ]


def test_custom_instructions_come_once_and_without_their_wrapping(read):
    content = {
        "content_type": "user_editable_context",
        "user_profile": "The user wrote this profile:\n```I am a midwife.```\nToday is Monday.",
    }
    context = {"author": {"role": "user"}, "content": content}
    shards = {f"conversations-00{n}.json": [chatgpt(f"C{n}", context)] for n in (0, 1)}
    outcome = read(zipped({**shards, "user.json": {"email": "a@example.invalid"}}))
    assert outcome.texts == ["I am a midwife."]
    assert not outcome.failures


def test_saved_memories_are_claims_by_the_assistant(read):
    snapshot = {
        "content_type": "model_editable_context",
        "model_set_context": "1. [2024-05-02]. User keeps bees.\n\n2. User rows.",
    }
    chat = chatgpt(
        "Memory",
        {"author": {"role": "assistant"}, "content": snapshot},
        said("assistant", "User is vegan.", recipient="bio"),
        said("assistant", "Forget that the user smokes.", recipient="bio"),
    )
    outcome = read([chat])
    assert outcome.texts == ["User keeps bees.", "User rows.", "User is vegan."]
    assert all(item.atomic and item.by_assistant and item.role == "user" for item in outcome.items)
    assert outcome.items[0].said_at == datetime(2024, 5, 2, tzinfo=UTC)


def test_claude_gives_the_newest_branch_and_attachments_as_artifacts(read):
    attached = [
        {"file_name": "plan.md", "extracted_content": "Launch is in **May**."},
        {"file_name": "main.py", "extracted_content": "import os"},
    ]
    answer = claude_message("b", "assistant", "Hello", parent_message_uuid="a")
    answer["content"] += [{"type": "thinking", "thinking": "Hmm"}, {"type": "hologram"}]
    messages = [
        claude_message("a", "human", "Hi", attachments=attached),
        answer,
        claude_message("d", "human", "Ghent", parent_message_uuid="b", created_at="2025-01-02"),
        claude_message("c", "human", "Porto", parent_message_uuid="b", created_at="2025-01-01"),
    ]
    outcome = read([{"uuid": "x", "name": "Home", "chat_messages": messages}])
    assert outcome.texts == ["Hi", "Launch is in May.", "Hello", "Ghent"]
    assert outcome.items[1].category == Category.ARTIFACTS
    assert outcome.passed_over("blocks of an unknown kind") == 1


def test_old_claude_chats_are_flat(read):
    messages = [{"sender": "human", "text": "One"}, {"sender": "assistant", "text": "Two"}]
    assert read([{"chat_messages": messages}]).turns == [("user", "One"), ("assistant", "Two")]


@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: [one]], ids=["split", "old"])
def test_claude_projects_and_memory(read, wrap):
    project = {"uuid": "p", "name": "Heron", "description": "A tide app", "docs": []}
    memory = {"conversations_memory": "## Work\n\n- Teaches chemistry"}
    manifest = {"files": [{"url": "https://example.invalid/download"}]}
    outcome = read(zipped({"p.json": wrap(project), "m.json": wrap(memory), "a.json": manifest}))
    assert [(item.content, item.by_assistant, item.category) for item in outcome.items] == [
        ("Teaches chemistry", True, None),
        ("Heron: A tide app", False, Category.PROJECTS),
    ]


@pytest.mark.parametrize(
    "record",
    [
        code_record("user", [{"type": "tool_result", "content": "I live in Oslo."}]),
        code_record("user", "I live in Oslo.", isMeta=True),
        code_record("user", "I live in Oslo.", isSidechain=True),
        code_record("user", "I live in Oslo.", isCompactSummary=True),
        code_record("user", "<bash-stdout>I live in Oslo.</bash-stdout><bash-stderr>No"),
        code_record("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        code_record("user", "[Request interrupted by user]"),
    ],
)
def test_machine_text_in_a_user_record_gives_nothing(read, record):
    outcome = read(lines(record))
    assert (outcome.items, outcome.failures) == ([], [])
    assert outcome.passed_over("") >= 1


def test_a_transcript_survives_its_usual_damage(read):
    typed = "We use pnpm.<system-reminder>Be brief.</system-reminder>"
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "And tabs."}
    outcome = read(
        lines(
            "17",
            code_record("user", typed, uuid="u"),
            code_record("user", "A repeat", uuid="u"),
            '{"type": "user", "message": {"content": "cut o',
            {"type": "attachment", "sessionId": "s", "attachment": queued},
        ),
        "session.jsonl",
    )
    assert outcome.texts == ["We use pnpm.", "And tabs."]
    assert [failure.conversation for failure in outcome.failures] == ["record 4"]


def test_gemini_takes_prompts_in_any_language(read):
    outcome = read(
        [
            {"header": "Search", "title": "Searched for bees"},
            gemini_row("Prompted I keep bees.", "<p>Honey &amp; wax</p><script>x</script>"),
            gemini_row("Gave feedback: good"),
            gemini_row("Has preguntado: Vivo en Cuenca.", "<p>Vale</p>"),
            gemini_row("Has preguntado: Tengo un gato."),
        ]
    )
    assert outcome.turns == [
        ("user", "I keep bees."),
        ("assistant", "Honey & wax"),
        ("user", "Vivo en Cuenca."),
        ("assistant", "Vale"),
        ("user", "Tengo un gato."),
    ]


def test_gemini_as_html(read):
    outcome = read(
        '<html><body><div class="outer-cell"><p>Gemini Apps</p><div class="content-cell">'
        "Prompted&nbsp;I keep bees.<br>Mar 10, 2025, 6:12:00\u202fPM CET<br><p>Nice.</p></div>"
        '<div class="content-cell">Products: Gemini Apps</div></div></body></html>'
    )
    assert outcome.turns == [("user", "I keep bees."), ("assistant", "Nice.")]
    assert outcome.items[0].said_at == datetime(2025, 3, 10, 17, 12, tzinfo=UTC)


def saved(text, day):
    return said("assistant", text, recipient="bio", create_time=1.7e9 + day * 86_400)


def test_a_memory_that_chatgpt_was_told_to_forget_stays_out(read):
    earlier = chatgpt(
        "A", "I smoke.", saved("User smokes a pipe.", 1), "I row.", saved("User rows.", 1)
    )
    later = chatgpt("B", "Forget that I smoke.", saved("Forget that the user smokes.", 2))
    outcome = read(zipped({"conversations-0.json": [earlier], "conversations-1.json": [later]}))
    assert [(item.content, item.caution) for item in outcome.items] == [
        ("I smoke.", "maybe_deleted"),
        ("I row.", None),
        ("User rows.", "maybe_deleted"),
        ("Forget that I smoke.", "maybe_deleted"),
    ]
    assert outcome.passed_over("deleted") == 1


def test_only_the_newest_list_of_saved_memories_holds(read):
    def listing(text, day):
        content = {"content_type": "model_editable_context", "model_set_context": text}
        return {
            "author": {"role": "assistant"},
            "content": content,
            "create_time": 1.7e9 + day * 86_400,
        }

    old = chatgpt("A", listing("1. User rows.\n2. User smokes.", 1), saved("User is in debt.", 2))
    outcome = read([old, chatgpt("B", listing("1. User rows.", 3))])
    assert [(item.content, item.caution) for item in outcome.items] == [("User rows.", None)]


def event(kind, **payload):
    return {"timestamp": "2025-10-29T09:00:00Z", "type": kind, "payload": payload}


def test_codex_gives_what_was_typed_once(read):
    typed = "# Context from my IDE setup:\n\n## My request for Codex:\nWe use pnpm."
    item = {"type": "UserMessage", "content": [{"type": "text", "text": "And tabs."}]}
    session = lines(
        event("session_meta", id="s", source="cli"),
        event("response_item", type="message", role="user", content=[{"text": "# AGENTS.md"}]),
        event("event_msg", type="user_message", message=typed),
        event("event_msg", type="agent_message", message="I see."),
        event("event_msg", type="item_completed", item=item),
    )
    subagent = lines(
        event("session_meta", id="t", source={"subagent": "review"}),
        event("event_msg", type="user_message", message="I review code."),
    )
    history = lines(
        *({"session_id": "s", "ts": 1.7e9, "text": t} for t in ("We use pnpm.", "No CI."))
    )
    files = {"sessions/a.jsonl": session, "sessions/b.jsonl": subagent, "history.jsonl": history}
    files["skills/SKILL.md"] = "I am a skill."
    outcome = read(zipped({f".codex/{name}": text for name, text in files.items()}))
    assert [text for _, text in outcome.voices] == ["We use pnpm.", "And tabs.", "No CI."]
    assert (outcome.formats, outcome.items[0].setting) == ({"codex"}, "coding")


@pytest.mark.parametrize("as_lines", [False, True])
def test_gemini_cli_gives_what_was_typed(read, as_lines):
    with_file = [
        {"text": "We use uv."},
        {"text": "--- Content from referenced files ---\nI am a file."},
    ]
    turns = [("user", with_file), ("gemini", "I see."), ("info", "Updated."), ("user", "/quit")]
    turns.append(("user", [{"functionResponse": {"name": "ls"}}]))
    messages = [{"id": "m", "timestamp": "2025-10-29", "type": k, "content": c} for k, c in turns]
    session = {"sessionId": "s", "projectHash": "p"}
    outcome = read(
        lines(session, *messages, {"$set": {}}) if as_lines else {**session, "messages": messages}
    )
    assert outcome.turns == [("user", "We use uv."), ("assistant", "I see.")]
    assert (outcome.formats, outcome.failures) == ({"gemini-cli"}, [])
