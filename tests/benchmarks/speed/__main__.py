"""memwarden beside mem0, in one run, with the same embedder and data.

    python -m tests.benchmarks.speed --data PATH [--keep FOLDER] [--sizes 10000 100000]

PATH holds `locomo/conversations.json`. With --keep, vectors, filled ledgers and mem0's
environment are reused. `docs/measurements.md` describes each measure.
"""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from tests.benchmarks.speed import corpus, importing, peer, seeding
from tests.benchmarks.speed.probes import Probe, memory_of, percentile
from tests.support.product import Product

ROOT = Path(__file__).parents[3]
ROUNDS = 100
IMPORTED_MESSAGES = 5_000


def run_peer(folder, store, size):
    python = folder / "peer" / "bin" / "python"
    if not python.exists():
        uv = ROOT / ".tools" / "bin" / "uv"
        subprocess.run([uv, "venv", "-q", "-p", sys.executable, folder / "peer"], check=True)
        install = [uv, "pip", "install", "-q", "--compile-bytecode", "-p", python]
        subprocess.run([*install, *peer.REQUIREMENTS], check=True)
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "shared")])}
    command = [python, "-m", peer.__name__, folder, store, str(size)]
    began = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        started = time.perf_counter() - began
        return {"start": started, **json.loads(process.stdout.readline())}


@contextmanager
def product_on(ledger, folder):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        product = Product(scratch, MEMWARDEN_UPKEEP_HOURS=0)
        product.data_dir.mkdir()
        shutil.copy(ledger, product.data_dir / "ledger.db")
        try:
            product.start()
            yield product
        finally:
            product.stop()


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def at_rest(product, listing):
    probe, queries, fresh = Probe(product), listing["queries"], listing["fresh"]
    for query in queries[-10:]:
        probe.search(query)
    rounds = [probe.round(*pair) for pair in zip(fresh[:ROUNDS], queries, strict=False)]
    searches = [probe.search(query) for query in queries[: peer.SAMPLES]]
    probe.submit({"claims": [{"text": text, "confidence": 0.9} for text in fresh[-120:]]})
    return {
        "rounds": rounds,
        "search": median(searches),
        "page": median(probe.call("GET", "/api/mrq/pending")[0] for _ in range(20)),
        "memory": memory_of(product),
    }


def under_import(product, listing, samples):
    """The import goes into the very workspace that the person is using."""
    api, probe = product.api("default"), Probe(product)
    turns = itertools.cycle(turn for sample in samples for turn in corpus.turns_of(sample))
    # A second pass over the conversations has other speakers, or it would be skipped as known.
    numbered = [
        turn | {"speaker": turn["speaker"] + "a" * (number // 2_500)}
        for number, turn in zip(range(IMPORTED_MESSAGES), turns, strict=False)
    ]
    import_id = importing.begin(api, numbered)
    pairs = zip(listing["fresh"][ROUNDS : 2 * ROUNDS], listing["queries"], strict=False)
    rounds = [probe.round(*pair) for pair in pairs]
    assert importing.is_running(api, import_id), "the import ended before the measuring did"
    return rounds


def starts(product):
    command = median(
        timed(lambda: product.run("pending", "--token", product.token).check_returncode())
        for _ in range(9)
    )
    restarts = []
    for _ in range(3):
        product.stop()
        restarts.append(timed(product.start))
    return median(restarts), command


def row(measure, ours, other, limit, unit="ms", *, at_least=False):
    scale, ratio = 1000 if unit == "ms" else 1, ours / other
    met = ratio >= limit if at_least else ratio <= limit
    print(
        f"| {measure} | {ours * scale:,.1f} {unit} | {other * scale:,.1f} {unit} | {ratio:.2f} "
        f"| {'≥' if at_least else '≤'} {limit} | {'met' if met else 'missed'} |",
        flush=True,
    )


def measure(data, folder, small, large):
    corpus.build(data, folder, large)
    ledgers, (listing, _) = seeding.seeded(folder, [small, large]), corpus.load(folder)
    samples = corpus.conversations(data)
    qdrant, faiss = run_peer(folder, "qdrant", small), run_peer(folder, "faiss", large)
    peer_start = median(run_peer(folder, "qdrant", 0)["start"] for _ in range(3))
    conversation = corpus.turns_of(samples[0])
    with product_on(ledgers[large], folder) as product:
        big = at_rest(product, listing)
    with product_on(ledgers[small], folder) as product:
        base = at_rest(product, listing)
        start, command = starts(product)
        pace = importing.turns_a_second(product.api(), conversation)
        busy = under_import(product, listing, samples)
    idle = base["rounds"]

    print("| Measure | memwarden | Compared with | Ratio | Target | |\n|---|---|---|---|---|---|")
    row("Acknowledgement, p50; mem0's add", percentile(idle, "acknowledge", 50), qdrant["add"], 0.5)
    row(f"Search at {small:,}, p50; mem0 on Qdrant", base["search"], qdrant["search"], 0.1)
    row(f"Search at {large:,}, p50; mem0 on faiss", big["search"], faiss["search"], 1)
    row(f"Search at {large:,}, p50; ours at {small:,}", big["search"], base["search"], 3)
    for name, label, limit in (
        ("acknowledge", "Acknowledgement", 3),
        ("decide", "Decision", 3),
        ("search", "Search", 3),
        ("queue", "Reaching the queue", 5),
    ):
        during, before = percentile(busy, name, 95), percentile(idle, name, 95)
        row(f"{label} during an import, p95; idle", during, before, limit)
    bare = importing.bare_turns_a_second(conversation)
    row("Import; the bare loop", pace, bare, 0.7, "turns/s", at_least=True)
    classify = [percentile(each["rounds"], "queue", 50) for each in (big, base)]
    row(f"Classifying a claim at {large:,}, p50; at {small:,}", *classify, 2)
    row(f"First page of the queue at {large:,}; at {small:,}", big["page"], base["page"], 2)
    row(f"Memory at {large:,}; the limit", big["memory"] / 1e6, 1500, 1, "MB")
    row("Warm start to ready; mem0's start", start, peer_start, 2, "s")
    row("A client command; mem0's start", command, peer_start, 0.2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        measure(arguments.data, folder, *arguments.sizes)


if __name__ == "__main__":
    main()
