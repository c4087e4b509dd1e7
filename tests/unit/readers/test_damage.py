import json
import random
from collections import Counter

import pytest

from memwarden_services.imports.readers import limits, read_path
from tests.unit.readers import builders
from tests.unit.readers.builders import Outcome, chatgpt, zipped

SENTENCE = "Zoë’s café opens at 9 – it costs €5."
SAVED_AS = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("encoding", SAVED_AS)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"{SENTENCE}\n"),
        ("a.md", f"---\ntitle: A\n---\n- {SENTENCE}\n"),
        ("a.csv", f"memory\n{SENTENCE}\n"),
        ("a.json", json.dumps([chatgpt("A", SENTENCE)], ensure_ascii=False, indent=1)),
    ],
    ids=["text", "markdown", "csv", "json"],
)
def test_encodings_and_line_ends_change_nothing(read, name, text, encoding):
    assert read(text.replace("\n", "\r\n").encode(encoding), name).texts == [SENTENCE]


def test_a_windows_accent_far_into_a_file(read):
    outcome = read(("Plain words here.\n" * 5_000 + SENTENCE).encode("cp1252"), "a.txt")
    assert outcome.texts[-1] == SENTENCE


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv"])
def test_terminal_colours_and_padding_are_dropped(read, name):
    assert read("\x1b[32mI keep bees in the garden behind the house.\x1b[0m\0", name).texts == [
        "I keep bees in the garden behind the house."
    ]


def test_json_copied_from_a_chat(read):
    copied = f"```json\n// my export\n{json.dumps(chatgpt('A', 'I row.'))},\n```\n"
    outcome = read(copied, "a.json")
    assert (outcome.texts, outcome.failures) == (["I row."], [])


def test_half_an_emoji_does_not_make_text_unstorable(read):
    assert read([chatgpt("A\ud83d", "Bees\ud83d\x00")]).texts == ["Bees"]


def circular():
    chat = chatgpt("Broken", "One", "Two")
    chat["mapping"]["n1"]["parent"] = "n2"
    return json.dumps(chat)


BROKEN = {
    "mapping": json.dumps(chatgpt("Broken", mapping="oops")),
    "no messages": json.dumps({"title": "Broken"}),
    "circle": circular(),
    "not valid JSON": json.dumps(chatgpt("Broken", 'a "quote"')).replace("\\", ""),
    "record": json.dumps(chatgpt("Broken", "Cut short"))[:-70],
    "nested too deeply": '{"title": "Broken", "mapping": ' + "[" * 5_000,
}


@pytest.mark.parametrize("position", [0, 1])
@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_conversation_fails_alone_and_is_named(read, cause, position):
    records = [json.dumps(chatgpt(title, f"I am {title}.")) for title in ("A", "B")]
    records.insert(position, BROKEN[cause])
    outcome = read(f"[{','.join(records)}]", "conversations.json")
    assert outcome.texts == ["I am A.", "I am B."]
    (failure,) = outcome.failures
    assert (failure.origin, failure.conversation) == ("conversations.json", "Broken")
    assert cause in failure.cause


def test_a_large_export_of_two_conversations_with_one_malformed(read):
    sound = chatgpt("Sound", "I keep bees.", padding="x" * 25 * limits.MB)
    outcome = read([sound, chatgpt("Broken", mapping=7)])
    assert outcome.texts == ["I keep bees."]
    assert [failure.conversation for failure in outcome.failures] == ["Broken"]


def test_a_record_past_the_limit_fails_alone(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARS", limits.MB)
    outcome = read([chatgpt("Huge", "x" * 2 * limits.MB), chatgpt("Small", "I row.")])
    assert outcome.texts == ["I row."]
    assert "larger than the limit" in outcome.failures[0].cause


@pytest.mark.parametrize("cut", [1, 30])
def test_a_download_that_was_cut_off_keeps_what_came(read, cut):
    outcome = read(json.dumps([chatgpt("A", "I row."), chatgpt("B", "I swim.")])[:-cut])
    assert outcome.texts[0] == "I row."
    assert "cut off" in outcome.failures[0].cause


def test_records_are_whole_wherever_the_reading_window_ends(read):
    texts = [f'{n} é😀"\\' + "y" * (n % 97) for n in range(4_000)]
    outcome = read([chatgpt(f"C{n}", text, create_time=-1.5e3) for n, text in enumerate(texts)])
    assert (outcome.texts, outcome.failures) == (texts, [])
    progress = [conversation.progress for conversation in outcome.conversations]
    assert progress == sorted(progress)
    assert progress[0] < 0.5 < progress[-1] == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", {"weather": "fine"}),
        ("a.json", [1, 2, 3]),
        ("a.txt", b"%PDF-1.7 words"),
        ("a.md", random.Random(1).randbytes(2_000)),
        ("a.xml", "<?xml version='1.0'?>\n<notes><note>Hi there</note></notes>"),
        ("a.py", "import os\n\nprint(os.environ['HOME'])\n"),
        ("a.xlsx", zipped({"[Content_Types].xml": "<Types/>"})),
        ("a.zip", zipped({"photo.png": b"\x89PNG", "user.json": {"id": 1}})),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
def test_an_unknown_format_says_so(read, name, content):
    outcome = read(content, name)
    assert not outcome.items
    assert [failure.cause[:14] for failure in outcome.failures] == ["unknown format"]


@pytest.mark.parametrize("content", ["", " \n", "[]", '{"results": []}'])
def test_an_empty_file_is_empty_and_not_an_error(read, content):
    outcome = read(content)
    assert (outcome.items, outcome.failures, outcome.passed_over("empty")) == ([], [], 1)


def test_a_missing_path_is_a_failure(tmp_path):
    (failure,) = Outcome(list(read_path(tmp_path / "gone"))).failures
    assert "No such file" in failure.cause


RECORDS = [
    chatgpt("A", "I row.", builders.said("assistant", "Rows", recipient="bio"), create_time=1.7e9),
    {"chat_messages": [builders.claude_message("a", "human", "Hi", attachments=[{}])]},
    {"uuid": "p", "name": "P", "description": "D", "docs": [{"filename": "a", "content": "B"}]},
    {"project_memories": {"p": "Rows"}, "memory_files": [{"path": "a", "content": "Swims"}]},
    builders.code_record("user", [{"type": "text", "text": "Hi"}], uuid="u", origin={"kind": ""}),
    builders.gemini_row("Prompted Hi", "<p>Hello</p>", time="2024-01-01T00:00:00Z"),
    {"id": "m", "memory": "Rows", "categories": ["a"], "expiration_date": "2030-01-01"},
    {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Rows"]},
    {"type": "personal_chat", "messages": [{"type": "message", "from": "A", "text": ["Hi", {}]}]},
    {"type": "message", "ts": "1711360860.1", "user": "U", "text": "Hi", "user_profile": {}},
    {"type": "event_msg", "payload": {"type": "user_message", "message": "Hi"}},
    {
        "sessionId": "s",
        "projectHash": "p",
        "messages": [{"type": "user", "content": [{"text": "Hi"}]}],
    },
]
FILES = {
    "a.json": json.dumps(RECORDS[:1] * 3),
    "a.jsonl": builders.lines(*RECORDS[4:5] * 3),
    "a.md": "---\ntags: [a]\n---\n# A\n- [ ] [[B|c]] <b>d</b>\n\n<div>\n\n|a|b|\n|-|-|\n|1|2|\n",
    "a.csv": 'Title\nmemory,date\n"I row, daily",2024-01-01\nI swim,3/25/2024\n',
    "a.html": f'<article id="{"0" * 36}" class="page"><table><tr><td>a</td></tr></table><![x]>',
    "_chat.txt": "[25/03/2024, 10:01:02] Ana: I row.\n[25/03/2024, 10:02:02] Ben: I swim.\n",
    "a.docx": builders.docx(builders.word_paragraph("I row.")),
    "a.zip": zipped({"a.md": "I row.", "b.zip": zipped({"c.txt": "I swim."})}),
}
ODD_VALUES = [None, True, -1, 1e308, float("nan"), 10**400, "", "\ud800", "n1", [], [[]], {"": {}}]


def with_odd_values(value, dice):
    if dice.random() < 0.08:
        return dice.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: with_odd_values(inner, dice) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [with_odd_values(inner, dice) for inner in value]
    return value


def with_odd_bytes(content, dice):
    data = bytearray(builders.as_bytes(content))
    for _ in range(dice.randint(1, 4)):
        at = dice.randrange(len(data) + 1)
        data[at : at + dice.choice([0, 1, 1, 9])] = dice.choice([dice.randbytes(1), b'"', b"\n"])
    return bytes(data)


def test_mutated_input_always_gets_a_storable_result_and_a_named_cause(read):
    dice = random.Random(7)
    cases = [("a.json", [with_odd_values(one, dice)]) for one in RECORDS for _ in range(80)]
    cases += [(name, with_odd_bytes(FILES[name], dice)) for name in FILES for _ in range(80)]
    gave_text = Counter()
    for name, content in cases:
        outcome = read(content, name)
        gave_text[name] += bool(outcome.texts)
        assert all(result.model_dump_json() for result in outcome.results), content
        assert all(text.strip() for text in outcome.texts), content
        assert outcome.texts or outcome.failures or outcome.passed_over(""), content
        assert not [one for one in outcome.failures if "unexpected" in one.cause], content
    assert gave_text.total() > len(cases) / 2
    assert all(gave_text[name] for name in FILES), "the damage must leave some of each readable"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Mieszkam w Łodzi i pracuję w szpitalu.", "windows-1250"),
        ("Я живу в Москве и работаю врачом.", "windows-1251"),
        ("我住在北京。我是一名医生。", "gb18030"),
    ],
)
def test_an_older_encoding_is_read_and_named(read, text, encoding):
    for outcome in (
        read(text.encode(encoding), "a.txt"),
        read(f"fact\n{text}".encode(encoding), "a.csv"),
    ):
        assert (outcome.texts, outcome.layout.encoding.lower()) == ([text], encoding)
    assert read(text, "a.txt").layout is None


def test_a_person_can_name_the_encoding(read):
    assert read("Zoë’s café".encode("mac-roman"), "a.txt", encoding="mac-roman").texts == [
        "Zoë’s café"
    ]
    assert read("Zoë rows".encode("cp1252"), "a.txt", encoding="utf-8").passed_over("encoding") == 1


@pytest.mark.parametrize(
    "record",
    [
        chatgpt("A", "Hi", {"author": {"role": "user"}, "content": {"parts": "I row."}}),
        {"chat_messages": [{"sender": "human", "text": "Hi"}, {"sender": "human", "text": 7}]},
        builders.code_record("user", {"text": "I row."}),
        {"type": "entity", "name": "Ana", "observations": "Rows"},
        {"conversations_memory": ["Rows"]},
    ],
)
def test_text_in_an_unexpected_shape_is_counted(read, record):
    assert read([record]).passed_over("without text") == 1
