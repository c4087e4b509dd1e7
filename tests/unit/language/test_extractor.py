import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memwarden.language.extractor import extract_without_models
from memwarden.model.base import MAX_CLAIM_CHARS
from memwarden.model.claims import Sensitivity, Subject, Turn


def texts(extractor, content, previous=None):
    before = [Turn(content=previous, role="assistant")] if previous else []
    return [claim.text for claim in extractor.extract(Turn(content=content), before).claims]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("I restore radios and collect stamps.", ["I restore radios", "I collect stamps"]),
        ("I'm 52 and a locksmith.", ["I'm 52", "I'm a locksmith"]),
        ("Suggest a dessert, I'm allergic to almonds.", ["I'm allergic to almonds"]),
        ("I don't think my brother Ivo eats meat.", ["I don't think my brother Ivo eats meat"]),
        ("According to Uma, the lab closes in May.", ["According to Uma, the lab closes in May"]),
        ("Always answer me in Swedish.", ["Always answer me in Swedish"]),
        (
            "My cousin Edda lives in Basel. She teaches violin.",
            ["My cousin Edda lives in Basel", "My cousin Edda teaches violin"],
        ),
        (
            "The mailer is written in Go. It listens on port 2525.",
            ["The mailer is written in Go", "The mailer listens on port 2525"],
        ),
    ],
)
def test_claims_keep_the_speakers_words_and_stand_alone(extractor, content, expected):
    assert texts(extractor, content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "Good evening!",
        "How do glaciers form?",
        "Rewrite the second paragraph.",
        "If I were a pilot I would live in Alaska.",
        'Translate into Polish: "I am a baker and I live in Hull."',
        "```\n# I live in Hull\nprint(1)\n```",
        "> I live in Hull",
        "[REDACTED]",
        "My wifi password is [REDACTED]",
    ],
)
def test_what_is_no_claim_is_skipped_with_a_reason(extractor, content):
    extraction = extractor.extract(Turn(content=content))
    assert extraction.claims == []
    assert sum(extraction.skipped.values()) >= 1


def test_a_short_answer_needs_its_question(extractor):
    assert texts(extractor, "Turku", "Where do you live?") == ["I live in Turku"]


def test_a_claim_is_described(extractor):
    content = "Hello! My sister Edda has epilepsy."
    (claim,) = extractor.extract(Turn(content=content)).claims
    assert content[slice(*claim.span)] == "My sister Edda has epilepsy"
    assert claim.subject == Subject(name="Edda", role="sister")
    assert claim.sensitivity is Sensitivity.PRIVATE
    assert claim.confidence > 0.6


@pytest.mark.parametrize("content", ["I ate a pear at lunch.", "I might repaint the shed."])
def test_episodes_and_hedges_carry_little_weight(extractor, content):
    (claim,) = extractor.extract(Turn(content=content)).claims
    assert claim.confidence < 0.6


def test_an_atomic_turn_is_neither_split_nor_skipped(extractor):
    content = "Thanks! I ski and I skate."
    (claim,) = extractor.extract(Turn(content=content, role="assistant", atomic=True)).claims
    assert claim.text == content


@pytest.mark.parametrize(
    "content",
    [
        "Ich wohne seit Jahren in Bonn.",
        "Je suis allergique aux noix.",
        "Я живу в Твери.",
        "猫を飼っています。",
    ],
)
def test_each_claim_of_a_mixed_message_keeps_its_language(extractor, content):
    first, second = extractor.extract(Turn(content=f"{content} I keep ferrets.")).claims
    assert (first.text, second.text) == (content.rstrip(".。"), "I keep ferrets")
    assert first.confidence >= 0.6


def test_a_fact_at_the_end_of_a_long_turn_is_found(extractor):
    assert texts(extractor, "Please check the next figure. " * 250 + "I keep ferrets.") == [
        "I keep ferrets"
    ]


def test_without_models_sentences_are_kept_whole():
    extraction = extract_without_models(Turn(content="Hi! I ski.\n```\ncode\n```\nkey: [REDACTED]"))
    assert [(claim.text, claim.confidence) for claim in extraction.claims] == [
        ("Hi!", None),
        ("I ski.", None),
    ]
    assert (extraction.degraded, extraction.skipped) == (True, {"code": 1, "secret": 1})


def test_without_models_nothing_of_an_endless_sentence_is_lost():
    claims = extract_without_models(Turn(content="word " * 1600)).claims
    assert max(len(claim.text) for claim in claims) <= MAX_CLAIM_CHARS
    assert sum(len(claim.text.split()) for claim in claims) == 1600


PIECES = [
    "I",
    "she",
    "it",
    "my",
    "who",
    "'s",
    "and",
    "live in Hull",
    "likes",
    "[SEP]",
    "\n",
    ".",
    ",",
    ":",
    "\n- ",
    "\n1. ",
    "\n## ",
    "\nLiv: ",
    "go with 2",
    "`",
]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=14), st.booleans())
def test_any_text_gives_spans_that_lie_inside_it(extractor, pieces, atomic):
    content = " ".join(pieces)
    turn, before = (
        Turn(content=content, atomic=atomic),
        [Turn(content="Why? 1. so 2. no", role="assistant")],
    )
    for claim in extractor.extract(turn, before).claims:
        assert 0 <= claim.span[0] < claim.span[1] <= len(content)
        assert claim.text.strip()


@pytest.mark.parametrize(
    ("content", "garbled"),
    [
        ("I ran the bake stall on Sunday, raising ninety pounds for the scouts.", "I raising"),
        ("I've taken two courses in welding, and a diploma in joinery from Leeds.", "I a diploma"),
        ("I toured the old brewery on Monday and it really sparked my interest.", "I it"),
        ("As a Quaker I keep Sundays quiet, so weekdays are best for calls.", "I weekdays"),
        ("I'm pleased with my new kayak, which I got from a boatyard in Hull.", "I got from"),
    ],
)
def test_a_cut_leaves_no_claim_that_is_not_a_sentence(extractor, content, garbled):
    claims = texts(extractor, content)
    assert claims
    assert not [claim for claim in claims if claim.startswith(garbled)]
