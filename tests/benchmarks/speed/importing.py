"""An import through the product, and the same model calls in a bare loop."""

import csv
import io
import itertools
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from memwarden.language.classifier import LocalClassifier
from memwarden.language.extractor import LocalExtractor
from memwarden.model.claims import Statement, Turn
from memwarden.runtime.lazy_model import CORES
from memwarden.runtime.settings import Settings
from tests.benchmarks.speed.corpus import load_embedder


def begin(api, turns):
    table = io.StringIO()
    rows = ([turn["speaker"], turn["said_at"], turn["content"]] for turn in turns)
    csv.writer(table).writerows([["speaker", "date", "text"], *rows])
    sent = api.request(
        "POST", "/api/harvest/preview", files={"file": ("chat.csv", table.getvalue())}
    )
    return sent.raise_for_status().json()["import"]["id"]


def is_running(api, import_id, wait=0):
    found = api.get(f"/api/harvest/imports/{import_id}", wait=wait)["import"]
    return found["status"] == "processing"


def turns_a_second(api, turns):
    began = time.perf_counter()
    import_id = begin(api, turns)
    while is_running(api, import_id, wait=60):
        pass
    return len(turns) / (time.perf_counter() - began)


def bare_turns_a_second(turns):
    """Every core reads the whole conversation at the same time, each in a process of its own."""
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool:
        return sum(pool.map(_bare_loop, [turns] * CORES))


def _bare_loop(turns):
    cache = Settings().cache_dir
    reader, judge, embedder = (
        LocalExtractor.load(cache),
        LocalClassifier.load(cache),
        load_embedder(),
    )
    known, vectors = [], np.zeros((20 * len(turns), 384), np.float32)
    began = time.perf_counter()
    for previous, turn in itertools.pairwise([None, *(Turn(**turn) for turn in turns)]):
        for claim in reader.extract(turn, [previous] if previous else []).claims:
            vectors[len(known)] = vector = embedder.embed(claim.text)
            scores = vectors[: len(known)] @ vector
            nearest = [
                known[place].model_copy(update={"similarity": float(scores[place])})
                for place in np.argsort(-scores)[:48]
            ]
            statement = Statement(
                id=str(len(known)),
                text=claim.text,
                speaker=turn.speaker,
                kind=claim.kind,
                said_at=turn.said_at,
                temporal_context=claim.temporal_context,
            )
            judge.assess(claim.text)
            judge.compare(statement, nearest)
            known.append(statement)
    return len(turns) / (time.perf_counter() - began)
