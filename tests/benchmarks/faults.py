"""Kill every process again and again under load, and check that no promise was broken.

Run: python -m tests.benchmarks.faults [--submissions 2000] [--kills 52] [--seed 1]

The seed fixes the submissions, the order of the victims and the pauses. Where exactly a kill lands
is up to the machine.
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from memwarden_services.backups import integrity
from tests.support.ordeal import Traffic
from tests.support.product import running_product
from tests.support.waiting import wait_until

PROCESSES = ("core", "extractor", "classifier", "broker")


def plan(kills, dice):
    """Every process in turn, in shuffled rounds; one of the broker's deaths also wipes it."""
    victims = [name for _ in range(kills) for name in dice.sample(PROCESSES, len(PROCESSES))]
    victims = victims[:kills]
    brokers = [place for place, name in enumerate(victims) if name == "broker"]
    return [(name, place == brokers[len(brokers) // 2]) for place, name in enumerate(victims)]


def strike(product, victim, *, wipe):
    wait_until(lambda: victim in product.pids, f"{victim} to run", timeout=120)
    pid = product.pids[victim]
    if wipe:
        # Frozen first, so that its successor cannot start on a half-deleted store.
        product.kill(victim, signal.SIGSTOP)
        shutil.rmtree(product.data_dir / "nats" / "jetstream")
    with suppress(ProcessLookupError):
        product.kill(victim)
    wait_until(lambda: product.pids.get(victim) != pid, f"{victim} to be missed", timeout=120)


def run(product, submissions, kills, seed, report=lambda _line: None):
    dice = random.Random(seed)
    traffic = Traffic(product.api(), submissions, seed)
    started, strikes = time.monotonic(), plan(kills, dice)
    for number, (victim, wipe) in enumerate(strikes, 1):
        # Each kill meets a burst of fresh work. One in four hits a product that has not recovered.
        if dice.random() < 0.75:
            product.wait_until_ready()
        traffic.allow(number / kills)
        time.sleep(dice.uniform(0.05, 2 if kills > len(PROCESSES) else 0.5))
        strike(product, victim, wipe=wipe)
        report(f"{number}: {victim}{' and its store' * wipe}; {len(traffic.receipts)} acknowledged")
    retried = traffic.finish(patience=120 + submissions)
    violations = traffic.violations() + integrity.faults_in(product.data_dir / "ledger.db")
    return {
        "kills": dict(Counter(victim for victim, _ in strikes)),
        "submissions": len(traffic.receipts),
        "failed visibly, then retried": retried,
        "decisions": len(traffic.decisions),
        "events heard": len(traffic.heard),
        "seconds": round(time.monotonic() - started),
        "violations": violations,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--submissions", type=int, default=2000)
    parser.add_argument("--kills", type=int, default=52)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.kills < len(PROCESSES):
        parser.error(f"--kills must be at least {len(PROCESSES)}")
    folder = Path(tempfile.mkdtemp(prefix="memwarden-faults-"))
    with running_product(folder) as product:
        result = run(product, **vars(options), report=lambda line: print(line, flush=True))
    for name, value in result.items():
        print(f"{name}: {value}")
    if result["violations"]:
        sys.exit(f"The ledger and the log are in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
