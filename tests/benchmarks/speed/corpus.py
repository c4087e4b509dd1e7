"""The texts, vectors and queries that both systems are given."""

import json
import random
import re

import numpy as np

from memwarden.language.embedder import OnnxEmbedder
from memwarden.runtime.settings import Settings
from tests.benchmarks.recall import questions_of, sessions_of

FRESH = 2_000
"""Texts beyond those that are stored, to be added while measuring."""


def load_embedder():
    settings = Settings()
    return OnnxEmbedder.load(settings.cache_dir, settings.embedding_model)


def conversations(data):
    return json.loads((data / "locomo" / "conversations.json").read_text())


def turns_of(sample):
    return [turn for session in sessions_of(sample) for turn in session]


def build(data, folder, size):
    """Write `corpus.json` and `vectors.npy`, unless the folder has them for this size."""
    listing, matrix = folder / "corpus.json", folder / "vectors.npy"
    if matrix.exists() and len(np.load(matrix, mmap_mode="r")) == size:
        return
    samples = conversations(data)
    texts = _recombined([turn["content"] for s in samples for turn in turns_of(s)], size + FRESH)
    queries = [question for sample in samples for question, _, _ in questions_of(sample)]
    random.Random(0).shuffle(queries)
    listing.write_text(
        json.dumps({"texts": texts[:size], "fresh": texts[size:], "queries": queries})
    )
    embedder = load_embedder()
    np.save(matrix, np.stack([embedder.embed(text) for text in texts[:size]]))


def load(folder):
    return json.loads((folder / "corpus.json").read_text()), np.load(folder / "vectors.npy")


def _recombined(turns, count):
    """Half of one sentence and half of another: distinct texts with real word frequencies."""
    sentences = (each.split() for turn in turns for each in re.split(r"(?<=[.!?]) ", turn))
    usable = [words for words in sentences if 7 <= len(words) <= 24 and words[-1][-1] != "?"]
    chance, texts = random.Random(0), {}
    while len(texts) < count:
        first, second = chance.sample(usable, 2)
        texts[" ".join(first[: len(first) // 2] + second[len(second) // 2 :])] = None
    return list(texts)
