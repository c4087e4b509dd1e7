"""The models that say how one statement stands to another."""

import threading
import time
from pathlib import Path

from memwarden.errors import ModelsUnavailable
from memwarden.language import layout
from memwarden.language.backbone import BACKBONES, MAX_TOKENS, Floats
from memwarden.language.runtime import Network, softmax
from memwarden.language.store import fetch_in_a_child
from memwarden.language.tokens import Vocabulary

_RETRY_SECONDS = 60


class PairModel:
    def __init__(self, cache_dir: Path, name: str) -> None:
        self._vocabulary = Vocabulary.load(cache_dir, BACKBONES[name])
        self._network = Network.load(cache_dir, name)

    def shares(self, first: str, second: str) -> Floats:
        """How likely each `PairLabel` is, if `second` is said after `first`."""
        ids = self._vocabulary.pair(first.rstrip(".。 "), second.rstrip(".。 "))
        if len(ids) > MAX_TOKENS:
            ids = [*ids[: MAX_TOKENS - 1], ids[-1]]
        return softmax(self._network.run(ids)[0])


class ForeignPairModel:
    """Four times the size of the English one, so it is fetched only once it is needed."""

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._lock = threading.Lock()
        self._model: PairModel | None = None
        self._retry_at = 0.0

    def shares(self, first: str, second: str) -> Floats:
        with self._lock:
            self._model = self._model or self._load()
        return self._model.shares(first, second)

    def _load(self) -> PairModel:
        if time.monotonic() < self._retry_at:
            raise ModelsUnavailable("the model for other languages could not be fetched just now")
        try:
            fetch_in_a_child(self._cache_dir, layout.LARGE)
            return PairModel(self._cache_dir, layout.FOREIGN_PAIRS)
        finally:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
