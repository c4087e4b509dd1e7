import json

import pytest

from memwarden_services.imports.readers import limits
from tests.unit.readers.builders import zipped

ENCRYPTED = "Messages and calls are end-to-end encrypted. Tap to learn more."
TALK = [("Ana Ruiz", "I live in Porto."), ("Ben", "I live in Leeds.")]


@pytest.mark.parametrize(
    "stamp",
    [
        "25/03/2024, 22:01 - ",
        "3/25/24, 10:01\u202fPM - ",
        "25/3/24, 10:01 p.\xa0m. - ",
        "2024/3/25 下午10:01 - ",
        "[25/03/2024, 22:01:00] ",
        "\u200e[25.03.24, 22:01:00] ",
        "[25.3.2024 klo 22.01.00] ",
    ],
)
def test_whatsapp_from_both_kinds_of_phone(read, stamp):
    messages = [
        ENCRYPTED,
        f"Ben: \u200e{ENCRYPTED}",
        'Ben changed the subject to "Trip: May"',
        "Ana Ruiz: I live in Porto.\nNote: it rains. <This message was edited>",
        "Ben: <Media omitted>",
        "Ben: This message was deleted",
        "~\u202fBen: I live in Leeds.",
    ]
    outcome = read("".join(f"{stamp}{each}\n" for each in messages), "chat.txt", me=["ben"])
    assert outcome.voices == [
        ("Ana Ruiz", "I live in Porto.\nNote: it rains."),
        (None, "I live in Leeds."),
    ]
    assert {item.said_at.isoformat() for item in outcome.items} == {"2024-03-25T22:01:00+00:00"}
    assert (outcome.formats, outcome.passed_over("notices")) == ({"whatsapp"}, 5)


def telegram_chat():
    quoted = [
        "I live in ",
        {"type": "bold", "text": "Porto"},
        ".",
        {"type": "blockquote", "text": "I sail."},
    ]
    messages = [
        {"type": "service", "actor": "Ben", "text": ""},
        {"from": "Ana Ruiz", "from_id": "user1", "text": quoted},
        {"from": "Ben", "from_id": "user2", "forwarded_from": None, "text": "I am a pilot."},
        {"from": "Ben", "from_id": "user2", "text": "I live in Leeds."},
    ]
    dated = [
        {"id": n, "type": "message", "date": "2024-03-25T10:01:00"} | m
        for n, m in enumerate(messages)
    ]
    return {"name": "Trip", "type": "private_group", "id": 7, "messages": dated}


@pytest.mark.parametrize("sort_keys", [False, True])
def test_telegram_knows_the_owner_only_in_the_export_of_an_account(read, sort_keys):
    account = {
        "about": "",
        "personal_information": {"user_id": 2},
        "chats": {"list": [telegram_chat()]},
    }
    outcome = read(json.dumps(telegram_chat(), sort_keys=sort_keys))
    assert (outcome.voices, outcome.days, outcome.failures) == (TALK, ["2024-03-25"] * 2, [])
    assert read(account).voices == [TALK[0], (None, TALK[1][1])]


def test_telegram_is_read_a_message_at_a_time_and_past_a_broken_one(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARS", limits.MB)
    chat = telegram_chat()
    chat["messages"][:0] = [{"id": 9, "type": "service", "title": "x" * 300_000}] * 5
    outcome = read(json.dumps({"chats": {"list": [chat]}}).replace('"actor"', "actor"))
    assert (outcome.voices, len(outcome.failures)) == (TALK, 1)


def test_a_slack_export_names_its_members(read):
    messages = [
        {"user": "U1", "text": "I share <#C1|ops> &amp; a desk with <@U2>."},
        {"user": "U2", "subtype": "channel_join", "text": "<@U2> has joined the channel"},
        {"bot_id": "B1", "text": "I am a bot."},
        {"user": "U9", "text": "I row.", "user_profile": {"real_name": "Olu"}},
    ]
    members = [
        {"id": f"U{n}", "name": "x", "profile": {"real_name": t[0]}} for n, t in enumerate(TALK, 1)
    ]
    day = [{"type": "message", "ts": "1711360860.000100"} | each for each in messages]
    outcome = read(zipped({"general/2024-03-25.json": day, "users.json": members}))
    assert outcome.voices == [("Ana Ruiz", "I share #ops & a desk with @Ben."), ("Olu", "I row.")]
    assert (outcome.days[0], outcome.conversations[0].title) == ("2024-03-25", "general")


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    "turn",
    [
        "{}  10:01 AM\n{}\n",
        "{}\n  10:01 AM\n{}\n3 replies\n\n",
        "{} :palm_tree:  [10:01]\n{}\n",
        "{}\xa0\xa0Mar 25th, 2024 at 10:01 AM\n{}\n",
        "{} 10:01 AM\n{}\n",
        "{} — Today at 10:01\n{}\n",
        "[10:01, 25/03/2024] {}: {}\n",
        "{}: {}\n",
    ],
)
def test_a_copied_thread_keeps_its_speakers(read, turn, name):
    thread = "".join(turn.format(*each) for each in TALK)
    assert read(thread, name).voices == TALK
    assert read(thread, name, me=["Ana Ruiz"]).voices == [(None, TALK[0][1]), TALK[1]]


def test_a_thread_inside_notes_ends_at_the_next_heading(read):
    note = "I row.\n\nAna Ruiz  10:01 AM\nI live in Porto.\n\n# Later\nI swim."
    assert read(note, "a.md").voices == [(None, "I row."), TALK[0], (None, "I swim.")]


@pytest.mark.parametrize(
    "note",
    [
        "Dentist  10:00\nGym  18:00\nI need new shoes.",
        "Monday: I ran.\nTuesday: I swam.\nMonday: I rested.",
        "Diet: I am vegan.\nGoal: I want to run.",
        "Item: tea\nPrice: 3\nItem: jam\nPrice: 4",
    ],
)
def test_agendas_and_forms_are_not_chats(read, note):
    assert {(item.speaker, item.caution) for item in read(note, "a.txt").items} == {(None, None)}


def test_a_label_that_may_be_a_speaker_is_left_to_the_reviewer(read):
    assert [item.caution for item in read("I row.\nAna: I live in Porto.", "a.txt").items] == [
        None,
        "whose",
    ]


@pytest.mark.parametrize(
    ("person", "machine"),
    [
        ("## Prompt:", "## Response:"),
        ("#### You:", "#### ChatGPT:"),
        ("You said:", "ChatGPT said:"),
        ("_**User**_", "_**Assistant**_"),
        ("## 🧑 Human (10:01)", "## 🤖 Claude (10:02)"),
        ("## User", "## Llama 3"),
        ("**User:**", "**Pi:**"),
    ],
)
def test_only_the_persons_turns_of_an_exported_chat_are_the_owners(read, person, machine):
    answer = f"{machine}\n\nI am a language model.\n\n### Ideas\n- I like trains."
    outcome = read(f"{person}\n\nI live in Porto.\n\n{answer}\n\n{person}\n\nI row.", "chat.md")
    assert [text for speaker, text in outcome.voices if not speaker] == [
        "I live in Porto.",
        "I row.",
    ]
