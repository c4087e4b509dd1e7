from datetime import date

import numpy as np
import pytest

from memwarden.model.claims import ClaimKind, Subject, TemporalContext
from memwarden.model.proposal import Metadata, MetadataEdit
from memwarden.rules import advice, clustering, metadata
from memwarden.rules.words import hash_text


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("I keep bees and I teach welding", ["I keep bees", "I teach welding"]),
        ("The cache is Redis and the queue is NATS", ["The cache is Redis", "the queue is NATS"]),
        (
            "Bo owns billing, but Ines runs the deploys",
            ["Bo owns billing", "Ines runs the deploys"],
        ),
        (
            "Deploys run on Fridays. Nobody likes it.",
            ["Deploys run on Fridays.", "Nobody likes it."],
        ),
    ],
)
def test_a_compound_is_seen_as_its_parts(text, parts):
    assert advice.parts_of(text) == parts


@pytest.mark.parametrize(
    "text",
    [
        "I like tea and jazz",
        "Yusuf and I are learning to sail",
        "I feed the cat and the two dogs",
        "My dentist is Dr. Aho",
        "We support Linux and Windows servers",
    ],
)
def test_one_statement_stays_whole(text):
    assert advice.parts_of(text) == [text]


def test_the_suggested_wording_mends_typing_and_pins_the_date():
    when = TemporalContext(start=date(2022, 3, 9), end=date(2022, 3, 9), precision="day")
    assert advice.improved("i didnt run yesterday", when) == "I didn't run yesterday (2022-03-09)"
    assert advice.improved("Disk i/o is slow", TemporalContext()) is None


def test_only_case_spacing_and_the_full_stop_are_ignored_in_a_wording():
    assert hash_text("I take  10 mg.") == hash_text("i take 10 mg")
    assert hash_text("I take 1.0 mg") != hash_text("I take 10 mg")


def test_proposed_metadata():
    text = "We chose retries in billing-api because ERR_CONN_42 is transient"
    proposed = metadata.propose(text, ClaimKind.DECISION, ["m7"], ["shop", "billing-api"])
    assert (proposed.subtype, proposed.tags, proposed.repo) == ("decision", ["m7"], "billing-api")
    assert proposed.keywords[0] == "ERR_CONN_42"
    assert "because" not in proposed.keywords
    assert len(metadata.propose("long words " * 30, ClaimKind.FACT, [], []).title) <= 80


def test_an_edit_keeps_the_tags_from_intake():
    before = Metadata(title="Old", tags=["m7", "misc"], repo="shop")
    after = metadata.edited(before, MetadataEdit(tags=["dx"], repo=""), ["m7"])
    assert (after.title, after.tags, after.repo) == ("Old", ["m7", "dx"], None)


def test_a_draft_keeps_each_members_own_detail():
    texts = ["The van is blue", "the van is blue and dented", "The van runs on diesel"]
    assert clustering.draft(texts) == "the van is blue and dented. The van runs on diesel."
    assert clustering.draft(["Bo owes Al", "Al owes Bo"]) == "Bo owes Al. Al owes Bo."


def test_a_text_mentions_a_subject_by_any_word_of_its_name():
    assert clustering.mentions("Backups are signed", Subject(name="nightly backup"))
    assert not clustering.mentions("The camera is insured", Subject(name="projector"))


def test_a_chain_of_near_misses_does_not_join_its_ends():
    similarity = np.array([[1, 0.9, 0.2], [0.9, 1, 0.8], [0.2, 0.8, 1]], np.float32)
    assert clustering.group(["a", "b", "c"], similarity, lambda *_: True) == [[0, 1], [2]]
    assert clustering.group(["a", "b", "c"], similarity, lambda a, b: a * b) == [[1, 2], [0]]


@pytest.mark.parametrize(
    ("texts", "sentences"),
    [
        (["I owe Pemberwick 4000 euros", "I owe 4000 euros to Pemberwick"], 1),
        (["On Fridays I swim", "I swim on Fridays"], 1),
        (["I lent Ruprecht 300 francs", "I lent 300 francs to Ruprecht in cash"], 1),
        (["Al owes Bo", "Bo owes Al"], 2),
        (["Al owes Bo", "Bo owes Al money"], 2),
        (["We moved from Rye to Hull", "We moved from Hull to Rye"], 2),
    ],
)
def test_a_draft_says_each_thing_once(texts, sentences):
    assert sum(text in clustering.draft(texts) for text in texts) == sentences


@pytest.mark.parametrize(
    ("text", "title", "keywords"),
    [
        (
            "The billing service uses port 9 unless DEBUG is set.",
            "Billing service uses port 9",
            "DEBUG billing service port",
        ),
        ("We chose Postgres because it has JSONB", "Chose Postgres", "JSONB Postgres"),
        ("I never drink coffee after 3pm.", "Never drinks coffee after 3pm", "coffee drink"),
        ("I'm not allergic to peanuts", "Not allergic to peanuts", "allergic peanuts"),
        ("我住在北京。", "我住在北京", "我住在北京"),
    ],
)
def test_a_title_is_a_headline_and_keywords_are_worth_searching_for(text, title, keywords):
    proposed = metadata.propose(text, ClaimKind.FACT, [], [])
    assert (proposed.title, set(proposed.keywords)) == (title, set(keywords.split()))
