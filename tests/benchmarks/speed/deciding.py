"""Approve a whole queue in one request, and undo that: a hundred claims, and a thousand."""

import asyncio
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from memwarden.bus.messages import Registration, Verdict
from memwarden.db import schema
from memwarden.ledger import gate, registry, submissions, tokens
from memwarden.model.claims import Traits
from memwarden.model.ids import digest
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden_services.launcher.core import open_ledger
from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.probes import Probe
from tests.support.desk import OWNER, Clock, Desk
from tests.support.nats import nats_server
from tests.support.product import COMMAND, Product
from tests.support.waiting import wait_until

SIZES, ROUNDS = (100, 1_000), 5


def waiting_ledger(folder):
    """For each size, a workspace in which so many claims wait, with their true neighbours."""
    path = folder / f"waiting-{digest(schema.SCHEMA)[:8]}.db"
    if not path.exists():
        asyncio.run(_fill(folder / "filling.db", corpus.load(folder)[0]["texts"]))
        (folder / "filling.db").rename(path)
    return path


async def _fill(path, texts):
    embedder = corpus.load_embedder()
    async with open_ledger(path) as ledger:
        await ledger.write(tokens.install_owner, "filling")
        for size in SIZES:
            stated = Submission(
                claims=[{"text": texts.pop(), "confidence": 0.9} for _ in range(size)]
            )
            intake = prepare(stated, OWNER, ledger.clock())
            await ledger.write(submissions.accept, f"w{size}", intake, OWNER)
        while claims := await Desk(ledger, Clock()).extract():
            for claim in claims:
                text = claim.claim_text
                own = {"model": embedder.name, "vector": embedder.embed(text).tobytes()}
                asked = Registration(proposal_id=claim.id, text=text, **own)
                sequence = await ledger.write(registry.register, asked)
                around = await ledger.read(registry.neighbourhood, asked, sequence)
                verdict = Verdict(traits=Traits(), sequence=sequence, nearest=around.nearest)
                await ledger.write(
                    gate.apply_verdict, claim.model_copy(update={"verdict": verdict})
                )


def seconds(folder):
    """For each size, the median times to decide and to undo. No worker runs beside it."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch, nats_server(Path(scratch)) as server:
        product = Product(scratch, MEMWARDEN_NATS_URL=server.url, MEMWARDEN_UPKEEP_HOURS=0)
        product.data_dir.mkdir()
        shutil.copy(waiting_ledger(folder), product.data_dir / "ledger.db")
        with subprocess.Popen(
            [*COMMAND, "serve", "core"], env=product.env, stderr=subprocess.DEVNULL
        ) as core:
            try:
                wait_until(lambda: product.is_ready("/healthz"), "the core", timeout=120)
                rounds = [[_round(product, f"w{size}") for size in SIZES] for _ in range(ROUNDS)]
            finally:
                core.terminate()
    return [[*map(median, zip(*each, strict=True))] for each in zip(*rounds, strict=True)]


def _round(product, workspace):
    probe = Probe(product, workspace)
    (group,) = probe.call("GET", "/api/mrq/outline?versions=true")[1]["items"]
    batch = {"decision": "APPROVE", "proposal_ids": [*group["versions"]]}
    deciding, answer = probe.call("POST", "/api/mrq/batch", batch | {"versions": group["versions"]})
    assert all(each["success"] for each in answer["results"])
    undoing, answer = probe.call("POST", f"/api/mrq/decisions/{answer['batch_id']}/undo")
    assert answer["success"]
    return deciding, undoing
