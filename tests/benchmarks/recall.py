"""Evidence recall@10 on LoCoMo through the whole pipeline, beside BM25 over the raw turns.

Run: python -m tests.benchmarks.recall --data PATH [--only ID ...] [--keep FOLDER]

With --keep, a conversation that the folder already holds is not ingested again.
"""

import argparse
import json
import re
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from memwarden.rules.words import content_words
from tests.support.product import running_product

TOP = 10
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


def sessions_of(sample):
    talk = sample["conversation"]
    for name, turns in talk.items():
        if re.fullmatch(r"session_\d+", name):
            said_at = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(
                tzinfo=UTC
            )
            yield [
                {
                    "role": "user",
                    "content": turn["text"],
                    "speaker": turn["speaker"],
                    "said_at": said_at.isoformat(),
                    "ref": turn["dia_id"],
                }
                for turn in turns
            ]


def questions_of(sample):
    """Each question of categories 1 to 4 with those of its evidence turns that exist."""
    refs = {turn["ref"] for session in sessions_of(sample) for turn in session}
    for asked in sample["qa"]:
        if asked["category"] in CATEGORIES and (evidence := refs & set(asked["evidence"])):
            yield asked["question"], asked["category"], evidence


def ingest(api, sessions):
    for number, session in enumerate(sessions):
        sent = api.request(
            "POST",
            "/api/ingest",
            json={"messages": session},
            headers={"Idempotency-Key": f"session-{number}"},
        )
        path = f"/api/ingests/{sent.raise_for_status().json()['ingest']['id']}"
        while (status := api.get(path, wait=60)["ingest"]["status"]) != "done":
            assert status != "failed", api.get(path)
    approve_all(api)


def approve_all(api):
    while waiting := api.get("/api/mrq/pending", limit=100)["items"]:
        ids = [proposal["id"] for proposal in waiting]
        done = api.post("/api/mrq/batch", {"decision": "APPROVE", "proposal_ids": ids})
        assert any(result["success"] for result in done["results"]), done


def refs_of(memories):
    return list(dict.fromkeys(source["ref"] for each in memories for source in each["sources"]))


def raw_index(sample):
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE turns USING fts5 (ref UNINDEXED, text, tokenize = porter)")
    for session in sessions_of(sample):
        rows = [(turn["ref"], f"{turn['speaker']}: {turn['content']}") for turn in session]
        index.executemany("INSERT INTO turns VALUES (?, ?)", rows)
    return index


def bm25(index, question):
    words = " OR ".join(f'"{word}"' for word in content_words(question)) or '""'
    found = index.execute(f"SELECT ref FROM turns(?) ORDER BY rank LIMIT {TOP}", [words])
    return [ref for (ref,) in found]


def measure(api, sample):
    """For each question: its category, and the share of its evidence that each method has."""
    kept = refs_of(api.memories(limit=1000))
    with closing(raw_index(sample)) as index:
        for question, category, evidence in questions_of(sample):
            answer = api.get("/api/search", q=question, limit=TOP, peek=True)
            assert not answer["degraded"], "the embedding model is missing, or still indexing"
            said = [turn["ref"] for turn in api.get("/api/said", q=question, limit=TOP)["items"]]
            found = (said, refs_of(answer["items"])[:TOP], bm25(index, question), kept)
            yield category, [len(evidence & set(refs)) / len(evidence) for refs in found]


def report(name, rows):
    figures = " | ".join(f"{mean(column):.3f}" for column in zip(*rows, strict=True))
    print(f"{name} | {len(rows)} | {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="LoCoMo's JSON, or its folder")
    parser.add_argument("--only", nargs="+", metavar="ID", help="the sample_ids to measure")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the ingested data here")
    options = parser.parse_args()
    file = next(options.data.glob("*.json")) if options.data.is_dir() else options.data
    samples = json.loads(file.read_text(encoding="utf-8"))
    samples = [each for each in samples if not options.only or each["sample_id"] in options.only]
    by_category = defaultdict(list)
    print("conversation | questions | said | memory | BM25 on raw turns | evidence with a memory")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        with running_product(folder, MEMWARDEN_RATE_LIMIT=0) as product:
            for sample in samples:
                api = product.api(sample["sample_id"])
                ingest(api, sessions_of(sample))
                measured = list(measure(api, sample))
                report(sample["sample_id"], [shares for _, shares in measured])
                for category, shares in measured:
                    by_category[category].append(shares)
    for category, rows in sorted(by_category.items()):
        report(CATEGORIES[category], rows)
    report("all", [shares for rows in by_category.values() for shares in rows])


if __name__ == "__main__":
    main()
