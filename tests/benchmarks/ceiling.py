"""How many claims one ledger can take, and so how many worker cores it can feed.

Run on Linux: python -m tests.benchmarks.ceiling --data PATH [--keep FOLDER]

One LoCoMo conversation goes through real processes twice: with the models, to see what a claim
costs the workers, and with stand-ins that answer at once, to see what the core can take. The
earlier release takes turns with this one on the stand-ins, with its own copy of this file.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

from memwarden.language.classifier import LocalClassifier
from memwarden.language.embedder import OnnxEmbedder
from memwarden.language.extractor import LocalExtractor, extract_without_models
from memwarden.model.claims import Traits
from memwarden.runtime.settings import load_settings
from memwarden_services.launcher.processes import serve
from tests.benchmarks.release import Release
from tests.benchmarks.speed import corpus
from tests.support.nats import nats_server
from tests.support.product import COMMAND, Product
from tests.support.waiting import wait_until

STAGES = ("core", "extractor", "classifier")
ROUNDS = 3


def random_vector(text):
    vector = np.random.default_rng(zlib.crc32(text.encode())).standard_normal(384, np.float32)
    return vector / np.linalg.norm(vector)


def serve_without_models(stage):
    LocalExtractor.extract = lambda _self, turn, _previous: extract_without_models(turn)
    LocalClassifier.assess = lambda *_: Traits(confidence=0.4)
    LocalClassifier.compare = lambda *_: []
    OnnxEmbedder.embed = lambda _self, text: random_vector(text)
    serve(stage, load_settings())


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(turns, *, with_models):
    """Claims a second, and for each process its milliseconds of processor time a claim."""
    real, stand_in = [*COMMAND, "serve"], [sys.executable, "-m", __spec__.name, "--stand-in"]
    with tempfile.TemporaryDirectory() as folder, nats_server(Path(folder)) as server:
        product = Product(folder, MEMWARDEN_NATS_URL=server.url, MEMWARDEN_LOG_LEVEL="error")
        running = {
            stage: subprocess.Popen(
                [*(real if with_models or stage == "core" else stand_in), stage], env=product.env
            )
            for stage in STAGES
        }
        try:
            wait_until(product.is_ready, "the processes", timeout=120)
            api, began = product.api(), time.perf_counter()
            before = {stage: cpu_seconds(process) for stage, process in running.items()}
            ingest_id = api.submit(messages=turns)
            while api.get("/api/status")["backlog"]:
                time.sleep(0.25)
            took = time.perf_counter() - began
            spent = {stage: cpu_seconds(running[stage]) - before[stage] for stage in STAGES}
            claims = len(api.finished(ingest_id)["proposals"])
        finally:
            for process in running.values():
                process.kill()
                process.wait()
    return claims / took, {stage: 1000 * seconds / claims for stage, seconds in spent.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--stand-in", choices=STAGES[1:], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.stand_in:
        return serve_without_models(options.stand_in)
    turns = corpus.turns_of(corpus.conversations(options.data)[0])
    with tempfile.TemporaryDirectory() as scratch:
        release = Release((options.keep or Path(scratch)).resolve())
        with release.running(Path(scratch)):
            print("The earlier release has its models.")
        before, now = [], []
        for _ in range(ROUNDS):
            before.append(release.call(__spec__.name, "measure", turns, with_models=False))
            now.append(measure(turns, with_models=False))
    results = {
        "The models": measure(turns, with_models=True),
        "Stand-ins": sorted(now)[ROUNDS // 2],
        "Stand-ins, in the earlier release": sorted(before)[ROUNDS // 2],
    }
    print("| Workers | Claims/s | Core, ms a claim | Workers, ms a claim |\n|---|---|---|---|")
    for name, (pace, cost) in results.items():
        workers = cost["extractor"] + cost["classifier"]
        print(f"| {name} | {pace:.0f} | {cost['core']:.1f} | {workers:.1f} |")
    (_, cost), (ceiling, _), (earlier, _) = results.values()
    fed = ceiling * (cost["extractor"] + cost["classifier"]) / 1000
    print(f"\nThat is {ceiling / earlier:.1f} times as many, and feeds {fed:.0f} worker cores.")
    print("Each round:", *(f"{a[0]:.0f}/{b[0]:.0f}" for a, b in zip(now, before, strict=True)))
    return None


if __name__ == "__main__":
    main()
