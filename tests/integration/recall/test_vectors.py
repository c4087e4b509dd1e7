import numpy as np
import pytest

from memwarden.db.vectors import VectorIndex
from memwarden.model.lifecycle import ClaimState


@pytest.mark.parametrize("offset", [0, 3])
def test_the_sign_pass_keeps_the_nearest_wherever_a_model_puts_its_vectors(offset):
    dice = np.random.default_rng(1)
    topics = dice.normal(size=(400, 100))
    vectors = (topics.repeat(20, axis=0) + dice.normal(size=(8_000, 100)) + offset).astype("f4")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index = VectorIndex()
    index.apply([], [(n, "w", "m", n, "live", v.tobytes()) for n, v in enumerate(vectors)])
    index.apply([7_999], [(0, "w", "m", 0, "past", vectors[0].tobytes())])
    for number in range(0, 8_000, 421):
        exact = 1 + np.argsort(-(vectors[1:-1] @ vectors[number]))[:5]
        assert list(index.scan("w", "m", vectors[number]).nearest([ClaimState.LIVE], 5)) == [*exact]
