"""Fill a ledger through its own operations, with the models' part left out."""

import asyncio
import shutil
from datetime import UTC, datetime

from memwarden.bus.messages import Registration, Verdict
from memwarden.db import schema
from memwarden.ledger import (
    events,
    extractions,
    gate,
    registry,
    submissions,
    tokens,
    work,
    workspaces,
)
from memwarden.model.access import WorkspaceChange
from memwarden.model.claims import Traits
from memwarden.model.ids import digest
from memwarden.model.submission import Submission
from memwarden.rules.passages import prepare
from memwarden_services.launcher.core import open_ledger
from tests.benchmarks.speed import corpus
from tests.support.desk import whole_turns

_CHUNK = 40


def seeded(folder, sizes):
    """A ledger file for each size. Those that the folder holds in today's format are reused."""
    tag = _hash_of_format()
    paths = {size: folder / f"seeded-{size}-{tag}.db" for size in sizes}
    if not all(path.exists() for path in paths.values()):
        listing, vectors = corpus.load(folder)
        growing, stored, model = folder / "growing.db", 0, corpus.load_embedder().name
        for leftover in folder.glob("growing.db*"):
            leftover.unlink()
        for size in sizes:
            known = dict(zip(listing["texts"][stored:size], vectors[stored:size], strict=True))
            asyncio.run(_grow(growing, known, model))
            shutil.copy(growing, paths[size])
            stored = size
    return paths


def _hash_of_format():
    return digest(schema.SCHEMA)[:8]


async def _grow(path, vectors, model):
    texts = list(vectors)
    async with open_ledger(path) as ledger:
        await ledger.maintain(lambda connection: connection.execute("PRAGMA synchronous = OFF"))
        await ledger.write(tokens.install_owner, "seeding")
        await ledger.write(
            workspaces.configure, "default", WorkspaceChange(policy="flow"), tokens.OWNER
        )
        for start in range(0, len(texts), _CHUNK):
            await ledger.write(_commit, texts[start : start + _CHUNK], vectors, model)
        await ledger.write(
            workspaces.configure, "default", WorkspaceChange(policy="careful"), tokens.OWNER
        )
        await ledger.write(lambda tx: events.mark_seen(tx, "nats", events.latest_id(tx)))


def _commit(tx, texts, vectors, model):
    stated = Submission(claims=[{"text": text, "confidence": 0.9} for text in texts])
    submissions.accept(
        tx, "default", prepare(stated, tokens.OWNER, datetime.now(UTC)), tokens.OWNER
    )
    for job in work.release(tx):
        for message in extractions.record(tx, whole_turns(job)).items:
            text = message.claim_text
            registration = Registration(
                proposal_id=message.id, text=text, model=model, vector=vectors[text].tobytes()
            )
            verdict = Verdict(traits=Traits(), sequence=registry.register(tx, registration))
            gate.apply_verdict(tx, message.model_copy(update={"verdict": verdict}))
