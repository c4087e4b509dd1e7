"""One space of vectors for every language.

English is embedded by a small English model, which is three times as quick as the multilingual one
and answers questions better. Other text goes through the multilingual encoder, which was taught to
give the vector that the English model would give its translation.
"""

from functools import cached_property
from pathlib import Path

import numpy as np

from memwarden.language import layout
from memwarden.language.backbone import MULTILINGUAL, Floats
from memwarden.language.embedder import OnnxEmbedder
from memwarden.language.languages import is_english
from memwarden.language.protocols import Embedder
from memwarden.language.runtime import Network
from memwarden.language.tokens import Vocabulary

CROWDING = 0.1
"""How much higher the cosine of unrelated texts is when they come over the bridge."""


class BridgedEmbedder:
    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._english = OnnxEmbedder.load(cache_dir, layout.ENGLISH_EMBEDDER)
        # The name stands for the space, so English memories keep the vectors that they have.
        self.name = self._english.name

    def embed(self, text: str) -> Floats:
        if is_english(text):
            return self._english.embed(text)
        ids = Vocabulary.load(self._cache_dir, MULTILINGUAL).alone(text)
        vector = self._network.run(ids).mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    @cached_property
    def _network(self) -> Network:
        return Network.load(self._cache_dir, layout.BRIDGE)


def open_embedder(cache_dir: Path, name: str) -> Embedder:
    """A model of the owner's choice reads every language by itself, as well as it can."""
    if name == layout.ENGLISH_EMBEDDER:
        return BridgedEmbedder(cache_dir)
    return OnnxEmbedder.load(cache_dir, name)
