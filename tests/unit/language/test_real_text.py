"""What people really type: tasks, pasted text, lists, scoped rules and private episodes."""

import pytest

from memwarden.language.sentences import blank_machine_text, sentence_spans
from memwarden.model.claims import Sensitivity, Setting, Turn
from memwarden.rules.words import stands_alone


def claims_in(extractor, content, *earlier, setting=Setting.UNKNOWN):
    roles = ["assistant", "user"] * len(earlier)
    turns = [
        Turn(content=said, role=role) for said, role in zip(earlier[::-1], roles, strict=False)
    ]
    return extractor.extract(Turn(content=content, setting=setting), turns[::-1]).claims


def texts(*arguments, **options):
    return [claim.text for claim in claims_in(*arguments, **options)]


@pytest.mark.parametrize(
    "content",
    [
        (
            "the tests are failing again and the modal is still too wide. "
            "we already have a util for that, use it"
        ),
        (
            "Tom has 12 apples. His sister has three times as many. I have 5 fewer than her. "
            "How many do we have?"
        ),
        (
            "I am writing to apply for the post of head chef. I have run three kitchens "
            "and I live in Leeds.\n\nfix the grammar, it's for my friend"
        ),
        "Escribe un poema corto sobre el mar.",
        "帮我把这个函数改成异步的。",
        "Do this:\n1. open the settings page\n2. rename the button\n3. run the tests",
    ],
)
def test_tasks_puzzles_and_text_to_work_on_hold_no_claim(extractor, content):
    assert texts(extractor, content) == []


def test_in_a_pasted_chat_each_claim_is_its_speakers(extractor):
    claims = claims_in(
        extractor, "plan a menu for us\n\nLiv: I have a peanut allergy\nOmar: I'm vegan"
    )
    assert [(claim.speaker, claim.text) for claim in claims] == [
        ("Liv", "Liv: I have a peanut allergy"),
        ("Omar", "Omar: I'm vegan"),
    ]


def test_the_labels_of_a_prompt_are_no_speakers(extractor):
    (claim,) = claims_in(extractor, "Context: I work as a midwife\nQuestion: which shoes are best?")
    assert (claim.speaker, claim.text) == (None, "I work as a midwife")


def test_he_is_the_husband(extractor):
    last = claims_in(extractor, "Greta came over with her husband Tom. He has diabetes.")[-1]
    assert (last.text, last.subject.name) == ("Tom has diabetes", "Tom")


def test_a_pronoun_reaches_back_over_a_reply_as_a_guess(extractor):
    (claim,) = claims_in(extractor, "she's 8", "My daughter Nia loves chess.", "What a fine hobby!")
    assert (claim.text, claim.subject.name) == ("She's 8 (my daughter Nia)", "Nia")


def test_a_heading_is_the_subject_of_what_stands_under_it(extractor):
    (claim,) = claims_in(extractor, "## Anke Voss\n- Allergic to shellfish")
    assert (claim.text, claim.subject.name) == ("Anke Voss: Allergic to shellfish", "Anke Voss")


def test_a_procedure_is_one_claim_in_order(extractor):
    steps = (
        "Our release steps are always:\n1. bump the version\n2. run make dist\n3. tag it\n4. upload"
    )
    assert texts(extractor, steps) == [steps]


def test_each_entry_of_a_list_says_what_the_list_is_of(extractor):
    found = texts(extractor, "Things I am allergic to:\n- walnuts\n- penicillin\n- latex")
    assert found == [f"Things I am allergic to: {it}" for it in ("walnuts", "penicillin", "latex")]


@pytest.mark.parametrize("setting", [Setting.UNKNOWN, Setting.NOTES])
def test_inline_code_stays(extractor, setting):
    entry = "`pnpm e2e` - Run the browser tests before merging"
    assert texts(extractor, f"- {entry}", setting=setting) == [entry]


@pytest.mark.parametrize(
    ("content", "word"),
    [("please use celsius and 24h time with me", "celsius"), ("let's go with zod", "zod")],
)
def test_terse_words_can_last(extractor, content, word):
    (text,) = texts(extractor, content)
    assert word in text


@pytest.mark.parametrize("choice", ["option 2", "the second one", "2"])
def test_a_choice_names_its_option(extractor, choice):
    offer = "For the job queue:\n1. Use Redis streams.\n2. Use Postgres with SKIP LOCKED.\nWhich?"
    (text,) = texts(extractor, f"go with {choice}", offer)
    assert "Postgres with SKIP LOCKED" in text


FACTS = """I live in Porto. I am allergic to peanuts. My sister is called Eva. I work as a nurse.
I have two cats. I play the oboe. I speak Czech. I drive a Skoda. I hate dill. I grew up in Brno.
My brother lives in Oslo. I swim on Mondays. I collect maps. I am left-handed. I don't drink coffee.
My favourite colour is green. I studied biology. I own a canoe. I love jazz. I use Linux."""


def test_twenty_facts_are_twenty_claims(extractor):
    said = " ".join(FACTS.split())
    assert texts(extractor, said) == said.rstrip(".").split(". ")


@pytest.mark.parametrize(
    "content",
    [
        "My blood type is O-.",
        "My brother is called Jose\u0301.",
        "My budget is 900 euros incl. heating.",
        "I work at Fjord Inc. as a welder.",
        "I live on Elm Ave. in Tulsa.",
        "For the legacy billing service only: always use tabs, and never add type hints.",
        "In the mobile app we always squash commits and never force push.",
        "Always sign off with my first name, except in legal letters.",
        "Don't ever use emojis and add exclamation marks in my emails.",
    ],
)
def test_no_cut_changes_what_was_said(extractor, content):
    assert texts(extractor, content) == [content.removesuffix(".")]


@pytest.mark.parametrize(
    "content",
    [
        "I slept with my coworker on Friday.",
        "I did coke at the party on Saturday.",
        "I had a second-round interview at Stripe today.",
        "I left the spare key under the blue flowerpot this morning.",
    ],
)
def test_a_private_episode_is_sensitive(extractor, content):
    (claim,) = claims_in(extractor, content)
    assert claim.sensitivity is Sensitivity.PRIVATE


def test_a_row_of_dots_costs_the_models_nothing(extractor):
    content = "I like tea" + "." * 7_900
    prose, _ = blank_machine_text(content)
    assert [prose[start:end] for start, end in sentence_spans(prose)] == ["I like tea..."]
    assert texts(extractor, content) == ["I like tea"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It broke again", False),
        ("I really loved it", False),
        ("She's 8 (my daughter Nia)", False),
        ("That went well", False),
        ("This morning I ran", True),
        ("I sold the van because it leaked", True),
        ("Greta lost her keys", True),
    ],
)
def test_a_claim_stands_alone_unless_a_pronoun_points_out_of_it(text, expected):
    assert stands_alone(text) is expected


@pytest.mark.parametrize(
    ("content", "whole"),
    [
        ("I am a Ph.D. student in Uppsala.", "Ph.D. student"),
        ("I collect these brands: Leica, Rollei, Zeiss.", "Leica, Rollei, Zeiss"),
        ("I keep my notes in plain files (for example, in Markdown).", "in Markdown)"),
    ],
)
def test_a_claim_does_not_stop_inside_a_title_a_list_or_brackets(extractor, content, whole):
    (claim,) = extractor.extract(Turn(content=content, setting=Setting.ASKED)).claims
    assert whole in claim.text


@pytest.mark.parametrize("reply", ["yes, do it that way from now on", "Good. Run them."])
def test_a_standing_assent_names_what_was_offered(extractor, reply):
    offer = Turn(role="assistant", content="Done. Shall I put tests next to their source files?")
    claims = extractor.extract(Turn(content=reply), [offer]).claims
    assert ["next to their source" in each.text for each in claims] == [True] * ("now on" in reply)
