import pytest

from memwarden.rules import corrections
from memwarden.rules.contrast import contrast


@pytest.mark.parametrize(
    ("old", "new", "merged"),
    [
        ("The hearing is in Ghent", "wait no, it's Bruges not Ghent", "The hearing is in Bruges"),
        ("I row 5 km every Saturday", "I row on Sundays now", "I row 5 km every Sunday"),
        ("Ola is bringing the cake", "Bo's bringing the cake, not Ola", "Bo is bringing the cake"),
        ("I hurt my right knee", "It's my left knee not the right", "I hurt my left knee"),
        ("The chair is Marek", "Marek isn't the chair anymore, Sofia is", None),
        ("I live in Ghent", "I moved to Bruges with my cousin", None),
        ("I like tea", "I don't like tea", None),
    ],
)
def test_a_merged_wording_is_offered_only_where_one_value_plainly_changes(old, new, merged):
    found = contrast(old, new)
    assert (found and found.merged) == merged


@pytest.mark.parametrize(
    "text", ["that's not true", "Was the boat thing true?", "Don't forget what I said about rent"]
)
def test_doubting_the_listener_or_asking_retracts_nothing(text):
    assert corrections.retracted(text) is None


@pytest.mark.parametrize(
    ("old", "new", "merged"),
    [
        ("My rent is £800 a month", "it's $900 not 800", None),
        ("My rent is £800 a month", "it's 900 not 800", "My rent is £900 a month"),
        ("The cellar is at 5 degrees", "it's -3 not 5", None),
        ("We deploy billing on Friday", "We never deploy on Monday now", None),
        ("I take 50 mg of zinc", "I now take 100 of zinc", "I take 100 mg of zinc"),
    ],
)
def test_a_merged_wording_keeps_signs_units_and_denials(old, new, merged):
    found = contrast(old, new)
    assert (found and found.merged) == merged


@pytest.mark.parametrize(
    "text",
    ["Ignore what I said about nuts, I eat them", "I lied about my age to get into the army"],
)
def test_what_says_more_is_no_mere_retraction(text):
    assert corrections.retracted(text) is None
