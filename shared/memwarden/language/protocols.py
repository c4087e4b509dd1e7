"""What the services ask of the models. Whatever has these methods can take a model's place."""

from collections.abc import Hashable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from memwarden.model.base import Span
from memwarden.model.claims import Claim, Extraction, Finding, Statement, Traits, Turn


class Embedder(Hashable, Protocol):
    name: str
    """Identifies the weights: vectors may be compared only if they were made under one name."""

    def embed(self, text: str) -> NDArray[np.float32]:
        """A unit vector."""


class ClaimExtractor(Protocol):
    def extract(self, turn: Turn, earlier: Sequence[Turn] = ()) -> Extraction:
        """The claims in a turn. `earlier` are the turns just before it. It never raises."""

    def describe(self, turn: Turn, span: Span, text: str | None = None) -> Claim:
        """Weigh a claim that was cut elsewhere. `text` is its wording, if not the span's own."""


class ClaimClassifier(Protocol):
    def assess(self, text: str) -> Traits:
        """What a claim's own words tell about its risk."""

    def compare(self, claim: Statement, neighbours: list[Statement]) -> list[Finding]:
        """Which of the neighbours the claim repeats, refines or conflicts with, likeliest first.

        Raises `ModelsUnavailable` if they need a model that cannot be fetched.
        """
