"""Claims a second against workers and ledgers, on a three-node cluster from deploy/nats.conf.

Run on Linux: python -m tests.benchmarks.scale_out --data PATH [--runs 1x16 4x64] [--model-ms 125]

A run LxW has L ledgers, which share W workers evenly. A worker is a real process with both stages.
Its models are stand-ins that sleep for each claim, one claim at a time, as one core would take.
"""

import argparse
import asyncio
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import uvloop

from memwarden.bus.connection import Bus
from memwarden.language import languages
from memwarden.language.extractor import LocalExtractor, extract_without_models
from memwarden.model.claims import Traits
from memwarden.runtime.background import keeping_alive
from memwarden.runtime.logs import configure_logging
from memwarden.runtime.settings import load_settings
from memwarden_services.classifier import consumer as classifier
from memwarden_services.extractor import consumer as extractor
from tests.benchmarks.ceiling import cpu_seconds, random_vector
from tests.benchmarks.speed import corpus
from tests.support.cluster import Cluster, Served
from tests.support.waiting import wait_until

RUNS = ["1x1", "1x4", "1x16", "1x64", "2x16", "2x64", "4x16", "4x64"]
WARMING, MEASURING = 12, 20


def serve_workers(count, seconds):
    """Forked, so that they share the memory of what they import."""
    core = threading.Lock()

    def assess(_text):
        with core:
            time.sleep(seconds)
        return Traits(confidence=0.4)

    reader = SimpleNamespace(extract=lambda turn, _earlier: extract_without_models(turn))
    LocalExtractor.load = lambda _cache: reader
    classifier.Models.load = lambda _settings: SimpleNamespace(
        embedder=SimpleNamespace(name="random", embed=random_vector),
        classifier=SimpleNamespace(assess=assess, compare=lambda *_: []),
        themes=SimpleNamespace(of=lambda _vector: []),
    )
    languages.identifier()
    for _ in range(count - 1):
        if not os.fork():
            break
    configure_logging("worker", "error")
    uvloop.run(_work(load_settings()))


async def _work(settings):
    bus = Bus(settings, "worker")
    beats = [*await extractor.attach(bus, settings), *await classifier.attach(bus, settings)]
    async with bus.running(), keeping_alive(beats):
        await asyncio.Event().wait()


def start_ledger(stack, cluster, name, workers, model_ms):
    (folder := cluster.folder / name).mkdir()
    # deploy/nats.conf lets `worker` use the default prefix alone.
    settings = cluster.settings("core") | {"MEMWARDEN_NATS_PREFIX": name}
    product = Served(folder, **settings, MEMWARDEN_LOG_LEVEL="error")
    product.serve(stack)
    options = ["--workers", str(workers), "--model-ms", str(model_ms)]
    group = subprocess.Popen(
        [sys.executable, "-m", __spec__.name, *options], env=product.env, start_new_session=True
    )
    stack.callback(group.wait)
    stack.callback(os.killpg, group.pid, signal.SIGKILL)
    return product


def has_workers(product, count):
    return product.is_ready() and product.api().get("/api/status")["workers"]["classifier"] == count


def through_the_gate(product):
    with closing(sqlite3.connect(product.data_dir / "ledger.db")) as db:
        return db.execute("SELECT count(*) FROM proposals WHERE processed").fetchone()[0]


def idle_seconds():
    return int(Path("/proc/stat").read_text().split()[4]) / os.sysconf("SC_CLK_TCK")


def measure(conversations, ledgers, workers, model_ms):
    """Claims a second; a core's and the cluster's ms for each; and how busy the machine was."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        cluster, each = Cluster(Path(folder)), workers // ledgers
        cluster.start(stack)
        products = [start_ledger(stack, cluster, f"l{n}", each, model_ms) for n in range(ledgers)]
        for product in products:
            wait_until(partial(has_workers, product, each), "the workers", timeout=300)
        for turns in conversations * (1 + each // 32):
            for product in products:
                product.api().submit(messages=turns)

        def reading():
            cores = sum(cpu_seconds(product.process) for product in products)
            nodes = sum(map(cpu_seconds, cluster.nodes.values()))
            return sum(map(through_the_gate, products)), cores, nodes, idle_seconds(), time.time()

        def at_next_claim():
            """Claims come in batches, so both ends of the measured time are where one has come."""
            before = reading()[0]
            wait_until(lambda: reading()[0] > before, "a claim")
            time.sleep(0.2)
            return reading()

        time.sleep(WARMING)
        first = at_next_claim()
        time.sleep(MEASURING)
        claims, cores, nodes, idle, took = (
            b - a for a, b in zip(first, at_next_claim(), strict=True)
        )
    busy = 1 - idle / took / os.cpu_count()
    return claims / took, 1000 * cores / claims, 1000 * nodes / claims, busy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--runs", nargs="+", default=RUNS)
    parser.add_argument("--model-ms", type=int, default=125)
    parser.add_argument("--workers", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.workers:
        return serve_workers(options.workers, options.model_ms / 1000)
    conversations = [corpus.turns_of(sample) for sample in corpus.conversations(options.data)]
    print("| Ledgers | Workers | Claims a second | Of what the workers could do |", end="")
    print(" Core, ms a claim | NATS, ms a claim | Machine busy |\n" + "|---" * 7 + "|")
    for run in options.runs:
        ledgers, workers = map(int, run.split("x"))
        pace, core, nodes, busy = measure(conversations, ledgers, workers, options.model_ms)
        share = pace * options.model_ms / 1000 / workers
        figures = f"{pace:.0f} | {share:.0%} | {core:.1f} | {nodes:.1f} | {busy:.0%}"
        print(f"| {ledgers} | {workers} | {figures} |", flush=True)
    return None


if __name__ == "__main__":
    main()
