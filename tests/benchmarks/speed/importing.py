"""An import through the product, and the same model calls in a bare loop."""

import csv
import io
import itertools
import json
import multiprocessing
import random
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from memwarden.bus.messages import EARLIER_TURNS
from memwarden.language.extractor import LocalExtractor
from memwarden.model.claims import Statement, Turn
from memwarden.runtime.lazy_model import CORES
from memwarden.runtime.settings import Settings
from memwarden_services.classifier.consumer import Models

_SENDERS = {"user": "human", "assistant": "assistant"}
_WARMING = [
    {"role": "user", "content": text}
    for text in ("I live in Porto.", "I live in Leeds.", "Vivo en Cuenca.", "Vivo en Sevilla.")
]
"""Some models load when they are first needed, which years of history pay for once."""


def as_table(turns):
    table = io.StringIO()
    rows = ([turn["speaker"], turn["said_at"], turn["content"]] for turn in turns)
    csv.writer(table).writerows([["speaker", "date", "text"], *rows])
    return "chat.csv", table.getvalue()


def chatbot_history(data, prompts):
    """Whole conversations with chatbots, drawn at random until they hold so many prompts."""
    conversations = defaultdict(list)
    for row in map(json.loads, (data / "real" / "chat.jsonl").read_bytes().splitlines()):
        said = [("assistant", row["before"]), ("user", row["text"])]
        conversations[row["conversation"]] += [{"role": r, "content": c} for r, c in said if c]
    drawn = random.Random(0).sample(list(conversations.values()), len(conversations))
    totals = itertools.accumulate(sum(t["role"] == "user" for t in each) for each in drawn)
    return drawn[: next(n for n, total in enumerate(totals, 1) if total >= prompts)]


def as_export(conversations):
    """As Claude exports them."""
    records = [
        {
            "uuid": f"chat-{number}",
            "created_at": "2025-03-01T10:00:00Z",
            "chat_messages": [
                {"uuid": f"{number}-{place}", "sender": _SENDERS[t["role"]], "text": t["content"]}
                for place, t in enumerate(turns)
            ],
        }
        for number, turns in enumerate(conversations)
    ]
    return "conversations.json", json.dumps(records)


def begin(api, file):
    sent = api.request("POST", "/api/harvest/preview", files={"file": file})
    return sent.raise_for_status().json()["import"]["id"]


def is_running(api, import_id, wait=0):
    found = api.get(f"/api/harvest/imports/{import_id}", wait=wait)["import"]
    return found["status"] == "processing"


def seconds(product, file):
    product.api().ingest(messages=_WARMING)
    api = product.api()
    began = time.perf_counter()
    import_id = begin(api, file)
    while is_running(api, import_id, wait=60):
        pass
    return time.perf_counter() - began


def bare_seconds(conversations):
    """Every core reads all of them at the same time, each in a process of its own."""
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool:
        return 1 / sum(1 / took for took in pool.map(_bare_loop, [conversations] * CORES))


def _bare_loop(conversations):
    settings = Settings()
    reader, models = LocalExtractor.load(settings.cache_dir), Models.load(settings)
    _read_all([_WARMING], reader, models.classifier, models.embedder)
    return _read_all(conversations, reader, models.classifier, models.embedder)


def _read_all(conversations, reader, judge, embedder):
    chats = [[Turn(**turn) for turn in each] for each in conversations]
    turns = [(t, chat[:n][-EARLIER_TURNS:]) for chat in chats for n, t in enumerate(chat)]
    known, vectors = [], np.zeros((20 * len(turns), 384), np.float32)
    began = time.perf_counter()
    for turn, earlier in turns:
        for claim in reader.extract(turn, earlier).claims:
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
            if not judge.assess(claim.text).unchecked:
                judge.compare(statement, nearest)
            known.append(statement)
    return time.perf_counter() - began
