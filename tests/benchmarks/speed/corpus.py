"""The texts, vectors and queries that both systems are given."""

import json
import random
import re
from functools import cache

import numpy as np

from memwarden.language.embedder import OnnxEmbedder
from memwarden.runtime.settings import Settings
from tests.benchmarks.recall import questions_of, sessions_of

FRESH = 2_000
"""Texts beyond those that are stored, to be added while measuring."""
EMBEDDED = 10_000
"""Each later text gets the mean of its halves' vectors, which spares half an hour a million."""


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
    if listing.exists() and len(np.load(matrix, mmap_mode="r")) >= size:
        return
    samples, embedder = conversations(data), load_embedder()
    halves = _recombined([turn["content"] for s in samples for turn in turns_of(s)], size + FRESH)
    texts = [" ".join(pair) for pair in halves]
    vectors = np.lib.format.open_memmap(matrix, "w+", np.float32, (size, len(embedder.embed(""))))
    embed = cache(embedder.embed)
    for number, pair in enumerate(halves[FRESH:]):
        vector = embed(" ".join(pair)) if number < EMBEDDED else embed(pair[0]) + embed(pair[1])
        vectors[number] = vector / np.linalg.norm(vector)
    queries = [question for sample in samples for question, _, _ in questions_of(sample)]
    random.Random(0).shuffle(queries)
    listing.write_text(
        json.dumps({"texts": texts[FRESH:], "fresh": texts[:FRESH], "queries": queries})
    )


def load(folder):
    listing = json.loads((folder / "corpus.json").read_text())
    return listing, np.load(folder / "vectors.npy", mmap_mode="r")


def _recombined(turns, count):
    """Half of one sentence and half of another: distinct texts with real word frequencies."""
    sentences = (each.split() for turn in turns for each in re.split(r"(?<=[.!?]) ", turn))
    usable = [words for words in sentences if 7 <= len(words) <= 24 and words[-1][-1] != "?"]
    heads = [" ".join(words[: len(words) // 2]) for words in usable]
    tails = [" ".join(words[len(words) // 2 :]) for words in usable]
    chance, pairs = random.Random(0), {}
    while len(pairs) < count:
        pair = chance.choice(heads), chance.choice(tails)
        pairs[" ".join(pair)] = pair
    return list(pairs.values())
