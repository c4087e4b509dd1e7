import math

import pytest

from memwarden.rules.decay import band_of, relevance


@pytest.mark.parametrize(
    ("store", "weight"), [("core", 1.5), ("semantic", 1.2), ("procedural", 1.0), ("episodic", 0.8)]
)
def test_it_follows_the_formula_and_is_capped(store, weight):
    assert relevance(store, 1, 0) == min(weight, 1)
    assert relevance(store, 3, 60) == pytest.approx(math.exp(-1.8) * 2 * weight)
    assert relevance(store, 1000, 0) == relevance(store, 1000, -5) == 1


def test_the_vault_never_decays():
    assert relevance("vault", 1, 10_000) == 1


def test_the_four_bands():
    scores = (1, 0.5, 0.49, 0.2, 0.19, 0.05, 0.049, 0)
    bands = ["active", "fading", "dormant", "archived"]
    assert [band_of(score) for score in scores] == [band for band in bands for _ in range(2)]
