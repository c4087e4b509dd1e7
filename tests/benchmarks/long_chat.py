"""Evidence recall on a long chat with an assistant: search over turns, over memory, and BM25.

Run: python -m tests.benchmarks.long_chat --data PATH [--split tuning] [--keep FOLDER]

LongMemEval's questions are parted in two by a hash. The evidence of all questions of one half goes
into one workspace, so that each question's turns are hidden among those of the others.
"""

import argparse
import json
import sqlite3
import tempfile
import zlib
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tests.benchmarks.recall import TOP, bm25, ingest, refs_of, report
from tests.support.product import running_product

SPLITS = ("tuning", "held_out")


def half(data, split):
    """Its sessions, and its questions with the refs of their evidence."""
    sessions, questions = {}, []
    for asked in map(json.loads, (data / "questions.jsonl").read_text("utf-8").splitlines()):
        name = asked["question_id"]
        if SPLITS[zlib.crc32(name.encode()) % 2] != split or name.endswith("_abs"):
            continue
        evidence = set()
        for session in asked["evidence_sessions"]:
            day = datetime.strptime(session["date"], "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)
            own = [turn for turn in session["turns"] if turn["role"] == "user"]
            refs = [f"{zlib.crc32(turn['content'].encode()):x}" for turn in own]
            evidence.update(refs)
            sessions[*refs,] = [
                turn | {"ref": ref, "said_at": day.isoformat()}
                for turn, ref in zip(own, refs, strict=True)
            ]
        if evidence:
            questions.append((asked["question"], evidence))
    return list(filter(None, sessions.values())), questions


def measure(api, sessions, questions):
    kept = refs_of(api.memories(limit=1000))
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE turns USING fts5 (ref UNINDEXED, t, tokenize = porter)")
        turns = {turn["ref"]: turn["content"] for session in sessions for turn in session}
        index.executemany("INSERT INTO turns VALUES (?, ?)", turns.items())
        for question, evidence in questions:
            said = api.get("/api/said", q=question, limit=TOP)
            assert not said["degraded"], "the embedding model is missing, or still indexing"
            memories = api.get("/api/search", q=question, limit=TOP, peek=True)["items"]
            found = [turn["ref"] for turn in said["items"]], refs_of(memories)[:TOP]
            every = (*found, bm25(index, question), kept)
            yield [len(evidence & set(refs)) / len(evidence) for refs in every]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="LongMemEval's folder")
    parser.add_argument("--split", choices=SPLITS, default="held_out")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the ingested data here")
    options = parser.parse_args()
    sessions, questions = half(options.data, options.split)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        with running_product(folder, MEMWARDEN_RATE_LIMIT=0) as product:
            ingest(api := product.api(options.split), sessions)
            print("half | questions | said | memory | BM25 on raw turns | evidence with a memory")
            report(options.split, list(measure(api, sessions, questions)))


if __name__ == "__main__":
    main()
