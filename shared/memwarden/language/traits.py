"""From the tagger's shares to a claim's sensitivity, confidence and reasoning."""

from math import prod
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file

from memwarden.language import layout
from memwarden.language.backbone import Floats
from memwarden.language.bridge import BridgedEmbedder
from memwarden.language.labels import Weight
from memwarden.language.runtime import softmax
from memwarden.language.tagger import Tags
from memwarden.model.claims import ClaimKind, Sensitivity

# Far below even: a false flag costs a glance, and a missed one breaks the promise of review.
MIN_SENSITIVE_ODDS = 0.012
# Lower still for what would commit by itself, since no person would see it first.
MIN_SENSITIVE_ODDS_IN_PASSING = 0.006
MIN_SCREENED_SHARE = 0.3

_KINDS = {
    ClaimKind.FACT: "a fact",
    ClaimKind.PREFERENCE: "a preference",
    ClaimKind.EVENT: "something that happened",
    ClaimKind.PLAN: "a plan",
    ClaimKind.DECISION: "a decision",
    ClaimKind.CONVENTION: "a rule that is kept",
    ClaimKind.PATTERN: "a habit or a way of working",
    ClaimKind.INSIGHT: "a lesson learned",
    ClaimKind.INSTRUCTION: "a standing instruction",
}
_WEIGHTS = {
    Weight.LASTING: "stated plainly and likely to last",
    Weight.PASSING: "likely to matter only for a while",
    Weight.HEDGED: "hedged or second-hand",
}
_SENSITIVITIES = {
    Sensitivity.IDENTITY: "It touches who someone is: beliefs, work, home or a life event.",
    Sensitivity.RELATIONSHIP: "It touches a close relationship.",
    Sensitivity.INTENT: "It tells of a plan that could change a life.",
    Sensitivity.PRIVATE: "It is private: health, sex, drugs, crime, money, a job hunt or a key.",
}


class Topics:
    """A second opinion on sensitivity, from what a claim is about rather than how it is built.

    The tagger has met few illnesses, faiths and trades. A sentence embedding puts "kippah" beside
    "hijab", so a small network on top of one covers many that it has not met.
    """

    def __init__(self, embedder: BridgedEmbedder) -> None:
        self.embedder = embedder
        adapter = load_file(layout.adapter_path(layout.TOPICS))
        self._weights: dict[str, Floats] = {
            name: array.astype(np.float32) for name, array in adapter.items()
        }

    @classmethod
    def load(cls, cache_dir: Path) -> Self:
        """It was fitted to one embedding model, whichever the owner has chosen for search."""
        return cls(BridgedEmbedder(cache_dir))

    def shares(self, text: str) -> dict[Sensitivity, float]:
        weights = self._weights
        hidden = weights["hidden.weight"] @ self.embedder.embed(text) + weights["hidden.bias"]
        logits = weights["output.weight"] @ np.maximum(hidden, 0) + weights["output.bias"]
        return dict(zip(Sensitivity, map(float, softmax(logits)), strict=True))


def sensitivity_of(
    tags: Tags, by_topic: dict[Sensitivity, float], screened: Tags | None = None
) -> Sensitivity:
    """The two models' odds that the claim is sensitive at all are multiplied.

    What would commit by itself can also be held by the screen, which read it in its message.
    """
    by_tags = tags.shares(Sensitivity)
    harmless = by_tags[Sensitivity.NONE], by_topic[Sensitivity.NONE]
    lasts = weight_of(tags) is Weight.LASTING
    least = MIN_SENSITIVE_ODDS if lasts else MIN_SENSITIVE_ODDS_IN_PASSING
    if prod(1 - share for share in harmless) < least * prod(harmless):
        return screened_sensitivity(screened) if screened and not lasts else Sensitivity.NONE
    return max(_SENSITIVITIES, key=lambda kind: by_tags[kind] * by_topic[kind])


def screened_sensitivity(screened: Tags) -> Sensitivity:
    shares = screened.shares(Sensitivity)
    if 1 - shares.pop(Sensitivity.NONE) < MIN_SCREENED_SHARE:
        return Sensitivity.NONE
    return max(shares, key=shares.__getitem__)


def weight_of(tags: Tags) -> Weight:
    shares = tags.shares(Weight)
    if shares.pop(Weight.LASTING) >= 0.5:
        return Weight.LASTING
    return max(shares, key=shares.__getitem__)


def confidence_of(tags: Tags) -> float:
    """From 0.6 to 0.95 if the claim is more likely lasting than not, else from 0.3 to 0.59."""
    lasting, weight = tags.shares(Weight)[Weight.LASTING], weight_of(tags)
    if weight is Weight.LASTING:
        return round(0.6 + 0.7 * (lasting - 0.5), 2)
    floor = 0.3 if weight is Weight.HEDGED else 0.4
    return round(floor + (0.59 - floor) * 2 * lasting, 2)


def reasoning_of(tags: Tags, sensitivity: Sensitivity, note: str | None) -> str:
    """Why the claim was kept and weighed as it was, and what was added to the speaker's words."""
    reading = f"Reads as {_KINDS[tags.best(ClaimKind)]}, {_WEIGHTS[weight_of(tags)]}."
    return " ".join(filter(None, (reading, _SENSITIVITIES.get(sensitivity), note)))
