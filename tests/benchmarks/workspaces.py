"""What a user's calls cost among 10,000 workspaces, against ten; and behind another's import.

Usage: python -m tests.benchmarks.workspaces [--keep FOLDER]
"""

import argparse
import asyncio
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

from memwarden.bus.messages import Registration, Verdict
from memwarden.db import schema
from memwarden.ledger import events, extractions, gate, registry, submissions, tokens, work
from memwarden.model.access import TokenRequest
from memwarden.model.claims import Traits
from memwarden.model.ids import digest
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden_services.launcher.core import open_ledger
from tests.benchmarks.speed.corpus import load_embedder
from tests.benchmarks.speed.probes import Probe
from tests.support.desk import whole_turns
from tests.support.product import running_product

SIZES, ROUNDS, STREAMS = (10, 10_000), 40, 200
HELD = {"I had soup for lunch": 0.3, "I keep bees": 0.9}
"""Each user has one memory, and one claim that waits."""
READS = (
    *("search?q=soup", "context", "memories", "mrq/pending", "mrq/unreviewed", "mrq/counts"),
    *("audit", "ingests", "export?format=jsonl", "workspaces?limit=10", "status"),
)


def user(number):
    return f"user-{number}@example.invalid"


async def seed(path, size):
    embedder = load_embedder()
    vectors = {text: embedder.embed(text).tobytes() for text in HELD}
    stated = Submission(claims=[{"text": text, "confidence": c} for text, c in HELD.items()])

    def add(tx, name):
        asked = TokenRequest(name=name, role="reviewer", workspaces=[name], expires_in=3600)
        tokens.issue(tx, asked, tokens.OWNER)
        submissions.accept(tx, name, prepare(stated, tokens.OWNER, tx.now), tokens.OWNER)
        (job,) = work.release(tx)
        for message in extractions.record(tx, whole_turns(job)).items:
            text = message.claim_text
            own = Registration(
                proposal_id=message.id, text=text, model=embedder.name, vector=vectors[text]
            )
            verdict = Verdict(traits=Traits(), sequence=registry.register(tx, own))
            gate.apply_verdict(tx, message.model_copy(update={"verdict": verdict}))

    async with open_ledger(path) as ledger:
        await ledger.maintain(lambda connection: connection.execute("PRAGMA synchronous = OFF"))
        await ledger.write(tokens.install_owner, "seeding")
        for number in range(size):
            await ledger.write(add, user(number))
        # Or the turns would be embedded, for the search of what was said, while we measure.
        await ledger.write(lambda tx: tx.execute("DELETE FROM passages"))
        await ledger.write(lambda tx: events.mark_seen(tx, "nats", events.latest_id(tx)))


def one_round(product, number):
    name = user(number % min(SIZES))
    probe = Probe(product, quote(name))
    probe.call("GET", "/api/whoami")
    asked = {"name": name, "role": "reviewer", "workspaces": [name], "expires_in": 60}
    times = {"token": probe.call("POST", "/api/tokens", asked)[0]}
    times |= probe.round(f"My locker has the number {number}", "bees")
    times["new user"] = Probe(product, f"new-{number}").submit({"text": "I keep bees."})[0]
    times["erase"] = probe.call("POST", f"/api/workspaces/new-{number}/erase")[0]
    for path in READS:
        times[path] = probe.call("GET", f"/api/{path}", parse=False)[0]
    return times


def report(title, before, after):
    print(f"\n{title}")
    for name in before[0]:
        one, other = (statistics.median(r[name] for r in rs if name in r) for rs in (before, after))
        print(f"  {name:22} {one * 1000:8.1f} ms {other * 1000:8.1f} ms {other / one:6.2f}")


def beside_others(product):
    """One user's messages while nothing else happens, with pages open, and during an import."""
    probe = Probe(product, "quiet")

    def messages(kind):
        said = ({"text": f"My {kind} locker has the number {n}."} for n in range(ROUNDS // 2))
        return [
            dict(zip(("acknowledge", "queue"), probe.submit(each), strict=False)) for each in said
        ]

    idle = messages("gym")
    with ExitStack() as pages:
        for number in range(STREAMS):
            page = product.api(user(number)).as_role("reviewer", expires_in=600)
            stream = pages.enter_context(closing(HTTPConnection(urlsplit(product.url).netloc)))
            address = f"/api/events?workspace={quote(page.workspace)}"
            stream.request("GET", address, headers={"Authorization": f"Bearer {page.token}"})
            assert pages.enter_context(stream.getresponse()).status == 200
        probe = Probe(product, "watched")
        report(f"Idle; with {STREAMS} other users' streams open", idle, messages("gym"))
    rows = "".join(f"I bought {n} tulips for shop {n * 7}\n" for n in range(5_000))
    busy = product.api("busy")
    started = busy.post("/api/harvest/preview", {"data": f"memory\n{rows}", "name": "a.csv"})
    time.sleep(5)
    probe = Probe(product, "behind")
    report("Idle; during another user's import", idle, messages("gym"))
    assert (
        busy.get(f"/api/harvest/imports/{started['import']['id']}")["import"]["status"]
        == "processing"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--keep", type=Path, help="A folder in which to keep the seeded ledgers.")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        kept, products = parser.parse_args().keep or Path(scratch), {}
        for size in SIZES:
            seeded = kept / f"workspaces-{size}-{digest(schema.SCHEMA)[:8]}.db"
            if not seeded.exists():
                asyncio.run(seed(growing := Path(scratch, f"{size}.db"), size))
                shutil.move(growing, seeded)
            (data := Path(scratch, str(size), "data")).mkdir(mode=0o700, parents=True)
            shutil.copy(seeded, data / "ledger.db")
            products[size] = stack.enter_context(running_product(data.parent))
        rounds = defaultdict(list)
        for number in range(ROUNDS):
            for size, product in products.items():
                rounds[size].append(one_round(product, number))
        report(f"Medians among {SIZES[0]} workspaces; among {SIZES[1]:,}", *rounds.values())
        beside_others(products[max(SIZES)])


if __name__ == "__main__":
    main()
