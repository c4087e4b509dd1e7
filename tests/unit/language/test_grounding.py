import pytest

from memwarden.language.llm import Suggestion, extract_suggested, support
from memwarden.model.claims import Turn


def kept(prose, quote, claim, question=""):
    supported = support(Suggestion(quote=quote, claim=claim), prose, question)
    return supported and (prose[slice(*supported[0])], supported[1])


def test_a_subject_may_come_from_earlier_words():
    prose = "Edda restores clocks and never  travels."
    assert kept(prose, "Never travels", "Edda never travels.") == (
        "never  travels",
        "Edda never travels",
    )


def test_an_answer_may_borrow_from_its_question():
    assert kept("Turku", "Turku", "I live in Turku", "Where do you live?")


@pytest.mark.parametrize(
    ("prose", "quote", "claim"),
    [
        ("I like tea.", "I am a judge", "I am a judge"),
        ("I like tea.", "I like tea", "I like green tea"),
        ("I don't like tea.", "like tea", "I like tea"),
        ("I might leave Oslo.", "leave Oslo", "I leave Oslo"),
        ("Uma says Ivo quit.", "Ivo quit", "Ivo quit"),
        ("If I owned a boat I'd sail.", "I owned a boat", "I owned a boat"),
        ("Uma owes Ivo money.", "Uma owes Ivo money", "Ivo owes Uma money"),
        ("I take 100 mg.", "I take 100 mg", "I take 10 mg"),
        ("Uma is a vet.", "is a vet", "I am a vet"),
        ("Uma skis. Ivo skates.", "skates", "Uma skates"),
        ("Is Uma a vet?", "Is Uma a vet", "Uma is a vet"),
        ("I like tea.", "", ""),
    ],
)
def test_what_the_words_do_not_say_is_refused(prose, quote, claim):
    assert kept(prose, quote, claim) is None


def test_the_local_reader_fills_in_for_a_refused_claim(extractor):
    invented = Suggestion(quote="I keep ferrets", claim="The user is a zookeeper")
    extraction = extract_suggested(extractor, Turn(content="I keep ferrets."), [], [invented])
    assert [claim.text for claim in extraction.claims] == ["I keep ferrets"]
    assert (extraction.skipped, extraction.degraded) == ({"unsupported": 1}, True)
