import numpy as np
import pytest

from memwarden.db.vectors import VectorIndex, packed
from memwarden.model.lifecycle import ClaimState

LIVE = [ClaimState.LIVE]


def clustered(offset=0):
    dice = np.random.default_rng(1)
    topics = dice.normal(size=(400, 100))
    vectors = (topics.repeat(20, axis=0) + dice.normal(size=(8_000, 100)) + offset).astype("f4")
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def rows(vectors, numbers, state="live", workspace="w", model="m"):
    return [(workspace, model, n, n, state, packed(vectors[n].tobytes())) for n in numbers]


@pytest.mark.parametrize("offset", [0, 3])
def test_bytes_and_signs_keep_the_nearest_wherever_a_model_puts_its_vectors(offset):
    vectors, index = clustered(offset), VectorIndex()
    for start in range(0, 8_000, 500):
        index.apply([], rows(vectors, range(start, start + 500)))
    index.apply([7_999], rows(vectors, [0], "past"))
    for number in range(0, 8_000, 421):
        found = index.scan("w", "m", vectors[number]).nearest(LIVE, 5)
        exact = vectors @ vectors[number]
        assert not {0, 7_999} & found.keys()
        assert [*found.values()] == pytest.approx(exact[[*found]], abs=0.002)
        assert [*found.values()] == pytest.approx(np.sort(exact[1:-1])[:-6:-1], abs=0.002)


def test_a_claim_is_known_only_to_the_table_that_holds_it():
    vectors, index = clustered(), VectorIndex()
    index.apply([], rows(vectors, [1, 2, 3]) + rows(vectors, [4, 5], workspace="other"))
    index.apply([3, 900], rows(vectors, [2], model="newer"))

    scan = index.scan("w", "m", vectors[1])
    assert scan.cosines([1, 2, 3, 4, 5, 900]).keys() == {1}
    assert scan.nearest(LIVE, 5, among=np.array([2, 4, 900])) == {}
    assert index.has_other_models("w", "newer")
    index.apply([1], [])
    assert not index.has_other_models("w", "newer")
