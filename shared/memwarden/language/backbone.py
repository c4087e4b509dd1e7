"""The published encoders that the adapters build on, as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from memwarden.language import layout

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]

LAYERS = 12
MAX_TOKENS = 256


@dataclass(frozen=True)
class Backbone:
    name: str
    repository: str
    revision: str
    tokenizer: str
    width: int
    attention_heads: int
    norm_epsilon: float
    relative_positions: bool
    """DeBERTa attends to distances between tokens. BERT adds each token's place to its vector."""
    start_id: int
    mask_id: int

    @property
    def head_width(self) -> int:
        return self.width // self.attention_heads

    @property
    def attention_scale(self) -> float:
        return float((self.head_width * (3 if self.relative_positions else 1)) ** -0.5)


ENGLISH = Backbone(
    layout.ENGLISH,
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    layout.TOKENIZER,
    width=384,
    attention_heads=6,
    norm_epsilon=1e-7,
    relative_positions=True,
    start_id=1,
    mask_id=128_000,
)
MULTILINGUAL = Backbone(
    layout.MULTILINGUAL,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    layout.SENTENCEPIECE,
    width=384,
    attention_heads=12,
    norm_epsilon=1e-12,
    relative_positions=False,
    start_id=0,
    mask_id=250_001,
)
LARGE = Backbone(
    layout.LARGE,
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    layout.TOKENIZER,
    width=768,
    attention_heads=12,
    norm_epsilon=1e-7,
    relative_positions=True,
    start_id=1,
    mask_id=250_101,
)
BACKBONES = {
    adapter: backbone
    for backbone in (ENGLISH, MULTILINGUAL, LARGE)
    for adapter in layout.ADAPTERS_OF[backbone.name]
}
"""Which encoder each adapter was fitted to."""

_POSITION_BUCKETS = 256
_MAX_DISTANCE = 512
_SHORT_NAMES = {
    "deberta.": "",
    "encoder.": "",
    "embeddings.word_embeddings": "words",
    "embeddings.LayerNorm": "words_norm",
    "attention.self.": "",
    "_proj": "",
    "attention.output.dense": "mix",
    "attention.output.LayerNorm": "mix_norm",
    "intermediate.dense": "expand",
    "output.dense": "contract",
    "output.LayerNorm": "contract_norm",
    "pooler.dense": "pooler",
}


def load_weights(backbone: Backbone, path: Path) -> dict[str, Floats]:
    """Read the checkpoint under short names, and add its position tables."""
    weights = {
        _short_name(name): np.asarray(array, np.float32) for name, array in load_file(path).items()
    }
    if not backbone.relative_positions:
        places = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        return weights | {"places": places + weights["embeddings.token_type_embeddings.weight"][0]}
    distances = _distance_embeddings(weights, backbone.norm_epsilon)
    for layer in range(LAYERS):
        for part in ("query", "key"):
            name = f"layer.{layer}.{part}"
            table = distances @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
            by_head = table.reshape(-1, backbone.attention_heads, backbone.head_width)
            weights[f"{name}.positions"] = np.ascontiguousarray(by_head.transpose(1, 2, 0))
    return weights


def with_adapter(published: Weights, adapter: Weights) -> dict[str, Floats]:
    """Add the low-rank updates and the output head. The position tables stay as published."""
    merged = dict(published)
    for name, array in adapter.items():
        if name.endswith(".up"):
            part = name.removesuffix(".up")
            update = array.astype(np.float32) @ adapter[f"{part}.down"].astype(np.float32)
            merged[f"{part}.weight"] = published[f"{part}.weight"] + update
        elif name.startswith("head."):
            merged[name] = array.astype(np.float32)
    return merged


def _short_name(name: str) -> str:
    for long, short in _SHORT_NAMES.items():
        name = name.replace(long, short)
    return name


def _distance_embeddings(weights: Weights, epsilon: float) -> Floats:
    """One row for each distance in `range(-MAX_TOKENS, MAX_TOKENS)`. Far ones share buckets."""
    distance = np.arange(-MAX_TOKENS, MAX_TOKENS)
    exact = _POSITION_BUCKETS // 2
    beyond = np.log(np.maximum(np.abs(distance), exact) / exact)
    far = np.ceil(beyond / np.log((_MAX_DISTANCE - 1) / exact) * (exact - 1)) + exact
    bucket = np.where(np.abs(distance) <= exact, distance, np.sign(distance) * far).astype(int)
    rows = weights["rel_embeddings.weight"][bucket + _POSITION_BUCKETS]
    centred = rows - rows.mean(axis=1, keepdims=True)
    normed = centred / np.sqrt(rows.var(axis=1, keepdims=True) + epsilon)
    return np.asarray(normed * weights["LayerNorm.weight"] + weights["LayerNorm.bias"], np.float32)
