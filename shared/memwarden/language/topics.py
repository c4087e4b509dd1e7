"""A second opinion on sensitivity, from what a claim is about rather than how it is built.

The tagger reads grammar well but has met few illnesses, faiths and trades. A sentence embedding
puts "kippah" beside "hijab", so a small network on top of one covers many that it has not met.
"""

from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file

from memwarden.language import layout
from memwarden.language.backbone import Floats
from memwarden.language.embedder import Embedder
from memwarden.language.runtime import softmax
from memwarden.model.claims import Sensitivity


class Topics:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        adapter = load_file(layout.adapter_path(layout.TOPICS))
        self._weights: dict[str, Floats] = {
            name: array.astype(np.float32) for name, array in adapter.items()
        }

    @classmethod
    def load(cls, cache_dir: Path) -> Self:
        """It was fitted to one embedding model, whichever the owner has chosen for search."""
        return cls(Embedder.load(cache_dir, layout.TOPIC_EMBEDDER))

    def shares(self, text: str) -> dict[Sensitivity, float]:
        weights = self._weights
        hidden = weights["hidden.weight"] @ self.embedder.embed(text) + weights["hidden.bias"]
        logits = weights["output.weight"] @ np.maximum(hidden, 0) + weights["output.bias"]
        return dict(zip(Sensitivity, map(float, softmax(logits)), strict=False))
