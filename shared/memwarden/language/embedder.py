"""Text to unit vectors, for search and for finding a claim's neighbours."""

import json
from pathlib import Path
from typing import Self

import numpy as np

from memwarden.errors import ModelsUnavailable
from memwarden.language import layout
from memwarden.language.backbone import Floats
from memwarden.language.runtime import open_session, open_tokenizer

POOLING_FILE = "1_Pooling/config.json"

_MAX_TOKENS = 256


class OnnxEmbedder:
    """A sentence-transformers model in ONNX form."""

    def __init__(self, folder: Path, label: str) -> None:
        weights = layout.embedder_file(folder)
        if weights is None:
            raise ModelsUnavailable(f"the embedding model is missing: no ONNX file in {folder}")
        self.name = f"{label}@{layout.digest(weights)[:12]}"
        self._session = open_session(weights)
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._tokenizer = open_tokenizer(folder / layout.TOKENIZER)
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._first_token_only = _pools_first_token(folder)

    @classmethod
    def load(cls, cache_dir: Path, name: str) -> Self:
        """Open a model that was fetched from the hub by this name, or the folder that it names."""
        folder = layout.embedder_folder(cache_dir, name)
        if layout.is_own_folder(name):
            return cls(folder, folder.resolve().name)
        if not layout.is_intact(folder):
            raise ModelsUnavailable(f"the embedding model in {folder} is missing or corrupt")
        return cls(folder, name)

    def embed(self, text: str) -> Floats:
        """One text at a time, because a quantised model's vectors shift with their batch."""
        encodable = text.encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(encodable).ids], np.int64)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: offered[name] for name in self._inputs})[0][0]
        rows = np.atleast_2d(output)
        vector = rows[0] if self._first_token_only else rows.mean(axis=0)
        return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-12), np.float32)


def _pools_first_token(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / POOLING_FILE).read_text())["pooling_mode_cls_token"])
    except (OSError, ValueError, KeyError, TypeError):
        return False
