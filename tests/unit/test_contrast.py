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
