"""Search, memory and starting, from an empty ledger to one with a million memories.

    python -m tests.benchmarks.speed.searching --data PATH [--keep FOLDER]

PATH holds `locomo/conversations.json`. With --keep, vectors, filled ledgers and mem0's
environment are reused. `docs/measurements.md` describes each measure.
"""

import argparse
import asyncio
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median

import numpy as np

from memwarden.model.lifecycle import ClaimState
from memwarden_services.launcher.core import open_ledger
from tests.benchmarks.speed import corpus, peer, seeding
from tests.benchmarks.speed.probes import Probe, memory_of, product_on, timed

QUERIES, STARTS, COMMANDS = 200, 3, 15


def search_times(products, queries, warming):
    """Each query goes to every product in turn, so that a busy moment slows all alike."""
    probes = [Probe(product) for product in products]
    for query in warming:
        for probe in probes:
            probe.search(query)
    return list(
        zip(*([p.search(query) for p in probes] for query in queries[:QUERIES]), strict=True)
    )


def restart(product):
    product.stop()
    return timed(product.start)


def command_and_bare(product):
    def command():
        product.run("pending", "--token", product.token).check_returncode()

    def bare():
        subprocess.run([sys.executable, "-c", "pass"], check=True, capture_output=True)

    return map(median, zip(*((timed(command), timed(bare)) for _ in range(COMMANDS)), strict=True))


async def share_found(path, vectors, queries):
    """Of each query's ten closest by exact cosine, how many are among the index's forty."""
    embedder = corpus.load_embedder()
    asked = np.stack([embedder.embed(query) for query in queries[:QUERIES]])
    async with open_ledger(path) as ledger:
        with ledger.snapshot() as db:
            scans = (db.index.scan("default", embedder.name, each) for each in asked)
            found = [scan.nearest([ClaimState.LIVE, ClaimState.WAITING], 40) for scan in scans]
    exact = (np.argpartition(-cosines, 10)[:10] + 1 for cosines in asked @ vectors.T)
    return fmean(n in near for near, best in zip(found, exact, strict=True) for n in best)


def row(measure, ours, other, unit="ms"):
    scale = 1000 if unit == "ms" else 1
    figures = f"{ours * scale:,.1f} {unit} | {other * scale:,.1f} {unit} | {ours / other:.3g}"
    print(f"| {measure} | {figures} |", flush=True)


def measure(data, folder, sizes):
    small, middle, large = sizes
    corpus.build(data, folder, large)
    ledgers, (listing, vectors) = seeding.seeded(folder, sizes), corpus.load(folder)
    queries = listing["queries"]
    print("| Measure | memwarden | Compared with | Ratio |\n|---|---|---|---|")
    with ExitStack() as stack:
        products = [stack.enter_context(product_on(ledgers[size], folder)) for size in sizes]
        (alone,) = search_times(products[:1], queries[: peer.SAMPLES], queries[-20:])
        qdrant = peer.run(folder, "qdrant", small)["search"]
        row(f"Search at {small:,}, p50; mem0 on Qdrant", median(alone), qdrant)
        first, second, third = search_times(products, queries[peer.SAMPLES :], queries[-20:])
        row(f"Search at {middle:,}, p50; at {small:,}", median(second), median(first))
        for share in (50, 95):
            times = (np.percentile(each, share) for each in (third, second))
            row(f"Search at {large:,}, p{share}; at {middle:,}", *times)
        less, more = (memory_of(product) / 1e6 for product in products[1:])
        row(f"Memory at {large:,}; at {middle:,}", more, less, "MB")
        row("`memwarden pending`; a bare Python start", *command_and_bare(products[0]))
        empty = stack.enter_context(product_on(None, folder))
        starts = [(restart(products[-1]), restart(empty)) for _ in range(STARTS)]
        row(f"Warm start at {large:,}; when empty", *map(median, zip(*starts, strict=True)), "s")
    print(f"\nEach further 100,000 memories take {(more - less) / (large - middle) * 1e5:.0f} MB.")
    for size in sizes:
        share = asyncio.run(share_found(ledgers[size], vectors[:size], queries))
        print(f"Of the ten closest vectors among {size:,}, the index finds {share:.1%}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--sizes", type=int, nargs=3, default=[10_000, 100_000, 1_000_000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        measure(arguments.data, folder, arguments.sizes)


if __name__ == "__main__":
    main()
